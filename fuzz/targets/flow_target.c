/*
 * The flows of a whole plan, set up and run on the testbed. An input is a message whose field N is
 * the FlowSpec of node N. One more field is a SetupFlowRequest, for what the flows share.
 */
#include <string.h>

#include "dist/exec/write_log.h"
#include "dist/plan/flow_specs.h"
#include "dist/plan/planner.h"
#include "fuzz/targets/fields.h"
#include "fuzz/targets/target.h"
#include "fuzz/targets/testbed.h"
#include "runtime/fiber.h"
#include "runtime/lineage.h"
#include "runtime/message.h"
#include "sql/types/encoding.h"

enum {
    SHARED_FIELD = TESTBED_NODE_COUNT + 1,
    MEMORY_LIMIT_BYTES = 1 << 20,
};

typedef struct Harvest {
    Seeds *seeds;
    Buffer plan;
    bool has_shared;
} Harvest;

/* NULL unless the event sends one. */
static const SetupFlowRequest *request_sent_by(const Event *event)
{
    if (strcmp(event->kind, "message-sent") != 0)
        return NULL;
    const SetupFlowRequest *request = event_origin(event).exhibit;
    return request && request->base.descriptor == &setup_flow_request__descriptor ? request : NULL;
}

static void collect_plans(void *context, const Event *event)
{
    Harvest *harvest = context;
    Arena *arena = harvest->seeds->arena;
    const SetupFlowRequest *request = request_sent_by(event);
    if (strcmp(event->kind, "plan-started") == 0) {
        const Step *step = event_origin(event).exhibit;
        FlowSpecList flows = flow_specs_of(&step->plan);
        *harvest = (Harvest){harvest->seeds, .plan = {.arena = arena}};
        EACH(flow, flows)
            wire_append_bytes(&harvest->plan, (*flow)->node, message_pack(arena, &(*flow)->base));
    } else if (request && !harvest->has_shared) {
        SetupFlowRequest shared = *request;
        shared.flow = NULL;
        shared.transaction = NULL;
        wire_append_bytes(&harvest->plan, SHARED_FIELD, message_pack(arena, &shared.base));
        harvest->has_shared = true;
    } else if (strcmp(event->kind, "plan-finished") == 0) {
        seeds_add(harvest->seeds, buffer_bytes(&harvest->plan));
    }
}

/* A plan on one node is smaller, so a change to it is likelier to be to a processor's core. */
static void sow_flows(Seeds *seeds)
{
    Arena *arena = seeds->arena;
    Testbed *testbed = testbed_get(arena);
    Harvest harvest = {.seeds = seeds};
    testbed->observer = collect_plans;
    testbed->observer_context = &harvest;
    TextList queries = testbed_queries(arena);
    EACH(sql, queries) {
        testbed_execute(testbed, arena, *sql);
        testbed_execute(testbed, arena, arena_format(arena, "SET distsql = off; %s", *sql));
    }
    testbed->observer = NULL;
}

typedef struct Plan {
    FlowSpecList flows;
    const SetupFlowRequest *shared;
    Nanoseconds patience;
} Plan;

static bool read_plan(Arena *arena, Bytes input, Plan *plan)
{
    WireFieldList fields;
    if (!wire_split(arena, input, &fields))
        return false;
    Bytes parts[SHARED_FIELD + 1] = {0};
    EACH(field, fields)
        parts[field->number % COUNT_OF(parts)] = field->bytes;
    for (NodeId node = 1; node <= TESTBED_NODE_COUNT; node++) {
        FlowSpec *flow = message_unpack(arena, &flow_spec__descriptor, parts[node]);
        if (!flow)
            return false;
        flow->node = node;
        if (node == TESTBED_GATEWAY || parts[node].size > 0)
            APPEND(arena, &plan->flows, flow);
    }
    plan->shared = message_unpack(arena, &setup_flow_request__descriptor, parts[SHARED_FIELD]);
    return plan->shared != NULL;
}

/* What a flow gives must be fit to send on. */
static Error *check_result(void *arena, const Batch *batch)
{
    Arena *scratch = arena_create_child(arena);
    TypeIdList types = {0};
    for (size_t i = 0; i < batch->column_count; i++)
        APPEND(scratch, &types, batch->columns[i].type);
    Batch *decoded = NULL;
    require_success(batch_decode(scratch, batch_encode(scratch, batch), types, &decoded));
    arena_destroy(scratch);
    return NULL;
}

/* Cancels a plan that is sound but endless, or whose flows wait for each other. */
typedef struct Watchdog {
    Runtime *runtime;
    Nanoseconds deadline;
    Interruption interruption;
    Condition finished;
    bool has_finished;
} Watchdog;

static void watch(void *argument)
{
    static const Error timeout = {SQLSTATE_QUERY_CANCELED, .message = "out of time"};
    Watchdog *watchdog = argument;
    Runtime *runtime = watchdog->runtime;
    if (!watchdog->has_finished &&
        !condition_wait_until(runtime, &watchdog->finished, "the plan", watchdog->deadline))
        interruption_raise(runtime, &watchdog->interruption, &timeout);
}

static Error *run_watched(const Visit *visit, const FlowRun *run, Nanoseconds patience)
{
    Watchdog *watchdog = NEW(visit->arena, Watchdog);
    watchdog->runtime = visit->runtime;
    watchdog->deadline = runtime_now(visit->runtime) + patience;
    fiber_spawn(visit->runtime, "watchdog", watch, watchdog);
    fiber_swap_interruption(visit->runtime, &watchdog->interruption);
    Error *error = flow_service_run(node_flows(visit->node), visit->arena, run);
    fiber_swap_interruption(visit->runtime, NULL);
    watchdog->has_finished = true;
    condition_broadcast(visit->runtime, &watchdog->finished);
    return error;
}

static Error *run_and_roll_back(const Visit *visit)
{
    Arena *arena = visit->arena;
    const Plan *plan = visit->argument;
    const SetupFlowRequest *shared = plan->shared;
    EvaluationContext evaluation = {.runtime = visit->runtime};
    if (shared->context)
        TRY(context_from_spec(visit->runtime, arena, shared->context, &evaluation));
    FlowRun run = {
        .flows = plan->flows,
        .evaluation = &evaluation,
        .writes = &(WriteLog){.runtime = visit->runtime, .arena = arena},
        .subqueries = {.items = shared->subqueries, .count = shared->n_subqueries},
        .memory = {shared->memory_budget, MEMORY_LIMIT_BYTES},
        .sink = check_result,
        .sink_context = arena,
        .statistics = shared->wants_statistics ? NEW_MESSAGE(arena, flow_statistics) : NULL,
    };
    require_success(transaction_begin(node_kv(visit->node), arena, &run.transaction));
    Error *error = run_watched(visit, &run, plan->patience);
    transaction_roll_back(run.transaction);
    return error;
}

/* TARGET-12 */
static bool run_flows(Arena *arena, Bytes input)
{
    Plan plan = {.patience = TESTBED_PATIENCE + (Nanoseconds)input.size * MICROSECONDS};
    return read_plan(arena, input, &plan) &&
           !testbed_visit(testbed_get(arena), arena, run_and_roll_back, &plan);
}

const FuzzTarget flow_target = {"flow", FORM_PROTOBUF, 4096, 2000, sow_flows, run_flows};
