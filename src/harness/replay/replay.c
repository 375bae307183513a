#include "harness/replay/replay.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "harness/script/words.h"

typedef struct Recorder {
    Arena *arena;
    Arena *scratch;
    Rerun *replay;
    const Tally *tally; /* the worker's */
    ReplayWatcher *watcher;
    void *watcher_context;
} Recorder;

static void take_note(void *context, const Event *event)
{
    const Recorder *recorder = context;
    const Record *current = recorder->tally->current;
    notebook_add(&recorder->replay->notebook, recorder->scratch, event,
                 current ? current->line : 0);
}

static void perform(void *context, const Worker *worker)
{
    Recorder *recorder = context;
    recorder->tally = worker->shared;
    TestRun run = recorder->replay->run;
    run.options.observer = take_note;
    run.options.observer_context = recorder;
    notebook_watch_for_death(&recorder->replay->notebook);
    test_run_perform(recorder->arena, &run, worker);
}

static void collect(void *context, const Worker *worker)
{
    const Recorder *recorder = context;
    test_run_collect(recorder->arena, worker, &recorder->replay->run);
}

static void watch(void *context, const Worker *worker)
{
    const Recorder *recorder = context;
    const Script *script = recorder->replay->run.script;
    recorder->watcher(recorder->watcher_context, test_run_records_reached(script, worker), script);
}

static void destroy_notebook(void *notebook)
{
    notebook_destroy(notebook);
}

Error *replay_perform(Arena *arena, TestRun run, ReplayWatcher *watcher, void *context,
                      Rerun **replay)
{
    Rerun *made = *replay = NEW(arena, Rerun);
    *made = (Rerun){.run = run, .notebook = notebook_create()};
    arena_add_cleanup(arena, destroy_notebook, &made->notebook);

    Recorder recorder = {arena, arena_create_child(arena), .replay = made, .watcher = watcher,
                         .watcher_context = context};
    WorkerPlan plan = {.job_count = 1,
                       .parallelism = 1,
                       .shared_bytes = sizeof(Tally),
                       .work = perform,
                       .collect = collect,
                       .watch = watch,
                       .context = &recorder};
    TRY(workers_run(arena, &plan));
    made->chronicle = chronicle_read(arena, &made->notebook, script_most_nodes(run.script));
    return NULL;
}

static Error *find_by_pattern(Arena *arena, const Rerun *replay, const char *name,
                              const Entry **found)
{
    Arguments arguments;
    const EventPattern *pattern = NULL;
    const char *argument = arena_format(arena, name[0] == '(' ? "at=%s" : "at=(%s)", name);
    TRY(arguments_read(arena, replay->run.script, bytes_of_text(argument), "at", &arguments));
    TRY(argument_event(&arguments, "at", &pattern));
    uint64_t count = 0;
    EACH(entry, replay->chronicle.entries) {
        *found = entry;
        if (event_matches(entry->event, pattern) && ++count >= pattern->occurrence)
            return NULL;
    }
    if (count > 0)
        return MALFORMED(arena, "only %" PRIu64 " of the run's events match", count);
    return MALFORMED(arena, "no event of the run matches; --kind %s lists the nearest",
                     pattern->kind);
}

Error *replay_find_event(Arena *arena, const Rerun *replay, const char *name, const Entry **found)
{
    uint64_t id = 0;
    if (!word_to_number(bytes_of_text(name + (name[0] == '#')), &id))
        return find_by_pattern(arena, replay, name, found);
    *found = chronicle_entry(&replay->chronicle, id);
    if (*found)
        return NULL;
    return MALFORMED(arena, "the run's events are #1 to #%zu", replay->chronicle.entries.count);
}

static void trap_at_event(void *event_id, const Event *event)
{
    if (event->id == *(const uint64_t *)event_id)
        (void)raise(SIGTRAP);
}

static void ignore_finding(void *context, const Finding *finding)
{
    (void)context;
    (void)finding;
}

/* REPLAY-11 */
void replay_trap_at(Arena *arena, const Rerun *replay, uint64_t event_id)
{
    RunOptions options = {.driver = replay->run.options, .sink = ignore_finding};
    options.driver.observer = trap_at_event;
    options.driver.observer_context = &event_id;
    Tally tally;
    script_run(arena, replay->run.script, &options, &tally);
}
