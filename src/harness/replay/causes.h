/* The chain of events that led to one. */
#pragma once

#include "harness/replay/telling.h"

/* REPLAY-5: in order, from the start of the entry's task if it has one, up to the entry. */
EntryList causes_of(Arena *arena, const Entry *end);

/* A line for each step: a call has its reply, and a round of Raft its syncs. */
LineList causes_as_lines(Arena *arena, const Chronicle *chronicle, EntryList chain);
