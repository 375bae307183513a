/* Operators and functions. */
#include "sql/bind/call.h"

#include <string.h>

#include "sql/bind/overload.h"
#include "sql/bind/set_call.h"

const char *call_name(const Binder *binder, const Syntax *call)
{
    return call->schema ? arena_format(binder->arena, "%s.%s", call->schema, call->text)
                        : call->text;
}

static const char *describe_operator(const Binder *binder, const Syntax *syntax, TermList operands)
{
    ASSERT(operands.count > 0);
    const char *right = type_name(term_type(LAST(operands)));
    if (operands.count == 1)
        return arena_format(binder->arena, "%s %s", syntax->text, right);
    return arena_format(binder->arena, "%s %s %s", type_name(term_type(operands.items[0])),
                        syntax->text, right);
}

static const char *describe_call(const Binder *binder, const Syntax *call, TermList arguments)
{
    Buffer text = {.arena = binder->arena};
    buffer_format(&text, "%s(", call_name(binder, call));
    EACH(argument, arguments)
        buffer_format(&text, "%s%s", argument == arguments.items ? "" : ", ",
                      type_name(term_type(*argument)));
    buffer_append_byte(&text, ')');
    return buffer_text(&text);
}

Error *report_no_overload(const Binder *binder, const Syntax *syntax, TermList arguments,
                          bool is_ambiguous)
{
    bool is_call = syntax->kind == SYNTAX_CALL;
    if (is_unbuilt_function(binder->arena, syntax->text) && !(is_call && is_ambiguous))
        return error_at(syntax->position,
                        error_unsupported(binder->arena, "%s %s", is_call ? "function" : "operator",
                                          syntax->text));

    const char *sqlstate = is_ambiguous ? SQLSTATE_AMBIGUOUS_FUNCTION : SQLSTATE_UNDEFINED_FUNCTION;
    const char *problem = is_ambiguous ? "is not unique" : "does not exist";
    if (is_call)
        return FAIL_AT(binder, syntax->position, sqlstate, "function %s %s",
                       describe_call(binder, syntax, arguments), problem);
    return FAIL_AT(binder, syntax->position, sqlstate, "operator %s: %s", problem,
                   describe_operator(binder, syntax, arguments));
}

static Error *take_best(const Binder *binder, const Syntax *syntax, FunctionList best,
                        TermList arguments, const Function **chosen)
{
    if (best.count != 1)
        return report_no_overload(binder, syntax, arguments, best.count > 1);
    *chosen = best.items[0];
    return coerce_to_parameters(binder, *chosen, arguments);
}

Error *choose_overload(const Binder *binder, const Syntax *call, FunctionList candidates,
                       TermList arguments, const Function **chosen)
{
    FunctionList best =
        best_overloads(binder->arena, candidates, term_types(binder, arguments), false);
    return take_best(binder, call, best, arguments, chosen);
}

Error *make_call(const Binder *binder, const Syntax *syntax, FunctionList overloads,
                 TermList arguments, const Expr **result)
{
    FunctionList best = best_overloads(binder->arena, overloads, term_types(binder, arguments),
                                       syntax->kind != SYNTAX_CALL);
    *result = NULL;
    if (best.count == 0 && syntax->kind == SYNTAX_CALL)
        TRY(make_type_call(binder, syntax, arguments, result));
    if (*result)
        return NULL;

    const Function *function = NULL;
    TRY(take_best(binder, syntax, best, arguments, &function));
    *result = expr_call(binder->arena, function, term_expressions(binder, arguments));
    return NULL;
}

Error *bind_operator(Scope *scope, const Syntax *syntax, const Expr **result)
{
    TermList operands = {0};
    TRY(bind_terms(scope, syntax->operands, &operands));
    return make_operator(scope, syntax, operands, result);
}

Error *make_operator(Scope *scope, const Syntax *syntax, TermList operands, const Expr **result)
{
    Comparison comparison = COMPARE_EQUAL;
    if (operands.count == 2 && comparison_named(syntax->text, &comparison))
        return make_comparison(scope->binder, comparison, syntax->position, operands.items[0],
                               operands.items[1], result);
    return make_call(scope->binder, syntax, function_overloads(scope->binder->arena, syntax->text),
                     operands, result);
}

bool call_has_star(const Syntax *call)
{
    const Syntax *first = call->operands.count > 0 ? call->operands.items[0] : NULL;
    return first && first->kind == SYNTAX_STAR && !first->qualifier;
}

