/* Names indexes. Tables and indexes share one name space. */
#pragma once

#include "sql/bind/binder.h"

/* Whether the catalog has the name, or `table` does, which may not be in the catalog yet. */
Error *name_is_taken(const Binder *binder, const TableDescriptor *table, const char *name,
                     bool *is_taken);

/* A free name made of the table's, the columns' and the label, as in "t_a_b_key". */
Error *choose_index_name(const Binder *binder, const TableDescriptor *table, TextList columns,
                         const char *label, const char **name);
