/* Calls of window functions, and of aggregates over a window. */
#include "sql/bind/call.h"
#include "sql/bind/window.h"

static Error *refuse_clause(const Binder *binder, const Syntax *syntax, const char *clause,
                            const char *functions)
{
    return FAIL_AT(binder, syntax->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                   "%s is not implemented for %s", clause, functions);
}

/* With arguments, PostgreSQL's ranking functions give the rank that such a row would have. */
static Error *refuse_hypothetical(const Binder *binder, const Syntax *syntax)
{
    if (!syntax->is_within_group)
        return FAIL_AT(binder, syntax->position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "WITHIN GROUP is required for ordered-set aggregate %s",
                       call_name(binder, syntax));
    return error_at(
        syntax->position,
        error_unsupported(binder->arena, "the hypothetical-set aggregate %s", syntax->text));
}

static Error *choose_function(const Binder *binder, const Syntax *syntax, TermList arguments,
                              WindowCall *call)
{
    if (!window_named(syntax->text, &call->kind))
        return choose_aggregate(binder, syntax, arguments, &call->call.kind);
    if (call->kind >= WINDOW_RANK && call->kind <= WINDOW_CUME_DIST && arguments.count > 0)
        return refuse_hypothetical(binder, syntax);

    const Function *chosen = NULL;
    TRY(choose_overload(binder, syntax, window_overloads(binder->arena, call->kind), arguments,
                        &chosen));
    if (!syntax->over)
        return FAIL_AT(binder, syntax->position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "window function %s requires an OVER clause", call_name(binder, syntax));
    if (syntax->is_within_group)
        return FAIL_AT(binder, syntax->position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "window function %s cannot have WITHIN GROUP", call_name(binder, syntax));
    return NULL;
}

/* WINDOW-9. The scope notes the first window call among the arguments. */
static Error *check_call(const Scope *scope, const Syntax *syntax, WindowKind kind)
{
    const Binder *binder = scope->binder;
    if (syntax->is_distinct)
        return refuse_clause(binder, syntax, "DISTINCT", "window functions");
    if (syntax->order_by.count > 0)
        return refuse_clause(binder, syntax, "aggregate ORDER BY", "window functions");
    if (syntax->filter && kind != WINDOW_AGGREGATE)
        return refuse_clause(binder, syntax, "FILTER", "non-aggregate window functions");
    if (scope->windowing.first_call)
        return FAIL_AT(binder, scope->windowing.first_call, SQLSTATE_WINDOWING_ERROR,
                       "window function calls cannot be nested");
    const char *clause = scope->windowing.is_defining ? "window definitions" : scope->clause;
    return clause ? forbid_window_call(binder, syntax->position, clause) : NULL;
}

static Error *add_inputs(Scope *scope, TermList arguments, const Expr *filter, Aggregate *call)
{
    Binder *binder = scope->binder;
    EACH(argument, arguments) {
        const Expr *input = guard_by_filter(binder, filter, argument->expr);
        TRY(binder_charge_expansion(binder, input));
        APPEND(binder->arena, &call->arguments, windowing_add_input(scope, input));
    }
    call->has_filter = filter != NULL;
    call->filter = filter ? windowing_add_input(scope, filter) : 0;
    return NULL;
}

/* Equal calls over one definition share a column, by which DISTINCT and ORDER BY match them. */
static const Expr *add_call(Binder *binder, WindowDefinition *definition, WindowCall call,
                            TypeId type)
{
    Buffer identity = {.arena = binder->arena};
    buffer_append_byte(&identity, (uint8_t)call.kind);
    aggregate_identify(&identity, &call.call);
    MapEntry *entry = map_entry(&definition->results, buffer_bytes(&identity));
    if (!entry->value) {
        call.call.result = binder_add_column(binder, NULL, window_call_name(&call), type_of(type));
        APPEND(binder->arena, &definition->window.calls, call);
        entry->value = (void *)binder_column(binder, call.call.result);
    }
    return entry->value;
}

Error *bind_window_call(Scope *scope, const Syntax *syntax, const Expr **result)
{
    Binder *binder = scope->binder;
    Windowing *windowing = &scope->windowing;
    Position earlier = windowing->first_call;
    Position earlier_set = scope->sets.latest;
    windowing->first_call = 0;

    TermList arguments = {0};
    const Expr *filter = NULL;
    WindowCall call = {.kind = WINDOW_AGGREGATE};
    TRY(bind_arguments(scope, syntax, &arguments));
    TRY(bind_filter(scope, syntax, &filter));
    TRY(choose_function(binder, syntax, arguments, &call));
    TRY(check_call(scope, syntax, call.kind));
    if (scope->sets.latest != earlier_set)
        return FAIL_AT(binder, scope->sets.latest, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "window function calls cannot contain set-returning function calls");
    windowing->first_call = earlier ? earlier : syntax->position;
    windowing->call_count++;

    WindowDefinition *definition = NULL;
    TRY(windowing_find(scope, syntax->over, &definition));
    TRY(add_inputs(scope, arguments, filter, &call.call));
    TypeId type = window_result_type(&call, term_types(binder, arguments));
    *result = add_call(binder, definition, call, type);
    return NULL;
}
