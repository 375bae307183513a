/* Making text out of values of any type: ||, concat, format and quoting (FUNC-8, FUNC-9). */
#include "sql/expr/function_table.h"
#include "sql/expr/identifier.h"
#include "sql/expr/kernel_array.h"
#include "sql/expr/strings.h"
#include "sql/types/scan.h"

static Bytes argument_cast_to_text(const KernelCall *call, size_t position, uint32_t row)
{
    if (call->type.id == TYPE_BYTEA)
        return ARGUMENT(position, strings);
    return cast_to_text(call, argument_type(call, position),
                        operand_get(&call->arguments[position], row));
}

/* The arguments of one row. Under VARIADIC, the last one's elements stand in its place. */
typedef struct Arguments {
    const KernelCall *call;
    uint32_t row;
    size_t plain_count;
    Bytes elements;
} Arguments;

static Arguments plain_arguments(const KernelCall *call, uint32_t row)
{
    return (Arguments){.call = call, .row = row, .plain_count = call->argument_count};
}

static Arguments spread_arguments(const KernelCall *call, uint32_t row)
{
    size_t last = call->argument_count - 1;
    return (Arguments){call, row, last,
                       ARGUMENT(last, nulls) ? (Bytes){0} : ARGUMENT(last, strings)};
}

static size_t arguments_count(const Arguments *arguments)
{
    return arguments->plain_count + array_count(arguments->elements);
}

/* Unlike the cast to text, this keeps a char's padding and gives t or f. Empty for a null. */
static Value argument_output(const Arguments *arguments, size_t position)
{
    const KernelCall *call = arguments->call;
    size_t plain = arguments->plain_count;
    TypeId type = position < plain ? argument_type(call, position) : element_type_of(call, plain);
    Value value = position < plain ? operand_get(&call->arguments[position], arguments->row)
                                   : array_get(type, arguments->elements, position - plain);
    if (value.is_null)
        return (Value){.is_null = true, .bytes = {0}};
    if (type_category(type) == CATEGORY_STRING)
        return value;
    Buffer text = {.arena = call->arena};
    value_output(&text, &call->context->conventions, type, &value);
    return (Value){.bytes = buffer_bytes(&text)};
}

KERNEL(concatenate)
{
    Bytes left = argument_cast_to_text(call, 0, row);
    Bytes right = argument_cast_to_text(call, 1, row);
    TRY(check_result_size(call->arena, left.size + right.size));
    RESULT(strings) = bytes_join(call->arena, left, right);
    return NULL;
}

static Error *join_arguments(Arguments arguments, size_t first, Bytes separator, Bytes *joined)
{
    Buffer result = {.arena = arguments.call->arena};
    Bytes before_next = {0};
    for (size_t i = first; i < arguments_count(&arguments); i++) {
        Value text = argument_output(&arguments, i);
        if (text.is_null)
            continue;
        TRY(result_append(&result, before_next));
        TRY(result_append(&result, text.bytes));
        before_next = separator;
    }
    *joined = buffer_bytes(&result);
    return NULL;
}

LOCAL_KERNEL(join)
{
    return join_arguments(plain_arguments(call, row), 0, (Bytes){0}, &RESULT(strings));
}

LOCAL_KERNEL(join_with_separator)
{
    RESULT(nulls) = ARGUMENT(0, nulls);
    if (RESULT(nulls))
        return NULL;
    return join_arguments(plain_arguments(call, row), 1, ARGUMENT(0, strings), &RESULT(strings));
}

LOCAL_KERNEL(join_elements)
{
    size_t first = call->argument_count - 1;
    Bytes separator = first > 0 ? ARGUMENT(0, strings) : (Bytes){0};
    return join_arguments(spread_arguments(call, row), first, separator, &RESULT(strings));
}

static size_t count_byte(Bytes text, uint8_t byte)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == byte;
    return count;
}

static Error *quote_as_identifier(Arena *arena, Bytes name, Bytes *result)
{
    TRY(check_result_size(arena, name.size + count_byte(name, '"') + 2));
    Buffer quoted = {.arena = arena};
    identifier_format(&quoted, bytes_to_text(arena, name));
    *result = buffer_bytes(&quoted);
    return NULL;
}

