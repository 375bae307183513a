#include "host/sim/life_cycle.h"

#include "base/random.h"
#include "host/sim/injection.h"
#include "host/sim/job.h"
#include "host/sim/nemesis.h"
#include "host/sim/network.h"
#include "host/sim/simulated_disk.h"
#include "host/sim/store_damage.h"

#define MOST_RUNS ((UINT32_C(1) << 24) - 1)

void machine_crash(Machine *machine, Unsynced unsynced, Nanoseconds notice_delay)
{
    machine->downfall.restarts = false;
    if (machine->is_down)
        return;
    machine->is_down = true;
    machine->is_booting = false;
    machine->downfall = (Downfall){.is_pending = true, .unsynced = unsynced};
    machine->simulator->has_downfalls = true;
    network_disconnect(machine, notice_delay);
}

void machine_stop(Host *host, const Error *reason)
{
    Machine *machine = machine_of(host);
    if (!machine->is_down)
        EVENT(machine->runtime, "node-stopped", TEXT_FIELD("sqlstate", reason->sqlstate));
    if (machine->is_down)
        return; /* it has crashed, and its dead disk may be all that it complains of */
    machine->stop_reason = error_copy(machine->simulator->arena, reason);
    nemesis_note_stop(machine, reason);
    machine->has_damaged_store |= error_is(reason, SQLSTATE_DATA_CORRUPTED);
    machine_crash(machine, UNSYNCED_MIXED, SEEDED_NOTICE);
}

void machine_wipe(Machine *machine)
{
    ASSERT(machine->is_down);
    machine->new_disk_since = NO_DEADLINE;
    if (machine->downfall.is_pending) {
        machine->downfall.wipes = true;
        return;
    }
    size_t file_count = machine->files.count;
    simulated_disk_wipe(machine);
    machine->has_damaged_store = false;
    EVENT(machine->runtime, "disk-wiped", NUMBER_FIELD("files", file_count));
}

static bool is_to_be_drained(const Machine *machine)
{
    return injection_find(machine->simulator, (Target){FAULT_DRAIN, .node = machine->host.node});
}

/* Looks again, since the drain may have begun or ended while this fiber waited for its turn. */
static void tell_of_drain(void *argument)
{
    Machine *machine = argument;
    const Supervisor *supervisor = &machine->simulator->supervisor;
    if (machine->is_drained == is_to_be_drained(machine))
        return;
    machine->is_drained = !machine->is_drained;
    supervisor->drain(supervisor->context, machine->runtime, machine->is_drained);
}

void machine_reconsider_drain(Machine *machine)
{
    if (machine->simulator->supervisor.drain && !machine->is_down && !machine->is_booting &&
        machine->is_drained != is_to_be_drained(machine))
        runtime_spawn(machine->runtime, random_mix(FAULT_DRAIN, machine->is_drained), "drain",
                      tell_of_drain, machine);
}

static void boot(void *argument)
{
    Machine *machine = argument;
    const Supervisor *supervisor = &machine->simulator->supervisor;
    const Error *error =
        supervisor->boot(supervisor->context, machine->runtime, machine->files.count == 0);
    if (error)
        runtime_stop(machine->runtime, error);
    machine->is_booting = false;
    machine_reconsider_drain(machine);
}

void machine_boot(Machine *machine)
{
    machine->is_booting = machine->simulator->supervisor.boot != NULL;
    if (machine->is_booting)
        runtime_spawn(machine->runtime, random_mix(machine->host.node, machine->host.run_number),
                      "boot", boot, machine);
}

static void start_new_run(Machine *machine)
{
    ASSERT(machine->host.run_number < MOST_RUNS);
    machine->host.run_number++;
    machine->is_down = false;
    machine->is_drained = false;
    machine->stop_reason = NULL;
    if (machine->new_disk_since == NO_DEADLINE)
        machine->new_disk_since = MAX(machine->simulator->agenda.now, 1);
    machine_boot(machine);
    EVENT(machine->runtime, "node-restarted", NUMBER_FIELD("run", machine->host.run_number),
          NUMBER_FIELD("files", machine->files.count));
}

void machine_restart(Machine *machine)
{
    if (machine->downfall.is_pending)
        machine->downfall.restarts = true;
    else if (machine->is_down)
        start_new_run(machine);
}

static void finish_downfall(Machine *machine)
{
    const Supervisor *supervisor = &machine->simulator->supervisor;
    runtime_destroy(machine->runtime);
    machine->runtime = runtime_create(&machine->host);
    simulated_disk_close_all(machine);
    store_resolve_unsynced(machine, machine->downfall.unsynced);
    machine->running_flows = 0;
    machine->addresses.count = 0;
    jobs_lose(machine);
    if (supervisor->mourn)
        supervisor->mourn(supervisor->context, machine->host.node, machine->stop_reason);

    Downfall downfall = machine->downfall;
    machine->downfall = (Downfall){0};
    if (downfall.wipes)
        machine_wipe(machine);
    if (downfall.restarts)
        machine_restart(machine);
}

/* The events of one downfall can trigger another. */
void machines_finish_downfalls(Simulator *simulator)
{
    while (simulator->has_downfalls && !simulator->is_stepping && simulator->interventions == 0) {
        simulator->has_downfalls = false;
        simulator->interventions++;
        EACH_MACHINE(machine, simulator)
            if (machine->downfall.is_pending)
                finish_downfall(machine);
        simulator->interventions--;
    }
}

void intervention_begin(Simulator *simulator)
{
    simulator->interventions++;
}

void intervention_end(Simulator *simulator)
{
    simulator->interventions--;
    machines_finish_downfalls(simulator);
}

void simulator_supervise(Simulator *simulator, const Supervisor *supervisor)
{
    simulator->supervisor = *supervisor;
}

NodeState simulator_node_state(const Simulator *simulator, NodeId node)
{
    const Machine *machine = machine_numbered(simulator, node);
    if (machine->is_down)
        return NODE_DOWN;
    if (machine->is_paused)
        return NODE_PAUSED;
    return machine->is_booting ? NODE_BOOTING : NODE_UP;
}

const Error *simulator_stop_reason(const Simulator *simulator, NodeId node)
{
    return machine_numbered(simulator, node)->stop_reason;
}
