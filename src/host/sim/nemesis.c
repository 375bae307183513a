/*
 * Work, not time, sets the pace: a busy cluster does a thousand statements in a few virtual
 * seconds, and an idle one has nothing to hit. So faults hang on the engine's events, at a rate
 * that is reckoned in marks of progress, and an outage that has seen its share of work makes new
 * jobs idle until it is nearly over.
 */
#include "host/sim/nemesis.h"

#include <string.h>

#include "host/sim/event_stream.h"
#include "host/sim/fault_kinds.h"
#include "host/sim/fault_points.h"
#include "host/sim/injection.h"
#include "host/sim/life_cycle.h"
#include "host/sim/repair.h"
#include "host/sim/tricks.h"
#include "runtime/choice.h"

#define INSPECTION_INTERVAL (250 * MILLISECONDS)

/* After a node gets a new disk: how long the others may not have noticed, and may need to fill it.
 */
#define WIPE_UNNOTICED (2 * SECONDS)
#define REBUILDING_TIME (5 * SECONDS)

/* The last part of an outage, in which work goes on again. */
#define SHORTEST_TAIL (100 * MICROSECONDS)
#define LONGEST_TAIL (20 * MILLISECONDS)

enum {
    SHORTEST_EVENT_PERIOD = 4, /* no kind of event provokes more often than one time in so many */
    PRIZED_SHARES = 4,
    MOST_OUTAGE_MARKS = 15,
    MOST_HALVINGS = 24,
};

typedef struct Temper {
    uint64_t percent_of_tricks;
    uint64_t least_marks_per_wish;
    uint64_t most_marks_per_wish;
} Temper;

static const Temper tempers[] = {
    [FAULTS_NONE] = {0, 1, 1},
    [FAULTS_LIGHT] = {40, 16, 63},
    [FAULTS_HEAVY] = {85, 2, 5},
};

/* From when, in marks of progress, and until when, in time, new jobs idle. */
typedef struct Lull {
    uint64_t first_mark;
    Nanoseconds end;
} Lull;

/* The moments at which a fault does most harm, and which seldom come. */
static const char *const prized_kinds[] = {
    "transaction-validated", "transaction-committed", "range-split",
    "range-freezing",        "range-merged",          "members-changing",
    "replica-seeded",        "snapshot-installed",    "leader-elected",
};

/* Events that an idle cluster has too, or that only echo a fault or another event. */
static const char *const ignored_kinds[] = {
    "connection-lost", "fault-fired",    "node-stopped",  "replica-loaded", "vote-granted",
    "entries-stored",  "commit-learned", "entry-applied", "read-served",    "timestamp-given",
    "check-started",   "client-spoke",   "index-cut"};

/* A kind of event, as a cause of faults. */
typedef struct Provoker {
    uint64_t count;
    uint64_t shares; /* of the wishes */
} Provoker;

struct Nemesis {
    bool was_awake;
    uint32_t weights[TRICK_COUNT]; /* 0 for the tricks that are off */
    uint32_t total_weight;
    uint64_t marks_per_wish;

    uint64_t marks;
    uint64_t plays_since_mark;
    uint64_t sharing_kinds;
    bool is_wished[TRICK_COUNT];
    size_t wish_count;
    LIST(Lull) lulls;
    Nanoseconds long_outage_end;

    Alarm *mendings; /* for each node */
    Alarm inspection;
    bool has_news;             /* something has happened since the supervisor was asked */
    bool was_replicated;       /* when it was */
    Nanoseconds replicated_at; /* when that was */
};

bool nemesis_is_awake(const Simulator *simulator)
{
    return simulator->seeded == SEEDED_EVERYTHING && !simulator->is_plain &&
           simulator->options.faults != FAULTS_NONE;
}

/* The state of the cluster. */

static NodeSet nodes_out(const Simulator *simulator)
{
    NodeSet out = 0;
    EACH_MACHINE(machine, simulator)
        if (machine->is_down || machine->is_booting)
            out |= ONLY_NODE(machine->host.node);
    EACH_INJECTION(injection, simulator)
        if (fault_traits(injection->fault.kind)->disables)
            out |= fault_victims(&injection->fault);
    return out;
}

