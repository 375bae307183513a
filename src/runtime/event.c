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
    reach_note(runtime, MARK_EVENT, kind);
    runtime->operations->record_event(runtime->host, &event);
    runtime->exhibit = NULL;
    if (runtime->lineage != &runtime->host_lineage)
        runtime->lineage->cause = event.id;
}

const EventField *event_field(const Event *event, const char *name)
{
    for (size_t i = 0; i < event->field_count; i++)
        if (names_equal(event->fields[i].name, name))
            return &event->fields[i];
    return NULL;
}
