/* The select list, and the clauses that can refer to its items. */
#include <string.h>

#include "sql/bind/expression.h"
#include "sql/bind/grouping.h"
#include "sql/bind/select.h"
#include "sql/bind/window.h"

/* The name that an expression offers through any casts and ELSE branches around it, or NULL. */
static const char *inherent_name(const Binder *binder, const Syntax *syntax, const Expr *expr)
{
    switch (syntax->kind) {
    case SYNTAX_COLUMN:
    case SYNTAX_CALL:
    case SYNTAX_FIELD:
        return syntax->text;
    case SYNTAX_COALESCE:
        return "coalesce";
    case SYNTAX_NULLIF:
        return "nullif";
    case SYNTAX_GROUPING:
        return "grouping";
    case SYNTAX_ARRAY_SUBQUERY:
        return "array";
    case SYNTAX_GREATEST:
        return "greatest";
    case SYNTAX_LEAST:
        return "least";
    case SYNTAX_EXISTS:
        return "exists";
    case SYNTAX_ARRAY:
        return "array";
    case SYNTAX_SUBSCRIPT:
        return inherent_name(binder, syntax->operands.items[0], expr);
    case SYNTAX_COLLATE:
    case SYNTAX_CAST:
    case SYNTAX_CASE:
    case SYNTAX_SIMPLE_CASE:
        return inherent_name(binder, LAST(syntax->operands), expr);
    case SYNTAX_SUBQUERY:
        while (expr->kind != EXPR_SCALAR_SUBQUERY)
            expr = expr->kind == EXPR_CALL ? expr->arguments.items[0] : LAST(expr->arguments);
        return binder->subquery_names.items[expr->index];
    default:
        return NULL;
    }
}

/* BIND-13 */
const char *output_name(const Binder *binder, const SelectItem *item, const Expr *expr)
{
    const char *name = item->alias ? item->alias : inherent_name(binder, item->value, expr);
    if (name)
        return name;
    const Syntax *value = item->value;
    while (value->kind == SYNTAX_SUBSCRIPT || value->kind == SYNTAX_COLLATE)
        value = value->operands.items[0];
    switch (value->kind) {
    case SYNTAX_CAST:
        return value->text;
    case SYNTAX_CASE:
    case SYNTAX_SIMPLE_CASE:
        return "case";
    default:
        return "?column?";
    }
}

static Error *add_target(const Binder *binder, TargetList *targets, Target target)
{
    if (targets->all.count == MAX_SELECT_LIST_ITEMS)
        return error_new(binder->arena, SQLSTATE_TOO_MANY_COLUMNS,
                         "target lists can have at most %d entries", MAX_SELECT_LIST_ITEMS);
    APPEND(binder->arena, &targets->all, target);
    return NULL;
}

static Error *add_star(Scope *scope, const Syntax *star, TargetList *targets)
{
    NamedValueList columns = {0};
    scope->clause = NULL;
    TRY(scope_expand_star(scope, star, &columns));
    EACH(column, columns) {
        Target target = {.term = {column->value, star->position}, .name = column->name};
        TRY(binder_charge_expansion(scope->binder, column->value));
        TRY(add_target(scope->binder, targets, target));
    }
    return NULL;
}

static Error *bind_target(Scope *scope, const char *clause, SelectItem item, Target *target)
{
    scope->allows_sets = !clause || strcmp(clause, "GROUP BY") == 0;
    TRY(bind_clause(scope, clause, item.value, &target->term));
    scope->allows_sets = false;
    target->name = output_name(scope->binder, &item, target->term.expr);
    target->first_aggregate = scope->grouping.first_aggregate;
    target->first_window_call = scope->windowing.first_call;
    return NULL;
}

static Error *add_item(Scope *scope, const char *clause, SelectItem item, TargetList *targets)
{
    if (item.value->kind == SYNTAX_STAR)
        return add_star(scope, item.value, targets);
    Target target = {0};
    TRY(bind_target(scope, clause, item, &target));
    return add_target(scope->binder, targets, target);
}

Error *bind_items(Scope *scope, const char *clause, SelectItemList items, TargetList *targets)
{
    EACH(item, items)
        TRY(add_item(scope, clause, *item, targets));
    targets->output_count = targets->all.count;
    return NULL;
}

Error *bind_select_list(Scope *scope, const Select *select, TargetList *targets)
{
    if (select->rows.count > 0)
        TRY(add_star(scope, &(Syntax){.kind = SYNTAX_STAR}, targets));
    return bind_items(scope, NULL, select->items, targets);
}

/* The search for the target that an item of ORDER BY, GROUP BY or DISTINCT ON means. */
typedef struct TargetSearch {
    Scope *scope;
    TargetList *targets;
    bool is_group_by;
    bool is_distinct_on;
    const Syntax *item;
    Target *found;
} TargetSearch;

static const char *clause_name(const TargetSearch *search)
{
    if (search->is_distinct_on)
        return "DISTINCT ON";
    return search->is_group_by ? "GROUP BY" : "ORDER BY";
}

