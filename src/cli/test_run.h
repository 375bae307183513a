/* One file under one seed: run in a worker, and read back by its parent. */
#pragma once

#include "cli/test_options.h"
#include "harness/script/runner.h"
#include "harness/script/workers.h"

typedef struct TestRun {
    const Script *script;
    uint64_t seed;
    Tally tally;
    FindingList findings;
    bool has_crashed; /* the last finding says how */
} TestRun;

/* In the worker, whose shared memory is a Tally. Needs only the run's script and seed. */
void test_run_perform(Arena *arena, const TestOptions *options, const TestRun *run,
                      const Worker *worker);

/* In the parent: fills in the rest of the run. */
void test_run_collect(Arena *arena, const Worker *worker, TestRun *run);
