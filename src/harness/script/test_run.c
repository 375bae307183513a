#include "harness/script/test_run.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/script/files.h"
#include "harness/script/words.h"
#include "harness/trace/event_text.h"

enum {
    TEXTS_IN_FINDING = 4,
    MOST_GIBIBYTES = 2, /* for a run whose time is limited too */
    WEIGHING_PERIOD_MICROSECONDS = 100 * 1000,
    EXIT_OUT_OF_MEMORY = 86,
};

typedef struct EventKeeper {
    const DriverOptions *options;
    Recording *recording;
    FILE *file;
    Buffer line;
} EventKeeper;

/* A finding travels as itself and then these. Its record is at one address in both processes. */
static void list_texts(Finding *finding, Bytes *texts[TEXTS_IN_FINDING])
{
    texts[0] = &finding->judgement.summary;
    texts[1] = &finding->judgement.details;
    texts[2] = &finding->judgement.replacement;
    texts[3] = &finding->actual;
}

static void write_bytes(FILE *file, Bytes bytes)
{
    bool is_written = bytes.size == 0 || fwrite(bytes.data, bytes.size, 1, file) == 1;
    ASSERT(is_written);
}

static void send_finding(void *file, const Finding *finding)
{
    Finding sent = *finding;
    Bytes *texts[TEXTS_IN_FINDING];
    list_texts(&sent, texts);
    write_bytes(file, (Bytes){(const uint8_t *)&sent, sizeof sent});
    for (size_t i = 0; i < TEXTS_IN_FINDING; i++)
        write_bytes(file, *texts[i]);
}

void test_run_send_finding(const Worker *worker, const Finding *finding)
{
    send_finding(worker->streams[WORKER_RESULTS], finding);
}

/* False at the end, and for a finding that a crash cut short. */
static bool receive_finding(Arena *arena, FILE *file, Finding *finding)
{
    if (fread(finding, sizeof *finding, 1, file) != 1)
        return false;
    Bytes *texts[TEXTS_IN_FINDING];
    list_texts(finding, texts);
    for (size_t i = 0; i < TEXTS_IN_FINDING; i++) {
        uint8_t *data = arena_allocate_uninitialized(arena, texts[i]->size);
        texts[i]->data = data;
        if (fread(data, 1, texts[i]->size, file) != texts[i]->size)
            return false;
    }
    return true;
}

/* A line at a time, since the last events before a crash are the ones that matter. */
static void keep_event(void *context, const Event *event)
{
    EventKeeper *keeper = context;
    if (keeper->options->observer)
        keeper->options->observer(keeper->options->observer_context, event);
    if (keeper->recording)
        recording_add(keeper->recording, event);
    if (!keeper->file)
        return;
    keeper->line.size = 0;
    event_format(&keeper->line, event);
    buffer_append_byte(&keeper->line, '\n');
    write_bytes(keeper->file, buffer_bytes(&keeper->line));
}

static void weigh_process(int signal_number)
{
    (void)signal_number;
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss > (long)MOST_GIBIBYTES << 20)
        _exit(EXIT_OUT_OF_MEMORY);
}

/* FUZZ-10: an rlimit would count the address space that nodes and sanitizers only reserve. */
void test_run_limit(Nanoseconds cpu_limit)
{
    struct itimerval timer = {
        .it_value = {cpu_limit / SECONDS, cpu_limit % SECONDS / MICROSECONDS}};
    (void)setitimer(ITIMER_PROF, &timer, NULL);

    struct timeval period = {.tv_usec = cpu_limit > 0 ? WEIGHING_PERIOD_MICROSECONDS : 0};
    struct sigaction weighing = {.sa_handler = weigh_process, .sa_flags = SA_RESTART};
    (void)sigaction(SIGVTALRM, &weighing, NULL);
    (void)setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}

void test_run_perform(Arena *arena, const TestRun *run, const Worker *worker)
{
    EventKeeper keeper = {.options = &run->options,
                          .recording = run->recording,
                          .file = run->writes_trace ? worker->streams[WORKER_TRACE] : NULL,
                          .line = {.arena = arena}};
    RunOptions options = {.driver = run->options,
                          .reports_every_record = run->reports_every_record,
                          .stops_at_failure = run->stops_at_failure,
                          .sink = send_finding,
                          .sink_context = worker->streams[WORKER_RESULTS]};
    if (keeper.recording || keeper.file) {
        options.driver.observer = keep_event;
        options.driver.observer_context = &keeper;
    }

    test_run_limit(run->cpu_limit);
    script_run(arena, run->script, &options, worker->shared);
    test_run_limit(0);
}

Judgement test_run_judge_crash(Arena *arena, const Worker *worker)
{
    int status = worker->wait_status;
    const char *summary =
        WIFSIGNALED(status)
            ? arena_format(arena, "the run crashed: %s", strsignal(WTERMSIG(status)))
            : arena_format(arena, "the run crashed: exit status %d", WEXITSTATUS(status));
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF) /* FUZZ-10 */
        summary = "the run hung: it passed its limit of CPU time";
    bool is_too_large = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_OUT_OF_MEMORY;
    if (is_too_large)
        summary = "the run passed its limit of memory";

    Bytes diagnostics = {0};
    const Error *error =
        file_read_rest(arena, "diagnostics", worker->streams[WORKER_DIAGNOSTICS], &diagnostics);
    if (error)
        diagnostics = bytes_of_text(error->message);
    Judgement judgement = judge_beyond_remedy(arena, summary, diagnostics);
    judgement.symptom = is_too_large ? symptom_named("hang")
                                     : symptom_of_crash(status, bytes_to_text(arena, diagnostics));
    return judgement;
}

/* CLI-12 */
void test_run_collect(Arena *arena, const Worker *worker, TestRun *run)
{
    run->tally = *(const Tally *)worker->shared;
    run->findings = (FindingList){0};
    Finding finding;
    while (receive_finding(arena, worker->streams[WORKER_RESULTS], &finding))
        APPEND(arena, &run->findings, finding);

    run->has_crashed = worker->wait_status != 0;
    if (run->has_crashed) {
        APPEND(arena, &run->findings,
               {run->tally.current, .judgement = test_run_judge_crash(arena, worker)});
        run->tally.failed++;
        tally_abandon(&run->tally, run->script);
    }
}

size_t test_run_records_reached(const Script *script, const Worker *worker)
{
    const Record *current = ((const volatile Tally *)worker->shared)->current;
    return current ? (size_t)(current - script->records.items) + 1 : 0;
}

typedef struct RunBatch {
    Arena *arena;
    TestRun *runs;
} RunBatch;

static void perform_in_batch(void *context, const Worker *worker)
{
    const RunBatch *batch = context;
    test_run_perform(batch->arena, &batch->runs[worker->job], worker);
}

static void collect_in_batch(void *context, const Worker *worker)
{
    const RunBatch *batch = context;
    test_run_collect(batch->arena, worker, &batch->runs[worker->job]);
}

Error *test_runs_perform(Arena *arena, TestRun *runs, size_t count, size_t parallelism)
{
    RunBatch batch = {arena, runs};
    WorkerPlan plan = {.job_count = count,
                       .parallelism = parallelism,
                       .shared_bytes = sizeof(Tally),
                       .work = perform_in_batch,
                       .collect = collect_in_batch,
                       .context = &batch};
    return workers_run(arena, &plan);
}

const Finding *test_run_failure(const TestRun *run)
{
    EACH(finding, run->findings) {
        if (finding->judgement.grade == GRADE_FAILED)
            return finding;
    }
    return NULL;
}
