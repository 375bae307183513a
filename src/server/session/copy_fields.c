#include "server/session/copy_fields.h"

#include "sql/types/text.h"

static const char escape_letters[] = "bfnrtv";
static const char escaped_controls[] = "\b\f\n\r\t\v";

/* The base itself if the byte is no digit in it. */
static unsigned digit_value(uint8_t byte, unsigned base)
{
    unsigned value = base;
    if (byte >= '0' && byte <= '9')
        value = byte - '0';
    else if ((byte | ' ') >= 'a' && (byte | ' ') <= 'f')
        value = (byte | ' ') - 'a' + 10;
    return MIN(value, base);
}

static uint8_t take_digits(Bytes text, size_t *at, unsigned base, size_t most)
{
    unsigned value = 0;
    for (; most > 0 && *at < text.size && digit_value(text.data[*at], base) < base; most--)
        value = value * base + digit_value(text.data[(*at)++], base);
    return (uint8_t)value;
}

/* From just after a backslash. */
static uint8_t take_escape(Bytes text, size_t *at)
{
    if (digit_value(text.data[*at], 8) < 8)
        return take_digits(text, at, 8, 3);
    uint8_t byte = text.data[(*at)++];
    if (byte == 'x' && *at < text.size && digit_value(text.data[*at], 16) < 16)
        return take_digits(text, at, 16, 2);
    const char *letter = strchr(escape_letters, byte);
    return letter ? (uint8_t)escaped_controls[letter - escape_letters] : byte;
}

static Error *unescape(Arena *arena, Bytes raw, Bytes *field)
{
    uint8_t *data = arena_allocate_uninitialized(arena, raw.size);
    size_t size = 0;
    for (size_t at = 0; at < raw.size;) {
        uint8_t byte = raw.data[at++];
        data[size++] = byte == '\\' ? take_escape(raw, &at) : byte;
    }
    *field = (Bytes){data, size};
    return text_validate(arena, *field);
}

/* These two leave `*at` on the delimiter, or at the end of the line. */
static Error *take_text_field(Arena *arena, const Copy *options, Bytes line, size_t *at,
                              Bytes *field)
{
    size_t end = *at;
    bool has_escape = false;
    for (; end < line.size && line.data[end] != options->delimiter; end++) {
        if (line.data[end] == '\\') {
            has_escape = true;
            end++;
        }
    }
    bool ends_in_backslash = end > line.size; /* which is dropped */
    Bytes raw = {line.data + *at, (ends_in_backslash ? line.size - 1 : end) - *at};
    *at = MIN(end, line.size);
    *field = bytes_equal(raw, options->null) ? (Bytes){0} : raw;
    return has_escape && field->data ? unescape(arena, raw, field) : NULL;
}

/* From just after an opening quote, to just after the closing one. */
static Error *take_quoted(Buffer *text, const Copy *options, Bytes line, size_t *at)
{
    for (;;) {
        size_t end = *at;
        while (end < line.size && line.data[end] != options->quote &&
               line.data[end] != options->escape)
            end++;
        buffer_append(text, (Bytes){line.data + *at, end - *at});
        if (end == line.size)
            return error_new(text->arena, SQLSTATE_BAD_COPY_FILE_FORMAT,
                             "unterminated CSV quoted field");
        uint8_t byte = line.data[end];
        *at = end + 1;
        if (byte == options->escape && *at < line.size &&
            (line.data[*at] == options->quote || line.data[*at] == options->escape))
            byte = line.data[(*at)++];
        else if (byte == options->quote)
            return NULL;
        buffer_append_byte(text, byte);
    }
}

static Bytes take_unquoted(const Copy *options, Bytes line, size_t *at)
{
    size_t start = *at;
    size_t end = start;
    while (end < line.size && line.data[end] != options->delimiter &&
           line.data[end] != options->quote)
        end++;
    *at = end;
    return (Bytes){line.data + start, end - start};
}

static Error *take_csv_field(Arena *arena, const Copy *options, Bytes line, size_t *at,
                             Bytes *field)
{
    *field = take_unquoted(options, line, at);
    if (*at == line.size || line.data[*at] == options->delimiter) {
        *field = bytes_equal(*field, options->null) ? (Bytes){0} : *field;
        return NULL;
    }
    Buffer text = {.arena = arena};
    buffer_append(&text, *field);
    while (*at < line.size && line.data[*at] == options->quote) {
        ++*at;
        TRY(take_quoted(&text, options, line, at));
        buffer_append(&text, take_unquoted(options, line, at));
    }
    *field = text.size > 0 ? buffer_bytes(&text) : bytes_of_text("");
    return NULL;
}

Error *copy_split_line(Arena *arena, const Copy *options, Bytes line, size_t most,
                       BytesList *fields)
{
    for (size_t at = 0; at <= line.size && fields->count < most; at++) {
        Bytes field;
        TRY(options->format == COPY_CSV ? take_csv_field(arena, options, line, &at, &field)
                                        : take_text_field(arena, options, line, &at, &field));
        APPEND(arena, fields, field);
    }
    return NULL;
}

static void append_text_field(Buffer *line, const Copy *options, Bytes text)
{
    size_t start = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        const char *control = byte < ' ' ? strchr(escaped_controls, byte) : NULL;
        if (!control && byte != '\\' && byte != options->delimiter)
            continue;
        buffer_append(line, (Bytes){text.data + start, i - start});
        buffer_append_byte(line, '\\');
        buffer_append_byte(line,
                           control ? (uint8_t)escape_letters[control - escaped_controls] : byte);
        start = i + 1;
    }
    if (start < text.size)
        buffer_append(line, (Bytes){text.data + start, text.size - start});
}

static bool needs_quotes(const Copy *options, Bytes text, bool is_alone)
{
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte == options->delimiter || byte == options->quote || byte == '\n' || byte == '\r')
            return true;
    }
    return bytes_equal(text, options->null) ||
           (is_alone && bytes_equal(text, bytes_of_text("\\.")));
}

void copy_append_field(Buffer *line, const Copy *options, Bytes text, bool forces_quote,
                       bool is_alone)
{
    if (options->format == COPY_TEXT) {
        append_text_field(line, options, text);
    } else if (!forces_quote && !needs_quotes(options, text, is_alone)) {
        buffer_append(line, text);
    } else {
        buffer_append_byte(line, options->quote);
        for (size_t i = 0; i < text.size; i++) {
            if (text.data[i] == options->quote || text.data[i] == options->escape)
                buffer_append_byte(line, options->escape);
            buffer_append_byte(line, text.data[i]);
        }
        buffer_append_byte(line, options->quote);
    }
}
