/* The cores that compute in memory, against naive computations over random rows. */
#include <string.h>

#include "base/random.h"
#include "base/sort.h"
#include "dist/exec/exec_fixture.h"
#include "sql/expr/aggregate.h"
#include "sql/parse/join_kind.h"
#include "sql/types/encoding.h"

enum {
    NONE = -1, /* null */
    MOST_ROWS = 60,
    TRIALS = 12,
};

/* A row's third column is its position, so that no two rows look alike. */
typedef struct Table {
    int count;
    int keys[MOST_ROWS];
    int values[MOST_ROWS];
} Table;

/* The first trial's table is empty. */
static Table random_table(RandomStream *stream, int most_rows)
{
    Table table = {.count =
                       stream->drawn == 0 ? 0 : (int)random_below(stream, (uint64_t)most_rows)};
    uint64_t key_count = 2 + random_below(stream, 30);
    for (int row = 0; row < table.count; row++) {
        table.keys[row] = (int)random_below(stream, key_count) - 1;
        table.values[row] = (int)random_below(stream, 5) - 1;
    }
    return table;
}

/* By key and then by value, with nulls first. */
static Table sorted_table(Table table)
{
    Table sorted = {0};
    for (int key = NONE; sorted.count < table.count; key++) {
        for (int value = NONE; value < 4; value++) {
            for (int row = 0; row < table.count; row++) {
                if (table.keys[row] != key || table.values[row] != value)
                    continue;
                sorted.keys[sorted.count] = key;
                sorted.values[sorted.count++] = value;
            }
        }
    }
    return sorted;
}

static void write_cell(Buffer *text, int cell, char separator)
{
    if (cell == NONE)
        buffer_format(text, "null%c", separator);
    else
        buffer_format(text, "%d%c", cell, separator);
}

static void write_row(Buffer *text, const Table *table, int row, char separator)
{
    write_cell(text, row == NONE ? NONE : table->keys[row], ',');
    write_cell(text, row == NONE ? NONE : table->values[row], ',');
    write_cell(text, row, separator);
}

static TestInput *input_from(Bench *bench, const char *types, const Table *table)
{
    Buffer text = {.arena = bench->arena};
    for (int row = 0; row < table->count; row++)
        write_row(&text, table, row, ';');
    return input_of(bench, types, buffer_text(&text));
}

static int compare_texts(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(*(const Bytes *)left, *(const Bytes *)right);
}

static const char *sorted_rows(Arena *arena, const char *text)
{
    BytesList rows = {0};
    for (; *text; text += LAST(rows).size) {
        size_t size = strcspn(text, ";");
        APPEND(arena, &rows, {(const uint8_t *)text, size + (text[size] == ';')});
    }
    SORT(arena, rows, compare_texts, NULL);
    Buffer sorted = {.arena = arena};
    EACH(row, rows)
        buffer_append(&sorted, *row);
    return buffer_text(&sorted);
}

/* EXEC-11 */
static void values_are_evaluated_in_order(Bench *bench)
{
    static const char *const cells[] = {"1", "'a'", "null", "(::text 5)", "(+ 1 2)", "'c'"};
    ValuesSpec *values = NEW_MESSAGE(bench->arena, values_spec);
    ProcessorSpec *spec = spec_of(bench, CORE_SPEC__CORE_VALUES, values);
    assert_string_equal(run(bench, spec, NULL, NULL), "");
    values->row_count = 3;
    assert_string_equal(run(bench, spec, NULL, NULL), ";;;");

    MESSAGE_APPEND(bench->arena, values, types, TYPE_INTEGER);
    MESSAGE_APPEND(bench->arena, values, types, TYPE_TEXT);
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        assert_string_equal(run(bench, spec, NULL, NULL), REFUSED);
        MESSAGE_APPEND(bench->arena, values, cells, expression(bench, cells[i]));
    }
    assert_string_equal(run(bench, spec, NULL, NULL), "1,a;null,5;3,c;");

    values->cells[0] = expression(bench, "(/ 1 0)");
    assert_string_equal(run(bench, spec, NULL, NULL), "22012");
    values->cells[0] = expression(bench, "'a'");
    assert_string_equal(run(bench, spec, NULL, NULL), REFUSED);
    values->cells[0] = expression(bench, "@1");
    assert_string_equal(run(bench, spec, NULL, NULL), REFUSED);
}

