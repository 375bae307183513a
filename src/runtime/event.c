#include "runtime/event.h"

#include "runtime/state.h"

void event_emit(Runtime *runtime, const char *kind, const EventField *fields, size_t field_count)
{
    Event event = {
        .cause = runtime->lineage->cause,
        .node = runtime->host->node,
        .kind = kind,
        .fields = fields,
        .field_count = field_count,
    };
    runtime->operations->record_event(runtime->host, &event);
    if (runtime->lineage != &runtime->host_lineage)
        runtime->lineage->cause = event.id;
}
