/* The arguments of `orrery replay`, and the run that they name. */
#pragma once

#include "cli/outputs.h"
#include "cli/test_options.h"
#include "harness/trace/event_filter.h"

typedef enum Export {
    EXPORT_TEXT,
    EXPORT_JSON_LINES,
    EXPORT_PERFETTO,
    EXPORT_PAGE,
    EXPORT_SCENARIO, /* after those that hold events */
    EXPORT_COUNT,
} Export;

typedef struct ReplayOptions {
    TestOptions test;
    bool is_generated; /* from the seed that is the one item of `test.paths` */
    bool has_workload;
    uint64_t workload;
    Nanoseconds run_limit;      /* 0 unless it is given */
    const char *run_limit_text; /* or NULL */
    const char *break_at;       /* or NULL */
    EventFilter filter;
    Output outputs[EXPORT_COUNT];
} ReplayOptions;

Error *replay_options_parse(Arena *arena, const Invocation *invocation, ReplayOptions *options);

/* Reads the file or generates the scenario. The run has yet to be performed. */
Error *replay_options_run(Arena *arena, const ReplayOptions *options, TestRun *run);

/* The shell command that performs the same run, and writes nothing. */
const char *replay_options_repeat(Arena *arena, const ReplayOptions *options, const TestRun *run);

/* The hash after `key`, such as "trace=", in a file's leading comments. False if there is none. */
bool script_recorded_hash(Arena *arena, const Script *script, const char *key, uint64_t *hash);
