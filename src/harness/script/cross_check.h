/* The oracles that ask the engine a record's question again, in another way. See spec/oracles.md.
 */
#pragma once

#include "harness/script/driver.h"
#include "server/session/recheck.h"

typedef struct CrossCheck {
    OracleSet compared;     /* those that had two outcomes to compare */
    const Anomaly *anomaly; /* or NULL */
} CrossCheck;

/* Of a record that has just been performed. Does nothing unless record_can_be_rechecked. */
CrossCheck cross_check(Driver *driver, Arena *arena, const Record *record, const Outcome *outcome,
                       OracleSet oracles);

/* ORACLE-9: whether its session would now find all as the record did, and disturb nothing. */
bool record_can_be_rechecked(const Driver *driver, const Record *record);

/* Has the record's session do session_recheck, once. `label` keys its choices. */
Outcome record_recheck(Driver *driver, Arena *arena, const Record *record, const char *sql,
                       Recheck recheck, uint64_t label);

/* Runs the record's SQL once more as it stands, so that it may hit the query cache again. */
Outcome record_resend(Driver *driver, Arena *arena, const Record *record);

/* Whether the statement's plan may be older than the statement. */
bool statement_was_kept(const char *sql, const StatementResult *result);
