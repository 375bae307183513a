/* What a report shows of a case. */
#pragma once

#include "harness/script/cases.h"

/* The case's records up to `last`, as in a test file, after the set-up that they use. */
const char *example_of(Arena *arena, const Section *section, const Record *last);
