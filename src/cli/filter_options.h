/* The options that pick events, as they were typed. */
#pragma once

#include "cli/options.h"
#include "harness/trace/event_filter.h"

/* Each list's items may hold several values, with commas between them. */
typedef struct FilterOptions {
    TextList nodes;
    TextList flows;
    TextList kinds;
    TextList lines;
    const char *from; /* or NULL */
    const char *to;   /* or NULL */
} FilterOptions;

/* REPLAY-10 */
Error *filter_options_read(Arena *arena, const FilterOptions *options, EventFilter *filter);

TextList split_at_commas(Arena *arena, TextList texts);
