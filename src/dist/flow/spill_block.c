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

/* Which of these it uses depends on its type. */
typedef struct BuiltColumn {
    Representation representation;
    size_t width;
    Buffer words;
    Buffer nulls; /* a byte for each row, or nothing if none is null */
    Buffer strings;
    BatchBuilder others;
} BuiltColumn;

struct BlockBuilder {
    size_t row_count;
    size_t column_count;
    BuiltColumn columns[];
};

/* What some values were like. */
typedef struct Summary {
    uint64_t changes; /* between neighbouring bits of any word; above the last, all are its sign */
    size_t total;     /* of the words */
    bool has_nulls;
} Summary;

/* These two touch a whole word, whatever its width. */
static void store_word(uint8_t *at, uint64_t word)
{
    word = htole64(word);
    memcpy(at, &word, sizeof word);
}

static uint64_t load_word(const uint8_t *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

static size_t load_count(const uint8_t *at)
{
    return (uint32_t)load_word(at);
}

/* Words are signed, and one of no bytes is zero. */
static inline int64_t load_signed(const uint8_t *at, size_t width)
{
    size_t unused_bits = 8 * (WORD_BYTES - width);
    return width == 0 ? 0 : (int64_t)(load_word(at) << unused_bits) >> unused_bits;
}

static uint8_t *extend(Buffer *out, size_t size)
{
    uint8_t *start = buffer_extend(out, size + WORD_BYTES);
    out->size -= WORD_BYTES;
    return start;
}

static bool has_words(Representation representation)
{
    return representation == AS_INTEGER || representation == AS_BYTES;
}

BlockBuilder *block_builder_create(Arena *arena, TypeIdList types)
{
    BlockBuilder *builder =
        arena_allocate(arena, sizeof *builder + types.count * sizeof(BuiltColumn));
    builder->column_count = types.count;
    for (size_t i = 0; i < types.count; i++) {
        BuiltColumn *column = &builder->columns[i];
        column->representation = type_representation(types.items[i]);
        column->words = column->nulls = column->strings = (Buffer){.arena = arena};
        if (!has_words(column->representation))
            column->others = batch_builder_create(arena, (TypeIdList){&types.items[i], .count = 1});
    }
    return builder;
}

/* The words are cut short if they are too wide. Inlined with a constant flag, it has no branch. */
__attribute__((always_inline)) static inline Summary put_words(BuiltColumn *built, Vector column,
                                                               bool is_string, Selection rows)
{
    Summary summary = {0};
    size_t width = built->width;
    uint8_t *at = extend(&built->words, rows.count * width);
    for (size_t i = 0; i < rows.count; i++, at += width) {
        uint32_t row = rows.rows[i];
        bool is_null = column.nulls[row];
        uint64_t word = is_null     ? 0
                        : is_string ? column.strings[row].size
                                    : (uint64_t)column.integers[row];
        store_word(at, word);
        summary.changes |= word ^ word << 1;
        summary.total += word;
        summary.has_nulls |= is_null;
    }
    return summary;
}

/* Keeps the first `count` words. They move in place, so the last goes first. */
static void widen(BuiltColumn *built, size_t count, uint64_t changes)
{
    size_t old_width = built->width;
    for (built->width = 0; changes > 0; changes >>= 8)
        built->width++;
    built->words.size = count * old_width;
    extend(&built->words, count * (built->width - old_width));
    for (size_t i = count; i-- > 0;) {
        uint8_t word[WORD_BYTES];
        store_word(word, (uint64_t)load_signed(built->words.data + i * old_width, old_width));
        memcpy(built->words.data + i * built->width, word, built->width);
    }
}

static void put_nulls(BuiltColumn *built, size_t old_count, Vector column, Selection rows)
{
    size_t missing_count = old_count - built->nulls.size;
    uint8_t *at = buffer_extend(&built->nulls, missing_count + rows.count);
    memset(at, false, missing_count);
    for (size_t i = 0; i < rows.count; i++)
        at[missing_count + i] = column.nulls[rows.rows[i]];
}

static void put_strings(uint8_t *at, Vector column, Selection rows)
{
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t row = rows.rows[i];
        if (column.nulls[row] || column.strings[row].size == 0)
            continue;
        Bytes string = column.strings[row];
        memcpy(at, string.data, string.size);
        at += string.size;
    }
}

