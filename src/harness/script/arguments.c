#include "harness/script/arguments.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "harness/script/words.h"

#define LONGEST_DURATION (24 * 3600 * SECONDS)

static const struct {
    const char *name;
    Nanoseconds length;
} time_units[] = {
    {"us", MICROSECONDS}, {"ms", MILLISECONDS},  {"s", SECONDS},
    {"m", 60 * SECONDS},  {"h", 3600 * SECONDS},
};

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
    while (name.size < rest->size &&
           (isalpha(rest->data[name.size]) || rest->data[name.size] == '-'))
        name.size++;

    Bytes after = bytes_after(*rest, name.size);
    if (name.size == 0 || !take_byte(&after, '='))
        return (Bytes){0};
    *rest = after;
    return name;
}

static Error *unknown_key(Arena *arena, Bytes name, TextList keys)
{
    const char *hint = word_suggestion(arena, name, keys);
    if (!*hint)
        hint = arena_format(arena, "; this directive takes %s", names_as_choice(arena, keys));
    return MALFORMED(arena, "unknown argument \"%.*s\"%s", BYTES_ARGUMENTS(name), hint);
}

static Error *take_argument(Arguments *arguments, Bytes *rest, TextList keys)
{
    Arena *arena = arguments->arena;
    Bytes name = take_key(rest);
    if (name.size == 0) {
        Bytes word = {0};
        arguments->first_word_is_quoted |= arguments->words.count == 0 && rest->data[0] == '"';
        TRY(take_value(arena, rest, " \t", &word));
        APPEND(arena, &arguments->words, word);
        return NULL;
    }

    if (word_position(name, keys) == keys.count)
        return unknown_key(arena, name, keys);
    if (map_get(&arguments->values, name))
        return MALFORMED(arena, "%.*s= is given twice", BYTES_ARGUMENTS(name));
    BytesList *values = NEW(arena, BytesList);
    map_put(&arguments->values, name, values);
    return take_values(arena, rest, values);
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

Error *arguments_read(Arena *arena, const Script *script, Bytes rest, const char *keys,
                      Arguments *arguments)
{
    *arguments = (Arguments){.arena = arena, .script = script, .values = {.arena = arena}};
    TextList allowed = {0};
    for (Bytes names = bytes_of_text(keys); names.size > 0;)
        APPEND(arena, &allowed, bytes_to_text(arena, take_word(&names)));
    APPEND(arena, &allowed, "spec");

    while (rest.size > 0 && rest.data[0] != '#') {
        TRY(take_argument(arguments, &rest, allowed));
        rest = without_leading_blanks(rest);
    }
    BytesList clauses = argument_values(arguments, "spec");
    EACH(clause, clauses)
        TRY(check_clause(arena, *clause));
    return NULL;
}

Error *arguments_expect_words(const Arguments *arguments, size_t count, const char *form)
{
    if (arguments->words.count != count)
        return MALFORMED(arguments->arena, "expected \"%s\"", form);
    return NULL;
}

/* TEST-15 */
const char *arguments_relation_name(const Arguments *arguments)
{
    char *name = bytes_to_text(arguments->arena, arguments->words.items[0]);
    for (char *letter = name; *letter && !arguments->first_word_is_quoted; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return name;
}

bool argument_is_given(const Arguments *arguments, const char *key)
{
    return map_get(&arguments->values, bytes_of_text(key));
}

BytesList argument_values(const Arguments *arguments, const char *key)
{
    const BytesList *values = map_get(&arguments->values, bytes_of_text(key));
    return values ? *values : (BytesList){0};
}

Error *argument_text(const Arguments *arguments, const char *key, const char **text)
{
    if (!argument_is_given(arguments, key))
        return NULL;
    BytesList values = argument_values(arguments, key);
    if (values.count != 1)
        return MALFORMED(arguments->arena, "%s= takes one value", key);
    *text = bytes_to_text(arguments->arena, values.items[0]);
    return NULL;
}

Error *argument_number(const Arguments *arguments, const char *key, uint64_t least, uint64_t most,
                       uint64_t *number)
{
    const char *text = NULL;
    TRY(argument_text(arguments, key, &text));
    if (!text ||
        (word_to_number(bytes_of_text(text), number) && *number >= least && *number <= most))
        return NULL;
    return MALFORMED(arguments->arena,
                     "%s= takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", key,
                     least, most, text);
}

Error *argument_duration(const Arguments *arguments, const char *key, Nanoseconds *duration)
{
    const char *text = NULL;
    TRY(argument_text(arguments, key, &text));
    return text ? word_read_duration(arguments, bytes_of_text(text), duration) : NULL;
}

Error *argument_node(const Arguments *arguments, const char *key, NodeId *node)
{
    const char *text = NULL;
    TRY(argument_text(arguments, key, &text));
    return text ? word_read_node(arguments, bytes_of_text(text), node) : NULL;
}

Error *argument_nodes(const Arguments *arguments, const char *key, IndexList *nodes)
{
    BytesList values = argument_values(arguments, key);
    EACH(word, values) {
        NodeId node = 0;
        TRY(word_read_node(arguments, *word, &node));
        APPEND(arguments->arena, nodes, node);
    }
    return NULL;
}

Error *argument_choice(const Arguments *arguments, const char *key, TextList names,
                       size_t *position)
{
    const char *text = NULL;
    TRY(argument_text(arguments, key, &text));
    if (!text)
        return NULL;
    *position = word_position(bytes_of_text(text), names);
    if (*position < names.count)
        return NULL;
    return MALFORMED(arguments->arena, "%s= takes %s, not \"%s\"", key,
                     names_as_choice(arguments->arena, names), text);
}

Error *word_read_node(const Arguments *arguments, Bytes word, NodeId *node)
{
    uint32_t node_count = script_final_node_count(arguments->script);
    Bytes digits = word;
    (void)take_byte(&digits, 'n');
    uint64_t number = 0;
    if (!word_to_number(digits, &number) || number < 1 || number > node_count)
        return MALFORMED(arguments->arena,
                         "there is no node \"%.*s\" among nodes 1 to %u; a file can ask for more "
                         "with \"cluster nodes=N\"",
                         BYTES_ARGUMENTS(word), node_count);
    *node = (NodeId)number;
    return NULL;
}

Error *word_read_duration(const Arguments *arguments, Bytes word, Nanoseconds *duration)
{
    Bytes digits = {word.data, strspn(bytes_to_text(arguments->arena, word), DIGITS)};
    uint64_t count = 0;
    bool is_number = word_to_number(digits, &count) && count > 0;
    for (size_t i = 0; is_number && i < COUNT_OF(time_units); i++) {
        if (bytes_are_text(bytes_after(word, digits.size), time_units[i].name) &&
            count <= (uint64_t)(LONGEST_DURATION / time_units[i].length)) {
            *duration = (Nanoseconds)count * time_units[i].length;
            return NULL;
        }
    }
    return MALFORMED(
        arguments->arena,
        "a duration is a whole number of us, ms, s, m or h, from 1us to 24h, not \"%.*s\"",
        BYTES_ARGUMENTS(word));
}
