/* Reads JSON values from a file of lines, as people and other programs write such files. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"

enum {
    LONGEST_JSON_LINE_MEBIBYTES = 16
};

/* Start one with `{.file = file, .line = {.arena = arena}}`. */
typedef struct JsonStream {
    FILE *file;
    Buffer line;
    Bytes rest; /* of the line */
    size_t line_number;
} JsonStream;

/*
 * The next value, which the caller must release, or NULL at the end. A line may hold several, as
 * when files are joined. An integer of more than 18 digits comes as a string of them.
 */
Error *json_stream_next(JsonStream *stream, Arena *arena, json_t **value);

/* Skips white space and byte-order marks. */
Bytes json_skip_space(Bytes text);

/* False unless the text is pairs of hex digits. */
bool json_hex_read(Arena *arena, const char *digits, Bytes *bytes);

/* Empty if the value is no string. */
Bytes json_bytes(const json_t *string);

/* On one line. NULL is "nothing". */
const char *json_text(Arena *arena, const json_t *value);
