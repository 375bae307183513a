#include "fuzz/generate/sql_query.h"

#include <string.h>

#include "fuzz/generate/sql_call.h"
#include "fuzz/generate/sql_from.h"
#include "fuzz/generate/sql_value.h"

enum {
    MOST_COLUMNS = 6,
    MOST_ROWS_IN_WINDOWS = 200,
};

/* One SELECT, as its clauses are drawn in the order in which they take effect. */
typedef struct Select {
    SqlRequest request;
    SqlScope scope;       /* for the next clause */
    Buffer clauses;       /* from FROM to HAVING */
    SqlTermList featured; /* the keys and the calls, which are there to be selected */
    SqlTermList outputs;
    bool is_grouped;
    bool has_one_row;
} Select;

/* What a subquery may see of a scope. */
static const SqlScope *columns_of(SqlDraft *sql, const SqlScope *scope)
{
    if (!scope)
        return NULL;
    SqlScope *columns = NEW(sql->arena, SqlScope);
    *columns = (SqlScope){.rows = scope->rows, .outer = scope->outer};
    EACH(term, scope->terms) {
        if (term->name)
            APPEND(sql->arena, &columns->terms, *term);
    }
    return columns;
}

static bool leaves_choice_open(SqlDraft *sql)
{
    return !sql->statement.is_exact && sql_wants(sql, FEATURE_OPEN_CHOICES, 15);
}

static void draw_where(SqlDraft *sql, Select *select)
{
    const SqlScope *outer = select->request.outer;
    const char *keyword = "WHERE";
    if (outer && outer->terms.count > 0 &&
        (sql_wants(sql, FEATURE_CORRELATION, 40) || sql_wants(sql, FEATURE_EXISTS, 10))) {
        buffer_format(&select->clauses, " WHERE %s", sql_draw_link(sql, outer, &select->scope));
        keyword = "AND";
    }
    int percent =
        outer ? 25
              : 35 + sql_weigh(sql, FEATURE_QUANTIFIERS, 6) + sql_weigh(sql, FEATURE_EXISTS, 6);
    for (; draw_chance(sql->draft, percent); percent = 12) {
        buffer_format(&select->clauses, " %s %s", keyword, sql_draw_condition(sql, &select->scope));
        keyword = "AND";
    }
}

static bool reads_any(SqlTerm key, SqlTermList columns)
{
    EACH(column, columns) {
        if (strstr(key.text, column->text))
            return true;
    }
    return false;
}

/* ENGINE-10 */
static bool may_form_sets(const SqlDraft *sql, const SqlScope *scope, SqlTermList keys)
{
    EACH(key, keys) {
        if (sql->limits.is_foreign && !reads_any(*key, scope->terms))
            return false;
    }
    return true;
}

/* Gives the keys, and grouping() where that tells rows apart. */
static SqlTermList draw_group_by(SqlDraft *sql, Select *select)
{
    SqlTermList keys = sql_draw_keys(sql, &select->scope);
    const char *list = sql_term_list(sql, keys);
    if (!sql_wants(sql, FEATURE_GROUPING_SETS, 8) || !may_form_sets(sql, &select->scope, keys)) {
        buffer_format(&select->clauses, " GROUP BY %s", list);
        return keys;
    }
    const char *sets =
        draw_chance(sql->draft, 60)
            ? draw_format(sql->draft, "{ROLLUP;CUBE} (%s)", list)
            : draw_format(sql->draft, "GROUPING SETS ((%s), (%s){;, ()})", list, LAST(keys).text);
    buffer_format(&select->clauses, " GROUP BY %s", sets);
    APPEND(sql->arena, &keys,
           {.text = SQL_FORMAT(sql, "grouping(%s)", list), .type = TYPE_INTEGER});
    return keys;
}

static void draw_grouping(SqlDraft *sql, Select *select)
{
    static const int aggregate_counts[] = {0, 1, 1, 2, 2, 2, 3, 3, 4, 5};
    const SqlRequest *request = &select->request;
    SqlScope grouped = {.rows = 1, .outer = request->outer};
    select->is_grouped = true;
    select->has_one_row = draw_chance(sql->draft, request->wants_one_row ? 85 : 25);
    if (!select->has_one_row) {
        grouped.identity = draw_group_by(sql, select);
        grouped.key = grouped.identity;
        grouped.terms = LIST_COPY(sql->arena, grouped.identity);
        grouped.rows = MIN(select->scope.rows, 3 * sql->ranks);
    }
    TypeId like = request->types.count > 0 ? request->types.items[0] : TYPE_UNKNOWN;
    int count = DRAW_FROM(sql->draft, aggregate_counts);
    SqlTermList aggregates =
        sql_draw_aggregates(sql, &select->scope, like, MAX(count, select->has_one_row));
    EACH(aggregate, aggregates)
        APPEND(sql->arena, &grouped.terms, *aggregate);

    select->scope = grouped;
    select->featured = LIST_COPY(sql->arena, grouped.terms);
    if (draw_chance(sql->draft, 15))
        buffer_format(&select->clauses, " HAVING %s", sql_draw_condition(sql, &grouped));
}

