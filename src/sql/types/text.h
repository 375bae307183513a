/* text, varchar(n) and char(n): UTF-8 in bytewise order. Lengths count characters. */
#pragma once

#include "sql/types/type.h"

enum {
    TEXT_MAX_DECLARED_LENGTH = 10485760,

    /* Of a string or an array that is computed, which could otherwise double again and again. */
    VALUE_MAX_BYTES = 64 * 1024 * 1024,
};

/* Fails with 22021 unless the text is UTF-8 without a zero byte. */
Error *text_validate(Arena *arena, Bytes text);

static inline bool continues_character(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

size_t text_length(Bytes text);

/* The size in bytes of the first `count` characters, or of all if there are fewer. */
size_t text_offset(Bytes text, size_t count);

/* As many whole characters from the start as fit in `size` bytes. */
Bytes text_clip(Bytes text, size_t size);

/* Without its trailing spaces: what a char(n) compares as, and casts to other text types as. */
static inline Bytes text_unpadded(Bytes text)
{
    while (text.size > 0 && text.data[text.size - 1] == ' ')
        text.size--;
    return text;
}

/* The bytes that decide how a value of `type` compares. */
static inline Bytes text_significant(TypeId type, Bytes text)
{
    return type == TYPE_CHAR ? text_unpadded(text) : text;
}

/* For an explicit cast: cuts to the type's length, and pads a char(n). May borrow from `text`. */
Bytes text_fit_explicitly(Arena *arena, Type type, Bytes text);

/* The same for an assignment, which fails with 22001 if it would cut anything but spaces. */
Error *text_fit(Arena *arena, Type type, Bytes text, Bytes *result);
