/* The workloads that are stories. They differ in how often each episode comes. */
#include "fuzz/generate/sql_corner.h"
#include "fuzz/generate/sql_schema.h"
#include "fuzz/generate/story.h"
#include "fuzz/generate/workload.h"

enum {
    STATEMENTS_IN_CHAPTER = 25, /* after which other features are stressed */
    WEIGHT_OF_STAPLE = 40,      /* from which an episode is never left out */
    FINALE_PERCENT = 15,        /* for each episode that is too costly to come twice */
    FEWEST_DIALOGUES = 6,
    MOST_DIALOGUES = 40,
};

typedef enum Genre {
    GENRE_QUERIES,
    GENRE_WRITES,
    GENRE_SCHEMA,
    GENRE_MOVEMENT,
    GENRE_MIXED,
    GENRE_LANGUAGE,
    GENRE_COUNT,
} Genre;

/* clang-format off */
static const struct {
    Episode *tell;
    int weights[GENRE_COUNT];
} episodes[] = {
    /*                       queries writes schema movement mixed  language */
    {episode_query,         {200,   30,    15,    30,    30,    60}},
    {episode_scan,          {0,     5,     0,     50,    5,     0}},
    {episode_shuffle,       {15,    2,     0,     40,    5,     0}},
    {episode_write,         {2,     50,    4,     10,    10,    4}},
    {episode_transaction,   {0,     12,    4,     2,     3,     0}},
    {episode_schema_change, {0,     1,     4,     0,     3,     2}},
    {episode_habits,        {1,     3,     40,    0,     5,     0}},
    {episode_snapshot,      {0,     4,     2,     1,     2,     0}},
    {episode_open_write,    {0,     8,     0,     6,     3,     0}},
    {episode_analyze,       {1,     1,     2,     1,     1,     0}},
    {episode_explain,       {1,     0,     1,     0,     1,     6}},
    {episode_setting,       {8,     3,     2,     4,     3,     2}},
    {episode_timeout,       {0,     1,     0,     4,     1,     0}},
    {episode_knob,          {4,     2,     1,     4,     2,     0}},
    {episode_placement,     {1,     2,     1,     6,     3,     0}},
    {episode_clients,       {0,     0,     0,     0,     8,     0}},
    {episode_corner,        {0,     1,     2,     0,     1,     60}},
};

static const struct {
    int statement_count; /* about, at most */
    int disturbance_percents[4];
    int strain_percent; /* the chance of each of the strains */
} genres[GENRE_COUNT] = {
    [GENRE_QUERIES] =  {300, {0, 0, 2, 5},     25},
    [GENRE_WRITES] =   {120, {0, 5, 5, 15},    20},
    [GENRE_SCHEMA] =   {200, {0, 0, 0, 10},    5},
    [GENRE_MOVEMENT] = {100, {20, 30, 50, 70}, 55},
    [GENRE_MIXED] =    {120, {0, 5, 10, 20},   20},
    [GENRE_LANGUAGE] = {500, {0, 0, 0, 0},     5},
};

/* Buffers fill, scans resume and rows are routed only if small tables are made to seem large. */
static const char *const strains[] = {
    "knob batch-rows {1;1;2}\nknob channel-depth 1",
    "knob scan-page-rows {1;2;3}",
    "statement ok\nSET {distsql_exchange = hash;distsql_planner = classic}",
};
/* clang-format on */

/* Many short runs meet more kinds of fault than a long one. */
static const int cost_of_faults[] = {[FAULTS_NONE] = 1, [FAULTS_LIGHT] = 2, [FAULTS_HEAVY] = 12};

/* STORY-10 */
static void draw_oracles(Draft *draft)
{
    draft_cluster_argument(draft,
                           draw_text(draft, "oracles=(model{;, fresh;, fresh}{;;;;;, placement}"
                                            "{;;;;;, plans}{;;;;;;;, partitions})"));
}

static void start_story(Story *story, Draft *draft, Genre genre)
{
    *story = (Story){.draft = draft,
                     .sql = sql_draft_create(draft),
                     .disturbance_weights = {9, 1, 2, 2, 1, 3, 2}};
    int disturbance_percent = DRAW_FROM(draft, genres[genre].disturbance_percents);
    story->disturbance_percent = draft->bars_faults ? 0 : disturbance_percent;
    draw_emphasis(draft, story->disturbance_weights, DISTURBANCE_COUNT);
    draw_oracles(draft);

    for (size_t i = 0; i < COUNT_OF(strains); i++) {
        if (draw_chance(draft, genres[genre].strain_percent))
            draft_line(draft, "\n%s", draw_text(draft, strains[i]));
    }
    if (genre == GENRE_MOVEMENT && draw_chance(draft, 60))
        story->sql->emphasis[FEATURE_LARGE_TABLES] = 7;
    story_say_all(story, sql_draw_schema(story->sql));
    if (draw_chance(draft, 40))
        story_say(story, NULL, "ANALYZE");
}

