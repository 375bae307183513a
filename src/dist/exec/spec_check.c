#include "dist/exec/spec_check.h"

#include "dist/exec/subquery.h"
#include "sql/types/encoding.h"

Error *bad_spec(const Processor *processor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = arena_format_list(processor->plan_arena, format, arguments);
    va_end(arguments);
    return error_new(processor->plan_arena, SQLSTATE_PROTOCOL_VIOLATION, "invalid %s: %s",
                     processor->core->name, reason);
}

Error *check_type(const Processor *processor, const char *what, TypeId actual, TypeId expected)
{
    if (types_are_comparable(actual, expected))
        return NULL;
    return bad_spec(processor, "%s has type %s instead of %s", what, type_name(actual),
                    type_name(expected));
}

Error *check_column(const Processor *processor, uint32_t column, TypeIdList types)
{
    if (column < types.count)
        return NULL;
    return bad_spec(processor, "there is no column %u among %zu", column, types.count);
}

Error *check_columns(const Processor *processor, uint32_t *columns, size_t count, TypeIdList types,
                     IndexList *list)
{
    *list = (IndexList){.items = columns, .count = count};
    for (size_t i = 0; i < count; i++)
        TRY(check_column(processor, columns[i], types));
    return NULL;
}

Error *check_ordering(const Processor *processor, SortKeySpec *const *keys, size_t count,
                      TypeIdList types, Ordering *ordering)
{
    *ordering = ordering_from_spec(processor->plan_arena, keys, count);
    EACH(key, *ordering)
        TRY(check_column(processor, key->column, types));
    return NULL;
}

/* expr_from_spec has checked the tree in itself, its depth too. This checks what it refers to. */
static Error *check_references(Processor *processor, const Expr *expr, TypeIdList types)
{
    EACH(argument, expr->arguments)
        TRY(check_references(processor, *argument, types));

    if (expr->kind == EXPR_COLUMN) {
        TRY(check_column(processor, expr->index, types));
        return check_type(processor, "a column", types.items[expr->index], expr->type.id);
    }
    if (expr->kind == EXPR_OUTER) {
        if (!processor->scope.outer_references)
            return bad_spec(processor, "an outer value is used outside a subplan");
        APPEND(processor->plan_arena, processor->scope.outer_references, expr);
    }
    return expr_is_subquery(expr) ? subquery_check_call(processor, expr) : NULL;
}

Error *check_expression(Processor *processor, const ExprSpec *spec, TypeIdList types,
                        const Expr **expr)
{
    TRY(expr_from_spec(processor->plan_arena, spec, expr));
    return check_references(processor, *expr, types);
}

Error *check_condition(Processor *processor, const ExprSpec *spec, TypeIdList types,
                       const Expr **condition)
{
    *condition = NULL;
    if (!spec)
        return NULL;
    TRY(check_expression(processor, spec, types, condition));
    return check_type(processor, "a condition", (*condition)->type.id, TYPE_BOOLEAN);
}

Error *check_same_types(const Processor *processor, TypeIdList actual, TypeIdList expected)
{
    if (actual.count != expected.count)
        return bad_spec(processor, "rows have %zu columns instead of %zu", actual.count,
                        expected.count);
    for (size_t i = 0; i < actual.count; i++)
        TRY(check_type(processor, "a column", actual.items[i], expected.items[i]));
    return NULL;
}

Error *check_presorted(Processor *processor, const uint32_t *columns, size_t count, IndexList keys)
{
    for (size_t i = 0; i < count; i++) {
        if (!list_has_index(keys, columns[i]))
            return bad_spec(processor, "presorted column %u is not a key", columns[i]);
        APPEND(processor->plan_arena, &processor->presorted, {.column = columns[i]});
    }
    return NULL;
}
