/* What a run began and never ended. */
#pragma once

#include "harness/replay/telling.h"

/* REPLAY-7: statements, flows, streams and calls on nodes that stayed up, and whom each waits for.
 */
LineList loose_ends_find(Arena *arena, const Chronicle *chronicle);

/* What comes again and again at the very end of a run that spins or polls, heartbeats aside. */
LineList loose_ends_repeating(Arena *arena, const Chronicle *chronicle);
