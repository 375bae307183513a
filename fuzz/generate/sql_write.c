#include "fuzz/generate/sql_write.h"

#include "fuzz/generate/sql_from.h"
#include "fuzz/generate/sql_query.h"
#include "fuzz/generate/sql_value.h"

enum {
    MOST_SELECTED_ROWS = 6,
    MOST_JOINED_ROWS = 2500,
};

static const char *target_of(SqlDraft *sql, const SqlTable *table)
{
    TextList names = {0};
    EACH(column, table->columns) {
        if (!column->is_generated)
            APPEND(sql->arena, &names, column->name);
    }
    if (names.count == table->columns.count)
        return table->name;
    return SQL_FORMAT(sql, "%s (%s)", table->name, sql_list(sql, names));
}

/* Gives the number of the first. */
static int take_rows(SqlTable *table, int rows)
{
    table->rows += rows;
    table->next_row += rows;
    return table->next_row - rows;
}

static int run_length(const SqlColumn *column, int rows)
{
    return MAX(1, (rows + column->ranks - 1) / column->ranks);
}

/* For the row of that number, among so many. */
static const char *draw_cell(SqlDraft *sql, const SqlColumn *column, int row, int rows)
{
    if (column->spread == SPREAD_UNIQUE)
        return sql_literal_of_rank(sql, column->type, row);
    if (draw_chance(sql->draft, column->null_percent))
        return "NULL";
    int rank = draw(sql->draft, 0, column->ranks - 1);
    if (column->spread == SPREAD_RUNS)
        rank = row / run_length(column, rows) % column->ranks;
    else if (column->spread == SPREAD_SKEWED && draw_chance(sql->draft, 75))
        rank = column->ranks / 2;
    return column->is_plain ? sql_literal_of_rank(sql, column->type, rank)
                            : sql_draw_literal_near(sql, column->type, rank);
}

static const char *draw_values_insert(SqlDraft *sql, const SqlTable *table, int first, int rows)
{
    TextList tuples = {0};
    for (int row = first; row < first + rows; row++) {
        TextList cells = {0};
        EACH(column, table->columns) {
            if (column->has_default && draw_chance(sql->draft, 25))
                APPEND(sql->arena, &cells, "DEFAULT");
            else if (!column->is_generated)
                APPEND(sql->arena, &cells, draw_cell(sql, column, row, rows));
        }
        APPEND(sql->arena, &tuples, SQL_FORMAT(sql, "(%s)", sql_list(sql, cells)));
    }
    return SQL_FORMAT(sql, "INSERT INTO %s VALUES %s", target_of(sql, table),
                      sql_list(sql, tuples));
}

const char *sql_draw_listed_insert(SqlDraft *sql, SqlTable *table, int rows)
{
    return draw_values_insert(sql, table, take_rows(table, rows), rows);
}

/* The same for the row whose number is `n`. */
static const char *draw_computed_cell(SqlDraft *sql, const SqlColumn *column, int rows)
{
    const char *rank = "n";
    if (column->spread == SPREAD_UNIFORM)
        rank = draw_format(sql->draft, "n{; * 7; * n / 3} %% %d", column->ranks);
    else if (column->spread == SPREAD_SKEWED)
        rank = draw_format(sql->draft, "(n %% {4;9} = 0)::int * n %% %d", column->ranks);
    else if (column->spread == SPREAD_RUNS)
        rank = SQL_FORMAT(sql, "n / %d %% %d", run_length(column, rows), column->ranks);
    const char *value = sql_expression_of_rank(sql, column->type, rank);
    if (column->null_percent == 0)
        return value;
    return SQL_FORMAT(sql, "CASE WHEN n %% %d > 0 THEN %s END", 1 + 100 / column->null_percent,
                      value);
}

const char *sql_draw_series_insert(SqlDraft *sql, SqlTable *table, int rows)
{
    int first = take_rows(table, rows);
    TextList cells = {0};
    EACH(column, table->columns) {
        if (!column->is_generated)
            APPEND(sql->arena, &cells, draw_computed_cell(sql, column, rows));
    }
    return SQL_FORMAT(sql, "INSERT INTO %s SELECT %s FROM generate_series(%d, %d) n",
                      target_of(sql, table), sql_list(sql, cells), first, first + rows - 1);
}

static bool takes_any_value(const SqlColumn *column)
{
    return column->spread != SPREAD_UNIQUE && !column->is_plain && !column->is_generated;
}

