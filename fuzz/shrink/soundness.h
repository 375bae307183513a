/*
 * Keeps the search from files that are wrong in themselves, and so would fail on a correct engine.
 * No correct engine is at hand to ask, so all of this is caution.
 */
#pragma once

#include "fuzz/shrink/lab.h"

/* How far a file may be edited, from least to most. */
typedef enum Freedom {
    FREE_TO_NARROW,     /* only its own expectation says that it fails: see sketch_only_narrows */
    FREE_TO_DROP_WHOLE, /* a checker counts on the tables, and on what each transaction does */
    FREE_TO_DROP_PARTS, /* it counts on the tables, and on the form of each statement */
    FREE_TO_EDIT,       /* the oracles can judge any SQL */
} Freedom;

/* For a file whose failure an oracle finds. */
Freedom sketch_freedom(Arena *arena, const Sketch *sketch);

/* Leaves to the model what the statements and queries from `first` on should do. */
void sketch_loosen(Sketch *sketch, size_t first, bool spares_plain_statements);

/* Whether `edited` only lacks some plain queries of `original`, and pins more on its first line. */
bool sketch_only_narrows(Arena *arena, const Sketch *original, const Sketch *edited);

/* Whether the edit may leave a statement waiting for ever: for a fault to end, or for a lock. */
bool edit_may_block(Arena *arena, const Sketch *before, const Sketch *after);

/* The same work with nothing to get wrong: on one node, without faults, a client at a time. */
Sketch *sketch_becalmed(Arena *arena, const Sketch *sketch);
