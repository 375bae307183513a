/* Checks that concurrent transfers neither made nor lost money. See spec/histories.md. */
#pragma once

#include "harness/oracle/episode.h"

typedef struct Account {
    int64_t id;
    int64_t balance;
} Account;

typedef struct Transfer {
    int64_t id;
    int64_t source;
    int64_t target;
    int64_t amount;
} Transfer;

/* The two tables at one moment. */
typedef struct Books {
    LIST(Account) accounts;
    LIST(Transfer) ledger;
} Books;

typedef struct BankAudit {
    int64_t total;
    int64_t lowest;
} BankAudit;

typedef struct BankTransaction {
    Episode episode;
    LIST(Transfer) transfers; /* that it may have put in the ledger, with ids of their own */
    LIST(BankAudit) audits;
} BankTransaction;

typedef struct BankHistory {
    Books opening;
    LIST(BankTransaction) transactions;
    Books closing;
} BankHistory;

/* The first anomaly, in `arena`, or NULL if there is none. */
const Anomaly *bank_check(Arena *arena, const BankHistory *history);
