/* GROUP BY, whose ROLLUP, CUBE and GROUPING SETS become a list of sets; and GROUPING (QUERY-23). */
#include <string.h>

#include "sql/bind/expression.h"
#include "sql/bind/grouping.h"
#include "sql/bind/select.h"
#include "sql/bind/subquery.h"

enum {
    MAX_KEY_SETS = 4096,
    MAX_CUBE_ELEMENTS = 12,
    MAX_GROUPING_ARGUMENTS = 31,
};

typedef struct Expander {
    Scope *scope;
    TargetList *targets;
    Arena *arena;
} Expander;

/* Adds a key that groups as the value does, but that no mention of the value matches. */
static void add_hidden_key(const Expander *expander, const Expr *value, Bitset *keys)
{
    Expr key = {.kind = EXPR_COALESCE, .type = value->type, .index = 1 /* as no written one has */};
    APPEND(expander->arena, &key.arguments, value);
    uint32_t position = grouping_add_key(expander->scope, expr_new(expander->arena, key), "field");
    *keys = bitset_with(expander->arena, *keys, position);
}

/* ROW(a, b) is one value, which groups as its fields do and shows none of them. */
static Error *add_row_value(const Expander *expander, const Syntax *row, Bitset *keys)
{
    if (row->operands.count == 0)
        add_hidden_key(expander, expr_boolean(expander->arena, true), keys);
    EACH(field, row->operands) {
        if ((*field)->kind == SYNTAX_ROW) {
            TRY(add_row_value(expander, *field, keys));
            continue;
        }
        Term term = {0};
        expander->scope->allows_sets = true;
        TRY(bind_clause(expander->scope, "GROUP BY", *field, &term));
        expander->scope->allows_sets = false;
        TRY(coerce_unknown(expander->scope->binder, &term));
        add_hidden_key(expander, term.expr, keys);
    }
    return NULL;
}

/* Adds a key, or those of a list. Views that are stored may spell a list with ROW too. */
static Error *add_keys(const Expander *expander, const Syntax *item, Bitset *keys)
{
    const Binder *binder = expander->scope->binder;
    if (item->kind == SYNTAX_ROW && item->text && !binder->defines_view && !binder->expansion)
        return add_row_value(expander, item, keys);
    if (item->kind == SYNTAX_ROW) {
        EACH(field, item->operands)
            TRY(add_keys(expander, *field, keys));
        return NULL;
    }
    uint32_t position = 0;
    TRY(bind_group_key(expander->scope, item, expander->targets, &position));
    *keys = bitset_with(expander->arena, *keys, position);
    return NULL;
}

static Error *add_set(const Expander *expander, KeySets *sets, Bitset keys)
{
    if (sets->count == MAX_KEY_SETS)
        return error_new(expander->arena, SQLSTATE_STATEMENT_TOO_COMPLEX,
                         "too many grouping sets present (maximum %d)", MAX_KEY_SETS);
    APPEND(expander->arena, sets, keys);
    return NULL;
}

/* Each element extends the last set for ROLLUP, and all of them for CUBE. */
static Error *expand_elements(const Expander *expander, const Syntax *item, KeySets *sets)
{
    if (item->kind == SYNTAX_CUBE && item->operands.count > MAX_CUBE_ELEMENTS)
        return FAIL_AT(expander->scope->binder, item->position, SQLSTATE_TOO_MANY_COLUMNS,
                       "CUBE is limited to %d elements", MAX_CUBE_ELEMENTS);
    size_t first = sets->count;
    TRY(add_set(expander, sets, (Bitset){0}));
    EACH(element, item->operands) {
        Bitset keys = {0};
        TRY(add_keys(expander, *element, &keys));
        size_t end = sets->count;
        for (size_t i = item->kind == SYNTAX_CUBE ? first : end - 1; i < end; i++)
            TRY(add_set(expander, sets, bitset_union(expander->arena, sets->items[i], keys)));
    }
    return NULL;
}

static Error *expand(const Expander *expander, const Syntax *item, KeySets *sets)
{
    if (item->kind == SYNTAX_ROLLUP || item->kind == SYNTAX_CUBE)
        return expand_elements(expander, item, sets);
    if (item->kind == SYNTAX_GROUPING_SETS) {
        EACH(element, item->operands)
            TRY(expand(expander, *element, sets));
        return NULL;
    }
    Bitset keys = {0};
    TRY(add_keys(expander, item, &keys));
    return add_set(expander, sets, keys);
}

static KeySets without_repeats(Arena *arena, KeySets sets)
{
    Map seen = {.arena = arena};
    KeySets distinct = {0};
    EACH(set, sets) {
        Buffer members = {.arena = arena};
        EACH_BIT(key, *set)
            buffer_format(&members, "%u ", key);
        MapEntry *entry = map_entry(&seen, buffer_bytes(&members));
        if (!entry->value)
            APPEND(arena, &distinct, *set);
        entry->value = set;
    }
    return distinct;
}

