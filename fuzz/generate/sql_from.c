#include "fuzz/generate/sql_from.h"

#include <string.h>

#include "fuzz/generate/sql_call.h"
#include "fuzz/generate/sql_query.h"
#include "fuzz/generate/sql_value.h"

enum {
    MOST_WORK = 2500, /* in rows that the model's nested loops go through */
    ROWS_OF_SET_CALL = 4,
};

SqlSource sql_source_of_table(SqlDraft *sql, SqlTable *table, const SqlScope *outer)
{
    EACH(stored, sql->schema.tables) {
        if (*stored == table)
            APPEND(sql->arena, &sql->statement.tables_used, table);
    }
    const char *alias = sql_new_alias(sql, "x");
    return (SqlSource){.text = SQL_FORMAT(sql, "%s %s", table->name, alias),
                       .scope = sql_scope_of_table(sql, table, alias, outer)};
}

/* `text` gives rows of those types. */
static SqlSource source_of_result(SqlDraft *sql, const char *text, TypeIdList types, int rows,
                                  const SqlScope *outer)
{
    const char *alias = sql_new_alias(sql, "x");
    const SqlTable *table = sql_table_of_result(sql, alias, types, rows);
    return (SqlSource){
        .text = SQL_FORMAT(sql, "%s %s(%s)", text, alias, sql_column_names(sql, types.count)),
        .scope = sql_scope_of_table(sql, table, alias, outer)};
}

static SqlSource draw_values(SqlDraft *sql, const SqlScope *outer)
{
    SqlScope empty = {.rows = 1, .outer = outer};
    TypeIdList types = {0};
    for (int left = draw(sql->draft, 1, 2); left > 0; left--)
        APPEND(sql->arena, &types, sql_draw_type(sql));
    TextList rows = {0};
    for (int left = draw(sql->draft, 1, 4); left > 0; left--) {
        TextList row = {0};
        EACH(type, types) {
            int depth = draw_chance(sql->draft, 30);
            APPEND(sql->arena, &row, sql_draw_expression(sql, &empty, *type, depth));
        }
        APPEND(sql->arena, &rows, SQL_FORMAT(sql, "(%s)", sql_list(sql, row)));
    }
    const char *text = SQL_FORMAT(sql, "(VALUES %s)", sql_list(sql, rows));
    return source_of_result(sql, text, types, (int)rows.count, outer);
}

static SqlSource draw_set_calls(SqlDraft *sql, const SqlScope *beside, const SqlScope *outer)
{
    SqlScope scope = beside ? *beside : (SqlScope){.rows = 1, .outer = outer};
    scope.bars_subqueries = true;
    SqlTermList calls = {0};
    TypeIdList types = {0};
    do {
        APPEND(sql->arena, &calls, sql_draw_set_call(sql, &scope));
        APPEND(sql->arena, &types, LAST(calls).type);
    } while (draw_chance(sql->draft, 10));

    const char *text = sql_term_list(sql, calls);
    if (calls.count > 1)
        text = SQL_FORMAT(sql, "ROWS FROM (%s)", text);
    if (draw_chance(sql->draft, 25)) {
        text = SQL_FORMAT(sql, "%s WITH ORDINALITY", text);
        APPEND(sql->arena, &types, TYPE_BIGINT);
    }
    return source_of_result(sql, text, types, ROWS_OF_SET_CALL, outer);
}

static SqlSource draw_derived_table(SqlDraft *sql, const SqlScope *seen, const char *keyword,
                                    const SqlScope *outer)
{
    SqlQuery query = sql_draw_query(sql, (SqlRequest){.outer = seen});
    const char *text = SQL_FORMAT(sql, "%s(%s)", keyword, query.text);
    return source_of_result(sql, text, query.types, query.rows, outer);
}

/* NULL if those that it draws are too large to be read so many times. */
static SqlTable *draw_table(SqlDraft *sql, int64_t times)
{
    for (int tries = 4; tries > 0; tries--) {
        SqlTableList tables = sql->schema.tables;
        if (sql->statement.common_tables.count > 0 && draw_chance(sql->draft, 70))
            tables = sql->statement.common_tables;
        else if (sql->schema.views.count > 0 && draw_chance(sql->draft, 15))
            tables = sql->schema.views;
        SqlTable *table = DRAW_ITEM(sql->draft, tables);
        if (sql->favourite && sql->statement.tables_used.count == 0)
            table = sql->favourite;
        bool is_dull = table->rows == 0 && tries > 3;
        if (!is_dull && (times == 1 || times * table->rows <= MOST_WORK))
            return table;
    }
    return NULL;
}

