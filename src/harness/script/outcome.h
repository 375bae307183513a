/* What a record did. */
#pragma once

#include "harness/oracle/episode.h"
#include "harness/script/circumstances.h"
#include "harness/script/client_counts.h"
#include "server/session/session.h"

typedef struct Outcome {
    Error *error;
    StatementResult result;
    Bytes output; /* what a directive printed before any error */
    Circumstances circumstances;
    bool was_in_doubt; /* it ended with 40003, and the runner has found out how */
    bool has_tried_commit;
    TransactionId commit;        /* after 40003: if this has committed, `result` holds */
    ClientCounts clients;        /* of a `check` */
    const struct ClientLog *log; /* likewise */
    uint64_t compared_results;   /* of a `dialogue` */
    const Anomaly *anomaly;
} Outcome;

/* Of class XX, as a stall is too. Accepts NULL. */
static inline bool error_is_internal(const Error *error)
{
    return error && error->sqlstate[0] == 'X' && error->sqlstate[1] == 'X';
}

/* The rows returned, or else written. */
static inline uint64_t result_row_count(const StatementResult *result)
{
    return result->rows ? result->rows->row_count : result->rows_written;
}