/* Whether a store is damaged, or was replaced too shortly before `time` for anybody to know. */
static bool has_victim(const Simulator *simulator, Nanoseconds time)
{
    EACH_MACHINE(machine, simulator)
        if (machine->has_damaged_store ||
            (machine->new_disk_since != 0 && machine->new_disk_since > time - WIPE_UNNOTICED))
            return true;
    return false;
}

static bool is_replicated(const Simulator *simulator)
{
    const Nemesis *nemesis = simulator->nemesis;
    return nemesis->was_replicated && nemesis->replicated_at >= nemesis->long_outage_end &&
           !has_victim(simulator, nemesis->replicated_at);
}

/* By an alarm, since in the midst of an event the engine is in no state to be looked at. */
static void inspect(void *context)
{
    Simulator *simulator = context;
    Nemesis *nemesis = simulator->nemesis;
    const Supervisor *supervisor = &simulator->supervisor;
    Nanoseconds now = simulator->agenda.now;
    agenda_set(&simulator->agenda, &nemesis->inspection, now + INSPECTION_INTERVAL);
    if (!supervisor->is_fully_replicated || nodes_out(simulator) || has_victim(simulator, now) ||
        (is_replicated(simulator) && !nemesis->has_news))
        return;
    nemesis->has_news = false;
    nemesis->was_replicated = supervisor->is_fully_replicated(supervisor->context);
    nemesis->replicated_at = now;
}

/* Lulls and mending. */

static void plan_lull(Simulator *simulator, RandomStream *random, Nanoseconds duration)
{
    Nemesis *nemesis = simulator->nemesis;
    uint64_t marks = choice_spread(random_next(random), 1, MOST_OUTAGE_MARKS);
    uint64_t tail = choice_spread(random_next(random), SHORTEST_TAIL, LONGEST_TAIL);
    APPEND(simulator->arena, &nemesis->lulls,
           {nemesis->marks + marks, simulator->agenda.now + duration - (Nanoseconds)tail});
}

Nanoseconds nemesis_lull(Simulator *simulator)
{
    Nemesis *nemesis = simulator->nemesis;
    Nanoseconds now = simulator->agenda.now;
    Nanoseconds end = now;
    size_t kept = 0;
    EACH(lull, nemesis->lulls) {
        if (lull->first_mark <= nemesis->marks)
            end = MAX(end, lull->end);
        if (lull->end > now)
            nemesis->lulls.items[kept++] = *lull;
    }
    nemesis->lulls.count = kept;
    return end - now;
}

static void mend(void *machine)
{
    machine_mend(machine);
}

/* Returns how long that is from now. */
static Nanoseconds plan_mending(Machine *machine, RandomStream *random, Nanoseconds earliest)
{
    Simulator *simulator = machine->simulator;
    Nanoseconds wait = earliest + choose_outage_duration(random);
    agenda_set(&simulator->agenda, &simulator->nemesis->mendings[machine->host.node - 1],
               simulator->agenda.now + wait);
    plan_lull(simulator, random, wait);
    return wait;
}

/* FAULT-26 */
void nemesis_note_stop(Machine *machine, const Error *reason)
{
    Simulator *simulator = machine->simulator;
    if (!nemesis_is_awake(simulator))
        return;
    if (machine->has_damaged_store || error_is(reason, SQLSTATE_IO_ERROR) ||
        error_is(reason, SQLSTATE_DISK_FULL)) {
        RandomStream random = {.seed = random_mix(machine->seed, ~machine->host.run_number)};
        plan_mending(machine, &random, 0);
    } else if (!simulator->violation) {
        simulator->violation = error_new(simulator->arena, SQLSTATE_INTERNAL_ERROR,
                                         "n%u stopped, and no fault accounts for it: %s: %s",
                                         machine->host.node, reason->sqlstate, reason->message);
    }
}

/* Playing a trick. */

/* Whether or not the victim ever notices, it gets a new disk in the end. */
static void follow_up_destruction(Scene *scene, const Plot *plot)
{
    Simulator *simulator = scene->simulator;
    Machine *victim = machine_numbered(simulator, first_node(plot->fault.nodes));
    Nanoseconds duration = plot->fault.duration;
    simulator->nemesis->was_replicated = false;
    if (plot->reboots_victim)
        injection_begin_seeded(simulator,
                               &(Fault){FAULT_CRASH, plot->fault.nodes, .duration = duration},
                               random_next(&scene->random));
    if (plot->fault.kind != FAULT_WIPE)
        duration = plan_mending(victim, &scene->random, duration);
    plan_lull(simulator, &scene->random, duration + REBUILDING_TIME);
}

