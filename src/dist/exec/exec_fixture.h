/*
 * Runs processors from specs written by hand. Rows are text, such as "1,null;2,3;", and types are
 * letters: b for bigint, i for integer, n for numeric, t for text. Expressions are as for tree().
 */
#pragma once

#include "dist/exec/processors.h"
#include "host/sim/simulator_fixture.h"
#include "runtime/message.h"

typedef struct Bench {
    Simulator *simulator;
    Arena *arena;
    FlowContext flow; /* with no transaction */
    size_t batch_rows;
    size_t finished_count;  /* of processor-finished events */
    int64_t finished_rows;  /* in the last of them, */
    int64_t finished_limit; /* and its limit */
    size_t spill_count;     /* of spill-started events */
} Bench;

typedef struct BenchCase {
    void (*test)(Bench *bench);
} BenchCase;

/* Lists a test that runs in a fiber of a one-node cluster, once for each of several batch sizes. */
#define BENCH_TEST(test)                                                                           \
    {                                                                                              \
#test, run_bench_case, NULL, NULL, &(BenchCase)                                            \
        {                                                                                          \
            test                                                                                   \
        }                                                                                          \
    }

void run_bench_case(void **state);

/* Hands out rows in batches of 1, 2, 3, ... rows, each of which is freed as early as it may be. */
typedef struct TestInput {
    Source source;
    const Batch *rows;
    size_t repeats; /* times to go over the rows again */
    Error *error;   /* comes instead of the end */
    Arena *batch_arena;
    size_t next_row;
    size_t read_count;
    bool has_ended;
    bool is_closed;
} TestInput;

TestInput *input_of(Bench *bench, const char *types, const char *rows);

Batch *batch_from_text(Arena *arena, const char *types, const char *rows);

/* A processor with an empty post-process, whose core's own spec is `message`. */
ProcessorSpec *spec_of(Bench *bench, CoreSpec__CoreCase core, void *message);
ProcessorSpec *noop(Bench *bench);
ExprSpec *expression(Bench *bench, const char *notation);
void add_render(Bench *bench, PostProcessSpec *post, const char *notation);
void set_limit(PostProcessSpec *post, uint64_t offset, uint64_t limit);

/* Either input may be NULL. */
Error *build(Bench *bench, const ProcessorSpec *spec, TestInput *first, TestInput *second,
             Source **processor);

/* Reads to the end and closes. An error's SQLSTATE follows the rows that came before it. */
const char *drain(Bench *bench, Source *processor);

/* Builds and drains. A spec that is refused gives "refused" and the SQLSTATE. */
const char *run(Bench *bench, const ProcessorSpec *spec, TestInput *first, TestInput *second);

#define REFUSED "refused 08P01"
