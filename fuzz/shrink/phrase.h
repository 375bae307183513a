/* Reads and edits the first line of a directive as text: `word key=value key=(a, b)`. */
#pragma once

#include "base/buffer.h"
#include "harness/script/words.h"

/* Cut at the blanks outside brackets and quotes, and without a comment at the end. */
TextList phrase_words(Arena *arena, const char *phrase);

/* Whether the first word is one of `names`, which have blanks between them. */
bool phrase_is(const char *phrase, const char *names);

bool phrase_is_optional(const char *phrase);

/* As it is written, or NULL if the key is not given. */
const char *phrase_value(Arena *arena, const char *phrase, const char *key);

/* Sets the key, or with NULL removes it. */
const char *phrase_with(Arena *arena, const char *phrase, const char *key, const char *value);

/* The items of the key's value, and none if it is not given. */
TextList phrase_items(Arena *arena, const char *phrase, const char *key);

/* Sets the key to a list in brackets, or with no items removes it. */
const char *phrase_with_items(Arena *arena, const char *phrase, const char *key, TextList items);

const char *texts_join(Arena *arena, TextList texts, const char *separator);

/* A copy that lacks up to `count` of them, from `first` on. */
TextList texts_without(Arena *arena, TextList texts, size_t first, size_t count);

/* Such as `20ms`: rounded up to a whole number of a unit, with two digits that count. */
const char *duration_phrase(Arena *arena, int64_t nanoseconds);
