#include "base/base_fixture.h"

#include <string.h>

#include "sql/types/encoding.h"
#include "sql/types/types_fixture.h"

typedef struct Example {
    TypeId type;
    const char *text; /* NULL for a null */
    const char *hex;
} Example;

static const char *hex_of(Arena *arena, Bytes bytes)
{
    Buffer hex = {.arena = arena};
    for (size_t i = 0; i < bytes.size; i++)
        buffer_format(&hex, "%s%02x", i > 0 ? " " : "", bytes.data[i]);
    return buffer_text(&hex);
}

static Bytes key_of(Arena *arena, TypeId type, Value value, SortKey order)
{
    Buffer key = {.arena = arena};
    key_encode(&key, type, &value, order.descending, order.nulls_first);
    return buffer_bytes(&key);
}

static Bytes encoding_of(Arena *arena, TypeId type, Value value)
{
    Buffer encoding = {.arena = arena};
    value_encode(&encoding, type, &value);
    return buffer_bytes(&encoding);
}

static TypeIdList all_types(Arena *arena)
{
    TypeIdList types = {0};
    for (TypeId type = 0; type < TYPE_ID_COUNT; type++)
        APPEND(arena, &types, type);
    return types;
}

/* A column of each type, whose null rows hold rubbish. */
static Batch *random_batch(Arena *arena, uint64_t seed, size_t row_count)
{
    RandomStream random = {.seed = seed};
    Batch *batch = batch_create(arena, all_types(arena), row_count);
    for (TypeId type = 0; type < TYPE_ID_COUNT; type++) {
        Vector *column = &batch->columns[type];
        if (type == TYPE_NUMERIC)
            memset(column->numerics, 0xa5, row_count * sizeof(Numeric));
        else
            memset(column->values, 0xa5, row_count * sizeof(int64_t));
        for (size_t row = 0; row < row_count; row++)
            vector_set(column, row, test_random_value(arena, &random, type));
    }
    return batch;
}

static void assert_same_row(const Batch *left, size_t left_row, const Batch *right,
                            size_t right_row)
{
    for (TypeId type = 0; type < TYPE_ID_COUNT; type++) {
        Value left_value = vector_get(&left->columns[type], left_row);
        Value right_value = vector_get(&right->columns[type], right_row);
        assert_true(value_is_identical(type, &left_value, &right_value));
    }
}

static void assert_same_rows(const Batch *left, const Batch *right)
{
    assert_int_equal(left->row_count, right->row_count);
    for (size_t row = 0; row < left->row_count; row++)
        assert_same_row(left, row, right, row);
}

/* TYPE-2 */
static void types_and_orderings_travel(void **state)
{
    static const Type impossible[] = {
        {TYPE_ID_COUNT, 0, 0}, {TYPE_INTEGER, 4, 0},    {TYPE_CHAR, -1, 0},       {TYPE_CHAR, 1, 1},
        {TYPE_NUMERIC, 0, 2},  {TYPE_NUMERIC, 1001, 0}, {TYPE_NUMERIC, 5, -1001},
    };
    Type type = {0};
    for (size_t i = 0; i < COUNT_OF(impossible); i++)
        assert_sqlstate(type_from_spec(*state, type_to_spec(*state, impossible[i]), &type),
                        "08P01");
    assert_sqlstate(type_from_spec(*state, NULL, &type), "08P01");
    assert_ok(type_from_spec(*state, type_to_spec(*state, (Type){TYPE_NUMERIC, 5, -2}), &type));
    assert_true(type_equal(type, (Type){TYPE_NUMERIC, 5, -2}));

    const uint32_t ids[] = {TYPE_DATE, TYPE_ID_COUNT};
    TypeIdList types = {0};
    assert_sqlstate(type_ids_from_spec(*state, ids, 2, &types), "08P01");
    assert_ok(type_ids_from_spec(*state, ids, 1, &types));
    assert_int_equal(LAST(types), TYPE_DATE);

    Ordering ordering = {&(SortKey){7, true, false}, 1, 1};
    SortKey key = ordering_from_spec(*state, ordering_to_spec(*state, ordering), 1).items[0];
    assert_true(key.column == 7 && key.descending && !key.nulls_first);
}

