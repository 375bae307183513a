/* Chrome's JSON trace events, which Perfetto opens. See spec/replay.md. */
#pragma once

#include <stdio.h>

#include "harness/trace/chronicle.h"

/* `entries` are those of the chronicle to show, in order. */
void perfetto_write(Arena *arena, FILE *file, const Chronicle *chronicle, EntryList entries);
