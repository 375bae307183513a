/* Hands each event to the checks that it concerns. */
#include <inttypes.h>

#include "harness/oracle/invariant_state.h"

typedef struct EventChecks {
    const char *kind;
    InvariantCheck *of_node; /* either may be NULL */
    InvariantCheck *of_plan;
} EventChecks;

static const EventChecks event_checks[] = {
    {"peer-down", see_peer_down, NULL},
    {"peer-up", see_peer_up, NULL},
    {"peer-changed", see_peer_changed, NULL},
    {"connection-lost", see_connection_lost, NULL},
    {"node-restarted", see_restart, NULL},
    {"span-requested", see_span_requested, NULL},
    {"span-assigned", see_span_assigned, NULL},
    {"spans-partitioned", see_spans_partitioned, NULL},
    {"plan-started", see_plan_started, NULL},
    {"flow-requested", NULL, see_flow_requested},
    {"flow-queued", see_flow_queued, NULL},
    {"flow-refused", see_flow_refused, NULL},
    {"flow-admitted", see_flow_admitted, NULL},
    {"stream-wired", NULL, see_stream_wired},
    {"flow-set-up", see_flow_built, see_flow_set_up},
    {"flow-started", see_flow_running, see_flow_started},
    {"flow-accepted", NULL, see_flow_accepted},
    {"processor-started", see_work_of_flow, see_processor_started},
    {"input-finished", see_work_of_flow, see_input_finished},
    {"processor-finished", see_work_of_flow, see_processor_finished},
    {"rows-merged", see_work_of_flow, see_rows_merged},
    {"rows-hashed", see_work_of_flow, see_rows_hashed},
    {"router-blocked", see_work_of_flow, see_router_blocked},
    {"stream-opened", see_work_of_flow, see_stream_opened},
    {"handshake-received", see_work_of_flow, see_handshake},
    {"batch-sent", see_work_of_flow, see_batch_sent},
    {"stream-drained", see_work_of_flow, see_stream_drained},
    {"stream-sent", see_work_of_flow, see_stream_sent},
    {"stream-timed-out", see_work_of_flow, see_stream_timed_out},
    {"stream-attached", see_work_of_flow, see_stream_attached},
    {"batch-received", see_work_of_flow, see_batch_received},
    {"stream-received", see_work_of_flow, see_stream_received},
    {"flow-finished", see_flow_gone, see_flow_finished},
    {"slot-freed", see_slot_freed, NULL},
    {"misplanned-sent", see_misplanned_sent, NULL},
    {"misplanned-received", see_misplanned_received, NULL},
    {"report-sent", NULL, see_report_sent},
    {"report-received", NULL, see_report_received},
    {"plan-satisfied", NULL, see_plan_satisfied},
    {"plan-finished", NULL, see_plan_finished},
    {"vote-stored", see_vote, NULL},
    {"vote-granted", see_vote, NULL},
    {"leader-elected", see_leader_elected, NULL},
    {"replica-loaded", see_replica_loaded, NULL},
    {"snapshot-installed", see_snapshot_installed, NULL},
    {"entries-stored", see_entries_stored, NULL},
    {"entries-acknowledged", see_entries_acknowledged, NULL},
    {"entries-committed", see_entries_committed, NULL},
    {"commit-learned", see_commit_learned, NULL},
    {"entry-applied", see_entry_applied, NULL},
    {"read-started", see_read_started, NULL},
    {"read-served", see_read_served, NULL},
    {"timestamp-given", see_timestamp_given, NULL},
};

Invariants *invariants_create(Arena *arena, uint32_t node_count)
{
    Invariants *invariants = NEW(arena, Invariants);
    *invariants = (Invariants){.arena = arena,
                               .node_count = node_count,
                               .checks = {.arena = arena},
                               .nodes = NEW_ARRAY(arena, SeenNode, node_count + 1),
                               .replication = seen_replication_create(arena, node_count)};
    /* Node 0 stands for one that another engine's event fails to name. */
    for (NodeId node = 0; node <= node_count; node++)
        invariants->nodes[node] = (SeenNode){.peers = NEW_ARRAY(arena, SeenPeer, node_count + 1),
                                             .span_arena = arena_create_child(arena)};
    for (size_t i = 0; i < COUNT_OF(event_checks); i++)
        map_put(&invariants->checks, bytes_of_text(event_checks[i].kind), (void *)&event_checks[i]);
    return invariants;
}

const InvariantTally *invariants_survey(Invariants *invariants, const bool is_excused[PART_COUNT])
{
    invariants->is_survey = true;
    memcpy(invariants->is_excused, is_excused, sizeof invariants->is_excused);
    return invariants->tallies;
}

