/* The loops around the system's calls on files. Those that return false have set errno. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

enum {
    PRIVATE_FILE_MODE = 0600,
    PRIVATE_FOLDER_MODE = 0700,
};

bool files_write(int descriptor, uint64_t offset, Bytes data);

/* Appends the names in a folder, but for "." and "..". */
bool files_list(Arena *arena, int folder, TextList *names);

/* All of a file or a pipe that holds no more than a mebibyte. */
Error *files_read_small(Arena *arena, const char *path, Bytes *contents);
