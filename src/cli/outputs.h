/* The files that a command writes, checked before anything runs. */
#pragma once

#include <stdio.h>

#include "harness/script/script.h"

typedef LIST(Script) ScriptList;

typedef struct Output {
    const char *option;
    const char *path;  /* NULL if it is not wanted, and "-" for standard output */
    FILE *file;        /* NULL unless it is open */
    bool is_test_file; /* so a new file may be named like one */
} Output;

/* The scripts' own files, and those that they load. */
TextList paths_read_by(Arena *arena, ScriptList scripts);

/* Refuses an output that is one of the inputs, or a test file. `outputs_open` does this too. */
Error *output_check(Arena *arena, TextList inputs, const Output *output);

/*
 * CLI-16, CLI-30: empties none unless all can be written. If one is standard output, whatever else
 * the program prints goes to standard error from then on. Close them even after an error.
 */
Error *outputs_open(Arena *arena, TextList inputs, Output *outputs, size_t count);

/* Fails if anything could not be written. */
Error *outputs_close(Arena *arena, Output *outputs, size_t count);
