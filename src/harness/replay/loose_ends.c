#include "harness/replay/loose_ends.h"

#include <inttypes.h>

#include "harness/trace/display.h"

enum {
    LONGEST_SQL = 50,
    LAST_EVENTS = 2000,
    FEWEST_ROUNDS = 40,
};

typedef struct Search {
    Arena *arena;
    const Chronicle *chronicle;
    LineList lines;
} Search;

static void add(Search *search, const Entry *entry, const char *text)
{
    if (chronicle_downfall_after(search->chronicle, entry))
        return;
    Line line = line_of_entry(search->arena, search->chronicle, entry);
    line.text = line.shape = text;
    APPEND(search->arena, &search->lines, line);
}

/* The last thing out of the ordinary that it did, such as meeting a lock; or NULL. */
static const Entry *last_wait(const Task *task)
{
    const Entry *entry = task->last;
    while (entry && event_weight(entry->event) < WEIGHT_NOTABLE)
        entry = entry->previous;
    return entry;
}

static void add_statement(Search *search, const Task *task)
{
    Arena *arena = search->arena;
    const Entry *wait = last_wait(task);
    const char *since =
        wait ? arena_format(arena, ", after %s", line_of_entry(arena, search->chronicle, wait).text)
             : "";
    add(search, task->first,
        arena_format(arena, "line %zu has not ended%s: %s", task->line, since,
                     display_line(arena, task->sql, LONGEST_SQL)));
}

static void add_waits_of_plan(Search *search, const PlanRun *plan)
{
    EACH(stream, plan->streams) {
        const PlannedProcessor *from = plan_run_processor(plan, stream->from);
        const PlannedProcessor *to = plan_run_processor(plan, stream->to);
        if (!to->start || to->finish || from->node == to->node || stream->end_received)
            continue;
        add(search, to->start,
            arena_format(search->arena, "p%u waits for the rest of stream %u, from p%u@n%u (%s)",
                         to->id, stream->id, from->id, from->node,
                         processor_fate(search->arena, from)));
    }
}

/* A call ends unanswered, too, when its caller loses the connection. */
static bool is_unanswered(const Chronicle *chronicle, const Entry *call)
{
    if (!event_is(call->event, "message-sent") || !event_says(call->event, "frame", "call") ||
        (call->closing && call->closing->receipt))
        return false;
    for (const Entry *later = call; later <= &LAST(chronicle->entries); later++) {
        const Event *event = later->event;
        if (event->node == call->event->node && event_is(event, "connection-lost") &&
            event_number(event, "peer") == event_number(call->event, "to"))
            return false;
    }
    return true;
}

static void add_call(Search *search, const Entry *call)
{
    const char *state = !call->receipt  ? "which never got"
                        : call->closing ? "whose reply is on its way, to"
                                        : "which has yet to answer";
    add(search, call,
        arena_format(search->arena, "waits for n%" PRId64 ", %s %.*s %s",
                     event_number(call->event, "to"), state,
                     BYTES_ARGUMENTS(event_bytes(call->event, "method")),
                     call->says ? call->says : ""));
}

LineList loose_ends_find(Arena *arena, const Chronicle *chronicle)
{
    Search search = {.arena = arena, .chronicle = chronicle};
    EACH(entry, chronicle->entries) {
        const Task *task = entry->task;
        if (task && entry == task->first && task->is_statement && !task_finish(task))
            add_statement(&search, task);
        else if (event_is(entry->event, "plan-started"))
            add_waits_of_plan(&search, chronicle_plan(chronicle, entry->flow));
        else if (flow_outlives_statement(chronicle, entry))
            add(&search, entry,
                arena_format(arena, "flow %" PRId64 ", of line %zu, outlives its statement on n%u",
                             entry->flow, task ? task->line : 0, entry->event->node));
        else if (is_unanswered(chronicle, entry))
            add_call(&search, entry);
    }
    return search.lines;
}

LineList loose_ends_repeating(Arena *arena, const Chronicle *chronicle)
{
    LineList last = {0};
    Map rounds = {.arena = arena};
    size_t first = chronicle->entries.count - MIN(chronicle->entries.count, LAST_EVENTS);
    for (size_t i = first; i < chronicle->entries.count; i++) {
        const Entry *entry = &chronicle->entries.items[i];
        if (event_is_heartbeat(entry->event) || event_is(entry->event, "message-received") ||
            event_says(entry->event, "method", "raft"))
            continue;
        APPEND(arena, &last, line_of_entry(arena, chronicle, entry));
        LAST(last).shape = arena_format(arena, "%s %s", LAST(last).place, LAST(last).text);
        count_in(&rounds, bytes_of_text(LAST(last).shape));
    }
    LineList repeating = {0};
    EACH(line, last) {
        if (*(size_t *)map_get(&rounds, bytes_of_text(line->shape)) >= FEWEST_ROUNDS)
            APPEND(arena, &repeating, *line);
    }
    return repeating;
}
