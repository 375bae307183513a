/* The recipient that turns a statement's results into messages, and reads the data of a COPY. */
#pragma once

#include "server/pgwire/connection.h"
#include "server/session/recipient.h"

/* A byte for each column, true for binary; or one for all of them; or none, for all text. */
typedef Bytes Formats;

static inline bool is_binary_at(Formats formats, size_t position)
{
    return formats.size > 0 && formats.data[formats.size == 1 ? 0 : position];
}

/* 08P01 unless they suit so many columns. */
Error *formats_check_columns(Arena *arena, Formats formats, size_t column_count);

typedef struct ResultWriter {
    Recipient recipient; /* first, so that a Recipient is its ResultWriter */
    Connection *connection;
    bool describes_rows; /* as the simple query does */
    Formats formats;     /* borrowed */
    Conventions conventions;
    bool is_copying_out;
    uint64_t copy_start; /* a mark */
} ResultWriter;

ResultWriter result_writer_create(Connection *connection, bool describes_rows, Formats formats);

void put_row_description(Buffer *out, ColumnInfoList columns, Formats formats);
