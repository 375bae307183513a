/* One file under one seed: run in a worker, and read back by its parent. */
#pragma once

#include "harness/script/runner.h"
#include "harness/script/workers.h"
#include "harness/trace/recording.h"

typedef struct TestRun {
    const Script *script;
    DriverOptions options; /* whose observer is called in the worker */
    bool reports_every_record;
    bool stops_at_failure;
    bool writes_trace;     /* as text, to the worker's stream */
    Recording *recording;  /* takes the events; may be NULL */
    Nanoseconds cpu_limit; /* after which the run counts as hung; 0 for none */

    /* What came of it. */
    Tally tally;
    FindingList findings;
    bool has_crashed; /* the last finding says how */
} TestRun;

/* In the worker, whose shared memory is a Tally. */
void test_run_perform(Arena *arena, const TestRun *run, const Worker *worker);

/* In the parent, while the worker runs `script`: counts up to the record that is under way. */
size_t test_run_records_reached(const Script *script, const Worker *worker);

/* In the parent: fills in what came of the run. */
void test_run_collect(Arena *arena, const Worker *worker, TestRun *run);

/* For a worker that does more than the run. Any limit of time also limits memory; 0 ends both. */
void test_run_limit(Nanoseconds cpu_limit);

/* Why a worker has died, with whatever an assertion or a sanitizer had to say. */
Judgement test_run_judge_crash(Arena *arena, const Worker *worker);

/* Performs and collects each run, `parallelism` at a time. The findings go to `arena`. */
Error *test_runs_perform(Arena *arena, TestRun *runs, size_t count, size_t parallelism);

/* The first, from which later ones mostly follow; or NULL. */
const Finding *test_run_failure(const TestRun *run);

/* For a worker that runs the file in some other way, and counts the finding in its Tally. */
void test_run_send_finding(const Worker *worker, const Finding *finding);
