#include "harness/trace/chronicle.h"

#include <inttypes.h>
#include <string.h>

#include "harness/trace/display.h"
#include "host/sim/fault_kinds.h"

typedef LIST(Entry *) OpenList;

typedef struct Reading {
    Arena *arena;
    Chronicle chronicle;
    Map latest_of_fiber;
    Map openings;   /* by call */
    OpenList *open; /* by node: starts that await their `end` */
} Reading;

const Entry *chronicle_entry(const Chronicle *chronicle, uint64_t id)
{
    return id >= 1 && id <= chronicle->entries.count ? &chronicle->entries.items[id - 1] : NULL;
}

PlannedProcessor *plan_run_processor(const PlanRun *plan, uint32_t id)
{
    EACH(processor, plan->processors) {
        if (processor->id == id)
            return processor;
    }
    return NULL;
}

const Entry *entry_rejoining(const Entry *entry)
{
    bool is_foreign = !entry->cause || entry->cause->task != entry->task;
    return entry->task && is_foreign ? entry->forerunner : NULL;
}

const Entry *chronicle_downfall_after(const Chronicle *chronicle, const Entry *entry)
{
    EACH(downfall, chronicle->downfalls) {
        if (*downfall >= entry && (*downfall)->event->node == entry->event->node)
            return *downfall;
    }
    return NULL;
}

const Entry *task_finish(const Task *task)
{
    return event_is(task->last->event, "record-finished") ? task->last : NULL;
}

static Bytes flow_key(const int64_t *flow)
{
    return (Bytes){(const uint8_t *)flow, sizeof *flow};
}

PlanRun *chronicle_plan(const Chronicle *chronicle, int64_t flow)
{
    return map_get(&chronicle->plans_by_flow, flow_key(&flow));
}

/* A fault's event is emitted from within whatever fiber provoked it, but is not that fiber's. */
static bool is_in_fiber(const Entry *entry)
{
    const Event *event = entry->event;
    return entry->site->fiber &&
           (event_layer(event) != LAYER_FAULT || event_is(event, "fault-fired"));
}

static void link_to_fiber(Reading *reading, Entry *entry)
{
    uint64_t key[] = {entry->site->node, entry->site->fiber};
    MapEntry *latest =
        map_entry(&reading->latest_of_fiber, (Bytes){(const uint8_t *)key, sizeof key});
    entry->previous = latest->value;
    latest->value = entry;
    if (strcmp(entry->site->fiber_name, "task") != 0)
        return;

    Task *task = entry->previous ? (Task *)entry->previous->task : NEW(reading->arena, Task);
    if (!entry->previous) {
        APPEND(reading->arena, &reading->chronicle.tasks, task);
        *task = (Task){reading->chronicle.tasks.count, entry->site->record_line, .first = entry};
    }
    task->last = entry;
    entry->task = task;
}

/* REPLAY-8: a fiber serves whom it served before. Daemons and deliveries serve their cause. */
static void attribute(Reading *reading, Entry *entry)
{
    const Event *event = entry->event;
    if (is_in_fiber(entry))
        link_to_fiber(reading, entry);
    if (is_in_fiber(entry) && !entry->site->is_daemon)
        entry->forerunner = entry->previous
                                ? entry->previous
                                : chronicle_entry(&reading->chronicle, entry->site->fiber_cause);
    const Entry *source = entry->forerunner ? entry->forerunner : entry->cause;
    if (entry->task && entry == entry->task->first)
        entry->forerunner = NULL;
    else if (source && !event_is_heartbeat(event)) {
        entry->task = source->task;
        entry->flow = event_is(source->event, "plan-finished") ? 0 : source->flow;
    }
    if (event_field(event, "flow"))
        entry->flow = event_number(event, "flow");
    if (event_is(event, "message-received") && entry->cause) {
        ((Entry *)entry->cause)->receipt = entry;
        entry->says = entry->cause->says;
    }
}

static void read_message_note(Reading *reading, Entry *entry, const Event *note)
{
    const Event *event = entry->event;
    entry->says = bytes_to_text(reading->arena, event_bytes(note, "text"));
    if (event_says(event, "frame", "post"))
        return;
    MapEntry *call = map_entry(&reading->openings, event_bytes(note, "call"));
    if (event_says(event, "frame", "call") || event_says(event, "frame", "open"))
        call->value = entry;
    Entry *opening = call->value;
    entry->opening = opening;
    if (opening && (event_says(event, "frame", "reply") || event_says(event, "frame", "end")))
        opening->closing = entry;
}

