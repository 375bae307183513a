/* A file of known differences: the ids of cases or of vectors, one on a line. See
 * spec/conformance.md. */
#pragma once

#include "harness/conform/kit.h"

/* Fills the map, which is started, with the whole line for each id. */
Error *known_read(Arena *arena, const char *path, Map *known);

/* The next file: what is against the target now, and what was known and has not been run. */
Bytes known_text(Arena *arena, const char *command, const Map *known, CaseResultList results);
