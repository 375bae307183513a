/* Everything that `orrery test` reads and writes, checked before anything runs. */
#pragma once

#include <stdio.h>

#include "cli/test_options.h"

typedef struct TestFiles {
    LIST(Script) scripts;
    FILE *junit; /* or NULL */
    FILE *trace; /* or NULL */
} TestFiles;

/* The error has a line for each input that is wrong. Close the files even then. */
Error *test_files_open(Arena *arena, const TestOptions *options, TestFiles *files);

/* Fails if anything could not be written. */
Error *test_files_close(Arena *arena, const TestOptions *options, TestFiles *files);
