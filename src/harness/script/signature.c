#include "harness/script/signature.h"

#include <ctype.h>
#include <string.h>

#include "harness/script/words.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz-" DIGITS

Signature signature_of(Arena *arena, const Finding *failure)
{
    const Judgement *judgement = &failure->judgement;
    Symptom symptom =
        *judgement->symptom.name ? judgement->symptom : symptom_of_words("", judgement->summary);
    return (Signature){arena_copy_text(arena, symptom.name),
                       judgement->constructs
                           ? construct_name((Construct)__builtin_ctz(judgement->constructs))
                           : ""};
}

const char *signature_text(Arena *arena, Signature signature)
{
    return arena_format(arena, "%s%s%s", signature.symptom, *signature.construct ? "." : "",
                        signature.construct);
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
    const char *slash = strrchr(name, '/');
    name = slash ? slash + 1 : name;
    while (isupper((unsigned char)*name) && name[strcspn(name, "-.")] == '-')
        name = strchr(name, '-') + 1;

    Bytes rest = bytes_of_text(name);
    const char *symptom = bytes_to_text(arena, take_until(&rest, '.'));
    Construct construct = construct_named(take_until(&rest, '.'));
    return (Signature){symptom, construct < CONSTRUCT_COUNT ? construct_name(construct) : ""};
}

Signature signature_from_file(Arena *arena, const char *name, Bytes text)
{
    static const char label[] = "signature: ";
    for (Bytes line; (line = take_line(&text)).size > 0 && line.data[0] == '#';) {
        const char *found = strstr(bytes_to_text(arena, line), label);
        if (!found)
            continue;
        found += strlen(label);
        name = arena_format(arena, "%.*s", (int)strspn(found, NAME_LETTERS "."), found);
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
                   signature_text(arena, (Signature){symptom, construct_name(construct)}));
    }
    if (blames_no_syntax)
        APPEND(arena, &signatures, symptom);
    return signatures;
}
