/* A stored expression as SQL, laid out as PostgreSQL's pg_get_expr does (SYSTEM-13). */
#pragma once

#include "server/system/inventory.h"

/* Over the columns of the table. Unless `is_pretty`, every operator has its own parentheses. */
void expression_text(Buffer *out, const Inventory *inventory, const Class *table, const Expr *expr,
                     bool is_pretty);
