/*
 * Cuts any bytes into SQL's lexemes, and never fails. libpg_query's scanner gives no token at all
 * for a text with one flaw, such as an open quote, and the harness must see into just such texts.
 */
#pragma once

#include "base/bytes.h"

typedef enum LexemeKind {
    LEXEME_END,
    LEXEME_WORD, /* a keyword, or a name with any quotes */
    LEXEME_PARAMETER,
    LEXEME_NUMBER,
    LEXEME_STRING,   /* in any form, with all its parts; one left open takes the rest of the text */
    LEXEME_OPERATOR, /* a whole run of their characters, so `=-` is one */
    LEXEME_PUNCTUATION, /* `::`, or any other single byte */
} LexemeKind;

typedef struct Lexeme {
    LexemeKind kind;
    Bytes text; /* borrowed; at the end, empty and just past the text */
} Lexeme;

/* Removes the next lexeme, and the blanks and comments before it, from the front of `sql`. */
Lexeme take_lexeme(Bytes *sql);
