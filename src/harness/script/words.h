/* Cuts text into lines and words. Every result borrows from the text. */
#pragma once

#include "base/buffer.h"

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ZERO_BYTE_CAUSE "a zero byte; save the file as text in UTF-8"

/* Spaces and tabs. */
bool byte_is_blank(uint8_t byte);

Bytes bytes_after(Bytes bytes, size_t count);
bool bytes_are_text(Bytes bytes, const char *text);
bool bytes_hold(Bytes bytes, uint8_t byte);

Bytes without_leading_blanks(Bytes text);
Bytes without_trailing_blanks(Bytes text);
Bytes without_byte_order_mark(Bytes text);

/* Why a file that starts so is no text in UTF-8, and what to do about it; or else NULL. */
const char *why_not_text(Bytes start);

/* Removes a line and its LF, CRLF or CR from the front of `text`, and returns the line. */
Bytes take_line(Bytes *text);

/* Removes a word and the blanks around it from the front of `text`. Empty at the end. */
Bytes take_word(Bytes *text);

/* Removes the text up to `separator`, and that, from the front of `text`, and returns the text. */
Bytes take_until(Bytes *text, uint8_t separator);

BytesList split_lines(Arena *arena, Bytes text);
BytesList split_words(Arena *arena, Bytes text);

/* Appends the parts with `separator` between them. */
void join_parts(Buffer *out, BytesList parts, const char *separator);

/* False unless the word is decimal digits whose value fits. */
bool word_to_number(Bytes word, uint64_t *number);

/* Whether it could be a mistyping of `name`. */
bool word_is_near(Bytes word, const char *name);

/* `; did you mean "NAME"?` for the nearest of `names`, or nothing if none is near. */
const char *word_suggestion(Arena *arena, Bytes word, TextList names);

/* What follows a regular noun after that count. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* "a, b or c" */
const char *names_as_choice(Arena *arena, TextList names);

/* A TextList over an array of names. */
#define NAMES_OF(array) ((TextList){.items = (const char **)(array), .count = COUNT_OF(array)})

/* The word's position among `names`, or their count if it is absent. */
size_t word_position(Bytes word, TextList names);

bool texts_include(TextList texts, const char *text);

/* Quotes the word if a shell would change it. */
void append_shell_word(Buffer *command, const char *word);
