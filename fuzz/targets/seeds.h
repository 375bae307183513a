/* The inputs that a fuzzer starts from. Paths are from the top of the repository. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/map.h"

typedef struct Seeds {
    Arena *arena;
    size_t most_bytes;
    Map inputs; /* its keys */
} Seeds;

Seeds seeds_create(Arena *arena, size_t most_bytes);

/* Copies the input, unless it is too long or is there already. */
void seeds_add(Seeds *seeds, Bytes input);

/* The contents of each file that the pattern of a shell matches. There must be one. */
BytesList files_matching(Arena *arena, const char *pattern);

#define TESTDATA_FILES "testdata/*/*.test"

/* The SQL of every record in testdata/. */
TextList testdata_sql(Arena *arena);
