/* ANALYZE: gathers a table's statistics by an ordinary query. */
#pragma once

#include "server/session/execution.h"

/* No tables means all of them. */
Error *analyze_tables(const Execution *execution, TableList tables);
