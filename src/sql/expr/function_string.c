/* Measuring, cutting and rearranging text and bytea (FUNC-3 to FUNC-7). */
#include "sql/expr/function_table.h"
#include "sql/expr/strings.h"
#include "sql/types/scan.h"

LOCAL_KERNEL(count_units)
{
    RESULT(integers) = (int64_t)string_length(argument_type(call, 0), ARGUMENT(0, strings));
    return NULL;
}

LOCAL_KERNEL(count_bytes)
{
    RESULT(integers) = (int64_t)ARGUMENT(0, strings).size;
    return NULL;
}

LOCAL_KERNEL(count_bits)
{
    RESULT(integers) = 8 * (int64_t)ARGUMENT(0, strings).size;
    return NULL;
}

LOCAL_KERNEL(to_upper_case)
{
    RESULT(strings) = text_in_upper_case(call->arena, ARGUMENT(0, strings));
    return NULL;
}

LOCAL_KERNEL(to_lower_case)
{
    RESULT(strings) = text_in_lower_case(call->arena, ARGUMENT(0, strings));
    return NULL;
}

LOCAL_KERNEL(capitalize_words)
{
    Bytes text = ARGUMENT(0, strings);
    uint8_t *changed = arena_allocate_uninitialized(call->arena, text.size);
    bool is_in_word = false;
    for (size_t i = 0; i < text.size; i++) {
        changed[i] = is_in_word ? lower_case(text.data[i]) : upper_case(text.data[i]);
        is_in_word = is_letter(text.data[i]) || is_digit(text.data[i]);
    }
    RESULT(strings) = (Bytes){changed, text.size};
    return NULL;
}

/* A count below zero is none. */
static Bytes first_units(TypeId type, Bytes string, int64_t count)
{
    return bytes_before(string, string_offset(type, string, (size_t)MAX(count, 0)));
}

static Bytes without_first_units(TypeId type, Bytes string, int64_t count)
{
    return bytes_from(string, first_units(type, string, count).size);
}

static Error *negative_length(Arena *arena)
{
    return error_new(arena, SQLSTATE_SUBSTRING_ERROR, "negative substring length not allowed");
}

/* Positions before the first use up the length too. */
LOCAL_KERNEL(cut_substring)
{
    int64_t start = ARGUMENT(1, integers);
    RESULT(strings) = without_first_units(call->type.id, ARGUMENT(0, strings), start - 1);
    if (call->argument_count == 2)
        return NULL;
    int64_t length = ARGUMENT(2, integers);
    if (length < 0)
        return negative_length(call->arena);
    RESULT(strings) = first_units(call->type.id, RESULT(strings), length + MIN(start - 1, 0));
    return NULL;
}

LOCAL_KERNEL(cut_left)
{
    Bytes text = ARGUMENT(0, strings);
    int64_t count = ARGUMENT(1, integers);
    RESULT(strings) =
        first_units(TYPE_TEXT, text, count < 0 ? (int64_t)text_length(text) + count : count);
    return NULL;
}

LOCAL_KERNEL(cut_right)
{
    Bytes text = ARGUMENT(0, strings);
    int64_t count = ARGUMENT(1, integers);
    RESULT(strings) = without_first_units(TYPE_TEXT, text,
                                          count < 0 ? -count : (int64_t)text_length(text) - count);
    return NULL;
}

LOCAL_KERNEL(find_position)
{
    Bytes string = ARGUMENT(0, strings);
    size_t offset = 0;
    if (bytes_find(string, ARGUMENT(1, strings), &offset))
        RESULT(integers) =
            1 + (int64_t)string_length(argument_type(call, 0), bytes_before(string, offset));
    return NULL;
}

LOCAL_KERNEL(test_prefix)
{
    RESULT(integers) = bytes_start_with(ARGUMENT(0, strings), ARGUMENT(1, strings));
    return NULL;
}

LOCAL_KERNEL(overlay)
{
    TypeId type = call->type.id;
    Bytes string = ARGUMENT(0, strings);
    Bytes inserted = ARGUMENT(1, strings);
    int64_t start = ARGUMENT(2, integers);
    int64_t length = optional_integer(call, 3, row, (int64_t)string_length(type, inserted));
    if (start <= 0)
        return negative_length(call->arena);
    if (!integer_fits(TYPE_INTEGER, start + length))
        return integer_out_of_range(call->arena, TYPE_INTEGER);

    Buffer result = {.arena = call->arena};
    TRY(result_append(&result, first_units(type, string, start - 1)));
    TRY(result_append(&result, inserted));
    TRY(result_append(&result, without_first_units(type, string, start + length - 1)));
    RESULT(strings) = buffer_bytes(&result);
    return NULL;
}

static Bytes trim_start(TypeId type, Bytes string, const UnitSet *unwanted)
{
    size_t offset = 0;
    Bytes rest = string;
    while (rest.size > 0 && unit_set_find(unwanted, take_unit(type, &rest), &offset))
        string = rest;
    return string;
}

