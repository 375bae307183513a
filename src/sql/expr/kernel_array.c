/* Making arrays and taking them apart (EXPR-60 to EXPR-63). */
#include "sql/expr/kernel_array.h"

#include <string.h>

#include "sql/expr/set_function.h"

static Value argument_value(const KernelCall *call, size_t position, uint32_t row)
{
    return operand_get(&call->arguments[position], row);
}

/* A null counts as an empty array. */
static Bytes array_argument(const KernelCall *call, size_t position, uint32_t row)
{
    return ARGUMENT(position, nulls) ? (Bytes){0} : ARGUMENT(position, strings);
}

static int64_t length_of(Bytes array)
{
    return (int64_t)array_count(array);
}

/* Those elements that exist, of subscripts `first` to `last`. */
static Error *append_range(ArrayBuilder *builder, Bytes array, int64_t first, int64_t last)
{
    first = MAX(first, 1);
    last = MIN(last, length_of(array));
    if (first > last)
        return NULL;
    return array_builder_append_slice(builder, array, (size_t)first - 1,
                                      (size_t)(last - first + 1));
}

static Error *store_range(const KernelCall *call, uint32_t row, int64_t first, int64_t last)
{
    ArrayBuilder builder = result_builder(call);
    TRY(append_range(&builder, ARGUMENT(0, strings), first, last));
    RESULT(strings) = array_builder_finish(&builder);
    return NULL;
}

KERNEL(construct_array)
{
    ArrayBuilder builder = result_builder(call);
    for (size_t i = 0; i < call->argument_count; i++)
        TRY(array_builder_append(&builder, argument_value(call, i, row)));
    RESULT(strings) = array_builder_finish(&builder);
    return NULL;
}

KERNEL(take_element)
{
    Bytes array = ARGUMENT(0, strings);
    int64_t subscript = ARGUMENT(1, integers) + missing_start(call);
    bool exists = subscript >= 1 && subscript <= length_of(array);
    set_result(call, row,
               exists ? array_get(element_type_of(call, 0), array, (size_t)subscript - 1)
                      : NULL_VALUE);
    return NULL;
}

KERNEL(take_slice)
{
    return store_range(call, row, ARGUMENT(1, integers) + missing_start(call),
                       ARGUMENT(2, integers) + missing_start(call));
}

KERNEL(trim_array)
{
    int64_t length = length_of(ARGUMENT(0, strings));
    int64_t count = ARGUMENT(1, integers);
    if (count < 0 || count > length)
        return error_new(call->arena, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
                         "number of elements to trim must be between 0 and %d", (int)length);
    return store_range(call, row, 1, length - count);
}

/* Replaces elements from subscript `first` on, and fills any gap before them with nulls. */
static Error *store_spliced(const KernelCall *call, uint32_t row, int64_t first, Bytes source,
                            int64_t count)
{
    Bytes array = array_argument(call, 0, row);
    if (first < 1 || (first > 1 && array.size == 0))
        return array_refuse_lower_bound(call->arena);
    ArrayBuilder builder = result_builder(call);
    TRY(append_range(&builder, array, 1, first - 1));
    TRY(array_builder_repeat(&builder, NULL_VALUE, (size_t)MAX(first - 1 - length_of(array), 0)));
    TRY(append_range(&builder, source, 1, count));
    TRY(append_range(&builder, array, first + count, INT64_MAX));
    RESULT(strings) = array_builder_finish(&builder);
    return NULL;
}

static Error *null_not_allowed(Arena *arena, const char *message)
{
    return error_new(arena, SQLSTATE_NULL_VALUE_NOT_ALLOWED, "%s", message);
}

KERNEL(store_element)
{
    if (ARGUMENT(1, nulls))
        return null_not_allowed(call->arena, "array subscript in assignment must not be null");
    ArrayBuilder source = result_builder(call);
    TRY(array_builder_append(&source, argument_value(call, 2, row)));
    return store_spliced(call, row, ARGUMENT(1, integers), array_builder_finish(&source), 1);
}

