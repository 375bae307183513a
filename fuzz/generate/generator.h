/* What writes the tables and the transactions of a workload of concurrent clients. */
#pragma once

#include "fuzz/generate/draft.h"

typedef struct Generator {
    const char *name; /* of its `check` too */

    /* Writes the records that make its tables, and returns what it must remember. */
    void *(*write_tables)(Draft *draft, int transaction_count);
    void (*write_transaction)(Draft *draft, void *state);
    void (*write_read)(Draft *draft, void *state); /* one statement */

    /* For indexes and schema changes: its busiest table, and lists of that table's columns. */
    const char *table;
    TextList index_keys;
} Generator;

/* Writes the tables, the clients and their `check`. */
void generator_write(Draft *draft, const Generator *generator);
