#include "fuzz/campaign/ledger.h"

#include <inttypes.h>
#include <string.h>

#include "base/version.h"
#include "fuzz/campaign/directory.h"
#include "harness/script/clock.h"
#include "harness/script/files.h"
#include "harness/script/glossary.h"
#include "harness/script/words.h"

struct RunLine {
    uint64_t position;
    Arena *arena;
    const char *text;
};

/* FUZZ-19: a campaign that is run again replaces its report, and no other campaign does. */
static const char *report_stem(Arena *arena, const CampaignPlan *plan)
{
    Buffer stem = {.arena = arena};
    buffer_format(&stem, REPORT_PREFIX "%" PRIu64, plan->first_seed);
    uint64_t hash = 0;
    const char *options = plan_scenario_options(arena, plan);
    EACH(bug, plan->bugs)
        hash = bytes_hash(bytes_of_text(*bug), hash);
    if (*options || plan->bugs.count > 0)
        buffer_format(&stem, "-%06x",
                      (unsigned)(bytes_hash(bytes_of_text(options), hash) & 0xffffff));
    if (plan->shard_count > 1)
        buffer_format(&stem, "-%" PRIu64 "of%" PRIu64, plan->shard, plan->shard_count);
    return buffer_text(&stem);
}

Ledger *ledger_create(Arena *arena, const Triage *triage)
{
    Ledger *ledger = NEW(arena, Ledger);
    ledger->arena = arena;
    ledger->plan = triage->plan;
    ledger->triage = triage;
    ledger->workloads = scenario_workload_names(arena);
    ledger->runs_by_workload = NEW_ARRAY(arena, uint64_t, ledger->workloads.count);
    ledger->report_path =
        report_path(arena, ledger->plan->directory, report_stem(arena, ledger->plan));
    return ledger;
}

/* FUZZ-5 */
static void hold_line(Ledger *ledger, const Trial *trial, uint64_t position)
{
    const Scenario *scenario = &trial->scenario;
    const Tally *tally = &trial->run.tally;
    const ClientCounts *clients = &tally->clients;
    RunLine line = {position, arena_create_child(ledger->arena), NULL};
    Buffer text = {.arena = line.arena};
    buffer_format(&text, "%-4s %-6s seed=%" PRIu64, trial->failure ? "FAIL" : "ok",
                  scenario->workload ? scenario->workload : "?", trial->seed);
    if (!ledger->plan->remote)
        buffer_format(&text, " nodes=%u level=%-5s trace=%016" PRIx64, scenario->node_count,
                      fault_level_names().items[scenario->faults], tally->trace_hash);
    buffer_format(&text,
                  " statements=%" PRIu64 " commits=%" PRIu64 " writes=%" PRIu64 " aborts=%" PRIu64
                  " unknown=%" PRIu64 " faults=%" PRIu64 "%s%s\n",
                  tally->checked.statements, clients->commits, clients->writes, clients->aborts,
                  clients->unknown, tally->faults, trial->failure ? " signature=" : "",
                  trial->failure ? signature_text(line.arena, trial->signature) : "");
    line.text = buffer_text(&text);

    APPEND(ledger->arena, &ledger->held_lines, line);
    RunLine *place = &LAST(ledger->held_lines);
    for (; place > ledger->held_lines.items && place[-1].position > position; place--)
        *place = place[-1];
    *place = line;
}

void ledger_print_runs(Ledger *ledger, uint64_t position)
{
    const CampaignVoice *voice = &ledger->plan->voice;
    while (ledger->held_lines.count > 0 && ledger->held_lines.items[0].position < position) {
        voice->print(voice->context, ledger->held_lines.items[0].text);
        arena_destroy(ledger->held_lines.items[0].arena);
        REMOVE_AT(ledger->held_lines, 0);
    }
}

Milestone ledger_add_run(Ledger *ledger, const Trial *trial, uint64_t position)
{
    const Tally *tally = &trial->run.tally;
    ledger->runs++;
    ledger->working_runs += tally->clients.writes >= REAL_WORK_WRITES;
    ledger->failures += trial->failure != NULL;
    tally_add(&ledger->total, tally);
    for (size_t i = 0; i < ledger->workloads.count && trial->scenario.workload; i++)
        ledger->runs_by_workload[i] +=
            strcmp(ledger->workloads.items[i], trial->scenario.workload) == 0;
    if (ledger->plan->is_verbose)
        hold_line(ledger, trial, position);
    return (Milestone){trial->seed, ledger->runs, clock_cpu_seconds()};
}

