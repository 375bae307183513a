/*
 * A mark says what a crash cannot have taken from a store, so that its absence is damage. Each log
 * file starts with a block that has room for two, and the library's bytes follow.
 */
#pragma once

#include "base/bytes.h"
#include "runtime/disk.h"

enum {
    /* A whole block, so that no one bad block takes both a record and the mark that covers it. */
    MARKS_BYTES = 4096,
};

typedef struct Mark {
    uint32_t sync_count; /* of this file. Marks take turns by it, so a crash tears at most one */
    uint32_t log_bytes;  /* of the library's, in this file */
    uint32_t first_log;
    uint32_t last_log;
    uint32_t page_count;
} Mark;

DiskStatus mark_write(Runtime *runtime, DiskFile *log, Mark mark);

/* The newer whole mark in a log file's contents. False if there is none. */
bool mark_read(Bytes log, Mark *mark);
