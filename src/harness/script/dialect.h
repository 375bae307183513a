/* What sqllogictest-rs and CockroachDB's logic tests have, and Orrery does not read. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef enum WordPlace {
    PLACE_DIRECTIVE, /* first on its line */
    PLACE_OPTION,    /* of a statement or a query */
} WordPlace;

/* If the word is one of those, an error that says whose it is and what to write instead. */
Error *dialect_refuse_unread(Arena *arena, WordPlace place, Bytes word);
