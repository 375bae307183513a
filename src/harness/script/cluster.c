#include "harness/script/cluster.h"

#include "harness/oracle/invariants.h"
#include "runtime/fiber.h"

#define FLOW_PATIENCE (60 * SECONDS)
#define REST_PATIENCE (600 * SECONDS)

/* The points that change where ranges are. */
static const char *const placing_points[] = {"range/split", "range/merge", "range/move"};

typedef struct Member {
    Node *node; /* NULL while it is down or booting */
    uint64_t downfall_count;
    FlowVersions versions; /* zeroed for those of this build */
} Member;

struct Cluster {
    Arena *scratch;
    Simulator *simulator;
    uint32_t node_count;
    Member *members;          /* node 1 comes first */
    Joining *joining;         /* NULL unless it may grow */
    const Overseer *overseer; /* may be NULL */
    SeededFaults seeded;
    size_t suspensions;
    RetryCounts retry_counts;
    Journal journal;
    Invariants *invariants;
    EventObserver *observer; /* may be NULL */
    void *observer_context;
};

static void apply_versions(void *argument)
{
    const Member *member = argument;
    if (member->versions.newest > 0)
        flow_service_set_versions(node_flows(member->node), member->versions.oldest,
                                  member->versions.newest);
}

static Error *start_member(Cluster *cluster, Runtime *runtime, Boot boot)
{
    Member *member = &cluster->members[runtime_node(runtime) - 1];
    NodeOrigin fixed = {.node_count = cluster->node_count, .is_founding = boot == BOOT_FOUNDING};
    member->node = cluster->joining ? joining_start_node(cluster->joining, runtime, boot)
                                    : node_start(runtime, &fixed);
    node_set_overseer(member->node, cluster->overseer);
    apply_versions(member);
    return NULL;
}

static Error *found_member(Runtime *runtime, void *cluster)
{
    return start_member(cluster, runtime, BOOT_FOUNDING);
}

static Error *boot(void *cluster, Runtime *runtime, bool is_disk_fresh)
{
    return start_member(cluster, runtime, is_disk_fresh ? BOOT_WITH_NEW_DISK : BOOT_AGAIN);
}

static void mourn(void *context, NodeId node, const Error *reason)
{
    (void)reason;
    Member *member = &((Cluster *)context)->members[node - 1];
    member->node = NULL;
    member->downfall_count++;
}

/* TEST-91 */
static void drain(void *context, Runtime *runtime, bool is_drained)
{
    const Cluster *cluster = context;
    Node *node = cluster_node(cluster, runtime_node(runtime));
    if (cluster->joining)
        (is_drained ? node_drain : node_end_drain)(node);
    else
        (is_drained ? flow_service_drain : flow_service_end_drain)(node_flows(node));
}

static bool is_fully_replicated(void *context)
{
    const Cluster *cluster = context;
    arena_reset(cluster->scratch);
    return ranges_can_lose_a_store(cluster->scratch, cluster_report(cluster, cluster->scratch));
}

static void apply_seeded_faults(const Cluster *cluster)
{
    simulator_set_seeded_faults(cluster->simulator,
                                cluster->suspensions > 0 ? SEEDED_NOTHING : cluster->seeded);
}

static void observe(void *context, const Event *event)
{
    Cluster *cluster = context;
    journal_observe(&cluster->journal, event);
    invariants_observe(cluster->invariants, event);
    if (invariants_forbid_going_on(cluster->invariants))
        simulator_halt(cluster->simulator, invariants_violation(cluster->invariants));
    if (cluster->observer)
        cluster->observer(cluster->observer_context, event);
}

Error *cluster_start(Arena *arena, const SimulatorOptions *options, SeededFaults seeded,
                     Cluster **cluster)
{
    uint32_t most_nodes = options->node_count + options->spare_count;
    Cluster *started = NEW(arena, Cluster);
    *started = (Cluster){.scratch = arena_create_child(arena),
                         .node_count = options->node_count,
                         .members = NEW_ARRAY(arena, Member, most_nodes),
                         .seeded = seeded,
                         .journal = {.arena = arena},
                         .invariants = invariants_create(arena, most_nodes),
                         .observer = options->observer,
                         .observer_context = options->observer_context};
    SimulatorOptions observed = *options;
    observed.observer = observe;
    observed.observer_context = started;
    started->simulator = simulator_create(&observed);
    if (options->spare_count > 0)
        started->joining = joining_create(arena, started->simulator, options);
    *cluster = started;
    simulator_supervise(started->simulator,
                        &(Supervisor){boot, mourn, is_fully_replicated, drain, started});
    for (size_t i = 0; i < COUNT_OF(placing_points); i++)
        simulator_spare_point(started->simulator, placing_points[i], seeded != SEEDED_EVERYTHING);

    cluster_suspend_faults(started);
    for (NodeId node = 1; node <= started->node_count; node++)
        TRY(simulator_run(started->simulator, arena, node, node, found_member, started));
    cluster_resume_faults(started);
    return NULL;
}

