/* QUERY-19 */
#include "sql/bind/set_call.h"

#include <string.h>

#include "sql/bind/grouping.h"
#include "sql/expr/set_function.h"

bool is_set_function(const Binder *binder, const char *name)
{
    return set_function_overloads(binder->arena, name).count > 0;
}

static const Expr *add_call(Scope *scope, const Expr *call, uint32_t level, const char *name)
{
    Binder *binder = scope->binder;
    SetCalls *sets = &scope->sets;
    uint32_t position = expr_set_add(binder->arena, &sets->distinct, call);
    if (position == sets->calls.count)
        APPEND(binder->arena, &sets->calls,
               {.function = set_function_position(call->function),
                .arguments = call->arguments,
                .result = binder_add_column(binder, NULL, name, call->type),
                .level = level});
    return binder_column(binder, sets->calls.items[position].result);
}

const Expr *set_calls_add(Scope *scope, uint32_t function, ExprList arguments, const char *name)
{
    const Function *signature = &set_functions[function].signature;
    Expr call = *expr_call(scope->binder->arena, signature, arguments);
    if (function == SET_FUNCTION_ONCE)
        call.type = arguments.items[0]->type;
    return add_call(scope, expr_new(scope->binder->arena, call), 0, name);
}

/* A generator counts from 1, since it does not know the types of its arguments. */
static bool gives_subscripts_of_vector(const Expr *call)
{
    return strcmp(call->function->name, "generate_subscripts") == 0 &&
           type_is_vector(call->arguments.items[0]->type.id);
}

static const Expr *one_less(const Binder *binder, const Expr *integer)
{
    const Expr *one = expr_constant(binder->arena, type_of(TYPE_INTEGER), (Value){.integer = 1});
    return expr_call(binder->arena, function_find("-", (TypeId[]){TYPE_INTEGER, TYPE_INTEGER}, 2),
                     binder_pair(binder, integer, one));
}

Error *bind_set_call(Scope *scope, const Syntax *syntax, const Expr **result)
{
    Binder *binder = scope->binder;
    SetCalls *sets = &scope->sets;
    uint32_t height_before = sets->height;
    sets->height = 0;
    const Expr *call = NULL;
    TRY(bind_call_among(scope, syntax, set_function_overloads(binder->arena, syntax->text), &call));
    if (scope->windowing.is_defining && !scope->clause)
        return error_at(
            syntax->position,
            error_unsupported(binder->arena, "a set-returning function in a window's definition"));
    if (!scope->allows_sets)
        return FAIL_AT(binder, syntax->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "set-returning functions are not allowed in %s",
                       scope->clause ? scope->clause : "HAVING");
    TRY(binder_charge_expansion(binder, call));
    *result = add_call(scope, call, sets->height, syntax->text);
    if (gives_subscripts_of_vector(call))
        *result = one_less(binder, *result);
    if (sets->height == 0)
        sets->innermost = syntax->position;
    sets->height = MAX(sets->height + 1, height_before);
    sets->latest = syntax->position;
    return NULL;
}

Error *check_set_operand(const Scope *scope, const Syntax *syntax, Position position)
{
    bool is_case = syntax->kind == SYNTAX_CASE || syntax->kind == SYNTAX_SIMPLE_CASE;
    if (is_case || syntax->kind == SYNTAX_COALESCE)
        return FAIL_AT(scope->binder, position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "set-returning functions are not allowed in %s",
                       is_case ? "CASE" : "COALESCE");
    if (syntax->kind == SYNTAX_NULLIF)
        return FAIL_AT(scope->binder, syntax->position, SQLSTATE_DATATYPE_MISMATCH,
                       "NULLIF must not return a set");
    if (syntax->select || (syntax->kind == SYNTAX_OPERATOR && row_binder(syntax)))
        return FAIL_AT(scope->binder, syntax->position, SQLSTATE_DATATYPE_MISMATCH,
                       "row comparison operator must not return a set");
    return NULL;
}

/* Calls of one level run in step, over arguments that are computed just below. */
static const Relation *place_level(Scope *scope, const Relation *input, Bitset wanted,
                                   uint32_t level)
{
    Binder *binder = scope->binder;
    Relation shape = {.kind = RELATION_PROJECT_SET};
    Projection projection = {0};
    EACH(column, input->columns)
        projection_add(binder, &projection, binder_column(binder, *column), NULL);
    EACH(call, scope->sets.calls) {
        if (call->level != level || !bitset_contains(wanted, call->result))
            continue;
        SetCall placed = {.function = call->function, .result = call->result};
        EACH(argument, call->arguments)
            APPEND(binder->arena, &placed.arguments,
                   projection_add(binder, &projection, *argument, "argument"));
        APPEND(binder->arena, &shape.set_calls, placed);
        call->is_placed = true;
    }
    if (shape.set_calls.count == 0)
        return input;
    shape.input = projection_finish(binder, &projection, input);
    shape.columns = LIST_COPY(binder->arena, shape.input->columns);
    EACH(call, shape.set_calls)
        APPEND(binder->arena, &shape.columns, call->result);
    return relation_new(binder, shape);
}

static const Relation *place(Scope *scope, const Relation *input, Bitset wanted)
{
    uint32_t height = 0;
    EACH(call, scope->sets.calls)
        height = MAX(height, call->level + 1);
    for (uint32_t level = 0; level < height; level++)
        input = place_level(scope, input, wanted, level);
    return input;
}

static Bitset with_columns_of(Arena *arena, Bitset columns, ExprList expressions)
{
    EACH(expr, expressions)
        columns = bitset_union(arena, columns, expr_columns(arena, *expr));
    return columns;
}

Error *set_calls_place_keys(Scope *scope, const Relation **relation)
{
    Arena *arena = scope->binder->arena;
    Grouping *grouping = &scope->grouping;
    if (scope->sets.calls.count == 0)
        return NULL;

    /* A call comes after those among its arguments. */
    Bitset read = with_columns_of(arena, (Bitset){0}, grouping->inputs.expressions.members);
    for (size_t i = scope->sets.calls.count; i-- > 0;) {
        const struct PendingCall *call = &scope->sets.calls.items[i];
        if (bitset_contains(read, call->result)) {
            read = with_columns_of(arena, read, call->arguments);
            grouping->set_results = bitset_with(arena, grouping->set_results, call->result);
        }
    }
    *relation = place(scope, *relation, grouping->set_results);

    EACH(call, scope->sets.calls) {
        if (call->is_placed)
            continue;
        call->arguments = LIST_COPY(arena, call->arguments);
        EACH(argument, call->arguments)
            TRY(grouping_rewrite(scope, argument));
    }
    return NULL;
}

const Relation *set_calls_place(Scope *scope, const Relation *input)
{
    Bitset left = {0};
    EACH(call, scope->sets.calls)
        if (!call->is_placed)
            left = bitset_with(scope->binder->arena, left, call->result);
    return place(scope, input, left);
}

bool set_calls_can_follow(const Scope *scope, ExprList keys)
{
    Bitset read = with_columns_of(scope->binder->arena, (Bitset){0}, keys);
    EACH(call, scope->sets.calls)
        if (call->is_placed || bitset_contains(read, call->result))
            return false;
    return scope->sets.calls.count > 0;
}
