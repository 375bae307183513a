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

/* A verdict, with the first node that has it of its own accord. */
typedef struct Opinion {
    Verdict verdict;
    const PlanNode *node;
    const char *reason;
} Opinion;

typedef struct Recommendation {
    Opinion main;        /* of a write, that of its input */
    Opinion *subqueries; /* one for each of the query's */
} Recommendation;

/* Whether every table that it reads has statistics, so that its estimates are more than guesses. */
bool sizes_are_known(const QueryPlan *query);

/* The classic planner's takes no account of sizes. */
Recommendation recommend(Arena *arena, const QueryPlan *query, bool is_classic);

bool verdict_distributes(Verdict verdict, DistributionMode mode);

const char *distribution_verdict_name(Verdict verdict);
const char *distribution_mode_name(DistributionMode mode);

/* One line: the decision, and the node that decided it. */
void decision_format(Buffer *out, const QueryPlan *query, DistributionMode mode, bool is_classic);

/* That, and each plan node with its verdict. */
void recommendation_format(Buffer *out, const QueryPlan *query, DistributionMode mode,
                           bool is_classic);

/* Whether it calls a function such as nextval anywhere. */
bool plan_needs_session(const QueryPlan *query);
