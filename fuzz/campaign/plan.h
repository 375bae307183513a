/* What a campaign is to do. See spec/campaigns.md. */
#pragma once

#include "fuzz/generate/scenario.h"
#include "harness/script/runner.h"

typedef Scenario ScenarioGenerator(Arena *arena, const ScenarioOptions *options, uint64_t seed);

/* How a campaign speaks while it runs. */
typedef struct CampaignVoice {
    void (*print)(void *context, const char *lines);
    void (*show_progress)(void *context, Nanoseconds elapsed, const char *line);

    /* Appends the failure in full, with the command that repeats it. */
    void (*describe)(void *context, Buffer *out, const Script *script, const Finding *failure);
    void *context;
} CampaignVoice;

typedef struct CampaignPlan {
    struct Remote *remote; /* open, with a berth for each job; or NULL for the simulator */
    ScenarioGenerator *generate;
    ScenarioOptions scenario;
    TextList bugs;

    uint64_t first_seed;
    uint64_t run_count;   /* of all shards together */
    uint64_t shard;       /* below the count */
    uint64_t shard_count; /* 1 for a whole campaign */
    uint64_t repeat_percent;

    Nanoseconds duration;     /* of real time, or 0 for no limit */
    Nanoseconds shrink_limit; /* of real time for each failure, or 0 not to shrink */
    uint64_t shrink_attempts; /* the most failures of one group to shrink; 0 counts as 1 */
    Nanoseconds run_limit;    /* of CPU time */
    uint64_t job_count;
    bool stops_at_first;

    const char *directory;
    bool needs_report; /* it is an error if none can be left there */
    TextList known_directories;
    bool saves_all;
    bool is_verbose;
    CampaignVoice voice;
} CampaignPlan;

/* The options that a seed's file hangs on, each after a space. */
const char *plan_scenario_options(Arena *arena, const CampaignPlan *plan);

/* How many seeds fall to this shard, and the one at a position among those. */
uint64_t plan_seed_count(const CampaignPlan *plan);
uint64_t plan_seed(const CampaignPlan *plan, uint64_t position);

/* Whether the seed is run twice, to check determinism. */
bool plan_repeats(const CampaignPlan *plan, uint64_t seed);
