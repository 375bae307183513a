/*
 * Sorts rows by radix, most significant digit first. A key's values are read as *words*, numbers
 * that have their order, and the rows are dealt to buckets by where their words lie between the
 * least and the greatest. Rows are compared only where words do not part them, or part them too
 * slowly.
 */
#include <endian.h>

#include "base/sort.h"
#include "sql/types/batch.h"
#include "sql/types/text.h"

enum {
    MOST_INSERTED_ROWS = 24,
    MOST_DIGIT_BITS = 12,
    MOST_LAST_DIGIT_BITS = 14, /* more buckets are slower, but not by as much as another pass */
    MOST_PASSES = 12, /* over one row; keys that need more part too slowly, and are compared */
};

typedef struct Sorting {
    const Batch *batch;
    Vector *columns; /* the batch's, but a key without nulls has no `nulls` */
    Arena *scratch;
    uint32_t *spare;             /* these two have room for every row */
    uint16_t *digits;            /* 0 and the last are for nulls */
    uint32_t *ends[MOST_PASSES]; /* of each pass's buckets; made when first needed */
} Sorting;

/* Rows that are not yet in order, and what is left to tell them apart. */
typedef struct Bucket {
    uint32_t *rows;
    size_t count;
    Ordering keys;
    size_t offset; /* in the first key's strings, which agree before it */
    size_t pass;
} Bucket;

/* What the first key's values in a bucket are like. */
typedef struct Spread {
    size_t null_count;
    uint64_t least;
    uint64_t greatest;
    size_t shortest; /* both stay 0 unless they are strings */
    size_t longest;
} Spread;

typedef struct Comparing {
    const Batch *batch;
    Ordering keys;
} Comparing;

static int compare_positions(const void *left, const void *right, void *context)
{
    const Comparing *comparing = context;
    return batch_compare_rows(comparing->keys, comparing->batch, *(const uint32_t *)left,
                              comparing->batch, *(const uint32_t *)right);
}

static void sort_by_comparing(const Sorting *sorting, Bucket bucket)
{
    sort_stable(sorting->scratch, bucket.rows, bucket.count, sizeof *bucket.rows, compare_positions,
                &(Comparing){sorting->batch, bucket.keys});
}

/* In a large batch, each look at a row misses the cache. So this halves the misses. */
static inline bool is_null(const Vector *column, size_t row)
{
    return column->nulls && column->nulls[row];
}

static bool has_words(TypeId type)
{
    Representation representation = type_representation(type);
    return representation == AS_INTEGER || (representation == AS_BYTES && !type_is_array(type));
}

/* Its eight bytes from `offset` on, with zeros for those that it lacks. */
static inline uint64_t word_of_string(Bytes string, size_t offset)
{
    uint64_t word = 0;
    if (offset >= string.size)
        return 0;
    if (string.size >= sizeof word) {
        size_t start = MIN(offset, string.size - sizeof word);
        memcpy(&word, string.data + start, sizeof word);
        return be64toh(word) << 8 * (offset - start);
    }
    for (size_t i = offset; i < string.size; i++)
        word |= (uint64_t)string.data[i] << (56 - 8 * (i - offset));
    return word;
}

static inline uint64_t word_of(const Vector *column, bool is_string, size_t row, size_t offset)
{
    return is_string ? word_of_string(text_significant(column->type, column->strings[row]), offset)
                     : (uint64_t)column->integers[row] ^ UINT64_C(1) << 63;
}

/* Rows whose words tie are compared, so a null needs only a word at its end of the order. */
static void sort_by_inserting(const Sorting *sorting, Vector column, Bucket bucket)
{
    const Batch *batch = sorting->batch;
    SortKey key = bucket.keys.items[0];
    bool is_string = type_representation(column.type) == AS_BYTES;
    uint64_t words[MOST_INSERTED_ROWS];
    for (size_t i = 0; i < bucket.count; i++) {
        uint32_t row = bucket.rows[i];
        uint64_t word = key.nulls_first ? 0 : UINT64_MAX;
        if (!is_null(&column, row))
            word = word_of(&column, is_string, row, bucket.offset) ^ -(uint64_t)key.descending;
        size_t place = i;
        for (; place > 0 && words[place - 1] >= word; place--) {
            uint32_t before = bucket.rows[place - 1];
            if (words[place - 1] == word &&
                batch_compare_rows(bucket.keys, batch, before, batch, row) <= 0)
                break;
            words[place] = words[place - 1];
            bucket.rows[place] = before;
        }
        words[place] = word;
        bucket.rows[place] = row;
    }
}

static Spread spread_of(Vector column, Bucket bucket)
{
    bool is_string = type_representation(column.type) == AS_BYTES;
    Spread spread = {.least = UINT64_MAX, .shortest = is_string ? SIZE_MAX : 0};
    for (size_t i = 0; i < bucket.count; i++) {
        uint32_t row = bucket.rows[i];
        if (is_null(&column, row)) {
            spread.null_count++;
            continue;
        }
        uint64_t word = word_of(&column, is_string, row, bucket.offset);
        spread.least = MIN(spread.least, word);
        spread.greatest = MAX(spread.greatest, word);
        if (is_string) {
            size_t size = text_significant(column.type, column.strings[row]).size;
            spread.shortest = MIN(spread.shortest, size);
            spread.longest = MAX(spread.longest, size);
        }
    }
    return spread;
}

