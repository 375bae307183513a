/* Runs a query or a write, plain or prepared. */
#pragma once

#include "server/session/execution.h"

Error *query_run(const Execution *execution, const Statement *statement);
