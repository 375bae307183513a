#include "fuzz/shrink/phrase.h"

#include <inttypes.h>
#include <string.h>

#include "harness/script/words.h"

#define OPTIONAL " optional"

/* A blank after a comma parts nothing, since `key=a, b` is one argument. */
static TextList split_outside(Arena *arena, Bytes text, uint8_t separator)
{
    TextList parts = {0};
    size_t depth = 0;
    uint8_t quote = 0;
    for (size_t i = 0, start = 0; i <= text.size; i++) {
        uint8_t byte = i < text.size ? text.data[i] : 0;
        bool separates = separator == ' ' ? byte_is_blank(byte) && i > 0 && text.data[i - 1] != ','
                                          : byte == separator;
        if (byte == 0 || (separates && depth == 0 && !quote)) {
            Bytes part = without_leading_blanks((Bytes){text.data + start, i - start});
            if (part.size > 0)
                APPEND(arena, &parts, bytes_to_text(arena, without_trailing_blanks(part)));
            start = i + 1;
        } else if (quote ? byte == quote : byte == '\'' || byte == '"') {
            quote = quote ? 0 : byte;
        } else if (!quote) {
            depth += (size_t)(byte == '(') - (size_t)(byte == ')' && depth > 0);
        }
    }
    return parts;
}

TextList phrase_words(Arena *arena, const char *phrase)
{
    TextList words = split_outside(arena, bytes_of_text(phrase), ' ');
    for (size_t i = 0; i < words.count; i++) {
        if (words.items[i][0] == '#')
            words.count = i;
    }
    return words;
}

bool phrase_is(const char *phrase, const char *names)
{
    Bytes first = {(const uint8_t *)phrase, strcspn(phrase, " \t")};
    for (Bytes rest = bytes_of_text(names); rest.size > 0;) {
        if (bytes_equal(take_word(&rest), first))
            return true;
    }
    return false;
}

bool phrase_is_optional(const char *phrase)
{
    const char *last = strrchr(phrase, ' ');
    return last && strcmp(last, OPTIONAL) == 0;
}

static size_t key_position(TextList words, const char *key)
{
    size_t length = strlen(key);
    EACH(word, words) {
        if (strncmp(*word, key, length) == 0 && (*word)[length] == '=')
            return (size_t)(word - words.items);
    }
    return words.count;
}

const char *phrase_value(Arena *arena, const char *phrase, const char *key)
{
    TextList words = phrase_words(arena, phrase);
    size_t position = key_position(words, key);
    return position < words.count ? words.items[position] + strlen(key) + 1 : NULL;
}

const char *phrase_with(Arena *arena, const char *phrase, const char *key, const char *value)
{
    TextList words = phrase_words(arena, phrase);
    bool is_optional = phrase_is_optional(phrase);
    words = texts_without(arena, words, words.count - is_optional, 1);
    size_t position = key_position(words, key);
    if (position >= words.count)
        APPEND(arena, &words, NULL);
    ASSERT(words.items);
    if (value)
        words.items[position] = arena_format(arena, "%s=%s", key, value);
    else
        REMOVE_AT(words, position);
    return arena_format(arena, "%s%s", texts_join(arena, words, " "), is_optional ? OPTIONAL : "");
}

TextList phrase_items(Arena *arena, const char *phrase, const char *key)
{
    const char *value = phrase_value(arena, phrase, key);
    Bytes items = bytes_of_text(value ? value : "");
    if (items.size >= 2 && items.data[0] == '(')
        items = (Bytes){items.data + 1, items.size - 2};
    return split_outside(arena, items, ',');
}

const char *phrase_with_items(Arena *arena, const char *phrase, const char *key, TextList items)
{
    const char *list = arena_format(arena, "(%s)", texts_join(arena, items, ", "));
    return phrase_with(arena, phrase, key, items.count > 0 ? list : NULL);
}

const char *texts_join(Arena *arena, TextList texts, const char *separator)
{
    Buffer joined = {.arena = arena};
    for (size_t i = 0; i < texts.count; i++) {
        buffer_append_text(&joined, i > 0 ? separator : "");
        buffer_append_text(&joined, texts.items[i]);
    }
    return buffer_text(&joined);
}

TextList texts_without(Arena *arena, TextList texts, size_t first, size_t count)
{
    TextList kept = {0};
    for (size_t i = 0; i < texts.count; i++) {
        if (i < first || i >= first + count)
            APPEND(arena, &kept, texts.items[i]);
    }
    return kept;
}

const char *duration_phrase(Arena *arena, int64_t nanoseconds)
{
    static const char *const units[] = {"us", "ms", "s"};
    int64_t count = MAX((nanoseconds + 999) / 1000, 1);
    int64_t step = 1;
    while (count / step >= 100)
        step *= 10;
    count = (count + step - 1) / step * step;

    size_t unit = 0;
    for (; count % 1000 == 0 && unit + 1 < COUNT_OF(units); unit++)
        count /= 1000;
    return arena_format(arena, "%" PRId64 "%s", count, units[unit]);
}
