#include "cli/test_command.h"

#include <inttypes.h>

#include "cli/junit.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "cli/test_files.h"
#include "harness/script/rewrite.h"
#include "harness/script/words.h"

const char test_command_help[] =
    "Usage: orrery test PATH... [OPTION...]\n"
    "\n"
    "Runs each test file on a fresh simulated cluster, once for each seed. A directory stands\n"
    "for every *.test and *.slt file under it. The same seed and options give the same trace.\n"
    "\n"
    "Options:\n"
    "  --nodes N        nodes in the cluster, unless the file says (default 3)\n"
    "  --seed S         the first seed (default: the file's, or else 1)\n"
    "  --seeds K        how many consecutive seeds to run (default 1)\n"
    "  --faults LEVEL   none, light or heavy: how often seeded faults strike (default none)\n"
    "  --schedule KIND  uniform or priority: how the seed orders fibers (default uniform)\n"
    "  --knob NAME=N    fix a size that the seed would choose; see \"orrery list knobs\"\n"
    "  --bug ID         turn on a planted bug; see \"orrery list bugs\"\n"
    "  --model          also check every statement against the model, a second evaluator\n"
    "  --placement      also run distributed queries on one node, and compare the rows\n"
    "  --oracles LIST   also ask these: model, placement, plans, partitions, fresh; or all\n"
    "  -j, --jobs J     runs at a time (default: one for each core)\n"
    "  --rewrite        replace the expectations that differ, if eight or more seeds agree\n"
    "  --junit FILE     write a JUnit report\n"
    "  --trace FILE     write every event of every run, as text; - is standard output\n"
    "  -v, --verbose    print every record with its actual output\n"
    "  -h, --help       show this help\n"
    "\n"
    "Exit status: 0 all held, 1 something failed, 2 wrong call or unreadable input.\n"
    "\n"
    "Examples:\n"
    "  orrery test testdata                           run a directory\n"
    "  orrery test a.test --nodes 5 --seeds 20        try twenty layouts and schedules\n"
    "  orrery test a.test --seed 7 --trace seed7.txt  see everything that one run did\n"
    "  orrery test a.test --rewrite                   fill in the results, then read the diff\n"
    "\n"
    "A test file is in sqllogictest's format, with directives such as plan and layout:\n"
    "\n"
    "  statement ok\n"
    "  CREATE TABLE t (k int PRIMARY KEY)\n"
    "\n"
    "  query I\n"
    "  SELECT count(*) FROM t\n"
    "  ----\n"
    "  0\n";

enum {
    COPY_CHUNK_BYTES = 16 * 1024,
};

typedef LIST(TestRun) TestRunList;

/* Every file under every seed. The runs of one file are consecutive jobs. */
typedef struct Suite {
    TestOptions options;
    TestFiles files;
    Arena *arena;
    Arena *pending_arena;
    TestRunList pending; /* collected but not reported: a rewrite waits for every seed */
    ReportBudget budget;
    Progress progress;
    Junit junit;
    Tally total;
} Suite;

static uint64_t job_count(const Suite *suite)
{
    return suite->files.scripts.count * suite->options.seed_count;
}

static TestRun run_of_job(const Suite *suite, uint64_t job)
{
    const Script *script = &suite->files.scripts.items[job / suite->options.seed_count];
    uint64_t first_seed = test_options_first_seed(&suite->options, script);
    return test_options_run(&suite->options, script, first_seed + job % suite->options.seed_count);
}

static void perform_job(void *context, const Worker *worker)
{
    const Suite *suite = context;
    TestRun run = run_of_job(suite, worker->job);
    test_run_perform(suite->arena, &run, worker);
}

static void show_progress(void *context, const Worker *worker)
{
    Suite *suite = context;
    const Script *script = run_of_job(suite, worker->job).script;
    size_t position = test_run_records_reached(script, worker);

    progress_show(&suite->progress, "run %" PRIu64 " of %" PRIu64 ", record %zu of %zu: %s",
                  worker->job + 1, job_count(suite), position, script->records.count, script->path);
}

static void copy_stream(FILE *from, FILE *to)
{
    char chunk[COPY_CHUNK_BYTES];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, from)) > 0;)
        (void)fwrite(chunk, 1, size, to);
}

/* CLI-15 */
static void write_trace(FILE *trace, const TestRun *run, FILE *events)
{
    report_trace_heading(trace, run);
    copy_stream(events, trace);
}

/* What stands in the way of a rewrite must not drown among the failures that it would mend. */
static void keep_only_obstacles(Arena *arena, TestRun *run)
{
    FindingList obstacles = {0};
    EACH(finding, run->findings) {
        if (finding->judgement.grade == GRADE_FAILED && finding->judgement.remedy == REMEDY_NONE)
            APPEND(arena, &obstacles, *finding);
    }
    if (obstacles.count > 0)
        run->findings = obstacles;
}

