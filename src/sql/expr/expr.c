#include "sql/expr/expr.h"

#include <string.h>

#include "base/random.h"
#include "base/sort.h"

/* Up to this many items, comparing with each is cheaper than sorting them. */
enum {
    SHORT_LIST_ITEMS = 16
};

static int compare_constants(const void *left, const void *right, void *context)
{
    (void)context;
    const Expr *first = *(const Expr *const *)left;
    const Expr *second = *(const Expr *const *)right;
    if (first->value.is_null || second->value.is_null)
        return THREE_WAY(first->value.is_null, second->value.is_null);
    return value_compare(first->type.id, &first->value, &second->value);
}

static const SortedItems *sort_items(Arena *arena, ExprList arguments)
{
    SortedItems *sorted = NEW(arena, SortedItems);
    ExprList constants = {0};
    for (size_t i = 1; i < arguments.count; i++) {
        const Expr *item = arguments.items[i];
        APPEND(arena, item->kind == EXPR_CONSTANT ? &constants : &sorted->others, item);
    }
    SORT(arena, constants, compare_constants, NULL);

    sorted->constant_count = constants.count;
    sorted->constants = vector_create(arena, arguments.items[0]->type.id, constants.count);
    for (size_t i = 0; i < constants.count; i++)
        vector_set(&sorted->constants, i, constants.items[i]->value);
    return sorted;
}

/* Joining text to another type is as stable as the cast of that one to text. */
static Volatility call_volatility(const Expr *call)
{
    if (call->function->volatility != STABLE || strcmp(call->function->name, "||") != 0)
        return call->function->volatility;
    const Expr *other = call->arguments.items[call->function->parameters[0] == TYPE_TEXT];
    return cast_volatility(other->type.id, TYPE_TEXT);
}

static Volatility own_volatility(const Expr *expr)
{
    if (expr->kind == EXPR_CAST)
        return cast_volatility(expr->arguments.items[0]->type.id, expr->type.id);
    return expr->kind == EXPR_CALL ? call_volatility(expr) : IMMUTABLE;
}

const Expr *expr_new(Arena *arena, Expr shape)
{
    uint64_t depth = 1;
    uint64_t size = 1;
    shape.volatility = own_volatility(&shape);
    EACH(argument, shape.arguments) {
        shape.volatility = MAX(shape.volatility, (*argument)->volatility);
        depth = MAX(depth, (uint64_t)(*argument)->depth + 1);
        size += (*argument)->size;
    }
    bool is_long_list = shape.kind == EXPR_IN && shape.arguments.count > 1 + SHORT_LIST_ITEMS;

    Expr *expr = arena_allocate_uninitialized(arena, sizeof *expr);
    *expr = shape;
    expr->depth = (uint32_t)MIN(depth, UINT32_MAX);
    expr->size = (uint32_t)MIN(size, UINT32_MAX);
    expr->sorted_items = is_long_list ? sort_items(arena, shape.arguments) : NULL;
    return expr;
}

static ExprList copy_arguments(Arena *arena, const Expr *const *arguments, size_t count)
{
    return (ExprList){.items = arena_copy(arena, arguments, count * sizeof(const Expr *)),
                      .count = count};
}

static const Expr *new_condition(Arena *arena, ExprKind kind, ExprList arguments)
{
    return expr_new(arena,
                    (Expr){.kind = kind, .type = type_of(TYPE_BOOLEAN), .arguments = arguments});
}

const Expr *expr_constant(Arena *arena, Type type, Value value)
{
    return expr_new(arena, (Expr){.kind = EXPR_CONSTANT, .type = type, .value = value});
}

const Expr *expr_boolean(Arena *arena, bool truth)
{
    return expr_constant(arena, type_of(TYPE_BOOLEAN), (Value){.integer = truth});
}

const Expr *expr_column(Arena *arena, Type type, uint32_t column)
{
    return expr_new(arena, (Expr){.kind = EXPR_COLUMN, .type = type, .index = column});
}

/* An array decides, since an element may be of a type that is only comparable. */
TypeId expr_call_element(const Function *function, ExprList arguments)
{
    TypeId element = TYPE_UNKNOWN;
    for (size_t i = 0; i < arguments.count; i++) {
        TypeId parameter = function_parameter(function, i);
        TypeId type = arguments.items[i]->type.id;
        if (parameter == TYPE_ANYARRAY || parameter == TYPE_ANYCOMPATIBLEARRAY)
            return type_element(type);
        if (parameter > TYPE_ANY && element == TYPE_UNKNOWN)
            element = type;
    }
    return element;
}

