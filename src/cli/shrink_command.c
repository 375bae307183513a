#include "cli/shrink_command.h"

#include <inttypes.h>
#include <libgen.h>
#include <string.h>

#include "cli/ctrl_c.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "fuzz/campaign/directory.h"
#include "fuzz/campaign/saved_file.h"
#include "fuzz/shrink/shrink.h"
#include "harness/script/clock.h"
#include "harness/script/files.h"
#include "harness/script/reader.h"
#include "harness/script/words.h"

const char shrink_command_help[] =
    "Usage: orrery shrink FILE [OPTION...]\n"
    "\n"
    "Makes a failing test file short, and pins what its seed decided, so that it fails in the "
    "same\n"
    "way under other seeds. FILE stays as it is. Ctrl-C ends with the best file so far.\n"
    "\n"
    "Options:\n"
    "  --seed S         the seed under which it fails (default: the file's, or else 1)\n"
    "  --bug ID         turn on a planted bug; see \"orrery list bugs\"\n"
    "  --time 60s       when to stop, by the clock (default 60s)\n"
    "  --cpu-time 30s   when to stop, in CPU time; without --time, the clock then sets no limit\n"
    "  --run-limit 20s  the CPU time after which a run counts as hung (default 20s)\n"
    "  -j, --jobs J     runs at a time (default: one for each core)\n"
    "  --out FILE       what to write or replace (default: a new NAME.shrunk.test beside FILE)\n"
    "  -v, --verbose    print a line for each pass that gains something\n"
    "  -h, --help       show this help\n"
    "\n"
    "It also takes --nodes, --faults, --schedule, --knob, --model, --placement and --oracles, as\n"
    "\"orrery test\" does, and writes them into the file.\n"
    "\n"
    "Exit status: 0 a file was saved and confirmed, 1 it did not fail again, 2 wrong call, or a\n"
    "file that cannot be read or does not fail.\n"
    "\n"
    "Examples:\n"
    "  orrery shrink fuzz-failures/wrong-result.test --bug K07\n"
    "  orrery shrink a.test --seed 7 --faults heavy --time 5m --out testdata/regressions/b.test\n";

typedef struct Shrinker {
    Arena *arena;
    TestOptions test;
    ShrinkOptions options;
    const char *out_path; /* or NULL */
    SavedFile file;
    Error *error; /* of saving */
    Progress progress;
} Shrinker;

static bool should_stop(void *context)
{
    return ctrl_c_was_pressed() || ((const Shrinker *)context)->error;
}

static const char *directory_of(Arena *arena, const char *path)
{
    return dirname(arena_copy_text(arena, path));
}

static Error *read_options(Shrinker *shrinker, const Invocation *invocation)
{
    Arena *arena = shrinker->arena;
    TestOptions *test = &shrinker->test;
    ShrinkOptions *options = &shrinker->options;
    const char *time = NULL;
    const char *cpu_time = NULL;
    const char *run_limit = "20s";
    const Option table[] = {
        {"--time", .text = &time},
        {"--cpu-time", .text = &cpu_time},
        {"--run-limit", .text = &run_limit},
        {"--jobs", 'j', .number = &test->job_count, 1, MOST_WORKERS},
        {"--out", .text = &shrinker->out_path},
        {"--verbose", 'v', .is_given = &test->is_verbose},
    };
    TRY(test_options_parse_run(arena, invocation, table, COUNT_OF(table), test));
    if (test->paths.count != 1 && !test->wants_help)
        return WRONG_CALL(arena, "shrink takes one test file");
    if (test->trace_path)
        return WRONG_CALL(arena,
                          "shrink writes no trace; \"orrery replay\" shows the file that it saves");
    if (shrinker->out_path && (!*shrinker->out_path || !*path_name(shrinker->out_path)))
        return WRONG_CALL(arena, "--out needs the name of a file");
    if (time || !cpu_time)
        TRY(option_read_duration(arena, "--time", time ? time : "60s", &options->time_limit));
    if (cpu_time)
        TRY(option_read_duration(arena, "--cpu-time", cpu_time, &options->cpu_limit));
    return option_read_duration(arena, "--run-limit", run_limit, &options->run_limit);
}

/* SHRINK-2 */
static Error *save(Shrinker *shrinker, const Shrunk *shrunk)
{
    Arena *arena = shrinker->arena;
    const char *name = path_name(shrinker->options.path);
    SavedRun run = {.text = shrunk->text,
                    .origin = name,
                    .signature = signature_text(arena, shrunk->signature),
                    .bugs = shrinker->test.bugs,
                    .trace_hash = shrunk->trace_hash,
                    .other_seeds_tried = shrunk->other_seeds_tried,
                    .other_seeds_failing = shrunk->other_seeds_failing};
    if (shrinker->out_path) {
        shrinker->file.path = shrinker->out_path;
        return path_replace(arena, shrinker->out_path,
                            saved_file_contents(arena, &run, path_name(shrinker->out_path)));
    }
    size_t length = test_file_stem_size(name);
    return saved_file_write(arena, &shrinker->file,
                            arena_format(arena, "%.*s.shrunk", (int)length, name),
                            saved_file_contents(arena, &run, "-"));
}

static bool replaces_input(const Shrinker *shrinker)
{
    return shrinker->out_path && paths_are_one_file(shrinker->out_path, shrinker->options.path);
}