static void draw_windows(SqlDraft *sql, Select *select)
{
    SqlScope below = select->scope;
    if (!select->is_grouped)
        APPEND(sql->arena, &select->featured, sql_draw_term(sql, &below, TYPE_UNKNOWN));
    select->scope.terms = LIST_COPY(sql->arena, below.terms);
    do {
        APPEND(sql->arena, &select->featured, sql_draw_window_call(sql, &below));
        APPEND(sql->arena, &select->scope.terms, LAST(select->featured));
    } while (draw_chance(sql->draft, 25));
}

static SqlTerm draw_output_of_type(SqlDraft *sql, const Select *select, TypeId type)
{
    SqlScope scope = select->scope;
    if (select->featured.count > 0)
        scope.terms = select->featured;
    SqlTerm term = sql_draw_operand(sql, &scope, type);
    if (term.type == type || select->request.takes_like_types)
        return term;
    return (SqlTerm){.text = SQL_FORMAT(sql, "%s::%s", term.text, sql_type_name(sql, type)),
                     .type = type};
}

static void draw_outputs(SqlDraft *sql, Select *select)
{
    static const int counts[] = {1, 1, 2, 2, 2, 3, 4};
    SqlTermList *outputs = &select->outputs;
    EACH(type, select->request.types)
        APPEND(sql->arena, outputs, draw_output_of_type(sql, select, *type));
    if (outputs->count > 0)
        return;

    EACH(term, select->featured) {
        if (outputs->count < MOST_COLUMNS && draw_chance(sql->draft, 92))
            APPEND(sql->arena, outputs, *term);
    }
    int count = outputs->count > 0 ? draw_chance(sql->draft, 20) : DRAW_FROM(sql->draft, counts);
    for (; count > 0; count--)
        APPEND(sql->arena, outputs, sql_draw_operand(sql, &select->scope, TYPE_UNKNOWN));
    if (!select->request.wants_one_row && sql_wants(sql, FEATURE_SET_FUNCTIONS, 4)) {
        SqlScope scope = select->scope;
        scope.bars_subqueries = true;
        APPEND(sql->arena, outputs, sql_draw_set_call(sql, &scope));
        select->scope.rows *= 3;
    }
}

/* So many of the columns by position, from the first if `is_in_turn`. */
static const char *draw_positions(SqlDraft *sql, size_t column_count, size_t count, bool is_in_turn)
{
    ASSERT(column_count > 0);
    size_t first = is_in_turn ? 0 : (size_t)draw(sql->draft, 0, (int)column_count - 1);
    TextList keys = {0};
    for (size_t i = 0; i < count; i++) {
        size_t position = 1 + (first + i) % column_count;
        APPEND(sql->arena, &keys, SQL_FORMAT(sql, "%zu%s", position, sql_draw_direction(sql)));
    }
    return sql_list(sql, keys);
}

static const char *draw_limit(SqlDraft *sql)
{
    return draw_text(sql->draft, " {LIMIT {1;2;3;5;8;{0;ALL;100}};LIMIT {1;2;4;10};OFFSET {1;2;3};"
                                 "LIMIT {1;2;3;6} OFFSET {0;1;2;4};"
                                 "{LIMIT 3;OFFSET 1;FETCH FIRST {1;3} ROWS ONLY}}");
}

/* What follows a query's last clause. */
typedef struct Tail {
    const char *order; /* the keys, or NULL */
    const char *limit; /* with a blank before it, or NULL */
} Tail;

