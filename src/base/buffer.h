/* Bytes or text being built in an arena. Start one with `Buffer buffer = {.arena = arena}`. */
#pragma once

#include "base/bytes.h"

typedef struct Buffer {
    Arena *arena;
    uint8_t *data;
    size_t size; /* may be lowered to drop the tail */
    size_t capacity;
} Buffer;

/* Adds `size` uninitialized bytes and returns them. */
uint8_t *buffer_extend(Buffer *buffer, size_t size);

void buffer_append(Buffer *buffer, Bytes bytes);
void buffer_append_byte(Buffer *buffer, uint8_t byte);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

/* Two spaces for each level. */
void buffer_indent(Buffer *buffer, size_t depth);

/* The text between two `quote` characters, with any inside it doubled. */
void buffer_append_quoted(Buffer *buffer, Bytes text, char quote);

/* Most significant byte first, so that bytewise order is numeric order. */
void buffer_append_big_endian(Buffer *buffer, uint64_t number, size_t size);
uint64_t big_endian_read(const uint8_t *data, size_t size);

/* Both borrow the contents, until the buffer next changes. */
Bytes buffer_bytes(const Buffer *buffer);
const char *buffer_text(Buffer *buffer);
