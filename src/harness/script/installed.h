/* The data that comes with the program. */
#pragma once

#include "base/error.h"

/* The directory share/orrery/NAME or testdata/NAME, found from where the program lies. */
Error *installed_find(Arena *arena, const char *name, const char **directory);
