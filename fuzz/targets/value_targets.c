/* Values as text, in keys, in stored rows and in batches. An input starts with their types. */
#include "dist/exec/fetch.h"
#include "fuzz/targets/target.h"
#include "fuzz/targets/testbed.h"
#include "harness/script/words.h"
#include "runtime/message.h"
#include "sql/types/encoding.h"

enum {
    MOST_COLUMNS = 20,
    KEY_DESCENDS = 1,
    KEY_HAS_NULLS_FIRST = 2,
    MOST_SEEDS_OF_A_TYPE = 60,
};

/* 0 at the end. */
static uint8_t take_byte(Bytes *input)
{
    if (input->size == 0)
        return 0;
    *input = bytes_after(*input, 1);
    return input->data[-1];
}

static TypeId take_type(Bytes *input)
{
    TypeId type = take_byte(input) % TYPE_ID_COUNT;
    return type == TYPE_UNKNOWN ? TYPE_TEXT : type;
}

static TypeIdList take_types(Arena *arena, Bytes *input)
{
    TypeIdList types = {0};
    for (size_t count = take_byte(input) % MOST_COLUMNS; count > 0; count--)
        APPEND(arena, &types, take_type(input));
    return types;
}

static Bytes key_of(Arena *arena, TypeId type, const Value *value, uint8_t order)
{
    Buffer key = {.arena = arena};
    key_encode(&key, type, value, order & KEY_DESCENDS, order & KEY_HAS_NULLS_FIRST);
    return buffer_bytes(&key);
}

static int compare_in_order(TypeId type, const Value *left, const Value *right, uint8_t order)
{
    if (left->is_null || right->is_null)
        return (left->is_null - right->is_null) * (order & KEY_HAS_NULLS_FIRST ? -1 : 1);
    return value_compare(type, left, right) * (order & KEY_DESCENDS ? -1 : 1);
}

/* TARGET-8 */
static void check_order(Arena *arena, TypeId type, const Value *left, const Value *right,
                        uint8_t order)
{
    int by_value = compare_in_order(type, left, right, order);
    Bytes left_key = key_of(arena, type, left, order);
    Bytes right_key = key_of(arena, type, right, order);
    int by_key = bytes_compare(left_key, right_key);
    ASSERT(THREE_WAY(by_key, 0) == THREE_WAY(by_value, 0));
    ASSERT(by_value == 0 || !bytes_start_with(left_key, right_key));
    ASSERT(by_value != 0 || left->is_null || value_hash(type, left) == value_hash(type, right));
}

/* TARGET-8 */
static void check_value(Arena *arena, TypeId type, const Value *value)
{
    Buffer stored = {.arena = arena};
    value_encode(&stored, type, value);
    Bytes rest = buffer_bytes(&stored);
    Value decoded;
    ASSERT(value_decode(&rest, type, &decoded) && rest.size == 0);
    ASSERT(value_is_identical(type, value, &decoded));

    for (int order = 0; order <= KEY_DESCENDS; order++) {
        rest = key_of(arena, type, value, order);
        ASSERT(key_decode(arena, &rest, type, order, &decoded) && rest.size == 0);
        ASSERT(compare_in_order(type, value, &decoded, order) == 0);
        check_order(arena, type, value, &decoded, order);
    }
    value_format_literal(&(Buffer){.arena = arena}, type, value);
}

static void check_rows(Arena *arena, const Batch *batch)
{
    for (size_t i = 0; i < batch->column_count; i++) {
        const Vector *column = &batch->columns[i];
        Value previous = NULL_VALUE;
        for (size_t row = 0; row < batch->row_count; row++) {
            Value value = vector_get(column, row);
            check_value(arena, column->type, &value);
            check_order(arena, column->type, &previous, &value, (uint8_t)row);
            previous = value;
        }
    }
}

/* Text: a type, two modifiers, the conventions, and the text. */

