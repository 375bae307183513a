/* Operators, functions and aggregates. */
#include "sql/bind/expression.h"
#include "sql/bind/grouping.h"
#include "sql/bind/overload.h"
#include "sql/bind/set_call.h"

static const char *qualified_name(const Binder *binder, const Syntax *call)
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
    buffer_format(&text, "%s(", qualified_name(binder, call));
    EACH(argument, arguments)
        buffer_format(&text, "%s%s", argument == arguments.items ? "" : ", ",
                      type_name(term_type(*argument)));
    buffer_append_byte(&text, ')');
    return buffer_text(&text);
}

static Error *report_no_overload(const Binder *binder, const Syntax *syntax, TermList arguments,
                                 bool is_ambiguous)
{
    bool is_call = syntax->kind == SYNTAX_CALL;
    if (is_unbuilt_function(syntax->text))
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
    if (best.count != 1)
        return report_no_overload(binder, syntax, arguments, best.count > 1);

    const Function *function = best.items[0];
    TRY(coerce_to_parameters(binder, function, arguments));
    *result = expr_call(binder->arena, function, term_expressions(binder, arguments));
    return NULL;
}

Error *bind_operator(Scope *scope, const Syntax *syntax, const Expr **result)
{
    TermList operands = {0};
    TRY(bind_terms(scope, syntax->operands, &operands));
    Comparison comparison = COMPARE_EQUAL;
    if (operands.count == 2 && comparison_named(syntax->text, &comparison))
        return make_comparison(scope->binder, comparison, syntax->position, operands.items[0],
                               operands.items[1], result);
    return make_call(scope->binder, syntax, function_overloads(scope->binder->arena, syntax->text),
                     operands, result);
}

static bool has_star(const Syntax *call)
{
    const Syntax *first = call->operands.count > 0 ? call->operands.items[0] : NULL;
    return first && first->kind == SYNTAX_STAR && !first->qualifier;
}

/* A star stands for no arguments. */
static Error *bind_arguments(Scope *scope, const Syntax *call, TermList *arguments)
{
    return has_star(call) ? NULL : bind_terms(scope, call->operands, arguments);
}

static Error *type_aggregate_argument(const Binder *binder, const Syntax *call, AggregateKind kind,
                                      TermList arguments)
{
    if (kind == AGGREGATE_COUNT && arguments.count == 0)
        return FAIL_AT(binder, call->position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "%s(*) must be used to call a parameterless aggregate function",
                       qualified_name(binder, call));
    if (arguments.count != 1)
        return report_no_overload(binder, call, arguments, false);

    /* An unknown literal is text if the aggregate takes text, and else could be many things. */
    bool is_unknown = term_type(arguments.items[0]) == TYPE_UNKNOWN;
    TypeId type = is_unknown ? TYPE_TEXT : term_type(arguments.items[0]);
    if (aggregate_result_type(kind, type) == TYPE_UNKNOWN)
        return report_no_overload(binder, call, arguments, is_unknown);
    return coerce(binder, &arguments.items[0], type);
}

/* BIND-17. `inner` is where an aggregate within the argument is, if there is one. */
static Error *check_aggregate_place(const Scope *scope, const Syntax *call, Position inner)
{
    const Binder *binder = scope->binder;
    if (inner)
        return FAIL_AT(binder, inner, SQLSTATE_GROUPING_ERROR,
                       "aggregate function calls cannot be nested");
    return scope->clause ? report_misplaced_aggregate(binder, call->position, scope->clause) : NULL;
}

static Error *bind_aggregate(Scope *scope, const Syntax *call, const Expr **result)
{
    AggregateKind kind = AGGREGATE_COUNT;
    aggregate_named(call->text, &kind);
    Grouping *grouping = &scope->grouping;
    Position earlier = grouping->first_aggregate;
    grouping->first_aggregate = 0;

    const Expr *argument = NULL;
    if (kind == AGGREGATE_COUNT && has_star(call)) {
        kind = AGGREGATE_COUNT_ROWS;
    } else {
        TermList arguments = {0};
        TRY(bind_arguments(scope, call, &arguments));
        TRY(type_aggregate_argument(scope->binder, call, kind, arguments));
        ASSERT(arguments.count == 1);
        argument = arguments.items[0].expr;
        TRY(binder_charge_expansion(scope->binder, argument));
    }
    TRY(check_aggregate_place(scope, call, grouping->first_aggregate));
    grouping->first_aggregate = earlier ? earlier : call->position;
    *result = grouping_add_aggregate(scope, kind, call->is_distinct, argument);
    return NULL;
}

Error *bind_call(Scope *scope, const Syntax *syntax, const Expr **result)
{
    AggregateKind kind = AGGREGATE_COUNT;
    if (aggregate_named(syntax->text, &kind))
        return bind_at_own_level(scope, syntax, bind_aggregate, result);
    if (is_session_value(syntax))
        return bind_session_value(scope, syntax, result);
    if (is_set_function(scope->binder, syntax->text))
        return bind_set_call(scope, syntax, result);
    return bind_call_among(scope, syntax, function_overloads(scope->binder->arena, syntax->text),
                           result);
}

Error *bind_call_among(Scope *scope, const Syntax *syntax, FunctionList overloads,
                       const Expr **result)
{
    TermList arguments = {0};
    TRY(bind_arguments(scope, syntax, &arguments));
    TRY(make_call(scope->binder, syntax, overloads, arguments, result));
    if (syntax->is_distinct)
        return FAIL_AT(scope->binder, syntax->position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "DISTINCT specified, but %s is not an aggregate function",
                       qualified_name(scope->binder, syntax));
    return NULL;
}
