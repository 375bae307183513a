/* The files of --known and --write-known. */
#pragma once

#include "cli/outputs.h"

typedef struct KnownFiles {
    const char *path; /* either may be NULL */
    const char *next_path;
} KnownFiles;

/*
 * Reads the first into the map, which is started, and sees that the second can be written and is
 * none of the inputs. That is only to be replaced at the end, so that a run cut short loses no
 * line.
 */
Error *known_files_open(Arena *arena, KnownFiles files, TextList inputs, const Output *outputs,
                        size_t count, Map *known);