void cluster_stop(Cluster *cluster)
{
    simulator_destroy(cluster->simulator);
}

Simulator *cluster_simulator(const Cluster *cluster)
{
    return cluster->simulator;
}

uint32_t cluster_node_count(const Cluster *cluster)
{
    return cluster->node_count;
}

void cluster_set_overseer(Cluster *cluster, const Overseer *overseer)
{
    cluster->overseer = overseer;
    for (NodeId node = 1; node <= cluster->node_count; node++) {
        if (cluster_node(cluster, node))
            node_set_overseer(cluster_node(cluster, node), overseer);
    }
}

void cluster_add_node(Cluster *cluster, Application application)
{
    cluster->node_count++;
    joining_add_node(cluster->joining, application);
}

static bool is_applicant(const Cluster *cluster, NodeId node)
{
    return cluster->joining && joining_is_waiting(cluster->joining, node);
}

bool cluster_has_applicant(const Cluster *cluster)
{
    return is_applicant(cluster, cluster->node_count);
}

Node *cluster_node(const Cluster *cluster, NodeId node)
{
    ASSERT(node >= 1 && node <= cluster->node_count);
    return cluster->members[node - 1].node;
}

uint64_t cluster_downfall_count(const Cluster *cluster, NodeId node)
{
    return cluster->members[node - 1].downfall_count;
}

void cluster_set_flow_versions(Cluster *cluster, NodeId node, FlowVersions versions)
{
    Member *member = &cluster->members[node - 1];
    member->versions = versions;
    if (member->node)
        fiber_spawn(simulator_runtime(cluster->simulator, node), "upgrade", apply_versions, member);
}

static bool is_up(const Cluster *cluster, NodeId node)
{
    return simulator_node_state(cluster->simulator, node) == NODE_UP;
}

static uint32_t count_up(const Cluster *cluster)
{
    uint32_t count = 0;
    for (NodeId node = 1; node <= cluster->node_count; node++)
        count += is_up(cluster, node);
    return count;
}

NodeId cluster_gateway_from(const Cluster *cluster, NodeId first, uint32_t skipped)
{
    uint32_t up_count = count_up(cluster);
    if (up_count == 0)
        return first;
    skipped %= up_count;
    for (NodeId node = first;; node = node % cluster->node_count + 1) {
        if (is_up(cluster, node) && skipped-- == 0)
            return node;
    }
}

Error *cluster_check_invariants(const Cluster *cluster, Arena *arena, bool is_finished)
{
    return error_copy(arena, is_finished ? invariants_finish(cluster->invariants)
                                         : invariants_violation(cluster->invariants));
}

RetryCounts *cluster_retry_counts(Cluster *cluster)
{
    return &cluster->retry_counts;
}

Journal *cluster_journal(Cluster *cluster)
{
    return &cluster->journal;
}

/* ORACLE-13 */
Circumstances cluster_circumstances_since(const Cluster *cluster, Nanoseconds began)
{
    return (Circumstances){
        .met_fault = fault_is_near(cluster->journal.fault_time, began) ||
                     simulator_has_fault_in_force(cluster->simulator) || !cluster_is_whole(cluster),
        .met_fault_point = fault_is_near(cluster->journal.fault_point_time, began),
    };
}

void cluster_suspend_faults(Cluster *cluster)
{
    cluster->suspensions++;
    apply_seeded_faults(cluster);
}

void cluster_resume_faults(Cluster *cluster)
{
    ASSERT(cluster->suspensions > 0);
    cluster->suspensions--;
    apply_seeded_faults(cluster);
}

bool cluster_is_whole(const Cluster *cluster)
{
    return count_up(cluster) == cluster->node_count;
}

static bool are_boots_over(void *context)
{
    const Cluster *cluster = context;
    for (NodeId node = 1; node <= cluster->node_count; node++) {
        if (simulator_node_state(cluster->simulator, node) == NODE_BOOTING &&
            !is_applicant(cluster, node))
            return false;
    }
    return true;
}

Error *cluster_await_boots(Cluster *cluster, Arena *arena)
{
    return simulator_run_until(cluster->simulator, arena, are_boots_over, cluster, NO_DEADLINE);
}

NodeId cluster_find_uninformed(const Cluster *cluster)
{
    arena_reset(cluster->scratch);
    for (NodeId node = 1; cluster->joining && node <= cluster->node_count; node++) {
        if (is_up(cluster, node) && !joining_knows_all(cluster->joining, cluster->scratch, node,
                                                       cluster_node(cluster, node)))
            return node;
    }
    return 0;
}

static bool is_reunited(void *context)
{
    const Cluster *cluster = context;
    if (cluster_has_applicant(cluster) || !are_boots_over(context) ||
        cluster_find_uninformed(cluster))
        return false;
    for (NodeId node = 1; node <= cluster->node_count; node++) {
        for (NodeId peer = 1; peer <= cluster->node_count && is_up(cluster, node); peer++) {
            if (is_up(cluster, peer) && !kv_is_live(node_kv(cluster_node(cluster, node)), peer))
                return false;
        }
    }
    return true;
}

