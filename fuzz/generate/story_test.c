#include "harness/script/script_fixture.h"

#include <string.h>

#include "fuzz/generate/scenario.h"
#include "fuzz/generate/sql_query.h"
#include "fuzz/generate/sql_schema.h"
#include "harness/script/words.h"

static const char *story_text(Arena *arena, const char *workload, uint64_t seed)
{
    ScenarioOptions options = {
        .has_workload = true,
        .workload = word_position(bytes_of_text(workload), scenario_workload_names(arena))};
    return bytes_to_text(arena, scenario_generate(arena, &options, seed).text);
}

/* Each phrase is in some of the workload's files, and not in all. */
static void assert_some_have(Arena *parent, const char *workload, const char *phrases)
{
    enum {
        SEEDS = 120
    };
    const char *texts[SEEDS];
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        texts[seed] = story_text(parent, workload, seed);
        (void)script_of(parent, texts[seed]);
    }
    for (Bytes rest = bytes_of_text(phrases); rest.size > 0;) {
        const char *phrase = bytes_to_text(parent, take_until(&rest, '|'));
        size_t count = 0;
        for (size_t i = 0; i < SEEDS; i++)
            count += strstr(texts[i], phrase) != NULL;
        if (count == 0 || count == SEEDS)
            fail_msg("%zu files of %s have \"%s\"", count, workload, phrase);
    }
}

/* STORY-2, STORY-3, STORY-4, STORY-5, STORY-8, STORY-10 */
static void queries_are_varied(void **state)
{
    assert_some_have(*state, "queries",
                     "PRIMARY KEY (a, b)|UNIQUE INDEX|REFERENCES|serial|STORED|CREATE VIEW| uuid,|"
                     "[],|'NaN'|9223372036854775807|generate_series(0, |regexp_replace(|"
                     "regr_slope(|nth_value(|unnest(|FULL JOIN|LATERAL|NOT IN (SELECT|ROLLUP|"
                     "GROUPS BETWEEN|DISTINCT ON|EXCEPT ALL|RECURSIVE|WITH TIES|disabled_rules|"
                     "distsql_exchange|knob batch-rows 1|placement");
}

/* STORY-6, STORY-7, STORY-9, STORY-11, STORY-12, STORY-14 */
static void so_is_all_else(void **state)
{
    assert_some_have(*state, "writes",
                     "DO UPDATE|DELETE FROM t USING|RETURNING|WITH w0|ROLLBACK|RELEASE x");
    assert_some_have(*state, "schema", "EXECUTE|$1|user=ann|REVOKE|SET ROLE|DROP INDEX| TYPE ");
    assert_some_have(*state, "movement", "\nmerge |\nlayout |\ncancel at=|\ncrash |_timeout");
    assert_some_have(*state, "language", "CREATE DATABASE|ON COMMIT|\nmemo optional|{0,2}");
    assert_some_have(*state, "protocol",
                     "\nEcho|\nCopyFail|\nCancel|\nReset|\nStopReading|Bind portal=b|COMMENT ON");
    assert_some_have(*state, "mixed", "\n  UPDATE |pause=10ms\nCREATE INDEX");
}

typedef struct Yield {
    bool is_query;
    size_t queries;
    size_t valid;
    size_t with_rows;
} Yield;

static void count_query(void *context, const Event *event)
{
    Yield *yield = context;
    if (strcmp(event->kind, "record-started") == 0)
        yield->is_query = bytes_are_text(event_field(event, "record")->bytes, "query");
    if (strcmp(event->kind, "record-finished") != 0 || !yield->is_query)
        return;
    yield->queries++;
    yield->valid += bytes_are_text(event_field(event, "sqlstate")->bytes, "00000");
    yield->with_rows += event_field(event, "rows")->number > 0;
}

/* STORY-1 */
static void most_queries_succeed_with_rows_and_are_judged(void **state)
{
    Arena *arena = *state;
    Yield yield = {0};
    Tally total = {0};
    for (uint64_t seed = 0; seed < 60; seed++) {
        Draft draft = draft_start(arena, seed);
        SqlDraft *sql = sql_draft_create(&draft);
        TextList schema = sql_draw_schema(sql);
        draft_line(&draft, "cluster nodes=1 model=on");
        EACH(statement, schema)
            draft_line(&draft, "\nstatement model\n%s", *statement);
        for (int left = 40; left > 0; left--)
            draft_line(&draft, "\nquery model\n%s", sql_draw_query_statement(sql));

        Tally tally;
        DriverOptions options = {.observer = count_query, .observer_context = &yield};
        const char *findings = script_findings(arena, buffer_text(&draft.text), options, &tally);
        if (tally.failed > 0)
            fail_msg("%s", findings);
        tally_add(&total, &tally);
    }
    uint64_t undecided = ruling_counts_undecided(&total.rulings);
    print_message("%zu queries: %zu succeed, %zu with rows, %zu undecided\n", yield.queries,
                  yield.valid, yield.with_rows, (size_t)undecided);
    assert_true(yield.valid * 100 > yield.queries * 90);
    assert_true(yield.with_rows * 100 > yield.queries * 50);
    assert_true(undecided * 100 < yield.queries * 5);
}

static void a_barred_feature_is_never_drawn(void **state)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        Draft draft = draft_start(*state, seed);
        SqlDraft *sql = sql_draft_create(&draft);
        for (SqlFeature feature = FEATURE_BASIC + 1; feature < FEATURE_COUNT; feature++)
            sql->limits.is_barred[feature] = true;
        (void)sql_draw_schema(sql);
        for (int left = 50; left > 0; left--) {
            const char *query = sql_draw_query_statement(sql);
            if (strstr(query + 1, "SELECT") || strstr(query, " JOIN ") || strstr(query, " BY "))
                fail_msg("%s", query);
        }
    }
}

static void a_template_gives_each_of_its_choices(void **state)
{
    bool is_seen[3] = {false};
    for (uint64_t seed = 0; seed < 30; seed++) {
        Draft draft = draft_start(*state, seed);
        const char *text = draw_around(&draft, "<{;a{$x;b}} $1>", "{;}");
        TextList all = NAMES_OF(((const char *[]){"< $1>", "<a{;} $1>", "<ab $1>"}));
        size_t position = word_position(bytes_of_text(text), all);
        assert_in_range(position, 0, 2);
        is_seen[position] = true;
    }
    assert_true(is_seen[0] && is_seen[1] && is_seen[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(queries_are_varied),
        ARENA_TEST(so_is_all_else),
        ARENA_TEST(most_queries_succeed_with_rows_and_are_judged),
        ARENA_TEST(a_barred_feature_is_never_drawn),
        ARENA_TEST(a_template_gives_each_of_its_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