static Error *quote_as_literal(Arena *arena, Bytes text, Bytes *result)
{
    size_t backslashes = count_byte(text, '\\');
    TRY(check_result_size(arena, text.size + backslashes + count_byte(text, '\'') + 3));
    Buffer quoted = {.arena = arena};
    buffer_append_text(&quoted, backslashes > 0 ? "E'" : "'");
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\'' || text.data[i] == '\\')
            buffer_append_byte(&quoted, text.data[i]);
        buffer_append_byte(&quoted, text.data[i]);
    }
    buffer_append_byte(&quoted, '\'');
    *result = buffer_bytes(&quoted);
    return NULL;
}

LOCAL_KERNEL(quote_identifier)
{
    return quote_as_identifier(call->arena, ARGUMENT(0, strings), &RESULT(strings));
}

LOCAL_KERNEL(quote_value)
{
    if (!ARGUMENT(0, nulls))
        return quote_as_literal(call->arena, argument_cast_to_text(call, 0, row), &RESULT(strings));
    RESULT(strings) = bytes_of_text("NULL");
    return NULL;
}

/* One call of format, in one row. */
typedef struct Formatting {
    Arguments arguments;
    Bytes rest;
    size_t last_argument;
    Buffer result;
} Formatting;

/* %[argument$][-][width | *[width_argument$]]conversion. An argument of 0 is the next. */
typedef struct Specifier {
    size_t argument;
    bool pads_right;
    size_t width;
    bool takes_width;
    size_t width_argument;
    uint8_t conversion;
} Specifier;

static Error *bad_format(const Formatting *formatting, const char *message)
{
    return error_new(formatting->result.arena, SQLSTATE_INVALID_PARAMETER_VALUE, "%s", message);
}

static Error *read_number(Formatting *formatting, size_t *number)
{
    *number = digits_value(scan_digits(&formatting->rest));
    if (*number > INT32_MAX)
        return error_new(formatting->result.arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                         "number is out of range");
    return NULL;
}

/* Digits and a dollar sign, or else nothing. */
static Error *read_argument_number(Formatting *formatting, size_t *argument)
{
    Bytes after = formatting->rest;
    if (scan_digits(&after).size == 0 || !scan_byte(&after, '$'))
        return NULL;
    TRY(read_number(formatting, argument));
    formatting->rest = after;
    if (*argument == 0)
        return bad_format(formatting,
                          "format specifies argument 0, but arguments are numbered from 1");
    return NULL;
}

static Error *read_specifier(Formatting *formatting, Specifier *specifier)
{
    Bytes *rest = &formatting->rest;
    TRY(read_argument_number(formatting, &specifier->argument));
    while (scan_byte(rest, '-'))
        specifier->pads_right = true;
    specifier->takes_width = scan_byte(rest, '*');
    TRY(specifier->takes_width ? read_argument_number(formatting, &specifier->width_argument)
                               : read_number(formatting, &specifier->width));
    Bytes conversion = take_character(rest);
    if (conversion.size == 0)
        return bad_format(formatting, "unterminated format() type specifier");
    specifier->conversion = *conversion.data;
    if (specifier->conversion == 's' || specifier->conversion == 'I' ||
        specifier->conversion == 'L')
        return NULL;
    return error_new(formatting->result.arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "unrecognized format() type specifier \"%.*s\"", BYTES_ARGUMENTS(conversion));
}

static Error *take_argument(Formatting *formatting, size_t number, Value *text)
{
    formatting->last_argument = number > 0 ? number : formatting->last_argument + 1;
    if (formatting->last_argument >= arguments_count(&formatting->arguments))
        return bad_format(formatting, "too few arguments for format()");
    *text = argument_output(&formatting->arguments, formatting->last_argument);
    return NULL;
}

