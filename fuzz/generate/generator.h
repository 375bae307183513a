/* What writes the tables and the transactions of a workload of concurrent clients. */
#pragma once

#include "fuzz/generate/draft.h"

/* What a generator tells of the tables that it has made. */
typedef struct Tables {
    void *state;  /* what it must remember */
    int last_key; /* of its busiest table, whose keys start at 1 */
} Tables;

typedef struct Generator {
    const char *check;

    Tables (*write_tables)(Draft *draft, int transaction_count);
    void (*write_transaction)(Draft *draft, void *state);
    void (*write_read)(Draft *draft, void *state); /* one statement */
    void (*write_new_row)(Draft *draft,
                          void *state); /* one that no other statement is in the way of */

    /* Optional, together: a statement that changes any rows, and one that changes a given row. */
    void (*write_update)(Draft *draft, void *state);
    void (*write_touch)(Draft *draft, int key);

    /* Optional: a client's first statements, and a change of the catalog that suits its tables. */
    void (*write_greeting)(Draft *draft, void *state);
    void (*write_change)(Draft *draft, void *state);

    /* For indexes and schema changes: its busiest table, and lists of that table's columns. */
    const char *table;
    TextList index_keys;
    TextList unique_keys;      /* that no two rows can share; needed with `write_update` */
    int schema_change_percent; /* of its scenarios */
} Generator;

extern const Generator append_generator;
extern const Generator bank_generator;

/* For `Workload.shape_cluster`. */
void generator_shape_cluster(Draft *draft);

/* Writes the tables, and then rounds of clients, each with its `check`. */
void generator_write(Draft *draft, const Generator *generator);
