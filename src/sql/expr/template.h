/* The templates of to_char, to_date, to_timestamp and to_number (FUNC-50 to FUNC-55). */
#pragma once

#include "sql/types/value.h"

typedef enum LetterCase {
    UPPER_CASE,
    LOWER_CASE,
    CAPITALIZED,
} LetterCase;

/* Takes the keyword, which is given in capitals, if it comes next in those or in small letters. */
bool template_take_keyword(Bytes *template, const char *keyword, bool may_be_capitalized,
                           LetterCase *letter_case);

/* Takes one character or a quoted string, and gives the text that it stands for. */
Bytes template_take_literal(Arena *arena, Bytes *template);

/* For text that is given in capitals. */
void append_in_case(Buffer *out, const char *text, LetterCase letter_case);

/* ST, ND, RD or TH, for text that ends in a digit. */
const char *ordinal_suffix(Bytes digits);

/* For a number from 1 to 3999. */
const char *roman_numeral(Arena *arena, int64_t number);

/* For any type of number. */
Error *number_to_text(Arena *arena, TypeId type, Value number, Bytes template, Bytes *text);
Error *number_from_text(Arena *arena, Bytes text, Bytes template, Numeric *number);

/* For an interval, or a finite timestamp of either kind. */
Error *datetime_to_text(Arena *arena, const TimeZone *zone, TypeId type, Value value,
                        Bytes template, Bytes *text);

/* For a date or a timestamptz. */
Error *datetime_from_text(Arena *arena, const TimeZone *zone, TypeId type, Bytes text,
                          Bytes template, int64_t *result);