/* TYPE-24 */
static void gathers_and_slices_pick_rows(void **state)
{
    Batch *batch = random_batch(*state, 1, 10);
    const uint32_t rows[] = {9, NULL_ROW, 0, 9};
    Batch *gathered = batch_gather(*state, batch, (Selection){rows, COUNT_OF(rows)});
    assert_same_row(gathered, 0, batch, 9);
    assert_same_row(gathered, 2, batch, 0);
    assert_same_row(gathered, 3, batch, 9);
    for (size_t i = 0; i < gathered->column_count; i++)
        assert_true(gathered->columns[i].nulls[1]);

    Batch *slice = batch_slice(*state, batch, 3, 4);
    assert_same_row(slice, 0, batch, 3);
    assert_same_rows(slice, batch_gather(*state, batch, selection_of_range(*state, 3, 4)));
}

/* TYPE-24 */
static void copies_outlive_their_source(void **state)
{
    Arena *brief = arena_create_child(*state);
    Batch *source = random_batch(brief, 2, 100);
    Batch *copy = batch_copy(*state, source);
    BatchBuilder builder = batch_builder_create(*state, all_types(*state));
    for (size_t row = 0; row < 20; row++)
        batch_builder_append_row(&builder, source, row);
    batch_builder_append(&builder, batch_slice(brief, source, 20, 0));
    batch_builder_append(&builder, batch_slice(brief, source, 20, 80));
    arena_destroy(brief);

    Batch *expected = random_batch(*state, 2, 100);
    assert_same_rows(copy, expected);
    assert_same_rows(&builder.batch, expected);
}

/* TYPE-25 */
static void later_keys_break_ties(void **state)
{
    TypeIdList types = {(TypeId[]){TYPE_INTEGER, TYPE_INTEGER}, 2, 2};
    Batch *batch = batch_create(*state, types, 3);
    batch->columns[0].nulls[0] = batch->columns[0].nulls[1] = true;
    batch->columns[1].integers[0] = 5;

    Ordering ordering = {(SortKey[]){{0, .descending = true}, {1, .descending = true}}, 2, 2};
    assert_int_equal(batch_compare_rows(ordering, batch, 0, batch, 1), -1);
    assert_int_equal(batch_compare_rows(ordering, batch, 0, batch, 2), 1);
    ordering.items[0].nulls_first = true;
    assert_int_equal(batch_compare_rows(ordering, batch, 0, batch, 2), -1);
}

/* TYPE-26 */
static void hashes_are_equal_exactly_for_equal_rows(void **state)
{
    Batch *batch = random_batch(*state, 3, 200);
    for (uint32_t column = 0; column < batch->column_count; column++) {
        Ordering ordering = {&(SortKey){.column = column}, 1, 1};
        uint64_t *hashes = batch_hash_rows(*state, batch, (IndexList){&column, 1, 1});
        for (size_t left = 0; left < batch->row_count; left++) {
            for (size_t right = 0; right < left; right++)
                assert_int_equal(hashes[left] == hashes[right],
                                 batch_compare_rows(ordering, batch, left, batch, right) == 0);
        }
    }
}

