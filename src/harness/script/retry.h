/* Repeats what a fault kept from happening. */
#pragma once

#include "harness/script/client.h"
#include "harness/script/script.h"

/* 40001, 40003 or 08006. Accepts NULL. */
bool error_is_transient(const Error *error);

/* Which try this is, from 0, and the label for its choices. */
typedef struct Attempt {
    uint32_t number;
    uint64_t label;
} Attempt;

typedef Error *AttemptFunction(void *context, Arena *arena, Attempt attempt);

/*
 * Calls `function` again after a transient error, unless no fault has fired or `record`, which may
 * be NULL, expects that error. Stops the seeded faults if it must, and in the end gives up.
 */
Error *retry(Cluster *cluster, Arena *arena, uint64_t label, const Record *record,
             AttemptFunction *function, void *context);

/* Work of the harness's own, which does no harm if it is done twice. */
typedef struct Chore {
    ClientTask *task;
    const void *argument;
    uint64_t label;
    NodeId gateway;       /* to try first, or 0 for any */
    const Record *record; /* that asks for it, or NULL */
} Chore;

/* Runs the chore with retries, each in a new session of the superuser on a node that is up. */
Outcome retry_chore(Cluster *cluster, Arena *arena, Chore chore);

/* Asks the cluster how the commit of an outcome with 40003 ended. The timestamp is 0 for an abort.
 */
Error *retry_ask_outcome(Cluster *cluster, Arena *arena, uint64_t label, TransactionId commit,
                         uint64_t *timestamp);
