/* Aggregate functions, and their running state for many groups at once. */
#pragma once

#include "sql/expr/function.h"

enum {
    AGGREGATE_MAX_ARGUMENTS = 2
};

/* The numbers are sent between nodes. */
typedef enum AggregateKind {
    AGGREGATE_COUNT_ROWS, /* count(*), the only one with no argument */
    AGGREGATE_COUNT,
    AGGREGATE_SUM,
    AGGREGATE_AVG,
    AGGREGATE_MIN,
    AGGREGATE_MAX,
    AGGREGATE_SUM_BIGINT, /* merges partial counts and integer sums; not callable from SQL */
    AGGREGATE_BOOL_AND,
    AGGREGATE_BOOL_OR,
    AGGREGATE_BIT_AND,
    AGGREGATE_BIT_OR,
    AGGREGATE_BIT_XOR,
    AGGREGATE_STRING_AGG,
    AGGREGATE_ARRAY_AGG,
    AGGREGATE_MOMENTS, /* an array that each of those below can merge; not callable from SQL */
    AGGREGATE_VAR_POP,
    AGGREGATE_VAR_SAMP,
    AGGREGATE_STDDEV_POP,
    AGGREGATE_STDDEV_SAMP,
    AGGREGATE_COVAR_POP,
    AGGREGATE_COVAR_SAMP,
    AGGREGATE_CORR,
    AGGREGATE_REGR_COUNT,
    AGGREGATE_REGR_AVGX,
    AGGREGATE_REGR_AVGY,
    AGGREGATE_REGR_SXX,
    AGGREGATE_REGR_SXY,
    AGGREGATE_REGR_SYY,
    AGGREGATE_REGR_SLOPE,
    AGGREGATE_REGR_INTERCEPT,
    AGGREGATE_REGR_R2,
    AGGREGATE_KIND_COUNT,
} AggregateKind;

/*
 * One call. Of a group's rows it takes those that pass the filter, then the first with each set of
 * arguments if it is DISTINCT, and then sorts them. Columns are numbered as in a SortKey.
 */
typedef struct Aggregate {
    AggregateKind kind;
    IndexList arguments;
    bool has_filter;
    uint32_t filter; /* a boolean column */
    bool is_distinct;
    Ordering ordering;
    uint32_t result; /* unused in a processor */
} Aggregate;

typedef LIST(Aggregate) AggregateList;

/* Every column that it reads, some perhaps twice. */
IndexList aggregate_inputs(Arena *arena, const Aggregate *aggregate);

/* Appends bytes on which two calls agree exactly if they differ in nothing but their results. */
void aggregate_identify(Buffer *out, const Aggregate *aggregate);

const char *aggregate_name(AggregateKind kind);

/* The aggregate with arguments that SQL calls `name`, if there is one. */
bool aggregate_named(const char *name, AggregateKind *kind);

/* Whether it gives 0 for no rows. The others give null. */
bool aggregate_is_count(AggregateKind kind);

/* The signatures that SQL can call, which have no kernels. */
FunctionList aggregate_overloads(Arena *arena, AggregateKind kind);

/* TYPE_UNKNOWN if the aggregate does not take such arguments. */
TypeId aggregate_result_type(AggregateKind kind, TypeIdList arguments);

typedef struct Accumulator Accumulator;

/* The state, and any error, live in `arena`. It grows with the results, not with the rows. */
Accumulator *accumulator_create(Arena *arena, AggregateKind kind, TypeIdList arguments);

/* Adds each selected row of the arguments to `groups[row]`, which is below `group_count`. */
Error *accumulator_add(Accumulator *accumulator, const Vector *arguments, Selection selection,
                       const uint32_t *groups, size_t group_count);

/* The bytes of one group's state, and of the values that all the states point to. */
size_t accumulator_state_bytes(const Accumulator *accumulator);
size_t accumulator_value_bytes(const Accumulator *accumulator);

/* A value for each group. One that got no rows has the aggregate of nothing. */
Error *accumulator_finish(Accumulator *accumulator, size_t group_count, Vector *result);
