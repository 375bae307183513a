#include "fuzz/campaign.h"

#include <inttypes.h>

enum {
    REAL_WORK_WRITES = 3,
};

void campaign_add_run(Campaign *campaign, const Tally *tally)
{
    campaign->runs++;
    campaign->working_runs += tally->clients.writes >= REAL_WORK_WRITES;
    campaign->failures += tally->failed > 0;
    tally_add(&campaign->total, tally);
}

/* FUZZ-5 */
void campaign_format_run(Buffer *out, const Scenario *scenario, const Tally *tally)
{
    const ClientCounts *clients = &tally->clients;
    buffer_format(
        out,
        "%-4s %-6s seed=%" PRIu64 " nodes=%u level=%-5s trace=%016" PRIx64 " commits=%" PRIu64
        " writes=%" PRIu64 " aborts=%" PRIu64 " unknown=%" PRIu64 " faults=%" PRIu64 "\n",
        tally->failed > 0 ? "FAIL" : "ok", scenario->workload, scenario->seed, scenario->node_count,
        fault_level_names().items[scenario->faults], tally->trace_hash, clients->commits,
        clients->writes, clients->aborts, clients->unknown, tally->faults);
}

/* FUZZ-6 */
void campaign_format_summary(Buffer *out, const Campaign *campaign)
{
    const ClientCounts *clients = &campaign->total.clients;
    double runs = (double)MAX(campaign->runs, 1);
    buffer_format(out,
                  "\ntransactions: %" PRIu64 " committed (%" PRIu64 " with writes), %" PRIu64
                  " aborted, %" PRIu64 " rolled back, %" PRIu64 " unknown\n",
                  clients->commits, clients->writes, clients->aborts, clients->rollbacks,
                  clients->unknown);
    buffer_format(out, "statements:   %" PRIu64 " checked, %" PRIu64 " distributed\n",
                  clients->statements, clients->distributed);
    buffer_format(out, "real work:    %.1f%% of runs committed %d or more writing transactions\n",
                  100 * (double)campaign->working_runs / runs, REAL_WORK_WRITES);
    buffer_format(out, "faults:       %" PRIu64 "\n", campaign->total.faults);
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT && campaign->total.faults > 0; kind++)
        buffer_format(out, "  %-11s %" PRIu64 "\n", fault_kind_name(kind),
                      campaign->total.by_kind[kind].struck);
    buffer_format(out, "CPU time:     %.1f s, %.1f ms a run\n", campaign->cpu_seconds,
                  1000 * campaign->cpu_seconds / runs);
    buffer_format(out, "%" PRIu64 " run%s from seed %" PRIu64 ", %" PRIu64 " failed\n",
                  campaign->runs, campaign->runs == 1 ? "" : "s", campaign->first_seed,
                  campaign->failures);
}

/* FUZZ-7 */
void campaign_format_json(Buffer *out, const Campaign *campaign)
{
    const struct {
        const char *name;
        uint64_t value;
    } fields[] = {
        {"seed", campaign->first_seed},
        {"runs", campaign->runs},
        {"working_runs", campaign->working_runs},
        {"failures", campaign->failures},
        {"statements", campaign->total.clients.statements},
        {"distributed", campaign->total.clients.distributed},
        {"commits", campaign->total.clients.commits},
        {"writes", campaign->total.clients.writes},
        {"aborts", campaign->total.clients.aborts},
        {"rollbacks", campaign->total.clients.rollbacks},
        {"unknown", campaign->total.clients.unknown},
        {"faults", campaign->total.faults},
    };
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_format(out, "\"%s\": %" PRIu64 ", ", fields[i].name, fields[i].value);
    buffer_append_text(out, "\"faults_by_kind\": {");
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        buffer_format(out, "%s\"%s\": %" PRIu64, kind > 0 ? ", " : "", fault_kind_name(kind),
                      campaign->total.by_kind[kind].struck);
    buffer_format(out, "}, \"cpu_seconds\": %.3f}\n", campaign->cpu_seconds);
}