typedef struct Join {
    JoinKind kind;
    bool merges;
    size_t key_count; /* the first columns */
    bool has_condition;
    Table left;
    Table right;
} Join;

static bool rows_match(const Join *join, int left, int right)
{
    int key = join->left.keys[left];
    int value = join->left.values[left];
    if (join->key_count > 0 && (key == NONE || key != join->right.keys[right]))
        return false;
    if (join->key_count > 1 && (value == NONE || value != join->right.values[right]))
        return false;
    return !join->has_condition || (value != NONE && value < join->right.values[right]);
}

static void write_pair(Buffer *text, const Join *join, int left, int right)
{
    write_row(text, &join->left, left, ',');
    write_row(text, &join->right, right, ';');
}

static void join_left_row(Buffer *text, const Join *join, int left, bool *is_right_matched)
{
    int count = 0;
    for (int right = 0; right < join->right.count; right++) {
        if (!rows_match(join, left, right))
            continue;
        if (join->kind <= JOIN_FULL || (join->kind >= JOIN_SINGLE && count == 0))
            write_pair(text, join, left, right);
        is_right_matched[right] = true;
        count++;
    }
    if (count == 0 &&
        (join->kind == JOIN_LEFT || join->kind == JOIN_FULL || join->kind >= JOIN_SINGLE))
        write_pair(text, join, left, NONE);
    if (join->kind == (count > 0 ? JOIN_SEMI : JOIN_ANTI))
        write_row(text, &join->left, left, ';');
    if (join->kind == JOIN_SINGLE && count > 1)
        buffer_append_text(text, "21000");
}

static const char *join_naively(Arena *arena, const Join *join)
{
    Buffer text = {.arena = arena};
    bool is_right_matched[MOST_ROWS] = {0};
    for (int left = 0; left < join->left.count; left++)
        join_left_row(&text, join, left, is_right_matched);
    for (int right = 0; right < join->right.count; right++) {
        if (!is_right_matched[right] && (join->kind == JOIN_RIGHT || join->kind == JOIN_FULL))
            write_pair(&text, join, NONE, right);
        if (join->kind == (is_right_matched[right] ? JOIN_RIGHT_SEMI : JOIN_RIGHT_ANTI))
            write_row(&text, &join->right, right, ';');
    }
    return buffer_text(&text);
}

static ProcessorSpec *joiner_for(Bench *bench, const Join *join)
{
    JoinSpec *joiner = NEW_MESSAGE(bench->arena, join_spec);
    joiner->kind = join->kind;
    joiner->condition = join->has_condition ? expression(bench, "(< @2 @5)") : NULL;
    for (uint32_t key = 0; key < join->key_count; key++) {
        MESSAGE_APPEND(bench->arena, joiner, left_keys, key);
        MESSAGE_APPEND(bench->arena, joiner, right_keys, key);
    }
    if (!join->merges)
        return spec_of(bench, CORE_SPEC__CORE_HASH_JOINER, joiner);

    SortKey keys[] = {{.column = 0, .nulls_first = true}, {.column = 1, .nulls_first = true}};
    MergeJoinerSpec *merger = NEW_MESSAGE(bench->arena, merge_joiner_spec);
    merger->join = joiner;
    merger->ordering = ordering_to_spec(bench->arena, (Ordering){.items = keys, .count = 2});
    merger->n_ordering = join->key_count;
    return spec_of(bench, CORE_SPEC__CORE_MERGE_JOINER, merger);
}

static void check_join(Bench *bench, const Join *join)
{
    TestInput *left = input_from(bench, "iit", &join->left);
    TestInput *right = input_from(bench, "bit", &join->right);
    const char *actual = run(bench, joiner_for(bench, join), left, right);
    const char *expected = join_naively(bench->arena, join);
    if (strstr(expected, "21000"))
        assert_non_null(strstr(actual, "21000"));
    else if (join_follows_left(join->kind))
        assert_string_equal(actual, expected);
    else
        assert_string_equal(sorted_rows(bench->arena, actual), sorted_rows(bench->arena, expected));
}