static void add_words(BuiltColumn *built, size_t old_count, Vector column, Selection rows)
{
    bool is_string = built->representation == AS_BYTES;
    Summary summary = {0};
    for (;; widen(built, old_count, summary.changes)) {
        summary = is_string ? put_words(built, column, true, rows)
                            : put_words(built, column, false, rows);
        if (built->width == WORD_BYTES || summary.changes >> 8 * built->width == 0)
            break;
    }
    if (summary.has_nulls || built->nulls.size > 0)
        put_nulls(built, old_count, column, rows);
    if (is_string)
        put_strings(buffer_extend(&built->strings, summary.total), column, rows);
}

void block_builder_add(BlockBuilder *builder, const Batch *batch, Selection rows)
{
    ASSERT(batch->column_count == builder->column_count);
    for (size_t i = 0; i < builder->column_count; i++) {
        BuiltColumn *built = &builder->columns[i];
        Vector *column = &batch->columns[i];
        ASSERT(type_representation(column->type) == built->representation);
        if (has_words(built->representation)) {
            add_words(built, builder->row_count, *column, rows);
            continue;
        }
        for (size_t row = 0; row < rows.count; row++)
            batch_builder_append_row(&built->others, &(Batch){batch->row_count, 1, column},
                                     rows.rows[row]);
    }
    builder->row_count += rows.count;
}

BlockBuilder *block_builder_of(Arena *arena, const Batch *batch)
{
    TypeIdList types = {0};
    for (size_t i = 0; i < batch->column_count; i++)
        APPEND(arena, &types, batch->columns[i].type);
    BlockBuilder *builder = block_builder_create(arena, types);
    block_builder_add(builder, batch, selection_of_range(arena, 0, batch->row_count));
    return builder;
}

static void finish_words(BuiltColumn *built, Buffer *out)
{
    buffer_append_byte(out, (uint8_t)(built->width | (built->nulls.size > 0 ? HAS_NULLS : 0)));
    buffer_append(out, buffer_bytes(&built->nulls));
    buffer_append(out, buffer_bytes(&built->words));
    buffer_append(out, buffer_bytes(&built->strings));
    built->width = built->nulls.size = built->words.size = built->strings.size = 0;
}

static void finish_as_in_stream(BuiltColumn *built, Buffer *out)
{
    Bytes bytes = batch_encode(out->arena, &built->others.batch);
    ASSERT(bytes.size <= UINT32_MAX);
    store_word(extend(out, COUNT_BYTES), bytes.size);
    buffer_append(out, bytes);
    built->others.batch.row_count = 0;
}

void block_builder_finish(BlockBuilder *builder, Buffer *out)
{
    store_word(extend(out, COUNT_BYTES), builder->row_count);
    for (size_t i = 0; builder->row_count > 0 && i < builder->column_count; i++) {
        BuiltColumn *built = &builder->columns[i];
        if (has_words(built->representation))
            finish_words(built, out);
        else
            finish_as_in_stream(built, out);
    }
    builder->row_count = 0;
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
    for (size_t row = 0; row < count; row++, at += width)
        integers[row] = load_signed(at, width);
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
        strings[row] = (Bytes){data, (size_t)load_signed(at, width)};
        data += strings[row].size;
    }
    column->strings = strings;
    return data;
}

static const uint8_t *take_as_in_stream(const uint8_t *at, Arena *arena, Vector *column)
{
    Bytes bytes = {at + COUNT_BYTES, load_count(at)};
    Batch *batch = NULL;
    Error *error = batch_decode(arena, bytes, (TypeIdList){&column->type, .count = 1}, &batch);
    ASSERT(!error);
    *column = batch->columns[0];
    return bytes.data + bytes.size;
}

Batch *spill_block_decode(Arena *arena, Bytes bytes, TypeIdList types)
{
    size_t count = load_count(bytes.data);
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
