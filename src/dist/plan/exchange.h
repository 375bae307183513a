/* Brings together the rows that a stage must see together, in the cheapest way that is allowed. */
#pragma once

#include "dist/plan/node_planner.h"

/* What a stage asks of its inputs. */
typedef struct Meeting {
    const Streams *inputs;
    const ColumnList *keys; /* of each input, equally many; with none, all rows belong together */
    size_t input_count;
    bool may_mirror[SIDE_COUNT]; /* a join's side whose rows may go to several processors */
    double output_bytes;         /* estimated */
    NodeId lone_node;            /* where the classic planner would put a single stage */
    bool classic_gathers;        /* and that it does so although there are keys */
} Meeting;

/* Adds the stage. The result's partitioning is over the key columns of all inputs. */
Streams plan_meeting(Planner *planner, PlanStage *stage, Meeting meeting);

/* A meeting of one input, by its `keys`. */
Streams plan_grouped_stage(Planner *planner, PlanStage *stage, Streams input, ColumnList keys);

/* Likewise, for a stage that only drops repeats, which the classic planner gathers. */
Streams plan_distinct_stage(Planner *planner, PlanStage *stage, Streams input, ColumnList keys);

/* Whether the planner will leave rows that agree on the keys in the one stream that they are in. */
bool leaves_grouped(Planner *planner, Streams streams, ColumnList keys);

/* A placement that the planner could choose. */
typedef struct Candidate {
    unsigned strategy; /* an Exchange or a LookupPlace */
    Placement placement;
    double cost;
} Candidate;

typedef LIST(Candidate) CandidateList;

/* The cheapest that has the strategy; if none has, the cheapest of all or else the whim's. */
Placement choose_placement(Planner *planner, CandidateList candidates, unsigned strategy);

/* All inputs pass through, until their dispatches are set. */
Placement placement_on(Arena *arena, NodeList nodes, size_t input_count);
Placement placement_on_one(Arena *arena, NodeId node, size_t input_count);

/* Routes rows as the partitioning has them, with one of `columns` for each of its keys. */
Dispatch dispatch_like(Arena *arena, Partitioning partitioning, ColumnList columns);
