/* Names for failures that stay the same across seeds and commits. See spec/signatures.md. */
#pragma once

#include "harness/script/runner.h"

/* Its words are lower-case letters, digits and dashes. */
typedef struct Signature {
    const char *symptom; /* what the oracle saw. A shrinker must keep it */

    /*
     * Where many causes share a symptom: the most telling construct of the failing statement, such
     * as "offset". Otherwise empty. Shrinking may lead to a plainer one.
     */
    const char *construct;

    const char *traits; /* as in "+having+rollup"; or NULL */
} Signature;

Signature signature_of(Arena *arena, const Finding *failure);

/* As in "wrong-result.grouping+rollup", which is the stem of a saved file's name. */
const char *signature_text(Arena *arena, Signature signature);

/* Reads a file's name, with or without folders and further suffixes. */
Signature signature_from_name(Arena *arena, const char *name);

/* Prefers a `signature: X` in the leading comments of the file's text. */
Signature signature_from_file(Arena *arena, const char *name, Bytes text);

/* The text of each signature that the failure may well be a case of, its own among them. */
TextList signatures_covering(Arena *arena, const Finding *failure);

/* With the first few of those sorted words that it does not have yet. */
Signature signature_with_traits(Arena *arena, Signature signature, TextList words);

/* The symptom, the construct and the traits in a signature's text. */
TextList signature_words(Arena *arena, const char *signature);

/* Whether it covers a failure that has those covering signatures, and those words. */
bool signature_covers(const char *signature, TextList covering, TextList words);
