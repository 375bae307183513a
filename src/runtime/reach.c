#include "runtime/reach.h"

#include <string.h>

#include "runtime/state.h"

static MarkCount *mark_of(ReachCounts *reach, MarkKind kind, const char *name)
{
    for (size_t step = 0; step < REACH_SLOTS; step++) {
        MarkCount *mark = &reach->marks[((uintptr_t)name + step) % REACH_SLOTS];
        if (!mark->name)
            *mark = (MarkCount){.name = name, .kind = kind};
        if (mark->name == name && mark->kind == kind)
            return mark;
    }
    UNREACHABLE(); /* there are far fewer marks than slots */
}

void reach_note(const Runtime *runtime, MarkKind kind, const char *name)
{
    if (runtime && runtime->host->reach)
        mark_of(runtime->host->reach, kind, name)->count++;
}

void reach_add(ReachCounts *total, const ReachCounts *more)
{
    for (const MarkCount *mark = more->marks; mark < more->marks + REACH_SLOTS; mark++) {
        if (mark->name)
            mark_of(total, mark->kind, mark->name)->count += mark->count;
    }
}

uint64_t reach_count(const ReachCounts *reach, MarkKind kind, const char *name)
{
    uint64_t count = 0;
    for (const MarkCount *mark = reach->marks; mark < reach->marks + REACH_SLOTS; mark++) {
        if (mark->name && mark->kind == kind && strcmp(mark->name, name) == 0)
            count += mark->count;
    }
    return count;
}
