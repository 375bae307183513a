/* What a run began and never ended. */
#pragma once

#include "harness/replay/telling.h"

/* REPLAY-7: statements, flows, streams and calls on nodes that stayed up, and whom each waits for.
 */
LineList loose_ends_find(Arena *arena, const Chronicle *chronicle);
