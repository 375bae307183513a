/* Functions of values of any type, of chance, and of the server (FUNC-60 to FUNC-63). */
#include "base/version.h"
#include "sql/expr/function_table.h"
#include "sql/expr/kernel_array.h"

static void store_extreme(const KernelCall *call, uint32_t row, int direction)
{
    Value best = NULL_VALUE;
    for (size_t i = 0; i < call->argument_count; i++) {
        Value value = operand_get(&call->arguments[i], row);
        if (!value.is_null &&
            (best.is_null ||
             THREE_WAY(value_compare(call->type.id, &value, &best), 0) == direction))
            best = value;
    }
    set_result(call, row, best);
}

LOCAL_KERNEL(pick_greatest)
{
    store_extreme(call, row, 1);
    return NULL;
}

LOCAL_KERNEL(pick_least)
{
    store_extreme(call, row, -1);
    return NULL;
}

LOCAL_KERNEL(hand_on)
{
    set_result(call, row, operand_get(&call->arguments[0], row));
    return NULL;
}

LOCAL_KERNEL(count_nulls)
{
    for (size_t i = 0; i < call->argument_count; i++)
        RESULT(integers) += ARGUMENT(i, nulls);
    return NULL;
}

LOCAL_KERNEL(count_values)
{
    for (size_t i = 0; i < call->argument_count; i++)
        RESULT(integers) += !ARGUMENT(i, nulls);
    return NULL;
}

LOCAL_KERNEL(count_null_elements)
{
    Bytes array = ARGUMENT(0, strings);
    for (size_t i = 0; i < array_count(array); i++)
        RESULT(integers) += array_get(element_type_of(call, 0), array, i).is_null;
    return NULL;
}

LOCAL_KERNEL(count_other_elements)
{
    TRY(count_null_elements_row(call, row));
    RESULT(integers) = (int64_t)array_count(ARGUMENT(0, strings)) - RESULT(integers);
    return NULL;
}

LOCAL_KERNEL(draw_fraction)
{
    RESULT(floats) = (double)(context_random_bits(call->context) >> 12) * 0x1p-52;
    return NULL;
}

/* RFC 4122 fixes six bits: version 4, and its own variant. */
LOCAL_KERNEL(draw_uuid)
{
    Buffer uuid = {.arena = call->arena};
    while (uuid.size < UUID_BYTES)
        buffer_append_big_endian(&uuid, context_random_bits(call->context), sizeof(uint64_t));
    uuid.data[6] = 0x40 | (uuid.data[6] & 0x0f);
    uuid.data[8] = 0x80 | (uuid.data[8] & 0x3f);
    RESULT(strings) = buffer_bytes(&uuid);
    return NULL;
}

/* Clients read the dialect from the first two words. */
LOCAL_KERNEL(describe_version)
{
    RESULT(strings) = bytes_of_text("PostgreSQL 15.0 (Orrery " ORRERY_VERSION ")");
    return NULL;
}

#define OF_ANY_COUNT .takes_nulls = true, .is_variadic = true

static const Function functions[] = {
    NULLARY("gen_random_uuid", UUID, draw_uuid, .volatility = VOLATILE),
    UNARY("greatest", ANYELEMENT, ANYELEMENT, pick_greatest, OF_ANY_COUNT, .is_internal = true),
    UNARY("least", ANYELEMENT, ANYELEMENT, pick_least, OF_ANY_COUNT, .is_internal = true),
    UNARY("num_nonnulls", ANY, INTEGER, count_values, OF_ANY_COUNT),
    UNARY("num_nonnulls_variadic", ANYARRAY, INTEGER, count_other_elements, .is_internal = true),
    UNARY("num_nulls", ANY, INTEGER, count_nulls, OF_ANY_COUNT),
    UNARY("num_nulls_variadic", ANYARRAY, INTEGER, count_null_elements, .is_internal = true),
    UNARY("once", ANYELEMENT, ANYELEMENT, hand_on, .volatility = VOLATILE, .is_internal = true),
    NULLARY("random", DOUBLE, draw_fraction, .volatility = VOLATILE),
    NULLARY("version", TEXT, describe_version, .volatility = STABLE),
};

const FunctionFamily general_family = {functions, COUNT_OF(functions)};