static void read_note(Reading *reading, Entry *entry, const Event *note)
{
    Arena *arena = reading->arena;
    Task *task = (Task *)entry->task;
    PlanRun *plan = chronicle_plan(&reading->chronicle, entry->flow);
    if (event_is(note, "message")) {
        read_message_note(reading, entry, note);
    } else if (event_is(note, "statement") && task) {
        task->is_statement = true;
        task->line = (size_t)event_number(note, "line");
        task->sql = event_bytes(entry->event, "subject");
    } else if (event_is(note, "sql") && task && task->sql.size == 0) {
        task->sql = event_bytes(note, "text");
    } else if (event_is(note, "processor") && plan) {
        APPEND(arena, &plan->processors,
               {(uint32_t)event_number(note, "processor"), (NodeId)event_number(note, "node"),
                (size_t)event_number(note, "stage"),
                .text = display_text(arena, event_bytes(note, "text"))});
    } else if (event_is(note, "stream") && plan) {
        APPEND(arena, &plan->streams,
               {(uint32_t)event_number(note, "stream"), (uint32_t)event_number(note, "from"),
                .to = (uint32_t)event_number(note, "to")});
    }
}

static void follow_stream(PlannedStream *stream, const Entry *entry)
{
    const Event *event = entry->event;
    stream->latest = event_is(event, "stream-wired") ? stream->latest : entry;
    if (event_is(event, "batch-sent"))
        stream->rows_sent += event_number(event, "rows");
    else if (event_is(event, "batch-received"))
        stream->rows_received += event_number(event, "rows");
    else if (event_is(event, "stream-sent"))
        stream->end_sent = entry;
    else if (event_is(event, "stream-received"))
        stream->end_received = entry;
}

static void follow_plan(Reading *reading, const Entry *entry)
{
    const Event *event = entry->event;
    if (event_is(event, "plan-started")) {
        APPEND(reading->arena, &reading->chronicle.plans, NEW(reading->arena, PlanRun));
        LAST(reading->chronicle.plans)->start = entry;
        map_put(&reading->chronicle.plans_by_flow, flow_key(&entry->flow),
                LAST(reading->chronicle.plans));
    }
    PlanRun *plan = chronicle_plan(&reading->chronicle, entry->flow);
    if (!plan)
        return;
    PlannedProcessor *processor =
        plan_run_processor(plan, (uint32_t)event_number(event, "processor"));
    if (event_is(event, "plan-finished"))
        plan->finish = entry;
    else if (processor && event_is(event, "processor-started"))
        processor->start = entry;
    else if (processor && event_is(event, "processor-finished"))
        processor->finish = entry;

    int64_t stream_id = event_number(event, "stream");
    for (size_t i = 0; stream_id > 0 && i < plan->streams.count; i++) {
        if (plan->streams.items[i].id == stream_id)
            follow_stream(&plan->streams.items[i], entry);
    }
}

static bool is_downfall(const Event *event)
{
    return event_is(event, "node-stopped") ||
           (event_is(event, "fault-struck") &&
            (event_says(event, "fault", "crash") || event_says(event, "fault", "wipe")));
}

static bool ends(const Event *event, const Event *start)
{
    if (event_is(start, "fault-struck"))
        return event_is(event, "fault-ended") &&
               bytes_equal(event_bytes(event, "fault"), event_bytes(start, "fault"));
    const char *end = event_is(start, "flow-started") ? "flow-finished" : "processor-finished";
    return is_downfall(event) ||
           (event_is(event, end) && event_number(event, "flow") == event_number(start, "flow") &&
            event_number(event, "processor") == event_number(start, "processor"));
}

static void pair_ends(Reading *reading, Entry *entry)
{
    const Event *event = entry->event;
    OpenList *open = &reading->open[event->node];
    for (size_t i = 0; i < open->count;) {
        if (!ends(event, open->items[i]->event)) {
            i++;
            continue;
        }
        open->items[i]->end = entry;
        REMOVE_AT(*open, i);
        if (!is_downfall(event))
            break;
    }
    if (is_downfall(event))
        APPEND(reading->arena, &reading->chronicle.downfalls, entry);
    if (event_is(event, "fault-struck"))
        APPEND(reading->arena, &reading->chronicle.faults, entry);
    if (event_is(event, "flow-started") || event_is(event, "processor-started") ||
        (event_is(event, "fault-struck") && fault_lasts(event)))
        APPEND(reading->arena, open, entry);
}

