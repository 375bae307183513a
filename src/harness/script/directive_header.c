/* The first lines of directives: `name word key=value key=(value, value)`. */
#include "harness/script/header.h"

#include <ctype.h>
#include <string.h>

#include "harness/script/words.h"

typedef enum Key {
    KEY_SPEC,
    KEY_GATEWAY,
    KEY_NODES,
    KEY_SPLIT,
    KEY_COUNT,
} Key;

static const char *const key_names[KEY_COUNT] = {"spec", "gateway", "nodes", "split"};

#define KEY_BIT(key) (1U << (key))
#define COMMON_KEYS (KEY_BIT(KEY_SPEC) | KEY_BIT(KEY_GATEWAY))

typedef struct Arguments {
    BytesList words;
    bool first_word_is_quoted;
    bool is_given[KEY_COUNT];
    BytesList values[KEY_COUNT];
} Arguments;

static bool take_byte(Bytes *rest, uint8_t byte)
{
    bool is_next = rest->size > 0 && rest->data[0] == byte;
    *rest = bytes_after(*rest, is_next);
    return is_next;
}

/* After its opening quote. A quote inside is doubled. */
static Error *take_quoted(Arena *arena, Bytes *rest, uint8_t quote, Bytes *value)
{
    Buffer text = {.arena = arena};
    while (rest->size > 0) {
        uint8_t byte = rest->data[0];
        *rest = bytes_after(*rest, 1);
        if (byte == quote && !take_byte(rest, quote)) {
            *value = bytes_of_text(buffer_text(&text));
            return NULL;
        }
        buffer_append_byte(&text, byte);
    }
    return MALFORMED(arena, "a %c is never closed", quote);
}

/* Quoted, or else up to one of `stops`. */
static Error *take_value(Arena *arena, Bytes *rest, const char *stops, Bytes *value)
{
    if (take_byte(rest, '\''))
        return take_quoted(arena, rest, '\'', value);
    if (take_byte(rest, '"'))
        return take_quoted(arena, rest, '"', value);

    *value = (Bytes){.data = rest->data};
    while (value->size < rest->size && !strchr(stops, rest->data[value->size]))
        value->size++;
    *rest = bytes_after(*rest, value->size);
    *value = without_trailing_blanks(*value);
    return value->size > 0 ? NULL : MALFORMED(arena, "a value is missing");
}

/* `a`, `a,b` or `(a, b)` */
static Error *take_values(Arena *arena, Bytes *rest, BytesList *values)
{
    bool is_bracketed = take_byte(rest, '(');
    if (is_bracketed && take_byte(rest, ')'))
        return NULL;
    do {
        Bytes value = {0};
        *rest = without_leading_blanks(*rest);
        TRY(take_value(arena, rest, is_bracketed ? ",)" : ", \t", &value));
        APPEND(arena, values, value);
        *rest = without_leading_blanks(*rest);
    } while (take_byte(rest, ','));

    if (is_bracketed && !take_byte(rest, ')'))
        return MALFORMED(arena, "a ( is never closed");
    return NULL;
}

/* Takes `name=` and returns the name, or takes nothing and returns nothing. */
static Bytes take_key(Bytes *rest)
{
    Bytes name = {.data = rest->data};
    while (name.size < rest->size && isalpha(rest->data[name.size]))
        name.size++;

    Bytes after = bytes_after(*rest, name.size);
    if (name.size == 0 || !take_byte(&after, '='))
        return (Bytes){0};
    *rest = after;
    return name;
}

static Error *take_argument(Arena *arena, Bytes *rest, unsigned allowed_keys, Arguments *arguments)
{
    Bytes name = take_key(rest);
    if (name.size == 0) {
        Bytes word = {0};
        arguments->first_word_is_quoted |= arguments->words.count == 0 && rest->data[0] == '"';
        TRY(take_value(arena, rest, " \t", &word));
        APPEND(arena, &arguments->words, word);
        return NULL;
    }

    size_t key = word_position(name, NAMES_OF(key_names));
    if (key == KEY_COUNT)
        return MALFORMED(arena, "unknown argument \"%.*s\"%s", BYTES_ARGUMENTS(name),
                         word_suggestion(arena, name, NAMES_OF(key_names)));
    if (!(allowed_keys & KEY_BIT(key)))
        return MALFORMED(arena, "this directive takes no %s=", key_names[key]);
    if (arguments->is_given[key])
        return MALFORMED(arena, "%s= is given twice", key_names[key]);
    arguments->is_given[key] = true;
    return take_values(arena, rest, &arguments->values[key]);
}

static Error *check_clause(Arena *arena, Bytes clause)
{
    const char *text = bytes_to_text(arena, clause);
    size_t letters = strspn(text, CAPITALS);
    uint64_t number = 0;
    if (letters > 0 && text[letters] == '-' &&
        word_to_number(bytes_after(clause, letters + 1), &number))
        return NULL;
    return MALFORMED(arena, "spec= takes clauses of the form PREFIX-NUMBER, not \"%s\"", text);
}