static bool play(const Trick *trick, Scene *scene)
{
    Simulator *simulator = scene->simulator;
    Nemesis *nemesis = simulator->nemesis;
    scene->out = nodes_out(simulator);
    scene->may_destroy = is_replicated(simulator);
    scene->may_last_long = !has_victim(simulator, simulator->agenda.now) &&
                           (scene->may_destroy || !simulator->supervisor.is_fully_replicated);

    Plot plot = {.fault = {trick->kind, .duration = choose_outage_duration(&scene->random)}};
    if (simulator->options.node_count < trick->least_nodes || !trick->plan(scene, &plot))
        return false;
    const Injection *injection =
        injection_begin_seeded(simulator, &plot.fault, random_next(&scene->random));
    nemesis->plays_since_mark++;
    if (plot.is_long)
        nemesis->long_outage_end = simulator->agenda.now + plot.fault.duration;
    if (!injection->has_ended && trick->kind != FAULT_LOST_REPLY)
        plan_lull(simulator, &scene->random, plot.fault.duration);
    if (plot.destroys && injection->has_struck)
        follow_up_destruction(scene, &plot);
    return true;
}

static void set_wished(Nemesis *nemesis, size_t trick, bool is_wished)
{
    nemesis->wish_count += (size_t)is_wished - (size_t)nemesis->is_wished[trick];
    nemesis->is_wished[trick] = is_wished;
}

/* A trick that needs an occasion is kept for one. Any other is played now or not at all. */
static void make_wish(Scene *scene)
{
    Nemesis *nemesis = scene->simulator->nemesis;
    uint64_t draw = random_below(&scene->random, nemesis->total_weight);
    size_t trick = 0;
    while (draw >= nemesis->weights[trick])
        draw -= nemesis->weights[trick++];
    if (tricks[trick].is_occasion)
        set_wished(nemesis, trick, true);
    else
        play(&tricks[trick], scene);
}

static void grant_a_wish(Scene *scene)
{
    Nemesis *nemesis = scene->simulator->nemesis;
    size_t first = random_below(&scene->random, TRICK_COUNT);
    for (size_t i = 0; i < TRICK_COUNT; i++) {
        size_t trick = (first + i) % TRICK_COUNT;
        if (nemesis->is_wished[trick] && tricks[trick].is_occasion(scene->event) &&
            play(&tricks[trick], scene)) {
            set_wished(nemesis, trick, false);
            return;
        }
    }
}

/* The pace. */

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static Provoker *provoker_named(Simulator *simulator, const char *name)
{
    Provoker *kind = NEW(simulator->arena, Provoker);
    if (!is_among(name, ignored_kinds, COUNT_OF(ignored_kinds)))
        kind->shares = is_among(name, prized_kinds, COUNT_OF(prized_kinds)) ? PRIZED_SHARES : 1;
    simulator->nemesis->sharing_kinds += kind->shares > 0;
    return kind;
}

/* FAULT-21: a kind's shares do not depend on how often it occurs, so a rare one is often hit. */
static uint64_t wish_period(const Nemesis *nemesis, const Provoker *kind)
{
    uint64_t marks_per_share = nemesis->sharing_kinds * nemesis->marks_per_wish;
    uint64_t period = kind->count * marks_per_share / (kind->shares * (nemesis->marks + 1));
    return MAX(period, SHORTEST_EVENT_PERIOD);
}

/* FAULT-22: however much work a statement is, there comes a gap in which it fits. */
static bool comes_to_pass(Scene *scene, uint64_t period)
{
    uint64_t halvings = MIN(scene->simulator->nemesis->plays_since_mark, MOST_HALVINGS);
    return random_below(&scene->random, period << halvings) == 0;
}

void nemesis_note_progress(Simulator *simulator)
{
    if (!nemesis_is_awake(simulator))
        return;
    simulator->nemesis->marks++;
    simulator->nemesis->plays_since_mark = 0;
}

