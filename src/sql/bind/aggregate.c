/* Calls of aggregates, which leave their work to the grouping of the query that they belong to. */
#include <string.h>

#include "sql/bind/call.h"
#include "sql/bind/grouping.h"
#include "sql/bind/window.h"
#include "sql/expr/function_table.h"

/* An aggregate's parts, as expressions over the rows of its query. */
typedef struct AggregateCall {
    AggregateKind kind;
    TermList arguments;
    const Expr *filter;
    TermList sort_keys;    /* one for each item of the ORDER BY */
    const Function *final; /* of an ordered-set aggregate: what takes the sorted array */
    TermList direct_arguments;
} AggregateCall;

Error *bind_filter(Scope *scope, const Syntax *call, const Expr **filter)
{
    *filter = NULL;
    if (!call->filter)
        return NULL;
    Position earlier_aggregate = scope->grouping.first_aggregate;
    Position earlier_window = scope->windowing.first_call;
    Position earlier_set = scope->sets.latest;
    const char *clause = scope->clause;
    TRY(bind_condition(scope, "FILTER", "FILTER", call->filter, filter));
    scope->clause = clause;
    if (scope->sets.latest != earlier_set)
        return FAIL_AT(scope->binder, scope->sets.latest, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "set-returning functions are not allowed in FILTER");
    scope->grouping.first_aggregate = earlier_aggregate;
    scope->windowing.first_call = earlier_window;
    return NULL;
}

/* AGG-10. A volatile filter cannot be asked twice. */
const Expr *guard_by_filter(const Binder *binder, const Expr *filter, const Expr *input)
{
    if (!filter || filter->volatility == VOLATILE || input->kind == EXPR_COLUMN ||
        input->kind == EXPR_CONSTANT)
        return input;
    Expr shape = {.kind = EXPR_CASE, .type = input->type};
    shape.arguments = binder_pair(binder, filter, input);
    APPEND(binder->arena, &shape.arguments, expr_constant(binder->arena, input->type, NULL_VALUE));
    return expr_new(binder->arena, shape);
}

Error *choose_aggregate(const Binder *binder, const Syntax *call, TermList arguments,
                        AggregateKind *kind)
{
    aggregate_named(call->text, kind);
    if (*kind == AGGREGATE_COUNT && arguments.count == 0) {
        *kind = AGGREGATE_COUNT_ROWS;
        if (call_has_star(call))
            return NULL;
        return FAIL_AT(binder, call->position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "%s(*) must be used to call a parameterless aggregate function",
                       call_name(binder, call));
    }
    const Function *chosen = NULL;
    TRY(choose_overload(binder, call, aggregate_overloads(binder->arena, *kind), arguments,
                        &chosen));
    if (call->is_within_group)
        return FAIL_AT(binder, call->position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP",
                       call_name(binder, call));
    if (*kind == AGGREGATE_ARRAY_AGG && type_is_array(term_type(arguments.items[0])))
        return error_at(call->position, error_unsupported(binder->arena, "array_agg of arrays"));
    return NULL;
}

bool is_ordered_set_call(const Syntax *call)
{
    for (size_t i = 0; i < ordered_set_family.count; i++) {
        if (strcmp(call->text, ordered_set_family.functions[i].name) == 0)
            return true;
    }
    return false;
}

/* The function that takes the sorted array, as SQL sees it: with a value in the array's place. */
typedef struct OrderedSetOverload {
    Function signature;
    const Function *final;
} OrderedSetOverload;

static FunctionList ordered_set_overloads(Arena *arena, const char *name)
{
    FunctionList signatures = {0};
    for (size_t i = 0; i < ordered_set_family.count; i++) {
        const Function *final = &ordered_set_family.functions[i];
        if (strcmp(name, final->name) != 0)
            continue;
        OrderedSetOverload *overload = NEW(arena, OrderedSetOverload);
        *overload = (OrderedSetOverload){*final, final};
        TypeId *last = &overload->signature.parameters[final->parameter_count - 1];
        *last = *last == TYPE_ANYARRAY ? TYPE_ANYELEMENT : type_element(*last);
        APPEND(arena, &signatures, &overload->signature);
    }
    return signatures;
}

/* AGG-9 */
static Error *choose_ordered_set(const Binder *binder, const Syntax *syntax, AggregateCall *call)
{
    TermList all = call->arguments;
    if (syntax->is_within_group && syntax->order_by.count != 1)
        return report_no_overload(binder, syntax, all, false);
    const Function *chosen = NULL;
    TRY(choose_overload(binder, syntax, ordered_set_overloads(binder->arena, syntax->text), all,
                        &chosen));
    if (!syntax->is_within_group)
        return FAIL_AT(binder, syntax->position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "WITHIN GROUP is required for ordered-set aggregate %s",
                       call_name(binder, syntax));
    if (syntax->over)
        return FAIL_AT(binder, syntax->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "OVER is not supported for ordered-set aggregate %s",
                       call_name(binder, syntax));
    if (type_is_array(term_type(LAST(all))))
        return error_at(syntax->position,
                        error_unsupported(binder->arena, "%s of arrays", syntax->text));
    if (type_array(term_type(LAST(all))) == TYPE_UNKNOWN)
        return error_at(syntax->position,
                        error_unsupported(binder->arena, "%s of type %s", syntax->text,
                                          type_name(term_type(LAST(all)))));

    call->kind = AGGREGATE_ARRAY_AGG;
    call->final = ((const OrderedSetOverload *)chosen)->final;
    call->direct_arguments = (TermList){.items = all.items, .count = all.count - 1};
    call->arguments = call->sort_keys = (TermList){.items = &LAST(all), .count = 1};
    return NULL;
}

