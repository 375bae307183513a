/*
 * MEMORY-21: the number of rows, and then each column. Integers and the sizes of strings are
 * *words* that all have the width of the widest, so no value waits for the one before to be read.
 */
#include "dist/flow/spill_block.h"

#include <endian.h>

#include "sql/types/encoding.h"

enum {
    WORD_BYTES = 8,
    COUNT_BYTES = 4,
    HAS_NULLS = 0x10, /* beside the width, in the first byte of a column of words */
};

/* These two touch a whole word, whatever its width. */
static void store_word(uint8_t *at, uint64_t word)
{
    word = htole64(word);
    memcpy(at, &word, sizeof word);
}

static uint64_t load_word(const uint8_t *at, size_t width)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return le64toh(word) & (width < WORD_BYTES ? (UINT64_C(1) << 8 * width) - 1 : UINT64_MAX);
}

static inline uint64_t word_of(Vector column, Representation representation, size_t row)
{
    if (column.nulls[row])
        return 0;
    if (representation == AS_BYTES)
        return column.strings[row].size;
    uint64_t doubled = (uint64_t)column.integers[row] << 1;
    return doubled ^ -(uint64_t)(column.integers[row] < 0);
}

static uint8_t *extend(Buffer *out, size_t size)
{
    uint8_t *start = buffer_extend(out, size + WORD_BYTES);
    out->size -= WORD_BYTES;
    return start;
}

/* Inlined with a constant representation, its loops have no switch. */
__attribute__((always_inline)) static inline void
put_words(Buffer *out, Vector column, Representation representation, size_t count)
{
    uint64_t all_bits = 0;
    for (size_t row = 0; row < count; row++)
        all_bits |= word_of(column, representation, row);
    size_t width = 0;
    for (; all_bits > 0; all_bits >>= 8)
        width++;

    bool has_nulls = memchr(column.nulls, true, count) != NULL;
    *extend(out, 1) = (uint8_t)(width | (has_nulls ? HAS_NULLS : 0));
    if (has_nulls)
        memcpy(extend(out, count), column.nulls, count);
    uint8_t *at = extend(out, count * width);
    for (size_t row = 0; width > 0 && row < count; row++, at += width)
        store_word(at, word_of(column, representation, row));
}

static void put_strings(Buffer *out, Vector column, size_t count)
{
    put_words(out, column, AS_BYTES, count);
    size_t total = 0;
    for (size_t row = 0; row < count; row++)
        total += word_of(column, AS_BYTES, row);
    uint8_t *at = extend(out, total);
    for (size_t row = 0; row < count; row++) {
        size_t size = word_of(column, AS_BYTES, row);
        if (size > 0)
            memcpy(at, column.strings[row].data, size);
        at += size;
    }
}

static void put_as_in_stream(Buffer *out, Vector column, size_t count)
{
    Bytes bytes = batch_encode(out->arena, &(Batch){count, 1, &column});
    ASSERT(bytes.size <= UINT32_MAX);
    store_word(extend(out, COUNT_BYTES), bytes.size);
    memcpy(extend(out, bytes.size), bytes.data, bytes.size);
}

Bytes spill_block_encode(Arena *arena, const Batch *batch)
{
    Buffer out = {.arena = arena};
    size_t count = batch->row_count;
    store_word(extend(&out, COUNT_BYTES), count);
    for (size_t i = 0; count > 0 && i < batch->column_count; i++) {
        Vector column = batch->columns[i];
        Representation representation = type_representation(column.type);
        if (representation == AS_INTEGER)
            put_words(&out, column, AS_INTEGER, count);
        else if (representation == AS_BYTES)
            put_strings(&out, column, count);
        else
            put_as_in_stream(&out, column, count);
    }
    return (Bytes){out.data, out.size};
}

/* Each take_ function fills in a column from the bytes at `at`, and returns their end. */

static const uint8_t *take_nulls(const uint8_t *at, Arena *arena, Vector *column, size_t count,
                                 size_t *width)
{
    *width = *at % HAS_NULLS;
    bool has_nulls = *at++ & HAS_NULLS;
    column->nulls = has_nulls ? arena_copy(arena, at, count) : NEW_ARRAY(arena, bool, count);
    return has_nulls ? at + count : at;
}

static const uint8_t *take_integers(const uint8_t *at, Arena *arena, Vector *column, size_t count)
{
    size_t width = 0;
    at = take_nulls(at, arena, column, count, &width);
    int64_t *integers = arena_allocate_uninitialized(arena, count * sizeof *integers);
    for (size_t row = 0; row < count; row++, at += width) {
        uint64_t word = load_word(at, width);
        integers[row] = (int64_t)(word >> 1 ^ -(word & 1));
    }
    column->integers = integers;
    return at;
}

static const uint8_t *take_strings(const uint8_t *at, Arena *arena, Vector *column, size_t count)
{
    size_t width = 0;
    at = take_nulls(at, arena, column, count, &width);
    Bytes *strings = arena_allocate_uninitialized(arena, count * sizeof *strings);
    const uint8_t *data = at + count * width;
    for (size_t row = 0; row < count; row++, at += width) {
        strings[row] = (Bytes){data, load_word(at, width)};
        data += strings[row].size;
    }
    column->strings = strings;
    return data;
}

static const uint8_t *take_as_in_stream(const uint8_t *at, Arena *arena, Vector *column)
{
    Bytes bytes = {at + COUNT_BYTES, load_word(at, COUNT_BYTES)};
    Batch *batch = NULL;
    Error *error = batch_decode(arena, bytes, (TypeIdList){&column->type, .count = 1}, &batch);
    ASSERT(!error);
    *column = batch->columns[0];
    return bytes.data + bytes.size;
}

Batch *spill_block_decode(Arena *arena, Bytes bytes, TypeIdList types)
{
    size_t count = load_word(bytes.data, COUNT_BYTES);
    const uint8_t *at = bytes.data + COUNT_BYTES;
    Batch *batch = batch_create(arena, types, 0);
    batch->row_count = count;
    for (size_t i = 0; count > 0 && i < types.count; i++) {
        Representation representation = type_representation(types.items[i]);
        if (representation == AS_INTEGER)
            at = take_integers(at, arena, &batch->columns[i], count);
        else if (representation == AS_BYTES)
            at = take_strings(at, arena, &batch->columns[i], count);
        else
            at = take_as_in_stream(at, arena, &batch->columns[i]);
    }
    ASSERT(at == bytes.data + bytes.size);
    return batch;
}
