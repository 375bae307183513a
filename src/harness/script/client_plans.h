/* Reads the records `client` and `check`. See spec/clients.md. */
#pragma once

#include "harness/script/script.h"
#include "harness/script/workload.h"

typedef enum StatementRole {
    ROLE_WORK,
    ROLE_BEGIN,
    ROLE_COMMIT,
    ROLE_ROLLBACK,
} StatementRole;

/* What may stand before a colon at the start of a client's line. */
typedef struct Timing {
    uint64_t turn;     /* its own, or else that of the statement before; 0 at first */
    Nanoseconds delay; /* from the start of the `check`, before which it is not sent */
} Timing;

typedef struct PlannedStatement {
    size_t line;
    const char *sql; /* with its variables */
    StatementRole role;
    bool needs_row; /* or its client rolls back */
    uint64_t label;
    Timing timing;
} PlannedStatement;

/* One statement, or those from a BEGIN to its end. */
typedef LIST(PlannedStatement) PlannedTransaction;

/* The details of a `client`. */
typedef struct ClientPlan {
    const RecordType *type;
    NodeId gateway;
    const char *user;  /* or NULL for the superuser */
    Nanoseconds pause; /* the longest, before a statement */
    LIST(PlannedTransaction) transactions;
} ClientPlan;

/* The details of a `check`. */
typedef struct CheckPlan {
    const Workload *workload;
    LIST(ClientPlan *) clients;
} CheckPlan;

HeaderReader client_read;
RecordFinisher client_read_transactions;
HeaderReader check_read;
RecordFinisher check_take_clients;

/* At the end of the file. On failure, sets `*line` to that of a client that no `check` runs. */
Error *clients_expect_checked(Arena *arena, const Script *script, size_t *line);

/* The name in the first `:name` of `sql` that is outside quotes, or NULL data if there is none. */
Bytes sql_find_variable(const char *sql);

/* Removes `3:` or `20ms:` from the front of a client's line, if it is there, and notes it. */
void take_timing(Arena *arena, Bytes *line, Timing *timing);
