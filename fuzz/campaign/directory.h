/* Puts files in a directory that other campaigns may share. No file is ever seen half written. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

/* Makes the directory and its parents, and fails unless files can be written there. */
Error *directory_prepare(Arena *arena, const char *directory);

const char *directory_path(Arena *arena, const char *directory, const char *name);

/* Whether the file is there, with just these contents. */
bool path_holds(Arena *arena, const char *path, Bytes contents);

/* Does nothing but set `*is_taken` if the path exists. */
Error *path_create(Arena *arena, const char *path, Bytes contents, bool *is_taken);

/* Creates or replaces it. */
Error *path_replace(Arena *arena, const char *path, Bytes contents);
