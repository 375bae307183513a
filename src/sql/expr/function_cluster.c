/* The functions that break and mend a simulated cluster. See spec/demo.md. */
#include "sql/expr/function_session.h"
#include "sql/expr/function_table.h"
#include "sql/types/array.h"

static Error *read_nodes(const KernelCall *call, uint32_t row, ClusterOrder *order)
{
    if (argument_type(call, 0) == TYPE_INTEGER) {
        APPEND(call->arena, &order->nodes, ARGUMENT(0, integers));
        return NULL;
    }
    Bytes array = ARGUMENT(0, strings);
    for (size_t i = 0; i < array_count(array); i++) {
        Value node = array_get(TYPE_INTEGER, array, i);
        if (node.is_null)
            return error_new(call->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "a node must not be null");
        APPEND(call->arena, &order->nodes, node.integer);
    }
    if (order->nodes.count > 0)
        return NULL;
    return error_new(call->arena, SQLSTATE_INVALID_PARAMETER_VALUE, "%s needs a node",
                     order->function);
}

static Error *read_duration(const KernelCall *call, uint32_t row, ClusterOrder *order)
{
    Int128 span = interval_span(ARGUMENT(1, intervals));
    if (span <= 0 || span > MICROSECONDS_PER_DAY)
        return error_new(call->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the duration of a fault must be positive, and at most a day");
    order->duration_us = (int64_t)span;
    return NULL;
}

static Error *give_order(const KernelCall *call, uint32_t row, OrderKind kind, const char *function)
{
    const SessionCalls *calls = call->context->session;
    ClusterOrder order = {kind, .function = function};
    if (!calls)
        return error_unsupported(call->arena, "%s outside a session", function);
    if (call->argument_count > 0)
        TRY(read_nodes(call, row, &order));
    if (call->argument_count > 1)
        TRY(read_duration(call, row, &order));
    return calls->give_order(calls->session, call->arena, order, &RESULT(integers));
}

LOCAL_KERNEL(add_node)
{
    return give_order(call, row, ORDER_ADD_NODE, "orrery_add_node");
}

LOCAL_KERNEL(crash)
{
    return give_order(call, row, ORDER_CRASH, "orrery_crash");
}

LOCAL_KERNEL(heal)
{
    return give_order(call, row, ORDER_HEAL, "orrery_heal");
}

LOCAL_KERNEL(partition)
{
    return give_order(call, row, ORDER_PARTITION, "orrery_partition");
}

LOCAL_KERNEL(restart)
{
    return give_order(call, row, ORDER_RESTART, "orrery_restart");
}

#define OF_SESSION .volatility = VOLATILE, .needs_session = true

static const Function functions[] = {
    NULLARY("orrery_add_node", INTEGER, add_node, OF_SESSION),
    UNARY("orrery_crash", INTEGER, BOOLEAN, crash, OF_SESSION),
    UNARY("orrery_crash", INTEGER_ARRAY, BOOLEAN, crash, OF_SESSION),
    BINARY("orrery_crash", INTEGER, INTERVAL, BOOLEAN, crash, OF_SESSION),
    BINARY("orrery_crash", INTEGER_ARRAY, INTERVAL, BOOLEAN, crash, OF_SESSION),
    NULLARY("orrery_heal", BOOLEAN, heal, OF_SESSION),
    UNARY("orrery_partition", INTEGER, BOOLEAN, partition, OF_SESSION),
    UNARY("orrery_partition", INTEGER_ARRAY, BOOLEAN, partition, OF_SESSION),
    BINARY("orrery_partition", INTEGER, INTERVAL, BOOLEAN, partition, OF_SESSION),
    BINARY("orrery_partition", INTEGER_ARRAY, INTERVAL, BOOLEAN, partition, OF_SESSION),
    UNARY("orrery_restart", INTEGER, BOOLEAN, restart, OF_SESSION),
};

const FunctionFamily cluster_family = {functions, COUNT_OF(functions)};
