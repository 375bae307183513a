/*
 * Decides whether what clients saw is strictly serializable. Each key holds a list that only
 * grows, and has a row once its list is not empty. See spec/histories.md.
 */
#pragma once

#include "harness/oracle/episode.h"

typedef LIST(int64_t) ElementList;

typedef struct ListRow {
    int64_t key;
    ElementList elements;
} ListRow;

typedef LIST(ListRow) ListRowList;

/* The keys from `first_key` to `last_key` whose lists have `least_length` or more elements. */
typedef struct ListPredicate {
    int64_t first_key;
    int64_t last_key;
    size_t least_length; /* at least 1 */
} ListPredicate;

#define EVERY_LIST ((ListPredicate){INT64_MIN, INT64_MAX, 1})

typedef struct ListOperation {
    bool is_append;
    int64_t key;     /* of an append */
    int64_t element; /* no other append gives it to that key */
    ListPredicate predicate;
    ListRowList rows; /* that a read returned, in any order */
} ListOperation;

typedef struct ListTransaction {
    Episode episode;
    LIST(ListOperation) operations; /* with any append that may have been done */
} ListTransaction;

/* The last is the final read: it committed, began after all others, and only read EVERY_LIST. */
typedef LIST(ListTransaction) History;

/* What an engine may promise of its transactions, from the most. */
typedef enum Promise {
    PROMISE_SERIAL_ORDER, /* that respects their times, as above */
    PROMISE_SNAPSHOTS,
    PROMISE_COMMITTED_READS,
} Promise;

/* The first anomaly, in `arena`, or NULL if there is none. */
const Anomaly *history_check(Arena *arena, History history, Promise promise);