void nemesis_offer(Machine *machine, KnownKind *known, const Event *event)
{
    Simulator *simulator = machine->simulator;
    Nemesis *nemesis = simulator->nemesis;
    if (nemesis->total_weight == 0 || (known->has_frame && event_has(event, "frame", "post")))
        return;
    if (!known->provoker)
        known->provoker = provoker_named(simulator, event->kind);
    Provoker *kind = known->provoker;
    if (kind->shares == 0)
        return;
    kind->count++;
    nemesis->has_news = true;
    if (names_equal(event->kind, "transaction-committed"))
        nemesis_note_progress(simulator);

    Scene scene = {simulator, event,
                   .random.seed = runtime_choose(machine->runtime, event->kind, UINT64_MAX)};
    if (comes_to_pass(&scene, wish_period(nemesis, kind)))
        make_wish(&scene);
    else if (nemesis->wish_count > 0 && comes_to_pass(&scene, 2))
        grant_a_wish(&scene);
}

/* Waking and sleeping. */

static Injection *find_seeded(const Simulator *simulator)
{
    EACH_INJECTION(injection, simulator)
        if (injection->is_seeded)
            return injection;
    return NULL;
}

static void fall_asleep(Simulator *simulator)
{
    Nemesis *nemesis = simulator->nemesis;
    agenda_cancel(&simulator->agenda, &nemesis->inspection);
    nemesis->lulls.count = 0;
    nemesis->was_replicated = false;
    nemesis->long_outage_end = 0;

    intervention_begin(simulator);
    EACH_MACHINE(machine, simulator) {
        Alarm *mending = &nemesis->mendings[machine->host.node - 1];
        if (mending->position != 0)
            machine_mend(machine);
        agenda_cancel(&simulator->agenda, mending);
    }
    for (Injection *injection; (injection = find_seeded(simulator));)
        injection_end(injection);
    intervention_end(simulator);
}

void nemesis_reconsider(Simulator *simulator)
{
    Nemesis *nemesis = simulator->nemesis;
    bool is_awake = nemesis_is_awake(simulator);
    if (is_awake == nemesis->was_awake)
        return;
    nemesis->was_awake = is_awake;
    if (is_awake)
        agenda_set(&simulator->agenda, &nemesis->inspection, simulator->agenda.now);
    else
        fall_asleep(simulator);
}

static void choose_tricks(Simulator *simulator, Nemesis *nemesis)
{
    const Temper *temper = &tempers[simulator->options.faults];
    for (size_t i = 0; i < TRICK_COUNT; i++) {
        uint64_t label = bytes_hash(bytes_of_text(fault_kind_name(tricks[i].kind)), 0);
        if (machine_count(simulator) >= tricks[i].least_nodes &&
            simulator_choose(simulator, "trick-is-on", label, 100) < temper->percent_of_tricks)
            nemesis->weights[i] = tricks[i].weight;
        nemesis->total_weight += nemesis->weights[i];
    }
    nemesis->marks_per_wish =
        choice_spread(simulator_choose(simulator, "marks-per-wish", 0, UINT64_MAX),
                      temper->least_marks_per_wish, temper->most_marks_per_wish);
}

/* PIN-4 */
static void focus_tricks(const Simulator *simulator, Nemesis *nemesis)
{
    const FaultFocus *focus = &simulator->options.focus;
    for (size_t i = 0; i < TRICK_COUNT; i++) {
        if (machine_count(simulator) >= tricks[i].least_nodes &&
            focus_includes(focus, fault_kind_name(tricks[i].kind)))
            nemesis->weights[i] = tricks[i].weight;
        nemesis->total_weight += nemesis->weights[i];
    }
    nemesis->marks_per_wish = focus->pace - 1;
}

void nemesis_start(Simulator *simulator)
{
    Arena *arena = simulator->arena;
    Nemesis *nemesis = NEW(arena, Nemesis);
    nemesis->inspection = (Alarm){.ring = inspect, .context = simulator};
    nemesis->mendings = NEW_ARRAY(arena, Alarm, machine_count(simulator));
    for (size_t i = 0; i < machine_count(simulator); i++)
        nemesis->mendings[i] = (Alarm){.ring = mend, .context = &simulator->machines[i]};
    if (simulator->options.focus.names.count > 0)
        focus_tricks(simulator, nemesis);
    else
        choose_tricks(simulator, nemesis);
    simulator->nemesis = nemesis;
}
