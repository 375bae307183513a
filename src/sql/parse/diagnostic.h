/* What the parser and the binder share to word and place their errors. */
#pragma once

#include "sql/parse/ast.h"

/* Gives an error that has no position this one, still in bytes. Accepts NULL, and returns it. */
Error *error_at(Position position, Error *error);

/* Turns the error's position from bytes of `source` into characters. Likewise. */
Error *error_in_characters(Bytes source, Error *error);

/* Whether `word` is one of `words`, which single spaces separate. */
bool is_among_words(const char *word, const char *words);
