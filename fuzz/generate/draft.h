/*
 * A test file being written, and the chances that decide it. C leaves the order of a call's
 * arguments open, so each draw needs a statement of its own.
 */
#pragma once

#include "base/buffer.h"
#include "base/random.h"
#include "host/sim/simulator.h"

typedef struct Draft {
    RandomStream random;
    Buffer text;             /* the records after `cluster` */
    const char *name_prefix; /* of the tables of generated SQL, and of `lists` */
    uint32_t node_count;     /* 0 for another engine */
    FaultLevel faults;
    bool bars_faults; /* the user has asked for none, so not even a directive may strike */
    Buffer cluster_arguments;
    int wait_ms;      /* of the next line, or 0 */
    bool is_in_block; /* between BEGIN and its end, where lines are indented */
} Draft;

Draft draft_start(Arena *arena, uint64_t seed);

/* From `least` to `most`, both included. */
int draw(Draft *draft, int least, int most);

/* True so many times in a hundred. */
bool draw_chance(Draft *draft, int percent);

#define DRAW_FROM(draft, array) ((array)[draw(draft, 0, (int)COUNT_OF(array) - 1)])
#define DRAW_ITEM(draft, list) ((list).items[draw(draft, 0, (int)(list).count - 1)])

/* A position, as likely as its weight. Not all may be 0. */
size_t draw_weighted(Draft *draft, const int *weights, size_t count);

/* Leaves some of the weights 0 and raises others, so that runs differ in kind. The first stays. */
void draw_emphasis(Draft *draft, int *weights, size_t count);

/* Adds an argument, such as `model=on`, to the `cluster` line. */
void draft_cluster_argument(Draft *draft, const char *argument);

void draft_line(Draft *draft, const char *format, ...) PRINTF_LIKE(2);

/* The next line is a client's statement that is not sent until so long after its `check` began. */
void draft_wait_until(Draft *draft, int milliseconds);

/* A whole `statement ok` record. */
void draft_statement(Draft *draft, const char *format, ...) PRINTF_LIKE(2);

/* Sometimes a `layout` that cuts a table whose keys will come to be from 1 to `last_key`. */
void draft_layout(Draft *draft, const char *table, int last_key);

void draft_begin(Draft *draft, bool is_read_only);

/* COMMIT, or now and then ROLLBACK. */
void draft_end(Draft *draft);
