/* Cuts COPY's input, which comes in pieces of any size, into lines or counted runs of bytes. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "sql/parse/copy.h"

enum {
    COPY_MOST_LINE_MEBIBYTES = 160 /* the longest value, as a bytea in hex, and then some */
};

/* Gives the next piece, which lasts until the next call. An empty one is the last. */
typedef Error *CopySupplier(void *context, Arena *arena, Bytes *piece);

typedef enum LineEnd {
    LINE_END_UNKNOWN,
    LINE_END_LF,
    LINE_END_CR,
    LINE_END_CRLF,
} LineEnd;

/* Start one with its first three members, and an arena for `held`. */
typedef struct CopyInput {
    const Copy *options;
    CopySupplier *supply;
    void *context;
    Buffer held;
    size_t taken; /* of `held` */
    bool has_ended;
    LineEnd line_end;
    size_t line; /* that was last taken, or is being taken; quoted line breaks count */
} CopyInput;

/* What these give lasts until the next call. */

/* Without its line break, and checked to be UTF-8. NULL data at the end. */
Error *copy_input_line(CopyInput *input, Arena *arena, Bytes *line);

/* Fewer bytes only at the end. */
Error *copy_input_bytes(CopyInput *input, Arena *arena, size_t count, Bytes *bytes);
