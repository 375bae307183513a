#include "harness/demo/demo.h"

#include <inttypes.h>
#include <signal.h>

#include "base/version.h"
#include "harness/demo/reception.h"
#include "harness/demo/recorder.h"
#include "harness/script/reader.h"
#include "harness/script/traffic_directives.h"
#include "host/os/listener.h"
#include "sql/catalog/object.h"

/* The events of one round of heartbeats then share a wake-up. */
#define SHORTEST_WAIT (10 * MILLISECONDS)
#define LONGEST_WAIT (60 * SECONDS)

enum {
    RANGE_BYTES = 8 * 1024 * 1024, /* as on a real node */
};

static const int signal_numbers[] = {SIGINT, SIGTERM, SIGUSR1};

static const Error shutting_down = {.sqlstate = SQLSTATE_ADMIN_SHUTDOWN,
                                    .message = "terminating connection because the demo has ended"};

typedef struct Demo Demo;

typedef struct Port {
    Demo *demo;
    NodeId node;
    Address address;
    Listener listener;
} Port;

struct Demo {
    Arena *arena;
    const DemoOptions *options;
    const Script *script;
    ClientTls tls;
    Reception *reception;
    Recorder recorder;

    uv_loop_t loop;
    uv_timer_t timer;
    uv_signal_t signals[COUNT_OF(signal_numbers)];
    TcpNetwork network;
    LIST(Port *) ports; /* by node */

    /* When the last record ended, by both clocks. */
    Nanoseconds virtual_mark;
    Nanoseconds real_mark;

    const Simulator *simulator; /* NULL until the cluster is ready */
    bool wants_heal;
    bool wants_stop;
    bool must_keep_record; /* the one that is running */
    bool has_failed;
    bool has_ended;
};

/* Ports. */

static void on_connection(void *owner, TcpConnection *connection)
{
    const Port *port = owner;
    reception_welcome(port->demo->reception, connection, port->node);
}

/* DEMO-1 */
static Error *open_next_port(Demo *demo, Arena *arena)
{
    Address address = demo->options->listen;
    size_t number = address.port > 0 ? address.port + demo->ports.count : 0;
    address.port = (uint16_t)number;
    Port *port = NEW(demo->arena, Port);
    *port = (Port){demo, (NodeId)demo->ports.count + 1, address,
                   .listener = {&demo->network, on_connection, .owner = port}};
    APPEND(demo->arena, &demo->ports, port);
    if (number > UINT16_MAX)
        return error_new(arena, SQLSTATE_IO_ERROR, "there is no port %zu for n%u", number,
                         port->node);
    return listener_open(&port->listener, arena, &port->address);
}

static void print_url(const Demo *demo, Arena *arena, const char *label, const Port *port)
{
    const DemoOptions *options = demo->options;
    Address address = port->address;
    if (address_is_wildcard(address))
        address.host = "localhost";
    (void)printf("%s: postgresql://" FIRST_NAME "%s%s@%s/" FIRST_NAME "\n", label,
                 options->shows_password ? ":" : "",
                 options->shows_password ? options->password : "", address_text(arena, address));
}

static void announce_port(const Demo *demo, Arena *arena, const Port *port)
{
    print_url(demo, arena, arena_format(arena, "n%u", port->node), port);
}

static void announce_readiness(const Demo *demo, Arena *arena)
{
    print_url(demo, arena, "ready", demo->ports.items[0]);
    EACH(port, demo->ports)
        announce_port(demo, arena, *port);
    (void)printf("seed=%" PRIu64 "; Ctrl-C stops the demo\n", demo->options->run.driver.seed);
    (void)fflush(stdout);
}

static void open_ports_of_new_nodes(Demo *demo, Arena *arena, const Cluster *cluster)
{
    while (demo->ports.count < cluster_node_count(cluster)) {
        const Error *error = open_next_port(demo, arena);
        if (error)
            (void)fprintf(stderr, "orrery: %s\n", error->message);
        else
            announce_port(demo, arena, LAST(demo->ports));
        (void)fflush(stdout);
    }
}

/* Time. */

