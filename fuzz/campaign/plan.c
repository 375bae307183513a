#include "fuzz/campaign/plan.h"

#include "base/random.h"

const char *plan_scenario_options(Arena *arena, const CampaignPlan *plan)
{
    const ScenarioOptions *options = &plan->scenario;
    Buffer text = {.arena = arena};
    if (plan->remote)
        buffer_append_text(&text, " on a target");
    if (options->has_workload)
        buffer_format(&text, " --workload %s",
                      scenario_workload_names(arena).items[options->workload]);
    if (options->node_count > 0)
        buffer_format(&text, " --nodes %u", options->node_count);
    if (options->has_faults)
        buffer_format(&text, " --faults %s", fault_level_names().items[options->faults]);
    return buffer_text(&text);
}

/* FUZZ-20 */
uint64_t plan_seed_count(const CampaignPlan *plan)
{
    return plan->run_count / plan->shard_count +
           (plan->shard < plan->run_count % plan->shard_count);
}

uint64_t plan_seed(const CampaignPlan *plan, uint64_t position)
{
    return plan->first_seed + plan->shard + position * plan->shard_count;
}

/* FUZZ-18 */
bool plan_repeats(const CampaignPlan *plan, uint64_t seed)
{
    return random_below(&(RandomStream){.seed = ~seed}, 100) < plan->repeat_percent;
}
