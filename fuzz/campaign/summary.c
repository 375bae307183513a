#include "fuzz/campaign/summary.h"

#include <inttypes.h>
#include <string.h>

#include "harness/script/words.h"

enum {
    LABEL_COLUMNS = 14,
    LINE_COLUMNS = 100,
    MOST_NAMES_SHOWN = 12,
};

static double percent(uint64_t part, uint64_t whole)
{
    return 100 * (double)part / (double)MAX(whole, 1);
}

/* The label, and then the items with commas between them, over as many lines as they need. */
static void format_list(Buffer *out, const char *label, TextList items)
{
    size_t line_start = out->size;
    buffer_format(out, "%-*s", LABEL_COLUMNS - 1, label);
    EACH(item, items) {
        if (item > items.items && out->size - line_start + strlen(*item) + 2 > LINE_COLUMNS) {
            line_start = out->size + 1;
            buffer_format(out, "\n%*s", LABEL_COLUMNS - 1, "");
        }
        buffer_format(out, " %s%s", *item, item < &LAST(items) ? "," : "");
    }
    buffer_append_byte(out, '\n');
}

static TextList counts_of(Arena *arena, json_t *counts)
{
    TextList items = {0};
    const char *name = NULL;
    json_t *count = NULL;
    json_object_foreach(counts, name, count) {
        if (json_integer_value(count) > 0)
            APPEND(arena, &items,
                   arena_format(arena, "%s %" PRIu64, name, report_count(counts, name)));
    }
    return items;
}

/* FUZZ-6 */
static void format_work(Buffer *out, const CampaignReport *report)
{
    uint64_t statements = report_count(report, "statements");
    double cpu_seconds = report_seconds(report, "cpu_seconds");
    format_list(out,
                "workloads:", counts_of(out->arena, json_object_get(report, "runs_by_workload")));
    buffer_format(out, "statements:   %" PRIu64 " checked, %.0f a CPU second", statements,
                  (double)statements / MAX(cpu_seconds, 0.001));
    if (!json_object_get(report, "target"))
        buffer_format(out, "; %" PRIu64 " distributed", report_count(report, "distributed"));
    buffer_append_byte(out, '\n');
    uint64_t queries = report_count(report, "queries");
    if (queries > 0)
        buffer_format(out, "queries:      %" PRIu64 ", %.1f%% valid, %.1f%% with rows\n", queries,
                      percent(report_count(report, "valid_queries"), queries),
                      percent(report_count(report, "queries_with_rows"), queries));
    buffer_format(out,
                  "transactions: %" PRIu64 " committed (%" PRIu64 " with writes), %" PRIu64
                  " aborted, %" PRIu64 " rolled back, %" PRIu64 " unknown\n",
                  report_count(report, "commits"), report_count(report, "writes"),
                  report_count(report, "aborts"), report_count(report, "rollbacks"),
                  report_count(report, "unknown"));
}

/* ENGINE-9 */
static void format_rulings(Buffer *out, const json_t *target)
{
    buffer_format(out, "compared:     %" PRIu64 " queries; %" PRIu64 " undecided\n",
                  report_count(target, "compared"), report_count(target, "undecided"));
    if (report_count(target, "undecided") > 0)
        format_list(out, "  by reason:",
                    counts_of(out->arena, json_object_get(target, "undecided_by_reason")));
}

static void format_simulation(Buffer *out, const CampaignReport *report)
{
    uint64_t runs = report_count(report, "runs");
    double cpu_seconds = report_seconds(report, "cpu_seconds");
    buffer_format(out, "real work:    %.1f%% of runs committed %d or more writing transactions\n",
                  percent(report_count(report, "working_runs"), runs), REAL_WORK_WRITES);
    buffer_format(out, "faults:       %" PRIu64 "\n", report_count(report, "faults"));
    if (report_count(report, "faults") > 0)
        format_list(out,
                    "  by kind:", counts_of(out->arena, json_object_get(report, "faults_by_kind")));
    uint64_t repeated = report_count(report, "repeated_runs");
    buffer_format(out, "determinism:  %" PRIu64 " run%s repeated\n", repeated, plural(repeated));
    buffer_format(out, "CPU time:     %.1f s, %.1f ms a run\n", cpu_seconds,
                  1000 * cpu_seconds / (double)MAX(runs, 1));
}

