/* PREPARE, DEALLOCATE and DISCARD. */
#pragma once

#include "server/session/execution.h"

Error *prepare_run(const Execution *execution, const Statement *statement);
Error *prepare_run_deallocate(const Execution *execution, const Statement *statement);
Error *prepare_run_discard(const Execution *execution, const Statement *statement);
