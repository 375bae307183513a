#include "harness/script/diff.h"

#include "sql/types/text.h"

enum {
    CONTEXT_LINES = 3,
    MOST_CHANGES = 40,
    MOST_EXCERPT_LINES = 20,
    LONGEST_LINE_BYTES = 1000,
    LOOK_AHEAD_LINES = 200, /* bounds the search for common lines, which is quadratic */
};

typedef struct DiffLine {
    char mark; /* '-', '+' or ' ' */
    Bytes text;
} DiffLine;

typedef LIST(DiffLine) DiffLineList;

static void append_line(Buffer *out, const char *prefix, Bytes line)
{
    Bytes shown = text_clip(line, LONGEST_LINE_BYTES);
    buffer_append_text(out, prefix);
    buffer_append(out, shown);
    buffer_append_text(out, shown.size < line.size ? "...\n" : "\n");
}

void excerpt_format(Buffer *out, const char *prefix, BytesList lines)
{
    size_t count = lines.count > MOST_EXCERPT_LINES + 1 ? MOST_EXCERPT_LINES : lines.count;
    for (size_t i = 0; i < count; i++)
        append_line(out, prefix, lines.items[i]);
    if (count < lines.count)
        buffer_format(out, "%s... and %zu more lines\n", prefix, lines.count - count);
}

typedef struct Skip {
    size_t expected;
    size_t actual;
} Skip;

/* The fewest lines to drop from the fronts so that they agree; failing that, a few of each. */
static Skip nearest_agreement(BytesList expected, BytesList actual)
{
    for (size_t total = 0; total <= LOOK_AHEAD_LINES; total++) {
        for (size_t i = 0; i <= total && i < expected.count; i++) {
            if (total - i < actual.count && bytes_equal(expected.items[i], actual.items[total - i]))
                return (Skip){i, total - i};
        }
    }
    return (Skip){MIN(expected.count, MOST_CHANGES / 2), MIN(actual.count, MOST_CHANGES / 2)};
}

static void move_lines(Arena *arena, DiffLineList *diff, char mark, BytesList *lines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        APPEND(arena, diff, (DiffLine){mark, *lines->items++});
        lines->count--;
    }
}

/* Stops once it has more changes than are shown. */
static DiffLineList compare_lines(Arena *arena, BytesList expected, BytesList actual)
{
    DiffLineList diff = {0};
    size_t changes = 0;
    while (expected.count + actual.count > 0 && changes <= MOST_CHANGES) {
        Skip skip = nearest_agreement(expected, actual);
        move_lines(arena, &diff, '-', &expected, skip.expected);
        move_lines(arena, &diff, '+', &actual, skip.actual);
        changes += skip.expected + skip.actual;
        if (skip.expected + skip.actual == 0) {
            move_lines(arena, &diff, ' ', &expected, 1);
            actual.items++;
            actual.count--;
        }
    }
    return diff;
}

static bool is_near_a_change(DiffLineList diff, size_t position)
{
    size_t end = MIN(position + CONTEXT_LINES + 1, diff.count);
    for (size_t i = position - MIN(position, CONTEXT_LINES); i < end; i++) {
        if (diff.items[i].mark != ' ')
            return true;
    }
    return false;
}

/* CLI-5 */
void diff_format(Buffer *out, BytesList expected, BytesList actual)
{
    DiffLineList diff = compare_lines(out->arena, expected, actual);
    buffer_append_text(out, "  --- expected\n  +++ actual\n");

    size_t changes = 0;
    for (size_t i = 0; i < diff.count; i++) {
        DiffLine line = diff.items[i];
        changes += line.mark != ' ';
        if (changes > MOST_CHANGES) {
            buffer_append_text(out, "    ... and more differences\n");
            return;
        }
        if (is_near_a_change(diff, i))
            append_line(out, (char[]){' ', ' ', line.mark, ' ', 0}, line.text);
        else if (i == 0 || is_near_a_change(diff, i - 1))
            buffer_append_text(out, "    ...\n");
    }
}
