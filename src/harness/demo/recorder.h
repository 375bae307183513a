/*
 * Writes a test file as its records run. Each is in the file before it runs, and gets its expected
 * output afterwards, so the file can be replayed however the process ends.
 */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

/* In the first text, for recorder_close to fill in. */
#define UNKNOWN_TRACE "trace=????????????????"

/* Zeroed, it only counts lines. */
typedef struct Recorder {
    const char *path;
    bool is_writing;
    bool is_cut_short; /* it has said why on standard error */
    int descriptor;
    size_t trace_offset;
    size_t size; /* these two are of what is there to stay */
    size_t line_count;
    Bytes proposal;
} Recorder;

/* Refuses a path that exists. NULL writes no file. */
Error *recorder_open(Recorder *recorder, Arena *arena, const char *path, Bytes first_text);

/* Takes the place of a proposal that was not confirmed. Borrows the text until the next call. */
void recorder_propose(Recorder *recorder, Bytes record);
void recorder_confirm(Recorder *recorder, Arena *arena, Bytes output);

void recorder_close(Recorder *recorder, Arena *arena, uint64_t trace_hash);
