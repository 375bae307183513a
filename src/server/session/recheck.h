/* For checkers: a statement once more, past the query cache and with no effect. */
#pragma once

#include "server/session/session.h"

typedef struct BoundStatement BoundStatement;
typedef bool StatementFilter(const BoundStatement *statement);

typedef enum RecheckPlan {
    RECHECK_AS_USUAL,
    RECHECK_LOCALLY,   /* by its cheapest plan, on the gateway alone */
    RECHECK_OTHERWISE, /* distributed, and by whims of the optimizer and the planner */
} RecheckPlan;

typedef struct Recheck {
    RecheckPlan plan;
    StatementFilter *filter;
} Recheck;

/*
 * Binds a lone query, write or EXECUTE of literals, and ignores any other text. Once it is bound,
 * the result has its column names, and `cache` is MISS_NEW. Only a query that writes no table and
 * that the filter accepts is then run, and gives rows. No transaction may be open.
 */
Error *session_recheck(Session *session, Arena *arena, const char *sql, Recheck recheck,
                       StatementResult *result);
