#include "runtime/progress.h"

#include "runtime/state.h"

void runtime_note_progress(Runtime *runtime)
{
    runtime->effort.progress++;
}

Effort runtime_effort(const Runtime *runtime)
{
    return runtime->effort;
}