static void check_random_joins(Bench *bench, bool merges)
{
    RandomStream stream = {.seed = bench->batch_rows};
    Join join = {.merges = merges};
    for (int trial = 0; trial < TRIALS; trial++) {
        join.right = join.left;
        join.left = trial + 1 < TRIALS ? random_table(&stream, 25) : (Table){0};
        if (merges)
            join.left = sorted_table(join.left);
        for (join.kind = 0; join.kind < JOIN_KIND_COUNT; join.kind++) {
            for (size_t shape = 0; shape < 6; shape++) {
                join.key_count = shape / 2;
                join.has_condition = shape % 2;
                check_join(bench, &join);
            }
        }
    }
}

/* EXEC-12, EXEC-13 */
static void hash_joins_agree_with_nested_loops(Bench *bench)
{
    check_random_joins(bench, false);
}

/* EXEC-40 */
static void merge_joins_agree_with_nested_loops(Bench *bench)
{
    check_random_joins(bench, true);
}

/* EXEC-40 */
static void a_merge_join_stops_when_one_side_can_add_nothing(Bench *bench)
{
    ProcessorSpec *spec = joiner_for(bench, &(Join){.merges = true, .key_count = 1});
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        TestInput *inputs[SIDE_COUNT];
        inputs[side] = input_of(bench, "i", "1;");
        inputs[!side] = input_of(bench, "i", "1;2;3;4;5;6;7;8;9;10;11;12;13;14;15;");
        assert_string_equal(run(bench, spec, inputs[LEFT_SIDE], inputs[RIGHT_SIDE]), "1,1;");
        assert_false(inputs[!side]->has_ended);
    }
    spec->core->merge_joiner->n_ordering = 0;
    assert_string_equal(run(bench, spec, input_of(bench, "i", ""), input_of(bench, "i", "")),
                        REFUSED);
}

static const char *join_rows(Bench *bench, const ProcessorSpec *spec, const char *right_type)
{
    TestInput *left = input_of(bench, "n", "1.0;2.5;");
    return run(bench, spec, left, input_of(bench, right_type, "1.00;2;"));
}

/* EXEC-1, EXEC-12 */
static void join_keys_must_be_comparable(Bench *bench)
{
    ProcessorSpec *spec = joiner_for(bench, &(Join){.key_count = 1});
    assert_string_equal(join_rows(bench, spec, "n"), "1.0,1.00;");
    assert_string_equal(join_rows(bench, spec, "t"), REFUSED);
    spec->core->hash_joiner->n_right_keys = 0;
    assert_string_equal(join_rows(bench, spec, "n"), REFUSED);
    assert_string_equal(join_rows(bench, joiner_for(bench, &(Join){.key_count = 2}), "n"), REFUSED);
    assert_string_equal(join_rows(bench, joiner_for(bench, &(Join){.kind = JOIN_KIND_COUNT}), "n"),
                        REFUSED);
}

static ProcessorSpec *aggregator_on(Bench *bench, uint32_t key_count)
{
    AggregatorSpec *aggregator = NEW_MESSAGE(bench->arena, aggregator_spec);
    for (uint32_t key = 0; key < key_count; key++)
        MESSAGE_APPEND(bench->arena, aggregator, keys, key);
    return spec_of(bench, CORE_SPEC__CORE_AGGREGATOR, aggregator);
}

/* Of the second column. */
static ProcessorSpec *with_aggregate(Bench *bench, ProcessorSpec *spec, uint32_t kind,
                                     bool distinct)
{
    AggregateSpec *aggregate = NEW_MESSAGE(bench->arena, aggregate_spec);
    aggregate->kind = kind;
    if (kind != AGGREGATE_COUNT_ROWS)
        MESSAGE_APPEND(bench->arena, aggregate, arguments, 1);
    aggregate->distinct = distinct;
    MESSAGE_APPEND(bench->arena, spec->core->aggregator, aggregates, aggregate);
    return spec;
}

