/* INSERT, UPDATE and DELETE. */
#include "sql/parse/convert.h"

#define OVERRIDING_KIND(kind) PG_QUERY__OVERRIDING_KIND__OVERRIDING_##kind

static Error *convert_target(const Converter *converter, const PgQuery__RangeVar *range,
                             Statement *statement)
{
    if (range->alias)
        statement->alias = arena_copy_text(converter->arena, range->alias->aliasname);
    return convert_table_name(converter, range, &statement->table);
}

static void add_column(const Converter *converter, const ParseNode *node, NameList *columns)
{
    const PgQuery__ResTarget *target = node->res_target;
    APPEND(converter->arena, columns,
           {arena_copy_text(converter->arena, target->name), position_of(target->location)});
}

static Error *add_value(Converter *converter, const ParseNode *node, Assignment *assignment)
{
    APPEND(converter->arena, &assignment->values, NULL);
    return convert_expression(converter, node, &LAST(assignment->values));
}

static Error *convert_row(Converter *converter, const PgQuery__RowExpr *row, Assignment *assignment)
{
    assignment->form = ASSIGN_ROW;
    assignment->row_position = position_of(row->location);
    for (size_t i = 0; i < row->n_args; i++) {
        TRY(add_value(converter, row->args[i], assignment));
        TRY(refuse_if(converter, LAST(assignment->values)->kind == SYNTAX_STAR,
                      "a whole row as a value"));
    }
    return NULL;
}

static Error *convert_source(Converter *converter, const ParseNode *value, Assignment *assignment)
{
    if (value->node_case != NODE_KIND(MULTI_ASSIGN_REF))
        return add_value(converter, value, assignment);
    const ParseNode *source = value->multi_assign_ref->source;
    if (source->node_case == NODE_KIND(ROW_EXPR))
        return convert_row(converter, source->row_expr, assignment);

    TRY(add_value(converter, source, assignment));
    const Syntax *subquery = LAST(assignment->values);
    assignment->form = ASSIGN_SUBQUERY;
    assignment->row_position = subquery->start;
    if (subquery->kind == SYNTAX_SUBQUERY)
        return NULL;
    return error_at(subquery->start, error_new(converter->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                                               "source for a multiple-column UPDATE item must be a "
                                               "sub-SELECT or ROW() expression"));
}

static Error *add_assigned_column(Converter *converter, const ParseNode *node,
                                  Assignment *assignment)
{
    const PgQuery__ResTarget *target = node->res_target;
    add_column(converter, node, &assignment->columns);
    APPEND(converter->arena, &assignment->subscripts, {0});
    if (target->n_indirection == 0)
        return NULL;
    return convert_subscripts(converter, target->indirection, target->n_indirection,
                              &LAST(assignment->subscripts));
}

/* The grammar repeats the source of (a, b) = ... for each column. */
static Error *convert_assignments(Converter *converter, ParseNode *const *targets, size_t count,
                                  AssignmentList *assignments)
{
    for (size_t i = 0; i < count; i++) {
        const ParseNode *value = targets[i]->res_target->val;
        if (value->node_case != NODE_KIND(MULTI_ASSIGN_REF) ||
            value->multi_assign_ref->colno == 1) {
            Assignment assignment = {.form = ASSIGN_VALUE};
            TRY(convert_source(converter, value, &assignment));
            APPEND(converter->arena, assignments, assignment);
        }
        TRY(add_assigned_column(converter, targets[i], &LAST(*assignments)));
    }
    return NULL;
}