const Expr *expr_call(Arena *arena, const Function *function, ExprList arguments)
{
    ASSERT(function_takes_count(function, arguments.count));
    TypeId result = type_instance(function->result, expr_call_element(function, arguments));
    return expr_new(arena, (Expr){.kind = EXPR_CALL,
                                  .type = type_of(result),
                                  .arguments = arguments,
                                  .function = function});
}

const Expr *expr_cast(Arena *arena, const Expr *argument, Type type, bool clips)
{
    return expr_new(arena, (Expr){.kind = EXPR_CAST,
                                  .type = type,
                                  .arguments = copy_arguments(arena, &argument, 1),
                                  .clips = clips});
}

const Expr *expr_compare(Arena *arena, Comparison comparison, const Expr *left, const Expr *right)
{
    const Expr *operands[] = {left, right};
    return expr_new(arena, (Expr){.kind = EXPR_COMPARE,
                                  .type = type_of(TYPE_BOOLEAN),
                                  .arguments = copy_arguments(arena, operands, 2),
                                  .comparison = comparison});
}

const Expr *expr_not(Arena *arena, const Expr *argument)
{
    return new_condition(arena, EXPR_NOT, copy_arguments(arena, &argument, 1));
}

const Expr *expr_is_null(Arena *arena, const Expr *argument)
{
    return new_condition(arena, EXPR_IS_NULL, copy_arguments(arena, &argument, 1));
}

static const Expr *new_connective(Arena *arena, ExprKind kind, ExprList operands)
{
    if (operands.count == 0)
        return expr_boolean(arena, kind == EXPR_AND);
    if (operands.count == 1)
        return operands.items[0];
    return new_condition(arena, kind, operands);
}

const Expr *expr_and(Arena *arena, ExprList operands)
{
    return new_connective(arena, EXPR_AND, operands);
}

const Expr *expr_or(Arena *arena, ExprList operands)
{
    return new_connective(arena, EXPR_OR, operands);
}

static const struct {
    Comparison negated;
    Comparison commuted;
    const char *sign;
} related_comparisons[] = {
    [COMPARE_EQUAL] = {COMPARE_NOT_EQUAL, COMPARE_EQUAL, "="},
    [COMPARE_NOT_EQUAL] = {COMPARE_EQUAL, COMPARE_NOT_EQUAL, "<>"},
    [COMPARE_LESS] = {COMPARE_GREATER_OR_EQUAL, COMPARE_GREATER, "<"},
    [COMPARE_LESS_OR_EQUAL] = {COMPARE_GREATER, COMPARE_GREATER_OR_EQUAL, "<="},
    [COMPARE_GREATER] = {COMPARE_LESS_OR_EQUAL, COMPARE_LESS, ">"},
    [COMPARE_GREATER_OR_EQUAL] = {COMPARE_LESS, COMPARE_LESS_OR_EQUAL, ">="},
    [COMPARE_DISTINCT] = {COMPARE_NOT_DISTINCT, COMPARE_DISTINCT, "="},
    [COMPARE_NOT_DISTINCT] = {COMPARE_DISTINCT, COMPARE_NOT_DISTINCT, "="},
};

const char *comparison_sign(Comparison comparison)
{
    return related_comparisons[comparison].sign;
}

bool comparison_named(const char *sign, Comparison *comparison)
{
    for (*comparison = COMPARE_EQUAL; *comparison < COMPARE_DISTINCT; (*comparison)++) {
        if (strcmp(comparison_sign(*comparison), sign) == 0)
            return true;
    }
    return false;
}

Comparison comparison_negated(Comparison comparison)
{
    return related_comparisons[comparison].negated;
}

Comparison comparison_commuted(Comparison comparison)
{
    return related_comparisons[comparison].commuted;
}

static bool nodes_equal(const Expr *left, const Expr *right)
{
    return left->kind == right->kind && left->size == right->size &&
           left->arguments.count == right->arguments.count && left->index == right->index &&
           left->comparison == right->comparison && left->function == right->function &&
           left->clips == right->clips && type_equal(left->type, right->type) &&
           (left->kind != EXPR_CONSTANT ||
            value_is_identical(left->type.id, &left->value, &right->value));
}

