#include "harness/script/oracle_set.h"

#include "harness/script/words.h"

static const char *const names[] = {"model", "placement", "plans", "partitions", "fresh", "all"};

/* ORACLE-8 */
Error *oracles_add(Arena *arena, Bytes name, OracleSet *oracles)
{
    size_t position = word_position(name, NAMES_OF(names));
    if (position == COUNT_OF(names))
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "an oracle is %s, not \"%.*s\"",
                         names_as_choice(arena, NAMES_OF(names)), BYTES_ARGUMENTS(name));
    *oracles |= bytes_are_text(name, "all") ? EVERY_ORACLE : 1U << position;
    return NULL;
}

const char *oracles_text(Arena *arena, OracleSet oracles)
{
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (oracles & 1U << i)
            buffer_format(&text, "%s%s", text.size > 0 ? "," : "", names[i]);
    }
    return buffer_text(&text);
}