static size_t bit_width(uint64_t number)
{
    return number == 0 ? 0 : (size_t)(64 - __builtin_clzll(number));
}

/* A few buckets for each row, since an empty one costs less than comparing. */
static size_t digit_bits(size_t row_count, size_t range_bits)
{
    size_t most = range_bits <= MOST_LAST_DIGIT_BITS ? range_bits : MOST_DIGIT_BITS;
    return MIN(bit_width(row_count) + 1, most);
}

/* Returns how many buckets it made, and leaves their ends in those of the pass. */
static size_t deal(Sorting *sorting, Vector column, Bucket bucket, Spread spread)
{
    SortKey key = bucket.keys.items[0];
    bool is_string = type_representation(column.type) == AS_BYTES;
    size_t range_bits = bit_width(spread.greatest - spread.least);
    size_t shift = range_bits - digit_bits(bucket.count, range_bits);
    size_t bucket_count = ((spread.greatest - spread.least) >> shift) + 3;
    uint32_t *places = memset(sorting->ends[bucket.pass], 0, bucket_count * sizeof *places);

    for (size_t i = 0; i < bucket.count; i++) {
        size_t digit = key.nulls_first ? 0 : bucket_count - 1;
        if (!is_null(&column, bucket.rows[i])) {
            uint64_t word = word_of(&column, is_string, bucket.rows[i], bucket.offset);
            digit = 1 + ((key.descending ? spread.greatest - word : word - spread.least) >> shift);
        }
        sorting->digits[i] = (uint16_t)digit;
        places[digit]++;
    }
    for (uint32_t digit = 0, start = 0; digit < bucket_count; digit++) {
        uint32_t count = places[digit];
        places[digit] = start;
        start += count;
    }
    for (size_t i = 0; i < bucket.count; i++)
        sorting->spare[places[sorting->digits[i]]++] = bucket.rows[i];
    memcpy(bucket.rows, sorting->spare, bucket.count * sizeof *bucket.rows);
    return bucket_count;
}

static void sort_bucket(Sorting *sorting, Bucket bucket);

static void sort_by_digits(Sorting *sorting, Vector column, Bucket bucket, Spread spread)
{
    uint32_t **ends = &sorting->ends[bucket.pass];
    if (!*ends) {
        size_t most =
            ((size_t)1 << digit_bits(sorting->batch->row_count, MOST_LAST_DIGIT_BITS)) + 2;
        *ends = arena_allocate_uninitialized(sorting->scratch, most * sizeof **ends);
    }
    size_t bucket_count = deal(sorting, column, bucket, spread);
    if (spread.least < spread.greatest) /* strings need not be read again where all agree */
        bucket.offset += (64 - bit_width(spread.least ^ spread.greatest)) / 8;
    for (size_t digit = 0, start = 0; digit < bucket_count; start = (*ends)[digit++]) {
        size_t count = (*ends)[digit] - start;
        if (count > 1)
            sort_bucket(sorting, (Bucket){bucket.rows + start, count, bucket.keys, bucket.offset,
                                          bucket.pass + 1});
    }
}

static void sort_bucket(Sorting *sorting, Bucket bucket)
{
    while (bucket.keys.count > 0) {
        Vector column = sorting->columns[bucket.keys.items[0].column];
        if (bucket.pass == MOST_PASSES || !has_words(column.type))
            break;
        if (bucket.count <= MOST_INSERTED_ROWS) {
            sort_by_inserting(sorting, column, bucket);
            return;
        }
        Spread spread = spread_of(column, bucket);
        bool are_all_null = spread.null_count == bucket.count;
        if (!are_all_null && (spread.null_count > 0 || spread.least < spread.greatest)) {
            sort_by_digits(sorting, column, bucket, spread);
            return;
        }
        bucket.offset += sizeof(uint64_t);
        if (spread.longest > bucket.offset) {
            bucket.pass++; /* each reads all the padding of a char(n), so they must be few */
            continue;
        }
        if (spread.shortest < spread.longest) /* they differ in how many zeros they end in */
            break;
        bucket.keys = (Ordering){bucket.keys.items + 1, .count = bucket.keys.count - 1};
        bucket.offset = 0;
    }
    if (bucket.keys.count > 0)
        sort_by_comparing(sorting, bucket);
}

Selection batch_sort(Arena *arena, const Batch *batch, Ordering ordering)
{
    size_t count = batch->row_count;
    Selection all = selection_of_range(arena, 0, count);
    Sorting sorting = {
        .batch = batch, .columns = batch->columns, .scratch = arena_create_child(arena)};
    if (count > MOST_INSERTED_ROWS) {
        sorting.columns =
            arena_copy(sorting.scratch, batch->columns, batch->column_count * sizeof(Vector));
        EACH(key, ordering) {
            if (!memchr(batch->columns[key->column].nulls, true, count))
                sorting.columns[key->column].nulls = NULL;
        }
        sorting.spare = arena_allocate_uninitialized(sorting.scratch, count * sizeof(uint32_t));
        sorting.digits = arena_allocate_uninitialized(sorting.scratch, count * sizeof(uint16_t));
    }
    sort_bucket(&sorting, (Bucket){.rows = (uint32_t *)all.rows, .count = count, .keys = ordering});
    arena_destroy(sorting.scratch);
    return all;
}
