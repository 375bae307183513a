#include "cli/trace_check_command.h"

#include <inttypes.h>

#include "cli/filter_options.h"
#include "cli/progress.h"
#include "cli/trace_command.h"
#include "harness/oracle/invariant_parts.h"
#include "harness/oracle/trace_check.h"
#include "harness/script/files.h"
#include "harness/script/words.h"

typedef struct CheckOptions {
    TextList paths;
    bool is_required[LAST_INVARIANT + 1];
    bool is_unfinished;
    bool wants_help;
} CheckOptions;

/* `item` is a number, or two with a dash between them. */
static Error *read_required(Arena *arena, const char *item, CheckOptions *options)
{
    Bytes rest = bytes_of_text(item);
    uint64_t first = 0;
    bool is_sound = word_to_number(take_until(&rest, '-'), &first);
    uint64_t last = first;
    is_sound &= !strchr(item, '-') || word_to_number(rest, &last);
    bool names_any = false;
    for (Part part = 0; is_sound && last <= LAST_INVARIANT && part < PART_COUNT; part++) {
        uint64_t invariant = part_definitions[part].invariant;
        if (first <= invariant && invariant <= last)
            names_any = options->is_required[invariant] = true;
    }
    return names_any
               ? NULL
               : WRONG_CALL(arena, "--require takes invariants, as in 1-8,11, not \"%s\"", item);
}

static Error *parse(Arena *arena, const Invocation *invocation, CheckOptions *options)
{
    TextList required = {0};
    const Option table[] = {
        {"--require", .texts = &required},
        {"--unfinished", .is_given = &options->is_unfinished},
        {"--help", 'h', .is_given = &options->wants_help},
    };
    TRY(options_parse(arena, invocation, table, COUNT_OF(table), &options->paths));
    required = split_at_commas(arena, required);
    EACH(item, required)
        TRY(read_required(arena, *item, options));
    if (options->paths.count == 0 && !options->wants_help)
        return WRONG_CALL(arena, "trace check needs a file");
    return NULL;
}

static Error *read_file(ForeignTrace *trace, const char *name, FILE *file)
{
    Arena *arena = trace->arena;
    Progress progress = progress_start();
    FILE *stream =
        progress_stream(&progress, arena, file, "r", arena_format(arena, "reading %s", name));
    Error *error = foreign_trace_read(trace, name, stream);
    (void)fclose(stream);
    return error;
}

static Error *load(ForeignTrace *trace, TextList paths)
{
    EACH(path, paths) {
        if (strcmp(*path, "-") == 0) {
            TRY(read_file(trace, "standard input", stdin));
            continue;
        }
        FILE *file = fopen(*path, "re");
        if (!file)
            return file_error(trace->arena, *path, "read");
        Error *error = read_file(trace, *path, file);
        (void)fclose(file);
        TRY(error);
    }
    return foreign_trace_finish(trace);
}

/* TRACE-4 */
static void print_verdict(const InvariantVerdict *verdict, bool is_required)
{
    (void)printf("INVARIANT-%-3d ", verdict->invariant);
    if (verdict->violation) {
        (void)printf("violated at %s\n", verdict->violation);
        return;
    }
    if (verdict->event_count == 0)
        (void)fputs(is_required ? "is required, and lacks the data" : "lacks the data", stdout);
    else
        (void)printf("held on %" PRIu64 " event%s%s", verdict->event_count,
                     plural(verdict->event_count),
                     verdict->lacks.count > 0 ? ", and a part of it lacks the data" : "");
    EACH(lack, verdict->lacks)
        (void)printf("%s %s", lack == verdict->lacks.items ? ":" : ";", *lack);
    (void)putchar('\n');
}

static ExitStatus report(const ForeignTrace *trace, const CheckOptions *options)
{
    Progress progress = progress_start();
    progress_show(&progress, "checking %zu events", trace->known_count);
    InvariantVerdictList verdicts = trace_check(trace, !options->is_unfinished);
    progress_clear(&progress);
    const InvariantVerdict *first = NULL;
    size_t passed = 0;
    size_t failed = 0;
    EACH(verdict, verdicts) {
        bool is_required = options->is_required[verdict->invariant];
        print_verdict(verdict, is_required);
        passed += !verdict->violation && verdict->event_count > 0;
        failed += verdict->violation || (verdict->event_count == 0 && is_required);
        if (verdict->violation && (!first || verdict->violation_order < first->violation_order))
            first = verdict;
    }
    if (first && first->is_violated_at_rest)
        (void)puts("If the trace stops before the cluster is at rest, say --unfinished.");
    else if (first && failed > 1)
        (void)printf("INVARIANT-%d is violated first, and others may follow from that.\n",
                     first->invariant);
    (void)printf("%zu events on %zu nodes, and %zu of other kinds\n", trace->known_count,
                 trace->nodes.entries.count, trace->read_count - trace->known_count);
    (void)printf("%zu passed, %zu failed, %zu skipped\n", passed, failed,
                 verdicts.count - passed - failed);
    (void)fflush(stdout);
    if (passed == 0 && !first)
        return command_refuse(WRONG_CALL(trace->arena, "the trace lets no invariant be checked"));
    return failed > 0 ? STATUS_SOMETHING_FAILED : STATUS_ALL_HELD;
}

ExitStatus trace_check_command_run(Arena *arena, const Invocation *invocation)
{
    CheckOptions options = {0};
    const Error *error = parse(arena, invocation, &options);
    if (error)
        return command_refuse_call("trace", error);
    if (options.wants_help) {
        (void)fputs(trace_command_help, stdout);
        return STATUS_ALL_HELD;
    }
    ForeignTrace *trace = foreign_trace_create(arena);
    error = load(trace, options.paths);
    return error ? command_refuse(error) : report(trace, &options);
}