static Bytes trim_end(TypeId type, Bytes string, const UnitSet *unwanted)
{
    size_t offset = 0;
    while (string.size > 0) {
        size_t last = string.size - 1;
        while (type != TYPE_BYTEA && continues_character(string.data[last]))
            last--;
        if (!unit_set_find(unwanted, bytes_from(string, last), &offset))
            break;
        string.size = last;
    }
    return string;
}

static UnitSet units_to_trim(const KernelCall *call, uint32_t row)
{
    return unit_set_create(call->arena, call->type.id, optional_string(call, 1, row, " "));
}

LOCAL_KERNEL(trim_left)
{
    UnitSet unwanted = units_to_trim(call, row);
    RESULT(strings) = trim_start(call->type.id, ARGUMENT(0, strings), &unwanted);
    return NULL;
}

LOCAL_KERNEL(trim_right)
{
    UnitSet unwanted = units_to_trim(call, row);
    RESULT(strings) = trim_end(call->type.id, ARGUMENT(0, strings), &unwanted);
    return NULL;
}

LOCAL_KERNEL(trim_both)
{
    UnitSet unwanted = units_to_trim(call, row);
    Bytes string = trim_start(call->type.id, ARGUMENT(0, strings), &unwanted);
    RESULT(strings) = trim_end(call->type.id, string, &unwanted);
    return NULL;
}

static Error *append_repeated(Buffer *result, Bytes text, uint64_t count)
{
    TRY(check_result_size(result->arena, result->size + text.size * count));
    for (uint64_t i = 0; i < count && text.size > 0; i++)
        buffer_append(result, text);
    return NULL;
}

LOCAL_KERNEL(repeat)
{
    Buffer result = {.arena = call->arena};
    TRY(append_repeated(&result, ARGUMENT(0, strings), (uint64_t)MAX(ARGUMENT(1, integers), 0)));
    RESULT(strings) = buffer_bytes(&result);
    return NULL;
}

static Error *pad(const KernelCall *call, uint32_t row, bool is_on_left)
{
    int64_t length = MAX(ARGUMENT(1, integers), 0);
    Bytes text = first_units(TYPE_TEXT, ARGUMENT(0, strings), length);
    Bytes fill = optional_string(call, 2, row, " ");
    size_t missing = (size_t)length - text_length(text);
    size_t fill_length = MAX(text_length(fill), 1);

    Buffer result = {.arena = call->arena};
    TRY(result_append(&result, is_on_left ? (Bytes){0} : text));
    TRY(append_repeated(&result, fill, missing / fill_length));
    TRY(result_append(&result, first_units(TYPE_TEXT, fill, (int64_t)(missing % fill_length))));
    TRY(result_append(&result, is_on_left ? text : (Bytes){0}));
    RESULT(strings) = buffer_bytes(&result);
    return NULL;
}

LOCAL_KERNEL(pad_left)
{
    return pad(call, row, true);
}

LOCAL_KERNEL(pad_right)
{
    return pad(call, row, false);
}

/* Takes the text up to the next delimiter, and that. Without one, takes nothing. */
static bool take_field(Bytes *text, Bytes delimiter, Bytes *field)
{
    size_t offset = 0;
    if (delimiter.size == 0 || !bytes_find(*text, delimiter, &offset))
        return false;
    *field = bytes_before(*text, offset);
    *text = bytes_from(*text, offset + delimiter.size);
    return true;
}

static uint64_t count_delimiters(Bytes text, Bytes delimiter)
{
    uint64_t count = 0;
    for (Bytes field; take_field(&text, delimiter, &field);)
        count++;
    return count;
}

LOCAL_KERNEL(replace)
{
    Bytes text = ARGUMENT(0, strings);
    Bytes from = ARGUMENT(1, strings);
    Bytes to = ARGUMENT(2, strings);
    if (to.size > from.size)
        TRY(check_result_size(call->arena,
                              text.size + count_delimiters(text, from) * (to.size - from.size)));
    Buffer result = {.arena = call->arena};
    for (Bytes field; take_field(&text, from, &field);) {
        buffer_append(&result, field);
        buffer_append(&result, to);
    }
    buffer_append(&result, text);
    RESULT(strings) = buffer_bytes(&result);
    return NULL;
}

LOCAL_KERNEL(split_part)
{
    Bytes text = ARGUMENT(0, strings);
    Bytes delimiter = ARGUMENT(1, strings);
    int64_t number = ARGUMENT(2, integers);
    if (number == 0)
        return error_new(call->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "field position must not be zero");
    if (number < 0)
        number += (int64_t)count_delimiters(text, delimiter) + 2;
    Bytes field = {0};
    while (number > 1 && take_field(&text, delimiter, &field))
        number--;
    if (number == 1)
        RESULT(strings) = take_field(&text, delimiter, &field) ? field : text;
    return NULL;
}

