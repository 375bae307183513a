/*
 * Rows that are taken a few at a time, with other statements in between. A query's stream has a
 * fiber, a plan and a leaf of the transaction to itself, so it borrows nothing from the session.
 */
#pragma once

#include "server/session/invocation.h"

typedef struct RowStream RowStream;

#define ALL_ROWS UINT64_MAX

/* Of a query that writes no table. It sees what the execution sees now, whenever it is read. */
Error *row_stream_open(const Execution *execution, const Invocation *invocation,
                       RowStream **stream);

/* Copies both. */
RowStream *row_stream_of(Runtime *runtime, ColumnInfoList columns, const Batch *rows);

ColumnInfoList row_stream_columns(const RowStream *stream);

/* The bytes of its plan, and of rows that it holds. */
size_t row_stream_size(const RowStream *stream);

bool row_stream_is_at_start(const RowStream *stream);

typedef struct Taking {
    uint64_t most_rows;
    bool skips; /* the rows are only counted, and do not go to the execution's delivery */
    uint64_t row_count;
} Taking;

/* After an error it is back at its start, if it was there. Else it gives no more rows. */
Error *row_stream_take(RowStream *stream, const Execution *execution, Taking *taking);

/* As transaction_keep_view_of, if it reads through a leaf. */
void row_stream_keep_view(const RowStream *stream, Transaction *transaction);

/* Ends its flows, and gives the transaction what they have read. False if some of that is lost. */
bool row_stream_stop(RowStream *stream, Transaction *transaction);

/* Does not yield: flows that still run are cancelled, and the last to end frees the stream. */
void row_stream_destroy(RowStream *stream);
