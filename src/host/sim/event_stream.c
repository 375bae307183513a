#include "host/sim/event_stream.h"

#include "base/random.h"
#include "host/sim/injection.h"
#include "host/sim/nemesis.h"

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

static void keep_counts(Machine *machine, const char *kind)
{
    if (names_equal(kind, "flow-started"))
        machine->running_flows++;
    else if (names_equal(kind, "flow-finished") && machine->running_flows > 0)
        machine->running_flows--;
    else if (names_equal(kind, "fault-fired"))
        faults_count(machine->simulator, FAULT_POINT, ONLY_NODE(machine->host.node));
}

static void react(Machine *machine, const Event *event, bool is_from_engine)
{
    Simulator *simulator = machine->simulator;
    uint64_t outer_provocation = simulator->provocation;
    simulator->provocation = event->id;
    simulator->interventions++;

    triggers_offer(simulator, event);
    if (is_from_engine && nemesis_is_awake(simulator) && !machine->is_down)
        nemesis_offer(machine, event);

    simulator->interventions--;
    simulator->provocation = outer_provocation;
}

void event_stream_record(Host *host, Event *event)
{
    Machine *machine = machine_of(host);
    Simulator *simulator = machine->simulator;
    bool is_from_engine = simulator->interventions == 0;
    if (is_from_engine && machine->downfall.is_pending)
        return; /* FAULT-8: the node has crashed, and its fiber has yet to yield */

    event->id = ++simulator->event_count;
    event->time = simulator->agenda.now;
    if (simulator->provocation != 0)
        event->cause = simulator->provocation;
    simulator->trace_hash = hash_event(simulator->trace_hash, event);
    keep_counts(machine, event->kind);
    bool was_halted = simulator->violation;
    if (simulator->options.observer)
        simulator->options.observer(simulator->options.observer_context, event);
    /* Else an assertion further on might hide the reason. */
    if (simulator->violation && !was_halted && is_from_engine &&
        runtime_current() == machine->runtime)
        runtime_stop(machine->runtime, simulator->violation);
    if (simulator->triggers.count > 0 || simulator->seeded == SEEDED_EVERYTHING)
        react(machine, event, is_from_engine && runtime_current() == machine->runtime);
}
