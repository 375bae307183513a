/*
 * Deals rows, as they come, to several tapes by the hash of their keys (MEMORY-11). Rows with equal
 * keys stay together, and in order. Errors live in the flow's arena.
 */
#pragma once

#include "dist/exec/merge.h"

typedef struct DealerOptions {
    TypeIdList types;
    IndexList keys;
    bool adds_numbers; /* then a part's rows have one more column: their place among all */
    size_t part_count; /* at most WIDEST_FAN */
    size_t depth;      /* dealers that agree in this and in the count deal a key alike */
} DealerOptions;

/* What is known of the hashes of some rows. Zeroed, it is that of none. */
typedef struct SeenHashes {
    enum {
        NO_HASH,
        ONE_HASH,
        MANY_HASHES
    } variety;
    uint64_t first;
} SeenHashes;

/* Of the rows of both. */
SeenHashes seen_hashes_join(SeenHashes one, SeenHashes other);

/* Others read all but the last group of fields. */
typedef struct Dealer {
    DealerOptions options;
    TypeIdList part_types;
    TapeList parts;
    SeenHashes *hashes; /* of each part */
    uint64_t row_count;

    const Processor *processor;
    Arena *arena;
    Arena *scratch;
} Dealer;

/* It ends with `arena`, unless it is destroyed before. Borrows from the options. */
Dealer *dealer_create(const Processor *processor, Arena *arena, DealerOptions options);
void dealer_destroy(Dealer *dealer);

Error *dealer_add(Dealer *dealer, const Batch *batch);

/* That the rows would take in memory, with their numbers. */
uint64_t dealer_bytes(const Dealer *dealer);

/* Writes out what it has gathered, and so holds no row in memory. */
Error *dealer_flush(Dealer *dealer);

/* Of one that adds numbers: all the rows in their order, with their numbers. */
Merge *dealer_merge(const Dealer *dealer, Arena *arena);

/* Hands over all the rows as they were added: in their order if it adds numbers, or else by part.
 */
Error *dealer_visit(Dealer *dealer, RowsVisitor *visit, void *context);
