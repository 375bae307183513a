/* What the functions on text and bytea share. Text is valid UTF-8, and a bytea's unit is a byte. */
#pragma once

#include "base/map.h"
#include "sql/types/text.h"

enum {
    LAST_CODE_POINT = 0x10ffff,
    FIRST_SURROGATE = 0xd800,
    LAST_SURROGATE = 0xdfff,
};

/* These three borrow. The offsets are within the bytes. */
static inline Bytes bytes_before(Bytes bytes, size_t end)
{
    return (Bytes){bytes.data, end};
}

static inline Bytes bytes_from(Bytes bytes, size_t start)
{
    return start == 0 ? bytes : (Bytes){bytes.data + start, bytes.size - start};
}

static inline Bytes bytes_between(Bytes bytes, size_t start, size_t end)
{
    return bytes_from(bytes_before(bytes, end), start);
}

static inline bool starts_with_byte(Bytes bytes, uint8_t byte)
{
    return bytes.size > 0 && bytes.data[0] == byte;
}

/* Takes the first character, or for a bytea the first byte. Empty if there is none. */
static inline Bytes take_unit(TypeId type, Bytes *string)
{
    size_t size = string->size > 0;
    while (type != TYPE_BYTEA && size < string->size && continues_character(string->data[size]))
        size++;
    Bytes unit = bytes_before(*string, size);
    *string = bytes_from(*string, size);
    return unit;
}

static inline Bytes take_character(Bytes *text)
{
    return take_unit(TYPE_TEXT, text);
}

/* Takes the prefix, if the text starts with it. */
bool take_prefix(Bytes *text, const char *prefix);

/* As text_length and text_offset, for a bytea too. */
size_t string_length(TypeId type, Bytes string);
size_t string_offset(TypeId type, Bytes string, size_t count);

/* Of the first character. 0 if there is none. */
uint32_t code_point_of(Bytes text);
void append_code_point(Buffer *out, uint32_t code_point);

/* Whether `part` is in `bytes`, and where first. */
bool bytes_find(Bytes bytes, Bytes part, size_t *offset);

/* Copies. The C locale gives case to ASCII letters only. */
Bytes text_in_lower_case(Arena *arena, Bytes text);
Bytes text_in_upper_case(Arena *arena, Bytes text);

/*
 * FUNC-2, MEMORY-18: 54000 for a result of more than VALUE_MAX_BYTES, and 53200 for a large one in
 * an arena that holds too much. The first is for one that is yet to be built.
 */
Error *check_result_size(Arena *arena, uint64_t size);
Error *check_built_size(Arena *arena, uint64_t size);

/* Both call check_result_size first. */
Error *result_append(Buffer *result, Bytes bytes);
Error *result_append_spaces(Buffer *result, uint64_t count);

/* The units of a string, each of which can be looked for in constant time. */
typedef struct UnitSet {
    Bytes string;
    Map index; /* only for a long string */
} UnitSet;

/* Borrows the string. */
UnitSet unit_set_create(Arena *arena, TypeId type, Bytes string);

/* Whether the unit is in the set's string, and where first. */
bool unit_set_find(const UnitSet *set, Bytes unit, size_t *offset);
