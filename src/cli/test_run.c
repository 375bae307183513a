#include "cli/test_run.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "harness/script/files.h"
#include "harness/script/words.h"
#include "harness/trace/event_text.h"

enum {
    TEXTS_IN_FINDING = 4,
};

typedef struct TraceWriter {
    FILE *file;
    Buffer line;
} TraceWriter;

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
static void write_event(void *context, const Event *event)
{
    TraceWriter *writer = context;
    writer->line.size = 0;
    event_format(&writer->line, event);
    buffer_append_byte(&writer->line, '\n');
    write_bytes(writer->file, buffer_bytes(&writer->line));
}

void test_run_perform(Arena *arena, const TestOptions *options, const TestRun *run,
                      const Worker *worker)
{
    TraceWriter writer = {.file = worker->streams[WORKER_TRACE], .line = {.arena = arena}};
    RunOptions run_options = {
        .driver = {.seed = run->seed,
                   .faults = options->faults,
                   .uses_model = options->uses_model,
                   .checks_placement = options->checks_placement,
                   .observer = options->trace_path ? write_event : NULL,
                   .observer_context = &writer},
        .reports_every_record = options->is_verbose,
        .sink = send_finding,
        .sink_context = worker->streams[WORKER_RESULTS],
    };
    memcpy(run_options.driver.knobs, options->knobs, sizeof options->knobs);
    script_run(arena, run->script, &run_options, worker->shared);
}

/* With whatever an assertion or a sanitizer had to say. */
static Judgement judge_crash(Arena *arena, const Worker *worker)
{
    int status = worker->wait_status;
    const char *summary =
        WIFSIGNALED(status)
            ? arena_format(arena, "the run crashed: %s", strsignal(WTERMSIG(status)))
            : arena_format(arena, "the run crashed: exit status %d", WEXITSTATUS(status));
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF) /* FUZZ-10 */
        summary = "the run hung: it passed its limit of CPU time";

    Bytes diagnostics = {0};
    const Error *error =
        file_read_rest(arena, "diagnostics", worker->streams[WORKER_DIAGNOSTICS], &diagnostics);
    if (error)
        diagnostics = bytes_of_text(error->message);
    return judge_beyond_remedy(arena, summary, diagnostics);
}

/* CLI-12 */
void test_run_collect(Arena *arena, const Worker *worker, TestRun *run)
{
    run->tally = *(const Tally *)worker->shared;
    Finding finding;
    while (receive_finding(arena, worker->streams[WORKER_RESULTS], &finding))
        APPEND(arena, &run->findings, finding);

    run->has_crashed = worker->wait_status != 0;
    if (run->has_crashed) {
        APPEND(arena, &run->findings,
               {run->tally.current, .judgement = judge_crash(arena, worker)});
        run->tally.failed++;
        tally_abandon(&run->tally, run->script);
    }
}
