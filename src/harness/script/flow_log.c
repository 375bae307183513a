#include "harness/script/flow_log.h"

#include <inttypes.h>
#include <string.h>

#include "base/sort.h"

/* Whose sequence an event belongs to, in the order of printing. */
typedef enum Actor {
    ACTOR_FLOW,
    ACTOR_PRODUCER,
    ACTOR_CONSUMER,
} Actor;

typedef struct StepKind {
    const char *event;
    Actor actor;
} StepKind;

static const StepKind step_kinds[] = {
    {"flow-set-up", ACTOR_FLOW},         {"flow-started", ACTOR_FLOW},
    {"flow-finished", ACTOR_FLOW},       {"stream-opened", ACTOR_PRODUCER},
    {"stream-drained", ACTOR_PRODUCER},  {"stream-sent", ACTOR_PRODUCER},
    {"stream-arrived", ACTOR_CONSUMER},  {"stream-attached", ACTOR_CONSUMER},
    {"stream-received", ACTOR_CONSUMER},
};

typedef struct LoggedStep {
    size_t plan;    /* from 1 */
    int64_t stream; /* -1 for a flow's own step */
    Actor actor;
    NodeId node;
    const char *text;
} LoggedStep;

struct FlowLog {
    Arena *arena;
    Map plans; /* by flow id; a statement runs its plans one after another */
    LIST(LoggedStep) steps;
};

FlowLog *flow_log_create(Arena *arena)
{
    FlowLog *log = NEW(arena, FlowLog);
    *log = (FlowLog){.arena = arena, .plans = {.arena = arena}};
    return log;
}

size_t plan_number(Map *plans, int64_t flow_id)
{
    const MapEntry *entry = map_entry(plans, (Bytes){(uint8_t *)&flow_id, sizeof flow_id});
    return (size_t)(entry - plans->entries.items) + 1;
}

static void add_step(FlowLog *log, const Event *event, Actor actor)
{
    LoggedStep step = {.stream = -1, .actor = actor, .node = event->node};
    Buffer text = {.arena = log->arena};
    buffer_append_text(&text, strchr(event->kind, '-') + 1);

    for (size_t i = 0; i < event->field_count; i++) {
        const EventField *field = &event->fields[i];
        if (strcmp(field->name, "flow") == 0)
            step.plan = plan_number(&log->plans, field->number);
        else if (strcmp(field->name, "stream") == 0)
            step.stream = field->number;
        else if (bytes_equal(field->bytes, bytes_of_text("00000")))
            continue;
        else if (field->kind == EVENT_FIELD_NUMBER)
            buffer_format(&text, " %s=%" PRId64, field->name, field->number);
        else
            buffer_format(&text, " %s=%.*s", field->name, BYTES_ARGUMENTS(field->bytes));
    }
    step.text = buffer_text(&text);
    APPEND(log->arena, &log->steps, step);
}

void flow_log_observe(FlowLog *log, const Event *event)
{
    for (size_t i = 0; i < COUNT_OF(step_kinds); i++) {
        if (strcmp(event->kind, step_kinds[i].event) == 0)
            add_step(log, event, step_kinds[i].actor);
    }
}

static int compare_sequences(const void *left_step, const void *right_step, void *context)
{
    (void)context;
    const LoggedStep *left = left_step;
    const LoggedStep *right = right_step;
    if (left->plan != right->plan)
        return THREE_WAY(left->plan, right->plan);
    if (left->stream != right->stream)
        return THREE_WAY(left->stream, right->stream);
    if (left->actor != right->actor)
        return THREE_WAY(left->actor, right->actor);
    return THREE_WAY(left->node, right->node);
}

static void begin_sequence(Buffer *out, const LoggedStep *step)
{
    if (step->actor == ACTOR_FLOW)
        buffer_format(out, "  flow on n%u: ", step->node);
    else
        buffer_format(out, "  stream %" PRId64 " %s n%u: ", step->stream,
                      step->actor == ACTOR_PRODUCER ? "from" : "into", step->node);
}

/* TEST-19: the sort is stable, so each sequence keeps its own order. */
void flow_log_format(Buffer *out, FlowLog *log)
{
    SORT(log->arena, log->steps, compare_sequences, NULL);
    EACH(step, log->steps) {
        bool is_first = step == log->steps.items;
        bool is_last = step == &LAST(log->steps);
        if (is_first || step[-1].plan != step->plan)
            buffer_format(out, "plan %zu\n", step->plan);
        if (is_first || compare_sequences(step - 1, step, NULL) != 0)
            begin_sequence(out, step);
        buffer_append_text(out, step->text);
        buffer_append_text(out, is_last || compare_sequences(step, step + 1, NULL) ? "\n" : ", ");
    }
}
