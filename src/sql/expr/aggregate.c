/* Finds aggregates by name and by the types of their arguments. */
#include "sql/expr/aggregate.h"

#include <string.h>

#include "sql/expr/aggregate_method.h"
#include "sql/types/array.h"

static const struct {
    const char *name;
    const char *alias;
    bool is_internal; /* SQL cannot call it by that name */
    bool is_count;
} aggregates[AGGREGATE_KIND_COUNT] = {
    [AGGREGATE_COUNT_ROWS] = {.name = "count_rows", .is_internal = true, .is_count = true},
    [AGGREGATE_COUNT] = {.name = "count", .is_count = true},
    [AGGREGATE_SUM] = {.name = "sum"},
    [AGGREGATE_AVG] = {.name = "avg"},
    [AGGREGATE_MIN] = {.name = "min"},
    [AGGREGATE_MAX] = {.name = "max"},
    [AGGREGATE_SUM_BIGINT] = {.name = "sum_bigint", .is_internal = true},
    [AGGREGATE_BOOL_AND] = {.name = "bool_and", .alias = "every"},
    [AGGREGATE_BOOL_OR] = {.name = "bool_or"},
    [AGGREGATE_BIT_AND] = {.name = "bit_and"},
    [AGGREGATE_BIT_OR] = {.name = "bit_or"},
    [AGGREGATE_BIT_XOR] = {.name = "bit_xor"},
    [AGGREGATE_STRING_AGG] = {.name = "string_agg"},
    [AGGREGATE_ARRAY_AGG] = {.name = "array_agg"},
    [AGGREGATE_MOMENTS] = {.name = "moments", .is_internal = true},
    [AGGREGATE_VAR_POP] = {.name = "var_pop"},
    [AGGREGATE_VAR_SAMP] = {.name = "var_samp", .alias = "variance"},
    [AGGREGATE_STDDEV_POP] = {.name = "stddev_pop"},
    [AGGREGATE_STDDEV_SAMP] = {.name = "stddev_samp", .alias = "stddev"},
    [AGGREGATE_COVAR_POP] = {.name = "covar_pop"},
    [AGGREGATE_COVAR_SAMP] = {.name = "covar_samp"},
    [AGGREGATE_CORR] = {.name = "corr"},
    [AGGREGATE_REGR_COUNT] = {.name = "regr_count", .is_count = true},
    [AGGREGATE_REGR_AVGX] = {.name = "regr_avgx"},
    [AGGREGATE_REGR_AVGY] = {.name = "regr_avgy"},
    [AGGREGATE_REGR_SXX] = {.name = "regr_sxx"},
    [AGGREGATE_REGR_SXY] = {.name = "regr_sxy"},
    [AGGREGATE_REGR_SYY] = {.name = "regr_syy"},
    [AGGREGATE_REGR_SLOPE] = {.name = "regr_slope"},
    [AGGREGATE_REGR_INTERCEPT] = {.name = "regr_intercept"},
    [AGGREGATE_REGR_R2] = {.name = "regr_r2"},
};

static const AggregateOverload *const families[] = {
    sum_overloads,          extreme_overloads,        collection_overloads,
    float_moment_overloads, numeric_moment_overloads,
};

#define EACH_OVERLOAD(overload)                                                                    \
    for (size_t family = 0; family < COUNT_OF(families); family++)                                 \
        for (const AggregateOverload *overload = families[family]; (overload)->method; (overload)++)

IndexList aggregate_inputs(Arena *arena, const Aggregate *aggregate)
{
    IndexList inputs = LIST_COPY(arena, aggregate->arguments);
    if (aggregate->has_filter)
        APPEND(arena, &inputs, aggregate->filter);
    EACH(key, aggregate->ordering)
        APPEND(arena, &inputs, key->column);
    return inputs;
}

void aggregate_identify(Buffer *out, const Aggregate *aggregate)
{
    buffer_append_byte(out, (uint8_t)aggregate->kind);
    buffer_append_byte(out, (uint8_t)aggregate->arguments.count);
    buffer_append_byte(out, (uint8_t)(2 * aggregate->has_filter + aggregate->is_distinct));
    IndexList inputs = aggregate_inputs(out->arena, aggregate);
    EACH(column, inputs)
        buffer_append_big_endian(out, *column, sizeof *column);
    EACH(key, aggregate->ordering)
        buffer_append_byte(out, (uint8_t)(2 * key->descending + key->nulls_first));
}

