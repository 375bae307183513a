/* Runs a plan as its gateway: sets up the other nodes' flows, follows them, and ends them. */
#include "dist/flow/protocol.h"
#include "dist/flow/service.h"
#include "runtime/event.h"
#include "runtime/lineage.h"

/* In decimal, a flow id reads as the gateway's run, three places for its node and eight to count.
 */
#define FLOW_IDS_PER_RUN UINT64_C(100000000)
#define MOST_NODES 1000

typedef struct Gateway Gateway;

typedef struct Remote {
    Gateway *gateway;
    NodeId node;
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
    Error *failure; /* the first that came by another way than its own flow */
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

FlowSummaryList flow_service_list(const FlowService *service, Arena *arena)
{
    FlowSummaryList summaries = {0};
    const Flow *flow = NULL;
    LIST_FOREACH(flow, &service->registry.flows, registered) {
        const FlowContext *context = &flow->context;
        APPEND(arena, &summaries,
               {context->flow_id, (NodeId)(context->flow_id / FLOW_IDS_PER_RUN % MOST_NODES),
                transaction_id(context->transaction), flow->inboxes.count, flow->outboxes.count,
                context->budget->held, context->budget->bytes_written,
                context->cancellation != NULL});
    }
    return summaries;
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
    EVENT(gateway->context.runtime, "flow-accepted", NUMBER_FIELD("flow", gateway->context.flow_id),
          NUMBER_FIELD("by", remote->node));
    gateway->started_count++;
    condition_broadcast(gateway->context.runtime, &gateway->changed);
    TRY(receive_response(remote, true, &response));
    remote->report = response->report;
    EVENT(gateway->context.runtime, "report-received",
          NUMBER_FIELD("flow", gateway->context.flow_id), NUMBER_FIELD("from", remote->node));
    return NULL;
}

/* FLOW-16. Also the listener of the statement's interruption. */
static void fail_plan(void *argument, const Error *reason)
{
    Gateway *gateway = argument;
    if (!gateway->failure)
        gateway->failure = error_copy(gateway->context.arena, reason);
    if (gateway->flow)
        flow_cancel(gateway->flow, gateway->failure);
    condition_broadcast(gateway->context.runtime, &gateway->changed);
}

static void follow_remote(void *argument)
{
    Remote *remote = argument;
    Gateway *gateway = remote->gateway;
    remote->error = await_report(remote);
    if (remote->error)
        fail_plan(gateway, remote->error);
    else if (remote->report->cancellation)
        fail_plan(gateway,
                  error_from_message(gateway->context.arena, remote->report->cancellation));
}

/* FLOW-1 */
static Error *set_up_remote_flows(Gateway *gateway, FlowSpecList flows)
{
    const FlowContext *context = &gateway->context;
    SetupFlowRequest request = SETUP_FLOW_REQUEST__INIT;
    request.version = service_traits(gateway->service).flow_version;
    request.gateway = runtime_node(context->runtime);
    request.flow_id = context->flow_id;
    request.transaction = transaction_export(context->transaction, context->arena);
    request.context = context_to_spec(context->arena, context->evaluation);
    request.subqueries = context->subqueries.items;
    request.n_subqueries = context->subqueries.count;
    request.memory_budget = context->budget->settings.budget;
    request.memory_limit = context->budget->settings.limit;
    request.wants_statistics = context->wants_statistics;
    EACH(flow, flows) {
        if ((*flow)->node == runtime_node(context->runtime))
            continue;
        request.flow = *flow;
        EVENT(context->runtime, "flow-requested", NUMBER_FIELD("flow", context->flow_id),
              NUMBER_FIELD("to", (*flow)->node), NUMBER_FIELD("version", request.version));
        RpcStream *call =
            rpc_stream_open(context->runtime, (*flow)->node, &setup_flow_method, &request);
        APPEND(context->arena, &gateway->remotes, {gateway, (*flow)->node, .call = call});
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
        if (run->has_enough && *run->has_enough) {
            EVENT(flow->context.runtime, "plan-satisfied",
                  NUMBER_FIELD("flow", flow->context.flow_id));
            return NULL;
        }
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
    Runtime *runtime = gateway->context.runtime;
    Interruption *outer = fiber_swap_interruption(runtime, &gateway->flow->interruption);
    Error *error = deliver(gateway->flow, run);
    fiber_swap_interruption(runtime, outer);
    gateway->flow->result->close(gateway->flow->result);
    return error;
}

/* FLOW-15 */
static void end_flows(Gateway *gateway, bool wants_reports)
{
    Runtime *runtime = gateway->context.runtime;
    Arena *arena = gateway->context.arena;
    bool was_cancelled = error_is(gateway->failure, SQLSTATE_QUERY_CANCELED);
    const Error *reason = was_cancelled ? gateway->failure : error_of_ended_plan(arena);
    EACH(remote, gateway->remotes) {
        if (wants_reports && !remote->report)
            rpc_stream_send(remote->call, NEW_MESSAGE(arena, setup_flow_request));
        else if (!wants_reports)
            rpc_stream_abort(remote->call, reason);
    }
    if (gateway->flow) {
        flow_cancel(gateway->flow, reason);
        service_finish_flow(gateway->service, gateway->flow);
    }

    bool is_patient = true;
    while (is_patient && gateway->followers.running > 0)
        is_patient = condition_wait_interruptibly(runtime, &gateway->followers.finished,
                                                  "the reports of remote flows", NO_DEADLINE);
    EACH(remote, gateway->remotes)
        rpc_stream_abort(remote->call, reason);
    fiber_group_wait(runtime, &gateway->followers, "its followers");
    EACH(remote, gateway->remotes)
        rpc_stream_close(remote->call);
}

static void add_measurements(Arena *arena, FlowStatistics *all, const FlowStatistics *part)
{
    for (size_t i = 0; part && i < part->n_processors; i++)
        MESSAGE_APPEND(arena, all, processors,
                       arena_copy(arena, part->processors[i], sizeof(Measurement)));
    for (size_t i = 0; part && i < part->n_streams; i++)
        MESSAGE_APPEND(arena, all, streams,
                       arena_copy(arena, part->streams[i], sizeof(Measurement)));
}

/* FLOW-17, FLOW-25 */
static Error *use_reports(const Gateway *gateway, Arena *arena, const FlowRun *run)
{
    TRY(fiber_check_interruption(gateway->context.runtime, arena));
    bool needs_reads = transaction_tracks_reads(run->transaction);
    EACH(remote, gateway->remotes) {
        TRY(error_copy(arena, remote->error));
        if (needs_reads && !remote->report->reads)
            return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                             "a remote flow did not report its reads");
        if (needs_reads)
            transaction_import_reads(run->transaction, remote->report->reads);
        if (run->statistics)
            add_measurements(arena, run->statistics, remote->report->statistics);
    }
    if (run->statistics)
        add_measurements(arena, run->statistics, gateway->flow->meters->statistics);
    return NULL;
}

/* FLOW-17: such an error tells of the rows that were read, to a transaction that may yet commit. */
static bool error_needs_reports(const Gateway *gateway, const FlowRun *run, const Error *error)
{
    const Transaction *transaction = gateway->context.transaction;
    /* A portal's plan runs in a leaf, which knows nothing of savepoints. */
    bool may_go_on = transaction_savepoint_count(transaction) > 0 || run->has_enough;
    return gateway->flow && may_go_on && transaction_tracks_reads(transaction) &&
           !error_is(error, SQLSTATE_QUERY_CANCELED) &&
           !error_is(error, SQLSTATE_CONNECTION_FAILURE) &&
           !error_is(error, SQLSTATE_SERIALIZATION_FAILURE);
}

Error *flow_service_run(FlowService *service, Arena *arena, const FlowRun *run)
{
    Runtime *runtime = service->runtime;
    TRY(fiber_check_interruption(runtime, arena));
    Gateway gateway = {.service = service};
    gateway.context = (FlowContext){
        .runtime = runtime,
        .arena = arena_create(runtime_heap(runtime)), /* a crash must drop it, clean-ups and all */
        .transaction = run->transaction,
        .evaluation = run->evaluation,
        .writes = run->writes,
        .flow_id = next_flow_id(service),
        .subqueries = run->subqueries,
        .wants_statistics = run->statistics != NULL,
    };
    flow_open_memory(&gateway.context, run->memory);
    bool needs_reports = transaction_tracks_reads(run->transaction) || run->statistics;
    uint64_t flow_id = gateway.context.flow_id;
    lineage_exhibit(runtime, run->exhibit);
    EVENT(runtime, "plan-started", NUMBER_FIELD("flow", flow_id),
          NUMBER_FIELD("flows", run->flows.count), NUMBER_FIELD("reports", needs_reports));

    fiber_listen_for_interruption(runtime, fail_plan, &gateway);
    Error *error = error_copy(arena, run_to_last_row(&gateway, run));
    fiber_listen_for_interruption(runtime, NULL, NULL);
    bool wants_reports = error ? error_needs_reports(&gateway, run, error) : needs_reports;
    end_flows(&gateway, wants_reports);
    Error *missing_report = wants_reports ? use_reports(&gateway, arena, run) : NULL;
    error = missing_report ? missing_report : error;
    arena_destroy(gateway.context.arena);
    EVENT(runtime, "plan-finished", NUMBER_FIELD("flow", flow_id),
          TEXT_FIELD("sqlstate", sqlstate_of(error)));
    return error;
}
