#include "host/os/log.h"

#include <stdio.h>
#include <time.h>

#include "base/buffer.h"

enum {
    MOST_MESSAGE_BYTES = 2048,
    MOST_QUOTED_BYTES = 200,
    ESCAPE_BYTES = sizeof "\\x00" - 1,
    SPARING_LINES_A_SECOND = 20,
    DELETE = 0x7f,
};

static void write_line(const char *format, va_list arguments)
{
    char message[MOST_MESSAGE_BYTES];
    (void)vsnprintf(message, sizeof message, format, arguments);

    struct timespec now;
    (void)clock_gettime(CLOCK_REALTIME, &now);
    struct tm calendar;
    char line[(ESCAPE_BYTES + 1) * MOST_MESSAGE_BYTES];
    char *end = line + strftime(line, sizeof line, "%FT%T", gmtime_r(&now.tv_sec, &calendar));
    end += sprintf(end, ".%03ldZ ", now.tv_nsec / 1000000);
    for (const uint8_t *byte = (uint8_t *)message; *byte; byte++)
        end += sprintf(end, *byte < ' ' || *byte == DELETE ? "\\x%02x" : "%c", *byte);
    *end++ = '\n';
    (void)fwrite(line, 1, (size_t)(end - line), stderr);
}

void log_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

void log_sparingly(const char *format, ...)
{
    static time_t second;
    static size_t line_count;
    time_t now = time(NULL);
    if (now != second) {
        if (line_count > SPARING_LINES_A_SECOND)
            log_line("left out %zu lines about connections", line_count - SPARING_LINES_A_SECOND);
        second = now;
        line_count = 0;
    }
    if (++line_count > SPARING_LINES_A_SECOND)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

const char *log_quote(Arena *arena, Bytes text)
{
    Buffer quoted = {.arena = arena};
    buffer_append_byte(&quoted, '"');
    for (size_t i = 0; i < MIN(text.size, MOST_QUOTED_BYTES); i++) {
        uint8_t byte = text.data[i];
        if (byte == '"' || byte == '\\')
            buffer_append_byte(&quoted, '\\');
        buffer_format(&quoted, byte < ' ' || byte >= DELETE ? "\\x%02x" : "%c", byte);
    }
    buffer_append_text(&quoted, text.size > MOST_QUOTED_BYTES ? "\"..." : "\"");
    return buffer_text(&quoted);
}
