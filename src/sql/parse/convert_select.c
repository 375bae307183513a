#include "sql/parse/convert.h"

static const JoinKind join_kinds[] = {
    [PG_QUERY__JOIN_TYPE__JOIN_INNER] = JOIN_INNER,
    [PG_QUERY__JOIN_TYPE__JOIN_LEFT] = JOIN_LEFT,
    [PG_QUERY__JOIN_TYPE__JOIN_FULL] = JOIN_FULL,
    [PG_QUERY__JOIN_TYPE__JOIN_RIGHT] = JOIN_RIGHT,
};

static Error *convert_from_item(Converter *converter, const ParseNode *node, const FromItem **item);

static void convert_alias(const Converter *converter, const PgQuery__Alias *alias, FromItem *item)
{
    if (!alias)
        return;
    item->alias = arena_copy_text(converter->arena, alias->aliasname);
    item->column_aliases = convert_names(converter, alias->colnames, alias->n_colnames);
}

static Error *convert_join(Converter *converter, const PgQuery__JoinExpr *join, FromItem *item)
{
    if (join->join_using_alias)
        item->using_alias = arena_copy_text(converter->arena, join->join_using_alias->aliasname);
    ASSERT(join->jointype < COUNT_OF(join_kinds));
    item->join = join_kinds[join->jointype];
    item->is_natural = join->is_natural;
    item->using_columns = convert_names(converter, join->using_clause, join->n_using_clause);
    TRY(convert_from_item(converter, join->larg, &item->left));
    TRY(convert_from_item(converter, join->rarg, &item->right));
    item->has_lateral = item->left->has_lateral || item->right->has_lateral;
    return convert_expression(converter, join->quals, &item->condition);
}

/* In FROM, unnest(a, b) is short for a call for each array. */
static void add_function(Arena *arena, const Syntax *call, SyntaxList *functions)
{
    if (call->kind != SYNTAX_CALL || call->schema || call->is_distinct ||
        !is_among_words(call->text, "unnest") || call->operands.count < 2) {
        APPEND(arena, functions, call);
        return;
    }
    EACH(array, call->operands) {
        Syntax *single = arena_copy(arena, call, sizeof *call);
        single->schema = "pg_catalog";
        single->operands = (SyntaxList){.items = array, .count = 1};
        APPEND(arena, functions, single);
    }
}

static Error *convert_functions(Converter *converter, const PgQuery__RangeFunction *range,
                                FromItem *item)
{
    item->is_lateral = item->has_lateral = true;
    item->has_ordinality = range->ordinality;
    for (size_t i = 0; i < range->n_functions; i++) {
        /* A call, and then its column definitions. */
        ParseNode *const *pair = range->functions[i]->list->items;
        TRY(refuse_if(converter, range->n_coldeflist > 0 || pair[1]->node_case == NODE_KIND(LIST),
                      "a column definition list"));
        const Syntax *call = NULL;
        TRY(convert_expression(converter, pair[0], &call));
        add_function(converter->arena, call, &item->functions);
    }
    return NULL;
}

static Error *convert_from_by_kind(Converter *converter, const ParseNode *node, FromItem *item)
{
    switch (node->node_case) {
    case NODE_KIND(RANGE_VAR):
        item->kind = FROM_TABLE;
        convert_alias(converter, node->range_var->alias, item);
        return convert_table_name(converter, node->range_var, &item->table);
    case NODE_KIND(RANGE_SUBSELECT):
        item->kind = FROM_SELECT;
        convert_alias(converter, node->range_subselect->alias, item);
        item->is_lateral = item->has_lateral = node->range_subselect->lateral;
        return convert_select(converter, node->range_subselect->subquery, &item->select);
    case NODE_KIND(RANGE_FUNCTION):
        item->kind = FROM_FUNCTIONS;
        convert_alias(converter, node->range_function->alias, item);
        return convert_functions(converter, node->range_function, item);
    case NODE_KIND(JOIN_EXPR):
        item->kind = FROM_JOIN;
        convert_alias(converter, node->join_expr->alias, item);
        return convert_join(converter, node->join_expr, item);
    default:
        return refuse_node(converter, node);
    }
}

static Error *convert_from_item(Converter *converter, const ParseNode *node, const FromItem **item)
{
    TRY(converter_descend(converter));
    FromItem *converted = NEW(converter->arena, FromItem);
    TRY(convert_from_by_kind(converter, node, converted));
    converter->depth--;
    *item = converted;
    return NULL;
}

