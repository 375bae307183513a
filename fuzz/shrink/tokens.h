/* SQL as tokens and brackets. Edits made here keep the author's spelling of all that they spare. */
#pragma once

#include "base/buffer.h"
#include "harness/script/sql_lexer.h"

typedef struct Token {
    LexemeKind kind;
    Bytes text;
    bool follows_blank;
    size_t next; /* the token after it; or if it opens a bracket or a CASE, after that closes */
} Token;

typedef LIST(Token) TokenList;

/* The tokens from `start` up to but not including `end`. */
typedef struct Stretch {
    size_t start;
    size_t end;
} Stretch;

typedef LIST(Stretch) StretchList;

/* Comments are left out. The tokens borrow from the text. */
TokenList tokens_of(Arena *arena, const char *sql);

/*
 * The position after the pattern if it matches at `start`, or else 0. A pattern has tokens in any
 * case with blanks between them, `_` for any one word or literal, and `()` for a whole bracket.
 */
size_t tokens_match(TokenList tokens, size_t start, const char *pattern);

/* The same for the first of several patterns that matches. They have ` | ` between them. */
size_t tokens_match_any(TokenList tokens, size_t start, const char *patterns);

/* The first position in the stretch, outside its brackets, at which any matches; or else its end.
 */
size_t tokens_find(TokenList tokens, Stretch stretch, const char *patterns);

/* What stands between the commas that are outside the stretch's brackets. */
StretchList tokens_items(Arena *arena, TokenList tokens, Stretch stretch);

/* What to remove so that `count` pieces go, from `first` on, with as many separators. */
Stretch stretch_of_pieces(StretchList pieces, size_t first, size_t count);

/* What the bracket that opens at the position holds. */
Stretch tokens_inside(TokenList tokens, size_t position);

/* The rows of `INSERT ... VALUES`, and none for any other statement. */
StretchList tokens_rows(Arena *arena, TokenList tokens);

/* By its first words, after any comments. With TO or AND CHAIN, a transaction stays open. */
bool sql_opens_transaction(const char *sql);
bool sql_closes_transaction(const char *sql);

/* Text to put in the place of a stretch. */
typedef struct Splice {
    Stretch stretch;
    const char *text;
} Splice;

/* On one line. */
const char *tokens_text(Arena *arena, TokenList tokens, Stretch stretch);

/* All of the tokens on one line, but for the splices, which are in order and do not overlap. */
const char *tokens_splice(Arena *arena, TokenList tokens, const Splice *splices, size_t count);
