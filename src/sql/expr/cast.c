/* Where each cast is allowed (EXPR-30), and what it computes (EXPR-31, EXPR-32). */
#include "sql/expr/cast_catalog.h"
#include "sql/types/array.h"
#include "sql/types/catalog_types.h"

/* Each number type casts implicitly to those of higher rank. 0 for other types. */
static const uint8_t number_ranks[TYPE_ID_COUNT] = {
    [TYPE_SMALLINT] = 1, [TYPE_INTEGER] = 2, [TYPE_BIGINT] = 3,
    [TYPE_NUMERIC] = 4,  [TYPE_REAL] = 5,    [TYPE_DOUBLE] = 6,
};

static bool is_string(TypeId type)
{
    return type_category(type) == CATEGORY_STRING;
}

static bool are_numbers(TypeId from, TypeId to)
{
    return number_ranks[from] > 0 && number_ranks[to] > 0;
}

Bytes cast_to_text(const KernelCall *call, TypeId type, Value value)
{
    if (type == TYPE_CHAR)
        return text_unpadded(value.bytes);
    if (is_string(type) || type == TYPE_UNKNOWN)
        return value.bytes;
    if (type == TYPE_BOOLEAN)
        return bytes_of_text(value.integer ? "true" : "false");
    Buffer text = {.arena = call->arena};
    value_output(&text, &call->context->conventions, type, &value);
    return buffer_bytes(&text);
}

static Kernel anything_to_string, string_to_anything, integer_to_integer, integer_to_float,
    integer_to_numeric, integer_to_boolean, float_to_integer, float_to_float, float_to_numeric,
    numeric_to_whole, numeric_to_float, numeric_to_numeric, array_to_array;

Error *copy_argument(const KernelCall *call)
{
    Vector result = call->result;
    operand_copy_rows(&call->arguments[0], call->selection, &result);
    return NULL;
}

KERNEL(anything_to_string)
{
    TypeId from = call->arguments[0].vector.type;
    Value value = operand_get(&call->arguments[0], row);
    Bytes text = from == call->type.id ? value.bytes : cast_to_text(call, from, value);
    if (call->type.id == TYPE_NAME) /* PostgreSQL goes by the text form here: t, not true */
        text = name_fit(from == TYPE_BOOLEAN ? bytes_before(text, 1) : text);
    if (!call->clips)
        return text_fit(call->arena, call->type, text, &RESULT(strings));
    RESULT(strings) = text_fit_explicitly(call->arena, call->type, text);
    return NULL;
}

/* One at a time, so that elements that grow meet the array's limit before all are built. */
static Error *cast_elements(const KernelCall *call, TypeId from, Bytes array, Bytes *result)
{
    Operand elements = operand_of_vector(array_elements(call->arena, from, array));
    size_t count = array_count(array);
    KernelCall inner = *call;
    inner.type = type_scalar(call->type);
    inner.arguments = &elements;
    inner.result = vector_create(call->arena, inner.type.id, count);

    Kernel *kernel = cast_kernel(from, inner.type);
    ArrayBuilder builder = array_builder_create(call->arena, inner.type.id);
    for (uint32_t i = 0; i < count; i++) {
        inner.selection = (Selection){&i, 1};
        inner.result.nulls[i] = elements.vector.nulls[i];
        if (!elements.vector.nulls[i])
            TRY(kernel ? kernel(&inner) : copy_argument(&inner));
        TRY(array_builder_append(&builder, vector_get(&inner.result, i)));
    }
    *result = array_builder_finish(&builder);
    return NULL;
}

KERNEL(array_to_array)
{
    return cast_elements(call, type_element(argument_type(call, 0)), ARGUMENT(0, strings),
                         &RESULT(strings));
}

/* An array or an interval is read with no modifiers, which then apply as in a cast. */
KERNEL(string_to_anything)
{
    const EvaluationContext *context = call->context;
    bool defers = type_is_array(call->type.id) || call->type.id == TYPE_INTERVAL;
    Type type = defers ? type_of(call->type.id) : call->type;
    Value value = {0};
    if (type_is_reference(type_element(type.id))) {
        TRY(value_parse(call->arena, type_of(TYPE_TEXT_ARRAY), ARGUMENT(0, strings), &value));
        return cast_elements(call, TYPE_TEXT, value.bytes, &RESULT(strings));
    }
    TRY(value_input(call->arena, &context->conventions, context->transaction_start, type,
                    ARGUMENT(0, strings), &value));
    if (type.id == TYPE_INTERVAL)
        value.interval = interval_fit(call->type, value.interval);
    else if (!type_equal(type, call->type))
        TRY(cast_elements(call, type_element(type.id), value.bytes, &value.bytes));
    set_result(call, row, value);
    return NULL;
}

