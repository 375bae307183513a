#include "fuzz/generate/portable.h"

#include <string.h>

#include "fuzz/generate/generator.h"
#include "fuzz/generate/sql_query.h"
#include "fuzz/generate/sql_schema.h"
#include "fuzz/generate/sql_write.h"
#include "harness/script/case_objects.h"
#include "harness/script/words.h"

enum {
    QUERIES = 400, /* for one schema */
    WRITES = 80,
    STATEMENTS_BETWEEN_SHIFTS = 25,
    ROUNDS = 3,
    TRANSACTIONS_IN_A_ROUND = 24,
    MOST_FEATURES_OF_A_NEED = 5,
};

/*
 * What to do without. Barring a feature spares most of the draws, but one feature leans on another,
 * as a scalar subquery does on LIMIT. So what has one of the phrases is drawn again.
 */
typedef struct Lack {
    const char *need;
    const char *phrases; /* in the generators' own spelling, with | between them */
    SqlFeature features[MOST_FEATURES_OF_A_NEED];
    TypeId type;
} Lack;

#define AGGREGATES FEATURE_GROUPING, FEATURE_DISTINCT_AGGREGATES, FEATURE_RARE_AGGREGATES
#define SUBQUERIES FEATURE_SCALAR_SUBQUERIES, FEATURE_EXISTS, FEATURE_QUANTIFIERS

