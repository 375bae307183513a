#include "cli/command.h"

#include <stdio.h>
#include <string.h>

#include "cli/conform_command.h"
#include "cli/demo_command.h"
#include "cli/explore_command.h"
#include "cli/fuzz_command.h"
#include "cli/list_command.h"
#include "cli/replay_command.h"
#include "cli/shrink_command.h"
#include "cli/start_command.h"
#include "cli/test_command.h"
#include "cli/trace_command.h"
#include "cli/vectors_command.h"
#include "harness/script/words.h"

static const char help[] =
    "Orrery is a distributed SQL engine whose whole cluster runs in one thread from one seed.\n"
    "\n"
    "Usage: orrery COMMAND [ARGUMENT...]\n"
    "\n"
    "Commands:\n"
    "  test         run test files on a simulated cluster\n"
    "  fuzz         run generated test files, and save a short one for each distinct failure\n"
    "  shrink       make a failing test file short, and independent of its seed\n"
    "  explore      try every delay and every single fault in a small test file\n"
    "  replay       run one file or seed again, and explain its failure\n"
    "  trace diff   find the first event at which two traces differ\n"
    "  trace check  hold another engine's events to the invariants\n"
    "  conform      say, clause by clause, where another SQL engine differs\n"
    "  demo         serve a simulated cluster to PostgreSQL's clients, and record what they do\n"
    "  vectors      check another engine's planner, routers and processors, through an adapter\n"
    "  start        run a real node, which PostgreSQL's clients connect to\n"
    "  list         name the events, knobs, faults, rules, planted bugs and probes\n"
    "\n"
    "Options:\n"
    "  -h, --help   show this help; after a command, show that command's\n"
    "  --version    show the version\n"
    "\n"
    "Examples:\n"
    "  orrery test testdata                      run every *.test file under testdata\n"
    "  orrery test a.test --nodes 5 --seeds 20   run one file on five nodes under twenty seeds\n"
    "  orrery fuzz --time 10s                    look for bugs for ten seconds\n"
    "  orrery test --help                        show every option of test\n";

typedef struct Command {
    const char *name;
    ExitStatus (*run)(Arena *arena, const Invocation *invocation);
    const char *help; /* NULL if the program's says it all */
} Command;

static ExitStatus show_help(Arena *arena, const Invocation *invocation);

static ExitStatus show_version(Arena *arena, const Invocation *invocation)
{
    (void)arena;
    (void)invocation;
    (void)puts("orrery " ORRERY_VERSION);
    return STATUS_ALL_HELD;
}

static const Command commands[] = {
    {"test", test_command_run, test_command_help},
    {"fuzz", fuzz_command_run, fuzz_command_help},
    {"shrink", shrink_command_run, shrink_command_help},
    {"explore", explore_command_run, explore_command_help},
    {"replay", replay_command_run, replay_command_help},
    {"trace", trace_command_run, trace_command_help},
    {"conform", conform_command_run, conform_command_help},
    {"demo", demo_command_run, demo_command_help},
    {"vectors", vectors_command_run, vectors_command_help},
    {"start", start_command_run, start_command_help},
    {"list", list_command_run, list_command_help},
    {"help", show_help, NULL},
    {"--help", show_help, NULL},
    {"-h", show_help, NULL},
    {"--version", show_version, NULL},
};

ExitStatus command_refuse(const Error *error)
{
    (void)fprintf(stderr, "orrery: %s\n", error->message);
    return STATUS_WRONG_CALL;
}

ExitStatus command_refuse_call(const char *command, const Error *error)
{
    (void)fprintf(stderr, "orrery: %s\nTry \"orrery %s --help\".\n", error->message, command);
    return STATUS_WRONG_CALL;
}

static Error *find_command(Arena *arena, const char *name, const Command **command)
{
    TextList names = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        APPEND(arena, &names, commands[i].name);
    *command = &commands[word_position(bytes_of_text(name), names)];
    if (texts_include(names, name))
        return NULL;
    return error_new(arena, SQLSTATE_SYNTAX_ERROR,
                     "unknown command \"%s\"%s\nTry \"orrery --help\".", name,
                     word_suggestion(arena, bytes_of_text(name), names));
}

static ExitStatus show_help(Arena *arena, const Invocation *invocation)
{
    const Command *topic = NULL;
    const Error *error =
        find_command(arena, invocation->arguments[invocation->argument_count > 1], &topic);
    if (error)
        return command_refuse(error);
    (void)fputs(topic->help ? topic->help : help, stdout);
    return STATUS_ALL_HELD;
}

/* CLI-1 */
static ExitStatus dispatch(Arena *arena, const Invocation *invocation)
{
    if (invocation->argument_count < 1) {
        (void)fputs(help, stderr);
        return STATUS_WRONG_CALL;
    }
    const Command *command = NULL;
    const Error *error = find_command(arena, invocation->arguments[0], &command);
    return error ? command_refuse(error) : command->run(arena, invocation);
}

ExitStatus command_run(int argument_count, char **arguments)
{
    Heap *heap = heap_create();
    Invocation invocation = {arguments[0], argument_count - 1, arguments + 1};
    Arena *arena = arena_create(heap);
    ExitStatus status = dispatch(arena, &invocation);
    arena_destroy(arena);
    heap_destroy(heap);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        (void)fputs("orrery: cannot write to standard output\n", stderr);
        return STATUS_WRONG_CALL;
    }
    return status;
}
