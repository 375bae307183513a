/* What the parser and the binder share to choose and place their errors. */
#pragma once

#include "sql/parse/ast.h"

/* Gives an error that has no position this one, still in bytes. Accepts NULL, and returns it. */
static inline Error *error_at(Position position, Error *error)
{
    if (error && error->position == 0)
        error->position = position;
    return error;
}

/* Turns the error's position from bytes of `source` into characters. Likewise. */
Error *error_in_characters(Bytes source, Error *error);

/* Whether `word` is one of `words`, which single spaces separate. */
bool is_among_words(const char *word, const char *words);
