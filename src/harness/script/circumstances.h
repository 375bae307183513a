/* What went on around a statement, and whether that accounts for its error. ORACLE-13 */
#pragma once

#include "base/error.h"
#include "kv/txn/transaction.h"
#include "runtime/event.h"

typedef struct Circumstances {
    bool met_fault;       /* other than a fault point: during its transaction, or shortly before */
    bool met_fault_point; /* likewise */
    bool has_lost_gateway;
    bool had_rival; /* it may write, and so may a transaction that overlapped it */
    bool was_cancelled;
    bool has_tried_commit;
} Circumstances;

/* Of class 08, 40, 57 or 58, or a full disk: no doing of the statement's SQL. Accepts NULL. */
bool error_is_circumstantial(const Error *error);

/* Whether it is circumstantial, and these circumstances do not explain it. Accepts NULL. */
bool error_is_unaccounted(const Error *error, Circumstances circumstances);

/* A commit that its session took to have failed. */
typedef struct Refusal {
    TransactionId commit;
    const char *command;
    bool was_run_again; /* or else its client was told */
} Refusal;

/* What the clients of a cluster know of its past. */
typedef struct Journal {
    Arena *arena;
    Nanoseconds fault_time; /* when one last began or ended; 0 if none has */
    Nanoseconds fault_point_time;
    uint64_t active_clients; /* with a statement running or a transaction open */
    uint64_t writing_calls;  /* that have ended, in transactions that may write */
    LIST(Refusal) refusals;
} Journal;

void journal_observe(Journal *journal, const Event *event);

/* Whether a transaction that began then can still have felt a fault of that time. */
bool fault_is_near(Nanoseconds fault_time, Nanoseconds began);
