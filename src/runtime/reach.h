/*
 * Counts what a run reaches, so that a campaign can tell what it never has. Counting emits no event
 * and makes no choice, so it leaves the trace alone. See spec/probes.md.
 */
#pragma once

#include "runtime/runtime.h"

typedef enum MarkKind {
    MARK_EVENT,
    MARK_FAULT_POINT,
    MARK_FIRED_POINT,
    MARK_RULE,
    MARK_PROBE,
    MARK_KIND_COUNT,
} MarkKind;

enum {
    REACH_SLOTS = 1024,
};

/* Known by the address of its name, so two marks may have equal names. */
typedef struct MarkCount {
    const char *name; /* a literal, which forked processes agree on; NULL in a free slot */
    MarkKind kind;
    uint64_t count;
} MarkCount;

/* Zeroed, it is empty. It owns nothing, so it can lie in shared memory. */
typedef struct ReachCounts {
    MarkCount marks[REACH_SLOTS];
} ReachCounts;

/* Does nothing unless the host keeps count. Never yields. */
void reach_note(const Runtime *runtime, MarkKind kind, const char *name);

/*
 * These mark a path that is rare and worth testing, where no event tells of it. They count for the
 * node that is running, if any, so code that has no runtime can use them too.
 */
#define PROBE(name) reach_note(runtime_current(), MARK_PROBE, name)
#define PROBE_IF(condition, name) ((condition) ? PROBE(name) : (void)0)

void reach_add(ReachCounts *total, const ReachCounts *more);

uint64_t reach_count(const ReachCounts *reach, MarkKind kind, const char *name);
