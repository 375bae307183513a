#include "harness/vectors/vector_file.h"

#include "base/map.h"
#include "harness/script/files.h"
#include "harness/script/words.h"
#include "harness/trace/display.h"
#include "harness/trace/json_stream.h"
#include "harness/vectors/pattern.h"

#define MALFORMED(arena, ...) error_new(arena, SQLSTATE_SYNTAX_ERROR, __VA_ARGS__)

const char *const family_names[FAMILY_COUNT] = {"recommendation", "partitions", "routers",
                                                "processors"};

static void release(void *value)
{
    json_decref(value);
}

static Bytes skip_comments(Bytes text)
{
    for (text = json_skip_space(text); text.size > 0 && text.data[0] == '#';
         text = json_skip_space(text))
        (void)take_line(&text);
    return text;
}

static size_t count_line_breaks(const uint8_t *from, const uint8_t *to)
{
    size_t count = 0;
    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

static Error *read_members(Arena *arena, json_t *object, TestVector *vector)
{
    int is_own_choice = 0;
    const char *sql = NULL;
    json_t *expect = NULL;
    json_error_t problem;
    if (json_unpack_ex(object, &problem, JSON_STRICT, "{ss ss s?b s?s so so}", "name",
                       &vector->name, "spec", &vector->clause, "own_choice", &is_own_choice, "sql",
                       &sql, "ask", &vector->ask, "expect", &expect) != 0)
        return MALFORMED(arena, "not a vector: %s",
                         display_text(arena, bytes_of_text(problem.text)));
    vector->is_own_choice = is_own_choice;
    vector->expect = expect;
    vector->family =
        word_position(json_bytes(json_object_get(vector->ask, "family")), NAMES_OF(family_names));
    if (vector->family == FAMILY_COUNT)
        return MALFORMED(arena, "\"family\" is %s", names_as_choice(arena, NAMES_OF(family_names)));
    if (json_object_size(expect) == 0)
        return MALFORMED(arena, "\"expect\" is an object with a member or more");
    return pattern_check(arena, expect);
}

/* Takes it from the front of `text`. After an error of syntax, its line is that of the error. */
static Error *read_vector(Arena *arena, Bytes *text, Map *names, TestVector *vector)
{
    json_error_t problem;
    json_t *object = json_loadb((const char *)text->data, text->size,
                                JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &problem);
    if (!object) {
        vector->line += MAX(problem.line, 1) - 1;
        return MALFORMED(arena, "not JSON: %s", display_text(arena, bytes_of_text(problem.text)));
    }
    arena_add_cleanup(arena, release, object);
    *text = bytes_after(*text, (size_t)problem.position);
    TRY(read_members(arena, object, vector));
    MapEntry *entry = map_entry(names, bytes_of_text(vector->name));
    if (entry->value)
        return MALFORMED(arena, "an earlier vector has this name");
    entry->value = object;
    return NULL;
}

/* VECTOR-7 */
Error *vector_file_read(Arena *arena, const char *path, TestVectorList *vectors)
{
    Bytes text = {0};
    TRY(file_read(arena, path, &text));
    Map names = {.arena = arena};
    const uint8_t *counted = text.data;
    size_t line = 1;
    for (text = skip_comments(text); text.size > 0; text = skip_comments(text)) {
        line += count_line_breaks(counted, text.data);
        counted = text.data;
        TestVector vector = {path, .line = line};
        const Error *error = read_vector(arena, &text, &names, &vector);
        if (error)
            return MALFORMED(arena, "%s:%zu: %s", path, vector.line, error->message);
        APPEND(arena, vectors, vector);
    }
    return names.entries.count > 0 ? NULL : MALFORMED(arena, "%s: it holds no vectors", path);
}
