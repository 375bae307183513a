/* The table of aggregates (AGG-1) is in families, a file for each. Private to this folder. */
#pragma once

#include "sql/expr/aggregate.h"

typedef struct AggregateMethod AggregateMethod;

/* An overload at work. */
typedef struct Fold {
    Arena *arena; /* for errors, results, and what states point to */
    AggregateKind kind;
    TypeId result;
    size_t argument_count;
    const AggregateMethod *method;
} Fold;

/*
 * A state starts zeroed, and its first member is an int64_t that counts the rows in it. It borrows
 * from no row, but may from a state that was merged into it.
 */
struct AggregateMethod {
    size_t state_size;
    size_t nullable_count; /* of the last arguments; a null in another skips the row */

    Error *(*add)(const Fold *fold, void *state, const Vector *arguments, size_t row);

    /*
     * Optional: `add` for the selected rows in turn, each to the state of its group, until one
     * could fail or take memory. Returns how many it dealt with, those that are skipped included.
     */
    size_t (*add_many)(const Fold *fold, void *states, const uint32_t *groups,
                       const Vector *arguments, Selection selection);

    /* Optional: adds the rows of `later`. Both states have some. */
    Error *(*merge)(const Fold *fold, void *state, const void *later);

    /* For a state that has rows. The result may borrow from it. */
    Error *(*finish)(const Fold *fold, const void *state, Value *result);

    /* Optional: copies what the state points to into the fold's arena, to free replaced values. */
    void (*relocate)(const Fold *fold, void *state);
};

/* A family's table ends with a zeroed row. */
typedef struct AggregateOverload {
    AggregateKind kind;
    TypeId parameters[AGGREGATE_MAX_ARGUMENTS]; /* TYPE_UNKNOWN past the last */
    TypeId result;
    const AggregateMethod *method;
    bool is_internal; /* SQL cannot call it */
} AggregateOverload;

extern const AggregateOverload sum_overloads[];
extern const AggregateOverload extreme_overloads[];
extern const AggregateOverload collection_overloads[];
extern const AggregateOverload numeric_moment_overloads[];
extern const AggregateOverload float_moment_overloads[];

/* clang-format off */

/* Rows. Kinds and types are written without their prefixes. Other fields may follow the method. */
#define OF_ONE(kind, a, result, ...) \
    {AGGREGATE_##kind, {TYPE_##a}, TYPE_##result, .method = &__VA_ARGS__}
#define OF_TWO(kind, a, b, result, ...) \
    {AGGREGATE_##kind, {TYPE_##a, TYPE_##b}, TYPE_##result, .method = &__VA_ARGS__}

#define VARIANCES(a, result, ...) \
    OF_ONE(VAR_POP, a, result, __VA_ARGS__), OF_ONE(VAR_SAMP, a, result, __VA_ARGS__), \
    OF_ONE(STDDEV_POP, a, result, __VA_ARGS__), OF_ONE(STDDEV_SAMP, a, result, __VA_ARGS__)

/* clang-format on */

/* The aggregate must take such arguments. */
Fold fold_create(Arena *arena, AggregateKind kind, TypeIdList arguments);

static inline int64_t state_row_count(const void *state)
{
    return *(const int64_t *)state;
}

static inline bool fold_skips(const Fold *fold, const Vector *arguments, size_t row)
{
    for (size_t i = 0; i + fold->method->nullable_count < fold->argument_count; i++) {
        if (arguments[i].nulls[row])
            return true;
    }
    return false;
}

/* The method's own, but for any states, with rows or without. */
Error *fold_merge(const Fold *fold, void *state, const void *later);
Error *fold_finish(const Fold *fold, const void *state, Value *result);

/* The `count` numbers of a partial that AGGREGATE_MOMENTS made. 08P01 for any other array. */
Error *read_moments(Arena *arena, const Vector *partials, size_t row, size_t count, Value *moments);
Error *write_moments(const Fold *fold, const Value *moments, size_t count, Value *partial);
