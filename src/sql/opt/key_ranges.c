#include "sql/opt/key_ranges.h"

#include <string.h>

#include "base/sort.h"
#include "sql/types/encoding.h"

static const KeyRange everything = {.end = {.is_after = true}};

static bool is_last(KeyBound bound)
{
    return bound.value.size == 0 && bound.is_after;
}

static int compare_bounds(KeyBound left, KeyBound right)
{
    if (is_last(left) || is_last(right))
        return THREE_WAY(is_last(left), is_last(right));
    int order = bytes_compare(left.value, right.value);
    return order != 0 ? order : THREE_WAY(left.is_after, right.is_after);
}

static int compare_starts(const void *left, const void *right, void *context)
{
    (void)context;
    return compare_bounds(((const KeyRange *)left)->start, ((const KeyRange *)right)->start);
}

static KeyRanges only(Arena *arena, KeyRange range)
{
    return (KeyRanges){.items = arena_copy(arena, &range, sizeof range), .count = 1};
}

/* Sorts and merges ranges in place. Too many become one, from the first to the last. */
static KeyRanges unite(Arena *arena, KeyRanges ranges)
{
    SORT(arena, ranges, compare_starts, NULL);
    KeyRanges united = {.items = ranges.items};
    EACH(range, ranges) {
        if (united.count == 0 || compare_bounds(LAST(united).end, range->start) < 0)
            united.items[united.count++] = *range;
        else if (compare_bounds(LAST(united).end, range->end) < 0)
            LAST(united).end = range->end;
    }
    if (united.count > MAX_KEY_RANGES)
        return only(arena, (KeyRange){united.items[0].start, LAST(united).end});
    return united;
}

static KeyRanges intersect(Arena *arena, KeyRanges left, KeyRanges right)
{
    if (key_ranges_are_everything(left) || key_ranges_are_everything(right))
        return key_ranges_are_everything(left) ? right : left;
    KeyRanges shared = {0};
    for (size_t i = 0, j = 0; i < left.count && j < right.count;) {
        KeyRange one = left.items[i];
        KeyRange other = right.items[j];
        bool one_ends_first = compare_bounds(one.end, other.end) < 0;
        KeyRange both = {compare_bounds(one.start, other.start) > 0 ? one.start : other.start,
                         one_ends_first ? one.end : other.end};
        if (compare_bounds(both.start, both.end) < 0)
            APPEND(arena, &shared, both);
        i += one_ends_first;
        j += !one_ends_first;
    }
    return unite(arena, shared);
}

static KeyRange point(Arena *arena, SortKey key, TypeId type, const Value *value)
{
    Buffer encoded = {.arena = arena};
    key_encode(&encoded, type, value, key.descending, key.nulls_first);
    KeyBound before = {.value = buffer_bytes(&encoded), .is_stated = true};
    KeyBound after = {.value = before.value, .is_after = true, .is_stated = true};
    return (KeyRange){before, after};
}

static KeyRange not_null(Arena *arena, SortKey key, TypeId type)
{
    Bytes null = point(arena, key, type, &NULL_VALUE).start.value;
    if (key.nulls_first)
        return (KeyRange){{.value = null, .is_after = true}, everything.end};
    return (KeyRange){everything.start, {.value = null}};
}

/* The values for which `key comparison constant` holds. */
static KeyRange compared_range(Arena *arena, SortKey key, Comparison comparison,
                               const Expr *constant)
{
    KeyRange equal = point(arena, key, constant->type.id, &constant->value);
    KeyRange all = not_null(arena, key, constant->type.id);
    switch (key.descending ? comparison_commuted(comparison) : comparison) {
    case COMPARE_EQUAL:
    case COMPARE_NOT_DISTINCT:
        return equal;
    case COMPARE_LESS:
        return (KeyRange){all.start, equal.start};
    case COMPARE_LESS_OR_EQUAL:
        return (KeyRange){all.start, equal.end};
    case COMPARE_GREATER:
        return (KeyRange){equal.end, all.end};
    case COMPARE_GREATER_OR_EQUAL:
        return (KeyRange){equal.start, all.end};
    default:
        return everything;
    }
}

static bool is_key(const Expr *expr, SortKey key)
{
    return expr->kind == EXPR_COLUMN && expr->index == key.column;
}

static KeyRange allowed_by_comparison(Arena *arena, const Expr *condition, SortKey key)
{
    const Expr *left = condition->arguments.items[0];
    const Expr *right = condition->arguments.items[1];
    if (is_key(left, key) && right->kind == EXPR_CONSTANT)
        return compared_range(arena, key, condition->comparison, right);
    if (is_key(right, key) && left->kind == EXPR_CONSTANT)
        return compared_range(arena, key, comparison_commuted(condition->comparison), left);
    return everything;
}

/* The padding of a char(n) counts in LIKE and not in a key, so that type has no prefix. */
Bytes like_prefix(const Expr *condition, SortKey key)
{
    if (condition->kind != EXPR_CALL || strcmp(condition->function->name, "~~") != 0)
        return (Bytes){0};
    const Expr *text = condition->arguments.items[0];
    /* A cast to bytea reads escapes, and so changes the prefix. */
    if (text->kind == EXPR_CAST && text->type.length == 0 && text->type.id != TYPE_BYTEA)
        text = text->arguments.items[0];
    const Expr *pattern = condition->arguments.items[1];
    if (!is_key(text, key) || !types_are_comparable(text->type.id, TYPE_TEXT) ||
        pattern->kind != EXPR_CONSTANT || pattern->value.is_null)
        return (Bytes){0};
    Bytes prefix = {pattern->value.bytes.data, 0};
    while (prefix.size < pattern->value.bytes.size && !strchr("%_\\", prefix.data[prefix.size]))
        prefix.size++;
    return prefix;
}

