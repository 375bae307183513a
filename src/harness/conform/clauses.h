/* The clauses of the specification, as the build took them from spec/. */
#pragma once

#include <stdbool.h>

typedef struct Clause {
    const char *name;
    const char *page;
    const char *text; /* with code between backquotes */
    bool is_required; /* of every engine; or else it is Orrery's own choice */
} Clause;

/* A name that spec/ lacks is somebody's own requirement, with an empty page and text. */
Clause clause_named(const char *name);
