#include "cli/fuzz_command.h"

#include "cli/fuzz_options.h"
#include "cli/junit.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/directory.h"
#include "fuzz/campaign/summary.h"
#include "harness/conform/interrupt.h"
#include "harness/script/words.h"
#include "harness/trace/display.h"

const char fuzz_command_help[] =
    "Usage: orrery fuzz [OPTION...]\n"
    "       orrery fuzz --target URL [OPTION...]\n"
    "       orrery fuzz --merge DIR... [--out DIR] [--known DIR] [--junit FILE] [--json]\n"
    "\n"
    "Turns each seed into a test file, runs it on a simulated cluster under faults, and has the\n"
    "oracles judge it. Failures are grouped by signature, and one of each group is shrunk and\n"
    "saved as DIR/SIGNATURE.test. --merge makes one report of what shards have left.\n"
    "\n"
    "What to run:\n"
    "  --seed S            the first seed (default: a fresh one, which is printed)\n"
    "  --runs N            how many consecutive seeds to run, in all shards together\n"
    "  --time 60s          when to stop, shrinking included (default 60s, unless --runs is given)\n"
    "  --shard I/N         run every Nth seed; I counts from 0 to N-1, or from 1 to N\n"
    "  --workload NAME     bank, append, replication, growth, queries, writes, schema, movement,\n"
    "                      mixed, protocol, language or concurrent (default: the seed picks)\n"
    "  --nodes N           nodes in the cluster (default: the seed picks)\n"
    "  --faults LEVEL      none, light or heavy (default: the seed picks)\n"
    "  --bug ID            turn on a planted bug; may be repeated; see \"orrery list bugs\"\n"
    "  --repeat PERCENT    the share of seeds to run twice, to check determinism (default 2)\n"
    "  --run-limit 20s     the CPU time after which a run counts as hung (default 20s)\n"
    "  -j, --jobs J        runs at a time (default: one for each core)\n"
    "\n"
    "Another engine, in place of the simulator (its workloads are queries, writes and append):\n"
    "  --target URL        a libpq connection string; \"orrery conform URL FILE\" repeats a "
    "finding\n"
    "  --isolation LEVEL   what it claims: serializable (default), repeatable-read, "
    "read-committed\n"
    "  --timeout TIME      how long to wait for a statement, or for a restart (default 10s)\n"
    "\n"
    "Failures:\n"
    "  --out DIR           where to save files and the report (default fuzz-failures)\n"
    "  --known DIR         only count the signatures of the files there; may be repeated\n"
    "  --stop-at-first     stop at the first new signature, once it has a robust file\n"
    "  --shrink-limit 60s  the most time to spend on shrinking one failure (default 60s)\n"
    "  --shrink-attempts N failures to shrink for a signature until one is robust (default 4)\n"
    "  --no-shrink         save failures as they ran\n"
    "  --save-all          save the files that pass too\n"
    "\n"
    "Output:\n"
    "  --json              end with the report as one line of JSON\n"
    "  --junit FILE        write a JUnit report, with a test case for each signature\n"
    "  -v, --verbose       print a line for each run, and name all that was never reached\n"
    "  -h, --help          show this help\n"
    "\n"
    "Exit status: 0 no new signature, 1 a new one, 2 wrong call or a file cannot be saved.\n"
    "\n"
    "Examples:\n"
    "  orrery fuzz                                     look for bugs for a minute\n"
    "  orrery fuzz --bug K13 --stop-at-first           find a planted bug, and shrink it\n"
    "  orrery fuzz --seed 7 --runs 1 --save-all        see the file that one seed makes\n"
    "  orrery fuzz --seed 7 --shard 2/8 --out night/2  run one shard of eight\n"
    "  orrery fuzz --merge night --junit night.xml     and report on them all\n";

#define FIRST_LOG_LINE (10 * SECONDS)
#define LONGEST_SILENCE (60 * SECONDS)

typedef struct Console {
    TestOptions test_options; /* as for a saved file */
    const Remote *remote;     /* or NULL */
    Progress progress;
    Nanoseconds next_log_line;
} Console;

static void print(void *context, const char *lines)
{
    Console *console = context;
    progress_clear(&console->progress);
    terminal_print(bytes_of_text(lines));
}

/* FUZZ-11 */
static void show_progress(void *context, Nanoseconds elapsed, const char *line)
{
    Console *console = context;
    progress_show(&console->progress, "%s", line);
    if (console->progress.is_enabled || elapsed < console->next_log_line)
        return;
    (void)fprintf(stderr, "%s\n", line);
    console->next_log_line += MIN(console->next_log_line, LONGEST_SILENCE);
}

static void describe_difference(const Console *console, Buffer *out, const Script *script,
                                const Finding *failure)
{
    Arena *arena = out->arena;
    Buffer command = {.arena = arena};
    append_shell_word(&command, console->test_options.program);
    buffer_format(&command, " conform %s %s", remote_printable_url(arena, console->remote),
                  script->path[0] == '-' ? "./" : "");
    append_shell_word(&command, script->path);
    buffer_append_text(&command, remote_conform_options(arena, console->remote));
    Buffer account = {.arena = arena};
    report_failure_with(&account, script, failure, buffer_text(&command));
    buffer_append_text(out, text_for_report(arena, buffer_text(&account)));
}