/* FUZZ-17 */
static void format_reach(Buffer *out, const CampaignReport *report, bool is_verbose)
{
    static const struct {
        const char *key;
        const char *noun;
        const char *verb;
    } parts[] = {
        {"fault_kinds", "kinds of fault", "struck"}, {"fault_points", "fault points", "reached"},
        {"fired_points", "fault points", "fired"},   {"rules", "rules", "fired"},
        {"events", "kinds of event", "seen"},        {"probes", "probes", "reached"},
    };
    const json_t *unreached = json_object_get(report, "unreached");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t all = json_object_size(
            i == 0 ? json_object_get(report, "faults_by_kind")
                   : json_object_get(json_object_get(report, "reach"), parts[i].key));
        TextList names = report_texts(out->arena, unreached, parts[i].key);
        buffer_format(out, "%-*s%zu of %zu %s %s\n", LABEL_COLUMNS, i == 0 ? "reach:" : "",
                      all - names.count, all, parts[i].noun, parts[i].verb);
        if (!is_verbose && names.count > MOST_NAMES_SHOWN + 1) {
            names.items[MOST_NAMES_SHOWN] =
                arena_format(out->arena, "and %zu more", names.count - MOST_NAMES_SHOWN);
            names.count = MOST_NAMES_SHOWN + 1;
        }
        if (names.count > 0)
            format_list(out, "       never:", names);
    }
}

static const char *state_of(const json_t *group)
{
    if (report_flag(group, "is_known"))
        return "";
    if (!report_flag(group, "is_shrunk"))
        return ", not shrunk";
    return report_flag(group, "is_cut_short") ? ", partly shrunk" : "";
}

/* FUZZ-28 */
static void format_other_seeds(Buffer *out, const json_t *group)
{
    SeedSample seeds = report_seeds(group);
    const char *separator = ", also at ";
    for (size_t i = 0; i < seeds.count; i++) {
        if (seeds.items[i] == report_count(group, "seed"))
            continue;
        buffer_format(out, "%s%" PRIu64, separator, seeds.items[i]);
        separator = " ";
    }
}

static void format_group(Buffer *out, const json_t *group)
{
    uint64_t count = report_count(group, "count");
    buffer_format(out, "%-5s %s: %" PRIu64 " run%s",
                  report_flag(group, "is_known") ? "known" : "NEW", report_text(group, "signature"),
                  count, plural(count));
    if (json_object_get(group, "seed"))
        buffer_format(out, ", first at seed %" PRIu64, report_count(group, "seed"));
    format_other_seeds(out, group);
    if (*report_text(group, "file"))
        buffer_format(out, "\n      %s (%" PRIu64 " lines%s)\n", report_text(group, "file"),
                      report_count(group, "lines"), state_of(group));
    else
        buffer_append_text(out, "\n      its file is missing\n");
}

/* FUZZ-21 */
static void format_gaps(Buffer *out, const CampaignReport *report)
{
    EACH_ITEM(campaign, report, "campaigns") {
        if (strcmp(report_text(campaign, "state"), "running") == 0)
            buffer_format(out, "warning: the campaign of %s was killed, or is still running\n",
                          report_text(campaign, "name"));
    }
    uint64_t missing = report_count(report, "missing_shards");
    if (missing > 0)
        buffer_format(out, "warning: %" PRIu64 " shard%s left no report\n", missing,
                      plural(missing));
}

void summary_format(Buffer *out, const CampaignReport *report, bool is_verbose)
{
    buffer_append_byte(out, '\n');
    format_work(out, report);
    if (json_object_get(report, "target")) {
        format_rulings(out, json_object_get(report, "target"));
    } else {
        format_simulation(out, report);
        format_reach(out, report, is_verbose);
    }
    size_t group_count = json_array_size(json_object_get(report, "groups"));
    buffer_append_text(out, group_count > 0 ? "\n" : "");
    EACH_ITEM(group, report, "groups")
        format_group(out, group);
    buffer_append_byte(out, '\n');
    format_gaps(out, report);

    uint64_t runs = report_count(report, "runs");
    size_t campaign_count = json_array_size(json_object_get(report, "campaigns"));
    buffer_format(out, "%" PRIu64 " run%s from ", runs, plural(runs));
    if (campaign_count == 1)
        buffer_format(out, "seed %" PRIu64, report_count(report, "seed"));
    else
        buffer_format(out, "%zu reports", campaign_count);
    buffer_format(out, ", %" PRIu64 " failed", report_count(report, "failures"));
    if (group_count > 0)
        buffer_format(out, ": %zu signature%s, %" PRIu64 " new", group_count, plural(group_count),
                      report_count(report, "new_groups"));
    buffer_append_byte(out, '\n');
}