/* count(*), count(DISTINCT value), sum(value) and sum(DISTINCT value); no key means every row. */
static void write_aggregates(Buffer *text, const Table *table, const int *key)
{
    int count = 0;
    int sum = 0;
    int distinct_count = 0;
    int distinct_sum = 0;
    bool is_seen[MOST_ROWS] = {0};
    for (int row = 0; row < table->count; row++) {
        int value = table->values[row];
        if (key && table->keys[row] != *key)
            continue;
        count++;
        if (value == NONE)
            continue;
        sum += value;
        distinct_count += !is_seen[value];
        distinct_sum += is_seen[value] ? 0 : value;
        is_seen[value] = true;
    }
    buffer_format(text, "%d,%d,", count, distinct_count);
    write_cell(text, distinct_count > 0 ? sum : NONE, ',');
    write_cell(text, distinct_count > 0 ? distinct_sum : NONE, ';');
}

static const char *aggregate_naively(Arena *arena, const Table *table, bool has_key)
{
    Buffer text = {.arena = arena};
    bool is_seen[MOST_ROWS] = {0};
    if (!has_key)
        write_aggregates(&text, table, NULL);
    for (int row = 0; has_key && row < table->count; row++) {
        if (is_seen[table->keys[row] + 1])
            continue;
        is_seen[table->keys[row] + 1] = true;
        write_cell(&text, table->keys[row], ',');
        write_aggregates(&text, table, &table->keys[row]);
    }
    return buffer_text(&text);
}

/* EXEC-14, EXEC-15 */
static void aggregates_agree_with_loops(Bench *bench)
{
    for (uint32_t key_count = 0; key_count <= 1; key_count++) {
        RandomStream stream = {.seed = bench->batch_rows};
        ProcessorSpec *spec = aggregator_on(bench, key_count);
        with_aggregate(bench, spec, AGGREGATE_COUNT_ROWS, false);
        with_aggregate(bench, spec, AGGREGATE_COUNT, true);
        with_aggregate(bench, spec, AGGREGATE_SUM, false);
        with_aggregate(bench, spec, AGGREGATE_SUM, true);
        for (int trial = 0; trial < TRIALS; trial++) {
            Table table = random_table(&stream, MOST_ROWS);
            assert_string_equal(run(bench, spec, input_from(bench, "tii", &table), NULL),
                                aggregate_naively(bench->arena, &table, key_count > 0));
            table = sorted_table(table);
            spec->core->aggregator->is_streaming = true;
            assert_string_equal(run(bench, spec, input_from(bench, "tii", &table), NULL),
                                aggregate_naively(bench->arena, &table, key_count > 0));
            spec->core->aggregator->is_streaming = false;
        }
    }
}

/* EXEC-42 */
static void streaming_outputs_groups_before_the_input_ends(Bench *bench)
{
    ProcessorSpec *spec = with_aggregate(bench, aggregator_on(bench, 1), AGGREGATE_SUM, false);
    spec->core->aggregator->is_streaming = true;
    set_limit(spec->post, 0, 2);
    TestInput *input = input_of(bench, "ii", "1,1;1,2;1,3;2,4;2,5;3,6;3,7;4,8;4,9;4,10;5,11;");
    assert_string_equal(run(bench, spec, input, NULL), "1,6;2,9;");
    assert_false(input->has_ended);
}

/* EXEC-14 */
static void grouping_alone_is_distinct(Bench *bench)
{
    const char *rows = "1.0,b;null,a;1,b;null,null;1,a;null,a;null,null;";
    assert_string_equal(run(bench, aggregator_on(bench, 2), input_of(bench, "nt", rows), NULL),
                        "1.0,b;null,a;null,null;1,a;");
    assert_string_equal(run(bench, aggregator_on(bench, 0), input_of(bench, "nt", ""), NULL), ";");
}

