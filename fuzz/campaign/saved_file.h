/* Keeps a test file under two lines of comment that say where it is from and how to repeat it. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef struct SavedRun {
    Bytes text;
    const char *origin;    /* such as "seed 7 --nodes 5", or the file that it was shrunk from */
    const char *signature; /* NULL if it passes */
    TextList bugs;
    const char *url;      /* of the target, as a word for the shell; or NULL for the simulator */
    const char *options;  /* with a URL: for `orrery conform`, each after a space */
    uint64_t trace_hash;  /* 0 if it has not run */
    bool is_hash_partial; /* the run ended at its failure, where `orrery test` goes on */
    size_t other_seeds_tried; /* by the shrinker; may be 0 */
    size_t other_seeds_failing;
    Bytes account; /* for comments at the end; may be empty */
} SavedRun;

/* Start one with just its directory. */
typedef struct SavedFile {
    const char *directory;
    const char *path;
    Bytes contents;
    bool is_own; /* it was not there before */
} SavedFile;

/* The text to run, on the lines that it will have in its file. */
Bytes saved_file_draft(Arena *arena, Bytes text);

/* The whole of a file that is called `name`. */
Bytes saved_file_contents(Arena *arena, const SavedRun *run, const char *name);

/* Whether it starts with such a header, and that has a signature. */
bool saved_file_is_failure(Arena *arena, Bytes contents);

/*
 * Writes STEM.test, with a number if a different file has the name, and makes the header
 * agree. This takes the place of what an earlier call wrote, unless somebody has changed that.
 */
Error *saved_file_write(Arena *arena, SavedFile *file, const char *stem, Bytes contents);

/* Unless it was there before, or somebody has changed it. */
void saved_file_remove(Arena *arena, const SavedFile *file);
