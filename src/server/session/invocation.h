/* A statement with its arguments, from EXECUTE or from a portal. */
#pragma once

#include "server/session/execution.h"

/* A query, an INSERT, an UPDATE or a DELETE. */
bool statement_is_plannable(const Statement *statement);

/* Those, and the statements that hold one to which the protocol can give arguments. */
bool statement_takes_parameters(const Statement *statement);

/* A statement as it is to be bound. */
struct Invocation {
    const Statement *statement;
    Parameters parameters;
    const Prepared *prepared; /* NULL for a plain statement, which has no parameters */
};

/* Of an EXECUTE, the prepared statement with the arguments' values. Of any other, itself,
 * with those of its portal. */
Error *invocation_of(const Execution *execution, const Statement *statement,
                     Invocation *invocation);

/* The result is in the lookup's arena. Unless the statement `will_run`, it may change no setting.
 */
Error *invocation_bind(const Execution *execution, const Invocation *invocation, Lookup *lookup,
                       bool will_run, BoundStatement *bound);

/* 0A000 if a prepared statement would now give other columns than it did. */
Error *invocation_check_result(const Invocation *invocation, Arena *arena, const BoundQuery *query);
