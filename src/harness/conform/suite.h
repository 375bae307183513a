/* The conformance suite that comes with the program. */
#pragma once

#include "base/error.h"

/* KIT-1: its directory, found from where the program lies. */
Error *suite_find(Arena *arena, const char **directory);