/* An upper bound of SLICE_TO_THE_END was left out. */
KERNEL(store_slice)
{
    if (ARGUMENT(1, nulls) || ARGUMENT(2, nulls))
        return null_not_allowed(call->arena, "array subscript in assignment must not be null");
    if (ARGUMENT(3, nulls)) {
        RESULT(strings) = array_argument(call, 0, row);
        return NULL;
    }
    int64_t length = length_of(array_argument(call, 0, row));
    int64_t first = ARGUMENT(1, integers) == SLICE_FROM_THE_START ? 1 : ARGUMENT(1, integers);
    int64_t last = ARGUMENT(2, integers) == SLICE_TO_THE_END ? length : ARGUMENT(2, integers);
    const char *problem = NULL;
    if (length == 0 && (first != ARGUMENT(1, integers) || last != ARGUMENT(2, integers)))
        problem = "array slice subscript must provide both boundaries";
    else if (length == 0 && last == first - 1)
        return NULL;
    else if (last < first)
        problem = "upper bound cannot be less than lower bound";
    else if (last - first + 1 > length_of(ARGUMENT(3, strings)))
        problem = "source array too small";
    if (problem)
        return error_new(call->arena, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "%s", problem);
    return store_spliced(call, row, first, ARGUMENT(3, strings), last - first + 1);
}

/* Either argument may be an element. The result is null only if both are null arrays. */
KERNEL(join_arrays)
{
    ArrayBuilder builder = result_builder(call);
    RESULT(nulls) = true;
    for (size_t i = 0; i < 2; i++) {
        bool is_array = type_is_array(argument_type(call, i));
        RESULT(nulls) &= is_array && ARGUMENT(i, nulls);
        TRY(is_array ? append_range(&builder, array_argument(call, i, row), 1, INT64_MAX)
                     : array_builder_append(&builder, argument_value(call, i, row)));
    }
    RESULT(strings) = array_builder_finish(&builder);
    return NULL;
}

/* The one number in a list of lengths or of lower bounds. */
static Error *read_dimension(Arena *arena, Bytes list, int64_t *number)
{
    for (size_t i = 0; i < array_count(list); i++) {
        Value item = array_get(TYPE_INTEGER, list, i);
        if (item.is_null)
            return null_not_allowed(arena, "dimension values cannot be null");
        *number = item.integer;
    }
    return array_count(list) > 1 ? array_refuse_dimensions(arena) : NULL;
}

KERNEL(fill_array)
{
    size_t last = call->argument_count - 1;
    if (ARGUMENT(1, nulls) || ARGUMENT(last, nulls))
        return null_not_allowed(call->arena, "dimension array or low bound array cannot be null");
    if (array_count(ARGUMENT(1, strings)) != array_count(ARGUMENT(last, strings)))
        return error_new(call->arena, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
                         "wrong number of array subscripts");
    int64_t length = 0;
    int64_t lower_bound = 1;
    TRY(read_dimension(call->arena, ARGUMENT(1, strings), &length));
    if (last == 2)
        TRY(read_dimension(call->arena, ARGUMENT(2, strings), &lower_bound));
    if (length > 0 && lower_bound != 1)
        return array_refuse_lower_bound(call->arena);

    ArrayBuilder builder = result_builder(call);
    TRY(array_builder_repeat(&builder, argument_value(call, 0, row), (size_t)length));
    RESULT(strings) = array_builder_finish(&builder);
    return NULL;
}

KERNEL(count_elements)
{
    RESULT(integers) = length_of(ARGUMENT(0, strings));
    return NULL;
}

/* An empty array has no dimension at all, but an empty vector has one. */
static bool lacks_dimension(const KernelCall *call, uint32_t row)
{
    return (ARGUMENT(0, strings).size == 0 && !type_is_vector(argument_type(call, 0))) ||
           (call->argument_count > 1 && ARGUMENT(1, integers) != 1);
}

KERNEL(lower_bound_of_array)
{
    RESULT(nulls) = lacks_dimension(call, row);
    RESULT(integers) = 1 - missing_start(call);
    return NULL;
}

KERNEL(length_of_array)
{
    RESULT(nulls) = lacks_dimension(call, row);
    RESULT(integers) = length_of(ARGUMENT(0, strings));
    return NULL;
}