static const Lack lacks[] = {
    {"boolean", "::bool| bool", .type = TYPE_BOOLEAN},
    {"smallint", "int2", .type = TYPE_SMALLINT},
    {"bigint", "int8", .type = TYPE_BIGINT},
    {"numeric", "numeric|generate_series(0.0", .type = TYPE_NUMERIC},
    {"real", "float4", .type = TYPE_REAL},
    {"double", "float8|percentile_cont", .type = TYPE_DOUBLE},
    {"varchar", "varchar", .type = TYPE_VARCHAR},
    {"char", "bpchar|::char| char", .type = TYPE_CHAR},
    {"bytea", "bytea", .type = TYPE_BYTEA},
    {"date", "::date", .type = TYPE_DATE},
    {"time", "", .type = TYPE_TIME},
    {"timestamp", "", .type = TYPE_TIMESTAMP},
    {"timestamptz", "timestamptz", .type = TYPE_TIMESTAMPTZ},
    {"interval", "interval", .type = TYPE_INTERVAL},
    {"uuid", "uuid", .type = TYPE_UUID},
    {"array", "ARRAY[|[]", .features = {FEATURE_ARRAYS}},
    {"c-collation", "", .features = {FEATURE_EXTREMES, FEATURE_FUNCTIONS, FEATURE_CASTS}},
    {"utf8", "é|日|chr(|unistr(", .features = {0}},
    {"join", " JOIN ",
     .features = {FEATURE_JOINS, FEATURE_OUTER_JOINS, FEATURE_LATERAL, FEATURE_JOINED_WRITES}},
    {"outer-join", "", .features = {FEATURE_OUTER_JOINS}},
    {"lateral", "", .features = {FEATURE_LATERAL}},
    {"aggregate", "GROUP BY|HAVING|count(|sum(|min(|max(|avg(|_agg(", .features = {AGGREGATES}},
    {"grouping-sets", "", .features = {FEATURE_GROUPING_SETS}},
    {"distinct", "", .features = {FEATURE_DISTINCT, FEATURE_DISTINCT_AGGREGATES}},
    {"distinct-on", "", .features = {FEATURE_DISTINCT_ON}},
    {"limit", " LIMIT | OFFSET | FETCH ", .features = {FEATURE_LIMITS}},
    {"values", "(VALUES ", .features = {FEATURE_VALUES}},
    {"subquery", "", .features = {SUBQUERIES}},
    {"set-operation", " UNION ", .features = {FEATURE_SET_OPERATIONS, FEATURE_RECURSION}},
    {"with", "", .features = {FEATURE_COMMON_TABLES, FEATURE_RECURSION, FEATURE_WRITES_IN_WITH}},
    {"recursive", "", .features = {FEATURE_RECURSION}},
    {"window", " OVER (", .features = {FEATURE_WINDOWS}},
    {"set-function", "", .features = {FEATURE_SET_FUNCTIONS, FEATURE_LARGE_TABLES}},
    {"row", "", .features = {0}},
    {"regex", "regexp_| ~ | ~* | !~ | !~* ", .features = {0}},
    {"similar", "SIMILAR TO", .features = {0}},
    {"like", "LIKE ", .features = {0}},
    {"case", "CASE |COALESCE|NULLIF", .features = {FEATURE_CONDITIONALS}},
    {"greatest", "GREATEST|LEAST", .features = {0}},
    {"in-list", " IN (", .features = {0}},
    {"between", " BETWEEN ", .features = {0}},
    {"is-test", "DISTINCT FROM| TRUE)| FALSE)| UNKNOWN)", .features = {0}},
    {"concatenation", "", .features = {0}},
    {"character-code", "to_hex(", .features = {0}},
    {"trim", "lpad(", .features = {0}},
    {"time-zone", "'America/|'Asia/|'Australia/|'EST'", .features = {0}},
    {"fetch-first", " FETCH ", .features = {0}},
    {"nulls-order", " NULLS ", .features = {0}},
    {"aggregate-clauses", "_agg(| FILTER (",
     .features = {FEATURE_DISTINCT_AGGREGATES, FEATURE_FILTERED_AGGREGATES}},
    {"string-agg", "string_agg(", .features = {0}},
    {"array-agg", "array_agg(", .features = {0}},
    {"logical-aggregates", "bool_|every(|bit_and(|bit_or(|bit_xor(", .features = {0}},
    {"statistics", "var_|variance(|stddev|corr(|regr_", .features = {0}},
    {"ordered-set", "WITHIN GROUP", .features = {0}},
    {"window-frame", "ROWS BETWEEN|RANGE BETWEEN|GROUPS BETWEEN", .features = {0}},
    {"ranking", "rank(|ntile(", .features = {0}},
    {"relative-rank", "percent_rank(|cume_dist(", .features = {0}},
    {"window-values", "lag(|lead(|_value(", .features = {0}},
    {"unnest", "unnest(|generate_subscripts(", .features = {0}},
    {"array-text", "string_to_table(", .features = {0}},
    {"regex-arrays", "regexp_matches(|regexp_split_to_table(", .features = {0}},
    {"writable-with", "", .features = {FEATURE_WRITES_IN_WITH}},
    {"analyze", "", .features = {0}},
    {"index", "", .features = {FEATURE_INDEXES}},
    {"view", "", .features = {FEATURE_VIEWS}},
    {"update", "UPDATE " CASE_PREFIX "|DO UPDATE", .features = {0}},
    {"delete", "DELETE FROM", .features = {0}},
    {"insert-select", "", .features = {FEATURE_LARGE_TABLES, FEATURE_JOINED_WRITES}},
    {"returning", "", .features = {FEATURE_RETURNING, FEATURE_WRITES_IN_WITH}},
    {"primary-key", "PRIMARY KEY", .features = {0}},
    {"unique", " UNIQUE", .features = {0}},
    {"not-null", " NOT NULL,| NOT NULL)", .features = {0}},
    {"default", " DEFAULT", .features = {0}},
    {"check", " CHECK (", .features = {0}},
    {"generated", "GENERATED ALWAYS", .features = {0}},
    {"foreign-key", "", .features = {FEATURE_FOREIGN_KEYS}},
    {"upsert", "", .features = {FEATURE_UPSERTS}},
    {"sequence", "", .features = {FEATURE_SEQUENCES}},
    {"transaction", "", .features = {0}},
};

