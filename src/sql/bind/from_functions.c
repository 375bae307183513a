/* Functions in FROM (QUERY-18). */
#include <string.h>

#include "sql/bind/select.h"
#include "sql/bind/set_call.h"
#include "sql/expr/set_function.h"

/* A function that returns no set is a set of one value. */
static Error *bind_function(Scope *scope, const Syntax *call, NamedValue *column)
{
    Binder *binder = scope->binder;
    Term term = {0};
    scope->sets.height = 0;
    TRY(bind_clause(scope, "functions in FROM", call, &term));
    TRY(coerce_unknown(binder, &term));
    *column = (NamedValue){.name = output_name(binder, &(SelectItem){.value = call}, term.expr),
                           .value = term.expr};
    bool returns_set = call->kind == SYNTAX_CALL && is_set_function(binder, call->text);
    if (scope->sets.height > (returns_set ? 1 : 0))
        return FAIL_AT(binder, scope->sets.innermost, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "set-returning functions must appear at top level of FROM");
    if (!returns_set)
        column->value = set_calls_add(
            scope, SET_FUNCTION_ONCE,
            term_expressions(binder, (TermList){.items = &term, .count = 1}), column->name);
    return NULL;
}

/* A record gives a column for each field. */
static void add_columns(const Binder *binder, NamedValue column, NamedValueList *columns)
{
    if (column.value->type.id != TYPE_ARRAY_ENTRY) {
        APPEND(binder->arena, columns, column);
        return;
    }
    APPEND(binder->arena, columns, {.name = "x", .value = entry_field(binder, column.value, "x")});
    APPEND(binder->arena, columns, {.name = "n", .value = entry_field(binder, column.value, "n")});
}

static bool asks_for_keywords(const Syntax *call)
{
    return call->kind == SYNTAX_CALL && strcmp(call->text, "pg_get_keywords") == 0 &&
           call->operands.count == 0 && !call->over && !call->filter;
}

/* FUNC-69 */
static void add_keyword_columns(Scope *scope, NamedValueList *columns)
{
    for (uint32_t function = SET_FUNCTION_KEYWORDS; function < SET_FUNCTION_INTEGERS; function++) {
        const char *name = set_functions[function].signature.name;
        APPEND(scope->binder->arena, columns,
               {.name = name, .value = set_calls_add(scope, function, (ExprList){0}, name)});
    }
}

Error *bind_functions(Scope *scope, const FromItem *item, const Relation **relation,
                      NamedTable *named)
{
    Binder *binder = scope->binder;
    Scope inner = {.binder = binder, .parent = scope, .is_lateral = true, .allows_sets = true};
    EACH(call, item->functions) {
        NamedValue column = {.name = (*call)->text};
        if (asks_for_keywords(*call)) {
            add_keyword_columns(&inner, &named->columns);
        } else {
            TRY(bind_function(&inner, *call, &column));
            add_columns(binder, column, &named->columns);
        }
        named->name = call == item->functions.items ? column.name : named->name;
    }
    named->unlockable = "a function";
    if (item->alias && named->columns.count == 1)
        named->columns.items[0].name = item->alias;
    if (item->has_ordinality)
        APPEND(
            binder->arena, &named->columns,
            {.name = "ordinality",
             .value = set_calls_add(&inner, SET_FUNCTION_ORDINALITY, (ExprList){0}, "ordinality")});

    Projection results = {0};
    EACH(column, named->columns)
        column->value =
            binder_column(binder, projection_add(binder, &results, column->value, column->name));
    *relation = projection_finish(binder, &results, set_calls_place(&inner, one_empty_row(binder)));
    return binder_check_column_count(binder);
}
