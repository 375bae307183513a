/*
 * Rows in the flow's temporary file, kept in the order written and read any number of times.
 * Everything that a processor spills is on tapes. Errors live in the flow's arena.
 */
#pragma once

#include "dist/exec/core.h"

enum {
    NARROWEST_FAN = 16,
    WIDEST_FAN = 64,
    SMALLEST_BLOCK_BYTES = 2048,
};

typedef struct TapeBlock {
    SpilledBlock place;
    uint64_t first_row;
} TapeBlock;

/* Others read its types, its two totals and its count of blocks. */
typedef struct Tape {
    TypeIdList types;
    uint64_t row_count;
    uint64_t bytes; /* that the rows would take in memory */

    const Processor *processor;
    Arena *arena;
    TapeBlock *blocks;
    size_t block_count;
    size_t block_capacity;
    Arena *unwritten_arena; /* NULL after a flush */
    BlockBuilder *unwritten;
    uint64_t written_count;
    MemoryAccount *account; /* for the other rows */
} Tape;

typedef LIST(Tape *) TapeList;

/* It ends with `arena`, unless it is destroyed before. Borrows the types. */
Tape *tape_create(const Processor *processor, Arena *arena, TypeIdList types);
void tape_destroy(Tape *tape);

/* How much a tape gathers before it writes, and so gives at a time. */
uint64_t tape_block_bytes(const Processor *processor);

/* How many tapes it may write or read side by side, with a block of each in memory. */
size_t tape_fan(const Processor *processor);

/* Emits the event that says that the processor starts to spill. */
void announce_spill(const Processor *processor, const char *what);

Error *tape_write(Tape *tape, const Batch *batch);

/* The rows all go in one block, which is written out once it has `block_bytes`. */
Error *tape_write_some(Tape *tape, const Batch *batch, Selection rows, uint64_t block_bytes);

/* Writes out what it has gathered, and so holds no row in memory. Reading does this too. */
Error *tape_flush(Tape *tape);

/* A place on a tape, and the block that it is in. */
typedef struct TapeReader {
    Tape *tape;
    uint64_t row; /* the next; may be set */
    Arena *arena;
    const Batch *block;
    uint64_t first_row; /* of the block */
} TapeReader;

TapeReader tape_reader(Tape *tape, Arena *arena);

/* Goes to the start of a block that is written, more quickly than by setting the row. May yield. */
Error *tape_seek_block(TapeReader *reader, size_t number);

/* Some more rows, valid until the next call, or NULL at the end. May yield. */
Error *tape_read(TapeReader *reader, const Batch **batch);

/* Hands over all the rows. `scratch` lasts for one call, or after an error as long as the tape. */
typedef Error *RowsVisitor(void *context, Arena *scratch, const Batch *rows);
Error *tape_visit(Tape *tape, RowsVisitor *visit, void *context);

/* RowsVisitors whose context is the tape to write to, and the BatchBuilder to append to. */
Error *tape_copy_rows(void *tape, Arena *scratch, const Batch *rows);
Error *append_visited_rows(void *builder, Arena *scratch, const Batch *rows);

/* A copy of all the rows in `arena`, for a caller who knows that they fit. */
Error *tape_load(Tape *tape, Arena *arena, const Batch **rows);
