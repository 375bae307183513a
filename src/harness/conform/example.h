/* What a report shows of a case. */
#pragma once

#include "harness/script/cases.h"

/* The case's records up to `last`, as in a test file, after the part of the set-up that they use.
 */
const char *example_of(Arena *arena, const Section *section, const Record *last);

/* A copy that is UTF-8, with control characters but for the line break as \xHH. Accepts NULL. */
const char *text_for_report(Arena *arena, const char *text);