/* The rows of a query are numbered in a total order, to give them keys. */
static const char *draw_query_insert(SqlDraft *sql, SqlTable *table)
{
    SqlRequest request = {0};
    TextList cells = {0};
    EACH(column, table->columns) {
        if (takes_any_value(column) && sql_type_is_exact(column->type)) {
            const char *name = sql_column_name(sql, request.types.count);
            APPEND(sql->arena, &request.types, column->type);
            APPEND(sql->arena, &cells,
                   column->null_percent > 0
                       ? name
                       : SQL_FORMAT(sql, "COALESCE(%s, %s)", name,
                                    sql_literal_of_rank(sql, column->type, 0)));
        } else if (!column->is_generated) {
            APPEND(sql->arena, &cells, draw_computed_cell(sql, column, MOST_SELECTED_ROWS));
        }
    }
    SqlQuery query = sql_draw_query(sql, request);
    const char *names = sql_column_names(sql, query.types.count);
    int first = take_rows(table, MOST_SELECTED_ROWS);
    return SQL_FORMAT(sql,
                      "INSERT INTO %s SELECT %s FROM (SELECT *, %d + row_number() OVER (ORDER BY "
                      "%s)::int AS n FROM (%s) y(%s)) z WHERE n < %d",
                      target_of(sql, table), sql_list(sql, cells), first - 1, names, query.text,
                      names, first + MOST_SELECTED_ROWS);
}

/* Moves keys to numbers that no row has had, and so keeps them apart. */
static const char *draw_new_key(SqlDraft *sql, SqlTable *table, const SqlColumn *column,
                                const char *alias)
{
    if (type_category(column->type) != CATEGORY_NUMBER || table->next_row > 1000)
        return sql_literal_of_rank(sql, column->type, table->next_row++);
    int shift = table->next_row;
    table->next_row *= 2;
    return SQL_FORMAT(sql, "%s.%s + %d", alias, column->name, shift);
}

static const char *draw_assigned_value(SqlDraft *sql, SqlTable *table, const SqlColumn *column,
                                       const SqlScope *scope, const char *alias)
{
    if (column->is_generated)
        return "DEFAULT";
    if (column->spread == SPREAD_UNIQUE)
        return draw_new_key(sql, table, column, alias);
    if (!takes_any_value(column) || draw_chance(sql->draft, 35))
        return draw_cell(sql, column, draw(sql->draft, 0, column->ranks), column->ranks);
    return sql_draw_expression(sql, scope, column->type, draw(sql->draft, 0, 2));
}

static const char *draw_assignments(SqlDraft *sql, SqlTable *table, const SqlScope *scope,
                                    const char *alias)
{
    size_t count = table->columns.count;
    size_t first = (size_t)draw(sql->draft, 0, (int)count - 1);
    if (table->columns.items[first].spread == SPREAD_UNIQUE && draw_chance(sql->draft, 70))
        first++;
    TextList names = {0};
    TextList values = {0};
    do {
        const SqlColumn *column = &table->columns.items[(first + names.count) % count];
        APPEND(sql->arena, &names, column->name);
        APPEND(sql->arena, &values, draw_assigned_value(sql, table, column, scope, alias));
    } while (names.count < count && draw_chance(sql->draft, 25));

    if (names.count > 1 && draw_chance(sql->draft, 30))
        return SQL_FORMAT(sql, "(%s) = (%s)", sql_list(sql, names), sql_list(sql, values));
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = SQL_FORMAT(sql, "%s = %s", names.items[i], values.items[i]);
    return sql_list(sql, names);
}

/* Its rows have numbers that are likely taken. */
static const char *draw_upsert(SqlDraft *sql, SqlTable *table, const SqlScope *scope)
{
    int rows = draw(sql->draft, 1, 4);
    int first = draw(sql->draft, 0, table->next_row);
    table->rows += rows / 2;
    table->next_row = MAX(table->next_row, first + rows);
    const char *insert = draw_values_insert(sql, table, first, rows);
    const SqlIndex *arbiter = &DRAW_ITEM(sql->draft, table->indexes);
    if (!arbiter->is_unique || draw_chance(sql->draft, 25))
        return SQL_FORMAT(sql, "%s ON CONFLICT DO NOTHING", insert);

    SqlScope excluded = sql_scope_of_table(sql, table, "excluded", NULL);
    SqlScope both = sql_scope_of_both(sql, scope, &excluded);
    both.rows = rows;
    const char *assignments = draw_assignments(sql, table, &both, table->name);
    const char *condition = draw_chance(sql->draft, 30)
                                ? SQL_FORMAT(sql, " WHERE %s", sql_draw_condition(sql, &both))
                                : "";
    return SQL_FORMAT(sql, "%s ON CONFLICT (%s) DO UPDATE SET %s%s", insert,
                      sql_list(sql, arbiter->columns), assignments, condition);
}

static const char *draw_insert(SqlDraft *sql, SqlTable *table, const SqlScope *scope)
{
    if (table->indexes.count > 0 && sql_wants(sql, FEATURE_UPSERTS, 25))
        return draw_upsert(sql, table, scope);
    if (sql_wants(sql, FEATURE_JOINED_WRITES, 15))
        return draw_query_insert(sql, table);
    return sql_draw_listed_insert(sql, table, draw(sql->draft, 1, 4));
}