static Error *take_width(Formatting *formatting, Specifier *specifier)
{
    Arena *arena = formatting->result.arena;
    Value text = {0};
    int64_t width = 0;
    TRY(take_argument(formatting, specifier->width_argument, &text));
    if (!text.is_null)
        TRY(integer_parse(arena, TYPE_INTEGER, text.bytes, &width));
    if (width == INT32_MIN)
        return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "number is out of range");
    specifier->pads_right |= width < 0;
    specifier->width = (size_t)(width < 0 ? -width : width);
    return NULL;
}

static Error *convert_text(Arena *arena, uint8_t conversion, Value text, Bytes *result)
{
    *result = conversion == 'L' ? bytes_of_text("NULL") : text.bytes;
    if (conversion == 'I' && text.is_null)
        return error_new(arena, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
                         "null values cannot be formatted as an SQL identifier");
    if (conversion == 'I')
        return quote_as_identifier(arena, text.bytes, result);
    return conversion == 'L' && !text.is_null ? quote_as_literal(arena, text.bytes, result) : NULL;
}

static Error *apply_specifier(Formatting *formatting)
{
    Specifier specifier = {0};
    Value text = {0};
    Bytes converted = {0};
    TRY(read_specifier(formatting, &specifier));
    if (specifier.takes_width)
        TRY(take_width(formatting, &specifier));
    TRY(take_argument(formatting, specifier.argument, &text));
    TRY(convert_text(formatting->result.arena, specifier.conversion, text, &converted));

    size_t length = text_length(converted);
    size_t padding = specifier.width - MIN(length, specifier.width);
    TRY(result_append_spaces(&formatting->result, specifier.pads_right ? 0 : padding));
    TRY(result_append(&formatting->result, converted));
    return result_append_spaces(&formatting->result, specifier.pads_right ? padding : 0);
}

static Error *format_arguments(Arguments arguments)
{
    const KernelCall *call = arguments.call;
    uint32_t row = arguments.row;
    RESULT(nulls) = ARGUMENT(0, nulls);
    if (RESULT(nulls))
        return NULL;
    Formatting formatting = {arguments, ARGUMENT(0, strings), .result = {.arena = call->arena}};
    while (formatting.rest.size > 0) {
        if (scan_byte(&formatting.rest, '%') && !starts_with_byte(formatting.rest, '%'))
            TRY(apply_specifier(&formatting));
        else
            TRY(result_append(&formatting.result, take_character(&formatting.rest)));
    }
    RESULT(strings) = buffer_bytes(&formatting.result);
    return NULL;
}

LOCAL_KERNEL(format_values)
{
    return format_arguments(plain_arguments(call, row));
}

LOCAL_KERNEL(format_elements)
{
    return format_arguments(spread_arguments(call, row));
}

#define OF_ELEMENTS .volatility = STABLE, .is_internal = true
#define OF_ANY_VALUES .volatility = STABLE, .takes_nulls = true, .is_variadic = true

static const Function functions[] = {
    UNARY("concat", ANY, TEXT, join, OF_ANY_VALUES),
    UNARY("concat_variadic", ANYARRAY, TEXT, join_elements, OF_ELEMENTS),
    BINARY("concat_ws", TEXT, ANY, TEXT, join_with_separator, OF_ANY_VALUES),
    BINARY("concat_ws_variadic", TEXT, ANYARRAY, TEXT, join_elements, OF_ELEMENTS),
    UNARY("format", TEXT, TEXT, format_values),
    BINARY("format", TEXT, ANY, TEXT, format_values, OF_ANY_VALUES),
    BINARY("format_variadic", TEXT, ANYARRAY, TEXT, format_elements, OF_ELEMENTS,
           .takes_nulls = true),
    UNARY("quote_ident", TEXT, TEXT, quote_identifier),
    UNARY("quote_literal", TEXT, TEXT, quote_value),
    UNARY("quote_literal", ANYELEMENT, TEXT, quote_value, .volatility = STABLE),
    UNARY("quote_nullable", TEXT, TEXT, quote_value, .takes_nulls = true),
    UNARY("quote_nullable", ANYELEMENT, TEXT, quote_value, .volatility = STABLE,
          .takes_nulls = true),
};

const FunctionFamily compose_family = {functions, COUNT_OF(functions)};
