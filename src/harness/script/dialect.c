#include "harness/script/dialect.h"

#include "harness/script/arguments.h"
#include "harness/script/words.h"

#define RUST "sqllogictest-rs"
#define COCKROACH "CockroachDB's logic tests"

static const struct {
    WordPlace place;
    const char *word;
    const char *origin;
    const char *advice;
} unread_words[] = {
    {PLACE_DIRECTIVE, "include", RUST, "put that file's records here"},
    {PLACE_DIRECTIVE, "system", RUST, "a test file runs no program"},
    {PLACE_DIRECTIVE, "connection", RUST, "write \"session NAME\" once, and then \"on NAME\""},
    {PLACE_DIRECTIVE, "let", COCKROACH " and " RUST, "write the value, or a subquery"},
    {PLACE_DIRECTIVE, "repeat", COCKROACH, "write the record that many times"},
    {PLACE_DIRECTIVE, "user", COCKROACH, "write \"session NAME user=USER\", and \"on NAME\""},
    {PLACE_DIRECTIVE, "awaitstatement", COCKROACH, "write \"await NAME\""},
    {PLACE_DIRECTIVE, "awaitquery", COCKROACH, "write \"await NAME\""},
    {PLACE_OPTION, "async", COCKROACH, "write \"start NAME\" and \"await NAME\""},
    {PLACE_OPTION, "notice", COCKROACH, "\"wire\" shows notices"},
    {PLACE_OPTION, "noticetrace", COCKROACH, "\"wire\" shows notices"},
    {PLACE_OPTION, "kvtrace", COCKROACH, "\"watch\" and \"events\" show what ran"},
    {PLACE_OPTION, "nodeidx", COCKROACH, "write \"session NAME gateway=N\", and \"on NAME\""},
};

/* TEST-95 */
Error *dialect_refuse_unread(Arena *arena, WordPlace place, Bytes word)
{
    for (size_t i = 0; i < COUNT_OF(unread_words); i++) {
        if (unread_words[i].place == place && bytes_are_text(word, unread_words[i].word))
            return MALFORMED(arena, "\"%s\" of %s is not read; %s", unread_words[i].word,
                             unread_words[i].origin, unread_words[i].advice);
    }
    return NULL;
}
