/* LOCK TABLE. */
#pragma once

#include "server/session/execution.h"

Error *lock_run(const Execution *execution, const Statement *statement);