const char *aggregate_name(AggregateKind kind)
{
    return aggregates[kind].name;
}

bool aggregate_named(const char *name, AggregateKind *kind)
{
    for (AggregateKind candidate = 0; candidate < AGGREGATE_KIND_COUNT; candidate++) {
        const char *alias = aggregates[candidate].alias;
        if (strcmp(aggregates[candidate].name, name) == 0 || (alias && strcmp(alias, name) == 0)) {
            *kind = candidate;
            return !aggregates[candidate].is_internal;
        }
    }
    return false;
}

bool aggregate_is_count(AggregateKind kind)
{
    return aggregates[kind].is_count;
}

static size_t parameter_count(const AggregateOverload *overload)
{
    size_t count = 0;
    while (count < AGGREGATE_MAX_ARGUMENTS && overload->parameters[count] != TYPE_UNKNOWN)
        count++;
    return count;
}

static const Function *signature_of(Arena *arena, const AggregateOverload *overload)
{
    Function *signature = NEW(arena, Function);
    signature->name = aggregate_name(overload->kind);
    signature->parameter_count = parameter_count(overload);
    memcpy(signature->parameters, overload->parameters, sizeof overload->parameters);
    signature->result = overload->result;
    return signature;
}

FunctionList aggregate_overloads(Arena *arena, AggregateKind kind)
{
    FunctionList signatures = {0};
    EACH_OVERLOAD(overload) {
        if (overload->kind == kind && !overload->is_internal)
            APPEND(arena, &signatures, signature_of(arena, overload));
    }
    return signatures;
}

static bool fits(TypeId argument, TypeId parameter)
{
    if (parameter == TYPE_ANYARRAY || parameter == TYPE_ANYNONARRAY)
        return type_is_array(argument) == (parameter == TYPE_ANYARRAY);
    return argument == parameter || parameter == TYPE_ANY;
}

static bool takes(const AggregateOverload *overload, TypeIdList arguments)
{
    if (parameter_count(overload) != arguments.count)
        return false;
    for (size_t i = 0; i < arguments.count; i++) {
        if (!fits(arguments.items[i], overload->parameters[i]))
            return false;
    }
    return true;
}

static const AggregateOverload *find_overload(AggregateKind kind, TypeIdList arguments)
{
    EACH_OVERLOAD(overload) {
        if (overload->kind == kind && takes(overload, arguments))
            return overload;
    }
    return NULL;
}

TypeId aggregate_result_type(AggregateKind kind, TypeIdList arguments)
{
    const AggregateOverload *overload = find_overload(kind, arguments);
    if (!overload)
        return TYPE_UNKNOWN;
    TypeId element = arguments.count > 0 ? type_scalar(type_of(arguments.items[0])).id : 0;
    return type_instance(overload->result, element);
}

Fold fold_create(Arena *arena, AggregateKind kind, TypeIdList arguments)
{
    const AggregateOverload *overload = find_overload(kind, arguments);
    ASSERT(overload);
    return (Fold){arena, kind, aggregate_result_type(kind, arguments), arguments.count,
                  overload->method};
}

Error *fold_merge(const Fold *fold, void *state, const void *later)
{
    if (state_row_count(state) == 0)
        memcpy(state, later, fold->method->state_size);
    else if (state_row_count(later) > 0)
        return fold->method->merge(fold, state, later);
    return NULL;
}

/* AGG-2 */
Error *fold_finish(const Fold *fold, const void *state, Value *result)
{
    *result = (Value){.is_null = state_row_count(state) == 0 && !aggregate_is_count(fold->kind)};
    return state_row_count(state) > 0 ? fold->method->finish(fold, state, result) : NULL;
}

Error *read_moments(Arena *arena, const Vector *partials, size_t row, size_t count, Value *moments)
{
    Bytes array = partials->strings[row];
    bool is_whole = array_count(array) == count;
    for (size_t i = 0; is_whole && i < count; i++) {
        moments[i] = array_get(type_element(partials->type), array, i);
        is_whole = !moments[i].is_null;
    }
    return is_whole ? NULL : error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "malformed moments");
}

Error *write_moments(const Fold *fold, const Value *moments, size_t count, Value *partial)
{
    ArrayBuilder array = array_builder_create(fold->arena, type_element(fold->result));
    for (size_t i = 0; i < count; i++)
        TRY(array_builder_append(&array, moments[i]));
    partial->bytes = array_builder_finish(&array);
    return NULL;
}
