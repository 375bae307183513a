/* The episodes in which several sessions, roles and gateways take turns. */
#include <string.h>

#include "fuzz/generate/sql_query.h"
#include "fuzz/generate/sql_schema.h"
#include "fuzz/generate/sql_value.h"
#include "fuzz/generate/sql_write.h"
#include "fuzz/generate/story.h"

/* The session of this name logs in as the user `ann`, who is a member of `staff`. */
#define ANN "ann"

enum {
    MOST_HABITS = 4, /* that meet one change */
    MOST_INTERRUPTIONS = 3,
};

/* A statement that a session sends again and again. */
typedef struct Habit {
    const char *session;    /* NULL for the unnamed one */
    const char *text;       /* the statement, or EXECUTE without its arguments */
    SqlTermList parameters; /* what those are compared with */
    const char *use;        /* the whole statement, as it was first sent */
    bool heeds_settings;
} Habit;

static bool is_ann(const char *session)
{
    return session && strcmp(session, ANN) == 0;
}

static void grant_everything(Story *story)
{
    story_say(
        story, NULL,
        draw_text(story->draft, "GRANT ALL ON ALL TABLES IN SCHEMA public TO {ann;ann;staff}"));
}

/* Declares it if it is new. */
static const char *draw_session(Story *story)
{
    static const char *const names[] = {"a", "b", ANN, ANN};
    const char *name = DRAW_FROM(story->draft, names);
    EACH(session, story->sessions) {
        if (strcmp(*session, name) == 0)
            return name;
    }
    APPEND(story->sql->arena, &story->sessions, name);
    if (is_ann(name)) {
        story->has_roles = true;
        story_say(story, NULL, "CREATE ROLE staff");
        story_say(story, NULL, "CREATE USER ann IN ROLE staff");
        grant_everything(story);
    }
    draft_line(story->draft, "\nsession %s gateway=%d%s", name,
               draw(story->draft, 1, (int)story->draft->node_count),
               is_ann(name) ? " user=ann" : "");
    return name;
}

/* Only the unnamed session finds out how a commit ended that a fault cut off. */
static bool may_write(const Story *story, const char *session)
{
    return !session || (story->draft->faults == FAULTS_NONE && story->disturbance_percent == 0);
}

/* Each could be worked out while it is planned, but only for the session as it then is. */
static const char heeder_of_settings[] =
    "SELECT {'01/02/2020'::date;timestamptz '2020-06-01 12:00';date '2020-02-01'::text;"
    "interval '1 day 2 hours'::text;timestamp '2020-06-01 12:00'::timestamptz}, "
    "{'03/04/2020 05:06'::timestamptz;current_user;current_schema;(1 / 3::float8)::text}, "
    "count(*) FROM $t";

static Habit draw_habit(Story *story, SqlTable *table)
{
    SqlDraft *sql = story->sql;
    Habit habit = {.session = draw_chance(story->draft, 75) ? draw_session(story) : NULL};
    bool writes = may_write(story, habit.session) && draw_chance(story->draft, 20);
    bool is_prepared = draw_chance(story->draft, 60);
    sql_start_statement(sql, writes);
    sql->statement.takes_parameters = is_prepared && draw_chance(story->draft, 50);
    habit.heeds_settings = !writes && draw_chance(story->draft, 12);
    if (habit.heeds_settings)
        habit.text = draw_around(story->draft, heeder_of_settings, table->name);
    else if (writes)
        habit.text = sql_draw_started_write(sql, table);
    else if (draw_chance(story->draft, 55))
        habit.text = sql_draw_scan(sql, table);
    else
        habit.text = sql_draw_query(sql, (SqlRequest){.is_outermost = true}).text;
    if (!is_prepared)
        return habit;

    const char *name = sql_new_name(sql, "p");
    habit.parameters = sql->statement.parameters;
    TextList types = {0};
    EACH(parameter, habit.parameters)
        APPEND(sql->arena, &types, sql_type_name(sql, parameter->type));
    const char *declared = types.count > 0 ? SQL_FORMAT(sql, " (%s)", sql_list(sql, types)) : "";
    story_say(story, habit.session,
              SQL_FORMAT(sql, "PREPARE %s%s AS %s", name, declared, habit.text));
    habit.text = SQL_FORMAT(sql, "EXECUTE %s", name);
    return habit;
}

