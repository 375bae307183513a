/* The values that a condition allows one key column, as ranges in the order of its index. */
#pragma once

#include "sql/bind/bound.h"

enum {
    MAX_KEY_RANGES = 1024
};

/* The place just before, or just after, all keys with one value. */
typedef struct KeyBound {
    Bytes value; /* encoded; if empty, the place is before or after every key */
    bool is_after;
    bool is_stated; /* by the condition, rather than being where the values or the nulls end */
} KeyBound;

typedef struct KeyRange {
    KeyBound start;
    KeyBound end;
} KeyRange;

/* Sorted and disjoint. */
typedef LIST(KeyRange) KeyRanges;

/*
 * At most MAX_KEY_RANGES that hold every value for which the condition can be true, and perhaps
 * others. The key's column is a ColumnId.
 */
KeyRanges key_ranges_allowed(Arena *arena, const Expr *condition, SortKey key);

/* Whether those ranges hold no others, for a condition of at most MAX_KEY_RANGES nodes. */
bool key_ranges_are_exact(const Expr *condition, SortKey key);

/* What every value starts with for which `key LIKE constant` holds. Empty for other conditions. */
Bytes like_prefix(const Expr *condition, SortKey key);

bool key_ranges_are_everything(KeyRanges ranges);
bool key_range_is_point(KeyRange range);

/* The range among the keys that start with `prefix`. */
Span key_range_span(Arena *arena, Bytes prefix, KeyRange range);