KERNEL(integer_to_integer)
{
    if (!integer_fits(call->type.id, ARGUMENT(0, integers)))
        return integer_out_of_range(call->arena, call->type.id);
    RESULT(integers) = ARGUMENT(0, integers);
    return NULL;
}

/* Going through a double on the way to a real would round a large bigint twice. */
KERNEL(integer_to_float)
{
    int64_t integer = ARGUMENT(0, integers);
    RESULT(floats) = call->type.id == TYPE_REAL ? (float)integer : (double)integer;
    return NULL;
}

static inline Error *store_numeric(const KernelCall *call, uint32_t row, Numeric number)
{
    return numeric_fit(call->arena, call->type, number, &RESULT(numerics));
}

KERNEL(integer_to_numeric)
{
    return store_numeric(call, row, numeric_from_integer(ARGUMENT(0, integers)));
}

KERNEL(integer_to_boolean)
{
    RESULT(integers) = ARGUMENT(0, integers) != 0;
    return NULL;
}

KERNEL(float_to_integer)
{
    return floating_to_integer(call->arena, call->type.id, ARGUMENT(0, floats), &RESULT(integers));
}

KERNEL(float_to_float)
{
    return floating_to_real(call->arena, ARGUMENT(0, floats), &RESULT(floats));
}

KERNEL(float_to_numeric)
{
    Numeric number = {0};
    TRY(numeric_from_floating(call->arena, call->arguments[0].vector.type, ARGUMENT(0, floats),
                              &number));
    return store_numeric(call, row, number);
}

KERNEL(numeric_to_whole)
{
    return numeric_to_integer(call->arena, call->type.id, ARGUMENT(0, numerics), &RESULT(integers));
}

KERNEL(numeric_to_float)
{
    return numeric_to_floating(call->arena, call->type.id, ARGUMENT(0, numerics), &RESULT(floats));
}

KERNEL(numeric_to_numeric)
{
    return store_numeric(call, row, ARGUMENT(0, numerics));
}

static Kernel *const number_casts[][AS_NUMERIC + 1] = {
    [AS_INTEGER] = {integer_to_integer, integer_to_float, integer_to_numeric},
    [AS_FLOAT] = {float_to_integer, float_to_float, float_to_numeric},
    [AS_NUMERIC] = {numeric_to_whole, numeric_to_float, numeric_to_numeric},
};

/* A cast that is neither between numbers nor to or from a string. */
typedef struct SpecialCast {
    TypeId from;
    TypeId to;
    CastContext context;
    Kernel *kernel;
} SpecialCast;

static const SpecialCast special_casts[] = {
    {TYPE_BOOLEAN, TYPE_INTEGER, CAST_EXPLICIT, NULL},
    {TYPE_INTEGER, TYPE_BOOLEAN, CAST_EXPLICIT, integer_to_boolean},
    {TYPE_DATE, TYPE_TIMESTAMP, CAST_IMPLICIT, date_to_midnight},
    {TYPE_DATE, TYPE_TIMESTAMPTZ, CAST_IMPLICIT, date_to_midnight},
    {TYPE_TIME, TYPE_TIME, CAST_IMPLICIT, round_seconds},
    {TYPE_TIME, TYPE_INTERVAL, CAST_IMPLICIT, time_to_interval},
    {TYPE_TIMESTAMP, TYPE_DATE, CAST_ASSIGNMENT, timestamp_to_day},
    {TYPE_TIMESTAMP, TYPE_TIME, CAST_ASSIGNMENT, timestamp_to_time},
    {TYPE_TIMESTAMP, TYPE_TIMESTAMP, CAST_IMPLICIT, round_seconds},
    {TYPE_TIMESTAMP, TYPE_TIMESTAMPTZ, CAST_IMPLICIT, timestamp_to_instant},
    {TYPE_TIMESTAMPTZ, TYPE_DATE, CAST_ASSIGNMENT, timestamp_to_day},
    {TYPE_TIMESTAMPTZ, TYPE_TIME, CAST_ASSIGNMENT, timestamp_to_time},
    {TYPE_TIMESTAMPTZ, TYPE_TIMESTAMP, CAST_ASSIGNMENT, instant_to_timestamp},
    {TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ, CAST_IMPLICIT, round_seconds},
    {TYPE_INTERVAL, TYPE_TIME, CAST_ASSIGNMENT, interval_to_time},
    {TYPE_INTERVAL, TYPE_INTERVAL, CAST_IMPLICIT, interval_to_interval},
};

