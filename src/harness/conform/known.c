#include "harness/conform/known.h"

#include <string.h>

#include "base/sort.h"
#include "harness/script/files.h"
#include "harness/script/words.h"

/* A comment starts at a # that follows a blank, so that a file's name may hold either. */
static Bytes id_on(Bytes line)
{
    for (size_t i = 0; i < line.size; i++) {
        if (line.data[i] == '#' && (i == 0 || byte_is_blank(line.data[i - 1])))
            line.size = i;
    }
    return without_trailing_blanks(line);
}

/* KIT-9 */
Error *known_read(Arena *arena, const char *path, Map *known)
{
    Bytes text = {0};
    TRY(file_read_text(arena, path, &text));
    BytesList lines = split_lines(arena, text);
    EACH(line, lines) {
        *line = without_trailing_blanks(without_leading_blanks(*line));
        if (id_on(*line).size > 0)
            map_put(known, id_on(*line), bytes_to_text(arena, *line));
    }
    return NULL;
}

static int compare_lines(const void *left, const void *right, void *context)
{
    (void)context;
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

Bytes known_text(Arena *arena, const char *command, const Map *known, CaseResultList results)
{
    Map next = {.arena = arena};
    EACH(entry, known->entries)
        map_put(&next, entry->key, entry->value);
    EACH(result, results) {
        MapEntry *entry = map_entry(&next, bytes_of_text(result->id));
        if (result->verdict == VERDICT_PASS)
            entry->value = NULL;
        else if (result->is_against && !entry->value)
            entry->value = arena_format(arena, "%s  # %s", result->id, result->reason);
    }
    TextList lines = {0};
    EACH(entry, next.entries) {
        if (entry->value)
            APPEND(arena, &lines, entry->value);
    }
    SORT(arena, lines, compare_lines, NULL);
    Buffer text = {.arena = arena};
    buffer_format(&text, "# Known differences, for: orrery %s --known FILE\n", command);
    EACH(line, lines)
        buffer_format(&text, "%s\n", *line);
    return buffer_bytes(&text);
}
