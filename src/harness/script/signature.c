#include "harness/script/signature.h"

#include <ctype.h>
#include <string.h>

static const char *slug_of(Arena *arena, Bytes text)
{
    Buffer slug = {.arena = arena};
    bool has_gap = false;
    for (size_t i = 0; i < text.size; i++) {
        if (isalnum(text.data[i]) && has_gap && slug.size > 0)
            buffer_append_byte(&slug, '-');
        has_gap = !isalnum(text.data[i]);
        if (!has_gap)
            buffer_append_byte(&slug, (uint8_t)tolower(text.data[i]));
    }
    return buffer_text(&slug);
}

Signature signature_of(Arena *arena, const Finding *failure)
{
    return (Signature){slug_of(arena, failure->judgement.summary), ""};
}

const char *signature_text(Arena *arena, Signature signature)
{
    return arena_format(arena, "%s%s%s", signature.symptom, *signature.construct ? "." : "",
                        signature.construct);
}

Signature signature_from_name(Arena *arena, const char *name)
{
    const char *slash = strrchr(name, '/');
    name = slash ? slash + 1 : name;
    return (Signature){arena_format(arena, "%.*s", (int)strcspn(name, "."), name), ""};
}

bool signature_covers(Arena *arena, Signature known, const Finding *failure)
{
    return strcmp(known.symptom, signature_of(arena, failure).symptom) == 0;
}