/* No text holds the byte 0xff, so every prefix has an end. */
static KeyRanges allowed_by_prefix(Arena *arena, Bytes prefix, SortKey key)
{
    Type text = type_of(TYPE_TEXT);
    const Expr *first = expr_constant(arena, text, (Value){.bytes = prefix});
    const Expr *end = expr_constant(arena, text, (Value){.bytes = bytes_prefix_end(arena, prefix)});
    KeyRanges from = only(arena, compared_range(arena, key, COMPARE_GREATER_OR_EQUAL, first));
    return intersect(arena, from, only(arena, compared_range(arena, key, COMPARE_LESS, end)));
}

static bool is_null_test(const Expr *condition, SortKey key)
{
    return condition->kind == EXPR_IS_NULL && is_key(condition->arguments.items[0], key);
}

static KeyRanges allowed_by_list(Arena *arena, ExprList arguments, SortKey key)
{
    KeyRanges points = {0};
    for (size_t i = 1; i < arguments.count; i++) {
        const Expr *item = arguments.items[i];
        if (item->kind != EXPR_CONSTANT)
            return only(arena, everything);
        if (!item->value.is_null)
            APPEND(arena, &points, point(arena, key, item->type.id, &item->value));
    }
    return unite(arena, points);
}

static KeyRanges allowed_by_any(Arena *arena, ExprList branches, SortKey key)
{
    KeyRanges all = {0};
    EACH(branch, branches) {
        KeyRanges ranges = key_ranges_allowed(arena, *branch, key);
        if (key_ranges_are_everything(ranges))
            return ranges;
        EACH(range, ranges)
            APPEND(arena, &all, *range);
    }
    return unite(arena, all);
}

/* By halves, so that a long list of ranges is not copied once for each further operand. */
static KeyRanges allowed_by_all(Arena *arena, const Expr **operands, size_t count, SortKey key)
{
    if (count == 1)
        return key_ranges_allowed(arena, operands[0], key);
    size_t half = count / 2;
    KeyRanges first = allowed_by_all(arena, operands, half, key);
    KeyRanges second = allowed_by_all(arena, operands + half, count - half, key);
    return intersect(arena, first, second);
}

KeyRanges key_ranges_allowed(Arena *arena, const Expr *condition, SortKey key)
{
    ExprList arguments = condition->arguments;
    if (condition->kind == EXPR_AND)
        return allowed_by_all(arena, arguments.items, arguments.count, key);
    if (condition->kind == EXPR_OR)
        return allowed_by_any(arena, arguments, key);
    if (condition->kind == EXPR_COMPARE)
        return only(arena, allowed_by_comparison(arena, condition, key));
    if (condition->kind == EXPR_IN && is_key(arguments.items[0], key))
        return allowed_by_list(arena, arguments, key);
    if (is_null_test(condition, key))
        return only(arena, point(arena, key, arguments.items[0]->type.id, &NULL_VALUE));
    if (condition->kind == EXPR_NOT && is_null_test(arguments.items[0], key))
        return only(arena, not_null(arena, key, arguments.items[0]->arguments.items[0]->type.id));
    Bytes prefix = like_prefix(condition, key);
    return prefix.size > 0 ? allowed_by_prefix(arena, prefix, key) : only(arena, everything);
}

static bool is_exact_comparison(const Expr *condition, SortKey key)
{
    const Expr *left = condition->arguments.items[0];
    const Expr *right = condition->arguments.items[1];
    const Expr *other = is_key(left, key) ? right : is_key(right, key) ? left : NULL;
    if (!other || other->kind != EXPR_CONSTANT)
        return false;
    if (condition->comparison == COMPARE_NOT_DISTINCT)
        return true;
    return !other->value.is_null && condition->comparison != COMPARE_NOT_EQUAL &&
           condition->comparison != COMPARE_DISTINCT;
}

bool key_ranges_are_exact(const Expr *condition, SortKey key)
{
    ExprList arguments = condition->arguments;
    switch (condition->kind) {
    case EXPR_AND:
    case EXPR_OR:
        EACH(operand, arguments) {
            if (!key_ranges_are_exact(*operand, key))
                return false;
        }
        return true;
    case EXPR_IN:
        for (size_t i = 1; i < arguments.count; i++) {
            if (arguments.items[i]->kind != EXPR_CONSTANT)
                return false;
        }
        return is_key(arguments.items[0], key);
    case EXPR_IS_NULL:
        return is_key(arguments.items[0], key);
    case EXPR_NOT:
        return is_null_test(arguments.items[0], key);
    case EXPR_COMPARE:
        return is_exact_comparison(condition, key);
    default:
        return false;
    }
}

bool key_ranges_are_everything(KeyRanges ranges)
{
    return ranges.count == 1 && ranges.items[0].start.value.size == 0 &&
           is_last(ranges.items[0].end);
}

bool key_range_is_point(KeyRange range)
{
    return range.start.value.size > 0 && bytes_equal(range.start.value, range.end.value);
}

static Bytes bound_key(Arena *arena, Bytes prefix, KeyBound bound)
{
    Buffer key = {.arena = arena};
    buffer_append(&key, prefix);
    buffer_append(&key, bound.value);
    return bound.is_after ? bytes_prefix_end(arena, buffer_bytes(&key)) : buffer_bytes(&key);
}

Span key_range_span(Arena *arena, Bytes prefix, KeyRange range)
{
    Bytes start = bound_key(arena, prefix, range.start);
    return (Span){start, bound_key(arena, prefix, range.end)};
}