/* The rows that an UPDATE or a DELETE takes. */
typedef struct Reach {
    const char *source; /* after FROM or USING, or NULL */
    const char *condition;
    SqlScope scope; /* has the source's columns only if no row can match twice */
} Reach;

static const char *draw_key_match(SqlDraft *sql, const SqlScope *target, const SqlScope *source)
{
    Buffer match = {.arena = sql->arena};
    EACH(key, source->identity)
        buffer_format(&match, "%s%s = %s", match.size > 0 ? " AND " : "", key->text,
                      sql_draw_expression(sql, target, key->type, 0));
    return buffer_text(&match);
}

static Reach draw_reach(SqlDraft *sql, const SqlScope *target)
{
    Reach reach = {.scope = *target};
    SqlTable *other = DRAW_ITEM(sql->draft, sql->schema.tables);
    if (target->rows * other->rows > MOST_JOINED_ROWS ||
        !sql_wants(sql, FEATURE_JOINED_WRITES, 20)) {
        reach.condition = sql_draw_condition(sql, target);
        return reach;
    }
    SqlSource source = sql_source_of_table(sql, other, NULL);
    reach.source = source.text;
    if (other->has_primary_key && draw_chance(sql->draft, 60)) {
        reach.condition = draw_key_match(sql, target, &source.scope);
        reach.scope = sql_scope_of_both(sql, target, &source.scope);
        reach.scope.rows = target->rows;
    } else {
        reach.condition = sql_draw_link(sql, target, &source.scope);
    }
    return reach;
}

static const char *draw_update(SqlDraft *sql, SqlTable *table, const SqlScope *scope)
{
    Reach reach = draw_reach(sql, scope);
    const char *assignments = draw_assignments(sql, table, &reach.scope, table->name);
    return SQL_FORMAT(sql, "UPDATE %s SET %s%s%s WHERE %s", table->name, assignments,
                      reach.source ? " FROM " : "", reach.source ? reach.source : "",
                      reach.condition);
}

/* It takes few rows, or later queries would find none. */
static const char *draw_delete(SqlDraft *sql, const SqlTable *table, const SqlScope *scope)
{
    Reach reach = draw_reach(sql, scope);
    SqlTerm narrow = LAST(scope->identity);
    return SQL_FORMAT(sql, "DELETE FROM %s%s%s WHERE %s AND %s = %s", table->name,
                      reach.source ? " USING " : "", reach.source ? reach.source : "",
                      reach.condition, narrow.text, sql_draw_literal_for(sql, narrow));
}

static const char *draw_bare_write(SqlDraft *sql, SqlTable *table, const SqlScope *scope)
{
    APPEND(sql->arena, &sql->statement.tables_used, table);
    int kind = draw(sql->draft, 1, 10);
    if (kind <= 4)
        return draw_insert(sql, table, scope);
    return kind <= 8 ? draw_update(sql, table, scope) : draw_delete(sql, table, scope);
}

/* STORY-6 */
const char *sql_draw_started_write(SqlDraft *sql, SqlTable *table)
{
    SqlScope scope = sql_scope_of_table(sql, table, table->name, NULL);
    const char *write = draw_bare_write(sql, table, &scope);
    bool is_within_with = sql_wants(sql, FEATURE_WRITES_IN_WITH, 8);
    if (!is_within_with && !sql_wants(sql, FEATURE_RETURNING, 30))
        return write;

    SqlTermList returned = {0};
    TypeIdList types = {0};
    do {
        APPEND(sql->arena, &returned, sql_draw_operand(sql, &scope, TYPE_UNKNOWN));
        APPEND(sql->arena, &types, LAST(returned).type);
    } while (draw_chance(sql->draft, 45));
    write = SQL_FORMAT(sql, "%s RETURNING %s", write, sql_term_list(sql, returned));
    if (!is_within_with)
        return write;

    APPEND(sql->arena, &sql->statement.common_tables,
           sql_table_of_result(sql, "w0", types, scope.rows));
    SqlTable *other = DRAW_ITEM(sql->draft, sql->schema.tables);
    const char *rest =
        other != table && draw_chance(sql->draft, 30)
            ? draw_query_insert(sql, other)
            : SQL_FORMAT(sql, "SELECT * FROM (%s) y", sql_draw_query(sql, (SqlRequest){0}).text);
    return SQL_FORMAT(sql, "WITH w0(%s) AS (%s) %s", sql_column_names(sql, types.count), write,
                      rest);
}

const char *sql_draw_write(SqlDraft *sql, SqlTable *table)
{
    sql_start_statement(sql, true);
    return sql_draw_started_write(sql, table);
}