static Error *convert_rows(Converter *converter, const PgQuery__SelectStmt *source, Select *select)
{
    for (size_t i = 0; i < source->n_values_lists; i++) {
        const PgQuery__List *values = source->values_lists[i]->list;
        SyntaxList row = {0};
        TRY(convert_expressions(converter, values->items, values->n_items, &row));
        APPEND(converter->arena, &select->rows, row);
    }
    return NULL;
}

Error *convert_items(Converter *converter, ParseNode *const *nodes, size_t count,
                     SelectItemList *items)
{
    for (size_t i = 0; i < count; i++) {
        const PgQuery__ResTarget *target = nodes[i]->res_target;
        SelectItem item = {.alias = convert_optional_name(converter, target->name)};
        TRY(convert_expression(converter, target->val, &item.value));
        APPEND(converter->arena, items, item);
    }
    return NULL;
}

Error *convert_from(Converter *converter, ParseNode *const *nodes, size_t count, FromList *from)
{
    for (size_t i = 0; i < count; i++) {
        const FromItem *item = NULL;
        TRY(convert_from_item(converter, nodes[i], &item));
        APPEND(converter->arena, from, item);
    }
    return NULL;
}

/* Every type is ordered by < and >, and by nothing else that Orrery has. */
static Error *convert_sort_operator(const Converter *converter, const PgQuery__SortBy *sort,
                                    PgQuery__SortByDir *order)
{
    const char *sign = NULL;
    TRY(convert_builtin_name(converter, sort->use_op, sort->n_use_op, &sign));
    *order = *sign == '<' ? PG_QUERY__SORT_BY_DIR__SORTBY_ASC : PG_QUERY__SORT_BY_DIR__SORTBY_DESC;
    if (is_among_words(sign, "< >"))
        return NULL;
    if (!is_among_words(sign, "<= >= = <>"))
        return error_unsupported(converter->arena, "ordering by the operator %s", sign);
    return error_new(converter->arena, SQLSTATE_WRONG_OBJECT_TYPE,
                     "operator %s is not a valid ordering operator", sign);
}

Error *convert_order(Converter *converter, ParseNode *const *nodes, size_t count,
                     OrderItemList *items)
{
    for (size_t i = 0; i < count; i++) {
        const PgQuery__SortBy *sort = nodes[i]->sort_by;
        PgQuery__SortByDir order = sort->sortby_dir;
        if (sort->n_use_op > 0)
            TRY(error_at(position_of(sort->location),
                         convert_sort_operator(converter, sort, &order)));
        OrderItem item = {.direction = convert_direction(order, sort->sortby_nulls)};
        TRY(convert_expression(converter, sort->node, &item.value));
        APPEND(converter->arena, items, item);
    }
    return NULL;
}

/* Plain DISTINCT is a list of one empty node. */
static Error *convert_distinct(Converter *converter, const PgQuery__SelectStmt *source,
                               Select *select)
{
    select->is_distinct = source->n_distinct_clause > 0 &&
                          source->distinct_clause[0]->node_case == PG_QUERY__NODE__NODE__NOT_SET;
    if (select->is_distinct)
        return NULL;
    return convert_expressions(converter, source->distinct_clause, source->n_distinct_clause,
                               &select->distinct_on);
}

static Error *convert_lock(const Converter *converter, const PgQuery__LockingClause *clause,
                           Select *select)
{
    static const char *const keywords[] = {
        [PG_QUERY__LOCK_CLAUSE_STRENGTH__LCS_FORKEYSHARE] = "FOR KEY SHARE",
        [PG_QUERY__LOCK_CLAUSE_STRENGTH__LCS_FORSHARE] = "FOR SHARE",
        [PG_QUERY__LOCK_CLAUSE_STRENGTH__LCS_FORNOKEYUPDATE] = "FOR NO KEY UPDATE",
        [PG_QUERY__LOCK_CLAUSE_STRENGTH__LCS_FORUPDATE] = "FOR UPDATE",
    };
    PgQuery__LockWaitPolicy policy = clause->wait_policy;
    TRY(refuse_if(converter, policy == PG_QUERY__LOCK_WAIT_POLICY__LockWaitSkip, "SKIP LOCKED"));
    TRY(refuse_if(converter, policy == PG_QUERY__LOCK_WAIT_POLICY__LockWaitError, "NOWAIT"));
    Lock lock = {.keywords = keywords[clause->strength]};
    for (size_t i = 0; i < clause->n_locked_rels; i++) {
        TableName table = {0};
        TRY(convert_table_name(converter, clause->locked_rels[i]->range_var, &table));
        if (table.schema)
            return error_at(table.position,
                            error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                                      "%s must specify unqualified relation names", lock.keywords));
        APPEND(converter->arena, &lock.tables, {table.name, table.position});
    }
    APPEND(converter->arena, &select->locks, lock);
    return NULL;
}

