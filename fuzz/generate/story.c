#include "fuzz/generate/story.h"

#include <string.h>

#include "fuzz/generate/sql_corner.h"
#include "fuzz/generate/sql_query.h"
#include "fuzz/generate/sql_schema.h"
#include "fuzz/generate/sql_write.h"
#include "sql/opt/rule.h"

void story_say(Story *story, const char *session, const char *statement)
{
    bool is_query = statement[0] == '(' || strncmp(statement, "SELECT", strlen("SELECT")) == 0 ||
                    strncmp(statement, "WITH", strlen("WITH")) == 0;
    draft_line(story->draft, "%s", "");
    if (session)
        draft_line(story->draft, "on %s", session);
    draft_line(story->draft, "%s model\n%s", is_query ? "query" : "statement", statement);
    story->statement_count++;
}

void story_say_all(Story *story, TextList statements)
{
    EACH(statement, statements)
        story_say(story, NULL, *statement);
}

SqlTable *story_draw_table(Story *story)
{
    return DRAW_ITEM(story->draft, story->sql->schema.tables);
}

SqlTable *story_draw_used_table(Story *story)
{
    SqlTableList used = story->sql->statement.tables_used;
    return used.count > 0 ? DRAW_ITEM(story->draft, used) : story_draw_table(story);
}

void story_disturb(Story *story, const SqlTable *table)
{
    size_t kind = draw_weighted(story->draft, story->disturbance_weights, DISTURBANCE_COUNT);
    disturbance_write(story->sql, (Disturbance)kind, table);
}

void story_say_drawn(Story *story, const char *statement)
{
    if (draw_chance(story->draft, story->disturbance_percent))
        story_disturb(story, story_draw_used_table(story));
    story_say(story, NULL, statement);
}

void episode_query(Story *story)
{
    story_say_drawn(story, sql_draw_query_statement(story->sql));
}

void episode_scan(Story *story)
{
    SqlDraft *sql = story->sql;
    SqlTable *table = sql->favourite ? sql->favourite : story_draw_table(story);
    sql_start_statement(sql, false);
    story_say_drawn(story, sql_draw_scan(sql, table));
}

void episode_shuffle(Story *story)
{
    SqlDraft *sql = story->sql;
    SqlTable *table = story_draw_table(story);
    SqlTable *other = story_draw_table(story);
    if (other->rows > table->rows && draw_chance(story->draft, 50))
        table = other;
    sql_start_statement(sql, false);
    const char *query = sql_draw_shuffle(sql, table, other);
    if (draw_chance(story->draft, story->disturbance_percent)) {
        disturbance_write(sql, DISTURBANCE_CONGESTION, table);
        story_say(story, NULL, query);
    } else {
        story_say_drawn(story, query);
    }
}

/* What a write has done shows only in a later read. */
void episode_write(Story *story)
{
    SqlTable *table = story_draw_table(story);
    story_say_drawn(story, sql_draw_write(story->sql, table));
    if (draw_chance(story->draft, 40))
        story_say(story, NULL, SQL_FORMAT(story->sql, "SELECT * FROM %s", table->name));
}

void episode_schema_change(Story *story)
{
    story_say_all(story, sql_draw_schema_change(story->sql, story_draw_table(story)));
}

/* Two names, so that they repeat. What changes the schema or must fail is rolled back. */
static void say_savepoint(Story *story, int depth)
{
    Draft *draft = story->draft;
    SqlSchema before = sql_schema_copy(story->sql);
    const char *name = draw_chance(draft, 50) ? "x" : "y";
    bool changes_schema = draw_chance(draft, 15);
    bool fails = draw_chance(draft, 20);
    story_say(story, NULL, SQL_FORMAT(story->sql, "SAVEPOINT %s", name));
    if (changes_schema)
        episode_schema_change(story);
    for (int left = draw(draft, 1, 2); left > 0; left--) {
        episode_write(story);
        if (depth < 2 && !changes_schema && draw_chance(draft, 30))
            say_savepoint(story, depth + 1);
    }
    if (fails)
        story_say(story, NULL,
                  draw_around(draft, "{INSERT INTO $t TABLE $t;SELECT 1 / (count(*) * 0) FROM $t}",
                              story_draw_table(story)->name));
    if (changes_schema || fails || draw_chance(draft, 60))
        story_say(story, NULL, SQL_FORMAT(story->sql, "ROLLBACK TO %s", name));
    story_say(story, NULL, SQL_FORMAT(story->sql, "RELEASE %s", name));
    if (changes_schema)
        story->sql->schema = before;
}

/* A block that changes the schema is rolled back, since a write might fail it unforeseen. */
void episode_transaction(Story *story)
{
    Draft *draft = story->draft;
    SqlSchema before = sql_schema_copy(story->sql);
    bool rolls_back = draw_chance(draft, 30);
    bool changes_schema = draw_chance(draft, 12);
    story_say(story, NULL, draw_chance(draft, 4) ? "BEGIN READ ONLY" : "BEGIN");
    if (changes_schema) {
        episode_schema_change(story);
        rolls_back = true;
    }
    bool has_savepoints = draw_chance(draft, 35);
    for (int left = draw(draft, 2, 4); left > 0; left--) {
        if (has_savepoints && draw_chance(draft, 50))
            say_savepoint(story, 0);
        else
            (draw_chance(draft, 55) ? episode_write : episode_query)(story);
    }
    story_say(story, NULL, rolls_back ? "ROLLBACK" : "COMMIT");
    if (changes_schema)
        story->sql->schema = before;
}

