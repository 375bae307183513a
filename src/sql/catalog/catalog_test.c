/* Descriptors, keys and the row format. */
#include <string.h>

#include "runtime/message.h"
#include "sql/catalog/catalog_fixture.h"
#include "sql/catalog/keys.h"
#include "sql/catalog/row_format.h"
#include "sql/types/encoding.h"

static Bytes pack(Arena *arena, const TableDescriptor *table)
{
    return message_pack(arena, &table_to_spec(arena, table)->base);
}

/* ROW-1 */
static void names_find_columns_and_indexes(void **state)
{
    const TableDescriptor *table = sample_table(*state, true);
    const IndexDescriptor *unique = &table->indexes.items[UNIQUE_INDEX];
    assert_ptr_equal(table_find_column(table, bytes_of_text("n")), &table->columns.items[2]);
    assert_null(table_find_column(table, bytes_of_text("rowid")));
    assert_ptr_equal(table_find_index(table, "t_u_key"), unique);
    assert_null(table_find_index(table, "t"));
    assert_int_equal(table_visible_column_count(table), 3);
    for (uint32_t column = 0; column < 4; column++) {
        assert_true(index_holds_column(table, table_primary_index(table), column));
        assert_int_equal(index_holds_column(table, unique, column), column == 1 || column == 3);
    }
}

/* ROW-2 */
static void a_descriptor_survives_storing_and_copying(void **state)
{
    Arena *arena = *state;
    TableDescriptor *table = sample_table(arena, true);
    table->columns.items[2].type = (Type){TYPE_NUMERIC, 15, 2};

    TableDescriptor *read = NULL;
    const TableSpec *spec = message_unpack(arena, &table_spec__descriptor, pack(arena, table));
    assert_ok(table_from_spec(arena, spec, &read));
    const TableDescriptor *copy = table_copy(arena, read);
    read->columns.items[0].not_null = false;
    read->indexes.items[0].keys.items[0].descending ^= true;

    assert_true(bytes_equal(pack(arena, copy), pack(arena, table)));
    assert_true(copy->id == 7 && copy->next_index_id == 4);
    assert_true(copy->columns.items[0].not_null && LAST(copy->columns).is_hidden);
    assert_true(type_equal(copy->columns.items[2].type, (Type){TYPE_NUMERIC, 15, 2}));
    assert_true(copy->indexes.items[0].is_unique && copy->indexes.items[0].is_constraint);
    assert_true(LAST(copy->indexes).id == 3 && LAST(copy->indexes).keys.items[0].descending);
}

/* ROW-2 */
static void malformed_descriptors_are_refused(void **state)
{
    TableSpec *specs[6];
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        specs[i] = table_to_spec(*state, sample_table(*state, true));
    specs[0]->n_indexes = 0;
    specs[1]->indexes[1]->n_keys = 0;
    specs[2]->indexes[1]->keys[0]->column = 4;
    specs[3]->columns[0]->type = NULL;
    specs[4]->columns[0]->type->id = TYPE_ID_COUNT;
    specs[5]->columns[0]->is_hidden = true;
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        TableDescriptor *table = NULL;
        assert_sqlstate(table_from_spec(*state, specs[i], &table), SQLSTATE_DATA_CORRUPTED);
    }
}

/* ROW-3 */
static void indexes_lie_in_order_within_their_table(void **state)
{
    const TableDescriptor *table = sample_table(*state, false);
    Span unused = table_span(*state, table);
    EACH(index, table->indexes) {
        Span span = index_span(*state, table, index);
        assert_true(span_contains(unused, span.start) && span_contains(unused, span.end));
        unused.start = span.end;
    }
    Bytes prefix = index_span(*state, table, &LAST(table->indexes)).start;
    assert_true(bytes_equal(prefix, (Bytes){(const uint8_t *)"\x20\0\0\0\7\0\0\0\3", 9}));
}

/* The row (10, text, 1.50). */
static Batch *row_with(Arena *arena, const char *text)
{
    TypeId types[] = {TYPE_INTEGER, TYPE_TEXT, TYPE_NUMERIC};
    Batch *row = batch_create(arena, (TypeIdList){.items = types, .count = COUNT_OF(types)}, 1);
    Value number;
    assert_ok(value_parse(arena, type_of(TYPE_NUMERIC), bytes_of_text("1.50"), &number));
    vector_set(&row->columns[0], 0, (Value){.integer = 10});
    vector_set(&row->columns[1], 0, text ? (Value){.bytes = bytes_of_text(text)} : NULL_VALUE);
    vector_set(&row->columns[2], 0, number);
    return row;
}

