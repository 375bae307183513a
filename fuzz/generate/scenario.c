#include "fuzz/generate/scenario.h"

#include <inttypes.h>

#include "fuzz/generate/workload.h"
#include "harness/script/script.h"

enum {
    PRIORITY_SCHEDULE_PERCENT = 33,
};

static const Workload *const workloads[] = {
    &bank_scenarios,    &append_scenarios,   &replication_scenarios, &growth_scenarios,
    &queries_scenarios, &writes_scenarios,   &schema_scenarios,      &movement_scenarios,
    &mixed_scenarios,   &protocol_scenarios, &language_scenarios,    &concurrent_scenarios,
};

TextList scenario_workload_names(Arena *arena)
{
    TextList names = {0};
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        APPEND(arena, &names, workloads[i]->name);
    return names;
}

static const Workload *choose_workload(Draft *draft, const ScenarioOptions *options)
{
    int weights[COUNT_OF(workloads)];
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        weights[i] = workloads[i]->weight;
    size_t drawn = draw_weighted(draft, weights, COUNT_OF(weights));
    return workloads[options->has_workload ? options->workload : drawn];
}

static void choose_cluster(Draft *draft, const Workload *workload, const ScenarioOptions *options)
{
    static const int node_weights[] = {0, 2, 2, 36, 14, 28, 6, 10, 0, 2};
    static const int fault_weights[] = {[FAULTS_NONE] = 1, [FAULTS_LIGHT] = 2, [FAULTS_HEAVY] = 7};
    draft->node_count = (uint32_t)draw_weighted(draft, node_weights, COUNT_OF(node_weights));
    draft->faults = (FaultLevel)draw_weighted(draft, fault_weights, COUNT_OF(fault_weights));
    if (draw_chance(draft, PRIORITY_SCHEDULE_PERCENT))
        draft_cluster_argument(draft, "schedule=priority");
    if (workload->shape_cluster)
        workload->shape_cluster(draft);

    if (options->node_count > 0)
        draft->node_count = options->node_count;
    if (options->has_faults)
        draft->faults = options->faults;
    draft->bars_faults = options->has_faults && options->faults == FAULTS_NONE;
}

/* FUZZ-1 */
Scenario scenario_generate(Arena *arena, const ScenarioOptions *options, uint64_t seed)
{
    Draft draft = draft_start(arena, seed);
    const Workload *workload = choose_workload(&draft, options);
    choose_cluster(&draft, workload, options);
    workload->write(&draft);

    const char *text =
        arena_format(arena, "cluster nodes=%u faults=%s seed=%" PRIu64 "%s\n%s", draft.node_count,
                     fault_level_names().items[draft.faults], seed,
                     buffer_text(&draft.cluster_arguments), buffer_text(&draft.text));
    return (Scenario){seed, workload->name, draft.node_count, draft.faults, bytes_of_text(text)};
}
