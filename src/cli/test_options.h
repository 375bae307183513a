/* The arguments of `orrery test`. */
#pragma once

#include "cli/options.h"
#include "harness/script/test_run.h"

typedef struct TestOptions {
    const char *program;
    TextList paths;
    bool has_nodes;
    uint64_t node_count;
    bool has_seed;
    uint64_t first_seed;
    uint64_t seed_count;
    bool has_faults;
    FaultLevel faults;
    Schedule schedule;
    uint64_t job_count;
    size_t knobs[KNOB_COUNT]; /* 0 for one that is not given */
    TextList bugs;
    OracleSet oracles;
    bool rewrites;
    bool is_verbose;
    bool wants_help;
    const char *junit_path; /* or NULL */
    const char *trace_path; /* or NULL */
} TestOptions;

Error *test_options_parse(Arena *arena, const Invocation *invocation, TestOptions *options);

/* For other commands: the options that decide a run, --trace and --help, and `more` (not NULL). */
Error *test_options_parse_run(Arena *arena, const Invocation *invocation, const Option *more,
                              size_t more_count, TestOptions *options);

/* Refuses an unknown id, and puts each in capitals. */
Error *bugs_read(Arena *arena, TextList *bugs);

/* A run that has yet to be performed. */
TestRun test_options_run(const TestOptions *options, const Script *script, uint64_t seed);

uint64_t test_options_first_seed(const TestOptions *options, const Script *script);

/* The shell command that runs just this file under just this seed. */
const char *test_options_repeat(Arena *arena, const TestOptions *options, const Script *script,
                                uint64_t seed);

/* The part of that command for --schedule, --bug, the oracles and --knob, each after a blank. */
void test_options_append_variations(Buffer *command, const TestOptions *options,
                                    const Script *script);
