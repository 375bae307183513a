/* Prints statements, each on one line (PARSE-8). */
#include "sql/parse/format.h"

static const char *const join_keywords[] = {
    [JOIN_INNER] = "JOIN",
    [JOIN_LEFT] = "LEFT JOIN",
    [JOIN_RIGHT] = "RIGHT JOIN",
    [JOIN_FULL] = "FULL JOIN",
};

static void format_from_item(Buffer *out, const FromItem *item);

void format_clause(Buffer *out, const char *keywords, const Syntax *syntax)
{
    if (!syntax)
        return;
    buffer_append_text(out, keywords);
    syntax_format(out, syntax);
}

void format_optional_name(Buffer *out, const char *keywords, const char *name)
{
    if (!name)
        return;
    buffer_append_text(out, keywords);
    identifier_format(out, name);
}

void format_name_list(Buffer *out, const char *keywords, TextList names)
{
    if (names.count == 0)
        return;
    buffer_append_text(out, keywords);
    for (size_t i = 0; i < names.count; i++)
        format_optional_name(out, i > 0 ? ", " : " (", names.items[i]);
    buffer_append_byte(out, ')');
}

void format_table_name(Buffer *out, TableName table)
{
    qualifier_format(out, table.database);
    qualifier_format(out, table.schema);
    identifier_format(out, table.name);
}

void direction_format(Buffer *out, bool descending, bool nulls_first)
{
    if (descending)
        buffer_append_text(out, " DESC");
    if (nulls_first != descending)
        buffer_append_text(out, nulls_first ? " NULLS FIRST" : " NULLS LAST");
}

void order_format(Buffer *out, const char *keywords, OrderItemList items)
{
    EACH(item, items) {
        format_clause(out, item == items.items ? keywords : ", ", item->value);
        direction_format(out, item->direction.descending, item->direction.nulls_first);
    }
}

static void format_join(Buffer *out, const FromItem *item)
{
    bool is_cross = !item->is_natural && !item->condition && item->using_columns.count == 0;
    buffer_append_byte(out, '(');
    format_from_item(out, item->left);
    buffer_format(out, " %s%s%s ", item->is_natural ? "NATURAL " : "", is_cross ? "CROSS " : "",
                  join_keywords[item->join]);
    format_from_item(out, item->right);
    format_clause(out, " ON ", item->condition);
    format_name_list(out, " USING", item->using_columns);
    format_optional_name(out, " AS ", item->using_alias);
    buffer_append_byte(out, ')');
}

static void format_from_item(Buffer *out, const FromItem *item)
{
    switch (item->kind) {
    case FROM_TABLE:
        format_table_name(out, item->table);
        break;
    case FROM_FUNCTIONS:
        buffer_append_text(out, "ROWS FROM (");
        syntax_list_format(out, item->functions);
        buffer_append_text(out, item->has_ordinality ? ") WITH ORDINALITY" : ")");
        break;
    case FROM_SELECT:
        buffer_append_text(out, item->is_lateral ? "LATERAL (" : "(");
        select_format(out, item->select);
        buffer_append_byte(out, ')');
        break;
    case FROM_JOIN:
        format_join(out, item);
        break;
    }
    format_optional_name(out, " AS ", item->alias);
    format_name_list(out, "", item->column_aliases);
}

static void format_values(Buffer *out, const Select *select)
{
    for (size_t i = 0; i < select->rows.count; i++) {
        buffer_append_text(out, i > 0 ? ", (" : "VALUES (");
        syntax_list_format(out, select->rows.items[i]);
        buffer_append_byte(out, ')');
    }
}

void items_format(Buffer *out, const char *keywords, SelectItemList items)
{
    for (size_t i = 0; i < items.count; i++) {
        format_clause(out, i > 0 ? ", " : keywords, items.items[i].value);
        format_optional_name(out, " AS ", items.items[i].alias);
    }
}

void from_format(Buffer *out, const char *keywords, FromList from)
{
    for (size_t i = 0; i < from.count; i++) {
        buffer_append_text(out, i > 0 ? ", " : keywords);
        format_from_item(out, from.items[i]);
    }
}

static void format_select_body(Buffer *out, const Select *select)
{
    const char *group_by = select->has_distinct_sets ? " GROUP BY DISTINCT " : " GROUP BY ";
    buffer_append_text(out, select->is_distinct ? "SELECT DISTINCT" : "SELECT");
    for (size_t i = 0; i < select->distinct_on.count; i++)
        format_clause(out, i > 0 ? ", " : " DISTINCT ON (", select->distinct_on.items[i]);
    buffer_append_text(out, select->distinct_on.count > 0 ? ")" : "");
    items_format(out, " ", select->items);
    from_format(out, " FROM ", select->from);
    format_clause(out, " WHERE ", select->where);
    for (size_t i = 0; i < select->group_by.count; i++)
        format_clause(out, i > 0 ? ", " : group_by, select->group_by.items[i]);
    format_clause(out, " HAVING ", select->having);
    window_clause_format(out, select);
}