static Conventions take_conventions(Arena *arena, Bytes *input)
{
    static const char *const zones[] = {"UTC", "America/New_York", "Asia/Kathmandu", "<+13>-13"};
    uint8_t styles = take_byte(input);
    Conventions conventions = {.date_style = styles % 4,
                               .date_order = styles / 4 % 3,
                               .interval_style = styles / 12 % 4,
                               .escapes_bytea = styles % 2};
    const char *zone = zones[styles / 48 % COUNT_OF(zones)];
    require_success(
        conventions_set(&conventions, arena, "TimeZone", (TextList){.items = &zone, .count = 1}));
    return conventions;
}

/* TARGET-7 */
static bool run_value(Arena *arena, Bytes input)
{
    Type type = type_of(take_type(&input));
    TypeSpec *spec = type_to_spec(arena, type);
    spec->length = take_byte(&input);
    spec->scale = (take_byte(&input) + 128) % 256 - 128;
    Conventions conventions = take_conventions(arena, &input);
    Value value;
    if (type_from_spec(arena, spec, &type) || text_validate(arena, input) ||
        !accepts_or_explains(value_input(arena, &conventions, 0, type, input, &value)))
        return false;
    check_value(arena, type.id, &value);
    value_output(&(Buffer){.arena = arena}, &conventions, type.id, &value);

    /* The other styles name zones by abbreviations, which are ambiguous. */
    conventions.date_style = DATE_STYLE_ISO;
    Buffer text = {.arena = arena};
    value_output(&text, &conventions, type.id, &value);
    Value again;
    require_success(
        value_input(arena, &conventions, 0, type_of(type.id), buffer_bytes(&text), &again));
    ASSERT(value_is_identical(type.id, &value, &again));
    return true;
}

/* The text of each quoted literal in testdata/. */
static BytesList testdata_literals(Arena *arena)
{
    Map seen = {.arena = arena};
    TextList texts = testdata_sql(arena);
    EACH(sql, texts) {
        Bytes rest = bytes_of_text(*sql);
        for (take_until(&rest, '\''); rest.size > 0; take_until(&rest, '\''))
            map_entry(&seen, take_until(&rest, '\''));
    }
    BytesList literals = {0};
    EACH(entry, seen.entries)
        APPEND(arena, &literals, entry->key);
    return literals;
}

/* Each literal goes to the types that accept it. */
static void sow_values(Seeds *seeds)
{
    Arena *arena = seeds->arena;
    BytesList literals = testdata_literals(arena);
    for (TypeId type = TYPE_BOOLEAN; type < TYPE_ID_COUNT; type++) {
        size_t count = 0;
        EACH(literal, literals) {
            Value value;
            if (count < MOST_SEEDS_OF_A_TYPE &&
                !value_parse(arena, type_of(type), *literal, &value)) {
                uint8_t start[] = {type, 0, 0, (uint8_t)(count++ * 13)};
                seeds_add(seeds, bytes_join(arena, (Bytes){start, sizeof start}, *literal));
            }
        }
    }
}

const FuzzTarget value_target = {"value", FORM_TEXT, 128, 30000, sow_values, run_value};

/* The others are sown with the results of the testbed's queries. */

typedef LIST(const Batch *) BatchList;

static BatchList testbed_results(Arena *arena)
{
    BatchList results = {0};
    TextList queries = testbed_queries(arena);
    EACH(sql, queries) {
        const Batch *rows = testbed_execute(testbed_get(arena), arena, *sql).rows;
        if (rows)
            APPEND(arena, &results, rows);
    }
    return results;
}

static Buffer start_with_types(Arena *arena, const Batch *batch)
{
    Buffer input = {.arena = arena};
    buffer_append_byte(&input, (uint8_t)batch->column_count);
    for (size_t i = 0; i < batch->column_count; i++)
        buffer_append_byte(&input, batch->columns[i].type);
    return input;
}

/* Keys: a type, an order, and any number of keys. */

