/*
 * Binds the clauses in PostgreSQL's order, so that the same error comes first, and then stacks
 * the relations: FROM, WHERE, grouping, HAVING, windows, the select list, DISTINCT, LIMIT.
 */
#include "sql/bind/select.h"

#include "sql/bind/expression.h"
#include "sql/bind/grouping.h"
#include "sql/bind/set_call.h"
#include "sql/bind/window.h"
#include "sql/bind/with.h"

typedef struct Clauses {
    const Relation *from;
    TargetList targets;
    const Expr *where;
    const Expr *having;
    Ordering ordering;       /* by positions among the targets */
    IndexList distinct_keys; /* likewise */
    RowCounts counts;
} Clauses;

/* The result's columns are the select list, and all that ORDER BY can see. */
static Error *bind_combined_input(Scope *scope, const Select *select, Clauses *clauses)
{
    Arena *arena = scope->binder->arena;
    BoundSelect combined = {0};
    TRY(bind_set_operation(scope, select, &combined));
    for (size_t i = 0; i < combined.output.count; i++) {
        Target target = {.term = combined.output.items[i], .name = combined.names.items[i]};
        APPEND(arena, &clauses->targets.all, target);
        APPEND(arena, &scope->visible.columns, {.name = target.name, .value = target.term.expr});
    }
    clauses->from = combined.relation;
    return NULL;
}

static Error *bind_input(Scope *scope, const Select *select, Clauses *clauses)
{
    Binder *binder = scope->binder;
    scope->select = select;
    if (select->operands.count > 0)
        TRY(bind_combined_input(scope, select, clauses));
    else if (select->rows.count > 0)
        TRY(bind_values(scope, select, &clauses->from));
    else
        TRY(bind_from(scope, select, &clauses->from));
    scope->grouping.first_own_column = (ColumnId)binder->query->columns.count;
    if (select->group_by.count > 0 || select->distinct_on.count > 0 ||
        (select->is_distinct && select->order_by.count > 0)) {
        scope->repeatable_subqueries = NEW(binder->arena, Map);
        scope->repeatable_subqueries->arena = binder->arena;
        scope->key_text = group_keys_as_text(binder->arena, select);
    }
    return NULL;
}

