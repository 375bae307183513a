/*
 * A physical plan under construction, and the few ways in which it grows. Columns keep their
 * ColumnIds here; they become positions only in specs.
 */
#pragma once

#include "dist/plan/partitioning.h"
#include "proto/flow.pb-c.h"

typedef struct Processor Processor;
typedef struct PlanStage PlanStage;
typedef LIST(Processor *) ProcessorList;

typedef struct Subplan {
    uint32_t subquery;
    const Processor *root;
} Subplan;

/* How the processors of a stage share out their rows among those of the next. */
typedef struct Dispatch {
    RouterSpec__Kind kind; /* pass-through: to the only one, or else to that on the same node */
    Ordering keys;
    RouteList routes;
    BytesList hot_keys;
    Type hot_type; /* that they were encoded from */
} Dispatch;

/* What the processors of one stage have in common. */
struct PlanStage {
    CoreSpec__CoreCase core;
    const PlanNode *logical; /* what the core computes; NULL for a no-op, an apply or a replay */
    ColumnList core_columns;
    LIST(Subplan) subplans; /* of an apply */
    uint32_t replayed;      /* of a replay: which input of the apply */
    uint64_t limit_hint;    /* of a table reader, or 0 */
    bool is_limited;        /* of a lookup joiner: a limit may leave its input unread */
    bool follows_entries;   /* likewise: its keys come from an index, so their rows must exist */

    /* The post-process, over the core's columns. */
    const Expr *filter;
    int64_t offset;
    int64_t limit;
    ExprList renders; /* one for each of `columns` */
    ColumnList columns;

    Dispatch dispatch;
};

typedef struct Stream {
    uint32_t id;
    const Processor *from;
    const Processor *to;
} Stream;

typedef LIST(const Stream *) StreamList;

typedef struct Input {
    StreamList streams; /* all from one stage */
    Ordering ordering;
} Input;

struct Processor {
    uint32_t id; /* 0 in a subplan */
    NodeId node;
    PlanStage *stage;
    SpanList spans; /* of a table reader */
    LIST(Input) inputs;
    StreamList outputs; /* none for the plan's result */
};

/* Everything planned so far. */
typedef struct PhysicalPlan {
    Arena *arena;
    const Runtime *runtime; /* of the gateway */
    NodeId gateway;
    QueryPlan query;          /* with the planner's own columns added */
    ProcessorList processors; /* each after those that feed it */
    bool is_in_subplan;       /* new processors run inside an apply, and not in a flow */
    uint32_t stream_count;
    size_t stage_count;
} PhysicalPlan;

/* The open end of part of a plan: the processors of its last stage, at most one on each node. */
typedef struct Streams {
    PlanStage *stage;
    ProcessorList processors;
    Ordering ordering; /* of each */
    Partitioning partitioning;
    double rows;  /* estimated, of all together */
    double delay; /* estimated, until the last has ended, in the unit of traffic.h */
} Streams;

/* Where a stage runs, and how its inputs get there. */
typedef struct Placement {
    NodeList nodes;
    Dispatch *dispatches;      /* one for each input */
    Partitioning partitioning; /* of the inputs, once they are there */
    double delay;              /* until they are */
} Placement;

typedef LIST(Streams) StreamsList;

ColumnId plan_new_column(PhysicalPlan *plan, const char *name, Type type);
const Expr *plan_column_expr(const PhysicalPlan *plan, ColumnId column);

/* A stage with no processors yet, whose post-process does nothing. */
PlanStage *stage_of_node(PhysicalPlan *plan, CoreSpec__CoreCase core, const PlanNode *logical);
PlanStage *stage_passing(PhysicalPlan *plan, CoreSpec__CoreCase core, ColumnList columns);

/* Whether the post-process outputs anything but the core's columns as they are. */
bool stage_renders(const PlanStage *stage);

/* The nodes of the streams, each once, after those already in `nodes`. */
NodeList streams_nodes(Arena *arena, Streams streams, NodeList nodes);

/* Those of the streams that are on `node`: one or none. */
Streams streams_on(Streams streams, NodeId node);

/* The nodes that have a processor. */
Bitset plan_nodes(const PhysicalPlan *plan);

/* The one node of the streams, or else the gateway. */
NodeId plan_gathering_node(const PhysicalPlan *plan, Streams streams);

/* Adds a processor with no input to `streams`, whose stage it belongs to. */
Processor *plan_add_source(PhysicalPlan *plan, Streams *streams, NodeId node);

/* The three kinds of stage. The result has the ordering and the estimate of the first input. */
Streams plan_per_stream_stage(PhysicalPlan *plan, PlanStage *stage, Streams input);
Streams plan_single_stage(PhysicalPlan *plan, PlanStage *stage, const Streams *inputs,
                          size_t input_count, NodeId node);
Streams plan_placed_stage(PhysicalPlan *plan, PlanStage *stage, const Streams *inputs,
                          size_t input_count, Placement placement);

/* One stream on `node`, through a no-op unless that is what `input` is. */
Streams plan_gather(PhysicalPlan *plan, Streams input, NodeId node);

/* These ride in the last stage's post-process where they can. */
Streams plan_filter(PhysicalPlan *plan, Streams input, const Expr *condition);
Streams plan_render(PhysicalPlan *plan, Streams input, ExprList expressions, ColumnList columns);
Streams plan_project(PhysicalPlan *plan, Streams input, ColumnList columns);
Streams plan_limit(PhysicalPlan *plan, Streams input, int64_t offset, int64_t limit);

/* Where `column` is among `columns`, which must hold it. */
uint32_t column_position(ColumnList columns, ColumnId column);
