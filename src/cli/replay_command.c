#include "cli/replay_command.h"

#include <inttypes.h>

#include "cli/debugger.h"
#include "cli/progress.h"
#include "cli/replay_options.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "harness/replay/account.h"
#include "harness/script/words.h"
#include "harness/trace/event_text.h"
#include "harness/trace/json_lines.h"
#include "harness/trace/page.h"
#include "harness/trace/perfetto.h"

const char replay_command_help[] =
    "Usage: orrery replay SEED|FILE [OPTION...]\n"
    "\n"
    "Runs a test file, or the scenario that a campaign draws from a seed, and explains its first\n"
    "failure: the faults, the plan, and the chain of causes across the nodes.\n"
    "\n"
    "The run:\n"
    "  --bug ID, --seed S, --nodes N, --faults LEVEL, --knob NAME=N, --schedule KIND, --model,\n"
    "  --placement, --oracles LIST\n"
    "                     as for \"orrery test\"\n"
    "  --workload NAME    for a SEED, as for \"orrery fuzz\"\n"
    "  --run-limit TIME   CPU time after which it counts as hung (default: 60s for a SEED or a\n"
    "                     saved failure, and otherwise none)\n"
    "\n"
    "Outputs, where - is standard output:\n"
    "  --html FILE        one offline page, with a lane for each node\n"
    "  --trace FILE       the events, as text\n"
    "  --jsonl FILE       the events, as JSON Lines\n"
    "  --perfetto FILE    the events, for ui.perfetto.dev\n"
    "  --scenario FILE    the text of the test file that runs\n"
    "\n"
    "Filters, for the outputs. With no output, they list the events that they admit:\n"
    "  --node N           of this node\n"
    "  --flow ID          that serve this flow\n"
    "  --line N           that serve the statement on this line\n"
    "  --kind KIND        of this kind, which may have a *; see \"orrery list events\"\n"
    "  --from T, --to T   within these virtual times, such as 1.25s\n"
    "\n"
    "Other options:\n"
    "  --break-at EVENT   stop in gdb at '#1234', or at a pattern such as flow-started@n2,nth=3\n"
    "  -h, --help         show this help\n"
    "\n"
    "Exit status: 0 all held, 1 something failed, 2 wrong call or unreadable input.\n"
    "\n"
    "Examples:\n"
    "  orrery replay a.test --seed 7 --html a.html        explain a run, and draw it\n"
    "  orrery replay 1234 --bug K07                       the same for a campaign's seed\n"
    "  orrery replay a.test --line 12 --kind 'stream-*'   list the streams of one query\n"
    "  orrery replay a.test --break-at '#1234'            stop where an event is emitted\n";

typedef struct Telling {
    ReplayOptions options;
    Rerun *replay;
    const Finding *failure; /* or NULL */
    Focus focus;
    Bytes account;
    Progress progress;
} Telling;

/* CLI-9 */
static void show_progress(void *context, size_t reached, const Script *script)
{
    Telling *telling = context;
    progress_show(&telling->progress, "record %zu of %zu: %s", reached, script->records.count,
                  script->path);
}

/* A campaign's run ends at its first failure, and then only such a run can be compared. */
static uint64_t hash_up_to_failure(Arena *arena, const TestRun *whole)
{
    TestRun run = *whole;
    run.stops_at_failure = true;
    return test_runs_perform(arena, &run, 1, 1) ? 0 : run.tally.trace_hash;
}

/* REPLAY-1 */
static void tell_of_recorded_hash(Buffer *out, const TestRun *run)
{
    Arena *arena = out->arena;
    uint64_t recorded = 0;
    uint64_t actual = 0;
    if (script_recorded_hash(arena, run->script, "trace=", &recorded))
        actual = run->tally.trace_hash;
    else if (script_recorded_hash(arena, run->script, "trace-to-failure=", &recorded))
        actual = hash_up_to_failure(arena, run);
    if (recorded != actual)
        buffer_format(out,
                      "note: the file was saved with the hash %016" PRIx64
                      ", so this is not the same "
                      "run:\n      the program, the file, the seed or an option such as --bug "
                      "differs\n",
                      recorded);
}

static void give_account(Arena *arena, Telling *telling)
{
    const Rerun *replay = telling->replay;
    const TestRun *run = &replay->run;
    Buffer out = {.arena = arena};
    report_run_line(&out, run);
    tell_of_recorded_hash(&out, run);
    if (replay->chronicle.is_cut_short)
        buffer_format(&out, "note: only the first %zu events were kept\n",
                      replay->chronicle.entries.count);

    const Finding *failure = telling->failure = test_run_failure(run);
    if (failure) {
        buffer_append_byte(&out, '\n');
        report_failure_with(&out, run->script, failure,
                            replay_options_repeat(arena, &telling->options, run));
        if (run->tally.failed > 1)
            buffer_format(&out, "this is the first of %" PRIu64 " failures\n", run->tally.failed);
        telling->focus = focus_find(arena, replay, failure);
        account_of_failure(&out, &replay->chronicle, &telling->focus);
    } else {
        account_of_success(&out, &replay->chronicle);
    }
    telling->account = buffer_bytes(&out);
}

