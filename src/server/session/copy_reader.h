/* Turns COPY's input into rows of values. Its errors have a context that names line and column. */
#pragma once

#include "server/session/copy_input.h"
#include "server/session/row_feed.h"
#include "sql/bind/copy.h"
#include "sql/expr/context.h"

/* How the binary format starts. Flags and the size of an extension follow, 32 bits each. */
#define COPY_SIGNATURE ((Bytes){(const uint8_t *)"PGCOPY\n\377\r\n", 11})

/* Start one with its first three members. */
typedef struct CopyReader {
    CopyInput input;
    const BoundCopy *copy;
    const EvaluationContext *evaluation;
    bool has_started;
} CopyReader;

/* It borrows the reader. */
RowFeed copy_reader_feed(Arena *arena, CopyReader *reader);
