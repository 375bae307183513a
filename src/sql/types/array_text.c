/* The braces, quotes and commas of an array's text form. */
#include <string.h>

#include "sql/types/array.h"
#include "sql/types/scan.h"

static bool is_special(uint8_t byte)
{
    return byte != 0 && strchr("{},\"", byte);
}

/* Moves one byte to the item, or the one after it if it is a backslash. */
static bool take_item_byte(Bytes *text, Buffer *items)
{
    scan_byte(text, '\\');
    if (text->size == 0)
        return false;
    buffer_append_byte(items, *text->data);
    *text = (Bytes){text->data + 1, text->size - 1};
    return true;
}

static bool scan_quoted_item(Bytes *text, Buffer *items)
{
    while (!scan_byte(text, '"')) {
        if (!take_item_byte(text, items))
            return false;
    }
    return true;
}

/* White space at its end is no part of it, unless that is escaped. */
static bool scan_bare_item(Bytes *text, Buffer *items, bool *is_null)
{
    Bytes written = {text->data, 0};
    size_t end = items->size;
    while (text->size > 0 && !is_special(*text->data)) {
        bool is_blank = is_space(*text->data);
        if (!take_item_byte(text, items))
            return false;
        if (!is_blank) {
            end = items->size;
            written.size = (size_t)(text->data - written.data);
        }
    }
    items->size = end;
    *is_null = word_is(written, "null");
    return written.size > 0;
}

/* What follows the opening brace. */
static bool scan_items(Arena *arena, Bytes *text, BytesList *items)
{
    scan_spaces(text);
    if (scan_byte(text, '}'))
        return true;

    /* With room for them all, the items never move. */
    Buffer room = {.arena = arena};
    buffer_extend(&room, text->size + 1);
    room.size = 0;
    do {
        scan_spaces(text);
        size_t start = room.size;
        bool is_null = false;
        if (scan_byte(text, '"') ? !scan_quoted_item(text, &room)
                                 : !scan_bare_item(text, &room, &is_null))
            return false;
        APPEND(arena, items, {is_null ? NULL : room.data + start, room.size - start});
        scan_spaces(text);
    } while (scan_byte(text, ','));
    return scan_byte(text, '}');
}

static bool scan_bound(Bytes *text, int64_t *bound)
{
    bool negative = scan_minus(text);
    Bytes digits = scan_digits(text);
    int64_t magnitude = (int64_t)MIN(digits_value(digits), INT32_MAX);
    *bound = negative ? -magnitude : magnitude;
    return digits.size > 0;
}

/* What follows the opening bracket of [1:3] or [3]. */
static bool scan_bounds(Bytes *text, int64_t *lower, int64_t *upper)
{
    if (!scan_bound(text, upper))
        return false;
    if (scan_byte(text, ':')) {
        *lower = *upper;
        if (!scan_bound(text, upper))
            return false;
    }
    bool is_closed = scan_byte(text, ']');
    scan_spaces(text);
    return is_closed;
}

static Error *malformed(Arena *arena, Bytes text)
{
    return error_new(arena, SQLSTATE_INVALID_TEXT_REPRESENTATION,
                     "malformed array literal: \"%.*s\"", BYTES_ARGUMENTS(text));
}

static bool goes_on_with(Bytes text, char byte)
{
    scan_spaces(&text);
    return scan_byte(&text, byte);
}

Error *array_split_text(Arena *arena, Bytes text, BytesList *items)
{
    Bytes rest = input_trimmed(text);
    int64_t lower = 1;
    int64_t upper = 1;
    bool has_bounds = scan_byte(&rest, '[');
    if (has_bounds && !scan_bounds(&rest, &lower, &upper))
        return malformed(arena, text);
    if (upper < lower)
        return error_new(arena, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
                         "upper bound cannot be less than lower bound");
    if (has_bounds && goes_on_with(rest, '['))
        return array_refuse_dimensions(arena);
    if (has_bounds && !scan_byte(&rest, '='))
        return malformed(arena, text);

    scan_spaces(&rest);
    if (!scan_byte(&rest, '{'))
        return malformed(arena, text);
    if (goes_on_with(rest, '{'))
        return array_refuse_dimensions(arena);
    *items = (BytesList){0};
    if (!scan_items(arena, &rest, items) || rest.size > 0 ||
        (has_bounds && (int64_t)items->count != upper - lower + 1))
        return malformed(arena, text);
    return lower == 1 ? NULL : array_refuse_lower_bound(arena);
}

void array_quote_item(Buffer *out, Bytes item)
{
    bool needs_quotes = item.size == 0 || word_is(item, "null");
    for (size_t i = 0; i < item.size; i++)
        needs_quotes |= is_special(item.data[i]) || is_space(item.data[i]) || item.data[i] == '\\';
    if (!needs_quotes) {
        buffer_append(out, item);
        return;
    }
    buffer_append_byte(out, '"');
    for (size_t i = 0; i < item.size; i++) {
        if (item.data[i] == '"' || item.data[i] == '\\')
            buffer_append_byte(out, '\\');
        buffer_append_byte(out, item.data[i]);
    }
    buffer_append_byte(out, '"');
}
