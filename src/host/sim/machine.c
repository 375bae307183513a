#include "host/sim/machine.h"

#include "base/random.h"
#include "host/sim/life_cycle.h"
#include "host/sim/network.h"
#include "host/sim/pooled_memory.h"
#include "host/sim/seeded_faults.h"
#include "host/sim/simulated_disk.h"
#include "runtime/choice.h"

/* In nanoseconds. The spread lets one fiber take many turns before another takes one. */
enum {
    LEAST_LATENESS = 16,
    MOST_LATENESS = 16383
};

static Nanoseconds now(const Host *host)
{
    return machine_of(host)->simulator->agenda.now;
}

static uint64_t random_bits(Host *host, uint64_t key)
{
    return random_mix(machine_of(host)->seed, key);
}

/* SIM-3: each alarm is late by a seeded amount, which is what chooses the next fiber to run. */
static void set_alarm(Host *host, Alarm *alarm, Nanoseconds time, uint64_t key)
{
    Agenda *agenda = &machine_of(host)->simulator->agenda;
    Nanoseconds due = MAX(time, agenda->now);
    Nanoseconds lateness =
        (Nanoseconds)choice_spread(random_bits(host, key), LEAST_LATENESS, MOST_LATENESS);
    agenda_set(agenda, alarm, due + MIN(lateness, NO_DEADLINE - due));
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

/* An event's id is its place in the chain, and its kind implies the names of its fields. */
static uint64_t hash_event(uint64_t hash, const Event *event)
{
    hash = random_mix(hash + event->node, (uint64_t)event->time);
    hash = bytes_hash(bytes_of_text(event->kind), hash + event->cause);
    for (size_t i = 0; i < event->field_count; i++) {
        const EventField *field = &event->fields[i];
        hash = field->kind == EVENT_FIELD_NUMBER ? random_mix(hash, (uint64_t)field->number)
                                                 : bytes_hash(field->bytes, hash);
    }
    return hash;
}

static void record_event(Host *host, Event *event)
{
    Simulator *simulator = machine_of(host)->simulator;
    event->id = ++simulator->event_count;
    event->time = simulator->agenda.now;
    simulator->trace_hash = hash_event(simulator->trace_hash, event);
    if (simulator->options.observer)
        simulator->options.observer(simulator->options.observer_context, event);
}

static const HostOperations operations = {
    .now = now,
    .set_alarm = set_alarm,
    .cancel_alarm = cancel_alarm,
    .send = network_send,
    .reset_connection = network_reset_connection,
    .stop = machine_stop,
    .random_bits = random_bits,
    .knob_value = current_knob_value,
    .reach_fault_point = seeded_faults_reach,
    .record_event = record_event,
    .disk = &simulated_disk,
    .memory = &pooled_memory,
};

void machine_start(Simulator *simulator, NodeId node)
{
    Machine *machine = machine_numbered(simulator, node);
    *machine = (Machine){
        .host = {.operations = &operations,
                 .node = node,
                 .has_virtual_time = true,
                 .run_number = 1},
        .simulator = simulator,
        .seed = random_mix(simulator->options.seed, node),
    };
    machine->runtime = runtime_create(&machine->host);
}