static Error *bind_clauses(Scope *scope, const Select *select, Clauses *clauses)
{
    TRY(bind_input(scope, select, clauses));
    TRY(windowing_start(scope, select));
    TRY(bind_select_list(scope, select, &clauses->targets));
    TRY(bind_condition(scope, "WHERE", "WHERE", select->where, &clauses->where));
    TRY(bind_condition(scope, NULL, "HAVING", select->having, &clauses->having));
    if (select->having)
        TRY(forbid_window_call(scope->binder, scope->windowing.first_call, "HAVING"));
    TRY(bind_order_by(scope, select, &clauses->targets, &clauses->ordering));
    TRY(bind_group_by(scope, select, &clauses->targets));
    TRY(bind_distinct_on(scope, select, &clauses->targets, clauses->ordering,
                         &clauses->distinct_keys));
    if (select->operands.count > 0)
        scope->visible = (Namespace){0};
    TRY(bind_row_counts(scope, select, &clauses->counts));
    TRY(bind_window_definitions(scope));
    return bind_locks(scope, select);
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

/* QUERY-14 */
static Error *report_recursive_aggregate(const Binder *binder, TargetList targets)
{
    Position position = 0;
    EACH(target, targets.all)
        position = position ? position : target->first_aggregate;
    return FAIL_AT(binder, position, SQLSTATE_INVALID_RECURSION,
                   "aggregate functions are not allowed in a recursive query's recursive term");
}

static Error *add_grouping(Scope *scope, Clauses *clauses, const Relation **relation)
{
    const Grouping *grouping = &scope->grouping;
    if (grouping->sets.count == 0 && grouping->aggregates.count == 0 &&
        grouping->key_tests.count == 0 && !clauses->having)
        return NULL;
    if (scope->reads_work_table && grouping->aggregates.count > 0)
        return report_recursive_aggregate(scope->binder, clauses->targets);
    TRY(set_calls_place_keys(scope, relation));
    EACH(target, clauses->targets.all)
        TRY(grouping_rewrite(scope, &target->term.expr));
    EACH(input, scope->windowing.inputs.members)
        TRY(grouping_rewrite(scope, input));
    if (clauses->having)
        TRY(grouping_rewrite(scope, &clauses->having));
    TRY(grouping_finish(scope, relation));
    *relation = relation_filter(scope->binder, *relation, clauses->having);
    return NULL;
}

/* WRITE-3 */
static void break_ties(const Binder *binder, BoundSelect *bound)
{
    EACH(column, bound->relation->columns)
        ordering_add_key(binder->arena, &bound->ordering, (SortKey){.column = *column});
}

/* QUERY-7 */
static void add_distinct_on(const Binder *binder, ColumnList keys, BoundSelect *bound)
{
    bound->relation = relation_new(binder, (Relation){.kind = RELATION_DISTINCT_ON,
                                                      .columns = bound->relation->columns,
                                                      .input = bound->relation,
                                                      .keys = keys,
                                                      .ordering = bound->ordering});
}

static bool has_volatile_output_to_postpone(const Select *select, const Clauses *clauses)
{
    if ((clauses->ordering.count == 0 && !select->limit) || select->is_distinct)
        return false;
    for (size_t i = 0; i < clauses->targets.output_count; i++) {
        bool is_key = false;
        EACH(key, clauses->ordering)
            is_key |= key->column == i;
        EACH(key, clauses->distinct_keys)
            is_key |= *key == i;
        if (!is_key && clauses->targets.all.items[i].term.expr->volatility == VOLATILE)
            return true;
    }
    return false;
}

/* QUERY-19 */
static bool has_set_calls_to_postpone(const Scope *scope, const Clauses *clauses)
{
    if (clauses->distinct_keys.count == 0 || clauses->ordering.count == 0)
        return false;
    const Target *targets = clauses->targets.all.items;
    ExprList keys = {0};
    EACH(key, clauses->ordering)
        APPEND(scope->binder->arena, &keys, targets[key->column].term.expr);
    EACH(key, clauses->distinct_keys)
        APPEND(scope->binder->arena, &keys, targets[*key].term.expr);
    return set_calls_can_follow(scope, keys);
}

/* The target then reads a column, so that it is computed once however many keys name it. */
static ColumnId project_early(Binder *binder, Projection *projection, Target *target)
{
    const Expr **expr = &target->term.expr;
    if ((*expr)->kind != EXPR_COLUMN)
        *expr = binder_column(binder, projection_add(binder, projection, *expr, target->name));
    return (*expr)->index;
}

/* QUERY-26: computes only the keys, and with them applies ORDER BY and DISTINCT ON. */
static BoundSelect sort_before_outputs(Binder *binder, Clauses *clauses, const Relation *input)
{
    Projection projection = {0};
    EACH(column, input->columns)
        projection_add(binder, &projection, binder_column(binder, *column), NULL);
    Target *targets = clauses->targets.all.items;
    BoundSelect sorted = {0};
    EACH(key, clauses->ordering) {
        SortKey by_column = *key;
        by_column.column = project_early(binder, &projection, &targets[key->column]);
        ordering_add_key(binder->arena, &sorted.ordering, by_column);
    }
    EACH(key, clauses->distinct_keys)
        *key = project_early(binder, &projection, &targets[*key]);
    sorted.relation = projection_finish(binder, &projection, input);
    if (binder->breaks_ties && !clauses->counts.with_ties)
        break_ties(binder, &sorted);
    if (clauses->distinct_keys.count > 0)
        add_distinct_on(binder, clauses->distinct_keys, &sorted);
    clauses->distinct_keys = (IndexList){0};
    return sorted;
}

/* Turns the keys of DISTINCT ON from positions into columns. */
static void add_projection(Binder *binder, Clauses *clauses, BoundSelect *bound)
{
    Projection projection = {0};
    for (size_t i = 0; i < clauses->targets.output_count; i++) {
        const Target *target = &clauses->targets.all.items[i];
        Term term = target->term;
        if (term_type(term) != TYPE_UNKNOWN)
            term.expr =
                binder_column(binder, projection_add(binder, &projection, term.expr, target->name));
        APPEND(binder->arena, &bound->output, term);
        APPEND(binder->arena, &bound->names, target->name);
    }
    EACH(key, clauses->ordering) {
        const Target *target = &clauses->targets.all.items[key->column];
        SortKey by_column = *key;
        by_column.column = projection_add(binder, &projection, target->term.expr, target->name);
        ordering_add_key(binder->arena, &bound->ordering, by_column);
    }
    EACH(key, clauses->distinct_keys) {
        const Target *target = &clauses->targets.all.items[*key];
        *key = projection_add(binder, &projection, target->term.expr, target->name);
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

static Error *bind_body(Scope *scope, const Select *select, TypeIdList wanted, BoundSelect *bound)
{
    Binder *binder = scope->binder;
    Clauses clauses = {0};
    TRY(bind_clauses(scope, select, &clauses));
    if (!scope->keeps_unknown || select->is_distinct)
        TRY(type_outputs(binder, &clauses.targets, select->is_distinct ? (TypeIdList){0} : wanted));

    *bound = (BoundSelect){.relation = relation_filter(binder, clauses.from, clauses.where)};
    TRY(add_grouping(scope, &clauses, &bound->relation));
    bound->relation = windowing_finish(scope, bound->relation);
    bool expands_last = has_set_calls_to_postpone(scope, &clauses);
    if (expands_last)
        bound->relation = sort_before_outputs(binder, &clauses, bound->relation).relation;
    bound->relation = set_calls_place(scope, bound->relation);
    bool sorts_first = !expands_last && has_volatile_output_to_postpone(select, &clauses);
    if (sorts_first) {
        BoundSelect sorted = sort_before_outputs(binder, &clauses, bound->relation);
        TRY(add_early_limit(binder, &clauses.counts, &sorted));
        bound->relation = sorted.relation;
    }
    add_projection(binder, &clauses, bound);
    if (select->is_distinct)
        TRY(add_distinct(binder, bound));
    if (binder->breaks_ties && !sorts_first && !select->with_ties &&
        (select->limit || select->offset || select->distinct_on.count > 0))
        break_ties(binder, bound);
    if (clauses.distinct_keys.count > 0)
        add_distinct_on(binder, clauses.distinct_keys, bound);
    TRY(add_limit(binder, clauses.counts, bound));
    return binder_check_column_count(binder);
}

/* The body has a scope of its own, so that the common tables never see its FROM. */
Error *bind_select(Scope *scope, const Select *select, TypeIdList wanted, BoundSelect *bound)
{
    if (select->with.items.count == 0)
        return bind_body(scope, select, wanted, bound);
    Scope *body = NEW(scope->binder->arena, Scope);
    *body = (Scope){.binder = scope->binder,
                    .parent = scope,
                    .keeps_unknown = scope->keeps_unknown,
                    .outer_lock = scope->outer_lock,
                    .recursion = scope->recursion};
    TRY(with_begin(scope, &select->with));
    TRY(bind_body(body, select, wanted, bound));
    with_finish(scope);
    return NULL;
}

const Relation *bound_select_rows(const Binder *binder, const BoundSelect *bound)
{
    if (bound->ordering.count == 0 || bound->relation->kind == RELATION_LIMIT)
        return bound->relation;
    return first_rows(binder, bound->relation, bound->ordering, NO_LIMIT);
}

const Relation *bound_select_relation(Binder *binder, const BoundSelect *bound)
{
    return relation_project(binder, bound_select_rows(binder, bound),
                            term_expressions(binder, bound->output), bound->names);
}
