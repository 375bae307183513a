#include "host/sim/repair.h"

#include "host/sim/fault_kinds.h"
#include "host/sim/injection.h"
#include "host/sim/life_cycle.h"
#include "host/sim/network.h"

static void mend_disk(Machine *machine)
{
    injections_release(machine, FAULT_DISK_ERROR);
    injections_release(machine, FAULT_DISK_FULL);
    if (machine->has_damaged_store) {
        machine_crash(machine, UNSYNCED_KEPT, SEEDED_NOTICE);
        machine_wipe(machine);
    }
}

void machine_mend(Machine *machine)
{
    intervention_begin(machine->simulator);
    mend_disk(machine);
    machine_restart_if_free(machine);
    intervention_end(machine->simulator);
}

static void let_restart(Machine *machine)
{
    injections_release(machine, FAULT_CRASH);
    injections_release(machine, FAULT_WIPE);
    machine_restart_if_free(machine);
}

void simulator_restart(Simulator *simulator, NodeId node)
{
    Machine *machine = machine_numbered(simulator, node);
    intervention_begin(simulator);
    machine_crash(machine, UNSYNCED_LOST, IMMEDIATE_NOTICE);
    let_restart(machine);
    intervention_end(simulator);
}

void simulator_repair(Simulator *simulator, NodeId node)
{
    Machine *machine = machine_numbered(simulator, node);
    intervention_begin(simulator);
    injections_release(machine, FAULT_PAUSE);
    mend_disk(machine);
    let_restart(machine);
    intervention_end(simulator);
}

void simulator_heal(Simulator *simulator)
{
    intervention_begin(simulator);
    simulator_set_seeded_faults(simulator, SEEDED_NOTHING);
    EACH_MACHINE(machine, simulator)
        simulator_repair(simulator, machine->host.node);
    while (faults_are_in_force(simulator))
        injection_end(TAILQ_FIRST(&simulator->in_force));
    intervention_end(simulator);
}
