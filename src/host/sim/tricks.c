#include "host/sim/tricks.h"

#include <string.h>

#include "host/sim/event_stream.h"
#include "host/sim/injection.h"
#include "host/sim/store_damage.h"
#include "runtime/choice.h"

enum {
    LONG_OUTAGE_PERIOD = 12, /* one crash or partition in so many */
    MASS_CRASH_PERIOD = 10,
    LEAST_REPLICATED_NODES = 3,
};

static bool one_in(Scene *scene, uint64_t period)
{
    return random_below(&scene->random, period) == 0;
}

/* Up to but not including `bound`. */
static Nanoseconds spread(RandomStream *random, Nanoseconds least, Nanoseconds bound)
{
    return (Nanoseconds)choice_spread(random_next(random), (uint64_t)least, (uint64_t)bound - 1);
}

/* A quarter are long enough for peers to miss several heartbeats. */
Nanoseconds choose_outage_duration(RandomStream *random)
{
    if (random_below(random, 4) == 0)
        return spread(random, 2 * SECONDS, 8 * SECONDS);
    return spread(random, MILLISECONDS, 2 * SECONDS);
}

/* Victims. */

static NodeSet actor(const Scene *scene)
{
    return ONLY_NODE(scene->event->node);
}

static NodeSet others(const Scene *scene, NodeSet nodes)
{
    return all_nodes(scene->simulator) & ~nodes;
}

static NodeSet one_of(Scene *scene, NodeSet nodes)
{
    for (uint64_t skipped = random_below(&scene->random, count_nodes(nodes)); skipped > 0;
         skipped--)
        nodes &= nodes - 1;
    return ONLY_NODE(first_node(nodes));
}

static NodeSet any_nodes(Scene *scene)
{
    NodeSet low = random_next(&scene->random);
    return low | (NodeSet)random_next(&scene->random) << 64;
}

/* Mostly the node that is at work; otherwise any, for the work may be about to need it. */
static NodeSet choose_victim(Scene *scene)
{
    return one_in(scene, 4) ? one_of(scene, all_nodes(scene->simulator)) : actor(scene);
}

/* With one or two nodes there is no minority, and one node may be out all the same. */
static bool leaves_majority(const Scene *scene, NodeSet victims)
{
    uint32_t minority = (scene->simulator->options.node_count - 1) / 2;
    return count_nodes(scene->out | victims) <= MAX(minority, 1);
}

/* Occasions. */

/* Of a frame that is being sent. */
static NodeSet addressee(const Event *event)
{
    return ONLY_NODE(event_field(event, "to")->number);
}

static bool is_sending(const Event *event)
{
    return strcmp(event->kind, "message-sent") == 0;
}

static bool is_replying(const Event *event)
{
    return is_sending(event) && event_has(event, "frame", "reply") &&
           addressee(event) != ONLY_NODE(event->node);
}

static bool is_writing(const Event *event)
{
    return strcmp(event->kind, "disk-write") == 0;
}

static bool is_writing_page(const Event *event)
{
    return is_writing(event) && is_database_name(event_field(event, "file")->bytes);
}

/* The network. */

static void choose_peers(Scene *scene, Plot *plot)
{
    NodeSet peers = others(scene, plot->fault.nodes);
    plot->fault.peers = one_in(scene, 2) ? one_of(scene, peers) : peers;
}

static bool plan_delay(Scene *scene, Plot *plot)
{
    plot->fault.nodes = choose_victim(scene);
    plot->fault.amount = spread(&scene->random, MILLISECONDS, SECONDS);
    choose_peers(scene, plot);
    return true;
}

/* Aims at the frame that is being sent. */
static bool plan_hold(Scene *scene, Plot *plot)
{
    Bytes method = event_field(scene->event, "method")->bytes;
    if (method.size >= sizeof plot->name)
        return false;
    plot->fault.name = memcpy(plot->name, method.data, method.size);
    plot->fault.nodes = addressee(scene->event);
    plot->fault.duration = spread(&scene->random, MILLISECONDS, SECONDS);
    return true;
}

static bool plan_lost_reply(Scene *scene, Plot *plot)
{
    plot->fault.nodes = actor(scene);
    plot->fault.peers = addressee(scene->event);
    return true;
}

static bool plan_reset(Scene *scene, Plot *plot)
{
    plot->fault.nodes = choose_victim(scene);
    choose_peers(scene, plot);
    return true;
}

static void consider_lasting_long(Scene *scene, Plot *plot)
{
    plot->is_long = scene->may_last_long && scene->out == 0 &&
                    scene->simulator->options.node_count >= LEAST_REPLICATED_NODES &&
                    one_in(scene, LONG_OUTAGE_PERIOD);
    if (plot->is_long)
        plot->fault.duration = spread(&scene->random, 45 * SECONDS, 90 * SECONDS);
}

/* One node or two, cut off from all the others or from just one. */
static bool plan_cut(Scene *scene, Plot *plot)
{
    NodeSet side = choose_victim(scene);
    NodeSet wider_side = side | one_of(scene, others(scene, side));
    if (one_in(scene, 3) && leaves_majority(scene, wider_side))
        side = wider_side;
    plot->fault.nodes = side;
    plot->fault.peers = others(scene, side);
    if (side != wider_side && one_in(scene, 4))
        plot->fault.peers = one_of(scene, plot->fault.peers);
    return leaves_majority(scene, side);
}