/* For the offset of each character of `from`, the offset of its partner in `to`, or that's end. */
static const uint32_t *pair_characters(Arena *arena, Bytes from, Bytes to)
{
    uint32_t *partners = NEW_ARRAY(arena, uint32_t, from.size);
    Bytes unpaired = to;
    for (size_t i = 0; i < from.size; i++) {
        partners[i] = (uint32_t)(to.size - unpaired.size);
        if (!continues_character(from.data[i]))
            take_character(&unpaired);
    }
    return partners;
}

LOCAL_KERNEL(translate)
{
    UnitSet from = unit_set_create(call->arena, TYPE_TEXT, ARGUMENT(1, strings));
    Bytes to = ARGUMENT(2, strings);
    const uint32_t *partners = pair_characters(call->arena, from.string, to);
    Buffer result = {.arena = call->arena};
    for (Bytes text = ARGUMENT(0, strings); text.size > 0;) {
        Bytes character = take_character(&text);
        size_t offset = 0;
        if (unit_set_find(&from, character, &offset))
            character = first_units(TYPE_TEXT, bytes_from(to, partners[offset]), 1);
        TRY(result_append(&result, character));
    }
    RESULT(strings) = buffer_bytes(&result);
    return NULL;
}

LOCAL_KERNEL(reverse)
{
    Bytes text = ARGUMENT(0, strings);
    uint8_t *reversed = arena_allocate_uninitialized(call->arena, text.size);
    RESULT(strings) = (Bytes){reversed, text.size};
    while (text.size > 0) {
        Bytes character = take_character(&text);
        for (size_t i = 0; i < character.size; i++)
            reversed[text.size + i] = character.data[i];
    }
    return NULL;
}

/* clang-format off */

#define LENGTH(name, kernel) \
    UNARY(name, TEXT, INTEGER, kernel), \
    UNARY(name, CHAR, INTEGER, kernel)

#define OVERLAY(type) \
    TERNARY("overlay", type, type, INTEGER, type, overlay), \
    SIGNATURE("overlay", type, overlay, TYPE_##type, TYPE_##type, TYPE_INTEGER, TYPE_INTEGER)

#define PAD(name, kernel) \
    BINARY(name, TEXT, INTEGER, TEXT, kernel), \
    TERNARY(name, TEXT, INTEGER, TEXT, TEXT, kernel)

#define SUBSTRING(name, type) \
    BINARY(name, type, INTEGER, type, cut_substring), \
    TERNARY(name, type, INTEGER, INTEGER, type, cut_substring)

#define TRIM(name, kernel) \
    UNARY(name, TEXT, TEXT, kernel), \
    BINARY(name, TEXT, TEXT, TEXT, kernel), \
    BINARY(name, BYTEA, BYTEA, BYTEA, kernel)

static const Function functions[] = {
    BINARY("^@", TEXT, TEXT, BOOLEAN, test_prefix),
    UNARY("bit_length", TEXT, INTEGER, count_bits),
    UNARY("bit_length", BYTEA, INTEGER, count_bits),
    TRIM("btrim", trim_both),
    LENGTH("char_length", count_units),
    LENGTH("character_length", count_units),
    UNARY("initcap", TEXT, TEXT, capitalize_words),
    BINARY("left", TEXT, INTEGER, TEXT, cut_left),
    LENGTH("length", count_units),
    UNARY("length", BYTEA, INTEGER, count_units),
    UNARY("lower", TEXT, TEXT, to_lower_case),
    PAD("lpad", pad_left),
    TRIM("ltrim", trim_left),
    LENGTH("octet_length", count_bytes),
    UNARY("octet_length", BYTEA, INTEGER, count_bytes),
    OVERLAY(TEXT),
    OVERLAY(BYTEA),
    BINARY("position", TEXT, TEXT, INTEGER, find_position),
    BINARY("position", BYTEA, BYTEA, INTEGER, find_position),
    BINARY("repeat", TEXT, INTEGER, TEXT, repeat),
    TERNARY("replace", TEXT, TEXT, TEXT, TEXT, replace),
    UNARY("reverse", TEXT, TEXT, reverse),
    BINARY("right", TEXT, INTEGER, TEXT, cut_right),
    PAD("rpad", pad_right),
    TRIM("rtrim", trim_right),
    TERNARY("split_part", TEXT, TEXT, INTEGER, TEXT, split_part),
    BINARY("starts_with", TEXT, TEXT, BOOLEAN, test_prefix),
    BINARY("strpos", TEXT, TEXT, INTEGER, find_position),
    SUBSTRING("substr", TEXT),
    SUBSTRING("substr", BYTEA),
    SUBSTRING("substring", TEXT),
    SUBSTRING("substring", BYTEA),
    TERNARY("translate", TEXT, TEXT, TEXT, TEXT, translate),
    UNARY("upper", TEXT, TEXT, to_upper_case),
};

/* clang-format on */

const FunctionFamily string_family = {functions, COUNT_OF(functions)};
