#include "harness/trace/event_filter.h"

#include <fnmatch.h>

bool filter_is_empty(const EventFilter *filter)
{
    return filter->nodes.count + filter->flows.count + filter->lines.count + filter->kinds.count ==
               0 &&
           filter->from == 0 && filter->to == 0;
}

static bool is_among(uint64_t number, NumberList numbers)
{
    EACH(item, numbers) {
        if (*item == number)
            return true;
    }
    return numbers.count == 0;
}

bool filter_admits_event(const EventFilter *filter, const Event *event)
{
    bool has_kind = filter->kinds.count == 0;
    EACH(kind, filter->kinds)
        has_kind = has_kind || fnmatch(*kind, event->kind, 0) == 0;
    return has_kind && is_among(event->node, filter->nodes) && event->time >= filter->from &&
           (filter->to == 0 || event->time <= filter->to);
}

static bool filter_admits(const EventFilter *filter, const Entry *entry)
{
    return is_among((uint64_t)entry->flow, filter->flows) &&
           is_among(entry->task ? entry->task->line : 0, filter->lines) &&
           filter_admits_event(filter, entry->event);
}

EntryList filter_apply(Arena *arena, const EventFilter *filter, const Chronicle *chronicle)
{
    EntryList admitted = {0};
    EACH(entry, chronicle->entries) {
        if (filter_admits(filter, entry))
            APPEND(arena, &admitted, entry);
    }
    return admitted;
}
