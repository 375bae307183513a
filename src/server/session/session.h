/*
 * Runs one client's statements and transactions. Call from a fiber of the session's node, one call
 * at a time. Results and errors go to the arena given.
 *
 * 40001 means that the transaction did not happen, and 40003 that kv_commit_timestamp must be
 * asked. Faults cause no other error.
 */
#pragma once

#include "dist/plan/recommend.h"
#include "kv/txn/transaction.h"
#include "server/session/cache_outcome.h"
#include "server/session/prepared.h"
#include "server/session/sequence_memory.h"
#include "server/session/settings.h"
#include "sql/types/batch.h"

typedef struct Session Session;

/* Rolls back an open transaction. Does not yield. */
void session_close(Session *session);

typedef struct StatementResult {
    const char *command; /* PostgreSQL's tag less its counts, as "UPDATE"; NULL for no statement */
    const Batch *rows;   /* NULL unless the statement is a query or has RETURNING */
    TextList column_names;
    Conventions conventions;   /* under which the rows are to be shown */
    uint32_t written_table_id; /* of a write, or of DDL on one table, else 0 */
    uint64_t rows_written;     /* inserted, updated or deleted */
    const Error *warning;
    CacheOutcome cache;                     /* of its last attempt; set on failure too */
    const struct StatementResult *previous; /* of the statement before it in the text */

    /* Of its transaction, as in kv/txn/timing.h; 0 for none. The first is set on failure too. */
    uint64_t snapshot;
    uint64_t commit_timestamp; /* if this statement has committed writes */

    /* These are of the text so far, and are set on failure too. */
    bool may_write;
    bool was_cancelled;   /* by a request or a time-out, though perhaps too late */
    bool was_distributed; /* flows ran on two or more nodes */
    uint32_t retries;
} StatementResult;

/*
 * Runs the statements in `sql` until one fails, and gives the result of the last that ran. After
 * 40003 that is the result which holds if the transaction has committed.
 */
Error *session_execute(Session *session, Arena *arena, const char *sql, StatementResult *result);

/*
 * Has the running call, if there is one, fail with 57014 as soon as it can. This alone may be
 * called beside another call. Does not yield.
 */
void session_cancel(Session *session);

typedef enum TransactionStatus {
    TRANSACTION_IDLE,
    TRANSACTION_OPEN,   /* after BEGIN */
    TRANSACTION_FAILED, /* and waiting for COMMIT, ROLLBACK or ROLLBACK TO */
} TransactionStatus;

TransactionStatus session_status(const Session *session);

/*
 * Told of each commit that would change something, just before it is attempted, and of the result
 * that the session will give if it succeeds. A retry tells it again, and the earlier attempt is
 * then known to have failed. It borrows the result, and must not yield.
 */
typedef void CommitObserver(void *context, TransactionId id, const StatementResult *result);
void session_observe_commits(Session *session, CommitObserver *observer, void *context);

/* The settings that would hold after a rollback, and how a new session takes them over. */
const Settings *session_lasting_settings(const Session *session);
void session_adopt_settings(Session *session, const Settings *settings);

/*
 * For a client that runs work again in a new session: memories that outlive this one and its
 * node. The client settles them, and rewinds them before such a retry.
 */
void session_borrow_memories(Session *session, PreparedSet *prepared, SequenceMemory *sequences);

/* The mode while `SET distsql` has not chosen one. It starts as auto. */
void session_set_default_distribution(Session *session, DistributionMode mode);

typedef enum Stage {
    STAGE_PARSE,
    STAGE_BIND,
    STAGE_RULES,
    STAGE_MEMO,
    STAGE_OPTIMIZE,
    STAGE_RECOMMEND,
    STAGE_PLAN,
} Stage;

/* Takes the statement as far as `stage`, and prints that. Only an EXPLAIN ANALYZE is run. */
Error *session_show(Session *session, Arena *arena, Stage stage, const char *sql, Buffer *out);

/*
 * Gives the next row as text, a field for each column, with NULL data for a null; or no fields
 * at the end. They are valid until the next call. `*line` is where the row starts in its file.
 */
typedef Error *LoadReader(void *context, Arena *arena, BytesList *fields, size_t *line);

/* Told the type of each column, before any row is read. The list outlasts the reading. */
typedef void LoadDescriber(void *context, TypeIdList types);

typedef struct Load {
    const char *table;
    BytesList columns; /* by name; those left out take their defaults */
    LoadReader *read;
    void *context;
    LoadDescriber *describe; /* may be NULL */
} Load;

/* Inserts every row or none. An error about a row starts with "line N". */
Error *session_load(Session *session, Arena *arena, const Load *load, StatementResult *result);
