#include "cli/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/script/words.h"

#define RED "\033[31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

/* How a line is painted that starts so. */
typedef struct Paint {
    const char *start;
    const char *colour;
    bool is_for_whole_line;
} Paint;

static const Paint paints[] = {
    {.start = "ok   ", .colour = GREEN},
    {.start = "FAIL ", .colour = RED},
    {.start = "NEW  ", .colour = RED},
    {.start = "skip ", .colour = YELLOW},
    {.start = "  - ", .colour = RED, .is_for_whole_line = true},
    {.start = "  + ", .colour = GREEN, .is_for_whole_line = true},
};

bool terminal_is_capable(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

/* CLI-40 */
static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    return terminal_is_capable(STDOUT_FILENO) && !(refusal && *refusal);
}

static void print_plain(Bytes text)
{
    if (text.size > 0)
        (void)fwrite(text.data, 1, text.size, stdout);
}

/* Returns how many bytes of the line it has printed. */
static size_t print_painted_part(Bytes line)
{
    for (const Paint *paint = paints; paint < paints + COUNT_OF(paints); paint++) {
        Bytes start = bytes_of_text(paint->start);
        if (!bytes_start_with(line, start))
            continue;
        Bytes part = paint->is_for_whole_line ? line : start;
        (void)printf("%s%.*s" PLAIN, paint->colour, BYTES_ARGUMENTS(part));
        return part.size;
    }
    return 0;
}

void terminal_print(Bytes lines)
{
    bool is_coloured = wants_colour();
    while (is_coloured && lines.size > 0) {
        const uint8_t *end = memchr(lines.data, '\n', lines.size);
        if (!end)
            break;
        size_t size = (size_t)(end - lines.data);
        size_t printed = print_painted_part((Bytes){lines.data, size});
        print_plain((Bytes){lines.data + printed, size + 1 - printed});
        lines = bytes_after(lines, size + 1);
    }
    print_plain(lines);
    (void)fflush(stdout);
}
