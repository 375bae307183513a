/* Runs a query or a write, plain or prepared. */
#pragma once

#include "server/session/execution.h"

Error *query_run(const Execution *execution, const Statement *statement);

/* Gives the result copies of the names, since it may outlive the plan. */
void query_name_columns(const Execution *execution, const BoundQuery *query);

/* They borrow their names. */
ColumnInfoList query_columns(Arena *arena, const BoundQuery *query);

/* 25006 for FOR UPDATE and its like in a transaction that is READ ONLY. */
Error *query_check_lock(const Execution *execution, const BoundStatement *bound);