KERNEL(upper_bound_of_array)
{
    TRY(length_of_array_row(call, row));
    RESULT(integers) -= missing_start(call);
    return NULL;
}

KERNEL(count_dimensions)
{
    RESULT(nulls) = lacks_dimension(call, row);
    RESULT(integers) = 1;
    return NULL;
}

KERNEL(describe_dimensions)
{
    RESULT(nulls) = lacks_dimension(call, row);
    int first = 1 - missing_start(call);
    int last = first + (int)array_count(ARGUMENT(0, strings)) - 1;
    RESULT(strings) = bytes_of_text(arena_format(call->arena, "[%d:%d]", first, last));
    return NULL;
}

/* A null element is left out, unless there is a text to stand for it. */
KERNEL(join_into_text)
{
    RESULT(nulls) = ARGUMENT(0, nulls) || ARGUMENT(1, nulls);
    if (RESULT(nulls))
        return NULL;
    bool shows_nulls = call->argument_count > 2 && !ARGUMENT(2, nulls);
    TypeId type = element_type_of(call, 0);
    Buffer text = {.arena = call->arena};
    Bytes separator = {0};
    for (size_t i = 0; i < array_count(ARGUMENT(0, strings)); i++) {
        Value element = array_get(type, ARGUMENT(0, strings), i);
        if (element.is_null && !shows_nulls)
            continue;
        buffer_append(&text, separator);
        separator = ARGUMENT(1, strings);
        if (element.is_null)
            buffer_append(&text, ARGUMENT(2, strings));
        else
            value_output(&text, &call->context->conventions, type, &element);
        if (text.size > VALUE_MAX_BYTES)
            return error_new(call->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                             "the result of array_to_string is longer than %d bytes",
                             VALUE_MAX_BYTES);
    }
    RESULT(strings) = buffer_bytes(&text);
    return NULL;
}

/* A null separator splits into characters, and an empty one does not split. */
static size_t field_size(Bytes text, Value separator)
{
    if (separator.is_null)
        return text_offset(text, 1);
    if (separator.bytes.size == 0)
        return text.size;
    const uint8_t *found = memmem(text.data, text.size, separator.bytes.data, separator.bytes.size);
    return found ? (size_t)(found - text.data) : text.size;
}

/* The field at `*offset`, which then moves to the next one, or past the text's end. */
static Value take_field(Bytes text, Value separator, Value null_text, size_t *offset)
{
    Bytes rest = {text.data + *offset, text.size - *offset};
    Value field = {.bytes = {rest.data, field_size(rest, separator)}};
    field.is_null = !null_text.is_null && bytes_equal(field.bytes, null_text.bytes);
    *offset += field.bytes.size;
    *offset += *offset == text.size ? 1 : separator.is_null ? 0 : separator.bytes.size;
    return field;
}

Error *step_fields(const Evaluator *evaluator, Generator *generator, Value *value)
{
    (void)evaluator;
    const Value *arguments = generator->arguments;
    Bytes text = arguments[0].is_null ? (Bytes){0} : arguments[0].bytes;
    Value null_text =
        generator->function->signature.parameter_count > 2 ? arguments[2] : NULL_VALUE;
    size_t offset = generator->count > 0 ? (size_t)generator->previous : 0;
    generator->has_ended = text.size == 0 || offset > text.size;
    if (!generator->has_ended)
        *value = take_field(text, arguments[1], null_text, &offset);
    generator->previous = (int64_t)offset;
    return NULL;
}

KERNEL(split_into_array)
{
    RESULT(nulls) = ARGUMENT(0, nulls);
    Bytes text = ARGUMENT(0, strings);
    if (RESULT(nulls) || text.size == 0)
        return NULL;
    Value separator = argument_value(call, 1, row);
    Value null_text = call->argument_count > 2 ? argument_value(call, 2, row) : NULL_VALUE;
    ArrayBuilder builder = result_builder(call);
    for (size_t offset = 0; offset <= text.size;)
        TRY(array_builder_append(&builder, take_field(text, separator, null_text, &offset)));
    RESULT(strings) = array_builder_finish(&builder);
    return NULL;
}
