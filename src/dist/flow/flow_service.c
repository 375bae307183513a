#include "dist/flow/flow_service.h"

#include "dist/flow/protocol.h"
#include "dist/flow/registry.h"
#include "runtime/event.h"
#include "runtime/fault.h"

/* A flow id reads as its gateway, followed by this many places of a count. */
#define FLOW_IDS_PER_NODE UINT64_C(1000000000000)
#define SETUP_COST_PER_PROCESSOR (5 * MICROSECONDS)

struct FlowService {
    Runtime *runtime;
    Kv *kv;
    ProcessorBuilder *build;
    Registry registry;
    uint64_t last_flow_id;
};

static Error *admit_flow(FlowService *service, FlowContext context, const FlowSpec *spec,
                         bool is_gateway, Flow **flow)
{
    fault_delay(service->runtime, "flow/slow-setup");
    fiber_work(service->runtime, (Nanoseconds)spec->n_processors * SETUP_COST_PER_PROCESSOR);
    TRY(flow_build(context, spec, service->build, flow));
    if (((*flow)->result != NULL) != is_gateway)
        return error_new(context.arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "malformed flow: the result belongs on the gateway, and only there");
    return registry_add(&service->registry, *flow);
}

static void await_inboxes(void *argument)
{
    Flow *flow = argument;
    Nanoseconds deadline = runtime_now(flow->context.runtime) + STREAM_TIMEOUT;
    EACH(inbox, flow->inboxes)
        inbox_await_end(*inbox, deadline);
}

static void start_flow(Flow *flow, FiberGroup *fibers)
{
    Runtime *runtime = flow->context.runtime;
    EVENT(runtime, "flow-started", NUMBER_FIELD("flow", flow->context.flow_id));
    EACH(task, flow->tasks)
        fiber_group_spawn(runtime, fibers, task->name, task->run, task->subject);
    if (flow->inboxes.count > 0)
        fiber_group_spawn(runtime, fibers, "inboxes", await_inboxes, flow);
}

/* FLOW-3 */
static void finish_flow(FlowService *service, Flow *flow, FiberGroup *fibers)
{
    fiber_group_wait(service->runtime, fibers, "a flow's routers and streams");
    registry_remove(&service->registry, flow);
    EVENT(service->runtime, "flow-finished", NUMBER_FIELD("flow", flow->context.flow_id));
}

/* The call lasts as long as the flow, so its arena and its fiber are the flow's. */
static Error *serve_setup(void *argument, Arena *arena, RpcStream *call)
{
    FlowService *service = argument;
    SetupFlowRequest *request = NULL;
    TRY(rpc_stream_receive(call, arena, (void **)&request));
    if (!request || request->version != FLOW_VERSION || !request->flow || !request->transaction)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "node %u takes only whole flows of version %d",
                         runtime_node(service->runtime), FLOW_VERSION);

    FlowContext context = {
        .runtime = service->runtime,
        .arena = arena,
        .transaction = transaction_join(service->kv, arena, request->transaction),
        .flow_id = request->flow_id,
        .subqueries = {.items = request->subqueries, .count = request->n_subqueries},
    };
    Flow *flow = NULL;
    FiberGroup fibers = {0};
    TRY(admit_flow(service, context, request->flow, false, &flow));
    start_flow(flow, &fibers);
    rpc_stream_send(call, NEW_MESSAGE(arena, setup_flow_response));
    finish_flow(service, flow, &fibers);
    return NULL;
}

static Error *await_setup(Arena *arena, RpcStream *call)
{
    SetupFlowResponse *response = NULL;
    Error *error = rpc_stream_receive(call, arena, (void **)&response);
    rpc_stream_close(call);
    if (!error && !response)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "a set-up ended with no reply");
    return error;
}

/* FLOW-1 */
static Error *set_up_remote_flows(const FlowContext *context, FlowSpecList flows)
{
    SetupFlowRequest request = SETUP_FLOW_REQUEST__INIT;
    request.version = FLOW_VERSION;
    request.flow_id = context->flow_id;
    request.transaction = transaction_export(context->transaction, context->arena);
    request.subqueries = context->subqueries.items;
    request.n_subqueries = context->subqueries.count;

    LIST(RpcStream *) calls = {0};
    EACH(flow, flows) {
        if ((*flow)->node == runtime_node(context->runtime))
            continue;
        request.flow = *flow;
        APPEND(context->arena, &calls,
               rpc_stream_open(context->runtime, request.flow->node, &setup_flow_method));
        rpc_stream_send(LAST(calls), &request);
    }

    Error *first_error = NULL;
    EACH(call, calls) {
        Error *error = await_setup(context->arena, *call);
        first_error = first_error ? first_error : error;
    }
    return first_error;
}

FlowSpec *flow_of_node(FlowSpecList flows, NodeId node)
{
    EACH(flow, flows) {
        if ((*flow)->node == node)
            return *flow;
    }
    UNREACHABLE();
}

static Error *deliver(Source *result, const FlowRun *run)
{
    for (;;) {
        const Batch *batch = NULL;
        TRY(result->next(result, &batch));
        if (!batch)
            return NULL;
        TRY(run->sink(run->sink_context, batch));
    }
}

static Error *run_as_gateway(FlowService *service, FlowContext context, const FlowRun *run)
{
    const FlowSpec *spec = flow_of_node(run->flows, runtime_node(service->runtime));
    Flow *flow = NULL;
    FiberGroup fibers = {0};
    TRY(set_up_remote_flows(&context, run->flows));
    TRY(admit_flow(service, context, spec, true, &flow));
    start_flow(flow, &fibers);
    Error *error = deliver(flow->result, run);
    flow->result->close(flow->result);
    finish_flow(service, flow, &fibers);
    return error;
}

Error *flow_service_run(FlowService *service, Arena *arena, const FlowRun *run)
{
    FlowContext context = {
        .runtime = service->runtime,
        .arena = arena_create_child(arena),
        .transaction = run->transaction,
        .flow_id = ++service->last_flow_id,
        .subqueries = run->subqueries,
    };
    Error *error = error_copy(arena, run_as_gateway(service, context, run));
    arena_destroy(context.arena);
    return error;
}

FlowService *flow_service_start(Runtime *runtime, Arena *arena, Kv *kv, ProcessorBuilder *build)
{
    FlowService *service = NEW(arena, FlowService);
    *service = (FlowService){.runtime = runtime, .kv = kv, .build = build};
    service->last_flow_id = runtime_node(runtime) * FLOW_IDS_PER_NODE;
    registry_start(&service->registry, runtime);
    rpc_serve_stream(runtime, &setup_flow_method, serve_setup, service);
    return service;
}

size_t flow_service_open_count(const FlowService *service)
{
    return registry_count(&service->registry);
}