static void write_text(Arena *arena, FILE *file, EntryList entries)
{
    Buffer line = {.arena = arena};
    EACH(entry, entries) {
        line.size = 0;
        event_format(&line, (*entry)->event);
        buffer_append_byte(&line, '\n');
        (void)fwrite(line.data, 1, line.size, file);
    }
}

static void write_export(Arena *arena, Telling *telling, Export export, EntryList entries)
{
    const Output *output = &telling->options.outputs[export];
    FILE *file = progress_stream(&telling->progress, arena, output->file, "w",
                                 arena_format(arena, "writing %s", output->path));
    const TestRun *run = &telling->replay->run;
    const Chronicle *chronicle = &telling->replay->chronicle;
    if (export == EXPORT_TEXT) {
        report_trace_heading(file, run);
        write_text(arena, file, entries);
    } else if (export == EXPORT_JSON_LINES) {
        json_lines_write(arena, file, entries);
    } else if (export == EXPORT_PERFETTO) {
        perfetto_write(arena, file, chronicle, entries);
    } else {
        page_write(arena, file,
                   &(PageContents){chronicle, entries, run->script->path, telling->account,
                                   telling->failure != NULL, telling->focus.entry,
                                   telling->focus.plan});
    }
    (void)fclose(file);
}

/* Before the run, which may never end. */
static void write_scenario(FILE *file, Bytes text)
{
    if (file && text.size > 0) {
        (void)fwrite(text.data, 1, text.size, file);
        (void)fflush(file);
    }
}

/* REPLAY-10 */
static void write_exports(Arena *arena, Telling *telling)
{
    const ReplayOptions *options = &telling->options;
    EntryList entries = filter_apply(arena, &options->filter, &telling->replay->chronicle);
    bool has_export = false;
    for (Export export = 0; export < EXPORT_SCENARIO; export ++) {
        if (options->outputs[export].file)
            write_export(arena, telling, export, entries);
        has_export |= options->outputs[export].file != NULL;
    }
    if (filter_is_empty(&options->filter))
        return;
    (void)printf("\n%zu of %zu events pass the filters\n", entries.count,
                 telling->replay->chronicle.entries.count);
    if (!has_export)
        write_text(arena, stdout, entries);
}

static Error *find_breakpoint(Arena *arena, const Telling *telling, const Entry **entry)
{
    const char *name = telling->options.break_at;
    const Error *error = name ? replay_find_event(arena, telling->replay, name, entry) : NULL;
    return error ? WRONG_CALL(arena, "--break-at %s: %s", name, error->message) : NULL;
}

static Error *tell(Arena *arena, const Invocation *invocation, Telling *telling)
{
    ReplayOptions *options = &telling->options;
    TestRun run;
    TRY(replay_options_run(arena, options, &run));
    bool needs_debugger = options->break_at && !debugger_is_attached();
    ScriptList inputs = {.items = (Script *)run.script, .count = !options->is_generated};
    if (!needs_debugger)
        TRY(outputs_open(arena, paths_read_by(arena, inputs), options->outputs, EXPORT_COUNT));
    write_scenario(options->outputs[EXPORT_SCENARIO].file, run.script->text);
    Error *error = replay_perform(arena, run, show_progress, telling, &telling->replay);
    progress_clear(&telling->progress);
    TRY(error);
    const Entry *breakpoint = NULL;
    TRY(find_breakpoint(arena, telling, &breakpoint));
    if (needs_debugger)
        return debugger_start(arena, invocation);

    progress_show(&telling->progress, "explaining %zu events",
                  telling->replay->chronicle.entries.count);
    give_account(arena, telling);
    progress_clear(&telling->progress);
    terminal_print(telling->account);
    write_exports(arena, telling);
    TRY(outputs_close(arena, options->outputs, EXPORT_COUNT));
    if (breakpoint) {
        (void)fputs("\nstopping at ", stdout);
        write_text(arena, stdout, (EntryList){.items = &breakpoint, .count = 1});
        (void)fflush(stdout);
        replay_trap_at(arena, telling->replay, breakpoint->event->id);
    }
    const Tally *tally = &telling->replay->run.tally;
    return report_expect_checked(arena, tally_checked_count(tally));
}

ExitStatus replay_command_run(Arena *arena, const Invocation *invocation)
{
    Telling telling = {.progress = progress_start()};
    Error *error = replay_options_parse(arena, invocation, &telling.options);
    if (error)
        return command_refuse_call("replay", error);
    if (telling.options.test.wants_help) {
        (void)fputs(replay_command_help, stdout);
        return STATUS_ALL_HELD;
    }
    error = tell(arena, invocation, &telling);
    Error *closing_error = outputs_close(arena, telling.options.outputs, EXPORT_COUNT);
    if (error || closing_error)
        return command_refuse(error ? error : closing_error);
    return telling.failure ? STATUS_SOMETHING_FAILED : STATUS_ALL_HELD;
}
