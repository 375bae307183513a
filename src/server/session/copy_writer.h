/* A recipient that passes rows on to the client as COPY's output. */
#pragma once

#include "server/session/recipient.h"
#include "sql/parse/copy.h"

typedef struct CopyWriter {
    Recipient recipient; /* only for start_rows and take_rows */
    Recipient *client;   /* NULL if nobody wants the output */
    const Copy *options;
    const Conventions *conventions;
    bool *forces_quote; /* for each column */
    Buffer line;
    Buffer field;
    uint64_t row_count;
} CopyWriter;

CopyWriter copy_writer_create(Arena *arena, Recipient *client, const Copy *options);

/* After the last row. */
Error *copy_writer_finish(CopyWriter *writer, Arena *arena);
