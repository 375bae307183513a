/* Adds up a campaign's runs, and turns the sums and the groups into its report. */
#pragma once

#include "fuzz/campaign/report.h"
#include "fuzz/campaign/triage.h"

typedef struct RunLine RunLine;

typedef struct Ledger {
    const CampaignPlan *plan;
    const Triage *triage;
    uint64_t runs;
    uint64_t working_runs; /* those that committed real work */
    uint64_t repeated_runs;
    uint64_t failures;
    TextList workloads;
    uint64_t *runs_by_workload;
    Tally total;
    ReachCounts reach;
    const char *report_path;

    Arena *arena;
    LIST(RunLine) held_lines; /* by position */
} Ledger;

Ledger *ledger_create(Arena *arena, const Triage *triage);

/* `position` is the seed's among the shard's. */
Milestone ledger_add_run(Ledger *ledger, const Trial *trial, uint64_t position);

/* In a verbose campaign, prints the lines of the runs before that position. */
void ledger_print_runs(Ledger *ledger, uint64_t position);

CampaignReport *ledger_report(Arena *arena, const Ledger *ledger, const char *state);

/* Puts the report in the campaign's directory. */
Error *ledger_save(Arena *arena, const Ledger *ledger, const CampaignReport *report);
