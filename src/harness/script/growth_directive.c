#include "harness/script/growth_directive.h"

#include "harness/script/arguments.h"
#include "harness/script/driver.h"

/* Of a node that a fault of the file's own may be keeping out. */
#define JOINING_PATIENCE (30 * SECONDS)

Error *add_node_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    Application *application = NEW(arena, Application);
    record->details = application;
    TRY(arguments_read(arena, script, rest, "via after", &arguments));
    TRY(arguments_expect_words(&arguments, 0, "add-node [via=NODE] [after=D]"));
    TRY(argument_node(&arguments, "via", &application->sponsor));
    if (script_most_nodes(script) == MOST_NODES)
        return MALFORMED(arena, "a simulated cluster has at most %d nodes", MOST_NODES);
    script->added_node_count++;
    return argument_duration(&arguments, "after", &application->delay);
}

static bool has_joined(void *cluster)
{
    return cluster_node(cluster, cluster_node_count(cluster)) != NULL;
}

static Error *await_last_node(Driver *driver, Arena *arena)
{
    Nanoseconds deadline = driver_has_directed_fault(driver)
                               ? simulator_now(driver->simulator) + JOINING_PATIENCE
                               : NO_DEADLINE;
    return simulator_run_until(driver->simulator, arena, has_joined, driver->cluster, deadline);
}

Error *driver_await_applicants(Driver *driver, Arena *arena)
{
    return cluster_has_applicant(driver->cluster) ? await_last_node(driver, arena) : NULL;
}

/* TEST-90 */
Error *add_node_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    const Application *application = record->details;
    cluster_add_node(driver->cluster, *application);
    return application->delay > 0 ? NULL : await_last_node(driver, arena);
}
