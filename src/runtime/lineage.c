#include "runtime/lineage.h"

#include "runtime/state.h"

uint64_t lineage_cause(const Runtime *runtime)
{
    return runtime->lineage->cause;
}

void lineage_adopt_cause(Runtime *runtime, uint64_t cause)
{
    ASSERT(runtime->lineage != &runtime->host_lineage);
    runtime->lineage->cause = cause;
}

void lineage_exhibit(Runtime *runtime, const void *exhibit)
{
    runtime->exhibit = exhibit;
}

EventOrigin event_origin(const Event *event)
{
    const Runtime *runtime = runtime_current();
    if (!runtime || runtime_node(runtime) != event->node)
        return (EventOrigin){0};
    EventOrigin origin = fiber_origin(runtime);
    origin.exhibit = runtime->exhibit;
    return origin;
}