static Error *add_conflict_key(Converter *converter, const PgQuery__IndexElem *element,
                               OnConflict *clause)
{
    bool has_order = element->ordering != PG_QUERY__SORT_BY_DIR__SORTBY_DEFAULT;
    if (has_order || element->nulls_ordering != PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT)
        return error_at(clause->position,
                        error_new(converter->arena, SQLSTATE_INVALID_COLUMN_REFERENCE,
                                  "%s is not allowed in ON CONFLICT clause",
                                  has_order ? "ASC/DESC" : "NULLS FIRST/LAST"));
    TRY(refuse_if(converter, element->n_collation > 0, "COLLATE"));
    TRY(refuse_if(converter, element->n_opclass > 0, "an operator class"));
    Syntax column = {.kind = SYNTAX_COLUMN,
                     .position = clause->position,
                     .start = clause->position,
                     .text = convert_optional_name(converter, element->name)};
    APPEND(converter->arena, &clause->keys, arena_copy(converter->arena, &column, sizeof column));
    return element->expr ? convert_expression(converter, element->expr, &LAST(clause->keys)) : NULL;
}

static Error *convert_on_conflict(Converter *converter, const PgQuery__OnConflictClause *source,
                                  Statement *statement)
{
    const PgQuery__InferClause *target = source->infer;
    OnConflict *clause = NEW(converter->arena, OnConflict);
    statement->on_conflict = clause;
    clause->position = position_of(target ? target->location : source->location);
    if (target) {
        clause->constraint = convert_optional_name(converter, target->conname);
        for (size_t i = 0; i < target->n_index_elems; i++)
            TRY(add_conflict_key(converter, target->index_elems[i]->index_elem, clause));
        TRY(convert_expression(converter, target->where_clause, &clause->key_condition));
    }
    TRY(convert_assignments(converter, source->target_list, source->n_target_list,
                            &clause->assignments));
    return convert_expression(converter, source->where_clause, &clause->where);
}

Error *convert_insert(Converter *converter, const PgQuery__InsertStmt *insert, Statement *statement)
{
    statement->kind = STATEMENT_INSERT;
    TRY(convert_with(converter, insert->with_clause, &statement->with));
    if (insert->override == OVERRIDING_KIND(SYSTEM_VALUE))
        statement->overriding = OVERRIDING_SYSTEM_VALUE;
    if (insert->override == OVERRIDING_KIND(USER_VALUE))
        statement->overriding = OVERRIDING_USER_VALUE;
    TRY(convert_target(converter, insert->relation, statement));
    for (size_t i = 0; i < insert->n_cols; i++) {
        TRY(refuse_if(converter, insert->cols[i]->res_target->n_indirection > 0,
                      "a subscript or field selection in INSERT"));
        add_column(converter, insert->cols[i], &statement->insert_columns);
    }
    if (insert->select_stmt)
        TRY(convert_select(converter, insert->select_stmt, &statement->select));
    if (insert->on_conflict_clause)
        TRY(convert_on_conflict(converter, insert->on_conflict_clause, statement));
    return convert_items(converter, insert->returning_list, insert->n_returning_list,
                         &statement->returning);
}

Error *convert_update(Converter *converter, const PgQuery__UpdateStmt *update, Statement *statement)
{
    statement->kind = STATEMENT_UPDATE;
    TRY(convert_with(converter, update->with_clause, &statement->with));
    TRY(convert_target(converter, update->relation, statement));
    TRY(convert_assignments(converter, update->target_list, update->n_target_list,
                            &statement->assignments));
    TRY(convert_from(converter, update->from_clause, update->n_from_clause, &statement->from));
    TRY(convert_expression(converter, update->where_clause, &statement->where));
    return convert_items(converter, update->returning_list, update->n_returning_list,
                         &statement->returning);
}

Error *convert_delete(Converter *converter, const PgQuery__DeleteStmt *delete, Statement *statement)
{
    statement->kind = STATEMENT_DELETE;
    TRY(convert_with(converter, delete->with_clause, &statement->with));
    TRY(convert_target(converter, delete->relation, statement));
    TRY(convert_from(converter, delete->using_clause, delete->n_using_clause, &statement->from));
    TRY(convert_expression(converter, delete->where_clause, &statement->where));
    return convert_items(converter, delete->returning_list, delete->n_returning_list,
                         &statement->returning);
}
