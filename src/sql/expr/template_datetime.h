/* A template for dates and times as tokens, for the files template_datetime*.c. */
#pragma once

#include "sql/expr/template.h"

/* What a pattern shows. */
typedef enum Quantity {
    OF_NOTHING, /* FX, which only makes reading strict */
    OF_HOUR,
    OF_HOUR_OF_TWELVE,
    OF_MINUTE,
    OF_SECOND,
    OF_MILLISECONDS,
    OF_FRACTION, /* US */
    OF_ROUNDED_FRACTION,
    OF_SECOND_OF_DAY,
    OF_MERIDIEM,
    OF_YEAR,
    OF_YEAR_WITH_COMMA,
    OF_CENTURY,
    OF_QUARTER,
    OF_MONTH,
    OF_ROMAN_MONTH,
    OF_WEEK,
    OF_WEEK_OF_MONTH,
    OF_DAY,
    OF_DAY_OF_YEAR,
    OF_JULIAN_DAY,
    OF_DAY_OF_WEEK, /* an interval has none of these last */
    OF_DAY_NAME,
    OF_MONTH_NAME,
    OF_ERA,
    OF_ZONE_NAME,
    OF_ZONE_HOURS,
    OF_ZONE_MINUTES,
    OF_ZONE_OFFSET,
    QUANTITY_COUNT,
} Quantity;

typedef enum Reckoning {
    EITHER_RECKONING,
    GREGORIAN,
    ISO_WEEKS,
} Reckoning;

typedef struct Pattern {
    const char *keyword;
    Quantity quantity;
    int width; /* in digits or letters */
    Reckoning reckoning;
} Pattern;

typedef struct Token {
    const Pattern *pattern; /* NULL for a literal */
    LetterCase letter_case;
    bool is_trimmed; /* by FM or TM */
    bool is_filled;  /* not by FM */
    bool is_ordinal;
    LetterCase ordinal_case;
    Bytes literal;
    bool is_quoted;
} Token;

/* False at the end. */
bool template_take_token(Arena *arena, Bytes *template, Token *token);

/* The words that a pattern chooses among, in capitals and up to a NULL. NULL for a number. */
const char *const *pattern_words(const Pattern *pattern);