/* Under a limit the order takes in every column, so that rows which tie are the same. */
static Tail draw_tail(SqlDraft *sql, SqlRequest request, size_t column_count, bool has_one_row)
{
    Tail tail = {0};
    if (request.wants_one_row && !has_one_row && draw_chance(sql->draft, 97))
        tail.limit = draw_text(sql->draft, " LIMIT 1{;;; OFFSET 1}");
    else if (sql_wants(sql, FEATURE_LIMITS, has_one_row ? 3 : 20))
        tail.limit = draw_limit(sql);

    if (tail.limit && !leaves_choice_open(sql)) {
        tail.order = draw_positions(sql, column_count, column_count, false);
    } else if (sql_wants(sql, FEATURE_ORDERING, request.is_outermost || tail.limit ? 30 : 5)) {
        size_t count = (size_t)draw(sql->draft, 1, (int)column_count);
        tail.order = draw_positions(sql, column_count, count, false);
        if (!tail.limit && !request.wants_one_row && sql_wants(sql, FEATURE_LIMITS, 4))
            tail.limit = draw_text(sql->draft, " {;OFFSET 1 }FETCH FIRST {1;3} ROWS WITH TIES");
    }
    return tail;
}

static const char *with_tail(SqlDraft *sql, const char *text, Tail tail)
{
    return SQL_FORMAT(sql, "%s%s%s%s", text, tail.order ? " ORDER BY " : "",
                      tail.order ? tail.order : "", tail.limit ? tail.limit : "");
}

/* Limits stack only if they are in one order, which two that were drawn apart seldom are. */
static SqlQuery finish_query(SqlDraft *sql, SqlQuery query, Tail tail, bool is_by_position)
{
    query.text = with_tail(sql, query.text, tail);
    while (tail.order && tail.limit && is_by_position && sql_wants(sql, FEATURE_LIMITS, 10)) {
        const char *alias = sql_new_alias(sql, "x");
        const SqlTable *table = sql_table_of_result(sql, alias, query.types, query.rows);
        SqlScope scope = sql_scope_of_table(sql, table, alias, NULL);
        const char *filter = draw_chance(sql->draft, 30)
                                 ? SQL_FORMAT(sql, " WHERE %s", sql_draw_condition(sql, &scope))
                                 : "";
        tail.limit = draw_limit(sql);
        query.text = with_tail(sql,
                               SQL_FORMAT(sql, "SELECT * FROM (%s) %s(%s)%s", query.text, alias,
                                          sql_column_names(sql, query.types.count), filter),
                               tail);
    }
    return query;
}

/* Gives the words after SELECT, and may replace the order. */
static const char *draw_distinct(SqlDraft *sql, const Select *select, Tail *tail)
{
    size_t count = select->outputs.count;
    if (sql_wants(sql, FEATURE_DISTINCT, 15))
        return "DISTINCT ";
    if (!sql_wants(sql, FEATURE_DISTINCT_ON, 6))
        return "";
    tail->order = draw_positions(sql, count, leaves_choice_open(sql) ? 1 : count, true);
    return "DISTINCT ON (1) ";
}

/* One that starts with keys which need not be selected. An index may then serve the whole of it. */
static const char *draw_hidden_order(SqlDraft *sql, const Select *select, const char *by_outputs)
{
    const SqlScope *scope = &select->scope;
    const char *keys = sql_term_list(sql, sql_draw_keys(sql, scope));
    bool ends_by_identity =
        !sql->statement.is_exact && scope->identity.count > 0 && draw_chance(sql->draft, 60);
    return SQL_FORMAT(sql, "%s, %s", keys,
                      ends_by_identity ? sql_term_list(sql, scope->identity) : by_outputs);
}

static SqlQuery draw_select(SqlDraft *sql, SqlRequest request)
{
    SqlSource from = sql_draw_from(sql, request.outer);
    Select select = {.request = request, .scope = from.scope, .clauses = {.arena = sql->arena}};
    buffer_format(&select.clauses, " FROM %s", from.text);
    draw_where(sql, &select);
    if (sql_wants(sql, FEATURE_GROUPING, 28) || sql_wants(sql, FEATURE_DISTINCT_AGGREGATES, 12) ||
        (request.wants_one_row && draw_chance(sql->draft, 50)))
        draw_grouping(sql, &select);
    if (sql_scope_work(&select.scope) <= MOST_ROWS_IN_WINDOWS &&
        sql_wants(sql, FEATURE_WINDOWS, 12))
        draw_windows(sql, &select);
    draw_outputs(sql, &select);

    SqlQuery query = {.rows = select.scope.rows};
    EACH(output, select.outputs)
        APPEND(sql->arena, &query.types, output->type);
    Tail tail = draw_tail(sql, request, select.outputs.count, select.has_one_row);
    const char *distinct = draw_distinct(sql, &select, &tail);
    bool has_hidden_keys = tail.order && !*distinct && draw_chance(sql->draft, 35);
    if (has_hidden_keys)
        tail.order = draw_hidden_order(sql, &select, tail.order);
    bool takes_all = request.is_outermost && select.featured.count == 0 && !tail.order &&
                     !*distinct && draw_chance(sql->draft, 25);
    query.text = SQL_FORMAT(sql, "SELECT %s%s%s", distinct,
                            takes_all ? "*" : sql_term_list(sql, select.outputs),
                            buffer_text(&select.clauses));
    return finish_query(sql, query, tail, !has_hidden_keys);
}

