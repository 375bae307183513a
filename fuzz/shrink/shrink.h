/*
 * Makes a failing test file short, and its failure as independent of the seed as it can. It learns
 * only by running files, and never knows which bug is on. See spec/shrinking.md.
 */
#pragma once

#include "harness/script/signature.h"

/* A file that has been seen to fail. */
typedef struct Shrunk {
    Bytes text; /* without a header; its `cluster` line states the nodes and the seed */
    uint64_t seed;
    Signature signature; /* with the symptom of the original */
    uint64_t trace_hash; /* as `orrery test` prints it */

    /* Seeds other than its own. Both are 0 until the text has been measured. */
    size_t other_seeds_tried;
    size_t other_seeds_failing; /* with the same signature */

    uint64_t run_count; /* that shrinking has taken so far */
    bool is_complete;   /* neither time nor the caller cut it short */
} Shrunk;

/* The file that is being worked on, which need not be the best. */
typedef struct ShrinkStep {
    const char *name; /* of the pass that has just ended */
    Bytes text;
    size_t line_count;
    size_t seeds_tried;
    size_t seeds_failing;
    uint64_t run_count;
} ShrinkStep;

typedef struct ShrinkOptions {
    const char *path; /* for messages, and to find what the file loads; never written */
    Bytes text;
    uint32_t node_count;    /* unless the text states its own; 0 for the default */
    DriverOptions driver;   /* under which the text fails; without an observer */
    Nanoseconds time_limit; /* by the wall clock, for all of it; 0 for none */
    Nanoseconds cpu_limit;  /* of this process and its workers, for all of it; 0 for none */
    Nanoseconds run_limit;  /* of CPU time, after which a run counts as hung; 0 for none */
    size_t job_count;       /* runs at a time; 0 for one */

    /* Each better file, which lasts for the call. May be NULL. */
    void (*take_improvement)(void *context, const Shrunk *shrunk);

    /* After each pass that has changed something. May be NULL. */
    void (*take_step)(void *context, const ShrinkStep *step);

    /* Asked around every run, so a signal handler's flag will do. May be NULL. */
    bool (*should_stop)(void *context);
    void *context;
} ShrinkOptions;

/*
 * However early it is stopped, `*shrunk` is the best file so far, in `arena`. It is an error if
 * the text is malformed, or is not seen to fail. Forks, so the caller must have no workers running.
 */
Error *shrink(Arena *arena, const ShrinkOptions *options, Shrunk *shrunk);