/* EXEC-1 */
static void bad_aggregators_are_refused(Bench *bench)
{
    const ProcessorSpec *specs[4];
    specs[0] = aggregator_on(bench, 3);
    specs[1] = with_aggregate(bench, aggregator_on(bench, 0), AGGREGATE_KIND_COUNT, false);
    specs[2] = with_aggregate(bench, aggregator_on(bench, 0), AGGREGATE_COUNT_ROWS, true);
    specs[3] = with_aggregate(bench, aggregator_on(bench, 0), AGGREGATE_SUM, false);
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        assert_string_equal(run(bench, specs[i], input_of(bench, "it", ""), NULL), REFUSED);
    assert_string_equal(run(bench, specs[3], input_of(bench, "i", ""), NULL), REFUSED);
}

/* By the first column, descending with nulls last. */
static ProcessorSpec *sorter(Bench *bench)
{
    SortKeySpec *key = NEW_MESSAGE(bench->arena, sort_key_spec);
    key->descending = true;
    SorterSpec *spec = NEW_MESSAGE(bench->arena, sorter_spec);
    MESSAGE_APPEND(bench->arena, spec, ordering, key);
    return spec_of(bench, CORE_SPEC__CORE_SORTER, spec);
}

static const char *sort_naively(Arena *arena, const Table *table, const PostProcessSpec *post)
{
    Buffer text = {.arena = arena};
    uint64_t passed = 0;
    for (int key = MOST_ROWS; key >= NONE; key--) {
        for (int row = 0; row < table->count; row++) {
            if (table->keys[row] != key || (post->filter && table->values[row] != 1))
                continue;
            if (passed >= post->offset && passed < post->offset + post->limit)
                write_row(&text, table, row, ';');
            passed++;
        }
    }
    return buffer_text(&text);
}

/* EXEC-16 */
static void sorts_are_stable_under_any_limit(Bench *bench)
{
    static const uint64_t limits[] = {1, 2, 5, 20, 1000};
    RandomStream stream = {.seed = bench->batch_rows};
    for (int trial = 0; trial < TRIALS; trial++) {
        Table table = random_table(&stream, MOST_ROWS);
        ProcessorSpec *spec = sorter(bench);
        spec->post->filter = trial % 4 == 3 ? expression(bench, "(= @2 1)") : NULL;
        for (size_t i = 0; i < COUNT_OF(limits); i++) {
            set_limit(spec->post, random_below(&stream, 3), limits[i]);
            assert_string_equal(run(bench, spec, input_from(bench, "iit", &table), NULL),
                                sort_naively(bench->arena, &table, spec->post));
        }
    }
    assert_string_equal(run(bench, sorter(bench), input_of(bench, "", ""), NULL), REFUSED);
}

/* EXEC-16 */
static void a_limit_bounds_what_a_sorter_holds(Bench *bench)
{
    ProcessorSpec *spec = sorter(bench);
    set_limit(spec->post, 0, 2000);
    TestInput *input = input_of(bench, "i", "0;1;2;3;4;5;6;7;8;9;");
    input->repeats = 10000;
    Source *processor = NULL;
    assert_ok(build(bench, spec, input, NULL, &processor));

    const Heap *heap = runtime_heap(bench->flow.runtime);
    size_t bytes_before = heap_live_bytes(heap);
    const Batch *batch = NULL;
    assert_ok(processor->next(processor, &batch));
    assert_int_equal(batch->columns[0].integers[0], 9);
    assert_true(heap_live_bytes(heap) < bytes_before + 100000 * sizeof(int64_t) / 2);
    processor->close(processor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(values_are_evaluated_in_order),
        BENCH_TEST(hash_joins_agree_with_nested_loops),
        BENCH_TEST(merge_joins_agree_with_nested_loops),
        BENCH_TEST(a_merge_join_stops_when_one_side_can_add_nothing),
        BENCH_TEST(streaming_outputs_groups_before_the_input_ends),
        BENCH_TEST(join_keys_must_be_comparable),
        BENCH_TEST(aggregates_agree_with_loops),
        BENCH_TEST(grouping_alone_is_distinct),
        BENCH_TEST(bad_aggregators_are_refused),
        BENCH_TEST(sorts_are_stable_under_any_limit),
        BENCH_TEST(a_limit_bounds_what_a_sorter_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
