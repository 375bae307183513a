#include "harness/script/signature.h"

#include <ctype.h>
#include <string.h>

#include "harness/script/files.h"
#include "harness/script/words.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz-" DIGITS

enum {
    MOST_TRAITS_BYTES = 120, /* so that it can name a file */
};

Signature signature_of(Arena *arena, const Finding *failure)
{
    const Judgement *judgement = &failure->judgement;
    Symptom symptom =
        *judgement->symptom.name ? judgement->symptom : symptom_of_words("", judgement->summary);
    return (Signature){arena_copy_text(arena, symptom.name),
                       .construct =
                           judgement->constructs
                               ? construct_name((Construct)__builtin_ctz(judgement->constructs))
                               : ""};
}

const char *signature_text(Arena *arena, Signature signature)
{
    return arena_format(arena, "%s%s%s%s", signature.symptom, *signature.construct ? "." : "",
                        signature.construct, signature.traits ? signature.traits : "");
}

/* CONSTRUCT_COUNT if it names none. */
static Construct construct_named(Bytes name)
{
    Construct construct = 0;
    while (construct < CONSTRUCT_COUNT && !bytes_are_text(name, construct_name(construct)))
        construct++;
    return construct;
}

/* SIGNATURE-7 */
Signature signature_from_name(Arena *arena, const char *name)
{
    name = path_name(name);
    while (isupper((unsigned char)*name) && name[strcspn(name, "-.")] == '-')
        name = strchr(name, '-') + 1;

    const char *traits = name + strcspn(name, "+");
    Bytes rest = {(const uint8_t *)name, (size_t)(traits - name)};
    const char *symptom = bytes_to_text(arena, take_until(&rest, '.'));
    Construct construct = construct_named(take_until(&rest, '.'));
    return (Signature){symptom, construct < CONSTRUCT_COUNT ? construct_name(construct) : "",
                       arena_format(arena, "%.*s", (int)strspn(traits, NAME_LETTERS "+"), traits)};
}

Signature signature_from_file(Arena *arena, const char *name, Bytes text)
{
    static const char label[] = "signature: ";
    for (Bytes line; (line = take_line(&text)).size > 0 && line.data[0] == '#';) {
        const char *found = strstr(bytes_to_text(arena, line), label);
        if (!found)
            continue;
        found += strlen(label);
        name = arena_format(arena, "%.*s", (int)strspn(found, NAME_LETTERS ".+"), found);
        break;
    }
    return signature_from_name(arena, name);
}

/* SIGNATURE-8 */
TextList signatures_covering(Arena *arena, const Finding *failure)
{
    const char *symptom = signature_of(arena, failure).symptom;
    ConstructSet constructs = failure->judgement.constructs;
    bool blames_no_syntax = constructs == 0 || (constructs & ONLY_CONSTRUCT(CONSTRUCT_RACE));
    if (blames_no_syntax && strcmp(symptom, WRONG_RESULT) == 0)
        constructs |= ONLY_CONSTRUCT(CONSTRUCT_RACE);

    TextList signatures = {0};
    for (Construct construct = 0; construct < CONSTRUCT_COUNT; construct++) {
        if (constructs & ONLY_CONSTRUCT(construct))
            APPEND(arena, &signatures,
                   signature_text(arena,
                                  (Signature){symptom, .construct = construct_name(construct)}));
    }
    if (blames_no_syntax)
        APPEND(arena, &signatures, symptom);
    return signatures;
}

/* SIGNATURE-9 */
Signature signature_with_traits(Arena *arena, Signature signature, TextList words)
{
    Buffer traits = {.arena = arena};
    EACH(word, words) {
        if (strcmp(*word, signature.symptom) != 0 && strcmp(*word, signature.construct) != 0 &&
            traits.size + strlen(*word) < MOST_TRAITS_BYTES)
            buffer_format(&traits, "+%s", *word);
    }
    signature.traits = buffer_text(&traits);
    return signature;
}

static Bytes take_signature_word(const char **rest)
{
    Bytes word = {(const uint8_t *)*rest, strcspn(*rest, ".+")};
    *rest += word.size + ((*rest)[word.size] != '\0');
    return word;
}

TextList signature_words(Arena *arena, const char *signature)
{
    TextList words = {0};
    while (*signature)
        APPEND(arena, &words, bytes_to_text(arena, take_signature_word(&signature)));
    return words;
}

/* SIGNATURE-8, SIGNATURE-10 */
bool signature_covers(const char *signature, TextList covering, TextList words)
{
    if (!strchr(signature, '+'))
        return texts_include(covering, signature);
    while (*signature) {
        if (word_position(take_signature_word(&signature), words) == words.count)
            return false;
    }
    return true;
}
