/* Runs sketches under seeds, remembers what came of each, and watches the clock. */
#pragma once

#include "fuzz/shrink/shrink.h"
#include "fuzz/shrink/sketch.h"
#include "harness/trace/recording.h"

enum {
    MOST_KEPT_SEEDS = 6,
};

typedef struct SeedList {
    uint64_t items[MOST_KEPT_SEEDS];
    size_t count;
} SeedList;

/* All that is known of one text. It lasts as long as the lab. */
typedef struct Evidence {
    uint64_t text_hash;

    /* Of fresh seeds: those that were not chosen for having failed elsewhere. */
    size_t tried;
    size_t failing;

    SeedList witnesses; /* under which it fails with the symptom, and all with one construct */
    SeedList misses;    /* and under which it does not */
    size_t unbound;     /* records whose SQL names what is not there, or has the wrong types */
    bool has_passed;    /* under some seed, with no failure of any kind */
    bool is_unsound;    /* it has shown that it would fail on any engine */

    /* Of the run under the first witness. */
    size_t failing_block;         /* or the number of blocks */
    bool is_failure_of_directive; /* other than `check`, and of what that expects */
    CitationList cited;           /* the lines of clients that the failure names */
    Signature signature;
    uint64_t trace_hash;
} Evidence;

typedef struct Candidate {
    const Sketch *sketch;
    Bytes text;
    Script script;
    Evidence *evidence;
} Candidate;

typedef struct Lab {
    Arena *arena;
    const ShrinkOptions *options;
    Map evidence;        /* by the hash of the text */
    const char *symptom; /* NULL until the first failure, which sets it */
    bool began_with_crash;
    bool began_with_missed_cue;
    bool began_with_fault_in_force; /* at a stall */
    bool is_impatient;              /* with runs that spin, which would use up all the time */
    bool accepts_literal_failures;  /* of expectations that stand in the file */

    uint64_t run_count;
    Nanoseconds run_cost; /* of CPU time, lately */
    Nanoseconds run_limit;
    Nanoseconds started_at;
    Nanoseconds cpu_time_at_start;
    double allowance; /* the share of the time after which nothing runs, until it is raised */
    Error *error;     /* of the system, after which nothing runs either */
} Lab;

Lab lab_create(Arena *arena, const ShrinkOptions *options);

/* The share of the time that has gone: by the wall clock or of CPU time, whichever is more. */
double lab_time_spent(const Lab *lab);

/* Whether runs have ceased, for now or for good. Those that are asked for then change nothing. */
bool lab_is_closed(const Lab *lab);

/* Borrows the sketch. NULL if its text is malformed. */
Candidate *lab_admit(Lab *lab, Arena *arena, const Sketch *sketch);

typedef struct Experiment {
    const Candidate *candidate;
    bool is_fresh; /* the lab then sets the seed */
    uint64_t seed;
    Recording *recording; /* may be NULL */

    bool has_run;
    bool has_failed; /* with the symptom */
} Experiment;

/* Runs them side by side, and adds to their evidence. */
void lab_perform(Lab *lab, Experiment *experiments, size_t count);

/* Whether it fails under the seed, which is run only if that is not known. */
bool lab_fails_under(Lab *lab, const Candidate *candidate, uint64_t seed);

/* Runs fresh seeds, one for each job, unless that would make more than `most` in all. */
void lab_sample(Lab *lab, const Candidate *candidate, size_t most);

/* Until so many fresh seeds have been tried, or more than `most_misses` of them have not failed. */
void lab_measure(Lab *lab, const Candidate *candidate, size_t count, size_t most_misses);

bool evidence_has_tried(const Evidence *evidence, uint64_t seed);
size_t evidence_misses(const Evidence *evidence);

/* The share of seeds that fail, leaning to `guess` while few have been tried. */
double evidence_share(const Evidence *evidence, double guess);
