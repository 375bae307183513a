/* Getting past the intents of other transactions. */
#pragma once

#include "kv/txn/kv_parts.h"

typedef enum Stance {
    STANCE_READER,  /* waits only for those that may commit by its timestamp */
    STANCE_WRITER,  /* waits for each to end */
    STANCE_JANITOR, /* aborts each that has no record, without asking its gateway */
} Stance;

typedef struct Contender {
    Kv *kv;
    Stance stance;
    Coordinator *coordinator; /* of a writer */
    Map *reverts_heard;       /* likewise: a count for each transaction that it has waited for */

    /* Of a reader. Transactions that commit later are added to the list, in the arena. */
    Timestamp timestamp;
    IdList *ignored;
    Arena *ignored_arena;
    Purpose purpose;
} Contender;

/*
 * Deals with the conflicts among the findings, after which the request is worth repeating. 40001
 * if a writer is chosen to break a deadlock.
 */
Error *settle_conflicts(const Contender *contender, Arena *arena, const Findings *findings);
