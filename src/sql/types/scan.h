/* What the input functions share. Each scan_ function takes from the front of `*text`. */
#pragma once

#include "sql/types/type.h"

static inline bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static inline uint8_t lower_case(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte - 'A' + 'a') : byte;
}

static inline uint8_t upper_case(uint8_t byte)
{
    return byte >= 'a' && byte <= 'z' ? (uint8_t)(byte - 'a' + 'A') : byte;
}

static inline bool is_letter(uint8_t byte)
{
    return lower_case(byte) >= 'a' && lower_case(byte) <= 'z';
}

/* Whether there was anything to take. */
bool scan_byte(Bytes *text, char byte);
bool scan_spaces(Bytes *text);

/* An optional sign. True for a minus. */
bool scan_minus(Bytes *text);

/* A run of ASCII digits, or of letters. Empty if there is none. */
Bytes scan_digits(Bytes *text);
Bytes scan_letters(Bytes *text);

/* A point and any digits after it, as a number up to 1. False if there is no point. */
bool scan_fraction(Arena *arena, Bytes *text, double *fraction);

/* Without the white space around it. */
Bytes input_trimmed(Bytes text);

/* The number that the digits spell, or UINT64_MAX if that is less. */
uint64_t digits_value(Bytes digits);

/* Ignores the case of `word`. Keywords are in lower case. */
bool word_is(Bytes word, const char *keyword);

/* Whether `word` is one of the keywords, which single spaces separate. */
bool word_is_among(Bytes word, const char *keywords);

/* 22P02, or 22007 for dates, times and intervals. */
Error *input_syntax_error(Arena *arena, TypeId type, Bytes text);
