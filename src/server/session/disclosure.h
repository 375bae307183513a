/* Settles what a client may be told of a row that has broken a constraint. */
#pragma once

#include "server/session/execution.h"

/* Gives the outcome, which may be NULL. Call before the transaction is rolled back. */
Error *disclose_violation(const Execution *execution, Error *outcome);
