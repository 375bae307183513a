/* Picks events for a listing or an export. */
#pragma once

#include "harness/trace/chronicle.h"

typedef LIST(uint64_t) NumberList;

/* An event must meet each part that is given, by any one of its items. Zeroed admits all. */
typedef struct EventFilter {
    NumberList nodes;
    NumberList flows;
    NumberList lines;
    TextList kinds; /* as the shell matches names */
    Nanoseconds from;
    Nanoseconds to; /* 0 for no end */
} EventFilter;

bool filter_is_empty(const EventFilter *filter);

/* Takes no account of flows and lines, which an event alone does not tell. */
bool filter_admits_event(const EventFilter *filter, const Event *event);

EntryList filter_apply(Arena *arena, const EventFilter *filter, const Chronicle *chronicle);
