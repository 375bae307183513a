#include "cli/fuzz_command.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

#include "cli/fuzz_options.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "fuzz/campaign.h"
#include "fuzz/saved_file.h"
#include "harness/script/reader.h"

const char fuzz_command_help[] =
    "Usage: orrery fuzz [OPTION...]\n"
    "\n"
    "Turns each seed into a test file with concurrent clients, runs it on a simulated cluster\n"
    "under faults, and checks what the clients saw. A file that fails is saved, and\n"
    "\"orrery test FILE\" repeats its run exactly.\n"
    "\n"
    "Options:\n"
    "  --workload NAME  bank or append (default: the seed picks)\n"
    "  --seed S         the first seed (default: a fresh one, which is printed)\n"
    "  --runs N         how many consecutive seeds to run\n"
    "  --time 60s       when to stop starting runs (default 60s, unless --runs is given)\n"
    "  --run-limit 20s  the CPU time after which a run counts as hung (default 20s)\n"
    "  -j, --jobs J     runs at a time (default: one for each core)\n"
    "  --nodes N        nodes in the cluster (default: the seed picks, mostly 3 to 7)\n"
    "  --faults LEVEL   none, light or heavy (default: the seed picks, mostly heavy)\n"
    "  --bug ID         turn on a planted bug; see \"orrery list bugs\"\n"
    "  --out DIR        where to save files (default fuzz-failures)\n"
    "  --save-all       save the files that pass too\n"
    "  --json           end with the totals as one line of JSON\n"
    "  -h, --help       show this help\n"
    "\n"
    "Exit status: 0 all held, 1 something failed, 2 wrong call or a file cannot be saved.\n"
    "\n"
    "Examples:\n"
    "  orrery fuzz                                  look for bugs for a minute\n"
    "  orrery fuzz --workload bank --runs 1000      run a thousand banks\n"
    "  orrery fuzz --seed 7 --runs 1 --save-all     see the file that one seed makes\n";

enum {
    MOST_FAILURES_SHOWN = 10,
};

/* A run from its making to its report. Its worker inherits it. */
typedef struct Trial {
    Arena *arena;
    Scenario scenario;
    Script script;
} Trial;

typedef struct Fuzzer {
    Arena *arena;
    FuzzOptions options;
    TestOptions test_options; /* as for a saved file */
    Trial *trials;            /* a ring, by job */
    size_t trial_count;
    Nanoseconds started;
    Campaign campaign;
    Progress progress;
    Error *error; /* that ends the campaign */
} Fuzzer;

static Nanoseconds real_time(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECONDS + now.tv_nsec;
}

static double cpu_seconds_of(int who)
{
    struct rusage usage = {0};
    (void)getrusage(who, &usage);
    struct timeval total;
    timeradd(&usage.ru_utime, &usage.ru_stime, &total);
    return (double)total.tv_sec + (double)(total.tv_usec * MICROSECONDS) / SECONDS;
}

static Trial *trial_of(const Fuzzer *fuzzer, uint64_t job)
{
    return &fuzzer->trials[job % fuzzer->trial_count];
}

static TestRun run_of(const Fuzzer *fuzzer, const Trial *trial)
{
    TestRun run = test_options_run(&fuzzer->test_options, &trial->script, trial->scenario.seed);
    run.cpu_limit = fuzzer->options.run_limit;
    return run;
}

static bool prepare_trial(void *context, uint64_t job)
{
    Fuzzer *fuzzer = context;
    const FuzzOptions *options = &fuzzer->options;
    bool is_late = options->duration > 0 && real_time() - fuzzer->started >= options->duration;
    if (fuzzer->error || ferror(stdout) || (is_late && job > 0))
        return false;

    Trial *trial = trial_of(fuzzer, job);
    Arena *arena = trial->arena = arena_create_child(fuzzer->arena);
    trial->scenario = scenario_generate(arena, &options->scenario, options->first_seed + job);
    const char *name = arena_format(arena, "seed %" PRIu64, trial->scenario.seed);
    fuzzer->error = script_parse(arena, name, saved_file_draft(arena, &trial->scenario),
                                 DEFAULT_NODE_COUNT, &trial->script);
    return !fuzzer->error;
}

/* FUZZ-10 */
static void perform_trial(void *context, const Worker *worker)
{
    const Fuzzer *fuzzer = context;
    TestRun run = run_of(fuzzer, trial_of(fuzzer, worker->job));
    test_run_perform(fuzzer->arena, &run, worker);
}

static void show_progress(void *context, const Worker *worker)
{
    Fuzzer *fuzzer = context;
    const Campaign *campaign = &fuzzer->campaign;
    const Trial *trial = trial_of(fuzzer, worker->job);
    progress_show(&fuzzer->progress,
                  arena_format(trial->arena,
                               "%" PRId64 " s: %" PRIu64 " runs, %" PRIu64 " failed, %" PRIu64
                               " commits, %" PRIu64 " faults; now seed %" PRIu64,
                               (real_time() - fuzzer->started) / SECONDS, campaign->runs,
                               campaign->failures, campaign->total.clients.commits,
                               campaign->total.faults, trial->scenario.seed));
}

