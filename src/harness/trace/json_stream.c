#include "harness/trace/json_stream.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "harness/trace/display.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    MOST_SAFE_DIGITS = 18
};

Bytes json_skip_space(Bytes text)
{
    while (text.size > 0) {
        size_t size = bytes_start_with(text, bytes_of_text(BYTE_ORDER_MARK))
                          ? strlen(BYTE_ORDER_MARK)
                          : isspace(text.data[0]) != 0;
        if (size == 0)
            break;
        text = (Bytes){text.data + size, text.size - size};
    }
    return text;
}

/* Jansson refuses integers beyond 63 bits, and other programs write digests of 64. */
static void quote_long_integer(Buffer *line, size_t start)
{
    size_t size = line->size - start;
    if (size <= MOST_SAFE_DIGITS)
        return;
    for (size_t at = start + (line->data[start] == '-'); at < line->size; at++) {
        if (!isdigit(line->data[at]))
            return;
    }
    buffer_append_text(line, "\"\"");
    memmove(line->data + start + 1, line->data + start, size);
    line->data[start] = '"';
}

static Error *read_line(JsonStream *stream, Arena *arena)
{
    Buffer *line = &stream->line;
    line->size = 0;
    stream->line_number++;
    size_t word_start = 0;
    bool is_quoted = false;
    bool is_escaped = false;
    for (int byte = 0; (byte = getc_unlocked(stream->file)) != EOF && byte != '\n';) {
        if (line->size > (size_t)LONGEST_JSON_LINE_MEBIBYTES << 20)
            return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                             "a line may hold at most %d MiB", LONGEST_JSON_LINE_MEBIBYTES);
        if (is_quoted || !(isalnum(byte) || byte == '-' || byte == '+' || byte == '.')) {
            quote_long_integer(line, word_start);
            word_start = line->size + 1;
        }
        is_quoted ^= byte == '"' && !is_escaped;
        is_escaped = byte == '\\' && !is_escaped;
        buffer_append_byte(line, (uint8_t)byte);
    }
    if (ferror(stream->file))
        return error_new(arena, SQLSTATE_IO_ERROR, "cannot read: %s", strerror(errno));
    stream->rest = json_skip_space(buffer_bytes(line));
    return NULL;
}

Error *json_stream_next(JsonStream *stream, Arena *arena, json_t **value)
{
    *value = NULL;
    while (stream->rest.size == 0) {
        if (feof(stream->file))
            return NULL;
        TRY(read_line(stream, arena));
    }
    Bytes rest = stream->rest;
    stream->rest.size = 0;
    json_error_t problem;
    *value = json_loadb((const char *)rest.data, rest.size, JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK,
                        &problem);
    if (!*value)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "not a line of JSON, or cut short: %s",
                         display_text(arena, bytes_of_text(problem.text)));
    size_t taken = (size_t)problem.position;
    stream->rest = json_skip_space((Bytes){rest.data + taken, rest.size - taken});
    return NULL;
}

bool json_hex_read(Arena *arena, const char *digits, Bytes *bytes)
{
    Buffer read = {.arena = arena};
    for (; isxdigit((unsigned char)digits[0]) && isxdigit((unsigned char)digits[1]); digits += 2)
        buffer_append_byte(&read, (uint8_t)strtoul((char[]){digits[0], digits[1], 0}, NULL, 16));
    *bytes = buffer_bytes(&read);
    return !*digits;
}

Bytes json_bytes(const json_t *string)
{
    return (Bytes){(const uint8_t *)json_string_value(string), json_string_length(string)};
}

const char *json_text(Arena *arena, const json_t *value)
{
    char *dumped = json_dumps(value, JSON_ENCODE_ANY);
    const char *text = arena_copy_text(arena, dumped ? dumped : "nothing");
    free(dumped);
    return text;
}