Chronicle chronicle_read(Arena *arena, const Notebook *notebook, NodeId node_count)
{
    EventList events = recording_events(notebook->events);
    EventList notes = recording_events(notebook->notes);
    Reading reading = {
        .arena = arena,
        .chronicle = {.entries.items = NEW_ARRAY(arena, Entry, events.count),
                      .node_count = node_count,
                      .plans_by_flow = {.arena = arena},
                      .is_cut_short = recording_is_full(notebook->events),
                      .death = notebook->sites[MOST_RECORDED_EVENTS]},
        .latest_of_fiber = {.arena = arena},
        .openings = {.arena = arena},
        .open = NEW_ARRAY(arena, OpenList, node_count + 1),
    };
    Chronicle *chronicle = &reading.chronicle;
    for (size_t i = 0, next_note = 0; i < events.count; i++) {
        const Event *event = &events.items[i];
        Entry *entry = &chronicle->entries.items[i];
        *entry =
            (Entry){event, &notebook->sites[i], .cause = chronicle_entry(chronicle, event->cause)};
        chronicle->entries.count++;
        attribute(&reading, entry);
        if (event_field(event, "flow"))
            follow_plan(&reading, entry);
        if (event_layer(event) == LAYER_FLOW || event_layer(event) == LAYER_FAULT)
            pair_ends(&reading, entry);
        for (; next_note < notes.count && notes.items[next_note].id == event->id; next_note++)
            read_note(&reading, entry, &notes.items[next_note]);
    }
    return reading.chronicle;
}

bool flow_outlives_statement(const Chronicle *chronicle, const Entry *start)
{
    const Task *task = start->task;
    return event_is(start->event, "flow-started") && !start->end &&
           (!task || task_finish(task) || chronicle_downfall_after(chronicle, task->first));
}

const char *processor_fate(Arena *arena, const PlannedProcessor *processor)
{
    if (!processor->finish && !processor->start)
        return "not started";
    if (!processor->finish)
        return processor->start->end ? "lost" : "unfinished";
    const Event *finish = processor->finish->event;
    int64_t rows = event_number(finish, "rows");
    const char *fate = arena_format(arena, "%" PRId64 " row%s", rows, rows == 1 ? "" : "s");
    if (event_says(finish, "outcome", "ended"))
        return fate;
    return arena_format(arena, "%s (%.*s)", fate, BYTES_ARGUMENTS(event_bytes(finish, "outcome")));
}

static const char *end_text(Arena *arena, const Entry *end, const char *if_missing)
{
    if (!end)
        return if_missing;
    if (event_says(end->event, "sqlstate", "00000"))
        return "its end";
    return arena_format(arena, "error %.*s", BYTES_ARGUMENTS(event_bytes(end->event, "sqlstate")));
}

const char *stream_trouble(Arena *arena, const PlanRun *plan, const PlannedStream *stream)
{
    const Entry *sent = stream->end_sent;
    const Entry *received = stream->end_received;
    if (plan_run_processor(plan, stream->from)->node == plan_run_processor(plan, stream->to)->node)
        return NULL;
    if (sent && received && stream->rows_sent == stream->rows_received &&
        event_weight(sent->event) < WEIGHT_NOTABLE &&
        event_weight(received->event) < WEIGHT_NOTABLE)
        return NULL;
    if (!stream->latest)
        return "never opened";
    return arena_format(arena, "sent %" PRId64 " row%s and %s; received %" PRId64 " and %s",
                        stream->rows_sent, stream->rows_sent == 1 ? "" : "s",
                        end_text(arena, sent, "no end"), stream->rows_received,
                        end_text(arena, received, "no end"));
}

bool fault_lasts(const Event *struck)
{
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        if (event_says(struck, "fault", fault_kind_name(kind)))
            return kind < FAULT_POINT && !fault_traits(kind)->is_instant;
    }
    return false;
}

const char *fault_title(Arena *arena, const Event *struck)
{
    Buffer title = {.arena = arena};
    buffer_append(&title, event_bytes(struck, "fault"));
    if (!event_says(struck, "name", "-"))
        buffer_format(&title, " %s", display_text(arena, event_bytes(struck, "name")));
    if (!event_says(struck, "peers", "-"))
        buffer_format(&title, " with %.*s", BYTES_ARGUMENTS(event_bytes(struck, "peers")));
    int64_t amount = event_number(struck, "amount");
    if (event_says(struck, "fault", "delay") || event_says(struck, "fault", "clock-jump"))
        buffer_format(&title, " by %s%s", amount < 0 ? "-" : "",
                      display_duration(arena, amount < 0 ? -amount : amount));
    else if (amount != 0)
        buffer_format(&title, " (%" PRId64 ")", amount);
    return buffer_text(&title);
}
