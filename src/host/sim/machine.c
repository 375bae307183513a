#include "host/sim/machine.h"

#include "base/random.h"
#include "host/os/pooled_memory.h"
#include "host/sim/event_stream.h"
#include "host/sim/fault_points.h"
#include "host/sim/life_cycle.h"
#include "host/sim/network.h"
#include "host/sim/node_time.h"
#include "host/sim/simulated_disk.h"

/* 2025-01-01 00:00 UTC */
#define CALENDAR_ORIGIN_US INT64_C(1735689600000000)

static uint64_t random_bits(Host *host, uint64_t key)
{
    return random_mix(machine_of(host)->seed, key);
}

static void cancel_alarm(Host *host, Alarm *alarm)
{
    agenda_cancel(&machine_of(host)->simulator->agenda, alarm);
}

static size_t current_knob_value(const Host *host, Knob knob)
{
    const Simulator *simulator = machine_of(host)->simulator;
    KnobSetting setting = simulator->knobs[knob];
    bool uses_default = simulator->is_plain && !setting.is_fixed;
    return uses_default ? knob_definition(knob)->default_value : setting.value;
}

/* The simulated network finds a node by its id, so addresses are kept only to be checked. */
static void learn_address(Host *host, NodeId peer, const char *address)
{
    Machine *machine = machine_of(host);
    Arena *arena = machine->simulator->arena;
    while (machine->addresses.count <= peer)
        APPEND(arena, &machine->addresses, "");
    machine->addresses.items[peer] = arena_copy_text(arena, address);
}

static const HostOperations operations = {
    .now = node_time_now,
    .set_alarm = node_time_set_alarm,
    .cancel_alarm = cancel_alarm,
    .send = network_send,
    .reset_connection = network_reset_connection,
    .learn_address = learn_address,
    .stop = machine_stop,
    .random_bits = random_bits,
    .knob_value = current_knob_value,
    .reach_fault_point = fault_points_reach,
    .record_event = event_stream_record,
    .disk = &simulated_disk,
    .memory = &pooled_memory,
};

void machine_start(Simulator *simulator, NodeId node)
{
    Machine *machine = machine_numbered(simulator, node);
    *machine = (Machine){
        .host = {&operations, node, .has_virtual_time = true,
                 .has_planted_bugs = simulator->options.bugs.count > 0,
                 .reach = simulator->options.reach, .run_number = 1,
                 .calendar_origin_us = CALENDAR_ORIGIN_US},
        .simulator = simulator,
        .seed = random_mix(simulator->options.seed, node),
    };
    machine->runtime = runtime_create(&machine->host);
}
