/*
 * The life of a fault: made, begun, struck, ended. Each of its events can set off triggers that
 * begin and end others, so nothing here walks the list of faults across an event.
 */
#include "host/sim/injection.h"

#include <string.h>

#include "base/random.h"
#include "host/sim/event_stream.h"
#include "host/sim/fault_kinds.h"
#include "host/sim/life_cycle.h"

static bool applies(const Fault *fault, Target target)
{
    return fault->kind == target.kind && (fault->nodes & ONLY_NODE(target.node)) &&
           (!target.peer || (fault->peers & ONLY_NODE(target.peer))) &&
           (!fault->name || !target.name || strcmp(fault->name, target.name) == 0);
}

Injection *injection_find(const Simulator *simulator, Target target)
{
    Injection *found = NULL;
    EACH_INJECTION(injection, simulator)
        if (applies(&injection->fault, target) &&
            (!found || injection->fault.amount > found->fault.amount))
            found = injection;
    return found;
}

/* Tracing and counting. */

static const char *text_of_nodes(Arena *arena, NodeSet nodes)
{
    Buffer text = {.arena = arena};
    for (; nodes; nodes &= nodes - 1)
        buffer_format(&text, "%sn%u", text.size > 0 ? "," : "", first_node(nodes));
    return text.size > 0 ? buffer_text(&text) : "-";
}

NodeSet fault_victims(const Fault *fault)
{
    bool are_peers_fewer = fault_traits(fault->kind)->splits_nodes &&
                           count_nodes(fault->peers) < count_nodes(fault->nodes);
    return are_peers_fewer ? fault->peers : fault->nodes;
}

void faults_count(Simulator *simulator, FaultKind kind, NodeSet victims)
{
    bool has_struck_flow = false;
    EACH_MACHINE_IN(machine, simulator, victims)
        has_struck_flow |= machine->running_flows > 0;
    simulator->tallies[kind].struck++;
    simulator->tallies[kind].struck_flows += has_struck_flow;
}

static void announce(Simulator *simulator, Fault fault)
{
    Arena *scratch = arena_create(simulator->heap);
    const char *peers = text_of_nodes(scratch, fault.peers);
    if (fault.kind != FAULT_POINT) /* which is counted when it fires */
        faults_count(simulator, fault.kind, fault_victims(&fault));

    simulator->interventions++;
    EACH_MACHINE_IN(machine, simulator, fault.nodes)
        EVENT(machine->runtime, "fault-struck", TEXT_FIELD("fault", fault_kind_name(fault.kind)),
              TEXT_FIELD("peers", peers), TEXT_FIELD("name", fault.name ? fault.name : "-"),
              NUMBER_FIELD("amount", fault.amount));
    simulator->interventions--;
    arena_destroy(scratch);
}

void faults_note_consequence(Machine *machine, FaultKind kind, size_t write_count)
{
    announce(machine->simulator,
             (Fault){kind, ONLY_NODE(machine->host.node), .amount = (int64_t)write_count});
}

/* `nodes` are those of the fault's nodes on which it has had an effect. */
static void strike(Injection *injection, NodeSet nodes)
{
    if (injection->has_struck || !nodes)
        return;
    injection->has_struck = true;
    Fault fault = injection->fault;
    fault.nodes = nodes;
    announce(injection->simulator, fault);
}

Injection *injection_strike(Simulator *simulator, Target target)
{
    Injection *injection = injection_find(simulator, target);
    if (injection)
        strike(injection, ONLY_NODE(target.node));
    return injection;
}

FaultTally simulator_fault_tally(const Simulator *simulator, FaultKind kind)
{
    ASSERT(kind < FAULT_KIND_COUNT);
    return simulator->tallies[kind];
}

uint64_t simulator_fault_count(const Simulator *simulator)
{
    uint64_t count = 0;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        count += simulator->tallies[kind].struck;
    return count;
}

bool simulator_has_fault_in_force(const Simulator *simulator)
{
    EACH_INJECTION(injection, simulator)
        if (injection->has_struck)
            return true;
    return false;
}

void faults_describe(const Simulator *simulator, Buffer *report)
{
    EACH_INJECTION(injection, simulator) {
        const Fault *fault = &injection->fault;
        buffer_format(report, "\n  %s is in force on %s", fault_kind_name(fault->kind),
                      text_of_nodes(report->arena, fault->nodes));
        if (fault->name)
            buffer_format(report, " for %s", fault->name);
    }
}

/* Ending. */

static void retire(Injection *injection)
{
    Simulator *simulator = injection->simulator;
    if (injection->has_begun && !injection->has_ended)
        TAILQ_REMOVE(&simulator->in_force, injection, in_force);
    injection->has_ended = true;
    agenda_cancel(&simulator->agenda, &injection->expiry);
    EACH(ender, injection->enders)
        trigger_cancel(*ender);
}

