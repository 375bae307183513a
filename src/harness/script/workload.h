/* Turns what concurrent clients sent and got into a history, and has a checker judge it. */
#pragma once

#include "harness/oracle/history.h"
#include "harness/script/script.h"
#include "server/session/session.h"

/* A statement of a client, other than BEGIN, COMMIT and ROLLBACK. */
typedef struct Exchange {
    size_t line;
    const char *sql;
    bool has_result; /* it succeeded, or else did if its transaction has committed */
    StatementResult result;
} Exchange;

/* Any statement of a client, and how it ended. */
typedef struct LoggedCall {
    size_t line;
    const char *sql;
    const Error *error;
    StatementResult result;
    TransactionStatus status;
} LoggedCall;

typedef struct LoggedTransaction {
    Episode episode;
    LIST(Exchange) exchanges;
    LIST(LoggedCall) calls;
    size_t client;             /* by position among the log's users */
    uint64_t commit_timestamp; /* 0 unless it has written, and is known to have committed */
} LoggedTransaction;

typedef struct ClientLog {
    size_t line;                          /* of the `check` */
    StatementResult opening;              /* of the census, before any client began */
    LIST(LoggedTransaction) transactions; /* with times from 1 */
    StatementResult closing;
    TextList users; /* of each client; NULL for the superuser */
    bool may_limit_memory;
    Promise promise; /* that lists are held to */
} ClientLog;

typedef struct Workload {
    const char *name;
    const char *census; /* SQL that reads all of its tables, or NULL */

    /* Refuses a statement that reads or writes rows in a way that it could not judge. May be NULL.
     */
    Error *(*vet)(Arena *arena, const char *sql);

    /* Gives NULL if all is well. Is NULL if the model alone judges. */
    const Anomaly *(*judge)(Arena *arena, const ClientLog *log);
} Workload;

extern const Workload append_workload;
extern const Workload case_append_workload; /* whose table has the prefix of a case's names */
extern const Workload bank_workload;
extern const Workload model_workload;

/*
 * Takes `pattern` from the front of `*text`, or nothing. Case does not count, and each # stands for
 * an integer, which goes to the next of `numbers`.
 */
bool take_pattern(const char **text, const char *pattern, int64_t *numbers);

bool sql_is_transaction_control(const char *sql);

/* A value in PostgreSQL's text form, or NULL for a null. */
const char *cell_text(Arena *arena, const Batch *rows, size_t row, size_t column);

/* An anomaly unless the value is an integer. `line` is that of the statement. */
const Anomaly *cell_integer(Arena *arena, size_t line, const Batch *rows, size_t row, size_t column,
                            int64_t *integer);

/* The position of the first column with that name, or the count of columns. */
size_t result_find_column(const StatementResult *result, Bytes name);
