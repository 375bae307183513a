/* The flows that a node runs for other gateways. */
#include "dist/flow/protocol.h"
#include "dist/flow/service.h"
#include "runtime/event.h"
#include "runtime/fault.h"

#define SETUP_COST_PER_PROCESSOR (5 * MICROSECONDS)

Error *service_start_flow(FlowService *service, FlowContext context, const FlowSpec *spec,
                          bool is_gateway, Flow **flow)
{
    fault_delay(service->runtime, "flow/slow-setup");
    fiber_work(service->runtime, (Nanoseconds)spec->n_processors * SETUP_COST_PER_PROCESSOR);
    Flow *built = NULL;
    TRY(flow_build(context, spec, service->build, &built));
    if ((built->result != NULL) != is_gateway)
        return error_new(context.arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "malformed flow: the result belongs on the gateway, and only there");
    TRY(registry_add(&service->registry, built));
    flow_start(built);
    *flow = built;
    return NULL;
}

/* FLOW-3 */
void service_finish_flow(FlowService *service, Flow *flow)
{
    fiber_group_wait(service->runtime, &flow->fibers, "a flow's routers and streams");
    registry_remove(&service->registry, flow);
    EVENT(service->runtime, "flow-finished", NUMBER_FIELD("flow", flow->context.flow_id));
}

/* FLOW-15: whatever more comes from the gateway, or fails to, means that no row is wanted. */
static void obey_gateway(Flow *flow, RpcStream *call)
{
    Arena *arena = flow->context.arena;
    rpc_stream_watch(call, &flow->fibers.finished);
    while (flow->fibers.running > 0 && !rpc_stream_is_ready(call))
        condition_wait(flow->context.runtime, &flow->fibers.finished, "its flow or its gateway");
    rpc_stream_watch(call, NULL);
    if (flow->fibers.running == 0)
        return;

    SetupFlowRequest *request = NULL;
    const Error *error = rpc_stream_receive(call, arena, (void **)&request);
    flow_cancel(flow, error ? error : error_of_ended_plan(arena));
}

/* FLOW-17 */
static void send_report(const FlowContext *flow, RpcStream *call)
{
    SetupFlowResponse *response = NEW_MESSAGE(flow->arena, setup_flow_response);
    response->report = NEW_MESSAGE(flow->arena, flow_report);
    response->report->cancellation = error_to_message(flow->arena, flow->cancellation);
    if (transaction_tracks_reads(flow->transaction))
        response->report->reads = transaction_export_reads(flow->transaction, flow->arena);
    fault_delay(flow->runtime, "flow/slow-report");
    rpc_stream_send(call, response);
}

/* The call lasts as long as the flow, so its arena and its fiber are the flow's. */
static Error *serve_setup(void *argument, Arena *arena, RpcStream *call)
{
    FlowService *service = argument;
    SetupFlowRequest *request = NULL;
    TRY(rpc_stream_receive(call, arena, (void **)&request));
    if (!request || request->version != FLOW_VERSION || !request->flow || !request->transaction ||
        request->transaction->id.len != sizeof(TransactionId))
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "node %u takes only whole flows of version %d",
                         runtime_node(service->runtime), FLOW_VERSION);

    EvaluationContext evaluation;
    TRY(context_from_spec(service->runtime, arena, request->context, &evaluation));
    FlowContext context = {
        .runtime = service->runtime,
        .arena = arena,
        .transaction = transaction_join(service->kv, arena, request->transaction),
        .evaluation = &evaluation,
        .flow_id = request->flow_id,
        .subqueries = {.items = request->subqueries, .count = request->n_subqueries},
    };
    Flow *flow = NULL;
    TRY(service_start_flow(service, context, request->flow, false, &flow));
    ASSERT(flow);
    rpc_stream_send(call, NEW_MESSAGE(arena, setup_flow_response));
    obey_gateway(flow, call);
    service_finish_flow(service, flow);
    send_report(&flow->context, call);
    return NULL;
}

FlowService *flow_service_start(Runtime *runtime, Arena *arena, Kv *kv, ProcessorBuilder *build)
{
    FlowService *service = NEW(arena, FlowService);
    *service = (FlowService){.runtime = runtime, .kv = kv, .build = build};
    registry_start(&service->registry, runtime);
    rpc_serve_stream(runtime, &setup_flow_method, serve_setup, service);
    return service;
}

size_t flow_service_open_count(const FlowService *service)
{
    return registry_count(&service->registry);
}
