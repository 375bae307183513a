/* The part of a run that a failure is about. */
#pragma once

#include "harness/replay/replay.h"
#include "harness/trace/event_filter.h"

typedef enum FocusKind {
    FOCUS_RECORD,
    FOCUS_EVENT, /* that broke an invariant */
    FOCUS_CRASH,
    FOCUS_TRANSACTIONS, /* of concurrent clients */
    FOCUS_AUDIT,        /* outside any record */
} FocusKind;

typedef LIST(const Task *) TaskList;

typedef struct Focus {
    FocusKind kind;
    bool is_stall;
    const Entry *entry;  /* the failing event; NULL only if there is no event at all */
    const Task *task;    /* that it serves, or NULL */
    const PlanRun *plan; /* that ran last for that task, or NULL */
    TaskList tasks;      /* the record's attempts, or the transactions' statements, in order */
    const char *name;    /* that an audit quotes, and one of `tasks` has in its SQL; or NULL */
    int64_t range;       /* that the failure names, or 0 */

    /* The events from here up to `entry` are those that happened meanwhile. */
    const Entry *start;
} Focus;

Focus focus_find(Arena *arena, const Rerun *replay, const Finding *failure);

/* Whether it is `task` or among `tasks`. Accepts NULL. */
bool focus_has_task(const Focus *focus, const Task *task);