/* GROUP BY prefers a column of the FROM clause, and ORDER BY an output column. */
static Error *search_by_name(TargetSearch *search)
{
    const Syntax *item = search->item;
    const NamedValue *input = NULL;
    if (search->is_group_by && count_named(search->scope->visible.columns, item->text, &input) > 0)
        return NULL;
    for (size_t i = 0; i < search->targets->output_count; i++) {
        Target *target = &search->targets->all.items[i];
        if (strcmp(target->name, item->text) != 0)
            continue;
        if (!search->found)
            search->found = target;
        else if (!expr_equal(search->found->term.expr, target->term.expr))
            return FAIL_AT(search->scope->binder, item->position, SQLSTATE_AMBIGUOUS_COLUMN,
                           "%s \"%s\" is ambiguous", clause_name(search), item->text);
    }
    return NULL;
}

static Error *search_by_ordinal(TargetSearch *search)
{
    const Binder *binder = search->scope->binder;
    const Syntax *item = search->item;
    if (item->kind != SYNTAX_INTEGER)
        return FAIL_AT(binder, item->position, SQLSTATE_SYNTAX_ERROR, "non-integer constant in %s",
                       clause_name(search));
    int64_t ordinal = 0;
    TRY(integer_parse(binder->arena, TYPE_INTEGER, bytes_of_text(item->text), &ordinal));
    if (ordinal < 1 || (size_t)ordinal > search->targets->output_count)
        return FAIL_AT(binder, item->position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                       "%s position %s is not in select list", clause_name(search), item->text);
    search->found = &search->targets->all.items[ordinal - 1];
    return NULL;
}

static Error *search_by_value(TargetSearch *search)
{
    Target wanted = {0};
    search->scope->seeks_match = true;
    TRY(bind_target(search->scope, search->is_group_by ? clause_name(search) : NULL,
                    (SelectItem){.value = search->item}, &wanted));
    search->scope->seeks_match = false;
    EACH(target, search->targets->all) {
        search->found = target;
        if (expr_equal_as_written(search->scope->binder->arena, target->term.expr,
                                  wanted.term.expr))
            return NULL;
    }
    TRY(add_target(search->scope->binder, search->targets, wanted));
    search->found = &LAST(search->targets->all);
    return NULL;
}

/* BIND-14 */
static Error *find_target(TargetSearch *search)
{
    const Syntax *item = search->item;
    if (item->kind == SYNTAX_COLUMN && !item->qualifier)
        TRY(search_by_name(search));
    else if (syntax_is_plain_literal(item))
        TRY(search_by_ordinal(search));
    if (!search->found)
        TRY(search_by_value(search));
    return coerce_unknown(search->scope->binder, &search->found->term);
}

Error *bind_order_by(Scope *scope, const Select *select, TargetList *targets, Ordering *ordering)
{
    EACH(item, select->order_by) {
        TargetSearch search = {.scope = scope, .targets = targets, .item = item->value};
        TRY(find_target(&search));
        SortKey key = {(uint32_t)(search.found - targets->all.items), item->direction.descending,
                       item->direction.nulls_first};
        if (select->is_distinct && key.column >= targets->output_count)
            return FAIL_AT(scope->binder, item->value->start, SQLSTATE_INVALID_COLUMN_REFERENCE,
                           "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
        if (select->operands.count > 0 && key.column >= targets->output_count)
            return FAIL_AT(scope->binder, item->value->start, SQLSTATE_FEATURE_NOT_SUPPORTED,
                           "invalid UNION/INTERSECT/EXCEPT ORDER BY clause");
        ordering_add_key(scope->binder->arena, ordering, key);
    }
    return NULL;
}

Error *bind_group_key(Scope *scope, const Syntax *item, TargetList *targets, uint32_t *position)
{
    TargetSearch search = {.scope = scope, .targets = targets, .is_group_by = true, .item = item};
    TRY(find_target(&search));
    const Target *key = search.found;
    if (key->first_aggregate)
        return report_misplaced_aggregate(scope->binder, key->first_aggregate, "GROUP BY");
    TRY(forbid_window_call(scope->binder, key->first_window_call, "GROUP BY"));
    *position = grouping_add_key(scope, key->term.expr, key->name);
    return NULL;
}

static Error *report_misplaced_key(const Binder *binder, Position position)
{
    return FAIL_AT(binder, position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                   "SELECT DISTINCT ON expressions must match initial ORDER BY expressions");
}

/* `written` has a position for each target that is among the keys, and 0 for the rest. */
static Error *check_keys_lead(const Binder *binder, Ordering ordering, IndexList keys,
                              Position *written)
{
    bool has_skipped = false;
    EACH(key, ordering) {
        if (has_skipped && written[key->column])
            return report_misplaced_key(binder, written[key->column]);
        has_skipped |= !written[key->column];
        written[key->column] = 0;
    }
    EACH(key, keys)
        if (has_skipped && written[*key])
            return report_misplaced_key(binder, written[*key]);
    return NULL;
}

/* QUERY-7 */
Error *bind_distinct_on(Scope *scope, const Select *select, TargetList *targets, Ordering ordering,
                        IndexList *keys)
{
    Arena *arena = scope->binder->arena;
    if (select->distinct_on.count == 0)
        return NULL;
    Position *written = NEW_ARRAY(arena, Position, targets->all.count + select->distinct_on.count);
    EACH(item, select->distinct_on) {
        TargetSearch search = {
            .scope = scope, .targets = targets, .is_distinct_on = true, .item = *item};
        TRY(find_target(&search));
        uint32_t key = (uint32_t)(search.found - targets->all.items);
        if (!written[key]) {
            written[key] = (*item)->start;
            APPEND(arena, keys, key);
        }
    }
    return check_keys_lead(scope->binder, ordering, *keys, written);
}
