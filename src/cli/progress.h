/* A line on standard error that says how far the work is. It shows only on a terminal. */
#pragma once

#include "base/common.h"

typedef struct Progress {
    bool is_enabled;
    bool is_showing;
} Progress;

Progress progress_start(void);

/* Replaces the line, cut to the terminal's width. */
void progress_show(Progress *progress, const char *text);

/* Call before printing anything else. */
void progress_clear(Progress *progress);
