#include "cli/trace_command.h"

#include <string.h>

#include "cli/filter_options.h"
#include "cli/progress.h"
#include "cli/trace_check_command.h"
#include "harness/script/files.h"
#include "harness/script/words.h"
#include "harness/trace/difference.h"
#include "harness/trace/trace_reader.h"

const char trace_command_help[] =
    "Usage: orrery trace diff A B [OPTION...]\n"
    "       orrery trace check FILE... [OPTION...]\n"
    "\n"
    "diff shows the first event at which two traces differ. Each is a file written by --trace or\n"
    "--jsonl, or - for standard input.\n"
    "\n"
    "check holds the events of one run, of Orrery or of another engine, to the invariants. They "
    "are\n"
    "JSON Lines, as spec/trace-check.md describes them.\n"
    "\n"
    "Options of check:\n"
    "  --require LIST   fail if one of these invariants lacks the data, as in 1-8,11\n"
    "  --unfinished     the trace stops before the cluster is at rest\n"
    "\n"
    "Options of diff:\n"
    "  --by node|flow   compare each node's or each flow's own sequence, without times and ids\n"
    "  --ignore FIELD   leave a field out of the comparison\n"
    "  --node N         compare only the events of this node\n"
    "  --kind KIND      compare only events of this kind, which may have a *\n"
    "  -h, --help       show this help\n"
    "\n"
    "All but --by may be repeated, or take several values with commas between them.\n"
    "\n"
    "Exit status: 0 the same, or no violation; 1 different, or a violation; 2 wrong call,\n"
    "unreadable input, or nothing to check.\n"
    "\n"
    "Examples:\n"
    "  orrery trace check n1.jsonl n2.jsonl n3.jsonl --require 1-8,11\n"
    "\n"
    "Where does line 12 go otherwise under a seed that passes?\n"
    "  orrery replay a.test --seed 7 --line 12 --trace bad.txt\n"
    "  orrery replay a.test --seed 8 --line 12 --trace good.txt\n"
    "  orrery trace diff bad.txt good.txt --by flow\n";

static Error *load_trace(Arena *arena, const char *path, const EventFilter *filter,
                         NamedTrace *trace)
{
    bool is_standard = strcmp(path, "-") == 0;
    trace->name = is_standard ? "standard input" : path;
    Bytes text = {0};
    TRY(is_standard ? file_read_rest(arena, trace->name, stdin, &text)
                    : file_read_text(arena, path, &text));
    EventList events = {0};
    Progress progress = progress_start();
    progress_show(&progress, "reading %s", trace->name);
    Error *error = trace_read(arena, trace->name, text, &events);
    progress_clear(&progress);
    TRY(error);
    LIST(Event) admitted = {0};
    EACH(event, events) {
        if (filter_admits_event(filter, event))
            APPEND(arena, &admitted, *event);
    }
    trace->events = (EventList){.items = admitted.items, .count = admitted.count};
    return NULL;
}

typedef struct DiffOptions {
    TextList paths;
    EventFilter filter;
    TraceComparison comparison;
    bool wants_help;
} DiffOptions;

static Error *parse_diff(Arena *arena, const Invocation *invocation, DiffOptions *options)
{
    static const char *const groupings[] = {"node", "flow"};
    bool is_grouped = false;
    uint64_t grouping = 0;
    TextList ignored = {0};
    FilterOptions filter = {0};
    const Option table[] = {
        {"--by", .is_given = &is_grouped, .number = &grouping, .choices = NAMES_OF(groupings)},
        {"--ignore", .texts = &ignored},
        {"--node", .texts = &filter.nodes},
        {"--kind", .texts = &filter.kinds},
        {"--help", 'h', .is_given = &options->wants_help},
    };
    TRY(options_parse(arena, invocation, table, COUNT_OF(table), &options->paths));
    options->comparison =
        (TraceComparison){is_grouped ? SEQUENCES_OF_NODES + (Sequencing)grouping : SEQUENCE_OF_RUN,
                          split_at_commas(arena, ignored)};
    if (options->wants_help)
        return NULL;
    if (options->paths.count != 2)
        return WRONG_CALL(arena, "trace diff needs two files");
    if (!strcmp(options->paths.items[0], "-") && !strcmp(options->paths.items[1], "-"))
        return WRONG_CALL(arena, "only one of the traces can be standard input");
    return filter_options_read(arena, &filter, &options->filter);
}

static ExitStatus show_help(Arena *arena, const Invocation *invocation)
{
    (void)arena;
    (void)invocation;
    (void)fputs(trace_command_help, stdout);
    return STATUS_ALL_HELD;
}

/* TRACE-1 */
static ExitStatus run_diff(Arena *arena, const Invocation *invocation)
{
    DiffOptions options = {0};
    Error *error = parse_diff(arena, invocation, &options);
    if (error)
        return command_refuse_call("trace", error);
    if (options.wants_help)
        return show_help(arena, invocation);

    NamedTrace traces[2];
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        error = load_trace(arena, options.paths.items[i], &options.filter, &traces[i]);
        if (error)
            return command_refuse(error);
    }
    if (!trace_is_compared(traces[0], options.comparison) &&
        !trace_is_compared(traces[1], options.comparison))
        return command_refuse(
            WRONG_CALL(arena, "nothing was compared: the options leave no event of either trace"));
    const char *difference = trace_difference_by(arena, traces[0], traces[1], options.comparison);
    if (difference)
        (void)fputs(difference, stdout);
    else
        (void)printf("no difference between %zu events and %zu\n", traces[0].events.count,
                     traces[1].events.count);
    return difference ? STATUS_SOMETHING_FAILED : STATUS_ALL_HELD;
}

ExitStatus trace_command_run(Arena *arena, const Invocation *invocation)
{
    static const struct {
        const char *name;
        ExitStatus (*run)(Arena *arena, const Invocation *invocation);
    } verbs[] = {{"diff", run_diff},
                 {"check", trace_check_command_run},
                 {"--help", show_help},
                 {"-h", show_help}};

    if (invocation->argument_count < 2)
        return command_refuse_call("trace", WRONG_CALL(arena, "trace needs a verb: diff or check"));
    Invocation rest = {invocation->program, invocation->argument_count - 1,
                       invocation->arguments + 1};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (strcmp(rest.arguments[0], verbs[i].name) == 0)
            return verbs[i].run(arena, &rest);
    }
    return command_refuse_call(
        "trace", WRONG_CALL(arena, "trace knows diff and check, not \"%s\"", rest.arguments[0]));
}
