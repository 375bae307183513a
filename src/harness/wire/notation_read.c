/* From a line of the notation to a client's message. */
#include "harness/wire/notation.h"
#include "harness/wire/shapes.h"
#include "sql/types/scan.h"
#include "sql/types/value.h"

#define MISSPELT(arena, ...) error_new(arena, SQLSTATE_SYNTAX_ERROR, __VA_ARGS__)

/* A word, or a list of them. The data of the word NULL is NULL. */
typedef struct Argument {
    Bytes key;
    BytesList words;
    bool is_list;
    bool is_used;
} Argument;

typedef LIST(Argument) ArgumentList;

static Bytes take_bytes(Bytes *text, size_t count)
{
    Bytes taken = {text->data, MIN(count, text->size)};
    *text = (Bytes){text->data + taken.size, text->size - taken.size};
    return taken;
}

static Bytes take_bare_word(Bytes *text)
{
    size_t size = 0;
    while (size < text->size && !is_space(text->data[size]) && !strchr("()=\"", text->data[size]))
        size++;
    return take_bytes(text, size);
}

static Error *take_escape(Arena *arena, Bytes *text, Buffer *word)
{
    static const char letters[] = "\"\\nrt";
    static const char meanings[] = "\"\\\n\r\t";
    for (size_t i = 0; letters[i]; i++) {
        if (scan_byte(text, letters[i])) {
            buffer_append_byte(word, (uint8_t)meanings[i]);
            return NULL;
        }
    }
    Bytes byte = {0};
    if (!scan_byte(text, 'x') || hex_parse(arena, take_bytes(text, 2), &byte) || byte.size != 1)
        return MISSPELT(arena,
                        "a backslash must be followed by \", \\, n, r, t or x and two digits");
    buffer_append(word, byte);
    return NULL;
}

Error *notation_take_word(Arena *arena, Bytes *text, Bytes *word)
{
    if (scan_byte(text, '"')) {
        Buffer quoted = {.arena = arena};
        buffer_extend(&quoted, 0);
        while (!scan_byte(text, '"')) {
            if (text->size == 0)
                return MISSPELT(arena, "a closing quote is missing");
            if (scan_byte(text, '\\'))
                TRY(take_escape(arena, text, &quoted));
            else
                buffer_append(&quoted, take_bytes(text, 1));
        }
        *word = buffer_bytes(&quoted);
        return NULL;
    }
    *word = take_bare_word(text);
    if (word->size == 0)
        return MISSPELT(arena, "expected a word at \"%.*s\"", BYTES_ARGUMENTS(*text));
    if (bytes_equal(*word, bytes_of_text("NULL")))
        *word = (Bytes){0};
    else if (word->size > 2 && bytes_start_with(*word, bytes_of_text("0x")) &&
             hex_parse(arena, (Bytes){word->data + 2, word->size - 2}, word))
        return MISSPELT(arena, "0x must be followed by pairs of hexadecimal digits");
    return NULL;
}

static Error *take_argument(Arena *arena, Bytes *text, Argument *argument)
{
    Bytes rest = *text;
    Bytes key = take_bare_word(&rest);
    if (key.size > 0 && scan_byte(&rest, '=')) {
        argument->key = key;
        *text = rest;
    }
    argument->is_list = scan_byte(text, '(');
    do {
        scan_spaces(text);
        if (argument->is_list && scan_byte(text, ')'))
            break;
        Bytes word = {0};
        TRY(notation_take_word(arena, text, &word));
        APPEND(arena, &argument->words, word);
    } while (argument->is_list);
    return NULL;
}

/* The first that is left with that key, or with none. */
static const Argument *use_argument(ArgumentList arguments, const char *key)
{
    EACH(argument, arguments) {
        if (!argument->is_used && bytes_equal(argument->key, bytes_of_text(key ? key : ""))) {
            argument->is_used = true;
            return argument;
        }
    }
    return NULL;
}

static Error *put_number(Arena *arena, Bytes word, size_t size, Buffer *out)
{
    int64_t number = 0;
    int64_t bound = INT64_C(1) << 8 * size;
    if (integer_parse(arena, TYPE_BIGINT, word, &number) || number >= bound || number < -bound / 2)
        return MISSPELT(arena, "\"%.*s\" is not a number of %zu bits", BYTES_ARGUMENTS(word),
                        8 * size);
    buffer_append_big_endian(out, (uint64_t)number, size);
    return NULL;
}

static Error *put_version(Arena *arena, Bytes word, Buffer *out)
{
    TRY(put_number(arena, scan_digits(&word), 2, out));
    scan_byte(&word, '.');
    return put_number(arena, word, 2, out);
}

