#include "fuzz/campaign/shrinking.h"

#include <stdatomic.h>
#include <string.h>

#include "fuzz/shrink/remote_shrink.h"
#include "harness/script/clock.h"

typedef struct Offer {
    Shrunk shrunk; /* whose pointers mean nothing to the parent */
    uint8_t text[LARGEST_SCENARIO_BYTES];
} Offer;

/* One offer is written while the other stands, so that a kill leaves a whole one. */
typedef struct ShrinkingNotes {
    atomic_size_t standing;
    Offer offers[2];
} ShrinkingNotes;

static void take_improvement(void *context, const Shrunk *shrunk)
{
    ShrinkingNotes *notes = context;
    size_t next = 1 - atomic_load(&notes->standing);
    Offer *offer = &notes->offers[next];
    if (shrunk->text.size > sizeof offer->text) /* pins have made it longer */
        return;
    memcpy(offer->text, shrunk->text.data, shrunk->text.size);
    offer->shrunk = *shrunk;
    atomic_store(&notes->standing, next);
}

static void shrink_in_berth(const Shrinking *shrinking, const ShrinkOptions *options)
{
    const Trial *trial = shrinking->trial;
    SectionList sections = script_sections(trial->arena, &trial->script);
    Comparer *comparer = berth_enter(trial->arena, shrinking->berth, LAST(sections));
    shrink_on_target(trial->arena, comparer, trial->signature.symptom, options);
    berth_leave(shrinking->berth, comparer);
}

static void perform(void *context, const Worker *worker)
{
    const Shrinking *shrinking = context;
    const Trial *trial = shrinking->trial;
    Nanoseconds time_left = shrinking->deadline - clock_real_time();
    ShrinkOptions options = {.path = trial->script.path,
                             .text = trial->scenario.text,
                             .driver = {.seed = trial->seed, .bugs = trial->plan->bugs},
                             .time_limit = MAX(time_left, 1),
                             .run_limit = trial->plan->run_limit,
                             .job_count = shrinking->job_count,
                             .take_improvement = take_improvement,
                             .context = worker->shared};
    Shrunk shrunk = {0};
    if (shrinking->berth)
        shrink_in_berth(shrinking, &options);
    else if (!shrink(trial->arena, &options, &shrunk))
        take_improvement(worker->shared, &shrunk);
}

Error *shrinking_start(Arena *arena, Shrinking *shrinking, Worker *worker,
                       const WorkerSignals *signals)
{
    *worker = (Worker){.shared_bytes = sizeof(ShrinkingNotes)};
    return worker_fork(arena, worker, signals, perform, shrinking);
}

Shrunk shrinking_collect(Arena *arena, const Worker *worker)
{
    ShrinkingNotes *notes = worker->shared;
    const Offer *offer = &notes->offers[atomic_load(&notes->standing)];
    Shrunk shrunk = offer->shrunk;
    shrunk.text = bytes_copy(arena, (Bytes){offer->text, shrunk.text.size});
    shrunk.signature = (Signature){0};
    return shrunk;
}
