/* to_char and the functions that read by a template. */
#include "sql/expr/function_table.h"
#include "sql/expr/template.h"

LOCAL_KERNEL(write_number)
{
    return number_to_text(call->arena, argument_type(call, 0),
                          operand_get(&call->arguments[0], row), ARGUMENT(1, strings),
                          &RESULT(strings));
}

LOCAL_KERNEL(read_number)
{
    RESULT(nulls) = ARGUMENT(1, strings).size == 0;
    if (RESULT(nulls))
        return NULL;
    return number_from_text(call->arena, ARGUMENT(0, strings), ARGUMENT(1, strings),
                            &RESULT(numerics));
}

LOCAL_KERNEL(write_datetime)
{
    TypeId type = argument_type(call, 0);
    Value value = operand_get(&call->arguments[0], row);
    RESULT(nulls) = ARGUMENT(1, strings).size == 0 ||
                    (type != TYPE_INTERVAL && !timestamp_is_finite(value.integer));
    if (RESULT(nulls))
        return NULL;
    return datetime_to_text(call->arena, &call->context->conventions.zone, type, value,
                            ARGUMENT(1, strings), &RESULT(strings));
}

LOCAL_KERNEL(read_datetime)
{
    return datetime_from_text(call->arena, &call->context->conventions.zone, call->type.id,
                              ARGUMENT(0, strings), ARGUMENT(1, strings), &RESULT(integers));
}

static const Function functions[] = {
    BINARY("to_char", INTEGER, TEXT, TEXT, write_number),
    BINARY("to_char", BIGINT, TEXT, TEXT, write_number),
    BINARY("to_char", NUMERIC, TEXT, TEXT, write_number),
    BINARY("to_char", REAL, TEXT, TEXT, write_number),
    BINARY("to_char", DOUBLE, TEXT, TEXT, write_number),
    BINARY("to_char", TIMESTAMP, TEXT, TEXT, write_datetime),
    BINARY("to_char", TIMESTAMPTZ, TEXT, TEXT, write_datetime, .volatility = STABLE),
    BINARY("to_char", INTERVAL, TEXT, TEXT, write_datetime),
    BINARY("to_date", TEXT, TEXT, DATE, read_datetime),
    BINARY("to_number", TEXT, TEXT, NUMERIC, read_number),
    BINARY("to_timestamp", TEXT, TEXT, TIMESTAMPTZ, read_datetime, .volatility = STABLE),
};

const FunctionFamily template_family = {functions, COUNT_OF(functions)};
