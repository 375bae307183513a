/* ANALYZE: gathers a table's statistics by an ordinary query. */
#pragma once

#include "server/session/execution.h"

Error *analyze_tables(const Execution *execution, ObjectList tables);