bool expr_equal(const Expr *left, const Expr *right)
{
    if (left == right)
        return true;
    if (!nodes_equal(left, right))
        return false;
    for (size_t i = 0; i < left->arguments.count; i++) {
        if (!expr_equal(left->arguments.items[i], right->arguments.items[i]))
            return false;
    }
    return true;
}

/* Enough of the value to tell most constants apart. */
static uint64_t hash_constant(TypeId type, const Value *value)
{
    if (value->is_null)
        return 0;
    switch (type_representation(type)) {
    case AS_INTEGER:
        return (uint64_t)value->integer;
    case AS_FLOAT: {
        uint64_t bits = 0;
        memcpy(&bits, &value->floating, sizeof bits);
        return isnan(value->floating) ? 0 : bits;
    }
    case AS_NUMERIC:
        return (uint64_t)value->numeric.coefficient;
    case AS_BYTES:
        return bytes_hash(value->bytes, 0);
    case AS_INTERVAL:
        return (uint64_t)interval_span(value->interval);
    }
    UNREACHABLE();
}

uint64_t expr_hash(const Expr *expr)
{
    uint64_t hash = random_mix(expr->kind, expr->type.id);
    hash = random_mix(hash, (uint64_t)expr->comparison << 32 | expr->index);
    if (expr->kind == EXPR_CONSTANT)
        hash = random_mix(hash, hash_constant(expr->type.id, &expr->value));
    if (expr->kind == EXPR_CALL)
        hash = bytes_hash(bytes_of_text(expr->function->name), hash);
    EACH(argument, expr->arguments)
        hash = random_mix(hash, expr_hash(*argument));
    return hash;
}

static Bitset add_columns(Arena *arena, Bitset columns, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return bitset_with(arena, columns, expr->index);
    EACH(argument, expr->arguments)
        columns = add_columns(arena, columns, *argument);
    return columns;
}

Bitset expr_columns(Arena *arena, const Expr *expr)
{
    return add_columns(arena, (Bitset){0}, expr);
}

bool expr_contains(const Expr *expr, ExprKind kind)
{
    if (expr->kind == kind)
        return true;
    EACH(argument, expr->arguments) {
        if (expr_contains(*argument, kind))
            return true;
    }
    return false;
}

bool expr_is_subquery(const Expr *expr)
{
    return expr->kind == EXPR_SCALAR_SUBQUERY || expr->kind == EXPR_EXISTS ||
           expr->kind == EXPR_ANY || expr->kind == EXPR_ROWS;
}

size_t expr_first_outer_value(const Expr *subquery)
{
    return subquery->kind == EXPR_ANY ? 1 : 0;
}

bool expr_is_correlated_subquery(const Expr *expr)
{
    return expr_is_subquery(expr) && expr->arguments.count > expr_first_outer_value(expr);
}

bool expr_contains_correlated_subquery(const Expr *expr)
{
    if (expr_is_correlated_subquery(expr))
        return true;
    EACH(argument, expr->arguments) {
        if (expr_contains_correlated_subquery(*argument))
            return true;
    }
    return false;
}

const Expr *expr_rewrite(Arena *arena, const Expr *expr, ExprRewrite *rewrite, void *context)
{
    ExprList changed = {0};
    for (size_t i = 0; i < expr->arguments.count; i++) {
        const Expr *argument = expr_rewrite(arena, expr->arguments.items[i], rewrite, context);
        if (argument == expr->arguments.items[i])
            continue;
        if (!changed.items)
            changed = LIST_COPY(arena, expr->arguments);
        changed.items[i] = argument;
    }
    if (!changed.items)
        return rewrite(context, expr);

    Expr shape = *expr;
    shape.arguments = changed;
    return rewrite(context, expr_new(arena, shape));
}

static const Expr *forget_mention(void *arena, const Expr *expr)
{
    if (expr->kind != EXPR_CALL || expr->index == 0)
        return expr;
    Expr shape = *expr;
    shape.index = 0;
    return expr_new(arena, shape);
}

bool expr_equal_as_written(Arena *arena, const Expr *left, const Expr *right)
{
    if (left->volatility == VOLATILE && right->volatility == VOLATILE &&
        left->size == right->size) {
        left = expr_rewrite(arena, left, forget_mention, arena);
        right = expr_rewrite(arena, right, forget_mention, arena);
    }
    return expr_equal(left, right);
}