TextList repertoire_needs(Arena *arena)
{
    TextList names = {0};
    for (size_t i = 0; i < COUNT_OF(lacks); i++)
        APPEND(arena, &names, lacks[i].need);
    return names;
}

/* ENGINE-4 */
Repertoire repertoire_without(Arena *arena, TextList lacking)
{
    Repertoire repertoire = {.lacking = lacking, .limits.is_foreign = true};
    SqlLimits *limits = &repertoire.limits;
    for (const Lack *lack = lacks; lack < lacks + COUNT_OF(lacks); lack++) {
        if (!texts_include(lacking, lack->need))
            continue;
        for (Bytes rest = bytes_of_text(lack->phrases); rest.size > 0;)
            APPEND(arena, &repertoire.barred_phrases, bytes_to_text(arena, take_until(&rest, '|')));
        for (size_t i = 0; i < MOST_FEATURES_OF_A_NEED && lack->features[i]; i++)
            limits->is_barred[lack->features[i]] = true;
        limits->lacks_type[lack->type] = lack->type != TYPE_UNKNOWN;
    }
    for (TypeId type = TYPE_BOOLEAN; type <= TYPE_UUID; type++)
        limits->lacks_type[type_array(type)] =
            limits->lacks_type[type] || limits->is_barred[FEATURE_ARRAYS];
    limits->lacks_rows = texts_include(lacking, "row");
    return repertoire;
}

static bool suits(const Repertoire *repertoire, const char *sql)
{
    EACH(phrase, repertoire->barred_phrases) {
        if (strstr(sql, *phrase))
            return false;
    }
    return true;
}

static SqlDraft *write_schema(Draft *draft, const Repertoire *repertoire)
{
    for (size_t start = draft->text.size;; draft->text.size = start) {
        SqlDraft *sql = sql_draft_create(draft);
        sql_keep_within(sql, &repertoire->limits);
        TextList statements = sql_draw_schema(sql);
        EACH(statement, statements)
            draft_line(draft, "\nstatement model\n%s", *statement);
        if (suits(repertoire, buffer_text(&draft->text) + start))
            return sql;
    }
}

static void write_query(SqlDraft *sql, const Repertoire *repertoire)
{
    const char *query = sql_draw_query_statement(sql);
    while (!suits(repertoire, query))
        query = sql_draw_query_statement(sql);
    draft_line(sql->draft, "\nquery model\n%s", query);
}

static void write_queries(Draft *draft, const Repertoire *repertoire)
{
    SqlDraft *sql = write_schema(draft, repertoire);
    for (int i = 1; i <= QUERIES; i++) {
        if (i == QUERIES / 2 &&
            !texts_include(repertoire->lacking, "analyze")) /* for other plans */
            draft_line(draft, "\nstatement model\nANALYZE %s", sql->schema.tables.items[0]->name);
        write_query(sql, repertoire);
        if (i % STATEMENTS_BETWEEN_SHIFTS == 0)
            sql_shift_emphasis(sql);
    }
}

static void write_write(SqlDraft *sql, const Repertoire *repertoire, SqlTable *table)
{
    SqlTable before = *table;
    const char *write = sql_draw_write(sql, table);
    while (!suits(repertoire, write)) {
        *table = before;
        write = sql_draw_write(sql, table);
    }
    draft_line(sql->draft, "\nstatement model\n%s", write);
}

/* Each write is followed by a look at the whole of its table. */
static void write_writes(Draft *draft, const Repertoire *repertoire)
{
    SqlDraft *sql = write_schema(draft, repertoire);
    for (int i = 1; i <= WRITES; i++) {
        SqlTable *table = DRAW_ITEM(draft, sql->schema.tables);
        bool is_block =
            !texts_include(repertoire->lacking, "transaction") && draw_chance(draft, 20);
        if (is_block)
            draft_line(draft, "\nstatement model\nBEGIN");
        for (int left = is_block ? draw(draft, 1, 3) : 1; left > 0; left--)
            write_write(sql, repertoire, table);
        write_query(sql, repertoire);
        if (is_block)
            draft_line(draft, "\nstatement model\n%s", draw_text(draft, "{COMMIT;ROLLBACK}"));
        draft_line(draft, "\nquery model\nSELECT * FROM %s", table->name);
        if (i % STATEMENTS_BETWEEN_SHIFTS == 0)
            sql_shift_emphasis(sql);
    }
}

