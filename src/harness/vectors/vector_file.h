/* Files of vectors. See spec/vectors.md. */
#pragma once

#include <jansson.h>

#include "base/bytes.h"
#include "base/error.h"

#define VECTOR_EXTENSION ".vectors"

enum {
    VECTOR_PROTOCOL = 1
};

typedef enum Family {
    FAMILY_RECOMMENDATION,
    FAMILY_PARTITIONS,
    FAMILY_ROUTERS,
    FAMILY_PROCESSORS,
    FAMILY_COUNT,
} Family;

extern const char *const family_names[FAMILY_COUNT];

typedef struct TestVector {
    const char *path;
    size_t line;
    const char *name;
    const char *clause;
    Family family;
    bool is_own_choice;
    json_t *ask;
    const json_t *expect; /* a sound pattern */
} TestVector;

typedef LIST(TestVector) TestVectorList;

/* Appends those of a file, which last as long as the arena. An error starts with "PATH:LINE:". */
Error *vector_file_read(Arena *arena, const char *path, TestVectorList *vectors);
