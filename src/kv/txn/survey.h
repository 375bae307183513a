/* The whole cluster, as one node sees it, for those who run it. Results live in the arena. */
#pragma once

#include "kv/txn/kv.h"

typedef struct NodeSurvey {
    NodeId id;
    const char *address; /* empty if it has none */
    bool is_live;
    bool is_draining;
} NodeSurvey;

typedef LIST(NodeSurvey) NodeSurveyList;

/* Every node of the roster, by id. Does not yield. */
NodeSurveyList kv_survey_nodes(const Kv *kv, Arena *arena);

typedef struct RangeSurvey {
    uint64_t id;
    Span span;
    IndexList voters; /* nodes, in ascending order */
    IndexList learners;
    NodeId leaseholder; /* as believed */
    NodeId home;
    bool is_placed;           /* balancing leaves it where it is */
    bool is_fully_replicated; /* it has as many voters as the cluster can give it, and all live */
} RangeSurvey;

typedef LIST(RangeSurvey) RangeSurveyList;

/* Every range in key order, the root first, as its replicas describe it. 08006 if none answers. */
Error *kv_survey_ranges(Kv *kv, Arena *arena, RangeSurveyList *ranges);