static bool has_constant_key(const Grouping *grouping)
{
    const Projection *inputs = &grouping->inputs;
    for (size_t i = 0; i < inputs->columns.count; i++) {
        if (bitset_contains(grouping->key_set, inputs->columns.items[i]) &&
            !expr_contains(inputs->expressions.members.items[i], EXPR_COLUMN))
            return true;
    }
    return false;
}

static bool names_output(Arena *arena, const Syntax *key, const SelectItem *output, size_t ordinal)
{
    if (key->kind == SYNTAX_INTEGER)
        return strcmp(key->text, arena_format(arena, "%zu", ordinal)) == 0;
    return key->kind == SYNTAX_COLUMN && output->alias && strcmp(key->text, output->alias) == 0;
}

static void format_key(Buffer *text, const Select *select, const Syntax *key)
{
    if (key->kind == SYNTAX_ROLLUP || key->kind == SYNTAX_CUBE ||
        key->kind == SYNTAX_GROUPING_SETS || key->kind == SYNTAX_ROW) {
        EACH(element, key->operands)
            format_key(text, select, *element);
        return;
    }
    for (size_t i = 0; i < select->items.count; i++) {
        if (names_output(text->arena, key, &select->items.items[i], i + 1)) {
            syntax_format(text, select->items.items[i].value);
            return;
        }
    }
    syntax_format(text, key);
}

Bytes group_keys_as_text(Arena *arena, const Select *select)
{
    Buffer text = {.arena = arena};
    EACH(key, select->group_by)
        format_key(&text, select, *key);
    return buffer_bytes(&text);
}

Error *bind_group_by(Scope *scope, const Select *select, TargetList *targets)
{
    Grouping *grouping = &scope->grouping;
    Expander expander = {scope, targets, scope->binder->arena};
    if (select->group_by.count == 0)
        return NULL;
    KeySets sets = {0};
    Bitset common = {0};
    APPEND(expander.arena, &sets, common);
    EACH(item, select->group_by) {
        KeySets own = {0};
        TRY(expand(&expander, *item, &own));
        if (own.count == 1) {
            common = bitset_union(expander.arena, common, own.items[0]);
            continue;
        }
        KeySets product = {0};
        EACH(left, sets)
            EACH(right, own)
                TRY(add_set(&expander, &product, bitset_union(expander.arena, *left, *right)));
        sets = product;
    }
    EACH(set, sets)
        *set = bitset_union(expander.arena, *set, common);
    grouping->sets = select->has_distinct_sets ? without_repeats(expander.arena, sets) : sets;
    grouping->written_key_count = grouping->keys.count;
    if (grouping->sets.count > 1) {
        grouping->key_outputs = columns_like(scope->binder, grouping->keys);
        scope->binder->query->has_constant_set_key |= has_constant_key(grouping);
    }
    return NULL;
}

static Error *add_key_test(Scope *scope, const Syntax *call, const Expr **result)
{
    Binder *binder = scope->binder;
    Grouping *grouping = &scope->grouping;
    if (call->operands.count > MAX_GROUPING_ARGUMENTS)
        return FAIL_AT(binder, call->position, SQLSTATE_TOO_MANY_ARGUMENTS,
                       "GROUPING must have fewer than %d arguments", MAX_GROUPING_ARGUMENTS + 1);
    KeyTest test = {0};
    TRY(bind_terms(scope, call->operands, &test.arguments));
    if (scope->clause)
        return FAIL_AT(binder, call->position, SQLSTATE_GROUPING_ERROR,
                       "grouping operations are not allowed in %s", scope->clause);
    if (!grouping->first_aggregate)
        grouping->first_aggregate = call->position;
    grouping->aggregate_call_count++;

    /* Equal calls must be equal expressions, for the sake of DISTINCT. */
    Expr shape = {.kind = EXPR_COALESCE, .arguments = term_expressions(binder, test.arguments)};
    uint32_t position =
        expr_set_add(binder->arena, &grouping->tested, expr_new(binder->arena, shape));
    if (position == grouping->key_tests.count) {
        test.result = binder_add_column(binder, NULL, "grouping", type_of(TYPE_INTEGER));
        APPEND(binder->arena, &grouping->key_tests, test);
    }
    *result = binder_column(binder, grouping->key_tests.items[position].result);
    return NULL;
}

Error *bind_grouping_call(Scope *scope, const Syntax *syntax, const Expr **result)
{
    return bind_at_own_level(scope, syntax, add_key_test, result);
}
