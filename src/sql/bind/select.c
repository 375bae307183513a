/*
 * Binds the clauses in PostgreSQL's order, so that the same error comes first, and then stacks
 * the relations: FROM, WHERE, grouping, HAVING, the select list, DISTINCT, LIMIT.
 */
#include "sql/bind/select.h"

#include "sql/bind/expression.h"
#include "sql/bind/grouping.h"
#include "sql/expr/evaluate.h"

typedef struct Clauses {
    const Relation *from;
    TargetList targets;
    const Expr *where;
    const Expr *having;
    Ordering ordering; /* by positions among the targets */
    int64_t offset;
    int64_t limit;
} Clauses;

/* BIND-19. Leaves `*count` alone if the clause is absent or null. */
static Error *bind_row_count(Scope *scope, const char *clause, const char *negative_sqlstate,
                             const Syntax *syntax, int64_t *count)
{
    const Binder *binder = scope->binder;
    if (!syntax)
        return NULL;
    Term term = {0};
    TRY(bind_clause(scope, clause, syntax, &term));
    TRY(coerce_argument(binder, &term, TYPE_BIGINT, clause));
    if (expr_contains(term.expr, EXPR_COLUMN))
        return FAIL_AT(binder, term.position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                       "argument of %s must not contain variables", clause);
    if (expr_contains(term.expr, EXPR_OUTER) || expr_contains(term.expr, EXPR_SCALAR_SUBQUERY) ||
        expr_contains(term.expr, EXPR_EXISTS) || expr_contains(term.expr, EXPR_ANY))
        return error_at(term.position,
                        error_unsupported(binder->arena, "%s that is not constant", clause));

    Value value = {0};
    TRY(evaluate_scalar(&(Evaluator){.arena = binder->arena, .context = binder->evaluation},
                        term.expr, &value));
    if (value.is_null)
        return NULL;
    if (value.integer < 0)
        return error_new(binder->arena, negative_sqlstate, "%s must not be negative", clause);
    *count = value.integer;
    return NULL;
}

static Error *bind_input(Scope *scope, const Select *select, const Relation **relation)
{
    Binder *binder = scope->binder;
    TRY(select->rows.count > 0 ? bind_values(scope, select, relation)
                               : bind_from(scope, select, relation));
    scope->grouping.first_own_column = (ColumnId)binder->query->columns.count;
    if (select->group_by.count > 0 || (select->is_distinct && select->order_by.count > 0)) {
        scope->repeatable_subqueries = NEW(binder->arena, Map);
        scope->repeatable_subqueries->arena = binder->arena;
    }
    return NULL;
}

static Error *bind_clauses(Scope *scope, const Select *select, Clauses *clauses)
{
    TRY(bind_input(scope, select, &clauses->from));
    TRY(bind_select_list(scope, select, &clauses->targets));
    TRY(bind_condition(scope, "WHERE", "WHERE", select->where, &clauses->where));
    TRY(bind_condition(scope, NULL, "HAVING", select->having, &clauses->having));
    TRY(bind_order_by(scope, select, &clauses->targets, &clauses->ordering));
    TRY(bind_group_by(scope, select, &clauses->targets));
    TRY(bind_row_count(scope, "OFFSET", SQLSTATE_INVALID_ROW_COUNT_IN_RESULT_OFFSET_CLAUSE,
                       select->offset, &clauses->offset));
    return bind_row_count(scope, "LIMIT", SQLSTATE_INVALID_ROW_COUNT_IN_LIMIT_CLAUSE, select->limit,
                          &clauses->limit);
}

static Error *type_outputs(const Binder *binder, TargetList *targets, TypeIdList wanted)
{
    for (size_t i = 0; i < targets->output_count; i++) {
        Term *term = &targets->all.items[i].term;
        if (term_type(*term) == TYPE_UNKNOWN)
            TRY(coerce(binder, term, i < wanted.count ? wanted.items[i] : TYPE_TEXT));
    }
    return NULL;
}

static Error *add_grouping(Scope *scope, Clauses *clauses, const Relation **relation)
{
    const Grouping *grouping = &scope->grouping;
    if (grouping->keys.count == 0 && grouping->aggregates.count == 0 && !clauses->having)
        return NULL;
    EACH(target, clauses->targets.all)
        TRY(grouping_rewrite(scope, &target->term.expr));
    if (clauses->having)
        TRY(grouping_rewrite(scope, &clauses->having));
    *relation = relation_filter(scope->binder, grouping_finish(scope, *relation), clauses->having);
    return NULL;
}

static void add_projection(Binder *binder, const Clauses *clauses, BoundSelect *bound)
{
    Projection projection = {0};
    for (size_t i = 0; i < clauses->targets.output_count; i++) {
        const Target *target = &clauses->targets.all.items[i];
        ColumnId column = projection_add(binder, &projection, target->term.expr, target->name);
        APPEND(binder->arena, &bound->output,
               {binder_column(binder, column), target->term.position});
        APPEND(binder->arena, &bound->names, target->name);
    }
    EACH(key, clauses->ordering) {
        const Target *target = &clauses->targets.all.items[key->column];
        SortKey by_column = *key;
        by_column.column = projection_add(binder, &projection, target->term.expr, target->name);
        ordering_add_key(binder->arena, &bound->ordering, by_column);
    }
    bound->relation = projection_finish(binder, &projection, bound->relation);
}

/* BIND-18 */
static Error *add_distinct(const Binder *binder, BoundSelect *bound)
{
    const Relation *input = bound->relation;
    if (input->columns.count == 0)
        return error_new(binder->arena, SQLSTATE_SYNTAX_ERROR,
                         "SELECT DISTINCT must have at least one column");
    bound->relation = relation_new(binder, (Relation){.kind = RELATION_GROUP,
                                                      .columns = input->columns,
                                                      .input = input,
                                                      .keys = input->columns});
    return NULL;
}

static void add_limit(const Binder *binder, const Clauses *clauses, BoundSelect *bound)
{
    if (clauses->offset == 0 && clauses->limit == NO_LIMIT)
        return;
    if (binder->breaks_ties) {
        EACH(column, bound->relation->columns)
            ordering_add_key(binder->arena, &bound->ordering, (SortKey){.column = *column});
    }
    bound->relation = relation_new(binder, (Relation){.kind = RELATION_LIMIT,
                                                      .columns = bound->relation->columns,
                                                      .input = bound->relation,
                                                      .ordering = bound->ordering,
                                                      .offset = clauses->offset,
                                                      .limit = clauses->limit});
}

Error *bind_select(Scope *scope, const Select *select, TypeIdList wanted, BoundSelect *bound)
{
    Binder *binder = scope->binder;
    Clauses clauses = {.limit = NO_LIMIT};
    TRY(bind_clauses(scope, select, &clauses));
    TRY(type_outputs(binder, &clauses.targets, select->is_distinct ? (TypeIdList){0} : wanted));

    *bound = (BoundSelect){.relation = relation_filter(binder, clauses.from, clauses.where)};
    TRY(add_grouping(scope, &clauses, &bound->relation));
    add_projection(binder, &clauses, bound);
    if (select->is_distinct)
        TRY(add_distinct(binder, bound));
    add_limit(binder, &clauses, bound);
    return binder_check_column_count(binder);
}

const Relation *bound_select_relation(Binder *binder, const BoundSelect *bound)
{
    return relation_project(binder, bound->relation, term_expressions(binder, bound->output),
                            bound->names);
}
