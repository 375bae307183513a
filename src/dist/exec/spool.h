/* All the rows of an input, in memory if the budget allows, and else on a tape. */
#pragma once

#include "dist/exec/tape.h"

typedef struct Spool {
    const Batch *rows; /* NULL unless they are in memory */
    Tape *tape;        /* NULL unless they have spilled */
    Arena *arena;
    MemoryAccount *account;
    uint64_t row_overhead; /* bytes that the owner will add for each row in memory */
} Spool;

/* The spool lives in `arena`. If the input fails, it has all that came before. */
Error *spool_input(Processor *processor, size_t input, Arena *arena, uint64_t row_overhead,
                   const char *what, Spool *spool);

/* Brings spilled rows back if there is now room for them. The tape stays, for its readers. */
Error *spool_recall(Spool *spool);
