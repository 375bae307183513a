/* What `orrery test` prints about a run, and the parts that other commands share. */
#pragma once

#include "cli/test_options.h"
#include "harness/script/test_run.h"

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

/* The same for any command. */
void report_failure_with(Buffer *out, const Script *script, const Finding *finding,
                         const char *repeat_command);

/* The word that starts a file's line. */
const char *report_grade(uint64_t passed, uint64_t failed);

/* Prints the last line, which counts records. Fails if none was checked. */
Error *report_totals(Arena *arena, const Tally *total);

Error *report_expect_checked(Arena *arena, uint64_t checked_count);

/* The one line for a file and a seed. */
void report_run_line(Buffer *out, const TestRun *run);

/* The line above a run's events. */
void report_trace_heading(FILE *trace, const TestRun *run);

/* Lines that count the faults and the retries of all runs. */
const char *report_faults(Arena *arena, const Tally *total);

/* One line: how many records the model has checked, and why not the others. */
const char *report_rulings(Arena *arena, const Tally *total);

/* "PATH:LINE: SUMMARY", with no line break. */
void report_heading(Buffer *out, const Script *script, const Finding *finding);
