/*
 * Changes that respect an input's form. Changing bytes alone seldom gets past the lengths of nested
 * messages, or past a grammar whose code the fuzzer cannot see.
 */
#pragma once

#include "base/bytes.h"
#include "base/random.h"

typedef struct Mutator {
    Arena *arena; /* for the results, which may also borrow from the inputs */
    RandomStream random;

    /* Changes bytes in place, and gives their new size. */
    size_t (*mutate_bytes)(uint8_t *data, size_t size, size_t capacity);
} Mutator;

/* Changes, adds, repeats or drops one field, at any depth. */
Bytes mutate_message(Mutator *mutator, Bytes message);

/* Gives the message a field of the donor's, at the same place. */
Bytes cross_messages(Mutator *mutator, Bytes message, Bytes donor);

/* Puts some words of the donor's in the place of some of the text's. */
Bytes cross_texts(Mutator *mutator, Bytes text, Bytes donor);
