#include "cli/explore_command.h"

#include <inttypes.h>
#include <string.h>

#include "cli/ctrl_c.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "fuzz/campaign/saved_file.h"
#include "fuzz/explore/explore.h"
#include "harness/script/clock.h"
#include "harness/script/reader.h"
#include "harness/script/signature.h"
#include "harness/script/table.h"
#include "harness/script/words.h"

#define RUN_LIMIT (20 * SECONDS)

const char explore_command_help[] =
    "Usage: orrery explore FILE [OPTION...]\n"
    "\n"
    "Runs a small test file once for every event at which a fiber or a message could be late,\n"
    "and for every single fault that could strike there. Says what it covered, and saves a file\n"
    "for each distinct failure.\n"
    "\n"
    "Options:\n"
    "  --bound N      the most deviations in one run, of which one may be a fault (default 1)\n"
    "  --line N       explore only the record on that line; may be repeated\n"
    "  --delays-only  try no faults\n"
    "  --time 60s     when to give up (default 60s)\n"
    "  --out DIR      where to save files (default explore-failures)\n"
    "  -j, --jobs J   runs at a time (default: one for each core)\n"
    "  -h, --help     show this help\n"
    "\n"
    "It also takes --seed, --nodes, --faults, --schedule, --knob, --bug, --model, --placement and\n"
    "--oracles, as \"orrery test\" does.\n"
    "\n"
    "Exit status: 0 all that ran held, 1 something failed, 2 wrong call or unreadable input.\n"
    "\n"
    "Examples:\n"
    "  orrery explore a.test                                    every delay and every fault\n"
    "  orrery explore a.test --line 12 --bound 2 --delays-only  every pair of delays in one "
    "query\n";

typedef struct Exploration {
    Arena *arena;
    TestOptions test_options;
    Script script;
    const char *directory;
    Nanoseconds deadline;
    Progress progress;
    TextList signatures; /* that are saved */
    Error *error;        /* of saving */
} Exploration;

static bool should_stop(void *context, const Coverage *coverage)
{
    Exploration *exploration = context;
    DeviationCounts total = coverage_total(coverage);
    progress_show(&exploration->progress, "depth %zu: %" PRIu64 " runs, %" PRIu64 " failed",
                  coverage->exhausted_bound + 1, total.tried, total.failed);
    return ctrl_c_was_pressed() || exploration->error || clock_real_time() >= exploration->deadline;
}

/* EXPLORE-5 */
static void take_failure(void *context, const TestRun *run, const Finding *failure)
{
    Exploration *exploration = context;
    Arena *arena = exploration->arena;
    const char *signature = signature_text(arena, signature_of(arena, failure));
    if (texts_include(exploration->signatures, signature))
        return;
    APPEND(arena, &exploration->signatures, signature);

    SavedFile file = {.directory = exploration->directory};
    Error *error = saved_file_write(arena, &file, signature, run->script->text);
    exploration->error = exploration->error ? exploration->error : error;

    Script saved = *run->script;
    saved.path = error ? saved.path : file.path;
    Buffer out = {.arena = arena};
    report_failure_with(
        &out, &saved, failure,
        test_options_repeat(arena, &exploration->test_options, &saved, run->options.seed));
    progress_clear(&exploration->progress);
    terminal_print(buffer_bytes(&out));
}

static void add_row(Arena *arena, TextTable *table, const char *name, DeviationCounts counts,
                    const char *scope)
{
    const uint64_t numbers[] = {counts.tried, counts.idle, counts.astray, counts.failed};
    BytesList row = {0};
    APPEND(arena, &row, bytes_of_text(name));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        APPEND(arena, &row, bytes_of_text(arena_format(arena, "%" PRIu64, numbers[i])));
    APPEND(arena, &row, bytes_of_text(scope));
    APPEND(arena, table, row);
}

static void print_counts(Arena *arena, const Coverage *coverage)
{
    TextTable table = {0};
    APPEND(arena, &table,
           split_words(arena, bytes_of_text("deviation runs idle astray failed at")));
    for (DeviationKind kind = 0; kind < DEVIATION_KIND_COUNT; kind++) {
        if (coverage->by_kind[kind].listed > 0)
            add_row(arena, &table, deviation_kind_name(kind), coverage->by_kind[kind],
                    deviation_kind_scope(kind));
    }
    add_row(arena, &table, "all", coverage_total(coverage), "");
    BytesList lines = text_table_align(arena, table, (TextTable){0});
    EACH(line, lines)
        (void)printf("%.*s\n", BYTES_ARGUMENTS(without_trailing_blanks(*line)));
}