static bool plan_partition(Scene *scene, Plot *plot)
{
    bool is_allowed = plan_cut(scene, plot);
    if (count_nodes(plot->fault.peers) + 1 == scene->simulator->options.node_count)
        consider_lasting_long(scene, plot);
    return is_allowed;
}

static bool plan_one_way(Scene *scene, Plot *plot)
{
    bool is_allowed = plan_cut(scene, plot);
    if (one_in(scene, 2)) {
        NodeSet senders = plot->fault.peers;
        plot->fault.peers = plot->fault.nodes;
        plot->fault.nodes = senders;
    }
    return is_allowed && leaves_majority(scene, fault_victims(&plot->fault));
}

/* Nodes and clocks. */

static bool plan_outage(Scene *scene, Plot *plot)
{
    plot->fault.nodes = choose_victim(scene);
    return leaves_majority(scene, plot->fault.nodes);
}

static bool plan_crash(Scene *scene, Plot *plot)
{
    if (!one_in(scene, MASS_CRASH_PERIOD)) {
        consider_lasting_long(scene, plot);
        return plan_outage(scene, plot);
    }
    NodeSet crowd = one_in(scene, 2) ? EVERY_NODE : any_nodes(scene);
    plot->fault.nodes = actor(scene) | crowd;
    return true;
}

/* A drained node still serves its ranges, so any number may be. */
static bool plan_drain(Scene *scene, Plot *plot)
{
    plot->fault.nodes = choose_victim(scene);
    return true;
}

static bool plan_clock_skew(Scene *scene, Plot *plot)
{
    plot->fault.nodes = choose_victim(scene);
    bool is_fast = one_in(scene, 2);
    plot->fault.amount = is_fast ? spread(&scene->random, 1, 200) : -spread(&scene->random, 1, 66);
    return true;
}

static bool plan_clock_jump(Scene *scene, Plot *plot)
{
    plot->fault.nodes = choose_victim(scene);
    Nanoseconds distance = spread(&scene->random, MILLISECONDS, 60 * SECONDS);
    plot->fault.amount = one_in(scene, 2) ? distance : -distance;
    return true;
}

/* Disks. */

static bool plan_for_writer(Scene *scene, Plot *plot)
{
    plot->fault.nodes = actor(scene);
    return leaves_majority(scene, plot->fault.nodes);
}

static bool crash_writer(Scene *scene, Plot *plot, Unsynced unsynced)
{
    plot->fault.kind = FAULT_CRASH;
    plot->fault.unsynced = unsynced;
    return plan_for_writer(scene, plot);
}

static bool plan_lost_write(Scene *scene, Plot *plot)
{
    return crash_writer(scene, plot, one_in(scene, 2) ? UNSYNCED_LOST : UNSYNCED_MIXED);
}

static bool plan_torn_write(Scene *scene, Plot *plot)
{
    return crash_writer(scene, plot, UNSYNCED_TORN);
}

/* FAULT-24 */
static bool may_destroy(const Scene *scene, Plot *plot)
{
    plot->destroys = true;
    return scene->may_destroy && (scene->out & ~plot->fault.nodes) == 0;
}

static bool plan_torn_page(Scene *scene, Plot *plot)
{
    return crash_writer(scene, plot, UNSYNCED_TORN_PAGES) && may_destroy(scene, plot);
}

static bool plan_wipe(Scene *scene, Plot *plot)
{
    plot->fault.nodes = choose_victim(scene);
    return may_destroy(scene, plot);
}

static bool plan_corruption(Scene *scene, Plot *plot)
{
    plot->reboots_victim = !one_in(scene, 3);
    return plan_wipe(scene, plot);
}

/* Those that the rules often forbid weigh more, and so does the crash, which has several forms. */
const Trick tricks[TRICK_COUNT] = {
    /* kind, weight, least nodes, occasion, plan */
    {FAULT_DELAY, 2, 2, NULL, plan_delay},
    {FAULT_HOLD, 2, 1, is_sending, plan_hold},
    {FAULT_RESET, 3, 2, NULL, plan_reset},
    {FAULT_LOST_REPLY, 3, 2, is_replying, plan_lost_reply},
    {FAULT_PARTITION, 3, 2, NULL, plan_partition},
    {FAULT_ONE_WAY, 2, 2, NULL, plan_one_way},
    {FAULT_CRASH, 5, 1, NULL, plan_crash},
    {FAULT_PAUSE, 2, 1, NULL, plan_outage},
    {FAULT_DRAIN, 2, 1, NULL, plan_drain},
    {FAULT_CLOCK_SKEW, 2, 1, NULL, plan_clock_skew},
    {FAULT_CLOCK_JUMP, 2, 1, NULL, plan_clock_jump},
    {FAULT_DISK_ERROR, 2, 1, is_writing, plan_for_writer},
    {FAULT_DISK_FULL, 2, 1, is_writing, plan_for_writer},
    {FAULT_LOST_WRITE, 2, 1, is_writing, plan_lost_write},
    {FAULT_TORN_WRITE, 2, 1, is_writing, plan_torn_write},
    {FAULT_TORN_PAGE, 2, LEAST_REPLICATED_NODES, is_writing_page, plan_torn_page},
    {FAULT_CORRUPTION, 3, LEAST_REPLICATED_NODES, NULL, plan_corruption},
    {FAULT_WIPE, 3, LEAST_REPLICATED_NODES, NULL, plan_wipe},
};
