#include "cli/demo_command.h"

#include "cli/report.h"
#include "cli/start_options.h"
#include "harness/demo/demo.h"
#include "host/os/secrets.h"

#define DEFAULT_DEMO_LISTEN "127.0.0.1:25432"

const char demo_command_help[] =
    "Usage: orrery demo [OPTION...]\n"
    "\n"
    "Serves a simulated cluster to psql or any other PostgreSQL client, and prints a URL for each\n"
    "node. Its data is gone when it stops. The password is " PASSWORD_VARIABLE ", or else is\n"
    "generated and shown in the URLs.\n"
    "\n"
    "Options:\n"
    "  --nodes N            nodes in the cluster (default 3)\n"
    "  --spares N           nodes that orrery_add_node() may add (default 3)\n"
    "  --listen HOST:PORT   for node 1 (default " DEFAULT_DEMO_LISTEN "); the others take the\n"
    "                       next ports, and port 0 picks a free one for each\n"
    "  --record FILE        save what the clients do as a new test file, without passwords\n"
    "  --seed S, --faults LEVEL, --bug ID, --knob NAME=N, --schedule KIND\n"
    "                       as for \"orrery test\"\n"
    "  --tls-cert FILE      the certificate that clients see (default: a self-signed one)\n"
    "  --tls-key FILE       its key\n"
    "  -h, --help           show this help\n"
    "\n"
    "In SQL, for a superuser:\n"
    "  orrery_crash(2)  orrery_restart(2)  orrery_partition(ARRAY[1, 2], '10s')  orrery_heal()\n"
    "  orrery_add_node()\n"
    "A cluster that has lost its majority runs no SQL. SIGUSR1 heals it.\n"
    "\n"
    "Exit status: 0 all held, 1 the cluster broke a rule, 2 it could not start or record.\n"
    "\n"
    "Examples:\n"
    "  orrery demo --nodes 5 --faults light   try an application under seeded faults\n"
    "  orrery demo --record app.test          then \"orrery replay app.test\" repeats the run\n";

enum {
    DEFAULT_SPARE_COUNT = 3,
    PASSWORD_BYTES = 16,
    MOST_FAILURES_SHOWN = 10,
};

typedef struct Showing {
    Arena *arena;
    TestOptions test;
    DemoOptions demo;
    DemoResult result;
    TestRun run;
    Bytes last_details;
    size_t shown_count;
} Showing;

static void show_finding(void *context, const Finding *finding)
{
    Showing *showing = context;
    if (showing->shown_count == MOST_FAILURES_SHOWN ||
        bytes_equal(finding->judgement.details, showing->last_details))
        return;
    showing->shown_count++;
    showing->last_details = bytes_copy(showing->arena, finding->judgement.details);

    Buffer out = {.arena = showing->arena};
    if (showing->demo.record_path)
        report_failure(&out, &showing->test, &showing->run, finding);
    else
        report_failure_with(&out, showing->run.script, finding, "only with --record");
    (void)fwrite(out.data, 1, out.size, stdout);
    (void)fflush(stdout);
}

static Error *settle_secrets(Showing *showing, const char *certificate, const char *key)
{
    Arena *arena = showing->arena;
    DemoOptions *demo = &showing->demo;
    TRY(start_options_read_password(arena, &demo->password));
    demo->shows_password = !demo->password;
    if (!demo->password)
        demo->password = secret_text(arena, PASSWORD_BYTES);
    return start_options_read_certificate(arena, certificate, key, &demo->tls);
}

static Error *read_options(Showing *showing, const Invocation *invocation)
{
    Arena *arena = showing->arena;
    TestOptions *test = &showing->test;
    DemoOptions *demo = &showing->demo;
    const char *listen = DEFAULT_DEMO_LISTEN;
    const char *certificate = NULL;
    const char *key = NULL;
    uint64_t spare_count = DEFAULT_SPARE_COUNT;
    const Option table[] = {
        {"--spares", .number = &spare_count, 0, MOST_NODES - 1},
        {"--listen", .text = &listen},
        {"--record", .text = &demo->record_path},
        {"--tls-cert", .text = &certificate},
        {"--tls-key", .text = &key},
    };
    TRY(test_options_parse_run(arena, invocation, table, COUNT_OF(table), test));
    if (test->wants_help)
        return NULL;
    if (test->paths.count > 0)
        return WRONG_CALL(arena, "demo takes only options, not \"%s\"", test->paths.items[0]);
    if (test->oracles || test->trace_path)
        return WRONG_CALL(arena, "demo takes no --model, --placement, --oracles or --trace");
    const Error *error = address_parse(arena, listen, &demo->listen);
    if (error)
        return WRONG_CALL(arena, "--listen: %s", error->message);

    demo->node_count = (uint32_t)test->node_count;
    demo->spare_count = (uint32_t)MIN(spare_count, MOST_NODES - test->node_count);
    showing->run = test_options_run(test, &showing->result.script, test->first_seed);
    demo->run = (RunOptions){showing->run.options, .sink = show_finding, .sink_context = showing};
    memset(test->knobs, 0, sizeof test->knobs); /* the file has them, so a repeat must not */
    return settle_secrets(showing, certificate, key);
}

ExitStatus demo_command_run(Arena *arena, const Invocation *invocation)
{
    Showing showing = {.arena = arena};
    const Error *error = read_options(&showing, invocation);
    if (error)
        return command_refuse_call("demo", error);
    if (showing.test.wants_help) {
        (void)fputs(demo_command_help, stdout);
        return STATUS_ALL_HELD;
    }
    error = demo_run(arena, &showing.demo, &showing.result);
    if (error)
        return command_refuse(error);

    Buffer out = {.arena = arena};
    showing.run.tally = showing.result.tally;
    report_run_line(&out, &showing.run);
    (void)fwrite(out.data, 1, out.size, stdout);
    if (showing.result.is_recording_cut_short)
        return STATUS_WRONG_CALL;
    return showing.run.tally.failed > 0 ? STATUS_SOMETHING_FAILED : STATUS_ALL_HELD;
}