/* EXPLORE-6 */
static void print_coverage(Arena *arena, const ExploreOptions *options, const Coverage *coverage)
{
    if (coverage->fails_as_it_is) {
        (void)puts("The file fails as it is, so nothing was explored.");
        return;
    }
    print_counts(arena, coverage);
    (void)printf("seed=%" PRIu64 " nodes=%u records=%" PRIu64 " events=%" PRIu64 "\n",
                 options->run.options.seed, options->run.script->node_count, coverage->records,
                 coverage->events);
    if (coverage->exhausted_bound > 0)
        (void)printf("Exhausted: every run with up to %zu deviation%s.\n",
                     coverage->exhausted_bound, plural(coverage->exhausted_bound));
    if (coverage->exhausted_bound < options->bound)
        (void)printf("NOT exhausted: stopped among the runs with %zu. Give it more --time, or "
                     "choose a record with --line.\n",
                     coverage->exhausted_bound + 1);
}

static Error *read_lines(Arena *arena, TextList texts, ExploreOptions *options)
{
    uint64_t *lines = NEW_ARRAY(arena, uint64_t, texts.count);
    for (size_t i = 0; i < texts.count; i++) {
        if (!word_to_number(bytes_of_text(texts.items[i]), &lines[i]))
            return WRONG_CALL(arena, "--line takes a line's number, not \"%s\"", texts.items[i]);
    }
    options->lines = lines;
    options->line_count = texts.count;
    return NULL;
}

static Error *read_arguments(Exploration *exploration, const Invocation *invocation,
                             ExploreOptions *options)
{
    Arena *arena = exploration->arena;
    TestOptions *test_options = &exploration->test_options;
    uint64_t bound = 1;
    uint64_t job_count = usable_cores();
    bool has_only_delays = false;
    TextList lines = {0};
    const char *time = "60s";
    const Option table[] = {
        {"--bound", .number = &bound, 1, MOST_DEVIATIONS},
        {"--line", .texts = &lines},
        {"--delays-only", .is_given = &has_only_delays},
        {"--time", .text = &time},
        {"--out", .text = &exploration->directory},
        {"--jobs", 'j', .number = &job_count, 1, MOST_WORKERS},
    };
    TRY(test_options_parse_run(arena, invocation, table, COUNT_OF(table), test_options));
    if (test_options->wants_help)
        return NULL;
    if (test_options->paths.count != 1)
        return WRONG_CALL(arena, "explore takes one test file");
    if (test_options->trace_path)
        return WRONG_CALL(arena, "explore writes no trace; replay a file that it has saved");
    if (!*exploration->directory)
        return WRONG_CALL(arena, "--out needs the name of a directory");

    *options = (ExploreOptions){.bound = bound,
                                .has_faults = !has_only_delays,
                                .job_count = job_count,
                                .take_failure = take_failure,
                                .should_stop = should_stop,
                                .context = exploration};
    TRY(option_read_duration(arena, "--time", time, &exploration->deadline));
    exploration->deadline += clock_real_time();
    return read_lines(arena, lines, options);
}

static Error *run_exploration(Exploration *exploration, ExploreOptions *options)
{
    Arena *arena = exploration->arena;
    const TestOptions *test_options = &exploration->test_options;
    Script *script = &exploration->script;
    TRY(script_read(arena, test_options->paths.items[0], (uint32_t)test_options->node_count,
                    script));
    options->run =
        test_options_run(test_options, script, test_options_first_seed(test_options, script));
    options->run.cpu_limit = RUN_LIMIT;

    ctrl_c_catch();
    Coverage coverage;
    Error *error = explore_file(arena, options, &coverage);
    progress_clear(&exploration->progress);
    TRY(error);
    print_coverage(arena, options, &coverage);
    return exploration->error;
}

ExitStatus explore_command_run(Arena *arena, const Invocation *invocation)
{
    Exploration exploration = {arena, .directory = "explore-failures",
                               .progress = progress_start()};
    ExploreOptions options = {0};
    Error *error = read_arguments(&exploration, invocation, &options);
    if (error)
        return command_refuse_call("explore", error);
    if (exploration.test_options.wants_help) {
        (void)fputs(explore_command_help, stdout);
        return STATUS_ALL_HELD;
    }
    error = run_exploration(&exploration, &options);
    if (error)
        return command_refuse(error);
    return exploration.signatures.count > 0 ? STATUS_SOMETHING_FAILED : STATUS_ALL_HELD;
}
