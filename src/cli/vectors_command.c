#include "cli/vectors_command.h"

#include <fnmatch.h>

#include "cli/known_files.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "cli/vectors_report.h"
#include "harness/conform/known.h"
#include "harness/script/files.h"
#include "harness/script/installed.h"
#include "harness/script/words.h"
#include "harness/trace/display.h"
#include "harness/trace/json_stream.h"
#include "harness/vectors/own_adapter.h"

const char vectors_command_help[] =
    "Usage: orrery vectors [PATH...] [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "       orrery vectors --answer [--seed S]\n"
    "\n"
    "Checks another engine's recommendation, partitions, routers and processors. PROGRAM is its\n"
    "adapter: it reads a request in JSON from each line, and writes an answer, as spec/vectors.md\n"
    "describes. With no PATH, it gets the installed vectors.\n"
    "\n"
    "Options:\n"
    "  --family NAME    only recommendation, partitions, routers or processors\n"
    "  --name PATTERN   only the vectors of this name, which may have a *\n"
    "  --strict         require Orrery's own choices too\n"
    "  --known FILE     vectors whose failure does not fail the run\n"
    "  --write-known FILE  write such a file\n"
    "  --timeout TIME   for each answer (default 10s)\n"
    "  --junit FILE     write a JUnit report\n"
    "  --json FILE      write a report in JSON\n"
    "  -v, --verbose    show every vector, and every difference in full\n"
    "  --answer         be an adapter, for Orrery's own code\n"
    "  --seed S         with --answer, choose the sizes of batches and buffers\n"
    "  -h, --help       show this help\n"
    "\n"
    "Exit status: 0 none failed, 1 one failed, 2 wrong call, unreadable input or nothing checked.\n"
    "\n"
    "Examples:\n"
    "  orrery vectors --family routers -- ./my-adapter     check your engine's routers\n"
    "  orrery vectors --strict -- orrery vectors --answer  and Orrery's own code\n";

enum {
    REPORT_JUNIT,
    REPORT_JSON,
    REPORT_COUNT,
};

typedef struct VectorOptions {
    TextList paths;
    TextList command; /* followed by NULL */
    uint64_t family;  /* FAMILY_COUNT for all */
    const char *name;
    const char *timeout;
    Nanoseconds patience;
    uint64_t seed;
    Output outputs[REPORT_COUNT];
    KnownFiles known;
    bool is_strict;
    bool is_verbose;
    bool answers;
    bool has_seed;
    bool wants_help;
} VectorOptions;

static Error *parse(Arena *arena, Invocation invocation, VectorOptions *options)
{
    int own_count = 1;
    while (own_count < invocation.argument_count &&
           strcmp(invocation.arguments[own_count], "--") != 0)
        own_count++;
    if (own_count < invocation.argument_count)
        options->command = (TextList){.items = (const char **)invocation.arguments + own_count + 1,
                                      .count = invocation.argument_count - own_count - 1};
    invocation.argument_count = own_count;
    const Option table[] = {
        {"--family", .number = &options->family, .choices = NAMES_OF(family_names)},
        {"--name", .text = &options->name},
        {"--strict", .is_given = &options->is_strict},
        {"--known", .text = &options->known.path},
        {"--write-known", .text = &options->known.next_path},
        {"--timeout", .text = &options->timeout},
        {"--junit", .text = &options->outputs[REPORT_JUNIT].path},
        {"--json", .text = &options->outputs[REPORT_JSON].path},
        {"--verbose", 'v', .is_given = &options->is_verbose},
        {"--answer", .is_given = &options->answers},
        {"--seed", .is_given = &options->has_seed, .number = &options->seed, .most = UINT64_MAX},
        {"--help", 'h', .is_given = &options->wants_help},
    };
    TRY(options_parse(arena, &invocation, table, COUNT_OF(table), &options->paths));
    if (options->wants_help)
        return NULL;
    if (options->timeout)
        TRY(option_read_timeout(arena, options->timeout, &options->patience));
    if (options->answers && (options->paths.count > 0 || options->command.count > 0))
        return WRONG_CALL(arena, "--answer reads standard input, and takes no path or program");
    if (!options->answers && options->has_seed)
        return WRONG_CALL(arena, "--seed goes with --answer");
    if (!options->answers && options->command.count == 0)
        return WRONG_CALL(arena, "vectors needs an adapter: -- PROGRAM [ARGUMENT...]");
    return NULL;
}

/* VECTOR-6 */
static ExitStatus answer_requests(Arena *arena, uint64_t seed)
{
    JsonStream stream = {.file = stdin, .line = {.arena = arena}};
    for (Arena *scratch = arena_create_child(arena);; arena_reset(scratch)) {
        json_t *request = NULL;
        const Error *error = json_stream_next(&stream, scratch, &request);
        if (error)
            return command_refuse(
                WRONG_CALL(arena, "standard input:%zu: %s", stream.line_number, error->message));
        if (!request)
            return STATUS_ALL_HELD;
        json_t *answer = own_adapter_answer(scratch, request, seed);
        (void)puts(json_text(scratch, answer));
        (void)fflush(stdout);
        json_decref(answer);
        json_decref(request);
    }
}

/* Also those that this run does not read. */
static Error *protect_vectors(Arena *arena, const Output *output)
{
    const char *extension = output->path ? strrchr(output->path, '.') : NULL;
    if (!extension || strcmp(extension, VECTOR_EXTENSION) != 0)
        return NULL;
    return WRONG_CALL(arena, "%s: %s will not write over vectors; give it a file of its own",
                      output->path, output->option);
}

