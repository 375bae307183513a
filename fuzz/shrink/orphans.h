/* A statement on a table that is not there may still take the time that a race needs, but puzzles.
 */
#pragma once

#include "fuzz/shrink/sketch.h"

/* Whether the edit has dropped the creation of a table that some statement still names. */
bool edit_orphans_statement(Arena *arena, const Sketch *before, const Sketch *after);
