/* Answers the functions that read the catalog. Results and errors go to the inventory's arena. */
#pragma once

#include "server/system/inventory.h"
#include "sql/expr/function_catalog.h"

/* The value is null unless it is set. */
typedef Error *Answerer(const Inventory *inventory, const Inquiry *inquiry, Value *answer);

/* Not for sizes, which take a transaction. */
Answerer inquiry_answer;

/* inquiry_privileges.c */
Answerer answer_privilege, answer_role;

/* pg_comments.c */
Answerer answer_comment, answer_column_comment;

/* references.c. `kind` is regclass or another reference, and the name is spelled as in SQL. */
Error *reference_find(const Inventory *inventory, TypeId kind, Bytes spelling, Oid *oid);

/* NULL if nothing has the oid. */
const char *reference_name(const Inventory *inventory, TypeId kind, Oid oid);

/* The class that an argument gives by its oid, or else NULL; or by its name, or else 42P01. */
Error *inquiry_class(const Inventory *inventory, const Inquiry *inquiry, size_t position,
                     const Class **class);