static Error *put_word(Arena *arena, FieldForm form, Bytes word, Buffer *out)
{
    if (form == FIELD_FORM_VALUE || form == FIELD_FORM_VALUES) {
        message_put_value(out, word);
        return NULL;
    }
    if (!word.data)
        return MISSPELT(arena, "only a value can be NULL");
    TypeId type = type_named(bytes_to_text(arena, word));
    switch (form) {
    case FIELD_FORM_NUMBER:
        return put_number(arena, word, 4, out);
    case FIELD_FORM_VERSION:
        return put_version(arena, word, out);
    case FIELD_FORM_TYPES:
        if (type == TYPE_UNKNOWN)
            return put_number(arena, word, 4, out);
        message_put_32(out, type_traits[type].oid);
        return NULL;
    case FIELD_FORM_FORMATS:
        if (!word_is_among(word, "text binary"))
            return put_number(arena, word, 2, out);
        message_put_16(out, word_is(word, "binary"));
        return NULL;
    default:
        buffer_append(out, word);
        if (form == FIELD_FORM_TEXT || form == FIELD_FORM_TEXTS)
            buffer_append_byte(out, 0);
        return NULL;
    }
}

static const char *default_word(FieldForm form)
{
    return form == FIELD_FORM_VERSION ? "3.0" : form == FIELD_FORM_NUMBER ? "0" : "";
}

static Error *put_field(Arena *arena, const MessageShape *shape, const FieldShape *field,
                        ArgumentList arguments, Buffer *out)
{
    if (field->form == FIELD_FORM_CODE) {
        message_put_32(out, shape->code);
        return NULL;
    }
    const Argument *argument = use_argument(arguments, field->key);
    if (!argument && !field->key)
        return MISSPELT(arena, "%s needs another argument", shape->name);
    if (field->form < FIELD_FORM_TEXTS && argument && argument->is_list)
        return MISSPELT(arena, "%s has a list where a word belongs", shape->name);
    if (field->form < FIELD_FORM_TEXTS) {
        Bytes word = argument ? argument->words.items[0] : bytes_of_text(default_word(field->form));
        return put_word(arena, field->form, word, out);
    }

    BytesList words = argument ? argument->words : (BytesList){0};
    if (words.count > UINT16_MAX)
        return MISSPELT(arena, "a list has at most %d words", UINT16_MAX);
    if (field->form != FIELD_FORM_TEXTS)
        message_put_16(out, (int32_t)words.count);
    EACH(word, words)
        TRY(put_word(arena, field->form, *word, out));
    if (field->form == FIELD_FORM_TEXTS)
        buffer_append_byte(out, 0);
    return NULL;
}

static Error *put_message(Arena *arena, const MessageShape *shape, ArgumentList arguments,
                          Buffer *out)
{
    size_t start = message_begin(out, shape->kind);
    for (const FieldShape *field = shape->fields; field->form != FIELD_FORM_NONE; field++)
        TRY(put_field(arena, shape, field, arguments, out));
    message_end(out, start);
    EACH(argument, arguments) {
        if (!argument->is_used && argument->key.size > 0)
            return MISSPELT(arena, "%s has no use for %.*s=", shape->name,
                            BYTES_ARGUMENTS(argument->key));
        if (!argument->is_used)
            return MISSPELT(arena, "%s has an argument too many", shape->name);
    }
    return NULL;
}

static Error *put_raw_bytes(Arena *arena, Bytes text, Buffer *out)
{
    for (scan_spaces(&text); text.size > 0; scan_spaces(&text)) {
        Bytes word = {0};
        TRY(notation_take_word(arena, &text, &word));
        TRY(put_word(arena, FIELD_FORM_REST, word, out));
    }
    return NULL;
}

/* WIRE-29 */
Error *notation_read_request(Arena *arena, Bytes line, Buffer *out)
{
    scan_spaces(&line);
    Bytes name = take_bare_word(&line);
    if (bytes_equal(name, bytes_of_text("Bytes")))
        return put_raw_bytes(arena, line, out);
    const MessageShape *shape = request_shapes;
    while (shape->name && !bytes_equal(name, bytes_of_text(shape->name)))
        shape++;
    if (!shape->name)
        return MISSPELT(arena, "unknown message \"%.*s\"", BYTES_ARGUMENTS(name));

    ArgumentList arguments = {0};
    for (scan_spaces(&line); line.size > 0; scan_spaces(&line)) {
        Argument argument = {0};
        TRY(take_argument(arena, &line, &argument));
        APPEND(arena, &arguments, argument);
    }
    return put_message(arena, shape, arguments, out);
}
