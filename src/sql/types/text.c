#include "sql/types/text.h"

#include <string.h>

/* The well-formed sequences beyond ASCII: no overlong form, surrogate or code past U+10FFFF. */
static const struct Sequence {
    uint8_t first_low, first_high;
    uint8_t second_low, second_high;
    uint8_t size;
} sequences[] = {
    {0xc2, 0xdf, 0x80, 0xbf, 2}, {0xe0, 0xe0, 0xa0, 0xbf, 3}, {0xe1, 0xec, 0x80, 0xbf, 3},
    {0xed, 0xed, 0x80, 0x9f, 3}, {0xee, 0xef, 0x80, 0xbf, 3}, {0xf0, 0xf0, 0x90, 0xbf, 4},
    {0xf1, 0xf3, 0x80, 0xbf, 4}, {0xf4, 0xf4, 0x80, 0x8f, 4},
};

static bool matches_sequence(const struct Sequence *sequence, const uint8_t *data, size_t size)
{
    if (size < sequence->size || data[0] < sequence->first_low || data[0] > sequence->first_high ||
        data[1] < sequence->second_low || data[1] > sequence->second_high)
        return false;
    for (size_t i = 2; i < sequence->size; i++) {
        if (!continues_character(data[i]))
            return false;
    }
    return true;
}

/* 0 if no valid character starts here. */
static size_t character_size(const uint8_t *data, size_t size)
{
    if (data[0] < 0x80)
        return data[0] == 0 ? 0 : 1;
    for (size_t i = 0; i < COUNT_OF(sequences); i++) {
        if (matches_sequence(&sequences[i], data, size))
            return sequences[i].size;
    }
    return 0;
}

/* Eight bytes at a time: subtracting 1 from a zero byte sets its high bit too. */
static size_t plain_prefix_size(Bytes text)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    size_t size = 0;
    for (uint64_t word = 0; size + sizeof word <= text.size; size += sizeof word) {
        memcpy(&word, text.data + size, sizeof word);
        if ((word | (word - ones)) & ones << 7)
            break;
    }
    return size;
}

Error *text_validate(Arena *arena, Bytes text)
{
    for (size_t offset = plain_prefix_size(text); offset < text.size;) {
        size_t size = character_size(text.data + offset, text.size - offset);
        if (size == 0)
            return error_new(arena, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
                             "invalid byte sequence for encoding \"UTF8\": 0x%02x",
                             text.data[offset]);
        offset += size;
    }
    return NULL;
}

size_t text_length(Bytes text)
{
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++)
        length += !continues_character(text.data[i]);
    return length;
}

size_t text_offset(Bytes text, size_t count)
{
    if (count >= text.size)
        return text.size;
    for (size_t offset = 0; offset < text.size; offset++) {
        if (!continues_character(text.data[offset]) && count-- == 0)
            return offset;
    }
    return text.size;
}

Bytes text_clip(Bytes text, size_t size)
{
    if (size >= text.size)
        return text;
    while (size > 0 && continues_character(text.data[size]))
        size--;
    return (Bytes){text.data, size};
}

static Bytes with_spaces(Arena *arena, Bytes text, size_t count)
{
    uint8_t *data = arena_allocate_uninitialized(arena, text.size + count);
    if (text.size > 0)
        memcpy(data, text.data, text.size);
    memset(data + text.size, ' ', count);
    return (Bytes){data, text.size + count};
}

Bytes text_fit_explicitly(Arena *arena, Type type, Bytes text)
{
    size_t limit = (size_t)type.length;
    if (limit == 0)
        return text;
    text.size = text_offset(text, limit);
    size_t missing = type.id == TYPE_CHAR ? limit - text_length(text) : 0;
    return missing > 0 ? with_spaces(arena, text, missing) : text;
}

Error *text_fit(Arena *arena, Type type, Bytes text, Bytes *result)
{
    if (type.length > 0 && text_offset(text, (size_t)type.length) < text_unpadded(text).size)
        return error_new(arena, SQLSTATE_STRING_DATA_RIGHT_TRUNCATION,
                         "value too long for type %s(%d)", type_name(type.id), type.length);
    *result = text_fit_explicitly(arena, type, text);
    return NULL;
}