/* AGG-11. `written` are the arguments before their implicit casts, which a key need not repeat. */
static Error *bind_sort_key(Scope *scope, const Syntax *syntax, const Syntax *value,
                            ExprList written, AggregateCall *call)
{
    const Binder *binder = scope->binder;
    Term key = {0};
    TRY(bind_term(scope, value, &key));
    bool is_argument = false;
    for (size_t i = 0; i < written.count && !is_argument; i++) {
        const Expr *argument = call->arguments.items[i].expr;
        is_argument = expr_equal_as_written(binder->arena, key.expr, written.items[i]) ||
                      expr_equal_as_written(binder->arena, key.expr, argument);
        key.expr = is_argument ? argument : key.expr;
    }
    if (syntax->is_distinct && !is_argument)
        return FAIL_AT(binder, key.position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                       "in an aggregate with DISTINCT, ORDER BY expressions must appear in "
                       "argument list");
    TRY(coerce_unknown(binder, &key));
    APPEND(binder->arena, &call->sort_keys, key);
    return NULL;
}

static Error *bind_parts(Scope *scope, const Syntax *syntax, AggregateCall *call)
{
    TRY(bind_arguments(scope, syntax, &call->arguments));
    TRY(bind_filter(scope, syntax, &call->filter));
    if (is_ordered_set_call(syntax))
        return choose_ordered_set(scope->binder, syntax, call);

    ExprList written = term_expressions(scope->binder, call->arguments);
    TRY(choose_aggregate(scope->binder, syntax, call->arguments, &call->kind));
    EACH(item, syntax->order_by)
        TRY(bind_sort_key(scope, syntax, item->value, written, call));
    return NULL;
}

/* AGG-11: under DISTINCT a sort key must be known for an argument, even if it has a subquery. */
static Error *bind_parts_alike(Scope *scope, const Syntax *syntax, AggregateCall *call)
{
    Map *outer_subqueries = scope->repeatable_subqueries;
    Map subqueries = {.arena = scope->binder->arena};
    if (syntax->is_distinct && !outer_subqueries)
        scope->repeatable_subqueries = &subqueries;
    bool sought_match = scope->seeks_match;
    scope->seeks_match |= syntax->is_distinct;
    Error *error = bind_parts(scope, syntax, call);
    scope->seeks_match = sought_match;
    scope->repeatable_subqueries = outer_subqueries;
    return error;
}

/* BIND-17. The scope notes the first aggregate and the first window call among the parts. */
static Error *check_place(const Scope *scope, const Syntax *syntax)
{
    const Binder *binder = scope->binder;
    if (scope->windowing.first_call)
        return FAIL_AT(binder, scope->windowing.first_call, SQLSTATE_GROUPING_ERROR,
                       "aggregate function calls cannot contain window function calls");
    if (scope->grouping.first_aggregate)
        return FAIL_AT(binder, scope->grouping.first_aggregate, SQLSTATE_GROUPING_ERROR,
                       "aggregate function calls cannot be nested");
    return scope->clause ? report_misplaced_aggregate(binder, syntax->position, scope->clause)
                         : NULL;
}

static Error *add_input(Scope *scope, const Expr *filter, const Expr *input, ColumnId *column)
{
    input = guard_by_filter(scope->binder, filter, input);
    TRY(binder_charge_expansion(scope->binder, input));
    *column = projection_add(scope->binder, &scope->grouping.inputs, input, "argument");
    return NULL;
}

static Error *add_inputs(Scope *scope, const Syntax *syntax, const AggregateCall *call,
                         Aggregate *aggregate)
{
    Arena *arena = scope->binder->arena;
    EACH(argument, call->arguments) {
        APPEND(arena, &aggregate->arguments, 0);
        TRY(add_input(scope, call->filter, argument->expr, &LAST(aggregate->arguments)));
    }
    aggregate->has_filter = call->filter != NULL;
    if (call->filter)
        aggregate->filter =
            projection_add(scope->binder, &scope->grouping.inputs, call->filter, "filter");

    for (size_t i = 0; i < call->sort_keys.count; i++) {
        Direction direction = syntax->order_by.items[i].direction;
        SortKey key = {0, direction.descending, direction.nulls_first && !call->final};
        TRY(add_input(scope, call->filter, call->sort_keys.items[i].expr, &key.column));
        ordering_add_key(arena, &aggregate->ordering, key);
    }

    /* AGG-11: PostgreSQL sorts to find the distinct values, and these two show it. */
    if (syntax->is_distinct &&
        (call->kind == AGGREGATE_ARRAY_AGG || call->kind == AGGREGATE_STRING_AGG)) {
        EACH(column, aggregate->arguments)
            ordering_add_key(arena, &aggregate->ordering, (SortKey){.column = *column});
    }
    return NULL;
}

Error *bind_aggregate(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    Position earlier_aggregate = scope->grouping.first_aggregate;
    Position earlier_window = scope->windowing.first_call;
    scope->grouping.first_aggregate = 0;
    scope->windowing.first_call = 0;

    AggregateCall call = {0};
    TRY(bind_parts_alike(scope, syntax, &call));
    TRY(check_place(scope, syntax));
    scope->grouping.first_aggregate = earlier_aggregate ? earlier_aggregate : syntax->position;
    scope->windowing.first_call = earlier_window;

    Aggregate aggregate = {.kind = call.kind, .is_distinct = syntax->is_distinct};
    TRY(add_inputs(scope, syntax, &call, &aggregate));
    TypeId type = aggregate_result_type(call.kind, term_types(binder, call.arguments));
    *result = grouping_add_aggregate(scope, aggregate, type);
    if (call.final) {
        ExprList arguments = term_expressions(binder, call.direct_arguments);
        APPEND(binder->arena, &arguments, *result);
        *result = expr_call(binder->arena, call.final, arguments);
    }
    return NULL;
}