static const SpecialCast *find_special_cast(TypeId from, TypeId to)
{
    for (size_t i = 0; i < COUNT_OF(special_casts); i++) {
        if (special_casts[i].from == from && special_casts[i].to == to)
            return &special_casts[i];
    }
    return NULL;
}

static bool is_plain_array(TypeId type)
{
    return type_array(type_element(type)) == type;
}

static bool becomes_string_implicitly(TypeId from, TypeId to)
{
    if (from == TYPE_NAME || type_category(from) == CATEGORY_INTERNAL)
        return to == TYPE_TEXT;
    return is_string(from);
}

CastContext cast_context(TypeId from, TypeId to)
{
    if (from == to || from == TYPE_UNKNOWN)
        return CAST_IMPLICIT;
    if (type_is_array(from) && type_is_array(to))
        return is_plain_array(to) && from != TYPE_ARRAY_ENTRY
                   ? cast_context(type_element(from), type_element(to))
                   : CAST_NEVER;
    CastContext context = CAST_NEVER;
    if (find_catalog_cast(from, to, &context, &(Kernel *){0}))
        return context;
    if (are_numbers(from, to))
        return number_ranks[from] < number_ranks[to] ? CAST_IMPLICIT : CAST_ASSIGNMENT;
    if (is_string(to))
        return becomes_string_implicitly(from, to) ? CAST_IMPLICIT : CAST_ASSIGNMENT;
    if (is_string(from) && from != TYPE_NAME && to == TYPE_QUOTED_CHAR)
        return CAST_ASSIGNMENT;
    if (is_string(from) && to != TYPE_UNKNOWN)
        return CAST_EXPLICIT;
    const SpecialCast *special = find_special_cast(from, to);
    return special ? special->context : CAST_NEVER;
}

static bool is_temporal(TypeId type)
{
    return type == TYPE_DATE || type_has_seconds(type);
}

/* The conventions decide some text forms, and the time zone where a timestamptz lies. */
Volatility cast_volatility(TypeId from, TypeId to)
{
    if (cast_needs_session(from, to))
        return STABLE;
    from = type_scalar(type_of(from)).id;
    to = type_scalar(type_of(to)).id;
    bool is_stable = (from == TYPE_TIMESTAMPTZ) != (to == TYPE_TIMESTAMPTZ);
    if (is_string(to))
        is_stable =
            is_temporal(from) || from == TYPE_BYTEA || type_representation(from) == AS_FLOAT;
    else if (is_string(from) || from == TYPE_UNKNOWN)
        is_stable = is_temporal(to);
    return is_stable ? STABLE : IMMUTABLE;
}

/* Such as integer to bigint, real to double precision, and varchar to text. */
static bool keeps_values(TypeId from, Type to)
{
    return to.length == 0 && (to.id != TYPE_NAME || from == TYPE_NAME) &&
           types_are_comparable(from, to.id) && number_ranks[from] <= number_ranks[to.id];
}

Kernel *cast_kernel(TypeId from, Type to)
{
    if (keeps_values(from, to))
        return NULL;
    if (type_is_array(from) && type_is_array(to.id))
        return array_to_array;
    Kernel *kernel = NULL;
    if (find_catalog_cast(from, to.id, &(CastContext){0}, &kernel))
        return kernel;
    if (are_numbers(from, to.id))
        return number_casts[type_representation(from)][type_representation(to.id)];
    if (is_string(to.id))
        return anything_to_string;
    if (is_string(from) || from == TYPE_UNKNOWN)
        return string_to_anything;
    const SpecialCast *special = find_special_cast(from, to.id);
    ASSERT(special);
    return special->kernel;
}
