/* What a campaign has done so far, and how that is told. */
#pragma once

#include "fuzz/generate/scenario.h"
#include "harness/script/runner.h"

typedef struct Campaign {
    uint64_t first_seed;
    uint64_t runs;
    uint64_t working_runs; /* those that committed real work */
    uint64_t failures;
    Tally total;
    double cpu_seconds;
} Campaign;

void campaign_add_run(Campaign *campaign, const Tally *tally);

/* Each of these appends whole lines. */
void campaign_format_run(Buffer *out, const Scenario *scenario, const Tally *tally);
void campaign_format_summary(Buffer *out, const Campaign *campaign);
void campaign_format_json(Buffer *out, const Campaign *campaign);