static void describe(void *context, Buffer *out, const Script *script, const Finding *failure)
{
    const Console *console = context;
    if (console->remote) {
        describe_difference(console, out, script, failure);
        return;
    }
    TestRun run = test_options_run(&console->test_options, script, script->seed);
    report_failure(out, &console->test_options, &run, failure);
}

static Error *run_on_open_target(Arena *arena, const CampaignPlan *plan, CampaignReport **report)
{
    plan->voice.print(plan->voice.context, remote_description(arena, plan->remote));
    const char *workload = scenario_workload_names(arena).items[plan->scenario.workload];
    const char *obstacle = repertoire_obstacle(arena, &plan->remote->repertoire, workload);
    if (plan->scenario.has_workload && obstacle)
        return WRONG_CALL(arena, "--workload %s cannot run: %s", workload, obstacle);
    TRY(campaign_run(arena, plan, report));
    if (report_count(*report, "runs") > 0 && report_count(*report, "statements") == 0 &&
        report_count(*report, "failures") == 0)
        return WRONG_CALL(arena, "nothing was compared: the target refused every statement");
    return NULL;
}

/* ENGINE-2: a signal from before or after the campaign ends the process once the target is clear.
 */
static Error *run_on_target(Arena *arena, const CampaignPlan *plan, CampaignReport **report)
{
    interrupts_defer();
    Error *error = remote_open(arena, plan->remote, plan->job_count);
    if (!error && !interrupt_is_pending())
        error = run_on_open_target(arena, plan, report);
    const Error *leftovers = remote_close(arena, plan->remote);
    if (leftovers)
        (void)fprintf(stderr, "orrery: %s\n", text_for_report(arena, leftovers->message));
    interrupts_resume();
    if (error)
        error->message = text_for_report(arena, error->message);
    return error;
}

static Error *run_campaign(Arena *arena, CampaignPlan *plan, Console *console,
                           CampaignReport **report)
{
    if (plan->needs_report)
        TRY(directory_prepare(arena, plan->directory));
    plan->voice = (CampaignVoice){print, show_progress, describe, console};
    return plan->remote ? run_on_target(arena, plan, report) : campaign_run(arena, plan, report);
}

/* FUZZ-22 */
static void write_junit(Arena *arena, const CampaignReport *report, const char *summary, FILE *file)
{
    Junit junit = {.cases = {.arena = arena}};
    junit_add_case(&junit, arena,
                   &(JunitCase){.class_name = "fuzz", .name = "campaign", .output = summary});
    EACH_ITEM(group, report, "groups") {
        bool is_known = report_flag(group, "is_known");
        const char *message = report_text(group, "summary");
        JunitCase test = {.class_name = "fuzz",
                          .name = report_text(group, "signature"),
                          .is_skipped = is_known,
                          .details = bytes_of_text(report_text(group, "account")),
                          .output = report_text(group, "file")};
        if (!is_known)
            test.failure = *message ? message : test.name;
        junit_add_case(&junit, arena, &test);
    }
    junit_write(&junit, file);
}

static Error *fuzz(Arena *arena, const Invocation *invocation, FuzzOptions *options, FILE *junit,
                   CampaignReport **report)
{
    Console console = {
        .test_options = {.program = invocation->program, .bugs = options->campaign.bugs},
        .remote = options->campaign.remote,
        .progress = progress_start(),
        .next_log_line = FIRST_LOG_LINE};
    Error *error = options->merges ? reports_merge(arena, &options->merge, report)
                                   : run_campaign(arena, &options->campaign, &console, report);
    if (!*report)
        return error;

    Buffer summary = {.arena = arena};
    summary_format(&summary, *report, options->campaign.is_verbose);
    print(&console, buffer_text(&summary));
    if (options->prints_json)
        print(&console, report_json(arena, *report));
    if (junit)
        write_junit(arena, *report, buffer_text(&summary), junit);
    return error;
}

ExitStatus fuzz_command_run(Arena *arena, const Invocation *invocation)
{
    FuzzOptions options;
    Error *error = fuzz_options_parse(arena, invocation, &options);
    if (error)
        return command_refuse_call("fuzz", error);
    if (options.wants_help) {
        (void)fputs(fuzz_command_help, stdout);
        return STATUS_ALL_HELD;
    }

    /* The JUnit report may go to the directory that has yet to be made. */
    const char *out = options.merges ? options.merge.out : options.campaign.directory;
    if (out && options.junit_path)
        (void)directory_prepare(arena, out);

    Output junit = {.option = "--junit", .path = options.junit_path};
    CampaignReport *report = NULL;
    error = outputs_open(arena, (TextList){0}, &junit, 1);
    if (!error)
        error = fuzz(arena, invocation, &options, junit.file, &report);
    Error *unwritten = outputs_close(arena, &junit, 1);
    if (error || unwritten)
        return command_refuse(error ? error : unwritten);
    return report_count(report, "new_groups") > 0 ? STATUS_SOMETHING_FAILED : STATUS_ALL_HELD;
}
