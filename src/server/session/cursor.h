/* DECLARE, FETCH, MOVE and CLOSE: portals by way of SQL. */
#pragma once

#include "server/session/execution.h"

Error *cursor_run_declare(const Execution *execution, const Statement *statement);
Error *cursor_run_fetch(const Execution *execution, const Statement *statement); /* or MOVE */
Error *cursor_run_close(const Execution *execution, const Statement *statement);
