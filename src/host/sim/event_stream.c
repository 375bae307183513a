#include "host/sim/event_stream.h"

#include "base/random.h"
#include "host/sim/injection.h"
#include "host/sim/nemesis.h"

KnownKind *known_kind(Simulator *simulator, const char *name)
{
    MapEntry *entry = map_entry(&simulator->known_kinds, bytes_of_text(name));
    if (!entry->value) {
        KnownKind kind = {bytes_hash(entry->key, 0),
                          .is_counted = names_equal(name, "flow-started") ||
                                        names_equal(name, "flow-finished") ||
                                        names_equal(name, "fault-fired"),
                          .has_frame = names_equal(name, "message-sent") ||
                                       names_equal(name, "message-received")};
        entry->value = arena_copy(simulator->arena, &kind, sizeof kind);
    }
    return entry->value;
}

static KnownKind *kind_of(Simulator *simulator, const Event *event)
{
    LiteralSlot *slot = literal_slot(&simulator->recent_kinds, event->kind);
    if (slot->literal != event->kind)
        *slot = (LiteralSlot){event->kind, known_kind(simulator, event->kind)};
    return slot->value;
}

/* A permutation of either, so a change of one value always shows. Far quicker than random_mix. */
static uint64_t fold(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return digest ^ digest >> 32;
}

/* An event's id is its place in the chain, and its kind implies the names of its fields. */
static uint64_t digest_of(const KnownKind *kind, const Event *event)
{
    uint64_t digest =
        fold(fold(fold(kind->hash, event->node), (uint64_t)event->time), event->cause);
    for (size_t i = 0; i < event->field_count; i++) {
        const EventField *field = &event->fields[i];
        digest = fold(digest, field->kind == EVENT_FIELD_NUMBER ? (uint64_t)field->number
                                                                : bytes_hash(field->bytes, 0));
    }
    return digest;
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

static void react(Machine *machine, KnownKind *kind, const Event *event, bool is_from_engine)
{
    Simulator *simulator = machine->simulator;
    uint64_t outer_provocation = simulator->provocation;
    simulator->provocation = event->id;
    simulator->interventions++;

    if (kind->is_awaited)
        triggers_offer(simulator, event);
    if (is_from_engine && nemesis_is_awake(simulator) && !machine->is_down)
        nemesis_offer(machine, kind, event);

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
    KnownKind *kind = kind_of(simulator, event);
    simulator->trace_hash = random_scramble(simulator->trace_hash ^ digest_of(kind, event));
    if (kind->is_counted)
        keep_counts(machine, event->kind);
    bool was_halted = simulator->violation;
    if (simulator->options.observer)
        simulator->options.observer(simulator->options.observer_context, event);
    /* Else an assertion further on might hide the reason. */
    if (simulator->violation && !was_halted && is_from_engine &&
        runtime_current() == machine->runtime)
        runtime_stop(machine->runtime, simulator->violation);
    if (kind->is_awaited || simulator->seeded == SEEDED_EVERYTHING)
        react(machine, kind, event, is_from_engine && runtime_current() == machine->runtime);
}