/* TYPE-27 */
static void keys_match_the_examples(void **state)
{
    static const Example examples[] = {
        {TYPE_INTEGER, NULL, "ff"},
        {TYPE_INTEGER, "0", "80"},
        {TYPE_BIGINT, "256", "82 01 00"},
        {TYPE_SMALLINT, "-1", "7f"},
        {TYPE_INTEGER, "-2", "7e fe"},
        {TYPE_REAL, "1", "80 bf f0 00 00 00 00 00 00"},
        {TYPE_DOUBLE, "-NaN", "80 ff f8 00 00 00 00 00 00"},
        {TYPE_NUMERIC, "0.00", "80"},
        {TYPE_NUMERIC, "12.50", "81 81 02 0d 33 00"},
        {TYPE_NUMERIC, "-12.5", "7f 7e fd f2 cc ff"},
        {TYPE_CHAR, "ab  ", "80 61 62 00 01"},
        {TYPE_INTERVAL, "1 second", "83 0f 42 40"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        Value value = test_value(*state, examples[i].type, examples[i].text);
        Bytes key = key_of(*state, examples[i].type, value, (SortKey){0});
        assert_string_equal(hex_of(*state, key), examples[i].hex);
    }
}

static void check_key_decodes(Arena *arena, Bytes key, TypeId type, SortKey order, Value value)
{
    Value decoded = {0};
    assert_true(key_decode(arena, &key, type, order.descending, &decoded));
    assert_int_equal(key.size, 0);
    assert_int_equal(decoded.is_null, value.is_null);
    assert_true(value.is_null || value_compare(type, &decoded, &value) == 0);
}

static void check_key_order(Arena *arena, const Batch *batch, SortKey order)
{
    const Vector *column = &batch->columns[order.column];
    Bytes *keys = NEW_ARRAY(arena, Bytes, batch->row_count);
    for (size_t left = 0; left < batch->row_count; left++) {
        keys[left] = key_of(arena, column->type, vector_get(column, left), order);
        check_key_decodes(arena, keys[left], column->type, order, vector_get(column, left));
        for (size_t right = 0; right < left; right++) {
            int expected = batch_compare_rows((Ordering){&order, 1, 1}, batch, left, batch, right);
            assert_int_equal(bytes_compare(keys[left], keys[right]), expected);
            assert_int_equal(bytes_start_with(keys[left], keys[right]), expected == 0);
        }
    }
}

/* TYPE-25, TYPE-28 */
static void keys_sort_as_their_values(void **state)
{
    for (unsigned flags = 0; flags < 4; flags++) {
        Batch *batch = random_batch(*state, flags, 150);
        for (uint32_t column = 0; column < batch->column_count; column++)
            check_key_order(*state, batch, (SortKey){column, flags & 1, flags & 2});
    }
}

/* TYPE-29 */
static void values_match_the_examples(void **state)
{
    static const Example examples[] = {
        {TYPE_TEXT, NULL, "00"},
        {TYPE_INTEGER, "0", "01"},
        {TYPE_INTEGER, "-2", "02 03"},
        {TYPE_DOUBLE, "1", "09 00 00 00 00 00 00 f0 3f"},
        {TYPE_DOUBLE, "-NaN", "09 00 00 00 00 00 00 f8 7f"},
        {TYPE_NUMERIC, "-12.50", "04 05 e2 04"},
        {TYPE_TEXT, "ab", "03 61 62"},
        {TYPE_INTERVAL, "3 mons -2 days 1 us",
         "11 01 00 00 00 00 00 00 00 fe ff ff ff 03 00 00 00"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        Value value = test_value(*state, examples[i].type, examples[i].text);
        assert_string_equal(hex_of(*state, encoding_of(*state, examples[i].type, value)),
                            examples[i].hex);
    }

    Batch *batch = batch_create(*state, (TypeIdList){&(TypeId){TYPE_INTEGER}, 1, 1}, 2);
    batch->columns[0].integers[0] = batch->columns[0].integers[1] = 3;
    batch->columns[0].nulls[0] = true;
    assert_string_equal(hex_of(*state, batch_encode(*state, batch)), "02 01 00 02 06");
}

/* TYPE-29 */
static void values_and_batches_decode_exactly(void **state)
{
    Batch *batch = random_batch(*state, 4, 500);
    Batch *decoded = NULL;
    assert_ok(batch_decode(*state, batch_encode(*state, batch), all_types(*state), &decoded));
    assert_same_rows(decoded, batch);

    for (TypeId type = 0; type < TYPE_ID_COUNT; type++) {
        for (size_t row = 0; row < batch->row_count; row++) {
            Value value = vector_get(&batch->columns[type], row);
            Bytes to_decode = encoding_of(*state, type, value);
            Value read = {0};
            assert_true(value_decode(&to_decode, type, &read) && to_decode.size == 0);
            assert_true(value_is_identical(type, &value, &read));
        }
    }

    Bytes no_columns = batch_encode(*state, &(Batch){.row_count = 1000});
    assert_ok(batch_decode(*state, no_columns, (TypeIdList){0}, &decoded));
    assert_int_equal(decoded->row_count, 1000);
}

/* In memory of its own, so that the sanitizer sees a read past the end. */
static Bytes prefix_of(Arena *arena, Bytes bytes, size_t size)
{
    return bytes_copy(arena, (Bytes){bytes.data, size});
}

/* TYPE-30 */
static void cut_input_is_refused(void **state)
{
    RandomStream random = {.seed = 5};
    for (int round = 0; round < 500; round++) {
        TypeId type = (TypeId)(round % TYPE_ID_COUNT);
        Value value = test_random_value(*state, &random, type);
        Bytes key = key_of(*state, type, value, (SortKey){0});
        Bytes encoding = encoding_of(*state, type, value);
        key = prefix_of(*state, key, random_below(&random, key.size));
        encoding = prefix_of(*state, encoding, random_below(&random, encoding.size));
        assert_false(key_decode(*state, &key, type, false, &value));
        assert_false(value_decode(&encoding, type, &value));
    }

    Batch *batch = random_batch(*state, 5, 2);
    Bytes whole = batch_encode(*state, batch);
    for (size_t size = 0; size < whole.size; size++)
        assert_sqlstate(
            batch_decode(*state, prefix_of(*state, whole, size), all_types(*state), &batch),
            "08P01");
}

/* TYPE-30 */
static void impossible_batches_are_refused(void **state)
{
    static const struct {
        TypeId type;
        const char *bytes;
    } cases[] = {
        {TYPE_INTEGER, "\xfe\xff\xff\xff\x0f\x01\x01"},              /* four billion rows */
        {TYPE_INTEGER, "\x01\x02\x01\x01"},                          /* two columns */
        {TYPE_INTEGER, "\x01\x01\x01\x01"},                          /* a byte too many */
        {TYPE_BOOLEAN, "\x01\x01\x02\x04"},                          /* 2 */
        {TYPE_DATE, "\x01\x01\x05\xfd\xff\xff\xff"},                 /* before the first */
        {TYPE_NUMERIC, "\x01\x01\x04\x82\x80\x02"},                  /* a scale of 16385 */
        {TYPE_UUID, "\x01\x01\x03\x61\x62"},                         /* two bytes */
        {TYPE_INTEGER_ARRAY, "\x01\x01\x06\x01\x01\x01\x01\x01"},    /* an end beyond the array */
        {TYPE_REAL, "\x01\x01\x09\x01\x01\x01\x01\x01\x01\x01\x40"}, /* only a double */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TypeIdList types = {&(TypeId){cases[i].type}, 1, 1};
        Batch *batch = NULL;
        assert_sqlstate(batch_decode(*state, bytes_of_text(cases[i].bytes), types, &batch),
                        "08P01");
    }
}

static Bytes damaged(Arena *arena, RandomStream *random, Bytes bytes)
{
    uint8_t *data = arena_copy(arena, bytes.data, bytes.size);
    size_t position = random_below(random, bytes.size);
    data[position] = (uint8_t)random_next(random);
    return (Bytes){data, bytes.size};
}

static void assert_survives_encoding(Arena *arena, TypeId type, Value value)
{
    Bytes encoding = encoding_of(arena, type, value);
    Value read = {0};
    assert_true(value_decode(&encoding, type, &read));
    assert_true(value_is_identical(type, &value, &read));
}

/* TYPE-30 */
static void damaged_input_is_refused_or_a_sound_value(void **state)
{
    RandomStream random = {.seed = 6};
    for (int round = 0; round < 10000; round++) {
        TypeId type = (TypeId)(round % TYPE_ID_COUNT);
        Value value = test_random_value(*state, &random, type);
        Bytes key = damaged(*state, &random, key_of(*state, type, value, (SortKey){0}));
        Bytes encoding = damaged(*state, &random, encoding_of(*state, type, value));
        if (key_decode(*state, &key, type, false, &value))
            assert_survives_encoding(*state, type_widest_comparable(type), value);
        if (value_decode(&encoding, type, &value))
            assert_survives_encoding(*state, type, value);
    }
}

static void assert_sorts(Arena *arena, const Batch *batch, Ordering ordering)
{
    Selection sorted = batch_sort(arena, batch, ordering);
    assert_int_equal(sorted.count, batch->row_count);
    for (size_t i = 1; i < sorted.count; i++) {
        int order = batch_compare_rows(ordering, batch, sorted.rows[i - 1], batch, sorted.rows[i]);
        assert_true(order < 0 || (order == 0 && sorted.rows[i - 1] < sorted.rows[i]));
    }
}

/* MEMORY-10 */
static void sorting_agrees_with_comparing(void **state)
{
    RandomStream random = {.seed = 8};
    for (size_t row_count = 0; row_count < 2000; row_count = 3 * row_count + 2) {
        Batch *batch = random_batch(*state, row_count, row_count);
        for (uint32_t form = 0; form < 4 * TYPE_ID_COUNT; form++) {
            SortKey keys[] = {{form / 4, form & 1, form & 2},
                              {(uint32_t)random_below(&random, TYPE_ID_COUNT), form & 2, form & 1}};
            assert_sorts(*state, batch, (Ordering){keys, .count = 2});
        }
    }
}

/* MEMORY-10: they part slowly, and some differ only in the zeros or spaces that they end in. */
static void strings_that_are_much_alike_are_sorted(void **state)
{
    static const uint8_t rare_bytes[] = {0, ' ', 'b', 0xff};
    TypeId types[] = {TYPE_BYTEA, TYPE_CHAR};
    RandomStream random = {.seed = 9};
    for (size_t longest = 3; longest < 400; longest *= 3) {
        Batch *batch = batch_create(*state, (TypeIdList){types, .count = 2}, 3000);
        for (size_t row = 0; row < batch->row_count; row++) {
            size_t size = random_below(&random, longest);
            uint8_t *data = memset(arena_allocate(*state, size + 1), row % 2 ? 'a' : 0, size);
            data[random_below(&random, size + 1)] = rare_bytes[random_below(&random, 4)];
            batch->columns[0].strings[row] = batch->columns[1].strings[row] = (Bytes){data, size};
        }
        for (uint32_t form = 0; form < 4; form++) {
            SortKey keys[] = {{form / 2, .descending = form % 2}, {.column = 1 - form / 2}};
            assert_sorts(*state, batch, (Ordering){keys, .count = 2});
        }
    }
}

/* MEMORY-10: to go over the padding once for each word before it would take minutes. */
static void long_padded_strings_are_sorted(void **state)
{
    const size_t size = 1 << 20;
    uint8_t *data = memset(arena_allocate(*state, size), ' ', size);
    memset(data, 'x', size / 2);
    Batch *batch = batch_create(*state, (TypeIdList){&(TypeId){TYPE_CHAR}, .count = 1}, 25);
    for (size_t row = 0; row < batch->row_count; row++)
        batch->columns[0].strings[row] = (Bytes){data + row % 3, size - row % 3};
    assert_sorts(*state, batch, (Ordering){&(SortKey){0}, .count = 1});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(types_and_orderings_travel),
        ARENA_TEST(gathers_and_slices_pick_rows),
        ARENA_TEST(copies_outlive_their_source),
        ARENA_TEST(later_keys_break_ties),
        ARENA_TEST(sorting_agrees_with_comparing),
        ARENA_TEST(strings_that_are_much_alike_are_sorted),
        ARENA_TEST(long_padded_strings_are_sorted),
        ARENA_TEST(hashes_are_equal_exactly_for_equal_rows),
        ARENA_TEST(keys_match_the_examples),
        ARENA_TEST(keys_sort_as_their_values),
        ARENA_TEST(values_match_the_examples),
        ARENA_TEST(values_and_batches_decode_exactly),
        ARENA_TEST(cut_input_is_refused),
        ARENA_TEST(impossible_batches_are_refused),
        ARENA_TEST(damaged_input_is_refused_or_a_sound_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
