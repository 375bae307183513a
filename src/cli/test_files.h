/* Everything that `orrery test` reads and writes, checked before anything runs. */
#pragma once

#include "cli/outputs.h"
#include "cli/test_options.h"
#include "harness/script/reader.h"

/* Reads the test files that the paths stand for. The error has a line for each that is wrong. */
Error *scripts_read(Arena *arena, TextList paths, ScriptReader *read, uint32_t node_count,
                    ScriptList *scripts);

enum {
    OUTPUT_JUNIT,
    OUTPUT_TRACE,
    TEST_OUTPUT_COUNT,
};

typedef struct TestFiles {
    ScriptList scripts;
    Output outputs[TEST_OUTPUT_COUNT];
} TestFiles;

/* The error has a line for each input that is wrong. Close the files even then. */
Error *test_files_open(Arena *arena, const TestOptions *options, TestFiles *files);

/* Fails if anything could not be written. */
Error *test_files_close(Arena *arena, TestFiles *files);
