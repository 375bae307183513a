/* Runs a plan as its gateway: sets up the other nodes' flows, follows them, and ends them. */
#include "dist/flow/protocol.h"
#include "dist/flow/service.h"

/* In decimal, a flow id reads as the gateway's run, three places for its node and eight to count.
 */
#define FLOW_IDS_PER_RUN UINT64_C(100000000)
#define MOST_NODES 1000

typedef struct Gateway Gateway;

typedef struct Remote {
    Gateway *gateway;
    RpcStream *call;
    const FlowReport *report;
    Error *error; /* why there is no report */
} Remote;

struct Gateway {
    FlowService *service;
    FlowContext context;
    LIST(Remote) remotes;
    FiberGroup followers;
    size_t started_count;
    Condition changed;
    Error *failure; /* the first that a follower has seen */
    Flow *flow;     /* its own, once that has started */
};

/* FLOW-18 */
static uint64_t next_flow_id(FlowService *service)
{
    uint64_t node = runtime_node(service->runtime);
    uint64_t run = runtime_run_number(service->runtime);
    ASSERT(node < MOST_NODES);
    return (run * MOST_NODES + node) * FLOW_IDS_PER_RUN + ++service->plan_count % FLOW_IDS_PER_RUN;
}

static Error *receive_response(const Remote *remote, bool is_report, SetupFlowResponse **response)
{
    Arena *arena = remote->gateway->context.arena;
    TRY(rpc_stream_receive(remote->call, arena, (void **)response));
    if (!*response || ((*response)->report != NULL) != is_report)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "a remote flow did not report its %s",
                         is_report ? "end" : "start");
    return NULL;
}

static Error *await_report(Remote *remote)
{
    Gateway *gateway = remote->gateway;
    SetupFlowResponse *response = NULL;
    TRY(receive_response(remote, false, &response));
    gateway->started_count++;
    condition_broadcast(gateway->context.runtime, &gateway->changed);
    TRY(receive_response(remote, true, &response));
    remote->report = response->report;
    return NULL;
}

/* FLOW-16 */
static void follow_remote(void *argument)
{
    Remote *remote = argument;
    Gateway *gateway = remote->gateway;
    remote->error = await_report(remote);
    if (!gateway->failure)
        gateway->failure = remote->error ? remote->error
                                         : error_from_message(gateway->context.arena,
                                                              remote->report->cancellation);
    if (gateway->failure && gateway->flow)
        flow_cancel(gateway->flow, gateway->failure);
    condition_broadcast(gateway->context.runtime, &gateway->changed);
}

/* FLOW-1 */
static Error *set_up_remote_flows(Gateway *gateway, FlowSpecList flows)
{
    const FlowContext *context = &gateway->context;
    SetupFlowRequest request = SETUP_FLOW_REQUEST__INIT;
    request.version = FLOW_VERSION;
    request.flow_id = context->flow_id;
    request.transaction = transaction_export(context->transaction, context->arena);
    request.context = context_to_spec(context->arena, context->evaluation);
    request.subqueries = context->subqueries.items;
    request.n_subqueries = context->subqueries.count;
    EACH(flow, flows) {
        if ((*flow)->node == runtime_node(context->runtime))
            continue;
        request.flow = *flow;
        APPEND(context->arena, &gateway->remotes,
               {gateway,
                .call = rpc_stream_open(context->runtime, (*flow)->node, &setup_flow_method)});
        rpc_stream_send(LAST(gateway->remotes).call, &request);
    }

    EACH(remote, gateway->remotes)
        fiber_group_spawn(context->runtime, &gateway->followers, "follower", follow_remote, remote);
    while (!gateway->failure && gateway->started_count < gateway->remotes.count)
        condition_wait(context->runtime, &gateway->changed, "remote flows to start");
    return gateway->failure;
}

FlowSpec *flow_of_node(FlowSpecList flows, NodeId node)
{
    EACH(flow, flows) {
        if ((*flow)->node == node)
            return *flow;
    }
    UNREACHABLE();
}

static Error *deliver(const Flow *flow, const FlowRun *run)
{
    while (!flow->context.cancellation) {
        const Batch *batch = NULL;
        TRY(flow->result->next(flow->result, &batch));
        if (!batch)
            return NULL;
        TRY(run->sink(run->sink_context, batch));
    }
    return flow->context.cancellation;
}

static Error *run_to_last_row(Gateway *gateway, const FlowRun *run)
{
    const FlowSpec *spec = flow_of_node(run->flows, runtime_node(gateway->context.runtime));
    TRY(set_up_remote_flows(gateway, run->flows));
    TRY(service_start_flow(gateway->service, gateway->context, spec, true, &gateway->flow));
    if (gateway->failure)
        flow_cancel(gateway->flow, gateway->failure);
    Error *error = deliver(gateway->flow, run);
    gateway->flow->result->close(gateway->flow->result);
    return error;
}

/* FLOW-15 */
static void end_flows(Gateway *gateway, bool needs_reports)
{
    Arena *arena = gateway->context.arena;
    const Error *reason = error_of_ended_plan(arena);
    EACH(remote, gateway->remotes) {
        if (!needs_reports)
            rpc_stream_abort(remote->call, reason);
        else if (!remote->report)
            rpc_stream_send(remote->call, NEW_MESSAGE(arena, setup_flow_request));
    }
    if (gateway->flow) {
        flow_cancel(gateway->flow, reason);
        service_finish_flow(gateway->service, gateway->flow);
    }
    fiber_group_wait(gateway->context.runtime, &gateway->followers, "the reports of remote flows");
    EACH(remote, gateway->remotes)
        rpc_stream_close(remote->call);
}

/* FLOW-17 */
static Error *import_reads(const Gateway *gateway)
{
    EACH(remote, gateway->remotes) {
        TRY(remote->error);
        if (!remote->report->reads)
            return error_new(gateway->context.arena, SQLSTATE_PROTOCOL_VIOLATION,
                             "a remote flow did not report its reads");
        transaction_import_reads(gateway->context.transaction, remote->report->reads);
    }
    return NULL;
}

Error *flow_service_run(FlowService *service, Arena *arena, const FlowRun *run)
{
    Gateway gateway = {.service = service};
    gateway.context = (FlowContext){
        .runtime = service->runtime,
        .arena = arena_create_child(arena),
        .transaction = run->transaction,
        .evaluation = run->evaluation,
        .writes = run->writes,
        .flow_id = next_flow_id(service),
        .subqueries = run->subqueries,
    };
    Error *error = error_copy(arena, run_to_last_row(&gateway, run));
    bool needs_reads = !error && transaction_tracks_reads(run->transaction);
    end_flows(&gateway, needs_reads);
    if (needs_reads)
        error = error_copy(arena, import_reads(&gateway));
    arena_destroy(gateway.context.arena);
    return error;
}
