/* All the rows of an input, in memory if the budget allows, and else in the temporary file. */
#pragma once

#include "dist/exec/tape.h"

typedef Error *RowsSpiller(void *context, const Batch *rows);

typedef struct Holding {
    size_t input;
    Arena *arena;
    MemoryAccount *account; /* for the rows, which starts empty */
    uint64_t row_overhead;  /* bytes that the owner will add for each row in memory */
    const char *what;       /* for the event if it spills */
    RowsSpiller *spill;
    void *context;
} Holding;

/*
 * Sets `*rows` to a copy of the input if that fits. If not it is NULL, and all the rows go to
 * `spill` in their order. If the input fails, one or the other has all that came before.
 */
Error *hold_input(Processor *processor, Holding holding, const Batch **rows);

/* An input that spills to a tape. */
typedef struct Spool {
    const Batch *rows; /* NULL unless they are in memory */
    Tape *tape;
    Arena *arena;
    MemoryAccount *account;
} Spool;

/* The spool lives in `arena`. If the input fails, it has all that came before. */
Error *spool_input(Processor *processor, size_t input, Arena *arena, const char *what,
                   Spool *spool);

/* Brings spilled rows back if there is now room for them. The tape stays, for its readers. */
Error *spool_recall(Spool *spool);
