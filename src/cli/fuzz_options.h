/* The arguments of `orrery fuzz`. */
#pragma once

#include "cli/command.h"
#include "fuzz/campaign/merge.h"
#include "fuzz/campaign/plan.h"
#include "fuzz/campaign/remote.h"

typedef struct FuzzOptions {
    CampaignPlan campaign; /* without a voice, and with a remote that is yet to be opened */
    bool merges;
    MergePlan merge;
    const char *junit_path; /* or NULL */
    bool prints_json;
    bool wants_help;
} FuzzOptions;

Error *fuzz_options_parse(Arena *arena, const Invocation *invocation, FuzzOptions *options);
