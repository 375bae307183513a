#include "host/sim/fault_kinds.h"

#include <string.h>

#include "host/sim/injection.h"
#include "host/sim/life_cycle.h"
#include "host/sim/network.h"
#include "host/sim/node_time.h"
#include "host/sim/store_damage.h"

static Injection *find_on(const Machine *machine, FaultKind kind)
{
    return injection_find(machine->simulator, (Target){kind, .node = machine->host.node});
}

static bool reset(Injection *injection, Machine *machine)
{
    NodeSet peers = injection->fault.peers & ~ONLY_NODE(machine->host.node);
    EACH_MACHINE_IN(peer, machine->simulator, peers)
        network_lose_connection(machine, peer, injection->key);
    return peers != 0;
}

static bool cut(Injection *injection, Machine *machine)
{
    network_reconsider(machine);
    return injection->fault.peers != 0;
}

static bool crash(Injection *injection, Machine *machine)
{
    bool was_running = !machine->is_down;
    machine_crash(machine, injection->fault.unsynced, injection->fault.amount);
    return was_running;
}

static bool wipe(Injection *injection, Machine *machine)
{
    machine_crash(machine, UNSYNCED_KEPT, injection->fault.amount);
    machine_wipe(machine);
    return true;
}

void machine_restart_if_free(Machine *machine)
{
    if (!find_on(machine, FAULT_CRASH) && !find_on(machine, FAULT_WIPE))
        machine_restart(machine);
}

static void reconsider_pause(Machine *machine)
{
    node_time_set_paused(machine, find_on(machine, FAULT_PAUSE) != NULL);
    network_reconsider(machine);
}

static bool pause_node(Injection *injection, Machine *machine)
{
    (void)injection;
    reconsider_pause(machine);
    return true;
}

static bool drain(Injection *injection, Machine *machine)
{
    (void)injection;
    machine_reconsider_drain(machine);
    return true;
}

static bool is_suspended(void *context, uint64_t fiber)
{
    const Machine *machine = context;
    EACH_INJECTION(injection, machine->simulator)
        if (injection->fiber == fiber && injection->fault.nodes & ONLY_NODE(machine->host.node))
            return true;
    return false;
}

static void reconsider_suspensions(Machine *machine)
{
    runtime_suspend_fibers(machine->runtime, is_suspended, machine);
}

/* FAULT-30 */
static bool suspend(Injection *injection, Machine *machine)
{
    uint64_t fiber = runtime_fiber_number(machine->runtime);
    if (fiber == 0)
        return false;
    injection->fiber = fiber;
    reconsider_suspensions(machine);
    return true;
}

/* A clock is set right when the last of its faults ends. */
static void reconsider_clock(Machine *machine)
{
    const Injection *skew = find_on(machine, FAULT_CLOCK_SKEW);
    node_time_set_gain(machine, skew ? skew->fault.amount : 0);
    if (!skew && !find_on(machine, FAULT_CLOCK_JUMP))
        node_time_jump(machine, machine->simulator->agenda.now - node_time_now(&machine->host));
}

static bool skew_clock(Injection *injection, Machine *machine)
{
    ASSERT(injection->fault.amount >= -90 && injection->fault.amount <= 900);
    reconsider_clock(machine);
    return true;
}

static bool jump_clock(Injection *injection, Machine *machine)
{
    node_time_jump(machine, injection->fault.amount);
    return true;
}

static bool corrupt(Injection *injection, Machine *machine)
{
    const Fault *fault = &injection->fault;
    return store_corrupt(machine, fault->name, (uint64_t)fault->amount, injection->key);
}

static const FaultTraits traits_by_kind[FAULT_KIND_COUNT] = {
    [FAULT_DELAY] = {"delay", .has_peers = true},
    [FAULT_HOLD] = {"hold", .end = network_reconsider, .has_peers = true},
    [FAULT_RESET] = {"reset", reset, .is_instant = true, .has_peers = true},
    [FAULT_LOST_REPLY] = {"lost-reply", .has_peers = true},
    [FAULT_PARTITION] = {"partition", cut, network_reconsider, .has_peers = true,
                         .splits_nodes = true, .disables = true},
    [FAULT_ONE_WAY] = {"one-way", cut, network_reconsider, .has_peers = true, .splits_nodes = true,
                       .disables = true},
    [FAULT_CRASH] = {"crash", crash, machine_restart_if_free, .disables = true},
    [FAULT_PAUSE] = {"pause", pause_node, reconsider_pause, .disables = true},
    [FAULT_CLOCK_SKEW] = {"clock-skew", skew_clock, .end = reconsider_clock},
    [FAULT_CLOCK_JUMP] = {"clock-jump", jump_clock, .end = reconsider_clock},
    [FAULT_DISK_ERROR] = {"disk-error", .disables = true},
    [FAULT_DISK_FULL] = {"disk-full", .disables = true},
    [FAULT_CORRUPTION] = {"corruption", corrupt, .is_instant = true},
    [FAULT_WIPE] = {"wipe", wipe, machine_restart_if_free, .disables = true},
    [FAULT_DRAIN] = {"drain", drain, .end = machine_reconsider_drain},
    [FAULT_SUSPEND] = {"suspend", suspend, .end = reconsider_suspensions},
    [FAULT_POINT] = {.name = "point"},
    [FAULT_LOST_WRITE] = {.name = "lost-write"},
    [FAULT_TORN_WRITE] = {.name = "torn-write"},
    [FAULT_TORN_PAGE] = {.name = "torn-page"},
};

const FaultTraits *fault_traits(FaultKind kind)
{
    ASSERT(kind < FAULT_KIND_COUNT);
    return &traits_by_kind[kind];
}

const char *fault_kind_name(FaultKind kind)
{
    return fault_traits(kind)->name;
}