void episode_analyze(Story *story)
{
    story_say(story, NULL,
              draw_around(story->draft, "ANALYZE{; $t}", story_draw_table(story)->name));
}

/* STORY-13: enough rows that their writer goes on to refresh the statistics, which may be cut
 * short. */
void episode_bulk(Story *story)
{
    const char *table = sql_new_name(story->sql, "t");
    story_say(story, NULL, SQL_FORMAT(story->sql, "CREATE TABLE %s (a int)", table));
    if (story->disturbance_percent > 0)
        draft_line(story->draft, "\npartition at=table-analyzed for=30s optional");
    story_say(story, NULL,
              SQL_FORMAT(story->sql, "INSERT INTO %s SELECT generate_series(1, 520) %% 9", table));
    story_say(story, NULL, SQL_FORMAT(story->sql, "SELECT a, count(*) FROM %s GROUP BY a", table));
    story_say(story, NULL, SQL_FORMAT(story->sql, "DROP TABLE %s", table));
}

/* Long enough for old versions to be collected, or for the records of commits to be forgotten. */
void episode_idle(Story *story)
{
    draft_line(story->draft, "\nsleep %s", story->draft->node_count <= 2 ? "11m" : "40s");
    episode_write(story);
    episode_scan(story);
}

void episode_corner(Story *story)
{
    story_say_all(story, sql_draw_corner(story->sql, story_draw_table(story)));
}

/* Nothing judges a tree or a plan, but printing one must not crash. None of these runs a write. */
void episode_explain(Story *story)
{
    Draft *draft = story->draft;
    SqlDraft *sql = story->sql;
    const char *query = sql_draw_query_statement(sql);
    if (draw_chance(draft, 40)) {
        story_say(story, NULL,
                  draw_format(draft, "EXPLAIN {;;ANALYZE ;(VERBOSE) ;(DISTSQL) }%s", query));
        return;
    }
    draft_line(draft, "%s",
               draw_format(draft, "\n{bind;memo;rules;recommend} optional\n%s", query));
    SqlSchema before = sql_schema_copy(sql);
    SqlTable *table = story_draw_table(story);
    TextList others =
        draw_chance(draft, 50) ? sql_draw_corner(sql, table) : sql_draw_schema_change(sql, table);
    sql->schema = before;
    EACH(statement, others)
        draft_line(draft, "%s", draw_format(draft, "\n{parse;bind} optional\n%s", *statement));
}

static const char *draw_disabled_rules(Story *story)
{
    static const int percents[] = {4, 15, 50};
    int percent = DRAW_FROM(story->draft, percents);
    RuleInfoList rules = rule_list(story->sql->arena);
    TextList names = {0};
    EACH(rule, rules) {
        if (rule->switched != SWITCHED_BY_NOBODY && draw_chance(story->draft, percent))
            APPEND(story->sql->arena, &names, rule->name);
    }
    return SQL_FORMAT(story->sql, "SET disabled_rules = '%s'", sql_list(story->sql, names));
}

/* STORY-8 */
void episode_setting(Story *story)
{
    static const char *const settings[] = {
        "SET distsql = {always;on;off}",
        "SET distsql_planner = {classic;classic;costed}",
        "SET distsql_exchange = {hash;hash;broadcast;in_place;gather;skew}",
        "SET distsql_exchange = {hash;broadcast}",
        "SET distsql_index_join = {index;gateway;owner}",
        "SET memory_budget = '{0;1kB;16kB}'",
        ("SET {TimeZone = '{America/New_York;Asia/Kolkata}';DateStyle = '{SQL, "
         "DMY;German;Postgres}';"
         "IntervalStyle = {iso_8601;sql_standard;postgres_verbose};bytea_output = escape;"
         "extra_float_digits = 0}"),
        "RESET ALL",
    };
    const char *setting = draw_chance(story->draft, 12)
                              ? draw_disabled_rules(story)
                              : draw_text(story->draft, DRAW_FROM(story->draft, settings));
    draft_statement(story->draft, "%s", setting);
}

/* It is local, so that no statement is needed to end it which it could itself cancel. */
void episode_timeout(Story *story)
{
    story_say(story, NULL, "BEGIN");
    story_say(story, NULL,
              draw_text(story->draft, "SET LOCAL statement_timeout = '{1;2;3;5;10}ms'"));
    (draw_chance(story->draft, 25) ? episode_write : episode_query)(story);
    story_say(story, NULL, "ROLLBACK");
}

void episode_knob(Story *story)
{
    disturbance_write_knob(story->draft);
}

void episode_placement(Story *story)
{
    disturbance_write_placement(story->sql, story_draw_table(story));
}