static Error *convert_query(Converter *converter, const PgQuery__SelectStmt *source,
                            const Select **select);

static bool continues_chain(const PgQuery__SelectStmt *left, const PgQuery__SelectStmt *chain)
{
    return left->op == chain->op && left->all == chain->all && !left->with_clause &&
           left->n_sort_clause == 0 && !left->limit_count && !left->limit_offset &&
           left->n_locking_clause == 0;
}

/* PARSE-7: the grammar nests a chain to the left. */
static Error *convert_operands(Converter *converter, const PgQuery__SelectStmt *source,
                               Select *select)
{
    static const SetOperator set_operators[] = {
        [PG_QUERY__SET_OPERATION__SETOP_UNION] = SET_UNION,
        [PG_QUERY__SET_OPERATION__SETOP_INTERSECT] = SET_INTERSECT,
        [PG_QUERY__SET_OPERATION__SETOP_EXCEPT] = SET_EXCEPT,
    };
    select->set_operator = set_operators[source->op];
    select->is_all = source->all;
    LIST(const PgQuery__SelectStmt *) reversed = {0};
    const PgQuery__SelectStmt *left = source;
    do {
        APPEND(converter->arena, &reversed, left->rarg);
        left = left->larg;
    } while (continues_chain(left, source));
    APPEND(converter->arena, &reversed, left);

    for (size_t i = reversed.count; i-- > 0;) {
        const Select *operand = NULL;
        TRY(convert_query(converter, reversed.items[i], &operand));
        APPEND(converter->arena, &select->operands, operand);
    }
    return NULL;
}

static Error *convert_clauses(Converter *converter, const PgQuery__SelectStmt *source,
                              Select *select)
{
    if (source->into_clause)
        return error_at(position_of(source->into_clause->rel->location),
                        error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                                  "SELECT ... INTO is not allowed here"));
    TRY(convert_with(converter, source->with_clause, &select->with));
    if (source->larg)
        TRY(convert_operands(converter, source, select));
    TRY(convert_distinct(converter, source, select));
    TRY(convert_rows(converter, source, select));
    TRY(convert_items(converter, source->target_list, source->n_target_list, &select->items));
    TRY(convert_from(converter, source->from_clause, source->n_from_clause, &select->from));
    TRY(convert_expression(converter, source->where_clause, &select->where));
    TRY(convert_expressions(converter, source->group_clause, source->n_group_clause,
                            &select->group_by));
    select->has_distinct_sets = source->group_distinct;
    TRY(convert_expression(converter, source->having_clause, &select->having));
    TRY(convert_window_clause(converter, source, select));
    TRY(convert_order(converter, source->sort_clause, source->n_sort_clause, &select->order_by));
    for (size_t i = 0; i < source->n_locking_clause; i++)
        TRY(convert_lock(converter, source->locking_clause[i]->locking_clause, select));
    select->with_ties = source->limit_option == PG_QUERY__LIMIT_OPTION__LIMIT_OPTION_WITH_TIES;
    TRY(convert_expression(converter, source->limit_count, &select->limit));
    return convert_expression(converter, source->limit_offset, &select->offset);
}

static Error *convert_query(Converter *converter, const PgQuery__SelectStmt *source,
                            const Select **select)
{
    TRY(converter_descend(converter));
    Select *converted = NEW(converter->arena, Select);
    TRY(convert_clauses(converter, source, converted));
    converter->depth--;
    *select = converted;
    return NULL;
}

Error *convert_select(Converter *converter, const ParseNode *node, const Select **select)
{
    ASSERT(node->node_case == NODE_KIND(SELECT_STMT));
    return convert_query(converter, node->select_stmt, select);
}
