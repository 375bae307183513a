#include "harness/script/audit.h"

#include "harness/script/retry.h"
#include "server/session/index_check.h"

enum {
    FEWEST_RECORDS_BETWEEN_AUDITS = 16,
    MOST_READINGS_AT_REST = 10,
    MOST_BYTES_TO_AUDIT_OFTEN = 128 * 1024,
};

static Error *check_in_session(Gateway gateway, Arena *arena, const void *argument,
                               Outcome *outcome)
{
    (void)argument;
    (void)outcome;
    return check_indexes(gateway.session, arena);
}

/* ORACLE-4 */
Error *audit_indexes(Cluster *cluster, Arena *arena, uint64_t label)
{
    label = bytes_hash(bytes_of_text("audit"), label);
    Error *error = retry_chore(cluster, arena, (Chore){check_in_session, .label = label}).error;
    if (!error || error_is_internal(error))
        return error;
    return error_new(arena, SQLSTATE_INTERNAL_ERROR, "while checking indexes, %s: %s",
                     error->sqlstate, error->message);
}

static bool is_power_of_two(uint64_t number)
{
    return (number & (number - 1)) == 0;
}

/* ORACLE-7: a DROP would take the evidence with it. */
static bool is_due(Audit *audit, const Record *record)
{
    bool is_turn_of_drop =
        record_starts_with(record, "DROP") && is_power_of_two(++audit->drop_count);
    bool is_turn = ++audit->record_count >= FEWEST_RECORDS_BETWEEN_AUDITS &&
                   is_power_of_two(audit->record_count);
    return is_turn || is_turn_of_drop;
}

static uint64_t stored_bytes(const Cluster *cluster, Arena *arena)
{
    ClusterReport report = cluster_report(cluster, arena);
    uint64_t bytes = 0;
    EACH(replicas, report) {
        EACH(replica, *replicas)
            bytes += replica->bytes;
    }
    return bytes;
}

Error *audit_before(Audit *audit, Arena *arena, const Record *record)
{
    if (!is_due(audit, record) || stored_bytes(audit->cluster, arena) > MOST_BYTES_TO_AUDIT_OFTEN)
        return NULL;
    ClusterReport report;
    TRY(cluster_report_digests(audit->cluster, arena, &report));
    TRY(check_replicas_agree(arena, report));
    return audit_indexes(audit->cluster, arena, record->label);
}

/* ORACLE-5: sessions, transactions, calls and streams each have an arena of their own. */
Error *audit_memory(const Cluster *cluster, Arena *arena)
{
    for (NodeId node = 1; node <= cluster_node_count(cluster); node++) {
        size_t count =
            *heap_passing_arenas(runtime_heap(simulator_runtime(cluster_simulator(cluster), node)));
        if (count > 0)
            return error_new(arena, SQLSTATE_INTERNAL_ERROR,
                             "n%u still holds the memory of %zu statements, calls or streams", node,
                             count);
        if (simulator_temporary_file_count(cluster_simulator(cluster), node) > 0)
            return error_new(arena, SQLSTATE_INTERNAL_ERROR, "n%u still has a temporary file",
                             node);
    }
    return NULL;
}

/* A node that stops by itself now has no fault to blame. */
static Error *audit_nodes(const Cluster *cluster, Arena *arena)
{
    for (NodeId node = 1; node <= cluster_node_count(cluster); node++) {
        const Error *reason = simulator_stop_reason(cluster_simulator(cluster), node);
        if (reason)
            return error_new(arena, SQLSTATE_INTERNAL_ERROR,
                             "n%u has stopped after healing, %s: %s", node, reason->sqlstate,
                             reason->message);
    }
    return NULL;
}

/* ROSTER-7 */
static Error *audit_rosters(const Cluster *cluster, Arena *arena)
{
    NodeId node = cluster_find_uninformed(cluster);
    if (node == 0)
        return NULL;
    return error_new(arena, SQLSTATE_INTERNAL_ERROR,
                     "n%u does not know every node and its address at rest", node);
}

static uint64_t applied_entries(ClusterReport report)
{
    uint64_t count = 0;
    EACH(replicas, report) {
        EACH(replica, *replicas)
            count += replica->applied_index;
    }
    return count;
}

/* ORACLE-3: reading the nodes takes time, in which a timer may start a chore and end the rest. */
static Error *report_at_rest(Cluster *cluster, Arena *arena, ClusterReport *report)
{
    for (int readings = 1;; readings++) {
        uint64_t before = applied_entries(cluster_report(cluster, arena));
        TRY(cluster_report_digests(cluster, arena, report));
        if (applied_entries(*report) == before || readings == MOST_READINGS_AT_REST)
            return NULL;
        TRY(cluster_settle(cluster, arena));
    }
}

Error *audit_at_end(Cluster *cluster, Arena *arena)
{
    TRY(cluster_settle(cluster, arena));
    TRY(cluster_await_posts(cluster, arena));
    TRY(audit_indexes(cluster, arena, 0));
    TRY(cluster_settle(cluster, arena));
    TRY(cluster_check_invariants(cluster, arena, true));
    TRY(audit_memory(cluster, arena));

    ClusterReport report;
    TRY(report_at_rest(cluster, arena, &report));
    TRY(audit_nodes(cluster, arena));
    TRY(audit_rosters(cluster, arena));
    return check_ranges_at_rest(arena, report);
}
