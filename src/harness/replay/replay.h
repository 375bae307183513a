/* One run again, with all that can be known of it. See spec/replay.md. */
#pragma once

#include "harness/script/test_run.h"
#include "harness/trace/chronicle.h"

typedef struct Rerun {
    TestRun run;
    Notebook notebook;
    Chronicle chronicle;
} Rerun;

/* Is told, a few times a second, how many records the run has reached. */
typedef void ReplayWatcher(void *context, size_t reached, const Script *script);

/* Performs `run` in a worker. The replay lasts as long as `arena`. */
Error *replay_perform(Arena *arena, TestRun run, ReplayWatcher *watcher, void *context,
                      Rerun **replay);

/* `#1234`, or a pattern as after `at=`. */
Error *replay_find_event(Arena *arena, const Rerun *replay, const char *name, const Entry **found);

/* Performs the run once more, in this process, and raises SIGTRAP as the event is emitted. */
void replay_trap_at(Arena *arena, const Rerun *replay, uint64_t event_id);
