#include "fuzz/targets/testbed.h"

#include "fuzz/targets/target.h"
#include "harness/script/words.h"
#include "server/session/placement.h"

enum {
    BATCH_ROWS = 4, /* so that a dozen rows make several */
};

static Testbed the_testbed;

static Error *start_node(Runtime *runtime, void *argument)
{
    Testbed *testbed = argument;
    testbed->nodes[runtime_node(runtime)] =
        node_start(runtime, &(NodeOrigin){.node_count = TESTBED_NODE_COUNT, .is_founding = true});
    return NULL;
}

static void observe(void *context, const Event *event)
{
    const Testbed *testbed = context;
    if (testbed->observer)
        testbed->observer(testbed->observer_context, event);
}

static TextList paragraphs_of(Arena *arena, const char *path)
{
    TextList paragraphs = {0};
    for (Bytes rest = files_matching(arena, path).items[0]; rest.size > 0;) {
        Buffer paragraph = {.arena = arena};
        for (Bytes line; (line = take_line(&rest)).size > 0;) {
            if (!bytes_start_with(line, bytes_of_text("--")))
                buffer_format(&paragraph, "%.*s\n", BYTES_ARGUMENTS(line));
        }
        if (paragraph.size > 0)
            APPEND(arena, &paragraphs, buffer_text(&paragraph));
    }
    return paragraphs;
}

TextList testbed_queries(Arena *arena)
{
    return paragraphs_of(arena, "fuzz/targets/queries.sql");
}

static Error *spread_tables(const Visit *visit)
{
    Listing listing = {.arena = arena_create_child(visit->arena)};
    TRY(placement_list(visit->session, visit->arena, &listing));
    IndexList nodes = {0};
    for (NodeId node = 1; node <= TESTBED_NODE_COUNT; node++)
        APPEND(visit->arena, &nodes, node);
    EACH(index, listing.indexes)
        TRY(placement_scatter(visit->session, visit->arena, index, nodes, true));
    return NULL;
}

void testbed_discard(void)
{
    if (the_testbed.simulator)
        simulator_destroy(the_testbed.simulator);
    the_testbed = (Testbed){0};
}

Testbed *testbed_get(Arena *arena)
{
    Testbed *testbed = &the_testbed;
    if (testbed->simulator)
        return testbed;
    testbed->simulator = simulator_create(&(SimulatorOptions){
        .node_count = TESTBED_NODE_COUNT, .observer = observe, .observer_context = testbed});
    simulator_set_plain(testbed->simulator, true);
    simulator_set_knob(testbed->simulator, KNOB_BATCH_ROWS, BATCH_ROWS);
    for (NodeId node = 1; node <= TESTBED_NODE_COUNT; node++)
        require_success(simulator_run(testbed->simulator, arena, node, node, start_node, testbed));

    TextList schema = paragraphs_of(arena, "fuzz/targets/schema.sql");
    EACH(sql, schema)
        testbed_execute(testbed, arena, *sql);
    require_success(testbed_visit(testbed, arena, spread_tables, NULL));
    return testbed;
}

static bool is_at_rest(void *context)
{
    const Testbed *testbed = context;
    for (NodeId node = 1; node <= TESTBED_NODE_COUNT; node++) {
        require_success(simulator_stop_reason(testbed->simulator, node));
        if (node_unfinished_work(testbed->nodes[node]))
            return false;
    }
    return true;
}

void testbed_settle(Testbed *testbed, Arena *arena)
{
    Simulator *simulator = testbed->simulator;
    do {
        require_success(simulator_run_until(simulator, arena, is_at_rest, testbed, NO_DEADLINE));
        require_success(simulator_settle(simulator, arena));
    } while (!is_at_rest(testbed));

    for (NodeId node = 1; node <= TESTBED_NODE_COUNT; node++) {
        ASSERT(*heap_passing_arenas(runtime_heap(simulator_runtime(simulator, node))) == 0);
        ASSERT(simulator_temporary_file_count(simulator, node) == 0);
    }
}

typedef struct Errand {
    VisitTask *task;
    Visit visit;
} Errand;

static Error *run_errand(Runtime *runtime, void *argument)
{
    Errand *errand = argument;
    errand->visit.runtime = runtime;
    errand->visit.session = node_open_session(errand->visit.node);
    Error *error = errand->task(&errand->visit);
    session_close(errand->visit.session);
    return error;
}

Error *testbed_visit(Testbed *testbed, Arena *arena, VisitTask *task, const void *argument)
{
    Errand errand = {task, {arena, .node = testbed->nodes[TESTBED_GATEWAY], .argument = argument}};
    Error *error =
        simulator_run(testbed->simulator, arena, TESTBED_GATEWAY, 1, run_errand, &errand);
    if (simulator_has_stalled(testbed->simulator))
        require_success(error);
    testbed_settle(testbed, arena);
    return error;
}

typedef struct Order {
    const char *sql;
    StatementResult *result;
} Order;

static Error *execute(const Visit *visit)
{
    const Order *order = visit->argument;
    session_set_default_distribution(visit->session, DISTRIBUTION_ALWAYS);
    Error *error = session_execute(visit->session, visit->arena, order->sql, order->result);
    if (!error)
        return NULL;
    return error_new(visit->arena, error->sqlstate, "%s, in\n%s", error->message, order->sql);
}

StatementResult testbed_execute(Testbed *testbed, Arena *arena, const char *sql)
{
    StatementResult result;
    require_success(testbed_visit(testbed, arena, execute, &(Order){sql, &result}));
    return result;
}
