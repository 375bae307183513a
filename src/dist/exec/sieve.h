/*
 * Lets rows through, in order, by what it has seen of their keys before: the heart of DISTINCT,
 * INTERSECT and EXCEPT. Once the keys outgrow the budget it puts rows off, and decides them in
 * rounds (MEMORY-14).
 */
#pragma once

#include "dist/exec/core.h"

typedef struct Sieve Sieve;

/* Whether a row goes through. The counters are its key's, and start at zero. */
typedef bool SieveTest(int64_t *counters, int64_t argument);

typedef struct SieveRule {
    SieveTest *test; /* NULL lets the first row with each key through */
    int64_t argument;
    bool ignores_new_keys; /* their rows are tested with zeros, and leave no trace */
    bool only_counts;      /* no row goes through */
} SieveRule;

typedef struct SieveOptions {
    TypeIdList types;
    IndexList keys;
    size_t counter_count;
    const char *what; /* for the event if it spills */
} SieveOptions;

/* It lives in `arena`, and borrows from the options. Its rule starts zeroed. */
Sieve *sieve_create(Processor *processor, Arena *arena, SieveOptions options);

/* The rows that go through at once, in `scratch`: perhaps none. Then use up sieve_take. */
Error *sieve_add(Sieve *sieve, Arena *scratch, const Batch *batch, const Batch **through);

/* Once all are added: decides those that were put off. Then use up sieve_take. */
Error *sieve_settle(Sieve *sieve);

/* More of the rows that were put off and have gone through since, or NULL. */
Error *sieve_take(Sieve *sieve, Arena *scratch, const Batch **through);

/*
 * Starts on another input of the processor, once the one before has ended. Only the last does
 * more than count.
 */
void sieve_set_input(Sieve *sieve, size_t input, SieveRule rule);

/* Does all of the above for that input, or the first, as a core's `next`. */
Error *sieve_next(Sieve *sieve, const Batch **batch);
