/*
 * The target of a campaign that fuzzes another engine. The parent owns a site there for each job,
 * and lends it to one worker at a time. See spec/fuzzing-engines.md.
 */
#pragma once

#include "fuzz/generate/portable.h"
#include "harness/conform/comparer.h"
#include "harness/script/worker.h"

typedef struct Berth Berth;

/* Start one with its target and its isolation. */
typedef struct Remote {
    Target target;
    Isolation isolation;

    Repertoire repertoire;
    LIST(Berth *) berths;
    bool is_lost; /* it has not come back after an incident */
} Remote;

/* Makes the sites, and probes. Defer interrupts first, and close it even after an error. */
Error *remote_open(Arena *arena, Remote *remote, size_t job_count);

/* The error names what is left on the target. */
Error *remote_close(Arena *arena, Remote *remote);

/* Whole lines: which it is, and what it lacks. */
const char *remote_description(Arena *arena, const Remote *remote);

/* The URL without its secrets, and what follows the file in `orrery conform URL FILE`. */
const char *remote_printable_url(Arena *arena, const Remote *remote);
const char *remote_conform_options(Arena *arena, const Remote *remote);

/* In a worker, which may then run the case and any part of it, and must leave before it ends. */
Comparer *berth_enter(Arena *arena, Berth *berth, const Section *section);
void berth_leave(Berth *berth, Comparer *comparer);

/* In the parent: asks the worker to leave, and stops it if that takes long. */
void berth_evict(Worker *worker);

/* Once the worker has ended, in whatever way. What it has left goes when the remote is closed. */
void berth_take_back(Berth *berth);
