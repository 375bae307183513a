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
bool signature_covers(Arena *arena, Signature known, const Finding *failure)
{
    ConstructSet constructs = failure->judgement.constructs;
    if (strcmp(known.symptom, signature_of(arena, failure).symptom) != 0)
        return false;
    if (!*known.construct)
        return constructs == 0;
    return constructs & ONLY_CONSTRUCT(construct_named(bytes_of_text(known.construct)));
}
