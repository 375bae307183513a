/* Gathering statistics, and their stored form. What they do to plans is in testdata/opt. */
#include "sql/catalog/catalog_fixture.h"
#include "sql/catalog/survey.h"

enum {
    PAGE_ROWS = 1000
};

/* Of the sample table, whose k goes round `distinct` values and whose other columns are null. */
static const TableStatistics *survey_of(Arena *arena, size_t row_count, size_t distinct)
{
    const TableDescriptor *table = sample_table(arena, true);
    TypeIdList types = {0};
    EACH(column, table->columns)
        APPEND(arena, &types, column->type.id);
    Batch *page = batch_create(arena, types, PAGE_ROWS);
    Survey *survey = survey_start(arena, table);
    Arena *scratch = arena_create_child(arena);
    size_t bytes_at_start = arena_size(arena);
    for (size_t first = 0; first < row_count; first += PAGE_ROWS) {
        for (size_t row = 0; row < PAGE_ROWS; row++) {
            page->columns[0].integers[row] = (int64_t)((first + row) % distinct);
            page->columns[1].nulls[row] = page->columns[2].nulls[row] = true;
        }
        survey_add(survey, scratch, page);
        arena_reset(scratch);
    }
    assert_int_equal(arena_size(arena), bytes_at_start); /* STATS-1 */
    return survey_finish(survey);
}

/* STATS-1, STATS-2 */
static void counts_are_exact_and_then_close(void **state)
{
    const TableStatistics *few = survey_of(*state, 5000, 2048);
    assert_int_equal(few->row_count, 5000);
    assert_int_equal(few->columns.items[0].distinct_count, 2048);
    assert_int_equal(few->columns.items[0].null_count, 0);
    assert_int_equal(few->columns.items[1].distinct_count, 0);
    assert_int_equal(few->columns.items[1].null_count, 5000);
    assert_in_range(survey_of(*state, 100000, 40000)->columns.items[0].distinct_count, 38000,
                    42000);
}

/* STATS-3: each of four values fills about a quarter of the steps. */
static void a_histogram_has_equal_steps(void **state)
{
    const TableStatistics *statistics = survey_of(*state, 20000, 4);
    BytesList steps = statistics->columns.items[0].histogram;
    assert_int_equal(steps.count, 100);
    for (size_t first = 0; first < 100; first += 25) {
        assert_true(bytes_compare(steps.items[first + 3], steps.items[first + 22]) == 0);
        assert_true(first == 0 ||
                    bytes_compare(steps.items[first - 3], steps.items[first + 3]) < 0);
    }
    assert_int_equal(statistics->columns.items[1].histogram.count, 0);
}

static uint64_t stored_version(Arena *arena, const TableStatistics *statistics)
{
    const TableStatistics *decoded = NULL;
    assert_ok(statistics_decode(arena, statistics_encode(arena, statistics), &decoded));
    assert_int_equal(decoded->row_count, statistics->row_count);
    return decoded->version;
}

/* STATS-5 */
static void the_version_follows_the_contents(void **state)
{
    Arena *arena = *state;
    uint64_t version = stored_version(arena, survey_of(arena, 5000, 7));
    assert_int_equal(stored_version(arena, survey_of(arena, 5000, 7)), version);
    assert_int_not_equal(stored_version(arena, survey_of(arena, 5000, 8)), version);

    Bytes cut = statistics_encode(arena, survey_of(arena, 5000, 7));
    cut.size--;
    const TableStatistics *decoded = NULL;
    assert_sqlstate(statistics_decode(arena, cut, &decoded), SQLSTATE_DATA_CORRUPTED);
}

/* STATS-5 */
static void columns_out_of_order_and_long_keys_are_malformed(void **state)
{
    Arena *arena = *state;
    const TableStatistics *decoded = NULL;
    assert_ok(
        statistics_decode(arena, bytes_of_text("\x12\x02\x08\x02\x12\x02\x08\x03"), &decoded));
    assert_sqlstate(
        statistics_decode(arena, bytes_of_text("\x12\x02\x08\x02\x12\x02\x08\x02"), &decoded),
        SQLSTATE_DATA_CORRUPTED);

    for (int size = MAX_HISTOGRAM_KEY_BYTES; size <= MAX_HISTOGRAM_KEY_BYTES + 1; size++) {
        const char *stored =
            arena_format(arena, "\x12%c\x22%c%c%*s", size + 3, size + 1, size, size, "");
        assert_int_equal(statistics_decode(arena, bytes_of_text(stored), &decoded) == NULL,
                         size == MAX_HISTOGRAM_KEY_BYTES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(counts_are_exact_and_then_close),
        ARENA_TEST(a_histogram_has_equal_steps),
        ARENA_TEST(the_version_follows_the_contents),
        ARENA_TEST(columns_out_of_order_and_long_keys_are_malformed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