const char *set_operator_keyword(SetOperator set_operator)
{
    static const char *const keywords[] = {
        [SET_UNION] = "UNION", [SET_INTERSECT] = "INTERSECT", [SET_EXCEPT] = "EXCEPT"};
    return keywords[set_operator];
}

static void format_operands(Buffer *out, const Select *select)
{
    EACH(operand, select->operands) {
        if (operand != select->operands.items)
            buffer_format(out, " %s %s", set_operator_keyword(select->set_operator),
                          select->is_all ? "ALL " : "");
        buffer_append_byte(out, '(');
        select_format(out, *operand);
        buffer_append_byte(out, ')');
    }
}

static void format_lock(Buffer *out, const Lock *lock)
{
    buffer_format(out, " %s", lock->keywords);
    for (size_t i = 0; i < lock->tables.count; i++)
        format_optional_name(out, i > 0 ? ", " : " OF ", lock->tables.items[i].text);
}

void with_format(Buffer *out, const With *with)
{
    const char *opening = with->is_recursive ? "WITH RECURSIVE " : "WITH ";
    EACH(item, with->items) {
        format_optional_name(out, item == with->items.items ? opening : ", ", item->name.text);
        format_name_list(out, "", item->column_names);
        buffer_format(out, " AS %s%s(", item->is_not_materialized ? "NOT " : "",
                      item->is_materialized || item->is_not_materialized ? "MATERIALIZED " : "");
        if (item->write)
            write_statement_format(out, item->write);
        else
            select_format(out, item->select);
        buffer_append_text(out, item == &LAST(with->items) ? ") " : ")");
    }
}

void select_format(Buffer *out, const Select *select)
{
    with_format(out, &select->with);
    if (select->rows.count > 0)
        format_values(out, select);
    else if (select->operands.count > 0)
        format_operands(out, select);
    else
        format_select_body(out, select);
    order_format(out, " ORDER BY ", select->order_by);
    format_clause(out, select->with_ties ? " FETCH FIRST (" : " LIMIT ", select->limit);
    buffer_append_text(out, select->with_ties ? ") ROWS WITH TIES" : "");
    format_clause(out, " OFFSET ", select->offset);
    EACH(lock, select->locks)
        format_lock(out, lock);
}

static void format_explain_options(Buffer *out, const Explain *explain)
{
    buffer_format(out, "EXPLAIN (VERBOSE %s, COSTS %s", explain->is_verbose ? "on" : "off",
                  explain->has_costs ? "on" : "off");
    if (explain->shows_flows)
        buffer_append_text(out, ", DISTSQL");
    if (explain->runs)
        buffer_format(out, ", ANALYZE, TIMING %s", explain->has_times ? "on" : "off");
    buffer_append_text(out, explain->is_graph ? ", FORMAT graphviz) " : ") ");
}

static void format_analyze(Buffer *out, const Statement *statement)
{
    buffer_append_text(out, statement->kind == STATEMENT_VACUUM ? "VACUUM" : "ANALYZE");
    format_if(out, statement->analyzes, " ANALYZE");
    for (size_t i = 0; i < statement->tables.count; i++) {
        buffer_append_text(out, i > 0 ? ", " : " ");
        format_table_name(out, statement->tables.items[i]);
    }
}

void statement_format(Buffer *out, const Statement *statement)
{
    switch (statement->kind) {
    case STATEMENT_SELECT:
        select_format(out, statement->select);
        break;
    case STATEMENT_INSERT:
    case STATEMENT_UPDATE:
    case STATEMENT_DELETE:
        write_statement_format(out, statement);
        break;
    case STATEMENT_BEGIN:
    case STATEMENT_START_TRANSACTION:
    case STATEMENT_SET_TRANSACTION:
    case STATEMENT_SET_CHARACTERISTICS:
    case STATEMENT_COMMIT:
    case STATEMENT_ROLLBACK:
    case STATEMENT_SAVEPOINT:
    case STATEMENT_RELEASE:
    case STATEMENT_ROLLBACK_TO:
    case STATEMENT_LOCK:
        transaction_control_format(out, statement);
        break;
    case STATEMENT_DDL:
        ddl_format(out, statement->ddl);
        break;
    case STATEMENT_EXPLAIN:
        format_explain_options(out, statement->explain);
        statement_format(out, statement->explain->statement);
        return;
    case STATEMENT_COPY:
        copy_format(out, statement);
        break;
    case STATEMENT_ANALYZE:
    case STATEMENT_VACUUM:
        format_analyze(out, statement);
        break;
    case STATEMENT_SET:
    case STATEMENT_RESET_ALL:
    case STATEMENT_SHOW:
    case STATEMENT_PREPARE:
    case STATEMENT_EXECUTE:
    case STATEMENT_DEALLOCATE:
    case STATEMENT_DECLARE:
    case STATEMENT_FETCH:
    case STATEMENT_MOVE:
    case STATEMENT_CLOSE:
    case STATEMENT_DISCARD:
    case STATEMENT_SET_CONSTRAINTS:
        session_statement_format(out, statement);
        break;
    }
    buffer_append_byte(out, '\n');
}
