/* Finds, reads and replaces test files. The message of an error starts with the path. */
#pragma once

#include <stdio.h>

#include "base/bytes.h"
#include "base/error.h"

enum {
    LARGEST_FILE_MEBIBYTES = 256 /* that can be read */
};

/* "PATH: cannot ACTION: REASON", with the reason taken from errno. */
Error *file_error(Arena *arena, const char *path, const char *action);

/* What follows the last slash. */
const char *path_name(const char *path);

/* By its extension, .test or .slt. */
bool path_is_test_file(const char *path);

/* Of the name without that extension. */
size_t test_file_stem_size(const char *name);

/* Whether both exist and are one file, under whatever names. */
bool paths_are_one_file(const char *left, const char *right);

/* Appends the path itself, or else every *EXTENSION under that directory in bytewise order. A
 * NULL extension stands for those of test files. */
Error *files_find(Arena *arena, const char *path, const char *extension, TextList *paths);

/* The same for test files, of which there must be one. */
Error *files_find_tests(Arena *arena, const char *path, TextList *paths);

Error *file_read(Arena *arena, const char *path, Bytes *contents);

/* Without any byte-order mark. Refuses UTF-16 and its like. */
Error *file_read_text(Arena *arena, const char *path, Bytes *text);

/* From where the file stands. `path` only names it in an error. */
Error *file_read_rest(Arena *arena, const char *path, FILE *file, Bytes *contents);

/* False, with errno set, unless all of it is written. */
bool descriptor_write(int descriptor, Bytes contents);

/* All or nothing. Keeps the file's permissions, and follows a symbolic link. */
Error *file_replace(Arena *arena, const char *path, Bytes contents);
