#include "harness/trace/stretch.h"

#include <inttypes.h>

#include "harness/trace/display.h"

enum {
    LONGEST_TITLE = 80,
};

const char *stretch_kind_name(StretchKind kind)
{
    static const char *const names[] = {"record", "flow", "processor", "fault"};
    return names[kind];
}

static const char *processor_title(Arena *arena, const Chronicle *chronicle, const Entry *start)
{
    const PlanRun *plan = chronicle_plan(chronicle, start->flow);
    uint32_t id = (uint32_t)event_number(start->event, "processor");
    const PlannedProcessor *processor = plan ? plan_run_processor(plan, id) : NULL;
    Bytes text = bytes_of_text(processor ? processor->text : "");
    return arena_format(arena, "p%u %s", id, display_line(arena, text, LONGEST_TITLE));
}

/* With no title if the entry starts none. */
static Stretch stretch_from(Arena *arena, const Chronicle *chronicle, const Entry *start)
{
    const Event *event = start->event;
    Stretch stretch = {.start = start, .end = start->end ? start->end : &LAST(chronicle->entries)};
    if (event_is(event, "record-started") && start->task) {
        stretch.kind = STRETCH_RECORD;
        stretch.title = arena_format(arena, "line %zu: %s", start->task->line,
                                     display_line(arena, start->task->sql, LONGEST_TITLE));
        const Entry *end = task_finish(start->task);
        end = end ? end : chronicle_downfall_after(chronicle, start);
        stretch.end = end ? end : stretch.end;
    } else if (event_is(event, "flow-started")) {
        stretch.kind = STRETCH_FLOW;
        stretch.title = arena_format(arena, "flow %" PRId64, start->flow);
    } else if (event_is(event, "processor-started")) {
        stretch.kind = STRETCH_PROCESSOR;
        stretch.title = processor_title(arena, chronicle, start);
    } else if (event_is(event, "fault-struck")) {
        stretch.kind = STRETCH_FAULT;
        stretch.title = fault_title(arena, event);
        stretch.end = fault_lasts(event) ? stretch.end : start;
    }
    return stretch;
}

StretchList stretches_find(Arena *arena, const Chronicle *chronicle, EntryList starts)
{
    StretchList stretches = {0};
    EntryList *row_ends =
        NEW_ARRAY(arena, EntryList, (chronicle->node_count + 1) * STRETCH_KIND_COUNT);
    EACH(start, starts) {
        Stretch stretch = stretch_from(arena, chronicle, *start);
        if (!stretch.title)
            continue;
        EntryList *ends = &row_ends[(*start)->event->node * STRETCH_KIND_COUNT + stretch.kind];
        while (stretch.row < ends->count &&
               ends->items[stretch.row]->event->time >= (*start)->event->time)
            stretch.row++;
        if (stretch.row == ends->count)
            APPEND(arena, ends, NULL);
        ends->items[stretch.row] = stretch.end;
        APPEND(arena, &stretches, stretch);
    }
    return stretches;
}
