/*
 * A recording, with notes on what the trace leaves out: each event's fiber and record, what
 * messages say, and the plans. A worker writes it and its parent reads it. Taking notes changes no
 * run.
 */
#pragma once

#include "harness/trace/recording.h"

/* Where an event was emitted. */
typedef struct Site {
    NodeId node;
    uint32_t record_line;   /* of the record that the runner was at, or 0 */
    uint64_t fiber;         /* 0 for none */
    const char *fiber_name; /* NULL for none */
    uint64_t fiber_cause;   /* see EventOrigin */
    bool is_daemon;
} Site;

typedef struct Notebook {
    Recording *events;
    Site *sites; /* of each event; the one at MOST_RECORDED_EVENTS is where the worker died */

    /*
     * Each has the id of the event that it is about, and is one of
     *   statement (line), sql (text), message (text, call),
     *   processor (processor, node, stage, text), stream (stream, from, to).
     */
    Recording *notes;
} Notebook;

Notebook notebook_create(void);
void notebook_destroy(Notebook *notebook);

/* For an observer. It resets `scratch`. */
void notebook_add(const Notebook *notebook, Arena *scratch, const Event *event, size_t record_line);

/* In the worker: has a fatal signal first note which fiber was running. */
void notebook_watch_for_death(const Notebook *notebook);