/* `left` is what it will be joined to, or NULL. */
static SqlSource draw_source(SqlDraft *sql, const SqlScope *left, const SqlScope *outer)
{
    if (sql_affords(sql, FEATURE_DERIVED_TABLES, 25))
        return draw_derived_table(sql, outer, "", outer);
    if (sql_wants(sql, FEATURE_SET_FUNCTIONS, 3))
        return draw_set_calls(sql, NULL, outer);
    SqlTable *table = draw_table(sql, sql_scope_work(left ? left : outer));
    if (!table || sql_wants(sql, FEATURE_VALUES, outer ? 8 : 3))
        return draw_values(sql, outer);
    return sql_source_of_table(sql, table, outer);
}

/* A column that both have, with types that compare, or NULL. */
static const char *draw_shared_name(SqlDraft *sql, const SqlScope *left, const SqlScope *right)
{
    const SqlTerm *drawn = &DRAW_ITEM(sql->draft, left->terms);
    EACH(term, right->terms) {
        if (strcmp(term->name, drawn->name) == 0 && sql_types_compare(term->type, drawn->type))
            return term->name;
    }
    return NULL;
}

static const char *draw_join_condition(SqlDraft *sql, const SqlSource *left, const SqlSource *right,
                                       const SqlScope *both)
{
    const char *shared = draw_shared_name(sql, &left->scope, &right->scope);
    if (shared && !left->is_joined && !right->is_joined && draw_chance(sql->draft, 15))
        return SQL_FORMAT(sql, "USING (%s)", shared);

    Buffer text = {.arena = sql->arena};
    buffer_format(&text, "ON %s", sql_draw_link(sql, &left->scope, &right->scope));
    if (draw_chance(sql->draft, 12))
        buffer_format(&text, " AND %s", sql_draw_link(sql, &left->scope, &right->scope));
    if (draw_chance(sql->draft, 25)) {
        const char *connective = sql_wants(sql, FEATURE_CONNECTIVES, 8) ? "OR" : "AND";
        buffer_format(&text, " %s %s", connective, sql_draw_condition(sql, both));
    }
    return buffer_text(&text);
}

static SqlSource draw_lateral_join(SqlDraft *sql, const SqlSource *left, const SqlScope *outer)
{
    SqlSource right = sql_wants(sql, FEATURE_SET_FUNCTIONS, 25)
                          ? draw_set_calls(sql, &left->scope, outer)
                          : draw_derived_table(sql, &left->scope, "LATERAL ", outer);
    SqlSource join = {.scope = sql_scope_of_both(sql, &left->scope, &right.scope),
                      .is_joined = true};
    const char *kind = sql_wants(sql, FEATURE_OUTER_JOINS, 25) ? "LEFT JOIN" : "JOIN";
    const char *condition =
        draw_chance(sql->draft, 75) ? "true" : sql_draw_condition(sql, &join.scope);
    join.text = SQL_FORMAT(sql, "%s %s %s ON %s", left->text, kind, right.text, condition);
    return join;
}

static SqlSource draw_join(SqlDraft *sql, const SqlSource *left, bool may_nest,
                           const SqlScope *outer)
{
    SqlSource right = draw_source(sql, &left->scope, outer);
    if (may_nest && sql_affords(sql, FEATURE_JOINS, 8)) {
        right = draw_join(sql, &right, false, outer);
        right.text = SQL_FORMAT(sql, "(%s)", right.text);
    }
    SqlSource join = {.scope = sql_scope_of_both(sql, &left->scope, &right.scope),
                      .is_joined = true};
    if (join.scope.rows <= MOST_WORK / 10 && draw_chance(sql->draft, 6)) {
        join.text = SQL_FORMAT(sql, "%s CROSS JOIN %s", left->text, right.text);
        return join;
    }
    const char *kind = sql_wants(sql, FEATURE_OUTER_JOINS, 30) ? "{LEFT;LEFT;RIGHT;FULL} " : "";
    kind = draw_text(sql->draft, kind);
    const char *condition = draw_join_condition(sql, left, &right, &join.scope);
    join.text = SQL_FORMAT(sql, "%s %sJOIN %s %s", left->text, kind, right.text, condition);
    join.scope.rows = MAX(MAX(left->scope.rows, right.scope.rows), join.scope.rows / sql->ranks);
    return join;
}

SqlSource sql_draw_from(SqlDraft *sql, const SqlScope *outer)
{
    SqlSource from = draw_source(sql, NULL, outer);
    while (sql_scope_work(&from.scope) <= MOST_WORK / 4) {
        if (sql_affords(sql, FEATURE_JOINS, 35) || sql_affords(sql, FEATURE_OUTER_JOINS, 15))
            from = draw_join(sql, &from, true, outer);
        else if (sql_affords(sql, FEATURE_LATERAL, 10))
            from = draw_lateral_join(sql, &from, outer);
        else
            break;
    }
    return from;
}