static void release(Injection *injection, NodeSet nodes)
{
    Simulator *simulator = injection->simulator;
    const FaultTraits *traits = fault_traits(injection->fault.kind);
    NodeSet released = injection->fault.nodes & nodes;
    injection->fault.nodes &= ~nodes;
    if (!injection->fault.nodes)
        retire(injection);

    intervention_begin(simulator);
    EACH_MACHINE_IN(machine, simulator, released) {
        if (injection->has_struck && !traits->is_instant)
            EVENT(machine->runtime, "fault-ended", TEXT_FIELD("fault", traits->name));
        if (traits->end)
            traits->end(machine);
    }
    intervention_end(simulator);
}

void injection_end(Injection *injection)
{
    if (injection->has_begun)
        release(injection, EVERY_NODE);
    else
        retire(injection);
}

static void expire(void *injection)
{
    injection_end(injection);
}

static void end_at_event(void *injection, const Event *event)
{
    (void)event;
    injection_end(injection);
}

Trigger *injection_end_when(Injection *injection, const EventPattern *pattern)
{
    Trigger *ender = simulator_when(injection->simulator, pattern, end_at_event, injection);
    trigger_set_asleep(ender, !injection->has_begun);
    APPEND(injection->simulator->arena, &injection->enders, ender);
    return ender;
}

void injections_release(Machine *machine, FaultKind kind)
{
    Target target = {kind, .node = machine->host.node};
    for (Injection *found; (found = injection_find(machine->simulator, target));)
        release(found, ONLY_NODE(target.node));
}

size_t simulator_end_faults(Simulator *simulator, FaultKind kind, NodeSet nodes)
{
    size_t count = 0;
    EACH_MACHINE_IN(machine, simulator, nodes) {
        Target target = {kind, .node = machine->host.node};
        for (Injection *found; (found = injection_find(simulator, target)); count++)
            injection_end(found);
    }
    return count;
}

/* Beginning. */

static Injection *create(Simulator *simulator, const Fault *fault)
{
    ASSERT(fault->kind <= FAULT_POINT && fault->duration >= 0);
    ASSERT(fault->name || (fault->kind != FAULT_HOLD && fault->kind != FAULT_POINT));
    Injection *injection = NEW(simulator->arena, Injection);
    *injection = (Injection){
        .simulator = simulator,
        .fault = *fault,
        .key = random_mix(fault->kind, simulator->tallies[fault->kind].struck),
        .expiry = {.ring = expire, .context = injection},
    };
    if (fault->name)
        injection->fault.name = arena_copy_text(simulator->arena, fault->name);
    return injection;
}

static void settle_sets(Fault *fault, NodeSet everybody)
{
    const FaultTraits *traits = fault_traits(fault->kind);
    fault->nodes &= everybody;
    ASSERT(fault->nodes);
    fault->peers = traits->has_peers ? everybody & (fault->peers ? fault->peers : EVERY_NODE) : 0;
    if (traits->splits_nodes)
        fault->peers &= ~fault->nodes;
}

static void put_in_force(Injection *injection)
{
    Simulator *simulator = injection->simulator;
    Agenda *agenda = &simulator->agenda;
    Nanoseconds duration = injection->fault.duration;
    settle_sets(&injection->fault, all_nodes(simulator));
    injection->has_begun = true;
    TAILQ_INSERT_TAIL(&simulator->in_force, injection, in_force);
    if (duration > 0)
        agenda_set(agenda, &injection->expiry,
                   agenda->now + MIN(duration, NO_DEADLINE - agenda->now));
    EACH(ender, injection->enders)
        trigger_set_asleep(*ender, false);
}

static Injection *begin(Injection *injection)
{
    Simulator *simulator = injection->simulator;
    const FaultTraits *traits = fault_traits(injection->fault.kind);
    put_in_force(injection);

    intervention_begin(simulator);
    NodeSet affected = 0;
    EACH_MACHINE_IN(machine, simulator, injection->fault.nodes)
        if (traits->begin && traits->begin(injection, machine))
            affected |= ONLY_NODE(machine->host.node);
    strike(injection, affected);
    if (traits->is_instant)
        injection_end(injection);
    intervention_end(simulator);
    return injection;
}

Injection *simulator_inject(Simulator *simulator, const Fault *fault)
{
    return begin(create(simulator, fault));
}

Injection *injection_begin_seeded(Simulator *simulator, const Fault *fault, uint64_t key)
{
    Injection *injection = create(simulator, fault);
    injection->key = key;
    injection->is_seeded = true;
    return begin(injection);
}

static void begin_at_event(void *context, const Event *event)
{
    Injection *injection = context;
    if (injection->has_ended)
        return;
    if (!injection->fault.nodes)
        injection->fault.nodes = ONLY_NODE(event->node);
    begin(injection);
}

Injection *simulator_inject_when(Simulator *simulator, const Fault *fault,
                                 const EventPattern *pattern)
{
    Injection *injection = create(simulator, fault);
    simulator_when(simulator, pattern, begin_at_event, injection);
    return injection;
}

bool injection_has_begun(const Injection *injection)
{
    return injection->has_begun;
}

bool injection_has_struck(const Injection *injection)
{
    return injection->has_struck;
}

bool injection_has_ended(const Injection *injection)
{
    return injection->has_ended;
}