/* QUERY-28. With DISTINCT the fields would count too. */
static const Syntax *counted_row(Scope *scope, const Syntax *call)
{
    if (strcmp(call->text, "count") != 0 || call->operands.count != 1 || call->is_distinct ||
        call->is_within_group)
        return NULL;
    return scope_whole_row(scope, call->operands.items[0]);
}

Error *bind_arguments(Scope *scope, const Syntax *call, TermList *arguments)
{
    const Syntax *row = counted_row(scope, call);
    if (row) {
        *arguments = (TermList){0};
        APPEND(scope->binder->arena, arguments, {.position = row->position});
        return scope_row_witness(scope, row, &LAST(*arguments).expr);
    }
    SyntaxList list = call_has_star(call) ? (SyntaxList){0} : call->operands;
    if (call->is_within_group) {
        list = LIST_COPY(scope->binder->arena, list);
        EACH(item, call->order_by)
            APPEND(scope->binder->arena, &list, item->value);
    }
    return bind_terms(scope, list, arguments);
}

/* The first part of the call that only an aggregate can have, or NULL. */
static const char *aggregate_clause(const Binder *binder, const Syntax *call)
{
    if (call_has_star(call))
        return arena_format(binder->arena, "%s(*)", call_name(binder, call));
    if (call->is_distinct)
        return "DISTINCT";
    if (call->order_by.count > 0)
        return call->is_within_group ? "WITHIN GROUP" : "ORDER BY";
    return call->filter ? "FILTER" : NULL;
}

static Error *check_plain_call(const Binder *binder, const Syntax *call)
{
    const char *clause = aggregate_clause(binder, call);
    if (!clause && !call->over)
        return NULL;
    return FAIL_AT(binder, call->position, SQLSTATE_WRONG_OBJECT_TYPE,
                   "%s specified, but %s is not %san aggregate function", clause ? clause : "OVER",
                   call_name(binder, call), clause ? "" : "a window function nor ");
}

Error *bind_call(Scope *scope, const Syntax *syntax, const Expr **result)
{
    AggregateKind aggregate = AGGREGATE_COUNT;
    WindowKind window = WINDOW_AGGREGATE;
    bool is_aggregate = aggregate_named(syntax->text, &aggregate);
    if (window_named(syntax->text, &window) || (is_aggregate && syntax->over))
        return bind_window_call(scope, syntax, result);
    if (is_aggregate || is_ordered_set_call(syntax))
        return bind_at_own_level(scope, syntax, bind_aggregate, result);
    if (is_session_value(syntax)) {
        TRY(check_plain_call(scope->binder, syntax));
        return bind_session_value(scope, syntax, result);
    }
    if (is_set_function(scope->binder, syntax->text))
        return bind_set_call(scope, syntax, result);
    return bind_call_among(scope, syntax, function_overloads(scope->binder->arena, syntax->text),
                           result);
}

/* FUNC-13: the array goes whole to an internal function, which is named after the one called. */
static Error *make_variadic_call(const Binder *binder, const Syntax *call, FunctionList overloads,
                                 TermList arguments, const Expr **result)
{
    static const TypeId parameters[] = {TYPE_TEXT, TYPE_ANYARRAY};
    const Function *function = NULL;
    TRY(choose_overload(binder, call, overloads, arguments, &function));
    ASSERT(function);
    if (!function->is_variadic)
        return make_call(binder, call, overloads, arguments, result);
    if (arguments.count != function->parameter_count)
        return report_no_overload(binder, call, arguments, false);
    if (!type_is_array(term_type(LAST(arguments))))
        return FAIL_AT(binder, LAST(arguments).position, SQLSTATE_DATATYPE_MISMATCH,
                       "VARIADIC argument must be an array");
    function = function_find(arena_format(binder->arena, "%s_variadic", call->text),
                             parameters + COUNT_OF(parameters) - arguments.count, arguments.count);
    *result = expr_call(binder->arena, function, term_expressions(binder, arguments));
    return NULL;
}

Error *bind_call_among(Scope *scope, const Syntax *syntax, FunctionList overloads,
                       const Expr **result)
{
    TermList arguments = {0};
    TRY(bind_arguments(scope, syntax, &arguments));
    if (syntax->is_variadic)
        TRY(make_variadic_call(scope->binder, syntax, overloads, arguments, result));
    else if (is_setting_call(syntax))
        TRY(bind_setting_call(scope, syntax, arguments, result));
    else
        TRY(make_call(scope->binder, syntax, overloads, arguments, result));
    TRY(bind_sequence_name(scope->binder, syntax, result));
    return check_plain_call(scope->binder, syntax);
}
