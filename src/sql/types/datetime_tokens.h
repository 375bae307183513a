/* The tokens of a date, a time or an interval, cut as PostgreSQL cuts them. For this folder only.
 */
#pragma once

#include "base/bytes.h"

/* How reading went. */
typedef enum Verdict {
    VERDICT_READ,
    VERDICT_MALFORMED,
    VERDICT_FIELD_OVERFLOW,
    VERDICT_OFFSET_OVERFLOW,
    VERDICT_UNKNOWN_ZONE,
} Verdict;

/* Returns from the calling function unless `call` has read its part. */
#define READ(call)                                                                                 \
    do {                                                                                           \
        Verdict read_verdict = (call);                                                             \
        if (read_verdict != VERDICT_READ)                                                          \
            return read_verdict;                                                                   \
    } while (0)

static inline Verdict well_formed_if(bool holds)
{
    return holds ? VERDICT_READ : VERDICT_MALFORMED;
}

static inline Verdict in_range_if(bool holds)
{
    return holds ? VERDICT_READ : VERDICT_FIELD_OVERFLOW;
}

typedef enum TokenKind {
    TOKEN_NUMBER,   /* 1999, 4.5, .5 */
    TOKEN_CLOCK,    /* 04:05:06.7 */
    TOKEN_COMPOUND, /* 1999-01-08, jan/8/99, 040506-08, America/New_York, PST8PDT */
    TOKEN_SIGNED,   /* -8, +05:30, -1-2 */
    TOKEN_WORD,     /* January, -infinity */
} TokenKind;

typedef struct Token {
    TokenKind kind;
    char sign; /* '+', '-' or none. It is no part of the text. */
    Bytes text;
} Token;

enum {
    MOST_TOKENS = 25
};

typedef struct Tokens {
    Token items[MOST_TOKENS];
    size_t count;
} Tokens;

/* The tokens borrow from the text. With a byte more for each, they must fit in `room` bytes. */
Verdict tokens_cut(Bytes text, size_t room, Tokens *tokens);

typedef enum WordKind {
    WORD_UNKNOWN,
    WORD_MONTH,       /* its number */
    WORD_WEEKDAY,     /* which is not checked */
    WORD_HALF_OF_DAY, /* the hours that it adds */
    WORD_ERA,         /* 1 for BC */
    WORD_NEAR_DAY,    /* the days from today */
    WORD_NOW,
    WORD_MIDNIGHT, /* in UTC */
    WORD_EPOCH,
    WORD_INFINITY,
    WORD_DAYLIGHT,
    WORD_LABEL, /* the DateField of the next number */
    WORD_TIME_FOLLOWS,
    WORD_FILLER,
} WordKind;

typedef struct Word {
    WordKind kind;
    int value;
} Word;

/* What a word means in a date or a time, unless it names a time zone. */
Word word_meaning(Bytes word);

/* Takes digits, perhaps none, from the front of `*text`. Overflows beyond 31 bits. */
Verdict scan_field(Bytes *text, int64_t *number);
