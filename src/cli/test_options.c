#include "cli/test_options.h"

#include <getopt.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>

#include "harness/script/words.h"
#include "harness/script/workers.h"

#define WRONG_CALL(arena, ...) error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, __VA_ARGS__)

enum {
    DEFAULT_SEED = 1,
    MOST_SEEDS = 1000 * 1000 * 1000,
    FEWEST_SEEDS_TO_REWRITE = 8,
};

typedef enum Option {
    OPTION_PATH = 1, /* what getopt returns for an argument that is no option */
    OPTION_LACKS_VALUE = ':',
    OPTION_HELP = 'h',
    OPTION_JOBS = 'j',
    OPTION_VERBOSE = 'v',
    OPTION_NODES = 256,
    OPTION_SEED,
    OPTION_SEEDS,
    OPTION_FAULTS,
    OPTION_REWRITE,
    OPTION_JUNIT,
    OPTION_TRACE,
} Option;

static const char short_options[] = "-:hj:v";

static const struct option long_options[] = {
    {"nodes", required_argument, NULL, OPTION_NODES},
    {"seed", required_argument, NULL, OPTION_SEED},
    {"seeds", required_argument, NULL, OPTION_SEEDS},
    {"faults", required_argument, NULL, OPTION_FAULTS},
    {"jobs", required_argument, NULL, OPTION_JOBS},
    {"rewrite", no_argument, NULL, OPTION_REWRITE},
    {"junit", required_argument, NULL, OPTION_JUNIT},
    {"trace", required_argument, NULL, OPTION_TRACE},
    {"verbose", no_argument, NULL, OPTION_VERBOSE},
    {"help", no_argument, NULL, OPTION_HELP},
    {0},
};

static const char *const fault_level_names[] = {
    [FAULTS_NONE] = "none",
    [FAULTS_LIGHT] = "light",
    [FAULTS_HEAVY] = "heavy",
};

static Error *read_number(Arena *arena, const char *option, uint64_t least, uint64_t most,
                          uint64_t *number)
{
    if (word_to_number(bytes_of_text(optarg), number) && *number >= least && *number <= most)
        return NULL;
    return WRONG_CALL(arena, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                      option, least, most, optarg);
}

static Error *read_fault_level(Arena *arena, FaultLevel *level)
{
    size_t position = word_position(bytes_of_text(optarg), NAMES_OF(fault_level_names));
    if (position == COUNT_OF(fault_level_names))
        return WRONG_CALL(arena, "--faults takes none, light or heavy, not \"%s\"", optarg);
    *level = (FaultLevel)position;
    return NULL;
}

static Error *unknown_option(Arena *arena, const char *argument)
{
    Bytes name = {(const uint8_t *)argument, strcspn(argument, "=")};
    TextList names = {0};
    for (const struct option *option = long_options; option->name; option++)
        APPEND(arena, &names, arena_format(arena, "--%s", option->name));
    if (word_position(name, names) < names.count)
        return WRONG_CALL(arena, "%.*s takes no value", BYTES_ARGUMENTS(name));
    return WRONG_CALL(arena, "unknown option \"%.*s\"%s", BYTES_ARGUMENTS(name),
                      word_suggestion(arena, name, names));
}

/* `argument` is the one that getopt was looking at, and optarg its value. */
static Error *apply_option(Arena *arena, Option option, const char *argument, TestOptions *options)
{
    switch (option) {
    case OPTION_PATH:
        APPEND(arena, &options->paths, optarg);
        return NULL;
    case OPTION_NODES:
        return read_number(arena, "--nodes", 1, MOST_NODES, &options->node_count);
    case OPTION_SEED:
        return read_number(arena, "--seed", 0, UINT64_MAX, &options->first_seed);
    case OPTION_SEEDS:
        return read_number(arena, "--seeds", 1, MOST_SEEDS, &options->seed_count);
    case OPTION_JOBS:
        return read_number(arena, "--jobs", 1, MOST_WORKERS, &options->job_count);
    case OPTION_FAULTS:
        return read_fault_level(arena, &options->faults);
    case OPTION_JUNIT:
        options->junit_path = optarg;
        return NULL;
    case OPTION_TRACE:
        options->trace_path = optarg;
        return NULL;
    case OPTION_REWRITE:
        options->rewrites = true;
        return NULL;
    case OPTION_VERBOSE:
        options->is_verbose = true;
        return NULL;
    case OPTION_HELP:
        options->wants_help = true;
        return NULL;
    case OPTION_LACKS_VALUE:
        return WRONG_CALL(arena, "%s needs a value", argument);
    }
    return unknown_option(arena, argument);
}

static uint64_t usable_cores(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return (uint64_t)MIN(CPU_COUNT(&cores), MOST_WORKERS);
}

static Error *read_arguments(Arena *arena, const Invocation *invocation, TestOptions *options)
{
    char **arguments = invocation->arguments;
    for (;;) {
        const char *argument = arguments[optind];
        int option =
            getopt_long(invocation->argument_count, arguments, short_options, long_options, NULL);
        if (option < 0)
            break;
        TRY(apply_option(arena, (Option)option, argument, options));
    }
    for (int i = optind; i < invocation->argument_count; i++)
        APPEND(arena, &options->paths, arguments[i]);
    return NULL;
}

Error *test_options_parse(Arena *arena, const Invocation *invocation, TestOptions *options)
{
    *options = (TestOptions){.program = invocation->program,
                             .node_count = DEFAULT_NODE_COUNT,
                             .first_seed = DEFAULT_SEED,
                             .seed_count = 1,
                             .job_count = usable_cores()};
    TRY(read_arguments(arena, invocation, options));
    if (options->paths.count == 0 && !options->wants_help)
        return WRONG_CALL(arena, "test needs a file or a directory to run");
    if (options->rewrites) /* TEST-35 */
        options->seed_count = MAX(options->seed_count, FEWEST_SEEDS_TO_REWRITE);
    return NULL;
}

static void append_shell_word(Buffer *command, const char *word)
{
    static const char plain[] = DIGITS CAPITALS "abcdefghijklmnopqrstuvwxyz_-+.,/:@";
    bool needs_quotes = word[strspn(word, plain)] != 0;
    buffer_append_text(command, needs_quotes ? "'" : "");
    for (const char *next = word; *next; next++) {
        if (*next == '\'')
            buffer_append_text(command, "'\\''");
        else
            buffer_append_byte(command, (uint8_t)*next);
    }
    buffer_append_text(command, needs_quotes ? "'" : "");
}

/* CLI-5 */
const char *test_options_repeat(Arena *arena, const TestOptions *options, const Script *script,
                                uint64_t seed)
{
    Buffer command = {.arena = arena};
    append_shell_word(&command, options->program);
    buffer_append_text(&command, script->path[0] == '-' ? " test ./" : " test ");
    append_shell_word(&command, script->path);
    buffer_format(&command, " --nodes %u --seed %" PRIu64, script->node_count, seed);
    if (options->faults != FAULTS_NONE)
        buffer_format(&command, " --faults %s", fault_level_names[options->faults]);
    return buffer_text(&command);
}
