#include "host/sim/simulator.h"

#include "base/random.h"
#include "host/sim/fault_points.h"
#include "host/sim/life_cycle.h"
#include "host/sim/machine.h"
#include "host/sim/nemesis.h"
#include "host/sim/network.h"
#include "runtime/choice.h"

#define DEFAULT_TIME_BUDGET (3600 * SECONDS)
#define DEFAULT_STEP_BUDGET UINT64_C(200000000)

_Static_assert(MOST_SIMULATED_NODES <= 8 * sizeof(NodeSet), "each node needs a bit");

/* Half of all seeds leave a knob at its default, since small sizes are slow. */
static size_t choose_knob(Simulator *simulator, Knob knob)
{
    const KnobDefinition *definition = knob_definition(knob);
    uint64_t label = bytes_hash(bytes_of_text(definition->name), 0);
    if (simulator_choose(simulator, "knob-is-default", label, 2) == 0)
        return definition->default_value;

    size_t floor = simulator->options.data_bytes / definition->data_bytes_per_unit;
    size_t least = MIN(MAX(definition->least, floor), definition->most);
    uint64_t bits = simulator_choose(simulator, "knob-value", label, UINT64_MAX);
    return choice_spread(bits, least, definition->most);
}

/* Knobs hold for the whole cluster; the trace shows them on its first node. */
static void turn_knob(Simulator *simulator, Knob knob, KnobSetting setting)
{
    const char *name = knob_definition(knob)->name;
    simulator->knobs[knob] = setting;
    EVENT(simulator_runtime(simulator, 1), "knob-set", TEXT_FIELD("knob", name),
          NUMBER_FIELD("value", setting.value));
}

static SimulatorOptions with_defaults(SimulatorOptions options)
{
    if (options.time_budget == 0)
        options.time_budget = DEFAULT_TIME_BUDGET;
    if (options.step_budget == 0)
        options.step_budget = DEFAULT_STEP_BUDGET;
    return options;
}

Simulator *simulator_create(const SimulatorOptions *options)
{
    ASSERT(options->node_count > 0 &&
           options->node_count + options->spare_count <= MOST_SIMULATED_NODES);
    Heap *heap = heap_create();
    Arena *arena = arena_create(heap);
    Simulator *simulator = NEW(arena, Simulator);
    *simulator = (Simulator){
        .options = with_defaults(*options),
        .heap = heap,
        .arena = arena,
        .agenda = {.arena = arena},
        .machines = NEW_ARRAY(arena, Machine, options->node_count + options->spare_count),
        .seeded = SEEDED_POINTS,
        .known_kinds = {.arena = arena},
    };
    TAILQ_INIT(&simulator->running_jobs);
    TAILQ_INIT(&simulator->in_force);

    for (NodeId node = 1; node <= options->node_count; node++)
        machine_start(simulator, node);
    network_start(simulator);
    fault_points_start(simulator);
    nemesis_start(simulator);
    for (Knob knob = 0; knob < KNOB_COUNT; knob++)
        turn_knob(simulator, knob, (KnobSetting){.value = choose_knob(simulator, knob)});
    return simulator;
}

void simulator_destroy(Simulator *simulator)
{
    for (NodeId node = 1; node <= simulator->options.node_count; node++)
        runtime_destroy(simulator_runtime(simulator, node));
    fault_points_stop(simulator);
    heap_destroy(simulator->heap);
}

void simulator_add_node(Simulator *simulator)
{
    ASSERT(simulator->options.spare_count > 0);
    simulator->options.spare_count--;
    NodeId node = ++simulator->options.node_count;
    machine_start(simulator, node);
    machine_boot(machine_numbered(simulator, node));
}

const char *simulator_address_known_to(const Simulator *simulator, NodeId node, NodeId peer)
{
    TextList addresses = machine_numbered(simulator, node)->addresses;
    return peer < addresses.count ? addresses.items[peer] : "";
}

Runtime *simulator_runtime(Simulator *simulator, NodeId node)
{
    return machine_numbered(simulator, node)->runtime;
}

uint64_t simulator_choose(Simulator *simulator, const char *site, uint64_t label, uint64_t bound)
{
    ASSERT(bound > 0);
    return random_mix(bytes_hash(bytes_of_text(site), simulator->options.seed), label) % bound;
}

void simulator_set_knob(Simulator *simulator, Knob knob, size_t value)
{
    ASSERT(value > 0);
    turn_knob(simulator, knob, (KnobSetting){.value = value, .is_fixed = true});
}

void simulator_set_plain(Simulator *simulator, bool is_plain)
{
    simulator->is_plain = is_plain;
    nemesis_reconsider(simulator);
}

void simulator_set_seeded_faults(Simulator *simulator, SeededFaults seeded)
{
    simulator->seeded = seeded;
    nemesis_reconsider(simulator);
}

uint64_t simulator_trace_hash(const Simulator *simulator)
{
    return simulator->trace_hash;
}

uint64_t simulator_event_count(const Simulator *simulator)
{
    return simulator->event_count;
}
