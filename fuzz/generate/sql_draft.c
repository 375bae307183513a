#include "fuzz/generate/sql_draft.h"

#include <string.h>

enum {
    HIGHEST_PERCENT = 85, /* however much a feature is stressed */
    EXACT_PERCENT = 40,
};

static void draw_features(SqlDraft *sql, SqlFeature first, SqlFeature end)
{
    static const int factors[] = {0, 0, 0, 0, 0, 1, 1, 1, 3, 3};
    for (SqlFeature feature = first; feature < end; feature++)
        sql->emphasis[feature] = DRAW_FROM(sql->draft, factors);
}

/* Few types in one scenario, so that columns can be compared with each other. */
static void draw_types(SqlDraft *sql)
{
    for (TypeId type = TYPE_BOOLEAN; type <= TYPE_UUID_ARRAY; type++) {
        bool is_integer = type == TYPE_SMALLINT || type == TYPE_BIGINT;
        bool is_common = is_integer || type == TYPE_TEXT || type == TYPE_NUMERIC;
        int percent = is_common ? 60 : type_is_array(type) ? 2 : 14;
        sql->type_weights[type] = draw_chance(sql->draft, percent) ? 2 + is_integer : 0;
    }
    sql->type_weights[TYPE_INTEGER] = 5;
}

/* STORY-1 */
SqlDraft *sql_draft_create(Draft *draft)
{
    static const int rank_counts[] = {2, 3, 4, 6, 6, 10};
    SqlDraft *sql = NEW(draft->text.arena, SqlDraft);
    *sql = (SqlDraft){.draft = draft, .arena = draft->text.arena};
    sql->emphasis[FEATURE_BASIC] = 1;
    sql->ranks = DRAW_FROM(draft, rank_counts);
    draw_features(sql, FEATURE_BASIC + 1, FEATURE_COUNT);
    sql->emphasis[FEATURE_INDEXES] += draw_chance(draft, 60);
    sql->emphasis[FEATURE_NULLS] += draw_chance(draft, 60);
    draw_types(sql);
    return sql;
}

void sql_keep_within(SqlDraft *sql, const SqlLimits *limits)
{
    sql->limits = *limits;
    for (TypeId type = TYPE_BOOLEAN; type < TYPE_ID_COUNT; type++)
        sql->type_weights[type] *= !limits->lacks_type[type];
}

void sql_shift_emphasis(SqlDraft *sql)
{
    draw_features(sql, FIRST_STATEMENT_FEATURE, FEATURE_COUNT);
}

bool sql_allows(const SqlDraft *sql, SqlFeature feature)
{
    return sql_weigh(sql, feature, 1) > 0;
}

int sql_weigh(const SqlDraft *sql, SqlFeature feature, int weight)
{
    return sql->limits.is_barred[feature] ? 0 : weight * sql->emphasis[feature];
}

bool sql_wants(SqlDraft *sql, SqlFeature feature, int percent)
{
    return draw_chance(sql->draft, MIN(sql_weigh(sql, feature, percent), HIGHEST_PERCENT));
}

bool sql_affords(SqlDraft *sql, SqlFeature feature, int percent)
{
    bool is_taken = sql->statement.fuel > 0 && sql_wants(sql, feature, percent);
    sql->statement.fuel -= is_taken;
    return is_taken;
}

void sql_start_statement(SqlDraft *sql, bool must_be_exact)
{
    static const int fuel_weights[] = {10, 45, 25, 10, 5, 2, 1, 1, 0, 0, 0, 0, 1};
    sql->statement = (SqlStatement){0};
    sql->statement.fuel = (int)draw_weighted(sql->draft, fuel_weights, COUNT_OF(fuel_weights));
    sql->statement.is_exact = must_be_exact || draw_chance(sql->draft, EXACT_PERCENT);
}

const char *sql_new_name(SqlDraft *sql, const char *prefix)
{
    return SQL_FORMAT(sql, "%s%s%d", sql->draft->name_prefix, prefix, ++sql->name_count);
}

const char *sql_new_alias(SqlDraft *sql, const char *prefix)
{
    return SQL_FORMAT(sql, "%s%d", prefix, ++sql->statement.alias_count);
}

const char *sql_column_name(const SqlDraft *sql, size_t position)
{
    if (position > 'z' - 'a')
        return SQL_FORMAT(sql, "z%zu", position);
    return SQL_FORMAT(sql, "%c", (char)('a' + position));
}

const char *sql_column_names(const SqlDraft *sql, size_t count)
{
    TextList names = {0};
    for (size_t i = 0; i < count; i++)
        APPEND(sql->arena, &names, sql_column_name(sql, i));
    return sql_list(sql, names);
}

SqlColumn *sql_find_column(const SqlTable *table, const char *name)
{
    EACH(column, table->columns) {
        if (strcmp(column->name, name) == 0)
            return column;
    }
    return NULL;
}

SqlTable *sql_table_of_result(SqlDraft *sql, const char *name, TypeIdList types, int rows)
{
    SqlTable *table = NEW(sql->arena, SqlTable);
    *table = (SqlTable){.name = name, .rows = rows};
    for (size_t i = 0; i < types.count; i++)
        APPEND(sql->arena, &table->columns,
               {.name = sql_column_name(sql, i), .type = types.items[i], .ranks = sql->ranks});
    return table;
}

const char *sql_list(const SqlDraft *sql, TextList items)
{
    Buffer list = {.arena = sql->arena};
    EACH(item, items)
        buffer_format(&list, "%s%s", item > items.items ? ", " : "", *item);
    return buffer_text(&list);
}

const char *sql_term_list(const SqlDraft *sql, SqlTermList terms)
{
    TextList texts = {0};
    EACH(term, terms)
        APPEND(sql->arena, &texts, term->text);
    return sql_list(sql, texts);
}
