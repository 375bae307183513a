/* What the checker of invariants remembers of a run. Private to invariant*.c. */
#pragma once

#include "base/literal_cache.h"
#include "base/map.h"
#include "harness/oracle/flow_set.h"
#include "harness/oracle/invariants.h"

typedef struct SeenEnd {
    NodeId node; /* 0 until it is wired */
    uint32_t processor;
    bool is_remote;
    int64_t types;
} SeenEnd;

typedef struct SeenStream {
    SeenEnd producer;
    SeenEnd consumer;
    bool is_result;
    bool is_opened;
    bool is_drained;
    bool has_timed_out;
    bool is_attached;
    bool has_sent_end;
    bool has_sent_success;
    bool has_received_end;
    int handshakes; /* 1 after "not scheduled", and 2 after "scheduled" */
    LIST(int64_t) digests_sent;
    size_t batches_received;
} SeenStream;

typedef struct SeenProcessor {
    NodeId node; /* 0 if there is no such processor */
    IndexList input_streams;
    bool has_finished;
    bool gave_all_rows;
} SeenProcessor;

/* A plan's dealings with one node. */
typedef struct SeenRemote {
    bool is_requested;
    bool has_started;
    bool is_accepted;
    bool has_finished;
    bool has_sent_report;
    bool has_received_report;
} SeenRemote;

typedef struct HashedKeys {
    uint32_t router;
    uint32_t stream;
    Bytes digests;
} HashedKeys;

typedef struct SeenPlan {
    Arena *arena;
    int64_t id;
    NodeId gateway;
    int64_t flow_count;
    bool needs_reports;
    bool has_started;  /* on the gateway, and so every stream is wired */
    bool is_over;      /* on the gateway */
    bool is_satisfied; /* its client wants no more rows */
    size_t open_flows;
    SeenRemote *remotes;              /* by node */
    LIST(SeenStream *) streams;       /* by id */
    LIST(SeenProcessor *) processors; /* by id */
    const SeenStream *result;
    Map streams_of_inputs;           /* an IndexList of those yet to end, by processor and input */
    Map last_merged_keys;            /* by synchronizer and input */
    Map consumers_of_keys;           /* by stage and digest */
    LIST(HashedKeys) unchecked_keys; /* whose consumers may not be wired yet */
} SeenPlan;

/* What a node believes of another, and owes it. */
typedef struct SeenPeer {
    bool is_down;
    bool is_draining;
    int64_t oldest_version;
    int64_t version;
    size_t posts_under_way;
    size_t posts_in_doubt; /* their connection has broken */
} SeenPeer;

typedef struct SeenPiece {
    Span span;
    NodeId reader;
} SeenPiece;

typedef struct SeenNode {
    FlowSet queued;
    FlowSet admitted;
    FlowSet built; /* and not finished */
    FlowSet started;
    FlowSet open_plans; /* of which it is the gateway */
    SeenPeer *peers;    /* by node */

    /* Of the partitioning that is being told. */
    Arena *span_arena;
    SpanList requested_spans;
    LIST(SeenPiece) pieces;
} SeenNode;

typedef struct SeenReplication SeenReplication;

struct Invariants {
    Arena *arena;
    uint32_t node_count;
    Map checks; /* by the kind of event */
    LiteralCache recent_checks;
    SeenNode *nodes;
    FlowSet plans;         /* each with its SeenPlan */
    FlowSet settled_plans; /* that were over, with no flow open */
    SeenReplication *replication;

    const Error *violation;
    bool is_fatal;
    bool is_survey;
    bool is_excused[PART_COUNT];
    InvariantTally tallies[LAST_INVARIANT + 1];
};

/* One event, with what it refers to. */
typedef struct Sighting {
    Invariants *invariants;
    const Event *event; /* NULL at the end of the run */
    SeenNode *node;
    SeenPlan *plan; /* NULL if the event has no flow, or its plan is long over */
} Sighting;

typedef void InvariantCheck(const Sighting *sighting);

/* Unless `holds`, records a violation of the part's invariant. Returns `holds`. */
bool require(const Sighting *sighting, bool holds, Part part, const char *what);

/* The event must have the field. */
int64_t sighted_number(const Sighting *sighting, const char *field);
Bytes sighted_bytes(const Sighting *sighting, const char *field);
bool sighted_success(const Sighting *sighting);

/* NULL if it is long over, or never started. */
SeenPlan *find_plan(const Invariants *invariants, int64_t id);

/* Both let the plan be forgotten in time, if nothing else of it is open. */
void plan_end(Invariants *invariants, SeenPlan *plan);
void plan_close_flow(Invariants *invariants, SeenPlan *plan);

MapEntry *entry_of_pair(Map *map, uint64_t first, uint64_t second);

/* Both add what they do not find. */
SeenStream *plan_stream(SeenPlan *plan, int64_t id);
SeenProcessor *plan_processor(SeenPlan *plan, int64_t id);

/* invariant_nodes.c: invariants 1, 5, 6, 16 and 18, as far as one node's events show them. */
InvariantCheck see_peer_down, see_peer_up, see_peer_changed, see_connection_lost, see_restart,
    see_span_requested, see_span_assigned, see_spans_partitioned, see_flow_queued, see_flow_refused,
    see_flow_admitted, see_slot_freed, see_flow_built, see_flow_running, see_flow_gone,
    see_work_of_flow, see_misplanned_sent, see_misplanned_received, see_node_at_rest;

/* invariant_plans.c: 2, 3, 4, 16, 17 and 18. */
InvariantCheck see_plan_started, see_flow_requested, see_flow_accepted, see_stream_wired,
    see_flow_set_up, see_flow_started, see_flow_finished, see_report_sent, see_report_received,
    see_plan_satisfied, see_plan_finished;

/* invariant_streams.c: 7 to 11, and 17. */
InvariantCheck see_stream_opened, see_handshake, see_batch_sent, see_stream_drained,
    see_stream_sent, see_stream_timed_out, see_stream_attached, see_batch_received,
    see_stream_received;

/* invariant_rows.c: 10, 12 to 15, and 17. */
InvariantCheck see_rows_merged, see_rows_hashed, see_router_blocked, see_processor_started,
    see_input_finished, see_processor_finished, check_unchecked_keys;

/* invariant_replication.c: 20 to 28. */
SeenReplication *seen_replication_create(Arena *arena, uint32_t node_count);
InvariantCheck see_vote, see_leader_elected, see_replica_loaded, see_snapshot_installed,
    see_entries_stored, see_entries_acknowledged, see_entries_committed, see_commit_learned,
    see_entry_applied, see_read_started, see_read_served, see_timestamp_given;