static void save_trial(Fuzzer *fuzzer, Trial *trial, const TestRun *run, const Finding *failure)
{
    Buffer account = {.arena = trial->arena};
    if (failure)
        buffer_format(&account, "%.*s\n%.*s", BYTES_ARGUMENTS(failure->judgement.summary),
                      BYTES_ARGUMENTS(failure->judgement.details));
    SavedRun saved = {&trial->scenario, ORRERY_VERSION, run->tally.trace_hash,
                      buffer_bytes(&account)};
    Error *error =
        saved_file_write(trial->arena, fuzzer->options.directory, &saved, &trial->script.path);
    if (!fuzzer->error)
        fuzzer->error = error_copy(fuzzer->arena, error);
}

static void print(Fuzzer *fuzzer, Buffer *text)
{
    progress_clear(&fuzzer->progress);
    (void)fputs(buffer_text(text), stdout);
    (void)fflush(stdout);
}

static void collect_trial(void *context, const Worker *worker)
{
    Fuzzer *fuzzer = context;
    Trial *trial = trial_of(fuzzer, worker->job);
    TestRun run = run_of(fuzzer, trial);
    test_run_collect(trial->arena, worker, &run);
    campaign_add_run(&fuzzer->campaign, &run.tally);

    const Finding *failure = test_run_failure(&run);
    if (failure || fuzzer->options.saves_all)
        save_trial(fuzzer, trial, &run, failure);

    Buffer out = {.arena = trial->arena};
    if (failure && fuzzer->campaign.failures <= MOST_FAILURES_SHOWN) {
        report_failure(&out, &fuzzer->test_options, &run, failure);
    } else if (failure) {
        report_heading(&out, &trial->script, failure);
        buffer_append_byte(&out, '\n');
    }
    campaign_format_run(&out, &trial->scenario, &run.tally);
    print(fuzzer, &out);
    arena_destroy(trial->arena);
}

static void carry_on(int signal_number)
{
    (void)signal_number;
}

/* FUZZ-11: the pool ends its workers and raises the signal again, which then lets it return. */
static void survive_interrupt(void)
{
    if (signal(SIGINT, carry_on) == SIG_IGN)
        (void)signal(SIGINT, SIG_IGN);
}

static Error *run_campaign(Fuzzer *fuzzer)
{
    const FuzzOptions *options = &fuzzer->options;
    if (options->has_directory)
        TRY(saved_file_prepare(fuzzer->arena, options->directory));
    fuzzer->campaign.first_seed = options->first_seed;
    fuzzer->trial_count = options->job_count + MOST_JOBS_AHEAD;
    fuzzer->trials = NEW_ARRAY(fuzzer->arena, Trial, fuzzer->trial_count);
    (void)printf("fuzzing from --seed %" PRIu64 "\n", options->first_seed);

    survive_interrupt();
    WorkerPlan plan = {.job_count = options->run_count,
                       .parallelism = options->job_count,
                       .shared_bytes = sizeof(Tally),
                       .prepare = prepare_trial,
                       .work = perform_trial,
                       .collect = collect_trial,
                       .watch = show_progress,
                       .context = fuzzer};
    Error *error = workers_run(fuzzer->arena, &plan);

    fuzzer->campaign.cpu_seconds = cpu_seconds_of(RUSAGE_SELF) + cpu_seconds_of(RUSAGE_CHILDREN);
    Buffer out = {.arena = fuzzer->arena};
    campaign_format_summary(&out, &fuzzer->campaign);
    if (fuzzer->campaign.failures > 0 && !fuzzer->error)
        buffer_format(&out, "The failures are saved in %s\n", options->directory);
    if (options->prints_json)
        campaign_format_json(&out, &fuzzer->campaign);
    print(fuzzer, &out);
    return error ? error : fuzzer->error;
}

ExitStatus fuzz_command_run(Arena *arena, const Invocation *invocation)
{
    Fuzzer fuzzer = {.arena = arena,
                     .test_options = {.program = invocation->program},
                     .started = real_time(),
                     .progress = progress_start()};
    Error *error = fuzz_options_parse(arena, invocation, &fuzzer.options);
    if (error)
        return command_refuse(
            error_new(arena, error->sqlstate, "%s\nTry \"orrery fuzz --help\".", error->message));
    if (fuzzer.options.wants_help) {
        (void)fputs(fuzz_command_help, stdout);
        return STATUS_ALL_HELD;
    }

    fuzzer.test_options.bugs = fuzzer.options.bugs;
    error = run_campaign(&fuzzer);
    if (error)
        return command_refuse(error);
    return fuzzer.campaign.failures > 0 ? STATUS_SOMETHING_FAILED : STATUS_ALL_HELD;
}
