#include "harness/script/oversight.h"

#include <inttypes.h>

#include "harness/script/driver.h"
#include "harness/script/fault_directives.h"
#include "server/session/overseer.h"

#define BOOT_PATIENCE (30 * SECONDS)
#define PAUSE_BETWEEN_LOOKS (5 * MILLISECONDS)

struct Oversight {
    Driver *driver;
    Overseer overseer;
    LIST(Injection *) injections;
    uint32_t spares_used;
    uint64_t call_count;
};

static Error *read_node_set(const Driver *driver, Arena *arena, ClusterOrder order, NodeSet *nodes)
{
    uint32_t node_count = cluster_node_count(driver->cluster);
    EACH(node, order.nodes) {
        if (*node < 1 || *node > node_count)
            return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "there is no node %" PRId64 " among nodes 1 to %u", *node, node_count);
        *nodes |= ONLY_NODE(*node);
    }
    return NULL;
}

static bool is_booting(const Driver *driver, NodeSet nodes)
{
    for (NodeId node = 1; node <= cluster_node_count(driver->cluster); node++) {
        if ((nodes & ONLY_NODE(node)) &&
            simulator_node_state(driver->simulator, node) == NODE_BOOTING)
            return true;
    }
    return false;
}

static Error *await_boots(const Driver *driver, Arena *arena, NodeSet nodes)
{
    Nanoseconds deadline = simulator_now(driver->simulator) + BOOT_PATIENCE;
    while (is_booting(driver, nodes) && simulator_now(driver->simulator) < deadline) {
        fiber_sleep_interruptibly(runtime_current(), PAUSE_BETWEEN_LOOKS);
        TRY(fiber_check_interruption(runtime_current(), arena));
    }
    return NULL;
}

static Error *add_node(Oversight *oversight, Arena *arena, int64_t *answer)
{
    Driver *driver = oversight->driver;
    if (oversight->spares_used == driver->script->spare_count)
        return error_new(arena, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                         "no spare node is left; ask for more with \"--spares N\", or in a test "
                         "file with \"cluster spares=N\"");
    oversight->spares_used++;
    cluster_add_node(driver->cluster, (Application){.sponsor = runtime_node(runtime_current())});
    *answer = cluster_node_count(driver->cluster);
    TRY(await_boots(driver, arena, ONLY_NODE(*answer)));
    scatterer_start_over(driver->scatterer);
    return NULL;
}

static void inject(Oversight *oversight, FaultKind kind, NodeSet nodes, ClusterOrder order)
{
    Fault fault = {kind, nodes, EVERY_NODE, .duration = order.duration_us * MICROSECONDS};
    APPEND(oversight->driver->arena, &oversight->injections,
           simulator_inject(oversight->driver->simulator, &fault));
}

/* DEMO-11 */
static Error *carry_out(void *context, Arena *arena, ClusterOrder order, int64_t *answer)
{
    Oversight *oversight = context;
    Driver *driver = oversight->driver;
    NodeSet nodes = 0;
    TRY(read_node_set(driver, arena, order, &nodes));
    *answer = true;
    switch (order.kind) {
    case ORDER_ADD_NODE:
        return add_node(oversight, arena, answer);
    case ORDER_CRASH:
        inject(oversight, FAULT_CRASH, nodes, order);
        break;
    case ORDER_PARTITION:
        inject(oversight, FAULT_PARTITION, nodes, order);
        break;
    case ORDER_HEAL:
        driver_heal(driver, EVERY_NODE);
        return await_boots(driver, arena, EVERY_NODE);
    case ORDER_RESTART:
        driver_restart(driver, nodes);
        return await_boots(driver, arena, nodes);
    }
    return NULL;
}

/* DEMO-6. A `wire` record's connection is like a real server's. */
static DistributionMode choose_distribution(void *context)
{
    Oversight *oversight = context;
    if (!oversight->driver->traffic)
        return DISTRIBUTION_AUTO;
    return driver_choose_distribution(oversight->driver,
                                      &(Record){.label = ++oversight->call_count});
}

static void note_statement(void *context, const StatementResult *result)
{
    const Driver *driver = ((Oversight *)context)->driver;
    if (!driver->traffic)
        return;
    traffic_count_statement(driver->traffic, result);
    driver_note_changes(driver, &(Record){.sql = result->command ? result->command : ""}, result);
}

static void note_password(void *context, const char *password, const char *verifier)
{
    const TrafficListener *listener = ((Oversight *)context)->driver->options.listener;
    if (listener)
        listener->hear_password(listener->context, password, verifier);
}

static void note_table_change(void *context, ObjectId table)
{
    scatterer_note_table(((Oversight *)context)->driver->scatterer, table);
}

Oversight *oversight_start(Driver *driver)
{
    Oversight *oversight = NEW(driver->arena, Oversight);
    *oversight = (Oversight){driver, .overseer = {carry_out, choose_distribution, note_statement,
                                                  note_password, note_table_change, oversight,
                                                  change_counts_start(driver->arena)}};
    cluster_set_overseer(driver->cluster, &oversight->overseer);
    return oversight;
}

bool oversight_has_fault_in_force(const Oversight *oversight)
{
    EACH(injection, oversight->injections) {
        if (!injection_has_ended(*injection))
            return true;
    }
    return false;
}

bool sql_gives_orders(const char *sql)
{
    if (!strchr(sql, '_'))
        return false; /* which is far quicker to find out */
    return strcasestr(sql, "orrery_crash") || strcasestr(sql, "orrery_partition") ||
           strcasestr(sql, "orrery_restart");
}