static const char *draw_use(Story *story, const Habit *habit)
{
    SqlDraft *sql = story->sql;
    TextList arguments = {0};
    EACH(parameter, habit->parameters)
        APPEND(sql->arena, &arguments, sql_draw_literal_for(sql, *parameter));
    if (arguments.count == 0)
        return habit->text;
    return SQL_FORMAT(sql, "%s (%s)", habit->text, sql_list(sql, arguments));
}

/* A change that a session's statement must notice, and what undoes it. `$t` is a table. */
typedef struct Interlude {
    const char *change;
    const char *undoing;
    bool is_own; /* both come from the statement's own session */
} Interlude;

static const Interlude privilege_changes[] = {
    {"REVOKE {ALL;ALL;SELECT;INSERT, UPDATE, DELETE} ON $t FROM ann, staff",
     "GRANT ALL ON $t TO {ann;staff}", false},
    {"REVOKE ALL ON ALL TABLES IN SCHEMA public FROM {ann;ann, staff}",
     "GRANT ALL ON ALL TABLES IN SCHEMA public TO {ann;staff}", false},
    {"REVOKE staff FROM ann", "GRANT staff TO ann", false},
    {"ALTER ROLE ann NOINHERIT", "ALTER ROLE ann INHERIT", false},
    {"REVOKE USAGE ON SCHEMA public FROM PUBLIC", "GRANT USAGE ON SCHEMA public TO PUBLIC", false},
    {"ALTER TABLE $t OWNER TO staff", "ALTER TABLE $t OWNER TO CURRENT_USER", false},
};

static const Interlude role_change = {"SET {ROLE;ROLE;SESSION AUTHORIZATION} {ann;staff}",
                                      "RESET SESSION AUTHORIZATION", true};

static const Interlude setting_changes[] = {
    {"SET search_path = nowhere{;;, public}", "RESET search_path", true},
    {"SET TimeZone = 'Asia/Tokyo'", "RESET TimeZone", true},
    {"SET DateStyle = '{SQL, DMY;German}'", "RESET DateStyle", true},
    {"SET {IntervalStyle = iso_8601;extra_float_digits = 0}", "RESET ALL", true},
};

static const Interlude other_changes[] = {
    {"SET search_path = nowhere{;;, public}", "RESET search_path", true},
    {"CREATE TEMP TABLE $t (LIKE $t)", "DISCARD TEMP", true},
    {"DISCARD PLANS", NULL, true},
    {"ANALYZE $t", NULL, false},
};

/* NULL for a change of the table itself. */
static const Interlude *draw_interlude(Story *story, const Habit *habit)
{
    if (habit->heeds_settings && draw_chance(story->draft, 80))
        return &DRAW_FROM(story->draft, setting_changes);
    if (is_ann(habit->session) && draw_chance(story->draft, 60))
        return &DRAW_FROM(story->draft, privilege_changes);
    if (story->has_roles && !is_ann(habit->session) && draw_chance(story->draft, 15))
        return &role_change;
    const Interlude *interlude = &DRAW_FROM(story->draft, other_changes);
    bool writes = strstr(interlude->change, "TEMP");
    return draw_chance(story->draft, 15) && (!writes || may_write(story, habit->session))
               ? interlude
               : NULL;
}

/* Gives the statement that it has sent. A plan is kept at the second use, and used at the third. */
static const char *practise(Story *story, const Habit *habit)
{
    const char *use = draw_use(story, habit);
    bool is_prepared = strncmp(use, "EXECUTE", strlen("EXECUTE")) == 0;
    for (int left = is_prepared ? draw(story->draft, 1, 2) : 2; left > 0; left--)
        story_say(story, habit->session, use);
    return use;
}

/* One change, and every habit again after it. */
static void interrupt_habits(Story *story, SqlTable *table, const Habit *habits, int count)
{
    Draft *draft = story->draft;
    const Habit *target = &habits[draw(draft, 0, count - 1)];
    const Interlude *interlude = draw_interlude(story, target);
    const char *changer = interlude && interlude->is_own ? target->session : NULL;
    if (interlude)
        story_say(story, changer, draw_around(draft, interlude->change, table->name));
    else if (draw_chance(draft, 85))
        story_say_all(story, sql_draw_schema_change(story->sql, table));
    else
        story_say(story, NULL, sql_draw_write(story->sql, table));
    for (int i = 0; i < count; i++)
        story_say(story, habits[i].session, habits[i].use);

    if (interlude && interlude->undoing)
        story_say(story, changer, draw_around(draft, interlude->undoing, table->name));
    if (interlude == &role_change)
        story_say(story, changer, "RESET ROLE");
    story_say(story, target->session, draw_use(story, target));
}

