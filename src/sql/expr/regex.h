/* Regular expressions in PostgreSQL's flavour (FUNC-21 to FUNC-25), matched by PCRE2. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef struct RegexOptions {
    bool ignores_case;
    bool is_literal;
    bool is_expanded;      /* white space and comments are skipped */
    bool stops_at_newline; /* a dot and [^x] match none */
    bool anchors_at_lines; /* ^ and $ match beside one */
    bool is_global;        /* the flag g, which is the caller's to honour */
} RegexOptions;

/* The flags of the regexp_ functions. 22023 for an unknown one. */
Error *regex_read_flags(Arena *arena, Bytes flags, RegexOptions *options);

typedef struct Regex Regex;

/* 2201B if the pattern is invalid. The result, and whatever matching needs, live in `arena`. */
Error *regex_compile(Arena *arena, Bytes pattern, RegexOptions options, Regex **regex);

size_t regex_capture_count(const Regex *regex);

/* Offsets in bytes. */
typedef struct Extent {
    size_t start;
    size_t end;
    bool is_set;
} Extent;

/* The matches in one text, from left to right. All of them share one budget of work. */
typedef struct RegexSearch {
    Regex *regex;
    Bytes text;
    size_t next_start;
    uint64_t steps_left;
    Extent match; /* the latest, not set if there was none */
} RegexSearch;

/* From the character at `start`, which counts from 0. Borrows the text. */
RegexSearch regex_search(Regex *regex, Bytes text, size_t start);

/* These three put their errors in the regex's arena. The first only tells whether any is left. */
Error *regex_test(RegexSearch *search, bool *is_found);
Error *regex_find_next(RegexSearch *search);

/* Of the latest match, which is capture 0. Valid until the regex is next used. */
Error *regex_find_captures(RegexSearch *search, const Extent **captures);

/* The regular expression that a SIMILAR TO pattern stands for. */
Error *regex_from_similar(Arena *arena, Bytes pattern, Bytes escape, Bytes *result);
