/* Putting spans in key order. */
#pragma once

#include "base/bytes.h"

/* By their starts, in place. Uses `arena` only meanwhile. */
void span_list_sort(Arena *arena, SpanList spans);
