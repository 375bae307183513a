/* A template for numbers as symbols, for the files template_number*.c. */
#pragma once

#include "sql/expr/template.h"

typedef enum SymbolKind {
    SYMBOL_DIGIT,
    SYMBOL_ZERO,
    SYMBOL_POINT,
    SYMBOL_COMMA,
    SYMBOL_SIGN,        /* S, which stays beside the digits */
    SYMBOL_MINUS,       /* these three stay where they are: MI, */
    SYMBOL_PLUS,        /* PL */
    SYMBOL_EITHER_SIGN, /* and SG */
    SYMBOL_BRACKETS,
    SYMBOL_CURRENCY,
    SYMBOL_ROMAN,
    SYMBOL_ORDINAL,
    SYMBOL_SHIFT,
    SYMBOL_EXPONENT,
    SYMBOL_TRIM,
    SYMBOL_IDLE, /* one that PostgreSQL accepts, and gives no meaning */
    SYMBOL_LITERAL,
    SYMBOL_KIND_COUNT,
} SymbolKind;

typedef struct Symbol {
    SymbolKind kind;
    LetterCase letter_case;
    Bytes literal;
} Symbol;

typedef struct NumberTemplate {
    LIST(Symbol) symbols;
    bool has[SYMBOL_KIND_COUNT]; /* SG counts as MI and as PL too */
    int32_t whole_digits;
    int32_t scale;
    int32_t shift;        /* the digits after V */
    int32_t first_zero;   /* how many digits come before the first 0, if that is before the point */
    int32_t through_zero; /* how many up to and with the last 0 */
    bool pads_with_zeros;
    int32_t digits_before_sign; /* of an S; all of them if it follows the point */
    bool has_sign_after_point;
} NumberTemplate;

/* 42601 for symbols that cannot go together. */
Error *number_template_parse(Arena *arena, Bytes text, NumberTemplate *template);