static Error *read_arguments(Arena *arena, Bytes rest, unsigned allowed_keys, Arguments *arguments)
{
    while (rest.size > 0 && rest.data[0] != '#') {
        TRY(take_argument(arena, &rest, allowed_keys, arguments));
        rest = without_leading_blanks(rest);
    }
    EACH(clause, arguments->values[KEY_SPEC])
        TRY(check_clause(arena, *clause));
    return NULL;
}

/* `2` or `n2` */
static Error *read_node(Arena *arena, const Script *script, Bytes word, NodeId *node)
{
    Bytes digits = word;
    (void)take_byte(&digits, 'n');
    uint64_t number = 0;
    if (!word_to_number(digits, &number) || number < 1 || number > script->node_count)
        return MALFORMED(arena,
                         "there is no node \"%.*s\" among nodes 1 to %u; a file can ask for more "
                         "with \"cluster nodes=N\"",
                         BYTES_ARGUMENTS(word), script->node_count);
    *node = (NodeId)number;
    return NULL;
}

static Error *read_gateway(Arena *arena, const Script *script, const Arguments *arguments,
                           Record *record)
{
    BytesList values = arguments->values[KEY_GATEWAY];
    record->gateway = 1;
    if (!arguments->is_given[KEY_GATEWAY])
        return NULL;
    if (values.count != 1)
        return MALFORMED(arena, "gateway= takes one node");
    return read_node(arena, script, values.items[0], &record->gateway);
}

/* TEST-15: in lower case unless quoted, as in SQL. */
static const char *relation_name(Arena *arena, const Arguments *arguments)
{
    char *name = bytes_to_text(arena, arguments->words.items[0]);
    for (char *letter = name; *letter && !arguments->first_word_is_quoted; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return name;
}

Error *header_read_cluster(Arena *arena, Bytes rest, uint32_t *node_count)
{
    Arguments arguments = {0};
    TRY(read_arguments(arena, rest, KEY_BIT(KEY_SPEC) | KEY_BIT(KEY_NODES), &arguments));

    BytesList values = arguments.values[KEY_NODES];
    uint64_t count = 0;
    if (arguments.words.count > 0 || values.count != 1 ||
        !word_to_number(values.items[0], &count) || count < 1 || count > MOST_NODES)
        return MALFORMED(arena, "expected \"cluster nodes=N\", with N from 1 to %d", MOST_NODES);
    *node_count = (uint32_t)count;
    return NULL;
}

Error *header_read_layout(Arena *arena, const Script *script, Bytes rest, Record *record)
{
    Arguments arguments = {0};
    TRY(read_arguments(arena, rest, COMMON_KEYS | KEY_BIT(KEY_NODES) | KEY_BIT(KEY_SPLIT),
                       &arguments));
    if (arguments.words.count != 1)
        return MALFORMED(arena, "expected \"layout NAME split=(KEY, ...) nodes=(NODE, ...)\"");

    Layout *layout = &record->layout;
    layout->name = relation_name(arena, &arguments);
    layout->splits = arguments.values[KEY_SPLIT];
    EACH(word, arguments.values[KEY_NODES]) {
        NodeId node = 0;
        TRY(read_node(arena, script, *word, &node));
        APPEND(arena, &layout->nodes, node);
    }
    if (layout->nodes.count != layout->splits.count + 1)
        return MALFORMED(arena, "nodes= must name a node for each piece: %zu, not %zu",
                         layout->splits.count + 1, layout->nodes.count);
    return read_gateway(arena, script, &arguments, record);
}

static const char *path_beside(Arena *arena, const char *test_path, const char *path)
{
    const char *last_slash = strrchr(test_path, '/');
    if (path[0] == '/' || !last_slash)
        return path;
    return arena_format(arena, "%.*s/%s", (int)(last_slash - test_path), test_path, path);
}

Error *header_read_load(Arena *arena, const Script *script, Bytes rest, Record *record)
{
    Arguments arguments = {0};
    TRY(read_arguments(arena, rest, COMMON_KEYS, &arguments));
    BytesList words = arguments.words;
    if (words.count < 2)
        return MALFORMED(arena, "expected \"load TABLE FILE\"");

    Buffer path = {.arena = arena};
    join_parts(&path, (BytesList){.items = words.items + 1, .count = words.count - 1}, " ");
    record->load_table = relation_name(arena, &arguments);
    record->load_path = path_beside(arena, script->path, buffer_text(&path));
    return read_gateway(arena, script, &arguments, record);
}

Error *header_read_sql_directive(Arena *arena, const Script *script, Bytes rest, Record *record)
{
    Arguments arguments = {0};
    TRY(read_arguments(arena, rest, COMMON_KEYS, &arguments));
    if (arguments.words.count > 0)
        return MALFORMED(arena, "unexpected \"%.*s\"; the SQL of \"%s\" goes on the next line",
                         BYTES_ARGUMENTS(arguments.words.items[0]), record->name);
    record->expectation.kind = EXPECT_OUTPUT;
    return read_gateway(arena, script, &arguments, record);
}
