/* Carries out the DDL that the binder has checked, within the caller's transaction. */
#pragma once

#include "server/catalog/catalog.h"

/* Gives the table its id. */
Error *schema_create_table(Transaction *transaction, Arena *arena, const TableDescriptor *table);

/* The table's last index is the new one. */
Error *schema_create_index(Transaction *transaction, Arena *arena, const TableDescriptor *table);

Error *schema_drop_table(Transaction *transaction, Arena *arena, const TableDescriptor *table);
