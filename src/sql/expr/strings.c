#include "sql/expr/strings.h"

#include <string.h>

#include "runtime/sharing.h"
#include "sql/types/scan.h"

enum {
    UNINDEXED_SET_BYTES = 256
};

bool take_prefix(Bytes *text, const char *prefix)
{
    if (!bytes_start_with(*text, bytes_of_text(prefix)))
        return false;
    *text = bytes_from(*text, strlen(prefix));
    return true;
}

size_t string_length(TypeId type, Bytes string)
{
    return type == TYPE_BYTEA ? string.size : text_length(text_significant(type, string));
}

size_t string_offset(TypeId type, Bytes string, size_t count)
{
    return type == TYPE_BYTEA ? MIN(count, string.size) : text_offset(string, count);
}

uint32_t code_point_of(Bytes text)
{
    Bytes character = take_character(&text);
    if (character.size <= 1)
        return character.size == 1 ? character.data[0] : 0;
    uint32_t code_point = character.data[0] & (0x7fu >> character.size);
    for (size_t i = 1; i < character.size; i++)
        code_point = code_point << 6 | (character.data[i] & 0x3f);
    return code_point;
}

void append_code_point(Buffer *out, uint32_t code_point)
{
    static const uint8_t first_byte_marks[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    buffer_append_byte(out, (uint8_t)(first_byte_marks[more] | code_point >> 6 * more));
    while (more-- > 0)
        buffer_append_byte(out, 0x80 | (code_point >> 6 * more & 0x3f));
}

bool bytes_find(Bytes bytes, Bytes part, size_t *offset)
{
    *offset = 0;
    if (part.size == 0 || part.size > bytes.size)
        return part.size == 0;
    const uint8_t *found = memmem(bytes.data, bytes.size, part.data, part.size);
    if (found)
        *offset = (size_t)(found - bytes.data);
    return found;
}

static inline Bytes change_case(Arena *arena, Bytes text, uint8_t change(uint8_t))
{
    uint8_t *changed = arena_allocate_uninitialized(arena, text.size);
    for (size_t i = 0; i < text.size; i++)
        changed[i] = change(text.data[i]);
    return (Bytes){changed, text.size};
}

Bytes text_in_lower_case(Arena *arena, Bytes text)
{
    return change_case(arena, text, lower_case);
}

Bytes text_in_upper_case(Arena *arena, Bytes text)
{
    return change_case(arena, text, upper_case);
}

enum {
    LARGE_RESULT_BYTES = 16 * 1024,
    MOST_BYTES_IN_A_BATCH = 1024 * 1024 * 1024,
};

static Error *check_limits(Arena *arena, uint64_t size, uint64_t bytes_to_come)
{
    if (size > VALUE_MAX_BYTES)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the result would be longer than %d bytes", VALUE_MAX_BYTES);
    /* MEMORY-18: each row of a batch may have such a value, and no processor sees them before. */
    if (arena_size(arena) + bytes_to_come > MOST_BYTES_IN_A_BATCH)
        return error_new(arena, SQLSTATE_OUT_OF_MEMORY,
                         "out of memory: the values for one batch of rows take more than %d bytes",
                         MOST_BYTES_IN_A_BATCH);
    return NULL;
}

Error *check_result_size(Arena *arena, uint64_t size)
{
    if (size <= LARGE_RESULT_BYTES)
        return NULL;
    TRY(check_limits(arena, size, size));
    return fiber_check_memory(arena, size);
}

Error *check_built_size(Arena *arena, uint64_t size)
{
    return size > LARGE_RESULT_BYTES ? check_limits(arena, size, 0) : NULL;
}

Error *result_append(Buffer *result, Bytes bytes)
{
    TRY(check_result_size(result->arena, result->size + bytes.size));
    buffer_append(result, bytes);
    return NULL;
}

Error *result_append_spaces(Buffer *result, uint64_t count)
{
    TRY(check_result_size(result->arena, result->size + count));
    if (count > 0)
        memset(buffer_extend(result, count), ' ', count);
    return NULL;
}

UnitSet unit_set_create(Arena *arena, TypeId type, Bytes string)
{
    UnitSet set = {.string = string, .index = {.arena = arena}};
    while (set.string.size > UNINDEXED_SET_BYTES && string.size > 0) {
        Bytes unit = take_unit(type, &string);
        MapEntry *entry = map_entry(&set.index, unit);
        if (!entry->value)
            entry->value = (void *)unit.data;
    }
    return set;
}

bool unit_set_find(const UnitSet *set, Bytes unit, size_t *offset)
{
    if (set->string.size <= UNINDEXED_SET_BYTES)
        return bytes_find(set->string, unit, offset);
    const uint8_t *found = map_get(&set->index, unit);
    *offset = found ? (size_t)(found - set->string.data) : 0;
    return found;
}
