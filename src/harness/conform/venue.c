#include "harness/conform/venue.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *random_text(Arena *arena, const char *alphabet, size_t count)
{
    char *text = arena_allocate(arena, count + 1);
    for (size_t i = 0; i < count; i++)
        text[i] = alphabet[arc4random_uniform((uint32_t)strlen(alphabet))];
    return text;
}

static bool is_part_of_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* The first place at or after `from` where `word` begins a word, in any case; or NULL. */
static const char *find_word(const char *text, const char *from, const char *word, bool is_prefix)
{
    for (; *word && (from = strcasestr(from, word)); from++) {
        if ((from == text || !is_part_of_word(from[-1])) &&
            (is_prefix || !is_part_of_word(from[strlen(word)])))
            return from;
    }
    return NULL;
}

bool text_has_word(const char *text, const char *word)
{
    return text && find_word(text, text, word, false);
}

/* SQL folds some words and not others, so each letter keeps its case. A digit has the third's. */
static const char *replace_word(Arena *arena, const char *text, const char *old, const char *new,
                                bool is_prefix)
{
    char *copy = arena_copy_text(arena, text);
    for (const char *found = text; (found = find_word(text, found, old, is_prefix)); found++) {
        for (size_t i = 0; new[i]; i++) {
            char model = isalpha((unsigned char)found[i]) ? found[i] : found[2];
            copy[found - text + i] = isupper((unsigned char)model) ? (char)toupper(new[i]) : new[i];
        }
    }
    return copy;
}

const char *venue_disguise(const Venue *venue, Arena *arena, const char *text)
{
    return replace_word(arena, text, venue->word, venue->stand_in, venue->is_prefix);
}

const char *venue_reveal(const Venue *venue, Arena *arena, const char *text)
{
    return replace_word(arena, text, venue->stand_in, venue->word, venue->is_prefix);
}
