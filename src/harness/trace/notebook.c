#include "harness/trace/notebook.h"

#include <signal.h>
#include <sys/mman.h>

#include "dist/plan/plan_text.h"
#include "harness/trace/event_class.h"
#include "harness/trace/message_text.h"
#include "runtime/lineage.h"

#define SITES_BYTES ((MOST_RECORDED_EVENTS + 1) * sizeof(Site))

#define NOTE(notebook, event, note_kind, ...)                                                      \
    recording_add(                                                                                 \
        (notebook)->notes,                                                                         \
        &(Event){.id = (event)->id,                                                                \
                 .kind = (note_kind),                                                              \
                 .fields = (const EventField[]){__VA_ARGS__},                                      \
                 .field_count = sizeof((const EventField[]){__VA_ARGS__}) / sizeof(EventField)})

enum {
    SIGNAL_STACK_BYTES = 256 * 1024,
};

Notebook notebook_create(void)
{
    Site *sites = mmap(NULL, SITES_BYTES, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ASSERT(sites != MAP_FAILED);
    return (Notebook){recording_create(), sites, recording_create()};
}

void notebook_destroy(Notebook *notebook)
{
    recording_destroy(notebook->events);
    recording_destroy(notebook->notes);
    (void)munmap(notebook->sites, SITES_BYTES);
}

static void note_plan(const Notebook *notebook, Arena *arena, const Event *event, const Step *step)
{
    const PlanStage *stage = NULL;
    size_t stage_number = 0;
    EACH(item, step->plan.processors) {
        const Processor *processor = *item;
        stage_number += processor->stage != stage;
        stage = processor->stage;
        Buffer text = {.arena = arena};
        processor_format_briefly(&text, step, processor);
        NOTE(notebook, event, "processor", NUMBER_FIELD("processor", processor->id),
             NUMBER_FIELD("node", processor->node), NUMBER_FIELD("stage", stage_number),
             BYTES_FIELD("text", buffer_bytes(&text)));
    }
    /* Last, so that a worker which dies in here leaves no stream without its two ends. */
    EACH(item, step->plan.processors) {
        EACH(stream, (*item)->outputs)
            NOTE(notebook, event, "stream", NUMBER_FIELD("stream", (*stream)->id),
                 NUMBER_FIELD("from", (*item)->id), NUMBER_FIELD("to", (*stream)->to->id));
    }
}

static void note_frame(const Notebook *notebook, Arena *arena, const Event *event,
                       const FrameExhibit *frame)
{
    Buffer text = {.arena = arena};
    if (frame->message)
        message_format(&text, frame->message);
    uint64_t peer = (uint64_t)event_number(event, "to");
    uint64_t call[] = {frame->is_from_caller ? event->node : peer, frame->stream};
    NOTE(notebook, event, "message", BYTES_FIELD("text", buffer_bytes(&text)),
         BYTES_FIELD("call", ((Bytes){(const uint8_t *)call, sizeof call})));
}

static void note_exhibit(const Notebook *notebook, Arena *arena, const Event *event,
                         const void *exhibit)
{
    if (event_is(event, "message-sent") && !event_is_heartbeat(event))
        note_frame(notebook, arena, event, exhibit);
    else if (event_is(event, "plan-started"))
        note_plan(notebook, arena, event, exhibit);
    else if (event_is(event, "record-started"))
        NOTE(notebook, event, "statement", NUMBER_FIELD("line", *(const size_t *)exhibit));
    else if (event_is(event, "phase-started"))
        NOTE(notebook, event, "sql", TEXT_FIELD("text", exhibit));
}

static Site site_of(NodeId node, EventOrigin origin, size_t record_line)
{
    return (Site){node,
                  (uint32_t)record_line,
                  origin.fiber,
                  origin.fiber_name,
                  origin.fiber_cause,
                  origin.is_daemon};
}

void notebook_add(const Notebook *notebook, Arena *scratch, const Event *event, size_t record_line)
{
    if (event->id > MOST_RECORDED_EVENTS) {
        recording_add(notebook->events, event);
        return;
    }
    EventOrigin origin = event_origin(event);
    notebook->sites[event->id - 1] = site_of(event->node, origin, record_line);
    recording_add(notebook->events, event);
    if (origin.exhibit)
        note_exhibit(notebook, scratch, event, origin.exhibit);
    arena_reset(scratch);
}

static Site *site_of_death;
static struct sigaction former_actions[NSIG];

/* A fault happens again on return, and then meets the former action. The timer does not. */
static void note_death(int signal)
{
    const Runtime *runtime = runtime_current();
    if (runtime) {
        NodeId node = runtime_node(runtime);
        *site_of_death = site_of(node, event_origin(&(Event){.node = node}), 0);
    }
    (void)sigaction(signal, &former_actions[signal], NULL);
    if (signal == SIGPROF)
        (void)raise(signal);
}

void notebook_watch_for_death(const Notebook *notebook)
{
    static const int signals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF};
    static uint8_t stack[SIGNAL_STACK_BYTES];
    site_of_death = &notebook->sites[MOST_RECORDED_EVENTS];
    (void)sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = note_death, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        (void)sigaction(signals[i], &action, &former_actions[signals[i]]);
}
