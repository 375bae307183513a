/* What writes the tables and the transactions of one workload. */
#pragma once

#include "fuzz/draft.h"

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

extern const Generator append_generator;
extern const Generator bank_generator;
