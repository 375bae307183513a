/* The two terms of WITH RECURSIVE, and the work table between them (QUERY-13, QUERY-14). */
#include "sql/bind/subquery.h"
#include "sql/bind/with.h"

static Error *check_reference(const Scope *scope, const CommonTable *table, Position position)
{
    const Binder *binder = scope->binder;
    const Select *select = table->item->select;
    Name name = table->item->name;
    if (select->operands.count == 0 || select->set_operator != SET_UNION)
        return FAIL_AT(binder, name.position, SQLSTATE_INVALID_RECURSION,
                       "recursive query \"%s\" does not have the form non-recursive-term UNION "
                       "[ALL] recursive-term",
                       name.text);
    const char *barrier =
        table->progress == IN_FIRST_TERM ? "its non-recursive term" : "a subquery";
    if (table->progress == IN_RECURSIVE_TERM)
        for (barrier = NULL; !barrier && scope != table->term_scope; scope = scope->parent)
            barrier = scope->barrier;
    if (barrier)
        return FAIL_AT(binder, position, SQLSTATE_INVALID_RECURSION,
                       "recursive reference to query \"%s\" must not appear within %s", name.text,
                       barrier);
    if (table->work_table)
        return FAIL_AT(binder, position, SQLSTATE_INVALID_RECURSION,
                       "recursive reference to query \"%s\" must not appear more than once",
                       name.text);
    return NULL;
}

/*
 * The work table's number is carried in like any outer value, which makes every subquery and
 * relation on the way correlated. So none of them is run only once.
 */
Error *recursion_bind_reference(Scope *scope, CommonTable *table, Position position,
                                const Relation **relation)
{
    Binder *binder = scope->binder;
    TRY(check_reference(scope, table, position));
    table->work_table = ++binder->work_table_count;
    scope_query(scope)->reads_work_table = true;

    Relation shape = {.kind = RELATION_WORK_TABLE, .work_table = table->work_table};
    for (size_t i = 0; i < table->work_types.count; i++)
        APPEND(binder->arena, &shape.columns,
               binder_add_column(binder, table->item->name.text, table->names.items[i],
                                 table->work_types.items[i]));
    const Expr *number =
        expr_constant(binder->arena, type_of(TYPE_BIGINT), (Value){.integer = table->work_table});
    APPEND(binder->arena, &shape.expressions,
           scope_carry_inward(scope, table->term_scope->parent, number, position));
    *relation = relation_new(binder, shape);
    return NULL;
}

Error *recursion_bind_term(Scope *scope, const Select *select, const BoundSelect *first,
                           ExprSet *outer_values, BoundSelect *term)
{
    Binder *binder = scope->binder;
    CommonTable *table = scope->recursion;
    TRY(common_table_name_columns(table, first->names));
    EACH(column, first->output) {
        Type type = column->expr->type;
        APPEND(binder->arena, &table->work_types,
               type.id == TYPE_UNKNOWN ? type_of(TYPE_TEXT) : type);
    }
    Scope *closed = table->term_scope = NEW(binder->arena, Scope);
    *closed = (Scope){.binder = binder, .parent = scope, .outer_values = outer_values};
    Scope inner = {.binder = binder, .parent = closed, .keeps_unknown = true};
    table->progress = IN_RECURSIVE_TERM;
    TRY(bind_select(&inner, LAST(select->operands), (TypeIdList){0}, term));
    table->progress = AFTER_TERMS;
    return NULL;
}

static Error *check_clauses(const Binder *binder, const Select *select)
{
    const Syntax *order = select->order_by.count > 0 ? select->order_by.items[0].value : NULL;
    const Syntax *clauses[] = {order, select->offset, select->limit};
    static const char *const names[] = {"ORDER BY", "OFFSET", "LIMIT"};
    for (size_t i = 0; i < COUNT_OF(clauses); i++)
        if (clauses[i])
            return FAIL_AT(binder, clauses[i]->start, SQLSTATE_FEATURE_NOT_SUPPORTED,
                           "%s in a recursive query is not implemented", names[i]);
    return NULL;
}

static Error *check_types(const CommonTable *table, TermList first_output, TermList output)
{
    const Binder *binder = table->scope->binder;
    for (size_t i = 0; i < output.count; i++) {
        Type overall = output.items[i].expr->type;
        if (type_equal(overall, table->work_types.items[i]))
            continue;
        Buffer types = {.arena = binder->arena};
        type_format(&types, table->work_types.items[i]);
        buffer_append_text(&types, " in non-recursive term but type ");
        type_format(&types, overall);
        return FAIL_AT(binder, first_output.items[i].position, SQLSTATE_DATATYPE_MISMATCH,
                       "recursive query \"%s\" column %zu has type %s overall",
                       table->item->name.text, i + 1, buffer_text(&types));
    }
    return NULL;
}

Error *recursion_finish(Scope *scope, const Select *select, TermList first_output,
                        ExprList outer_values, BoundSelect *bound)
{
    Binder *binder = scope->binder;
    const CommonTable *table = scope->recursion;
    Relation shape = *bound->relation;
    if (!table->work_table)
        return relation_open(binder, outer_values, &LAST(shape.branches));

    TRY(check_clauses(binder, select));
    TRY(check_types(table, first_output, bound->output));
    const Expr *call = NULL;
    TRY(subquery_add_rows(binder, shape.branches.items[1], outer_values, &call));
    APPEND(binder->arena, &shape.expressions, call);
    binder->query->has_recursion = true;
    shape.kind = RELATION_RECURSION;
    shape.input = shape.branches.items[0];
    shape.branches = (RelationList){0};
    shape.work_table = table->work_table;
    bound->relation = relation_new(binder, shape);
    return NULL;
}