static void mark_time(Demo *demo)
{
    demo->virtual_mark = simulator_now(demo->simulator);
    demo->real_mark = (Nanoseconds)uv_hrtime();
}

/* DEMO-7: only idle time between records follows the wall clock. */
static Nanoseconds time_due(const Demo *demo)
{
    return demo->virtual_mark + MIN((Nanoseconds)uv_hrtime() - demo->real_mark, LONGEST_WAIT);
}

static void end_wait(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

static void wait_for_clients(Demo *demo, Nanoseconds patience)
{
    patience = MIN(MAX(patience, SHORTEST_WAIT), LONGEST_WAIT);
    uv_update_time(&demo->loop);
    (void)uv_timer_start(&demo->timer, end_wait, (uint64_t)(patience / MILLISECONDS) + 1, 0);
    (void)uv_run(&demo->loop, UV_RUN_ONCE);
    (void)uv_timer_stop(&demo->timer);
}

/* Returns once there are lines to send, or the cluster has something to do. */
static void await_turn(Demo *demo, const Traffic *traffic, Buffer *lines)
{
    (void)uv_run(&demo->loop, UV_RUN_NOWAIT);
    while (!demo->wants_stop) {
        if (demo->wants_heal)
            traffic_write_step(lines, (TrafficStep){.action = TRAFFIC_HEAL});
        demo->wants_heal = false;
        reception_gather(demo->reception, traffic, lines);
        Nanoseconds patience = simulator_next_time(demo->simulator) - time_due(demo);
        if (lines->size > 0 || patience <= 0 || traffic_is_busy(traffic))
            return;
        wait_for_clients(demo, patience);
    }
}

/* Records. */

/* DEMO-19: by way of its text, so that what is saved is what runs. */
static const Record *read_record(const Demo *demo, Arena *arena, Bytes text)
{
    Script script;
    const Error *error = script_parse(arena, demo->script->path, text, MOST_NODES, &script);
    ASSERT(!error && script.records.count == 1);
    script.records.items[0].line += demo->recorder.line_count;
    return script.records.items;
}

static const Record *next_record(void *context, Arena *arena, const Driver *driver)
{
    Demo *demo = context;
    if (demo->has_ended)
        return NULL;
    if (!demo->simulator) {
        demo->simulator = driver->simulator;
        announce_readiness(demo, arena);
        mark_time(demo);
    }
    open_ports_of_new_nodes(demo, arena, driver->cluster);

    Buffer lines = {.arena = arena};
    await_turn(demo, driver->traffic, &lines);
    demo->has_ended = demo->wants_stop;
    demo->must_keep_record = lines.size > 0 || demo->has_ended;

    Buffer text = {.arena = arena};
    Nanoseconds time = traffic_is_busy(driver->traffic) ? demo->virtual_mark : time_due(demo);
    traffic_write_record(&text, time, buffer_bytes(&lines));
    recorder_propose(&demo->recorder, buffer_bytes(&text));
    return read_record(demo, arena, buffer_bytes(&text));
}

/* A broken invariant fails every record from then on, and the first is enough. */
static void conclude_record(void *context, Arena *arena, const Outcome *outcome)
{
    Demo *demo = context;
    if (demo->must_keep_record || outcome->output.size > 0 ||
        (outcome->error && !demo->has_failed) || simulator_has_stalled(demo->simulator))
        recorder_confirm(&demo->recorder, arena, outcome->output);
    demo->has_failed |= outcome->error != NULL;
    if (demo->has_ended)
        reception_close(demo->reception, &shutting_down);
    mark_time(demo);
}

/* DEMO-5 */
static size_t knob_setting(const DriverOptions *options, Knob knob)
{
    if (options->knobs[knob] > 0)
        return options->knobs[knob];
    return knob == KNOB_RANGE_BYTES ? RANGE_BYTES : knob_definition(knob)->default_value;
}

static Bytes first_text(Arena *arena, const DemoOptions *options, const char *stand_in)
{
    const DriverOptions *driver = &options->run.driver;
    Buffer text = {.arena = arena};
    buffer_format(&text, "# Recorded by the demo of orrery %s, %s\n", ORRERY_VERSION,
                  UNKNOWN_TRACE);
    EACH(bug, driver->bugs)
        buffer_format(&text, "# To repeat it, add --bug %s\n", *bug);
    buffer_format(&text, "cluster nodes=%u spares=%u seed=%" PRIu64 " faults=%s schedule=%s knobs=",
                  options->node_count, options->spare_count, driver->seed,
                  fault_level_names().items[driver->faults],
                  schedule_names().items[driver->schedule]);
    for (Knob knob = 0; knob < KNOB_COUNT; knob++)
        buffer_format(&text, "%s%s=%zu", knob == 0 ? "(" : ", ", knob_definition(knob)->name,
                      knob_setting(driver, knob));
    buffer_format(&text,
                  ")\n\nonlyif orrery\nstatement ok\nALTER ROLE " FIRST_NAME " PASSWORD '%s'\n",
                  stand_in);
    return buffer_bytes(&text);
}

/* Beginning and end. */

static void on_signal(uv_signal_t *handle, int number)
{
    Demo *demo = handle->data;
    demo->wants_heal |= number == SIGUSR1;
    demo->wants_stop |= number != SIGUSR1;
}

static void start_loop(Demo *demo)
{
    int status = uv_loop_init(&demo->loop);
    ASSERT(status == 0);
    (void)uv_timer_init(&demo->loop, &demo->timer);
    for (size_t i = 0; i < COUNT_OF(signal_numbers); i++) {
        (void)uv_signal_init(&demo->loop, &demo->signals[i]);
        demo->signals[i].data = demo;
        if (signal_numbers[i] == SIGUSR1)
            (void)uv_signal_start(&demo->signals[i], on_signal, SIGUSR1);
        else /* DEMO-10: the next one kills the process, even in the middle of a record */
            (void)uv_signal_start_oneshot(&demo->signals[i], on_signal, signal_numbers[i]);
    }
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    demo->network.loop = &demo->loop;
    demo->network.heap = heap_create();
}

static void stop_loop(Demo *demo)
{
    reception_close(demo->reception, &shutting_down);
    EACH(port, demo->ports)
        listener_close(&(*port)->listener);
    tcp_abort_all(&demo->network);
    uv_close((uv_handle_t *)&demo->timer, NULL);
    for (size_t i = 0; i < COUNT_OF(signal_numbers); i++)
        uv_close((uv_handle_t *)&demo->signals[i], NULL);
    while (uv_run(&demo->loop, UV_RUN_DEFAULT) != 0)
        continue;
    (void)uv_loop_close(&demo->loop);
    heap_destroy(demo->network.heap);
}

static Error *serve(Demo *demo, const char *stand_in, DemoResult *result)
{
    Arena *arena = demo->arena;
    const DemoOptions *options = demo->options;
    const char *path = options->record_path;
    Bytes text = first_text(arena, options, stand_in);
    TRY(script_parse(arena, path ? path : "demo", text, options->node_count, &result->script));
    while (demo->ports.count < options->node_count)
        TRY(open_next_port(demo, arena));
    demo->tls =
        options->tls.context ? options->tls : client_tls_improvise(arena, options->listen.host);
    TRY(recorder_open(&demo->recorder, arena, path, text));

    RecordFeed feed = {next_record, conclude_record, demo};
    RunOptions run = options->run;
    run.feed = &feed;
    run.driver.listener = reception_listener(demo->reception);
    memset(run.driver.knobs, 0, sizeof run.driver.knobs); /* the file has them */
    script_run(arena, &result->script, &run, &result->tally);
    recorder_close(&demo->recorder, arena, result->tally.trace_hash);
    result->is_recording_cut_short = demo->recorder.is_cut_short;
    return NULL;
}

Error *demo_run(Arena *arena, const DemoOptions *options, DemoResult *result)
{
    Vault *vault = vault_create(arena);
    Demo *demo = NEW(arena, Demo);
    demo->arena = arena;
    demo->options = options;
    demo->script = &result->script;
    demo->reception = reception_create(arena, vault, &demo->tls);
    start_loop(demo);
    Error *error = serve(demo, vault_deposit(vault, options->password), result);
    stop_loop(demo);
    return error;
}