static bool is_there(const SqlDraft *sql, const SqlTable *table)
{
    EACH(other, sql->schema.tables) {
        if (*other == table)
            return true;
    }
    return false;
}

/* STORY-7 */
void episode_habits(Story *story)
{
    Draft *draft = story->draft;
    SqlDraft *sql = story->sql;
    SqlTable *table = sql->favourite = story_draw_table(story);
    Habit habits[MOST_HABITS] = {0};
    int count = draw(draft, 2, MOST_HABITS);
    for (int i = 0; i < count; i++) {
        habits[i] = draw_habit(story, table);
        habits[i].use = practise(story, &habits[i]);
    }
    sql->favourite = NULL;

    for (int left = draw(draft, 1, MOST_INTERRUPTIONS); left > 0 && is_there(sql, table); left--)
        interrupt_habits(story, table, habits, count);
}

void episode_snapshot(Story *story)
{
    const char *session = draw_session(story);
    const char *query = sql_draw_query_statement(story->sql);
    SqlTable *table = story_draw_used_table(story);
    story_say(story, session, draw_text(story->draft, "BEGIN{; READ ONLY}"));
    story_say(story, session, query);
    for (int left = draw(story->draft, 1, 2); left > 0; left--)
        story_say_drawn(story, sql_draw_write(story->sql, table));
    if (draw_chance(story->draft, 30))
        disturbance_write_placement(story->sql, table);
    story_say(story, session, query);
    story_say(story, session, SQL_FORMAT(story->sql, "SELECT * FROM %s", table->name));
    story_say(story, session, "ROLLBACK");
}

/* Nobody else writes the table meanwhile, or they would wait for ever. */
void episode_open_write(Story *story)
{
    Draft *draft = story->draft;
    const char *session = draw_session(story);
    if (!story->has_log)
        story_say(story, NULL, "CREATE TABLE log (a int)");
    story->has_log = true;
    SqlTable *table = story_draw_table(story);
    story_say(story, session, "BEGIN");
    for (int left = draw(draft, 1, 2); left > 0; left--)
        story_say(story, session, sql_draw_write(story->sql, table));
    if (draw_chance(draft, 80)) /* which gives readers a later snapshot than the writer's */
        story_say(story, NULL, "INSERT INTO log VALUES (1)");

    story->sql->favourite = table;
    for (int left = draw(draft, 2, 6); left > 0; left--) {
        if (story->disturbance_percent > 0 && draw_chance(draft, 40))
            disturbance_write_points(draft, "transaction");
        (draw_chance(draft, 60) ? episode_scan : episode_query)(story);
    }
    bool commits = may_write(story, session) && draw_chance(draft, 70);
    story_say(story, session, commits ? "COMMIT" : "ROLLBACK");
    episode_scan(story);
    story->sql->favourite = NULL;
}

static void write_client_statement(Story *story, bool is_write)
{
    SqlDraft *sql = story->sql;
    SqlTable *table = draw_chance(story->draft, 70) ? sql->favourite : story_draw_table(story);
    draft_line(story->draft, "%s",
               is_write ? sql_draw_write(sql, table) : sql_draw_query_statement(sql));
    story->statement_count++;
}

static void write_client(Story *story)
{
    Draft *draft = story->draft;
    int gateway = draw(draft, 1, (int)draft->node_count);
    draft_line(draft, "%s", draw_format(draft, "\nclient gateway=%d pause={1;1;10;50}ms", gateway));
    for (int left = draw(draft, 2, 5); left > 0; left--) {
        if (draw_chance(draft, 55)) {
            write_client_statement(story, draw_chance(draft, 50));
            continue;
        }
        draft_begin(draft, false);
        for (int more = draw(draft, 1, 2); more > 0; more--)
            write_client_statement(story, draw_chance(draft, 40));
        write_client_statement(story, draw_chance(draft, 70));
        draft_end(draft);
    }
}

/* STORY-11 */
void episode_clients(Story *story)
{
    Draft *draft = story->draft;
    SqlDraft *sql = story->sql;
    sql->favourite = story_draw_table(story);
    for (int left = draw(draft, 2, 4); left > 0; left--)
        write_client(story);
    if (sql_wants(sql, FEATURE_INDEXES, 10))
        draft_line(draft, "\nclient pause=10ms\n%s", sql_draw_index(sql, sql->favourite));
    for (int left = 2; left > 0 && story->disturbance_percent > 0; left--)
        story_disturb(story, sql->favourite);
    draft_line(draft, "\ncheck model");
    episode_scan(story);
    sql->favourite = NULL;
}
