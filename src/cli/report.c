#include "cli/report.h"

#include <inttypes.h>

#include "harness/script/diff.h"
#include "harness/script/signature.h"
#include "harness/script/words.h"

enum {
    MOST_FINDINGS_FOR_A_FILE = 10,
};

ReportBudget report_budget(const TestOptions *options)
{
    size_t room = options->is_verbose ? SIZE_MAX : MOST_FINDINGS_FOR_A_FILE;
    return (ReportBudget){.failures = room, .others = room};
}

void report_heading(Buffer *out, const Script *script, const Finding *finding)
{
    if (finding->record)
        buffer_format(out, "%s:%zu: ", script->path, finding->record->line);
    else
        buffer_format(out, "%s: outside any record: ", script->path);
    buffer_append(out, finding->judgement.summary);
}

/* The `on` or `await` that stands before the record, with its line break; or nothing. */
static void report_address(Buffer *out, const char *prefix, const Record *record)
{
    if (record->session && !record_is_directive(record))
        buffer_format(out, "%s%s %s\n", prefix, record->is_awaited ? "await" : "on",
                      record->session->name);
}

/* CLI-5 */
void report_failure_with(Buffer *out, const Script *script, const Finding *finding,
                         const char *repeat_command)
{
    report_heading(out, script, finding);
    buffer_append_byte(out, '\n');
    if (finding->record) {
        report_address(out, "  | ", finding->record);
        buffer_format(out, "  | %.*s\n", BYTES_ARGUMENTS(finding->record->source.header));
        excerpt_format(out, "  | ", split_lines(out->arena, bytes_of_text(finding->record->sql)));
    }
    buffer_append(out, finding->judgement.details);
    buffer_format(out, "  signature: %s\n",
                  signature_text(out->arena, signature_of(out->arena, finding)));
    buffer_format(out, "  repeat: %s\n\n", repeat_command);
}

void report_failure(Buffer *out, const TestOptions *options, const TestRun *run,
                    const Finding *finding)
{
    report_failure_with(out, run->script, finding,
                        test_options_repeat(out->arena, options, run->script, run->options.seed));
}

/* CLI-8 */
static void report_record(Buffer *out, const Finding *finding)
{
    const Record *record = finding->record;
    report_address(out, "", record);
    buffer_format(out, "%.*s\n", BYTES_ARGUMENTS(record->source.header));
    if (record->type->has_sql && !record->is_awaited)
        buffer_format(out, "%s\n", record->sql);
    if (finding->actual.size > 0 || record->type->kind == RECORD_QUERY)
        buffer_format(out, "----\n%.*s", BYTES_ARGUMENTS(finding->actual));
    buffer_append_byte(out, '\n');
}

static void report_finding(Buffer *out, const TestOptions *options, const TestRun *run,
                           const Finding *finding)
{
    if (options->is_verbose && finding->record)
        report_record(out, finding);
    if (finding->judgement.grade == GRADE_FAILED) {
        report_failure(out, options, run, finding);
    } else if (finding->judgement.grade == GRADE_SKIPPED) {
        report_heading(out, run->script, finding);
        buffer_append_byte(out, '\n');
    }
}

/* CLI-6: skips never use up the room of failures, and a crash is always shown. */
void report_findings(Buffer *out, const TestOptions *options, const TestRun *run,
                     ReportBudget *budget)
{
    const Finding *first_hidden = NULL;
    size_t hidden_count = 0;
    EACH(finding, run->findings) {
        bool has_failed = finding->judgement.grade == GRADE_FAILED;
        size_t *room = has_failed ? &budget->failures : &budget->others;
        if (*room > 0 || (run->has_crashed && finding == &LAST(run->findings))) {
            report_finding(out, options, run, finding);
            *room -= *room > 0;
        } else if (has_failed && hidden_count++ == 0) {
            first_hidden = finding;
        }
    }
    if (!first_hidden)
        return;

    report_heading(out, run->script, first_hidden);
    if (hidden_count > 1)
        buffer_format(out, ", and %zu more failure%s", hidden_count - 1,
                      hidden_count > 2 ? "s" : "");
    buffer_format(out, "\n  repeat: %s --verbose\n\n",
                  test_options_repeat(out->arena, options, run->script, run->options.seed));
}

const char *report_grade(uint64_t passed, uint64_t failed)
{
    if (failed > 0)
        return "FAIL";
    return passed > 0 ? "ok" : "skip";
}

Error *report_totals(Arena *arena, const Tally *total)
{
    (void)printf("%" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64 " skipped\n", total->passed,
                 total->failed, total->skipped);
    (void)fflush(stdout);
    return report_expect_checked(arena, tally_checked_count(total));
}

/* CLI-7 */
Error *report_expect_checked(Arena *arena, uint64_t checked_count)
{
    if (checked_count > 0)
        return NULL;
    return error_new(
        arena, SQLSTATE_INVALID_PARAMETER_VALUE,
        "no record was checked: each was skipped, came after a halt or only prepares for others");
}

/* CLI-4 */
void report_run_line(Buffer *out, const TestRun *run)
{
    const Tally *tally = &run->tally;
    buffer_format(out,
                  "%-4s %s seed=%" PRIu64 " trace=%016" PRIx64 " queries=%" PRIu64
                  " distributed=%" PRIu64 " faults=%" PRIu64,
                  report_grade(tally->passed, tally->failed), run->script->path, run->options.seed,
                  tally->trace_hash, tally->queries, tally->distributed, tally->faults);
    if (tally->compared > 0)
        buffer_format(out, " compared=%" PRIu64, tally->compared);
    if (tally->has_model) {
        buffer_append_byte(out, ' ');
        ruling_counts_format(out, &tally->rulings);
    }
    buffer_append_byte(out, '\n');
}

void report_trace_heading(FILE *trace, const TestRun *run)
{
    (void)fprintf(trace, "== %s seed=%" PRIu64 " nodes=%u trace=%016" PRIx64 "\n",
                  run->script->path, run->options.seed, run->script->node_count,
                  run->tally.trace_hash);
}

/* MODEL-21 */
const char *report_rulings(Arena *arena, const Tally *total)
{
    Buffer out = {.arena = arena};
    buffer_append_text(&out, "model: ");
    ruling_counts_format(&out, &total->rulings);
    buffer_append_byte(&out, '\n');
    return buffer_text(&out);
}

/* CLI-18 */
const char *report_faults(Arena *arena, const Tally *total)
{
    static const FaultKind flow_enders[] = {FAULT_CRASH, FAULT_RESET, FAULT_PARTITION,
                                            FAULT_ONE_WAY};
    Buffer out = {.arena = arena};
    buffer_append_text(&out, "faults by kind:");
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        buffer_format(&out, " %s=%" PRIu64, fault_kind_name(kind), total->by_kind[kind].struck);

    buffer_append_text(&out, "\nhit running flows:");
    for (size_t i = 0; i < COUNT_OF(flow_enders); i++)
        buffer_format(&out, " %s=%" PRIu64, fault_kind_name(flow_enders[i]),
                      total->by_kind[flow_enders[i]].struck_flows);

    buffer_format(
        &out, "\nretries: session=%" PRIu64 " runner=%" PRIu64 " unknown-outcomes=%" PRIu64 "\n",
        total->retries.by_sessions, total->retries.by_runner, total->retries.outcomes_asked);
    return buffer_text(&out);
}
