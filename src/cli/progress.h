/* A line on standard error that says how far the work is. It shows only on a terminal. */
#pragma once

#include <stdio.h>

#include "base/arena.h"

typedef struct Progress {
    bool is_enabled;
    bool is_showing;
} Progress;

Progress progress_start(void);

/* Replaces the line, cut to the terminal's width. */
void progress_show(Progress *progress, const char *format, ...) PRINTF_LIKE(2);

/* Call before printing anything else. */
void progress_clear(Progress *progress);

/*
 * A stream that reads from `file` (mode "r") or writes to it ("w"), and shows the label and how
 * many MiB have passed. It shows nothing unless that is a regular file, since the other end of a
 * pipe may print too. Close it before the arena ends. That clears the line and leaves `file` open,
 * with its own flag of errors.
 */
FILE *progress_stream(Progress *progress, Arena *arena, FILE *file, const char *mode,
                      const char *label);
