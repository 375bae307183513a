/* The arguments of `orrery fuzz`. */
#pragma once

#include "cli/command.h"
#include "fuzz/generate/scenario.h"

typedef struct FuzzOptions {
    ScenarioOptions scenario;
    TextList bugs;
    uint64_t first_seed;
    uint64_t run_count;
    Nanoseconds duration;  /* of real time, or 0 for no limit */
    Nanoseconds run_limit; /* of CPU time */
    uint64_t job_count;
    const char *directory;
    bool has_directory; /* it is not the default */
    bool saves_all;
    bool prints_json;
    bool wants_help;
} FuzzOptions;

Error *fuzz_options_parse(Arena *arena, const Invocation *invocation, FuzzOptions *options);