/* Once its expectations are rewritten, a run's failures are passes. */
static void forgive(TestRun *run)
{
    run->tally.passed += run->tally.failed;
    run->tally.failed = 0;
    EACH(finding, run->findings) {
        if (finding->judgement.grade == GRADE_FAILED)
            finding->judgement.grade = GRADE_PASSED;
    }
}

/* Returns a line that says what became of the file, or nothing if it was right already. */
static const char *rewrite_pending(Suite *suite)
{
    Arena *arena = suite->pending_arena;
    const Script *script = LAST(suite->pending).script;
    LIST(FindingList) findings = {0};
    uint64_t failed = 0;
    EACH(run, suite->pending) {
        APPEND(arena, &findings, run->findings);
        failed = MAX(failed, run->tally.failed);
    }
    if (failed == 0)
        return "";

    Bytes text = {0};
    Error *error = rewrite_text(arena, script, findings.items, findings.count, &text);
    if (!error)
        error = rewrite_file(arena, script, text);
    EACH(run, suite->pending) {
        if (error)
            keep_only_obstacles(arena, run);
        else
            forgive(run);
    }
    if (error)
        return arena_format(arena, "%s\n", error->message);
    return arena_format(arena, "%s: rewrote %" PRIu64 " expectation%s\n", script->path, failed,
                        plural(failed));
}

static void report_pending(Suite *suite, const char *closing_line)
{
    Buffer out = {.arena = suite->pending_arena};
    EACH(run, suite->pending) {
        report_findings(&out, &suite->options, run, &suite->budget);
        report_run_line(&out, run);
        if (suite->files.outputs[OUTPUT_JUNIT].file)
            junit_add(&suite->junit, suite->pending_arena, &suite->options, run);
        tally_add(&suite->total, &run->tally);
    }
    buffer_append_text(&out, closing_line);

    progress_clear(&suite->progress);
    terminal_print(buffer_bytes(&out));
    arena_reset(suite->pending_arena);
    suite->pending = (TestRunList){0};
}

static void collect_job(void *context, const Worker *worker)
{
    Suite *suite = context;
    TestRun run = run_of_job(suite, worker->job);
    test_run_collect(suite->pending_arena, worker, &run);
    APPEND(suite->pending_arena, &suite->pending, run);
    if (suite->files.outputs[OUTPUT_TRACE].file)
        write_trace(suite->files.outputs[OUTPUT_TRACE].file, &run, worker->streams[WORKER_TRACE]);
    if (!run.has_crashed)
        copy_stream(worker->streams[WORKER_DIAGNOSTICS], stderr);

    if (worker->job % suite->options.seed_count == 0)
        suite->budget = report_budget(&suite->options);
    if (!suite->options.rewrites)
        report_pending(suite, "");
    else if (suite->pending.count == suite->options.seed_count)
        report_pending(suite, rewrite_pending(suite));
}

static Error *run_suite(Suite *suite)
{
    TRY(test_files_open(suite->arena, &suite->options, &suite->files));
    WorkerPlan plan = {.job_count = job_count(suite),
                       .parallelism = suite->options.job_count,
                       .shared_bytes = sizeof(Tally),
                       .work = perform_job,
                       .collect = collect_job,
                       .watch = show_progress,
                       .context = suite};
    TRY(workers_run(suite->arena, &plan));

    if (suite->files.outputs[OUTPUT_JUNIT].file)
        junit_write(&suite->junit, suite->files.outputs[OUTPUT_JUNIT].file);
    const Tally *total = &suite->total;
    if (suite->options.faults != FAULTS_NONE)
        (void)fputs(report_faults(suite->arena, total), stdout);
    if (total->has_model)
        (void)fputs(report_rulings(suite->arena, total), stdout);
    return report_totals(suite->arena, total);
}

ExitStatus test_command_run(Arena *arena, const Invocation *invocation)
{
    Suite suite = {.arena = arena,
                   .pending_arena = arena_create_child(arena),
                   .progress = progress_start(),
                   .junit = {.cases = {.arena = arena}}};
    Error *error = test_options_parse(arena, invocation, &suite.options);
    if (error)
        return command_refuse_call("test", error);
    if (suite.options.wants_help) {
        (void)fputs(test_command_help, stdout);
        return STATUS_ALL_HELD;
    }

    error = run_suite(&suite);
    progress_clear(&suite.progress);
    Error *closing_error = test_files_close(arena, &suite.files);
    if (error || closing_error)
        return command_refuse(error ? error : closing_error);
    return suite.total.failed > 0 ? STATUS_SOMETHING_FAILED : STATUS_ALL_HELD;
}