/* A node that has yet to hear of a peer's return looks at rest, and has ranges to repair. */
Error *cluster_heal(Cluster *cluster, Arena *arena)
{
    cluster->seeded = SEEDED_NOTHING;
    simulator_heal(cluster->simulator);
    TRY(cluster_await_boots(cluster, arena));
    return simulator_run_until(cluster->simulator, arena, is_reunited, cluster,
                               simulator_now(cluster->simulator) + REST_PATIENCE);
}

static ClusterReport empty_report(const Cluster *cluster, Arena *arena)
{
    return (ClusterReport){.items = NEW_ARRAY(arena, ReplicaReportList, cluster->node_count),
                           .count = cluster->node_count};
}

ClusterReport cluster_report(const Cluster *cluster, Arena *arena)
{
    ClusterReport report = empty_report(cluster, arena);
    for (NodeId node = 1; node <= cluster->node_count; node++) {
        if (is_up(cluster, node))
            report.items[node - 1] =
                kv_report_replicas(node_kv(cluster_node(cluster, node)), arena, false);
    }
    return report;
}

typedef struct Inspection {
    const Cluster *cluster;
    Arena *arena;
    ReplicaReportList replicas;
} Inspection;

static Error *inspect(Runtime *runtime, void *argument)
{
    Inspection *inspection = argument;
    const Node *node = cluster_node(inspection->cluster, runtime_node(runtime));
    if (node)
        inspection->replicas = kv_report_replicas(node_kv(node), inspection->arena, true);
    return NULL;
}

/* A node that goes down meanwhile has no report. */
Error *cluster_report_digests(Cluster *cluster, Arena *arena, ClusterReport *report)
{
    *report = empty_report(cluster, arena);
    for (NodeId node = 1; node <= cluster->node_count; node++) {
        if (!is_up(cluster, node))
            continue;
        Inspection inspection = {cluster, .arena = arena};
        Error *error = simulator_run(cluster->simulator, arena, node, node, inspect, &inspection);
        if (simulator_has_stalled(cluster->simulator))
            return error;
        if (!error)
            report->items[node - 1] = inspection.replicas;
    }
    return NULL;
}

void cluster_forget_locations(Cluster *cluster)
{
    for (NodeId node = 1; node <= cluster->node_count; node++) {
        if (cluster_node(cluster, node))
            kv_forget_locations(node_kv(cluster_node(cluster, node)));
    }
}

static bool are_flows_over(void *context)
{
    const Cluster *cluster = context;
    for (NodeId node = 1; node <= cluster->node_count; node++) {
        if (is_up(cluster, node) && node_open_flow_count(cluster_node(cluster, node)) > 0)
            return false;
    }
    return true;
}

static Error *run_until(Cluster *cluster, Arena *arena, SimulatorPredicate *predicate,
                        Nanoseconds patience)
{
    return simulator_run_until(cluster->simulator, arena, predicate, cluster,
                               simulator_now(cluster->simulator) + patience);
}

Error *cluster_await_flows(Cluster *cluster, Arena *arena)
{
    return run_until(cluster, arena, are_flows_over, FLOW_PATIENCE);
}

static bool have_posts_arrived(void *context)
{
    const Cluster *cluster = context;
    return !invariants_expect_post(cluster->invariants);
}

Error *cluster_await_posts(Cluster *cluster, Arena *arena)
{
    return run_until(cluster, arena, have_posts_arrived, FLOW_PATIENCE);
}

/* The first node that is up and not at rest, or 0. */
static NodeId find_restless(const Cluster *cluster)
{
    for (NodeId node = 1; node <= cluster->node_count; node++) {
        if (is_up(cluster, node) && node_unfinished_work(cluster_node(cluster, node)))
            return node;
    }
    return 0;
}

static bool is_at_rest(void *cluster)
{
    return find_restless(cluster) == 0;
}

/* ORACLE-5: the last fibers may leave chores, and the last chores fibers. */
Error *cluster_settle(Cluster *cluster, Arena *arena)
{
    Nanoseconds deadline = simulator_now(cluster->simulator) + REST_PATIENCE;
    for (;;) {
        Error *stall = simulator_settle(cluster->simulator, arena);
        NodeId node = find_restless(cluster);
        if (node == 0)
            return stall;
        if (stall || simulator_now(cluster->simulator) >= deadline)
            return error_new(arena, SQLSTATE_INTERNAL_ERROR,
                             "the cluster does not come to rest: n%u still holds %s%s%s", node,
                             node_unfinished_work(cluster_node(cluster, node)), stall ? "\n" : "",
                             stall ? stall->message : "");
        TRY(simulator_run_until(cluster->simulator, arena, is_at_rest, cluster, deadline));
    }
}
