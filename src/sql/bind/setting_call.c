/* current_setting and set_config, which the session answers while the statement is bound. */
#include <string.h>

#include "sql/bind/expression.h"
#include "sql/bind/overload.h"
#include "sql/expr/evaluate.h"

/* Only signatures: no call of them is left for a kernel to evaluate. */
static const Function signatures[] = {
    {"current_setting", 1, {TYPE_TEXT}, .result = TYPE_TEXT},
    {"current_setting", 2, {TYPE_TEXT, TYPE_BOOLEAN}, .result = TYPE_TEXT},
    {"set_config", 3, {TYPE_TEXT, TYPE_TEXT, TYPE_BOOLEAN}, .result = TYPE_TEXT},
};

static FunctionList signatures_of(Arena *arena, const char *name)
{
    FunctionList named = {0};
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        if (strcmp(signatures[i].name, name) == 0)
            APPEND(arena, &named, &signatures[i]);
    }
    return named;
}

bool is_setting_call(const Syntax *syntax)
{
    return syntax->kind == SYNTAX_CALL &&
           is_among_words(syntax->text, "current_setting set_config");
}

/* Whether the call is sure to be evaluated just once, and nothing but its like beside it. */
static bool stands_alone(const Statement *statement, const Syntax *call)
{
    const Select *select = statement->select;
    if (statement->kind != STATEMENT_SELECT || select->from.count > 0 || select->where ||
        select->having || select->limit || select->offset || select->group_by.count > 0 ||
        select->order_by.count > 0)
        return false;
    bool is_item = false;
    EACH(item, select->items) {
        if (!is_setting_call(item->value))
            return false;
        is_item |= item->value == call;
    }
    return is_item;
}

static const char *find_obstacle(const Scope *scope, const Syntax *call, TermList arguments)
{
    const Binder *binder = scope->binder;
    const SettingAccess *settings = &binder->inputs.settings;
    if (!settings->read || (scope->lone_expression && binder->statement->kind == STATEMENT_DDL))
        return "in a table's definition";
    EACH(argument, arguments) {
        const Expr *expr = argument->expr;
        if (expr_contains(expr, EXPR_COLUMN) || expr_contains(expr, EXPR_OUTER) ||
            expr_contains(expr, EXPR_SCALAR_SUBQUERY) || expr_contains(expr, EXPR_EXISTS) ||
            expr_contains(expr, EXPR_ANY) || expr->volatility == VOLATILE)
            return "with an argument that is not constant";
    }
    bool may_write = settings->write || binder_only_describes(binder);
    if (arguments.count == 3 && !(may_write && stands_alone(binder->statement, call)))
        return "anywhere but in a SELECT of nothing else";
    return NULL;
}

/* SETTING-10, SETTING-11. Leaves `*shown` alone for a null. */
static Error *ask_session(const Binder *binder, TermList arguments, const char **shown)
{
    const SettingAccess *settings = &binder->inputs.settings;
    Evaluator evaluator = {.arena = binder->arena, .context = binder->evaluation};
    Value values[3] = {0};
    for (size_t i = 0; i < arguments.count; i++)
        TRY(evaluate_scalar(&evaluator, arguments.items[i].expr, &values[i]));

    const char *name = values[0].is_null ? NULL : bytes_to_text(binder->arena, values[0].bytes);
    if (arguments.count < 3 && (!name || values[1].is_null))
        return NULL;
    if (arguments.count < 3) {
        Error *error = settings->read(settings->context, name, shown);
        return values[1].integer && error_is(error, SQLSTATE_UNDEFINED_OBJECT) ? NULL : error;
    }
    if (!name)
        return error_new(binder->arena, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
                         "SET requires parameter name");
    const char *value = values[1].is_null ? NULL : bytes_to_text(binder->arena, values[1].bytes);
    TRY(settings->write(settings->context, name, value, !values[2].is_null && values[2].integer));
    return settings->read(settings->context, name, shown);
}

Error *bind_setting_call(Scope *scope, const Syntax *syntax, TermList arguments,
                         const Expr **result)
{
    const Binder *binder = scope->binder;
    Arena *arena = binder->arena;
    FunctionList best = best_overloads(arena, signatures_of(arena, syntax->text),
                                       term_types(binder, arguments), false);
    if (best.count != 1)
        return report_no_overload(binder, syntax, arguments, false);
    TRY(coerce_to_parameters(binder, best.items[0], arguments));
    const char *obstacle = find_obstacle(scope, syntax, arguments);
    if (obstacle)
        return error_at(syntax->position,
                        error_unsupported(arena, "%s %s", syntax->text, obstacle));

    const char *shown = NULL;
    if (!binder->defines_view && !binder_only_describes(binder))
        TRY(ask_session(binder, arguments, &shown));
    binder->query->reads_settings = true;
    Value value = shown ? (Value){.bytes = bytes_copy(arena, bytes_of_text(shown))} : NULL_VALUE;
    *result = expr_constant(arena, type_of(TYPE_TEXT), value);
    return NULL;
}
