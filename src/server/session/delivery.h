/* The way of one attempt's result to the client. Private to this folder. */
#pragma once

#include "server/session/execution.h"
#include "server/session/recipient.h"

struct Delivery {
    Recipient *recipient; /* NULL if the rows are to be gathered in the StatementResult */
    bool holds_rows;      /* they are gathered all the same, until the statement has succeeded */
    ColumnInfoList columns;
    bool has_started;
    uint64_t row_count; /* since then */
    BatchBuilder gathered;
    uint64_t gathered_bytes;
    bool is_suspended; /* a portal has given as many rows as were asked for */
    bool is_continued; /* it gave others before, so another attempt cannot start it anew */
    bool has_failed;   /* the recipient has, so another attempt is of no use */
};

/* Whether rows go to the client as they are taken. Accepts NULL. */
bool delivery_is_direct(const Delivery *delivery);

/* Gives the result copies of its columns. That is all that work needs which sets `result->rows`. */
void delivery_describe(const Execution *execution, ColumnInfoList columns);

/* The columns of a result whose rows have been set. */
ColumnInfoList delivery_columns(const Execution *execution);

/* For work that gives its rows in batches. */
Error *delivery_start(const Execution *execution, ColumnInfoList columns);
Error *delivery_take(const Execution *execution, const Batch *rows);

/* Does nothing if `client_min_messages` hides it. */
void delivery_notify(const Execution *execution, const Error *notice);

/* Sends what is left of a result, once the statement has succeeded and any commit has too. */
Error *delivery_finish(const Execution *execution);