static RowFormat sample_format(Arena *arena, size_t index)
{
    const TableDescriptor *table = sample_table(arena, false);
    return row_format_of(arena, table, &table->indexes.items[index]);
}

static Bytes key_in(Arena *arena, size_t index, const char *text)
{
    RowFormat format = sample_format(arena, index);
    Buffer key = {.arena = arena};
    assert_ok(row_encode_key(&key, &format, row_with(arena, text), 0));
    return buffer_bytes(&key);
}

static const char *show(Arena *arena, size_t index, Span span)
{
    const TableDescriptor *table = sample_table(arena, false);
    Buffer text = {.arena = arena};
    index_format_span(&text, table, &table->indexes.items[index], span);
    return buffer_text(&text);
}

static const char *show_key(Arena *arena, size_t index, const char *text)
{
    Bytes key = key_in(arena, index, text);
    return show(arena, index, (Span){key, bytes_prefix_end(arena, key)});
}

/* ROW-4, ROW-5, ROW-8 */
static void keys_hold_what_identifies_a_row(void **state)
{
    assert_string_equal(show_key(*state, PRIMARY_INDEX, "x"), "[/10, /11)");
    assert_string_equal(show_key(*state, PLAIN_INDEX, "x"), "[/1.5/10, /1.5/11)");
    assert_string_equal(show_key(*state, UNIQUE_INDEX, "x"), "[/'x', /'x'/max)");
    assert_string_equal(show_key(*state, UNIQUE_INDEX, NULL), "[/NULL/10, /NULL/11)");
}

/* ROW-8 */
static void any_span_can_be_shown(void **state)
{
    Arena *arena = *state;
    Span table = table_span(arena, sample_table(arena, false));
    assert_string_equal(show(arena, UNIQUE_INDEX, table), "[min, max)");

    Bytes key = key_in(arena, PRIMARY_INDEX, "x");
    Span odd = {{key.data, key.size - 1}, bytes_successor(arena, key)};
    assert_string_equal(show(arena, PRIMARY_INDEX, odd), "[/0/max, /10/0x00)");
}

/* ROW-6 */
static void values_hold_exact_columns_in_table_order(void **state)
{
    Arena *arena = *state;
    RowFormat format = sample_format(arena, PLAIN_INDEX);
    Buffer stored = {.arena = arena};
    row_encode_value(&stored, &format, row_with(arena, "x"), 0);

    Bytes bytes = buffer_bytes(&stored);
    Value value;
    assert_true(value_decode(&bytes, TYPE_INTEGER, &value) && value.integer == 10);
    assert_true(value_decode(&bytes, TYPE_NUMERIC, &value) && value.numeric.scale == 2);
    assert_int_equal(bytes.size, 0);
}

/* ROW-7 */
static void keys_are_limited(void **state)
{
    Arena *arena = *state;
    size_t longest = MAX_KEY_BYTES - key_in(arena, UNIQUE_INDEX, "").size;
    char *text = memset(arena_allocate(arena, longest + 2), 'x', longest);
    assert_int_equal(key_in(arena, UNIQUE_INDEX, text).size, MAX_KEY_BYTES);

    text[longest] = 'x';
    RowFormat format = sample_format(arena, UNIQUE_INDEX);
    assert_sqlstate(row_encode_key(&(Buffer){.arena = arena}, &format, row_with(arena, text), 0),
                    SQLSTATE_PROGRAM_LIMIT_EXCEEDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(names_find_columns_and_indexes),
        ARENA_TEST(a_descriptor_survives_storing_and_copying),
        ARENA_TEST(malformed_descriptors_are_refused),
        ARENA_TEST(indexes_lie_in_order_within_their_table),
        ARENA_TEST(keys_hold_what_identifies_a_row),
        ARENA_TEST(any_span_can_be_shown),
        ARENA_TEST(values_hold_exact_columns_in_table_order),
        ARENA_TEST(keys_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