static void sow_keys(Seeds *seeds)
{
    BatchList results = testbed_results(seeds->arena);
    EACH(batch, results) {
        for (size_t i = 0; i < (*batch)->column_count; i++) {
            const Vector *column = &(*batch)->columns[i];
            Buffer input = {.arena = seeds->arena};
            buffer_append(&input, (Bytes){(uint8_t[]){column->type, (uint8_t)i}, 2});
            for (size_t row = 0; row < MIN((*batch)->row_count, 4); row++) {
                Value value = vector_get(column, row);
                buffer_append(&input, key_of(seeds->arena, column->type, &value, (uint8_t)i));
            }
            seeds_add(seeds, buffer_bytes(&input));
        }
    }
}

static bool run_keys(Arena *arena, Bytes input)
{
    TypeId type = take_type(&input);
    uint8_t order = take_byte(&input);
    for (Value previous = NULL_VALUE, value; input.size > 0; previous = value) {
        if (!key_decode(arena, &input, type, order & KEY_DESCENDS, &value))
            return false;
        check_value(arena, type_widest_comparable(type), &value);
        check_order(arena, type, &previous, &value, order);
    }
    return true;
}

const FuzzTarget key_target = {"key", FORM_BYTES, 256, 20000, sow_keys, run_keys};

/* Stored rows: the types, and the values. */

static void sow_rows(Seeds *seeds)
{
    BatchList results = testbed_results(seeds->arena);
    EACH(batch, results) {
        for (size_t row = 0; row < (*batch)->row_count; row++) {
            Buffer input = start_with_types(seeds->arena, *batch);
            for (size_t i = 0; i < (*batch)->column_count; i++) {
                Value value = vector_get(&(*batch)->columns[i], row);
                value_encode(&input, (*batch)->columns[i].type, &value);
            }
            seeds_add(seeds, buffer_bytes(&input));
        }
    }
}

static Error *fetch_from(Arena *arena, TypeIdList types, size_t first, Bytes stored,
                         const Batch **row)
{
    FetchSpec *spec = NEW_MESSAGE(arena, fetch_spec);
    EACH(type, types)
        MESSAGE_APPEND(arena, spec, stored_types, *type);
    for (size_t i = first; i < types.count; i++)
        MESSAGE_APPEND(arena, spec, fetched, (uint32_t)i);
    Fetch fetch;
    require_success(fetch_from_spec(arena, spec, &fetch));
    return fetch_rows(arena, &fetch,
                      (KeyValueList){.items = &(KeyValue){.value = stored}, .count = 1}, row);
}

/* TARGET-9 */
static bool run_row(Arena *arena, Bytes input)
{
    TypeIdList types = take_types(arena, &input);
    const Batch *row = NULL;
    if (types.count == 0 ||
        !accepts_or_fails_with(fetch_from(arena, types, 0, input, &row), SQLSTATE_DATA_CORRUPTED))
        return false;
    check_rows(arena, row);

    const Batch *last = NULL;
    require_success(fetch_from(arena, types, types.count - 1, input, &last));
    Value among_all = vector_get(&row->columns[types.count - 1], 0);
    Value alone = vector_get(&last->columns[0], 0);
    ASSERT(value_is_identical(LAST(types), &among_all, &alone));
    return true;
}

const FuzzTarget row_target = {"row", FORM_BYTES, 512, 20000, sow_rows, run_row};

/* Batches: the types, and what a stream carries. */

static void sow_batches(Seeds *seeds)
{
    BatchList results = testbed_results(seeds->arena);
    EACH(batch, results) {
        Buffer input = start_with_types(seeds->arena, *batch);
        buffer_append(&input, batch_encode(seeds->arena, *batch));
        seeds_add(seeds, buffer_bytes(&input));
    }
}

/* TARGET-9 */
static bool run_batch(Arena *arena, Bytes input)
{
    TypeIdList types = take_types(arena, &input);
    Batch *batch = NULL;
    if (!accepts_or_fails_with(batch_decode(arena, input, types, &batch),
                               SQLSTATE_PROTOCOL_VIOLATION))
        return false;
    check_rows(arena, batch);

    Bytes once = batch_encode(arena, batch);
    require_success(batch_decode(arena, once, types, &batch));
    ASSERT(bytes_equal(batch_encode(arena, batch), once));
    return true;
}

const FuzzTarget batch_target = {"batch", FORM_BYTES, 1024, 20000, sow_batches, run_batch};