/* FUZZ-7 */
static void put_counts(CampaignReport *report, const Ledger *ledger)
{
    const Tally *total = &ledger->total;
    report_put_count(report, "runs", ledger->runs);
    report_put_count(report, "working_runs", ledger->working_runs);
    report_put_count(report, "repeated_runs", ledger->repeated_runs);
    report_put_count(report, "failures", ledger->failures);
    report_put_count(report, "statements", total->checked.statements);
    report_put_count(report, "distributed", total->distributed);
    report_put_count(report, "queries", total->checked.queries);
    report_put_count(report, "valid_queries", total->checked.valid);
    report_put_count(report, "queries_with_rows", total->checked.with_rows);
    report_put_count(report, "commits", total->clients.commits);
    report_put_count(report, "writes", total->clients.writes);
    report_put_count(report, "aborts", total->clients.aborts);
    report_put_count(report, "rollbacks", total->clients.rollbacks);
    report_put_count(report, "unknown", total->clients.unknown);
    report_put_count(report, "faults", total->faults);

    json_t *kinds = report_part(report, "faults_by_kind");
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        report_put_count(kinds, fault_kind_name(kind), total->by_kind[kind].struck);
    json_t *workloads = report_part(report, "runs_by_workload");
    for (size_t i = 0; i < ledger->workloads.count; i++)
        report_put_count(workloads, ledger->workloads.items[i], ledger->runs_by_workload[i]);
    report_put_seconds(report, "cpu_seconds", clock_cpu_seconds());
}

/* ENGINE-9 */
static void put_rulings(CampaignReport *report, const RulingCounts *rulings)
{
    json_t *target = report_part(report, "target");
    report_put_count(target, "compared", rulings->checked);
    report_put_count(target, "undecided", ruling_counts_undecided(rulings));
    for (Reason reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
        report_put_count(report_part(target, "undecided_by_reason"), reason_name(reason),
                         rulings->undecided[reason]);
}

/* FUZZ-17 */
static void put_reach(Arena *arena, CampaignReport *report, const ReachCounts *reach)
{
    static const struct {
        const char *key;
        MarkKind kind;
        Topic topic;
    } parts[] = {
        {"fault_points", MARK_FAULT_POINT, TOPIC_FAULT_POINTS},
        {"fired_points", MARK_FIRED_POINT, TOPIC_FAULT_POINTS},
        {"rules", MARK_RULE, TOPIC_RULES},
        {"events", MARK_EVENT, TOPIC_EVENTS},
        {"probes", MARK_PROBE, TOPIC_PROBES},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        json_t *counts = report_part(report_part(report, "reach"), parts[i].key);
        TermList terms = glossary_list(arena, parts[i].topic);
        EACH(term, terms)
            report_put_count(counts, (*term)->name,
                             reach_count(reach, parts[i].kind, (*term)->name));
    }
}

static void put_group(Arena *arena, CampaignReport *report, const Group *group)
{
    json_t *entry = report_add_item(report, "groups");
    report_put_text(entry, "signature", group->signature);
    report_put_count(entry, "count", group->count);
    report_put_flag(entry, "is_known", group->is_known);
    report_put_count(entry, "seed", group->first.seed);
    report_put_seeds(entry, group->seeds);
    report_put_count(entry, "found_at_run", group->first.runs);
    report_put_seconds(entry, "found_at_cpu_seconds", group->first.cpu_seconds);
    report_put_file(arena, entry, group->file.path, group->file.contents);
    if (group->is_known)
        return;
    report_put_flag(entry, "is_shrunk", group->is_shrunk);
    report_put_flag(entry, "is_cut_short", group->is_shrunk && group->is_cut_short);
    report_put_texts(entry, "covered_by", group->covered_by);
    report_put_texts(entry, "shrunk_from", group->shrunk_from);
    report_put_text(entry, "summary", group->summary);
    report_put_text(entry, "account", group->account);
}

CampaignReport *ledger_report(Arena *arena, const Ledger *ledger, const char *state)
{
    const CampaignPlan *plan = ledger->plan;
    CampaignReport *report = report_create(arena);
    report_put_count(report, "seed", plan->first_seed);
    json_t *campaign = report_add_item(report, "campaigns");
    report_put_text(campaign, "name", path_name(ledger->report_path));
    report_put_text(campaign, "version", ORRERY_VERSION);
    report_put_count(campaign, "seed", plan->first_seed);
    report_put_count(campaign, "shard", plan->shard);
    report_put_count(campaign, "shards", plan->shard_count);
    report_put_text(campaign, "state", state);

    put_counts(report, ledger);
    EACH(group, ledger->triage->groups) {
        if ((*group)->count > 0)
            put_group(arena, report, *group);
    }
    if (plan->remote)
        put_rulings(report, &ledger->total.rulings);
    else
        put_reach(arena, report, &ledger->reach);
    report_conclude(report);
    return report;
}

Error *ledger_save(Arena *arena, const Ledger *ledger, const CampaignReport *report)
{
    TRY(directory_prepare(arena, ledger->plan->directory));
    return report_save(arena, report, ledger->report_path);
}
