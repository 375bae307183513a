/* Aggregates whose state is one value of the argument's type: min, max, and the bitwise ones. */
#include "sql/expr/aggregate_method.h"

typedef struct Held {
    int64_t count;
    Value value;
} Held;

/* AGG-5: of equal values PostgreSQL keeps the last, but of char(n) the first. */
static bool replaces(const Fold *fold, const Value *later, const Value *held)
{
    int order = value_compare(fold->result, later, held);
    if (order == 0)
        return fold->result != TYPE_CHAR && !value_is_identical(fold->result, later, held);
    return (order < 0) == (fold->kind == AGGREGATE_MIN);
}

static Error *add_to_extreme(const Fold *fold, void *state, const Vector *arguments, size_t row)
{
    Held *held = state;
    Value value = vector_get(arguments, row);
    if (held->count++ == 0 || replaces(fold, &value, &held->value))
        held->value = value_copy(fold->arena, fold->result, value);
    return NULL;
}

static Error *merge_extremes(const Fold *fold, void *state, const void *later)
{
    Held *held = state;
    const Held *other = later;
    held->count += other->count;
    if (replaces(fold, &other->value, &held->value))
        held->value = other->value;
    return NULL;
}

static Error *finish_held(const Fold *fold, const void *state, Value *result)
{
    (void)fold;
    *result = ((const Held *)state)->value;
    return NULL;
}

static void relocate_held(const Fold *fold, void *state)
{
    Held *held = state;
    held->value = value_copy(fold->arena, fold->result, held->value);
}

static const AggregateMethod choosing = {
    .state_size = sizeof(Held),
    .add = add_to_extreme,
    .merge = merge_extremes,
    .finish = finish_held,
    .relocate = relocate_held,
};

/* A boolean is one bit. */
static Error *merge_bits(const Fold *fold, void *state, const void *later)
{
    Held *held = state;
    const Held *other = later;
    uint64_t bits = (uint64_t)held->value.integer;
    uint64_t more = (uint64_t)other->value.integer;
    if (fold->kind == AGGREGATE_BOOL_AND || fold->kind == AGGREGATE_BIT_AND)
        bits &= more;
    else
        bits = fold->kind == AGGREGATE_BIT_XOR ? bits ^ more : bits | more;
    held->value.integer = (int64_t)bits;
    held->count += other->count;
    return NULL;
}

static Error *add_bits(const Fold *fold, void *state, const Vector *arguments, size_t row)
{
    return fold_merge(fold, state, &(Held){1, vector_get(arguments, row)});
}

static const AggregateMethod combining_bits = {
    .state_size = sizeof(Held),
    .add = add_bits,
    .merge = merge_bits,
    .finish = finish_held,
};

#define EXTREMES(type) OF_ONE(MIN, type, type, choosing), OF_ONE(MAX, type, type, choosing)

#define BITWISE(type)                                                                              \
    OF_ONE(BIT_AND, type, type, combining_bits), OF_ONE(BIT_OR, type, type, combining_bits),       \
        OF_ONE(BIT_XOR, type, type, combining_bits)

const AggregateOverload extreme_overloads[] = {
    EXTREMES(SMALLINT),
    EXTREMES(INTEGER),
    EXTREMES(BIGINT),
    EXTREMES(NUMERIC),
    EXTREMES(REAL),
    EXTREMES(DOUBLE),
    EXTREMES(TEXT),
    EXTREMES(CHAR),
    EXTREMES(DATE),
    EXTREMES(TIME),
    EXTREMES(TIMESTAMP),
    EXTREMES(TIMESTAMPTZ),
    EXTREMES(INTERVAL),
    EXTREMES(OID),
    EXTREMES(ANYARRAY),
    OF_ONE(BOOL_AND, BOOLEAN, BOOLEAN, combining_bits),
    OF_ONE(BOOL_OR, BOOLEAN, BOOLEAN, combining_bits),
    BITWISE(SMALLINT),
    BITWISE(INTEGER),
    BITWISE(BIGINT),
    {0},
};