static void tally_check(const Sighting *sighting, bool holds, int invariant, const char *what)
{
    InvariantTally *tally = &sighting->invariants->tallies[invariant];
    uint64_t event = sighting->event ? sighting->event->id : 0;
    tally->event_count += event > tally->last_event;
    tally->last_event = MAX(event, tally->last_event);
    if (holds || tally->violation)
        return;
    tally->violation = what;
    tally->violating_event = event;
    tally->violating_node = (NodeId)(sighting->node - sighting->invariants->nodes);
}

static void fail_run(const Sighting *sighting, int invariant, const char *what)
{
    Invariants *invariants = sighting->invariants;
    const Event *event = sighting->event;
    Arena *arena = invariants->arena;
    const char *where =
        event ? arena_format(arena, "event %" PRIu64 ", %s on n%u", event->id, event->kind,
                             event->node)
              : arena_format(arena, "rest, on n%td", sighting->node - invariants->nodes);
    invariants->is_fatal = invariant >= FIRST_OF_REPLICATION;
    invariants->violation = error_new(arena, SQLSTATE_INTERNAL_ERROR,
                                      "INVARIANT-%d is broken at %s: %s", invariant, where, what);
}

bool require(const Sighting *sighting, bool holds, Part part, const char *what)
{
    const Invariants *invariants = sighting->invariants;
    if (invariants->is_survey && !invariants->is_excused[part])
        tally_check(sighting, holds, part_definitions[part].invariant, what);
    if (!holds && !invariants->is_survey && !invariants->violation)
        fail_run(sighting, part_definitions[part].invariant, what);
    return holds;
}

static const EventField *sighted_field(const Sighting *sighting, const char *name)
{
    const EventField *field = event_field(sighting->event, name);
    ASSERT(field);
    return field;
}

int64_t sighted_number(const Sighting *sighting, const char *field)
{
    return sighted_field(sighting, field)->number;
}

Bytes sighted_bytes(const Sighting *sighting, const char *field)
{
    return sighted_field(sighting, field)->bytes;
}

bool sighted_success(const Sighting *sighting)
{
    return bytes_equal(sighted_bytes(sighting, "sqlstate"), bytes_of_text("00000"));
}

SeenStream *plan_stream(SeenPlan *plan, int64_t id)
{
    while (plan->streams.count <= (size_t)id)
        APPEND(plan->arena, &plan->streams, NEW(plan->arena, SeenStream));
    return plan->streams.items[id];
}

SeenProcessor *plan_processor(SeenPlan *plan, int64_t id)
{
    while (plan->processors.count <= (size_t)id)
        APPEND(plan->arena, &plan->processors, NEW(plan->arena, SeenProcessor));
    return plan->processors.items[id];
}

SeenPlan *find_plan(const Invariants *invariants, int64_t id)
{
    const FlowMember *member = flow_set_find(&invariants->plans, id);
    return member ? member->value : NULL;
}

MapEntry *entry_of_pair(Map *map, uint64_t first, uint64_t second)
{
    uint64_t key[] = {first, second};
    return map_entry(map, (Bytes){(const uint8_t *)key, sizeof key});
}

void invariants_observe(Invariants *invariants, const Event *event)
{
    LiteralSlot *slot = literal_slot(&invariants->recent_checks, event->kind);
    if (slot->literal != event->kind)
        *slot =
            (LiteralSlot){event->kind, map_get(&invariants->checks, bytes_of_text(event->kind))};
    const EventChecks *checks = slot->value;
    if (!checks || invariants->violation)
        return;
    Sighting sighting = {invariants, event, .node = &invariants->nodes[event->node]};
    if (checks->of_node)
        checks->of_node(&sighting);
    if (!checks->of_plan)
        return;
    sighting.plan = find_plan(invariants, sighted_number(&sighting, "flow"));
    if (sighting.plan)
        checks->of_plan(&sighting);
}

const Error *invariants_violation(const Invariants *invariants)
{
    return invariants->violation;
}

bool invariants_forbid_going_on(const Invariants *invariants)
{
    return invariants->is_fatal;
}

bool invariants_expect_post(const Invariants *invariants)
{
    for (NodeId node = 1; node <= invariants->node_count; node++) {
        for (NodeId peer = 1; peer <= invariants->node_count; peer++)
            if (invariants->nodes[node].peers[peer].posts_under_way > 0)
                return true;
    }
    return false;
}

const Error *invariants_finish(Invariants *invariants)
{
    for (NodeId node = 1; node <= invariants->node_count; node++)
        see_node_at_rest(&(Sighting){invariants, .node = &invariants->nodes[node]});
    return invariants->violation;
}
