/* Names and definitions as SQL, as PostgreSQL prints them. Texts are in the inventory's arena. */
#pragma once

#include "server/system/inventory.h"

/* Whether its name alone finds it. */
bool class_is_visible(const Inventory *inventory, const Class *class);

/* With its schema unless it is visible, or always. */
void class_name_text(Buffer *out, const Inventory *inventory, const Class *class,
                     bool is_always_qualified);

/* A column's default or generator. */
const char *column_expression_text(const Inventory *inventory, const Class *table,
                                   uint32_t position, bool is_pretty);

/* The CREATE INDEX statement. */
const char *index_text(const Inventory *inventory, const Class *index, bool is_pretty);

/* What follows the constraint's name in CREATE TABLE. */
const char *constraint_text(const Inventory *inventory, const TableConstraint *constraint,
                            bool is_pretty);

/* NULL for any class but a stored view. */
const char *view_text(const Inventory *inventory, const Class *class);
