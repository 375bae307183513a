/* Tries every way in which a small file's run can deviate, up to a bound. See spec/schedules.md. */
#pragma once

#include "fuzz/explore/deviation.h"
#include "harness/script/test_run.h"

enum {
    MOST_DEVIATIONS = 4,
};

typedef struct DeviationCounts {
    uint64_t listed;
    uint64_t tried;
    uint64_t idle;   /* of those: the directive found nothing to act on */
    uint64_t astray; /* the file expects what the deviation rightly changes */
    uint64_t failed;
} DeviationCounts;

typedef struct Coverage {
    DeviationCounts by_kind[DEVIATION_KIND_COUNT]; /* of the last deviation of each run */
    uint64_t records;                              /* that are explored */
    uint64_t events;                               /* of those, in the file's own run */
    size_t exhausted_bound;                        /* all with up to so many deviations have run */
    bool fails_as_it_is;
} Coverage;

typedef struct ExploreOptions {
    TestRun run; /* of the file, and not yet performed */
    size_t bound;
    bool has_faults;
    const uint64_t *lines; /* of the records to explore; if there is none, all */
    size_t line_count;
    size_t job_count;

    /* Its script has the text that ran. All of it lasts for the call. */
    void (*take_failure)(void *context, const TestRun *run, const Finding *failure);

    /* Asked between runs, now and then. */
    bool (*should_stop)(void *context, const Coverage *coverage);
    void *context;
} ExploreOptions;

/* It is an error if no record is to be explored. */
Error *explore_file(Arena *arena, const ExploreOptions *options, Coverage *coverage);

DeviationCounts coverage_total(const Coverage *coverage);
