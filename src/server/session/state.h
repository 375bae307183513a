/* A session's own state. Private to this folder. */
#pragma once

#include "server/session/activity.h"
#include "server/session/cancellation.h"
#include "server/session/query_cache.h"
#include "server/session/services.h"
#include "server/session/settings.h"

typedef struct Savepoint Savepoint;
typedef struct FreshTable FreshTable;

/* The transaction as the client sees it. A retry puts back a copy. */
typedef struct Block {
    TransactionStatus status;
    Characteristics characteristics;
    int64_t start;        /* a timestamptz, as is `text_start` */
    bool is_pipelined;    /* a portal has run in it, so it is under way even without BEGIN */
    Savepoint *savepoint; /* the innermost, or NULL */
    bool is_lost;         /* it has failed in a way that no savepoint can undo */
    const FreshTable *fresh_tables; /* that it has created or truncated */

    /* These come last, for block_copy. */
    Settings settings;
    Settings settings_after_commit; /* which SET LOCAL leaves alone */
    Settings settings_after_rollback;
} Block;

enum {
    MAX_STALE_TABLES = 64
};

typedef struct Deferrals Deferrals;
typedef struct OnlineBuild OnlineBuild;
typedef struct Portal Portal;
typedef struct Reports Reports;

typedef struct PortalSet {
    LIST(Portal *) open; /* the oldest first */
    uint64_t birth_count;
    bool has_lost_reads; /* of the transaction, which therefore must commit no write */
} PortalSet;

struct Session {
    const Services *services;
    Arena *arena;
    DistributionMode default_distribution;
    bool is_ordinary; /* it has logged in as a role that was no superuser */
    CommitObserver *observer;
    void *observer_context;
    struct Recipient *recipient; /* of the running call; NULL if that gives its result whole */

    int64_t text_start; /* when the statements that are running arrived */
    Block block;
    Transaction *transaction; /* NULL until a statement of the block needs data */
    Arena *transaction_arena;
    Deferrals *deferrals;  /* of the transaction, or NULL */
    Savepoint *savepoints; /* the newest that is not yet freed, whether or not it has ended */
    LockHolder *locks;
    PreparedSet *prepared;
    PortalSet portals;
    Map starting_values; /* of settings, by name: what RESET goes back to */
    Reports *reports;    /* NULL until the client is told of settings */
    QueryCache *cache;
    SessionCalls calls;
    SequenceMemory *sequences;
    bool borrows_memories; /* of prepared statements and sequences, so their owner settles them */
    Cancellation cancellation;
    Activity activity;
    bool has_given_order; /* in the running attempt, which therefore cannot be repeated */
    OnlineBuild *build;   /* of the running statement, or NULL */

    /* Whose statistics to look at once idle. One that does not fit waits for its next change. */
    uint32_t stale_tables[MAX_STALE_TABLES];
    size_t stale_table_count;
    bool has_loaded_much; /* for a client, who is not to wait for those statistics */
};
