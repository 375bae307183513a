/* How a field is spelled in a line of COPY's text and CSV formats (COPY-8, COPY-9). */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "sql/parse/copy.h"

/*
 * Appends the line's fields, with NULL data for a null, but stops at `most`. They borrow from the
 * line, or are in `arena`.
 */
Error *copy_split_line(Arena *arena, const Copy *options, Bytes line, size_t most,
                       BytesList *fields);

/* For a value that is not null. `is_alone` if it is all of its line. */
void copy_append_field(Buffer *line, const Copy *options, Bytes text, bool forces_quote,
                       bool is_alone);
