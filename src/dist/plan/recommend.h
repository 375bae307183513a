/* distRecommendation: whether a plan is worth running on the nodes that hold its data. */
#pragma once

#include "sql/opt/plan_node.h"

/* Weakest first, so that composing is taking the maximum. */
typedef enum Verdict {
    VERDICT_CAN,
    VERDICT_SHOULD,
    VERDICT_SHOULD_NOT,
    VERDICT_CANNOT,
} Verdict;

typedef enum DistributionMode {
    DISTRIBUTION_OFF,
    DISTRIBUTION_AUTO,
    DISTRIBUTION_ON,
    DISTRIBUTION_ALWAYS,
    DISTRIBUTION_MODE_COUNT,
} DistributionMode;

typedef struct Recommendation {
    Verdict main;        /* of a write, that of its input */
    Verdict *subqueries; /* one for each of the query's */
} Recommendation;

Recommendation recommend(Arena *arena, const QueryPlan *query);

bool verdict_distributes(Verdict verdict, DistributionMode mode);

const char *distribution_mode_name(DistributionMode mode);

/* The decision, and each plan node with its verdict. */
void recommendation_format(Buffer *out, const QueryPlan *query, DistributionMode mode);
