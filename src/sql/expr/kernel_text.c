/* Functions on text (EXPR-26, EXPR-27) and LIKE (EXPR-28). */
#include "sql/expr/kernel.h"

static Bytes without_prefix(Bytes text, size_t size)
{
    return size == 0 ? text : (Bytes){text.data + size, text.size - size};
}

KERNEL(length_of_text)
{
    Bytes text = ARGUMENT(0, strings);
    bool is_padded = call->arguments[0].vector.type == TYPE_CHAR;
    RESULT(integers) = (int64_t)text_length(is_padded ? text_unpadded(text) : text);
    return NULL;
}

/* The C locale gives case to ASCII letters only. */
static Bytes change_case(Arena *arena, Bytes text, uint8_t from_a, uint8_t to_a)
{
    uint8_t *changed = arena_copy(arena, text.data, text.size);
    for (size_t i = 0; i < text.size; i++) {
        if (changed[i] >= from_a && changed[i] <= from_a + ('z' - 'a'))
            changed[i] += to_a - from_a;
    }
    return (Bytes){changed, text.size};
}

KERNEL(upper_of_text)
{
    RESULT(strings) = change_case(call->arena, ARGUMENT(0, strings), 'a', 'A');
    return NULL;
}

KERNEL(lower_of_text)
{
    RESULT(strings) = change_case(call->arena, ARGUMENT(0, strings), 'A', 'a');
    return NULL;
}

/* Positions before the first character use up the length too. */
KERNEL(substring_by_position)
{
    Bytes text = ARGUMENT(0, strings);
    int64_t start = ARGUMENT(1, integers);
    int64_t first = MAX(start, 1);
    text = without_prefix(text, text_offset(text, (size_t)(first - 1)));
    if (call->argument_count > 2) {
        int64_t length = ARGUMENT(2, integers);
        if (length < 0)
            return error_new(call->arena, SQLSTATE_SUBSTRING_ERROR,
                             "negative substring length not allowed");
        text.size = text_offset(text, (size_t)MAX(start + length - first, 0));
    }
    RESULT(strings) = text;
    return NULL;
}

/* In the table so that substring('a1', '1') is refused, and not taken for a position. */
Error *substring_by_pattern(const KernelCall *call)
{
    return error_unsupported(call->arena, "substring with a regular expression");
}

static Bytes argument_as_text(const KernelCall *call, size_t position, uint32_t row)
{
    const Operand *argument = &call->arguments[position];
    if (call->type.id == TYPE_BYTEA)
        return ARGUMENT(position, strings);
    return cast_to_text(call, argument->vector.type, operand_get(argument, row));
}

KERNEL(concatenate)
{
    Bytes left = argument_as_text(call, 0, row);
    Bytes right = argument_as_text(call, 1, row);
    size_t size = left.size + right.size;
    if (size > VALUE_MAX_BYTES)
        return error_new(call->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the result of || is longer than %d bytes", VALUE_MAX_BYTES);

    RESULT(strings) = bytes_join(call->arena, left, right);
    return NULL;
}

static Bytes without_first_character(Bytes text)
{
    size_t size = 1;
    while (size < text.size && (text.data[size] & 0xc0) == 0x80)
        size++;
    return without_prefix(text, size);
}

static bool starts_with(Bytes text, uint8_t byte)
{
    return text.size > 0 && text.data[0] == byte;
}

/* What is left to match. */
typedef struct Match {
    Bytes text;
    Bytes pattern;
} Match;

/* Takes a _ or a literal byte from the pattern, if the text, which is not empty, starts with it. */
static bool match_step(Match *match)
{
    if (starts_with(match->pattern, '_')) {
        *match = (Match){without_first_character(match->text), without_prefix(match->pattern, 1)};
        return true;
    }
    Bytes literal = without_prefix(match->pattern, starts_with(match->pattern, '\\'));
    if (!starts_with(literal, match->text.data[0]))
        return false;
    *match = (Match){without_prefix(match->text, 1), without_prefix(literal, 1)};
    return true;
}

/*
 * On a mismatch only the latest % takes one more character: whatever an earlier one could gain by
 * taking more, the latest can too. So the time is at most the product of the two lengths.
 */
static Error *like(Arena *arena, Match match, int64_t *is_match)
{
    Match retry = {0};
    while (match.text.size > 0) {
        if (match.pattern.size == 1 && starts_with(match.pattern, '\\'))
            return error_new(arena, SQLSTATE_INVALID_ESCAPE_SEQUENCE,
                             "LIKE pattern must not end with escape character");
        if (starts_with(match.pattern, '%')) {
            match.pattern = without_prefix(match.pattern, 1);
            retry = match;
        } else if (!match_step(&match)) {
            if (retry.text.size == 0)
                break;
            retry.text = without_first_character(retry.text);
            match = retry;
        }
    }
    while (starts_with(match.pattern, '%'))
        match.pattern = without_prefix(match.pattern, 1);
    *is_match = match.text.size == 0 && match.pattern.size == 0;
    return NULL;
}

KERNEL(match_like)
{
    return like(call->arena, (Match){ARGUMENT(0, strings), ARGUMENT(1, strings)},
                &RESULT(integers));
}

KERNEL(match_not_like)
{
    TRY(match_like_row(call, row));
    RESULT(integers) = !RESULT(integers);
    return NULL;
}

/* Rewrites a pattern that has its own ESCAPE character, or none, to use the backslash. */
KERNEL(convert_like_escape)
{
    Bytes pattern = ARGUMENT(0, strings);
    Bytes escape = ARGUMENT(1, strings);
    if (text_length(escape) > 1)
        return error_new(call->arena, SQLSTATE_INVALID_ESCAPE_SEQUENCE, "invalid escape string");

    Buffer converted = {.arena = call->arena};
    bool follows_escape = false;
    while (pattern.size > 0) {
        bool is_escape = !follows_escape && escape.size > 0 && bytes_start_with(pattern, escape);
        if (is_escape || (!follows_escape && starts_with(pattern, '\\')))
            buffer_append_byte(&converted, '\\');
        if (!is_escape)
            buffer_append_byte(&converted, pattern.data[0]);
        pattern = without_prefix(pattern, is_escape ? escape.size : 1);
        follows_escape = is_escape;
    }
    RESULT(strings) = buffer_bytes(&converted);
    return NULL;
}