static void tell_story(Draft *draft, Genre genre)
{
    Story story;
    start_story(&story, draft, genre);
    int weights[COUNT_OF(episodes)];
    for (size_t i = 0; i < COUNT_OF(episodes); i++)
        weights[i] = episodes[i].weights[genre];
    draw_emphasis(draft, weights, COUNT_OF(weights));
    for (size_t i = 0; i < COUNT_OF(episodes); i++) {
        if (episodes[i].weights[genre] >= WEIGHT_OF_STAPLE)
            weights[i] = MAX(weights[i], episodes[i].weights[genre]);
    }

    int length = draw(draft, genres[genre].statement_count / 2, genres[genre].statement_count);
    length = story.statement_count + length / cost_of_faults[draft->faults];
    for (int chapter_end = 0; story.statement_count < length;) {
        if (story.statement_count >= chapter_end) {
            chapter_end = story.statement_count + STATEMENTS_IN_CHAPTER;
            sql_shift_emphasis(story.sql);
        }
        episodes[draw_weighted(draft, weights, COUNT_OF(weights))].tell(&story);
    }
    if (genre == GENRE_WRITES && draw_chance(draft, FINALE_PERCENT))
        episode_bulk(&story);
    if (genre == GENRE_WRITES && draw_chance(draft, FINALE_PERCENT))
        episode_idle(&story);
    if (genre == GENRE_MIXED)
        episode_clients(&story);
    EACH(table, story.sql->schema.tables)
        story_say(&story, NULL, SQL_FORMAT(story.sql, "SELECT * FROM %s", (*table)->name));
    if (genre == GENRE_SCHEMA && draw_chance(draft, FINALE_PERCENT))
        episode_catalog_dialogue(&story);
    if (genre == GENRE_LANGUAGE)
        story_say_all(&story, sql_draw_last_corner(story.sql, story_draw_table(&story)));
}

/* A statement costs more with each node and each fault, and most bugs of plans need neither. */
static void shape_cluster(Draft *draft)
{
    static const int node_weights[] = {0, 2, 12, 50, 18, 14, 2, 2};
    static const int fault_weights[] = {[FAULTS_NONE] = 5, [FAULTS_LIGHT] = 4, [FAULTS_HEAVY] = 1};
    draft->node_count = (uint32_t)draw_weighted(draft, node_weights, COUNT_OF(node_weights));
    draft->faults = (FaultLevel)draw_weighted(draft, fault_weights, COUNT_OF(fault_weights));
}

static void shape_small_cluster(Draft *draft)
{
    draft->node_count = draw_chance(draft, 80) ? 1 : 2;
    draft->faults = draw_chance(draft, 90) ? FAULTS_NONE : FAULTS_LIGHT;
}

static void write_queries(Draft *draft)
{
    tell_story(draft, GENRE_QUERIES);
}

static void write_writes(Draft *draft)
{
    tell_story(draft, GENRE_WRITES);
}

static void write_schema(Draft *draft)
{
    tell_story(draft, GENRE_SCHEMA);
}

static void write_movement(Draft *draft)
{
    tell_story(draft, GENRE_MOVEMENT);
}

static void write_mixed(Draft *draft)
{
    tell_story(draft, GENRE_MIXED);
}

static void write_language(Draft *draft)
{
    tell_story(draft, GENRE_LANGUAGE);
}

/* STORY-14 */
static void write_protocol(Draft *draft)
{
    Story story;
    start_story(&story, draft, GENRE_MIXED);
    story.disturbance_percent *= 3; /* a dialogue is many statements */
    story.disturbance_weights[DISTURBANCE_CANCEL] = 0;
    story.disturbance_weights[DISTURBANCE_LOSS] += 4;
    int count = draw(draft, MOST_DIALOGUES / 2, MOST_DIALOGUES);
    for (int left = MAX(count / cost_of_faults[draft->faults], FEWEST_DIALOGUES); left > 0;
         left--) {
        if (draw_chance(draft, 15))
            (draw_chance(draft, 50) ? episode_knob : episode_placement)(&story);
        sql_shift_emphasis(story.sql);
        episode_dialogue(&story);
    }
}

const Workload queries_scenarios = {"queries", 22, shape_cluster, write_queries};
const Workload writes_scenarios = {"writes", 6, shape_cluster, write_writes};
const Workload schema_scenarios = {"schema", 10, shape_cluster, write_schema};
const Workload movement_scenarios = {"movement", 13, shape_cluster, write_movement};
const Workload mixed_scenarios = {"mixed", 4, shape_cluster, write_mixed};
const Workload protocol_scenarios = {"protocol", 3, shape_cluster, write_protocol};
const Workload language_scenarios = {"language", 3, shape_small_cluster, write_language};