static void take_improvement(void *context, const Shrunk *shrunk)
{
    Shrinker *shrinker = context;
    if (!shrinker->error && !replaces_input(shrinker))
        shrinker->error = save(shrinker, shrunk);
}

static void take_step(void *context, const ShrinkStep *step)
{
    Shrinker *shrinker = context;
    const char *line = arena_format(
        shrinker->arena,
        "%-20s %5zu lines %7zu bytes  fails under %2zu of %2zu seeds  %5" PRIu64 " runs %5.1f s",
        step->name, step->line_count, step->text.size, step->seeds_failing, step->seeds_tried,
        step->run_count, clock_cpu_seconds());
    if (shrinker->test.is_verbose)
        (void)puts(line);
    else
        progress_show(&shrinker->progress, "%s", line);
}

static Error *prepare(Shrinker *shrinker, Script *script)
{
    Arena *arena = shrinker->arena;
    const TestOptions *test = &shrinker->test;
    const char *path = test->paths.items[0];
    TRY(script_read(arena, path, (uint32_t)test->node_count, script));
    shrinker->file.directory = directory_of(arena, shrinker->out_path ? shrinker->out_path : path);
    TRY(directory_prepare(arena, shrinker->file.directory));
    EACH(record, script->records) {
        if (record->load_path &&
            !paths_are_one_file(shrinker->file.directory, directory_of(arena, path)))
            return WRONG_CALL(arena, "%s loads files beside it, so --out must be there too", path);
        if (record->load_path && shrinker->out_path &&
            paths_are_one_file(shrinker->out_path, record->load_path))
            return WRONG_CALL(arena, "%s loads %s, so --out will not write over that", path,
                              shrinker->out_path);
    }

    ShrinkOptions *options = &shrinker->options;
    options->path = path;
    options->text = script->text;
    options->node_count = script->node_count;
    options->driver = test_options_run(test, script, test_options_first_seed(test, script)).options;
    options->job_count = test->job_count;
    options->take_improvement = take_improvement;
    options->take_step = take_step;
    options->should_stop = should_stop;
    options->context = shrinker;
    return NULL;
}

/* SHRINK-5: from the bytes on the disk, and with no option but the bugs. */
static Error *run_saved(const Shrinker *shrinker, Script *script, TestRun *run)
{
    Arena *arena = shrinker->arena;
    TRY(script_read(arena, shrinker->file.path, DEFAULT_NODE_COUNT, script));
    *run = (TestRun){script,
                     {script->seed, .bugs = shrinker->test.bugs},
                     .cpu_limit = shrinker->options.run_limit};
    return test_runs_perform(arena, run, 1, 1);
}

static void append_verdict(Buffer *out, const Script *original, const Script *saved,
                           const Shrunk *shrunk)
{
    Arena *arena = out->arena;
    buffer_format(out,
                  "\nShrank %zu lines and %zu bytes to %zu lines and %zu bytes, in %" PRIu64
                  " runs and %.1f CPU seconds%s.\n",
                  split_lines(arena, original->text).count, original->text.size,
                  split_lines(arena, saved->text).count, saved->text.size, shrunk->run_count,
                  clock_cpu_seconds(), shrunk->is_complete ? "" : "; more time may do better");
    if (shrunk->other_seeds_tried == 0)
        buffer_append_text(out, "No other seed was tried, so it may fail only under its own.\n");
    else
        buffer_format(out, "It fails in the same way under %zu of %zu other seeds.\n",
                      shrunk->other_seeds_failing, shrunk->other_seeds_tried);
    buffer_format(out, "Saved and confirmed: %s\n", saved->path);
}

static ExitStatus confirm(Shrinker *shrinker, const Script *original, const Shrunk *shrunk)
{
    Arena *arena = shrinker->arena;
    Script saved;
    TestRun run;
    const Error *error = run_saved(shrinker, &saved, &run);
    if (error)
        return command_refuse(error);
    const Finding *failure = test_run_failure(&run);
    if (!failure || strcmp(signature_of(arena, failure).symptom, shrunk->signature.symptom) != 0) {
        (void)printf("Saved %s, but it did not fail in the same way when it was run again.\n",
                     saved.path);
        return STATUS_SOMETHING_FAILED;
    }
    Buffer out = {.arena = arena};
    buffer_format(&out, "%.*s\n", BYTES_ARGUMENTS(saved.text));
    report_failure(&out,
                   &(TestOptions){.program = shrinker->test.program, .bugs = shrinker->test.bugs},
                   &run, failure);
    append_verdict(&out, original, &saved, shrunk);
    (void)fputs(buffer_text(&out), stdout);
    return STATUS_ALL_HELD;
}

ExitStatus shrink_command_run(Arena *arena, const Invocation *invocation)
{
    Shrinker shrinker = {.arena = arena, .progress = progress_start()};
    Script script;
    Shrunk shrunk;
    const Error *error = read_options(&shrinker, invocation);
    if (error)
        return command_refuse_call("shrink", error);
    if (shrinker.test.wants_help) {
        (void)fputs(shrink_command_help, stdout);
        return STATUS_ALL_HELD;
    }
    error = prepare(&shrinker, &script);
    if (error)
        return command_refuse(error);

    ctrl_c_catch();
    error = shrink(arena, &shrinker.options, &shrunk);
    ctrl_c_release();
    progress_clear(&shrinker.progress);
    if (error || (error = shrinker.error) || (error = save(&shrinker, &shrunk)))
        return command_refuse(error);
    return confirm(&shrinker, &script, &shrunk);
}
