/* The flows that a node runs for other gateways. */
#include "dist/flow/protocol.h"
#include "dist/flow/service.h"
#include "runtime/event.h"
#include "runtime/fault.h"

#define SETUP_COST_PER_PROCESSOR (5 * MICROSECONDS)

static bool have_real_ends(const FlowService *service, StreamSpec *const *streams, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const StreamSpec *stream = streams[i];
        bool is_node = kv_may_have_node(service->kv, stream->node);
        if (stream->kind == STREAM_SPEC__KIND__REMOTE ? !is_node
                                                      : stream->kind > STREAM_SPEC__KIND__RESULT)
            return false;
    }
    return true;
}

/* FLOW-2 */
static Error *check_stream_ends(const FlowService *service, Arena *arena, const FlowSpec *spec)
{
    bool are_real = true;
    for (size_t i = 0; i < spec->n_processors; i++) {
        const RouterSpec *output = spec->processors[i]->output;
        are_real &= !output || have_real_ends(service, output->streams, output->n_streams);
        for (size_t j = 0; j < spec->processors[i]->n_inputs; j++) {
            const InputSpec *input = spec->processors[i]->inputs[j];
            are_real &= have_real_ends(service, input->streams, input->n_streams);
        }
    }
    return are_real ? NULL : error_of_malformed_flow(arena, "a stream leads nowhere");
}

Error *service_start_flow(FlowService *service, FlowContext context, const FlowSpec *spec,
                          bool is_gateway, Flow **flow)
{
    fault_delay(service->runtime, "flow/slow-setup");
    fiber_work(service->runtime, (Nanoseconds)spec->n_processors * SETUP_COST_PER_PROCESSOR);
    TRY(check_stream_ends(service, context.arena, spec));
    Flow *built = NULL;
    TRY(flow_build(context, spec, service->build, &built));
    if ((built->result != NULL) != is_gateway)
        return error_of_malformed_flow(context.arena,
                                       "the result belongs on the gateway, and only there");
    TRY(registry_add(&service->registry, built));
    EVENT(context.runtime, "flow-set-up", NUMBER_FIELD("flow", context.flow_id),
          NUMBER_FIELD("processors", spec->n_processors));
    flow_start(built);
    *flow = built;
    return NULL;
}

/* FLOW-3 */
void service_finish_flow(FlowService *service, Flow *flow)
{
    fiber_group_wait(service->runtime, &flow->fibers, "a flow's routers and streams");
    registry_remove(flow);
    const Budget *budget = flow->context.budget;
    if (budget->peak > 0)
        EVENT(service->runtime, "memory-used", NUMBER_FIELD("flow", flow->context.flow_id),
              NUMBER_FIELD("budget", budget_size(budget)), NUMBER_FIELD("peak", budget->peak),
              NUMBER_FIELD("written", budget->bytes_written));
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

/* FLOW-24: by post, since the gateway may be done with the plan by now. */
static void send_misplanned(const FlowContext *flow, NodeId gateway)
{
    if (flow->misplanned->n_ranges == 0)
        return;
    EVENT(flow->runtime, "misplanned-sent", NUMBER_FIELD("to", gateway),
          NUMBER_FIELD("ranges", flow->misplanned->n_ranges));
    rpc_post(flow->runtime, gateway, &misplanned_ranges_method, flow->misplanned);
}

static void take_misplanned(void *argument, Arena *arena, NodeId from, const void *message)
{
    (void)arena;
    const FlowService *service = argument;
    const MisplannedRanges *misplanned = message;
    EVENT(service->runtime, "misplanned-received", NUMBER_FIELD("from", from),
          NUMBER_FIELD("ranges", misplanned->n_ranges));
    kv_learn_locations(service->kv, misplanned);
}

/* FLOW-17, FLOW-25, FLOW-33 */
static void send_report(const Flow *flow, RpcStream *call)
{
    const FlowContext *context = &flow->context;
    SetupFlowResponse *response = NEW_MESSAGE(context->arena, setup_flow_response);
    FlowReport *report = response->report = NEW_MESSAGE(context->arena, flow_report);
    report->cancellation = error_to_message(context->arena, context->cancellation);
    if (transaction_tracks_reads(context->transaction))
        report->reads = transaction_export_reads(context->transaction, context->arena);
    report->statistics = flow->meters ? flow->meters->statistics : NULL;
    fault_delay(context->runtime, "flow/slow-report");
    EVENT(context->runtime, "report-sent", NUMBER_FIELD("flow", context->flow_id));
    rpc_stream_send_last(call, response);
}

static Error *run_admitted(FlowService *service, Arena *arena, const SetupFlowRequest *request,
                           RpcStream *call, Flow **flow)
{
    EvaluationContext *evaluation = NEW(arena, EvaluationContext);
    TRY(context_from_spec(service->runtime, arena, request->context, evaluation));
    FlowContext context = {
        .runtime = service->runtime,
        .arena = arena,
        .transaction = transaction_join(service->kv, arena, request->transaction),
        .evaluation = evaluation,
        .flow_id = request->flow_id,
        .subqueries = {.items = request->subqueries, .count = request->n_subqueries},
        .wants_statistics = request->wants_statistics,
        .misplanned = NEW_MESSAGE(arena, misplanned_ranges),
    };
    flow_open_memory(&context, (MemorySettings){request->memory_budget, request->memory_limit});
    TRY(service_start_flow(service, context, request->flow, false, flow));
    ASSERT(*flow);
    service_cancel_if_straggler(service, *flow); /* it may have had its slot for a long time */
    rpc_stream_send(call, NEW_MESSAGE(arena, setup_flow_response));
    obey_gateway(*flow, call);
    service_finish_flow(service, *flow);
    send_misplanned(&(*flow)->context, request->gateway);
    return NULL;
}

/* The call lasts as long as the flow, so its arena and its fiber are the flow's. */
static Error *serve_setup(void *argument, Arena *arena, RpcStream *call)
{
    FlowService *service = argument;
    SetupFlowRequest *request = NULL;
    TRY(rpc_stream_receive(call, arena, (void **)&request));
    if (request && !traits_admit_version(service_traits(service), request->version))
        return refuse_flow(service->runtime, arena, request->flow_id, "version");
    if (!request || !kv_may_have_node(service->kv, request->gateway) || !request->flow ||
        !request->transaction || request->transaction->id.len != sizeof(TransactionId))
        return error_of_malformed_flow(arena, "the request is not whole");

    TRY(scheduler_admit(&service->scheduler, arena, request->flow_id, call));
    Flow *flow = NULL;
    Error *error = run_admitted(service, arena, request, call, &flow);
    scheduler_release(&service->scheduler, request->flow_id);
    if (!error)
        send_report(flow, call);
    return error;
}

FlowService *flow_service_start(Runtime *runtime, Arena *arena, Kv *kv, ProcessorBuilder *build)
{
    FlowService *service = NEW(arena, FlowService);
    *service =
        (FlowService){.runtime = runtime, .kv = kv, .build = build, .scheduler.runtime = runtime};
    spill_file_remove_stray(runtime);
    registry_start(&service->registry, runtime);
    rpc_serve_stream(runtime, &setup_flow_method, serve_setup, service);
    rpc_listen(runtime, &misplanned_ranges_method, take_misplanned, service);
    flow_service_set_versions(service, OLDEST_FLOW_VERSION, FLOW_VERSION);
    return service;
}

size_t flow_service_open_count(const FlowService *service)
{
    const Scheduler *scheduler = &service->scheduler;
    return registry_count(&service->registry) + scheduler->queued_count + scheduler->running_count;
}
