/* One HTML file that shows a run and needs nothing else. Its sources are in page/. */
#pragma once

#include <stdio.h>

#include "harness/trace/chronicle.h"

enum {
    MOST_EVENTS_ON_A_PAGE = 500 * 1000,
};

typedef struct PageContents {
    const Chronicle *chronicle;
    EntryList entries; /* to show, in order */
    const char *title;
    Bytes account;
    bool has_failed;
    const Entry *selected; /* at the start; may be NULL */
    const PlanRun *plan;   /* likewise */
} PageContents;

void page_write(Arena *arena, FILE *file, const PageContents *contents);
