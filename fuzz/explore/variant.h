/* A test file with deviations written into it. */
#pragma once

#include "fuzz/explore/deviation.h"
#include "harness/script/script.h"

/* The file itself is NULL. */
typedef struct Variant Variant;
struct Variant {
    const Variant *parent; /* with all deviations but the last */
    size_t record;         /* that the last is for, by position in the file itself */
    Deviation deviation;
};

size_t variant_depth(const Variant *variant);
bool variant_has_fault(const Variant *variant);

/* Where that record of the file itself stands among the variant's records. */
size_t variant_position(const Variant *variant, size_t record);

Bytes variant_text(Arena *arena, const Script *original, const Variant *variant);
