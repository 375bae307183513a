/* Keeps a scenario as a test file, with what is known of its run in comments. */
#pragma once

#include "base/error.h"
#include "fuzz/generate/scenario.h"

/* The text to run: the scenario on the lines that it will have in its file. */
Bytes saved_file_draft(Arena *arena, const Scenario *scenario);

typedef struct SavedRun {
    const Scenario *scenario;
    const char *version;
    uint64_t trace_hash;
    Bytes account; /* of its failure, or empty */
} SavedRun;

/* Makes the directory and its parents, and fails unless files can be written there. */
Error *saved_file_prepare(Arena *arena, const char *directory);

/* Writes DIRECTORY/WORKLOAD-SEED.test, or numbers the name if a different file has it. */
Error *saved_file_write(Arena *arena, const char *directory, const SavedRun *run,
                        const char **path);
