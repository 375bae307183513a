#include "sql/types/binary.h"

#include <string.h>

#include "sql/types/scan.h"
#include "sql/types/text.h"

static const char hex_digits[16] = "0123456789abcdef";

/* Shifts a digit of the base, which is at most 16, into `*number`. */
static bool scan_digit(Bytes *text, unsigned base, unsigned *number)
{
    const char *digit = text->size > 0 ? memchr(hex_digits, lower_case(*text->data), base) : NULL;
    if (!digit)
        return false;
    *number = *number * base + (unsigned)(digit - hex_digits);
    *text = (Bytes){text->data + 1, text->size - 1};
    return true;
}

static bool scan_byte_in_base(Bytes *text, unsigned base, int digit_count, Buffer *bytes)
{
    unsigned number = 0;
    for (int i = 0; i < digit_count; i++) {
        if (!scan_digit(text, base, &number))
            return false;
    }
    buffer_append_byte(bytes, (uint8_t)number);
    return number <= UINT8_MAX;
}

Error *hex_parse(Arena *arena, Bytes text, Bytes *result)
{
    Buffer bytes = {.arena = arena};
    while (text.size > 0) {
        if (scan_byte(&text, ' ') || scan_byte(&text, '\n') || scan_byte(&text, '\t') ||
            scan_byte(&text, '\r') || scan_byte_in_base(&text, 16, 2, &bytes))
            continue;
        if (text.size == 0)
            return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "invalid hexadecimal data: odd number of digits");
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "invalid hexadecimal digit: \"%.*s\"", (int)text_offset(text, 1),
                         (const char *)text.data);
    }
    *result = buffer_bytes(&bytes);
    return NULL;
}

void hex_format(Buffer *out, Bytes bytes)
{
    uint8_t *digits = buffer_extend(out, 2 * bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        *digits++ = (uint8_t)hex_digits[bytes.data[i] >> 4];
        *digits++ = (uint8_t)hex_digits[bytes.data[i] & 0xf];
    }
}

Error *bytea_parse_escaped(Arena *arena, Bytes text, Bytes *result)
{
    Buffer bytes = {.arena = arena};
    while (text.size > 0) {
        if (!scan_byte(&text, '\\') || (text.size > 0 && *text.data == '\\')) {
            buffer_append_byte(&bytes, *text.data);
            text = (Bytes){text.data + 1, text.size - 1};
        } else if (!scan_byte_in_base(&text, 8, 3, &bytes)) {
            return error_new(arena, SQLSTATE_INVALID_TEXT_REPRESENTATION,
                             "invalid input syntax for type bytea");
        }
    }
    *result = buffer_bytes(&bytes);
    return NULL;
}

Error *bytea_parse(Arena *arena, Bytes text, Bytes *result)
{
    Bytes digits = text;
    if (scan_byte(&digits, '\\') && scan_byte(&digits, 'x'))
        return hex_parse(arena, digits, result);
    return bytea_parse_escaped(arena, text, result);
}

void bytea_format(Buffer *out, Bytes bytes)
{
    buffer_append_text(out, "\\x");
    hex_format(out, bytes);
}

void bytea_format_escaped(Buffer *out, Bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        if (byte == '\\')
            buffer_append_byte(out, byte);
        if (byte >= ' ' && byte <= '~')
            buffer_append_byte(out, byte);
        else
            buffer_format(out, "\\%03o", byte);
    }
}

/* A hyphen may follow any group of four digits but the last. */
Error *uuid_parse(Arena *arena, Bytes text, Bytes *result)
{
    Buffer bytes = {.arena = arena};
    Bytes rest = text;
    bool has_braces = scan_byte(&rest, '{');
    while (bytes.size < UUID_BYTES) {
        if (bytes.size > 0 && bytes.size % 2 == 0)
            scan_byte(&rest, '-');
        if (!scan_byte_in_base(&rest, 16, 2, &bytes))
            return input_syntax_error(arena, TYPE_UUID, text);
    }
    if ((has_braces && !scan_byte(&rest, '}')) || rest.size > 0)
        return input_syntax_error(arena, TYPE_UUID, text);
    *result = buffer_bytes(&bytes);
    return NULL;
}

void uuid_format(Buffer *out, Bytes uuid)
{
    static const size_t group_sizes[] = {4, 2, 2, 2, 6};
    ASSERT(uuid.size == UUID_BYTES);
    for (size_t i = 0; i < COUNT_OF(group_sizes); i++) {
        if (i > 0)
            buffer_append_byte(out, '-');
        hex_format(out, (Bytes){uuid.data, group_sizes[i]});
        uuid.data += group_sizes[i];
    }
}
