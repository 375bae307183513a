/* Names for failures that stay the same across seeds and commits. See spec/signatures.md. */
#pragma once

#include "harness/script/runner.h"

/* Both parts are lower-case letters, digits and dashes. */
typedef struct Signature {
    const char *symptom; /* what the oracle saw. A shrinker must keep it */

    /*
     * Where many causes share a symptom: the most telling construct of the failing statement, such
     * as "offset". Otherwise empty. Shrinking may lead to a plainer one.
     */
    const char *construct;
} Signature;

Signature signature_of(Arena *arena, const Finding *failure);

/* The parts with a dot between them, which is the stem of a saved file's name. */
const char *signature_text(Arena *arena, Signature signature);

/* Reads a file's name, with or without folders and further suffixes. */
Signature signature_from_name(Arena *arena, const char *name);

/* Prefers a `signature: X` in the leading comments of the file's text. */
Signature signature_from_file(Arena *arena, const char *name, Bytes text);

/* The text of each signature that the failure may well be a case of, its own among them. */
TextList signatures_covering(Arena *arena, const Finding *failure);
