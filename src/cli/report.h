/* What `orrery test` prints about a run. */
#pragma once

#include "cli/test_run.h"

/* How many more findings may be printed in full for the file at hand. */
typedef struct ReportBudget {
    size_t failures;
    size_t others;
} ReportBudget;

ReportBudget report_budget(const TestOptions *options);

/* The run's failures and skips, or under --verbose all of its records. */
void report_findings(Buffer *out, const TestOptions *options, const TestRun *run,
                     ReportBudget *budget);

/* One failure in full, with the command that repeats it. */
void report_failure(Buffer *out, const TestOptions *options, const TestRun *run,
                    const Finding *finding);

/* The one line for a file and a seed. */
void report_run_line(Buffer *out, const TestRun *run);

/* Lines that count the faults and the retries of all runs. */
const char *report_faults(Arena *arena, const Tally *total);

/* "PATH:LINE: SUMMARY", with no line break. */
void report_heading(Buffer *out, const Script *script, const Finding *finding);