static void write_rounds(Draft *draft, const Repertoire *repertoire)
{
    const Generator *generator = &append_generator;
    size_t start = draft->text.size;
    Tables tables;
    do {
        draft->text.size = start;
        tables = generator->write_tables(draft, ROUNDS * TRANSACTIONS_IN_A_ROUND);
    } while (!suits(repertoire, buffer_text(&draft->text) + start));
    if (!repertoire->limits.is_barred[FEATURE_INDEXES] && draw_chance(draft, 50))
        draft_statement(draft, "CREATE INDEX %si ON %s%s (%s)", CASE_PREFIX, CASE_PREFIX,
                        generator->table, DRAW_ITEM(draft, generator->index_keys));

    for (int round = 0; round < ROUNDS; round++) {
        int client_count = draw(draft, 2, 4);
        for (int i = 0; i < TRANSACTIONS_IN_A_ROUND; i++) {
            if (i % (TRANSACTIONS_IN_A_ROUND / client_count) == 0)
                draft_line(draft, "\nclient");
            generator->write_transaction(draft, tables.state);
        }
        draft_line(draft, "\ncheck %s", generator->check);
    }
}

typedef struct PortableWorkload {
    const char *name;
    int weight;
    const char *group; /* the level and the clause of its case */
    const char *needs;
    void (*write)(Draft *draft, const Repertoire *repertoire);
} PortableWorkload;

static const PortableWorkload workloads[] = {
    {"queries", 6, "queries spec=ENGINE-6", "", write_queries},
    {"writes", 2, "writes spec=ENGINE-6", "", write_writes},
    {"append", 2, "isolation spec=ENGINE-12",
     "transaction update returning primary-key insert-select subquery between concatenation",
     write_rounds},
};

const char *repertoire_obstacle(Arena *arena, const Repertoire *repertoire, const char *workload)
{
    TextList names = {0};
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        APPEND(arena, &names, workloads[i].name);
    size_t position = word_position(bytes_of_text(workload), names);
    if (position == names.count)
        return arena_format(arena, "a target takes %s", names_as_choice(arena, names));
    BytesList needs = split_words(arena, bytes_of_text(workloads[position].needs));
    EACH(need, needs) {
        if (word_position(*need, repertoire->lacking) < repertoire->lacking.count)
            return arena_format(arena, "the target lacks %.*s", BYTES_ARGUMENTS(*need));
    }
    return NULL;
}

/* ENGINE-5 */
Scenario portable_scenario(Arena *arena, const Repertoire *repertoire,
                           const ScenarioOptions *options, uint64_t seed)
{
    const char *wanted =
        options->has_workload ? scenario_workload_names(arena).items[options->workload] : NULL;
    int weights[COUNT_OF(workloads)];
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        bool is_open = wanted ? strcmp(wanted, workloads[i].name) == 0
                              : !repertoire_obstacle(arena, repertoire, workloads[i].name);
        weights[i] = is_open ? workloads[i].weight : 0;
    }
    Draft chooser = draft_start(arena, ~seed); /* so that naming the workload moves no draw */
    const PortableWorkload *workload =
        &workloads[draw_weighted(&chooser, weights, COUNT_OF(weights))];

    Draft draft = draft_start(arena, seed);
    draft.name_prefix = CASE_PREFIX;
    draft_line(&draft, "group %s\ncase generated", workload->group);
    workload->write(&draft, repertoire);
    return (Scenario){seed, workload->name, .text = buffer_bytes(&draft.text)};
}
