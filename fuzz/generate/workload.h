/* A kind of scenario. scenario.c has the table of them, and spec/workloads.md describes each. */
#pragma once

#include "fuzz/generate/draft.h"

typedef struct Workload {
    const char *name;
    int weight; /* its share of the runs of a campaign that names no workload */

    /* Optional: redraws the draft's nodes and level of faults. Options may then overrule it. */
    void (*shape_cluster)(Draft *draft);

    /* Writes every record after `cluster`, and may add to that with `draft_cluster_argument`. */
    void (*write)(Draft *draft);
} Workload;

extern const Workload append_scenarios;
extern const Workload bank_scenarios;
extern const Workload replication_scenarios;
extern const Workload growth_scenarios;
extern const Workload concurrent_scenarios;
extern const Workload queries_scenarios;
extern const Workload writes_scenarios;
extern const Workload schema_scenarios;
extern const Workload movement_scenarios;
extern const Workload mixed_scenarios;
extern const Workload protocol_scenarios;
extern const Workload language_scenarios;
