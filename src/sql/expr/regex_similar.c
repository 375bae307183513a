/* SIMILAR TO patterns (FUNC-26). The translation is PostgreSQL's, since SQL can look at it. */
#include <string.h>

#include "sql/expr/regex.h"
#include "sql/expr/strings.h"

typedef struct Translation {
    Buffer out;
    size_t quote_count;
    size_t bracket_depth;
    size_t opening_size; /* of the [ or [^ just before, after which a ] closes nothing; else 0 */
} Translation;

/* Two escaped quotes mark the part that SUBSTRING returns. What comes before it is lazy. */
static Error *translate_escaped(Translation *translation, Bytes character)
{
    static const char *const separators[] = {"){1,1}?(", "){1,1}(?:"};
    translation->opening_size = 0;
    if (*character.data != '"' || translation->bracket_depth > 0) {
        buffer_append_byte(&translation->out, '\\');
        buffer_append(&translation->out, character);
    } else if (translation->quote_count < COUNT_OF(separators)) {
        buffer_append_text(&translation->out, separators[translation->quote_count++]);
    } else {
        return error_new(
            translation->out.arena, SQLSTATE_INVALID_USE_OF_ESCAPE_CHARACTER,
            "SQL regular expression may not contain more than two escape-double-quote separators");
    }
    return NULL;
}

static void translate_in_brackets(Translation *translation, Bytes character)
{
    uint8_t byte = *character.data;
    if (byte == '\\')
        buffer_append_byte(&translation->out, '\\');
    buffer_append(&translation->out, character);
    translation->bracket_depth += byte == '[';
    translation->bracket_depth -= byte == ']' && translation->opening_size == 0;
    translation->opening_size = byte == '^' && translation->opening_size == 1 ? 2 : 0;
}

static void translate_plain(Translation *translation, Bytes character)
{
    uint8_t byte = *character.data;
    if (strchr("\\.^$", byte))
        buffer_append_byte(&translation->out, '\\');
    buffer_append(&translation->out, byte == '%'   ? bytes_of_text(".*")
                                     : byte == '_' ? bytes_of_text(".")
                                     : byte == '(' ? bytes_of_text("(?:")
                                                   : character);
    translation->bracket_depth = translation->opening_size = byte == '[';
}

Error *regex_from_similar(Arena *arena, Bytes pattern, Bytes escape, Bytes *result)
{
    if (text_length(escape) > 1)
        return error_new(arena, SQLSTATE_INVALID_ESCAPE_SEQUENCE, "invalid escape string");
    Translation translation = {.out = {.arena = arena}};
    buffer_append_text(&translation.out, "^(?:");
    while (pattern.size > 0) {
        Bytes character = take_character(&pattern);
        if (bytes_equal(character, escape))
            TRY(pattern.size > 0 ? translate_escaped(&translation, take_character(&pattern))
                                 : NULL);
        else if (translation.bracket_depth > 0)
            translate_in_brackets(&translation, character);
        else
            translate_plain(&translation, character);
        TRY(check_result_size(arena, translation.out.size));
    }
    TRY(result_append(&translation.out, bytes_of_text(")$")));
    *result = buffer_bytes(&translation.out);
    return NULL;
}