static SqlQuery draw_set_operation(SqlDraft *sql, SqlRequest request)
{
    SqlRequest branch = {.outer = request.outer, .types = request.types};
    SqlQuery query = sql_draw_query(sql, branch);
    branch.types = query.types;
    branch.takes_like_types = request.is_outermost;
    SqlQuery right = sql_draw_query(sql, branch);
    query.text = draw_format(sql->draft, "(%s) {UNION;UNION;INTERSECT;EXCEPT}{; ALL} (%s)",
                             query.text, right.text);
    query.rows += right.rows;
    return finish_query(sql, query, draw_tail(sql, request, query.types.count, false), true);
}

/* The first column counts the steps, which ends the recursion. */
static SqlQuery draw_recursion(SqlDraft *sql, const char *name)
{
    SqlSource start = sql_source_of_table(sql, DRAW_ITEM(sql->draft, sql->schema.tables), NULL);
    SqlTerm seed = sql_draw_term(sql, &start.scope, TYPE_UNKNOWN);
    SqlQuery query = {.rows = 4 * start.scope.rows};
    APPEND(sql->arena, &query.types, TYPE_INTEGER);
    APPEND(sql->arena, &query.types, seed.type);

    SqlSource step =
        sql_source_of_table(sql, sql_table_of_result(sql, name, query.types, 10), NULL);
    const char *counter = step.scope.terms.items[0].text;
    const char *operation = draw_text(sql->draft, "UNION{; ALL}");
    SqlTable *joined = DRAW_ITEM(sql->draft, sql->schema.tables);
    if (start.scope.rows * joined->rows <= 1000 && draw_chance(sql->draft, 50)) {
        SqlSource other = sql_source_of_table(sql, joined, NULL);
        step.text = SQL_FORMAT(sql, "%s JOIN %s ON %s", step.text, other.text,
                               sql_draw_link(sql, &step.scope, &other.scope));
        step.scope = sql_scope_of_both(sql, &step.scope, &other.scope);
        operation = "UNION";
    }
    step.scope.bars_subqueries = true;
    const char *type = sql_type_name(sql, seed.type);
    const char *next = sql_draw_expression(sql, &step.scope, seed.type, 1);
    query.text = draw_format(
        sql->draft, "SELECT 0, %s::%s FROM %s %s SELECT %s + 1, %s::%s FROM %s WHERE %s < {1;2;3}",
        seed.text, type, start.text, operation, counter, next, type, step.text, counter);
    return query;
}

static SqlQuery draw_with(SqlDraft *sql, SqlRequest request, bool is_recursive)
{
    const char *name = sql_new_alias(sql, "w");
    SqlQuery common = is_recursive ? draw_recursion(sql, name)
                                   : sql_draw_query(sql, (SqlRequest){.outer = request.outer});
    SqlTableList *tables = &sql->statement.common_tables;
    APPEND(sql->arena, tables, sql_table_of_result(sql, name, common.types, common.rows));
    SqlQuery query = sql_affords(sql, FEATURE_SET_OPERATIONS, 10) ? draw_set_operation(sql, request)
                                                                  : draw_select(sql, request);
    tables->count--;
    query.text =
        draw_format(sql->draft, "WITH %s%s(%s) AS {;;MATERIALIZED ;NOT MATERIALIZED }(%s) %s",
                    is_recursive ? "RECURSIVE " : "", name,
                    sql_column_names(sql, common.types.count), common.text, query.text);
    return query;
}

/* STORY-5 */
SqlQuery sql_draw_query(SqlDraft *sql, SqlRequest request)
{
    request.outer = columns_of(sql, request.outer);
    if (sql_affords(sql, FEATURE_SET_OPERATIONS, 10))
        return draw_set_operation(sql, request);
    if (sql_affords(sql, FEATURE_COMMON_TABLES, 6))
        return draw_with(sql, request, false);
    if (!request.outer && sql_affords(sql, FEATURE_RECURSION, 3))
        return draw_with(sql, request, true);
    return draw_select(sql, request);
}

const char *sql_draw_query_statement(SqlDraft *sql)
{
    sql_start_statement(sql, false);
    return sql_draw_query(sql, (SqlRequest){.is_outermost = true}).text;
}
