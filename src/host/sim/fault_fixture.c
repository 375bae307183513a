#include "host/sim/fault_fixture.h"

#include <string.h>

#include "harness/trace/event_text.h"
#include "runtime/rpc.h"

/* Any message would do: its `position` serves as the number, and its `text` names the sender. */
#define NUMBERS &error_message__descriptor, &error_message__descriptor

static const RpcMethod post_method = {"post", NUMBERS};
static const RpcMethod call_methods[] = {{"call", NUMBERS}, {"other-call", NUMBERS}};

static Buffer *heard_here(Lab *lab)
{
    return &lab->heard[runtime_node(runtime_current())];
}

static void hear_post(void *lab, Arena *arena, NodeId from, const void *message)
{
    (void)arena;
    buffer_format(heard_here(lab), "n%u:%u ", from, ((const ErrorMessage *)message)->position);
}

static Error *serve_call(void *lab, Arena *arena, const void *request, void *response)
{
    (void)arena, (void)response;
    const ErrorMessage *message = request;
    buffer_format(heard_here(lab), "%s:%u? ", message->text, message->position);
    return NULL;
}

static void hear_loss(void *lab, NodeId peer)
{
    buffer_format(heard_here(lab), "n%u! ", peer);
}

static void serve(Lab *lab, Runtime *runtime)
{
    rpc_listen(runtime, &post_method, hear_post, lab);
    for (size_t i = 0; i < COUNT_OF(call_methods); i++)
        rpc_serve(runtime, &call_methods[i], serve_call, lab);
    rpc_watch_losses(runtime, hear_loss, lab);
}

static Error *boot(void *context, Runtime *runtime, bool is_disk_fresh)
{
    Lab *lab = context;
    buffer_format(&lab->boots, "n%u %s; ", runtime_node(runtime), is_disk_fresh ? "fresh" : "used");
    serve(lab, runtime);
    return NULL;
}

static void trace(void *context, const Event *event)
{
    Lab *lab = context;
    event_format_untimed(&lab->trace, event);
    buffer_append_byte(&lab->trace, '\n');
}

Lab *lab_start(Arena *arena, uint64_t seed)
{
    Lab *lab = NEW(arena, Lab);
    *lab = (Lab){.arena = arena, .trace.arena = arena, .boots.arena = arena};
    lab->simulator = simulator_create(
        &(SimulatorOptions){seed, LAB_NODES, .observer = trace, .observer_context = lab});
    simulator_supervise(lab->simulator, &(Supervisor){boot, .context = lab});
    for (NodeId node = 1; node <= LAB_NODES; node++) {
        lab->heard[node].arena = arena;
        serve(lab, simulator_runtime(lab->simulator, node));
    }
    return lab;
}

void lab_post(Lab *lab, NodeId from, NodeId to, uint32_t number)
{
    ErrorMessage message = ERROR_MESSAGE__INIT;
    message.position = number;
    rpc_post(simulator_runtime(lab->simulator, from), to, &post_method, &message);
}

typedef struct Call {
    Arena *arena;
    NodeId to;
    const RpcMethod *method;
    ErrorMessage request;
} Call;

static Error *make_call(Runtime *runtime, void *argument)
{
    const Call *call = argument;
    void *response = NULL;
    return rpc_call(runtime, call->arena, call->to, call->method, &call->request, &response);
}

Job *lab_call(Lab *lab, NodeId from, NodeId to, const char *method, uint32_t number)
{
    Call *call = NEW(lab->arena, Call);
    *call = (Call){lab->arena, to, &call_methods[strcmp(method, "call") != 0], ERROR_MESSAGE__INIT};
    call->request.text = arena_format(lab->arena, "n%u", from);
    call->request.position = number;
    return simulator_start(lab->simulator, from, number, make_call, call);
}

Error *lab_await(Lab *lab, Job *job)
{
    return simulator_await(lab->simulator, lab->arena, job);
}

void lab_wait(Lab *lab, Nanoseconds duration)
{
    assert_ok(simulator_run_for(lab->simulator, lab->arena, duration));
}

const char *lab_heard(Lab *lab, NodeId node)
{
    return buffer_text(&lab->heard[node]);
}

bool lab_has_traced(Lab *lab, const char *text)
{
    return strstr(buffer_text(&lab->trace), text) != NULL;
}
