/* One run: a test file on a fresh cluster under one seed, with every record judged. */
#pragma once

#include "harness/script/bench.h"

typedef struct Finding {
    const Record *record; /* NULL for a failure in starting or settling the cluster */
    Judgement judgement;
    Bytes actual;        /* only if every record is reported: see outcome_text */
    uint64_t last_event; /* by the time that a record which ran was judged */
} Finding;

typedef LIST(Finding) FindingList;

/* Copies what it keeps. */
typedef void FindingSink(void *context, const Finding *finding);

/* Gives a run more records, after those of its script. */
typedef struct RecordFeed {
    /* The record lives in the arena. NULL ends the run. */
    const Record *(*next)(void *context, Arena *arena, const Driver *driver);

    /* Once that record has been judged. */
    void (*conclude)(void *context, Arena *arena, const Outcome *outcome);

    void *context;
} RecordFeed;

typedef struct RunOptions {
    DriverOptions driver;
    bool reports_every_record; /* not just those that ran and did not pass */
    bool stops_at_failure;
    FindingSink *sink;
    void *sink_context;
    const RecordFeed *feed; /* may be NULL */
} RunOptions;

/* Up to date between records, so that it says where a run was if the process dies. */
typedef struct Tally {
    const Record *current; /* NULL before the first and after the last */
    uint64_t passed;
    uint64_t arranged; /* of those, the records that only arrange */
    uint64_t failed;
    uint64_t skipped;
    uint64_t queries;
    uint64_t distributed;
    uint64_t compared; /* with a local plan */
    uint64_t faults;
    FaultTally by_kind[FAULT_KIND_COUNT];
    RetryCounts retries;
    ClientCounts clients;
    CheckCounts checked;
    bool has_model;
    RulingCounts rulings;
    uint64_t trace_hash;
} Tally;

void script_run(Arena *arena, const Script *script, const RunOptions *options, Tally *tally);

/* CLI-7 */
static inline uint64_t tally_checked_count(const Tally *tally)
{
    return tally->passed + tally->failed - tally->arranged;
}

/* Adds to `total` all but the record and the hash. */
void tally_add(Tally *total, const Tally *tally);

/* Counts as skipped the records after the current one, which a run that ends early never meets. */
void tally_abandon(Tally *tally, const Script *script);