static Error *load(Arena *arena, VectorOptions *options, TextList *files, TestVectorList *chosen)
{
    if (options->paths.count == 0) {
        APPEND(arena, &options->paths, NULL);
        TRY(installed_find(arena, "vectors", &LAST(options->paths)));
    }
    EACH(path, options->paths)
        TRY(files_find(arena, *path, VECTOR_EXTENSION, files));
    for (size_t i = 0; i < REPORT_COUNT; i++)
        TRY(protect_vectors(arena, &options->outputs[i]));
    TRY(protect_vectors(arena, &(Output){"--write-known", .path = options->known.next_path}));
    TestVectorList vectors = {0};
    EACH(file, *files)
        TRY(vector_file_read(arena, *file, &vectors));
    EACH(vector, vectors) {
        if ((options->family == FAMILY_COUNT || options->family == vector->family) &&
            (strcmp(options->name, vector->name) == 0 ||
             fnmatch(options->name, vector->name, 0) == 0))
            APPEND(arena, chosen, *vector);
    }
    return chosen->count > 0 ? NULL : WRONG_CALL(arena, "the paths and options leave no vector");
}

/* VECTOR-11: excuses a known failure, and gives what the next file of known ones is made from. */
static CaseResult consult_known(Arena *arena, const Map *known, Graded *graded)
{
    const TestVector *vector = graded->vector;
    const char *file = path_name(vector->path);
    const char *id = arena_format(arena, "%s/%.*s/%s", family_names[vector->family],
                                  (int)strcspn(file, "."), file, vector->name);
    CaseResult result = {text_for_report(arena, id),
                         .verdict = graded->grade == GRADE_PASS ? VERDICT_PASS : VERDICT_FAIL,
                         .reason = vector->clause, .is_against = graded->grade == GRADE_FAIL};
    result.is_known = map_get(known, bytes_of_text(result.id));
    if (result.is_known && result.is_against) {
        graded->grade = GRADE_DIFFERS;
        graded->reason = arena_format(arena, "known: %s", graded->reason);
    }
    return result;
}

static Error *examine(VectorOptions *options, Grader *grader, VectorReport *report)
{
    Arena *arena = report->arena;
    TestVectorList vectors = {0};
    TextList files = {0};
    TRY(load(arena, options, &files, &vectors));
    Map known = {.arena = arena};
    CaseResultList results = {0};
    TRY(known_files_open(arena, options->known, files, options->outputs, REPORT_COUNT, &known));
    TRY(adapter_start(&grader->adapter, arena));
    TRY(outputs_open(arena, files, options->outputs, REPORT_COUNT));
    Progress progress = progress_start();
    EACH(vector, vectors) {
        progress_show(&progress, "vector %td of %zu: %s", vector - vectors.items + 1, vectors.count,
                      vector->path);
        Graded graded;
        Error *error = grader_ask(grader, arena, vector, &graded);
        progress_clear(&progress);
        TRY(error);
        APPEND(arena, &results, consult_known(arena, &known, &graded));
        vector_report_add(report, graded);
    }
    adapter_stop(&grader->adapter, SECONDS);
    EACH(result, results) {
        if (result->is_known && result->verdict == VERDICT_PASS)
            (void)printf("known, but passes now: %s\n", result->id);
    }
    vector_report_print_summary(report);
    if (options->outputs[REPORT_JUNIT].file)
        vector_report_write_junit(report, options->outputs[REPORT_JUNIT].file);
    if (options->outputs[REPORT_JSON].file)
        vector_report_write_json(report, options->outputs[REPORT_JSON].file);
    if (vector_report_total(report, GRADE_UNSUPPORTED) == vectors.count)
        return WRONG_CALL(arena,
                          "the adapter supports none of the vectors, so nothing was checked");
    const char *path = options->known.next_path;
    return path ? file_replace(arena, path, known_text(arena, "vectors", &known, results)) : NULL;
}

ExitStatus vectors_command_run(Arena *arena, const Invocation *invocation)
{
    VectorOptions options = {.family = FAMILY_COUNT,
                             .name = "*",
                             .patience = 10 * SECONDS,
                             .outputs = {{.option = "--junit"}, {.option = "--json"}}};
    const Error *error = parse(arena, *invocation, &options);
    if (error)
        return command_refuse_call("vectors", error);
    if (options.wants_help) {
        (void)fputs(vectors_command_help, stdout);
        return STATUS_ALL_HELD;
    }
    if (options.answers)
        return answer_requests(arena, options.seed);

    Buffer repeated = {.arena = arena};
    buffer_append_text(&repeated, options.is_strict ? " --strict" : "");
    if (options.timeout)
        buffer_format(&repeated, " --timeout %s", options.timeout);
    Grader grader = {
        {(char *const *)options.command.items, options.patience, .unread = {.arena = arena}},
        .is_strict = options.is_strict};
    VectorReport report = {arena, invocation->program, options.command, buffer_text(&repeated),
                           .is_verbose = options.is_verbose};
    error = examine(&options, &grader, &report);
    adapter_stop(&grader.adapter, 0);
    const Error *closing = outputs_close(arena, options.outputs, REPORT_COUNT);
    if (error || closing)
        return command_refuse(error ? error : closing);
    return vector_report_total(&report, GRADE_FAIL) > 0 ? STATUS_SOMETHING_FAILED : STATUS_ALL_HELD;
}
