#include "harness/model/sweep.h"

#include "harness/model/state.h"

enum {
    ROWS_WORTH_A_SWEEP = 64 * 1024
};

static void want(const Database *version)
{
    if (!version)
        return;
    EACH(entry, version->entries) {
        if (entry->shelf)
            entry->shelf->is_wanted = true;
    }
}

static void free_unwanted(Counters *counters)
{
    size_t kept = 0;
    EACH(shelf, counters->shelves) {
        if ((*shelf)->is_wanted)
            counters->shelves.items[kept++] = *shelf;
        else
            arena_destroy((*shelf)->arena);
        (*shelf)->is_wanted = false;
    }
    counters->shelves.count = kept;
    counters->newly_shelved_rows = 0;
}

bool model_sweep(Model *model)
{
    if (model->committed->counters->newly_shelved_rows < ROWS_WORTH_A_SWEEP)
        return false;
    want(model->committed);
    EACH(session, model->sessions) {
        want((*session)->snapshot);
        want((*session)->own);
        EACH(savepoint, (*session)->savepoints)
            want(savepoint->own);
    }
    free_unwanted(model->committed->counters);
    return true;
}
