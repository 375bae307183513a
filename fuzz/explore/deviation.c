#include "fuzz/explore/deviation.h"

#include <inttypes.h>

#include "base/map.h"
#include "harness/script/glossary.h"
#include "harness/trace/event_class.h"

/* Time for the rest of a statement to get as far as it can, and far too little for a time-out. */
#define DELAY "50ms"

/* Time for the others to elect leaders, and to take the node for down. */
#define OUTAGE "5s"

const char inert_directive[] = "suspend at=(knob-set, knob=none) optional";

/* The directive without its at=, or NULL if the kind has nothing to try at this event. */
typedef const char *Proposer(Arena *arena, const Event *event);

static bool goes_to_a_peer(const Event *event)
{
    return event_is(event, "message-sent") && event_field(event, "to")->number != event->node;
}

static const char *link_of(Arena *arena, const Event *event)
{
    return arena_format(arena, "message=%.*s from=n%u to=n%" PRId64,
                        BYTES_ARGUMENTS(event_field(event, "method")->bytes), event->node,
                        event_field(event, "to")->number);
}

/* A frame is received outside any fiber, and holding it covers that. */
static const char *propose_suspend(Arena *arena, const Event *event)
{
    (void)arena;
    return event_is(event, "message-received") ? NULL : "suspend for=" DELAY;
}

static const char *propose_hold(Arena *arena, const Event *event)
{
    return goes_to_a_peer(event) ? arena_format(arena, "hold %s for=" DELAY, link_of(arena, event))
                                 : NULL;
}

/* Between two of these a node changes only its memory, so a crash anywhere there is the same. */
static const char *propose_crash(Arena *arena, const Event *event)
{
    (void)arena;
    bool is_seen = goes_to_a_peer(event) || event_is(event, "disk-write") ||
                   event_is(event, "disk-sync") || event_is(event, "record-finished");
    return is_seen ? "crash restart-after=" OUTAGE : NULL;
}

static const char *propose_reset(Arena *arena, const Event *event)
{
    return goes_to_a_peer(event)
               ? arena_format(arena, "reset peers=n%" PRId64, event_field(event, "to")->number)
               : NULL;
}

static const char *propose_lost_reply(Arena *arena, const Event *event)
{
    return goes_to_a_peer(event) && event_says(event, "frame", "reply")
               ? arena_format(arena, "lost-reply %s", link_of(arena, event))
               : NULL;
}

static const char *propose_partition(Arena *arena, const Event *event)
{
    (void)arena;
    return goes_to_a_peer(event) ? "partition for=" OUTAGE : NULL;
}

static const char *propose_disk_error(Arena *arena, const Event *event)
{
    (void)arena;
    return event_is(event, "disk-write") ? "disk-error for=" OUTAGE : NULL;
}

static const struct {
    const char *name;
    const char *scope;
    Proposer *propose;
} kinds[] = {
    [DEVIATION_SUSPEND] = {"suspend", "each event of a fiber", propose_suspend},
    [DEVIATION_HOLD] = {"hold", "each frame between nodes", propose_hold},
    [DEVIATION_CRASH] = {"crash", "each frame, write and sync", propose_crash},
    [DEVIATION_RESET] = {"reset", "each frame between nodes", propose_reset},
    [DEVIATION_LOST_REPLY] = {"lost-reply", "each reply", propose_lost_reply},
    [DEVIATION_PARTITION] = {"partition", "each frame between nodes", propose_partition},
    [DEVIATION_DISK_ERROR] = {"disk-error", "each write", propose_disk_error},
    [DEVIATION_POINT] = {"point", "each fault point on each node", NULL},
};

const char *deviation_kind_name(DeviationKind kind)
{
    return kinds[kind].name;
}

const char *deviation_kind_scope(DeviationKind kind)
{
    return kinds[kind].scope;
}

bool deviation_is_fault(DeviationKind kind)
{
    return kind >= DEVIATION_CRASH;
}

/* What tells the event from others, but for its number. */
static const char *name_of(Arena *arena, const Event *event)
{
    const EventField *method = event_field(event, "method");
    if (!event_is(event, "message-sent"))
        return arena_format(arena, "%s@n%u", event->kind, event->node);
    return arena_format(arena, "%s@n%u, method=%.*s, to=%" PRId64, event->kind, event->node,
                        BYTES_ARGUMENTS(method->bytes), event_field(event, "to")->number);
}

/* Heartbeats go on whatever a record does, and the others are the simulator's own. */
static bool is_background(const Event *event)
{
    return event_says(event, "method", "heartbeat") || event_is(event, "fault-struck") ||
           event_is(event, "fault-ended") || event_is(event, "knob-set");
}

static DeviationList list_points(Arena *arena, uint32_t node_count)
{
    DeviationList list = {0};
    TermList points = glossary_list(arena, TOPIC_FAULT_POINTS);
    EACH(point, points) {
        for (NodeId node = 1; node <= node_count; node++)
            APPEND(arena, &list,
                   {DEVIATION_POINT, .directive = arena_format(arena, "point %s on=n%u optional",
                                                               (*point)->name, node)});
    }
    return list;
}

/* EXPLORE-2 */
DeviationList deviations_list(Arena *arena, DeviationKind kind, EventList events,
                              uint32_t node_count)
{
    if (kind == DEVIATION_POINT)
        return list_points(arena, node_count);

    DeviationList list = {0};
    Map counts = {.arena = arena};
    EACH(event, events) {
        if (is_background(event))
            continue;
        const char *name = name_of(arena, event);
        MapEntry *entry = map_entry(&counts, bytes_of_text(name));
        if (!entry->value)
            entry->value = NEW(arena, size_t);
        size_t nth = ++*(size_t *)entry->value;

        const char *action = kinds[kind].propose(arena, event);
        if (action)
            APPEND(arena, &list,
                   {kind, arena_format(arena, "%s at=(%s, nth=%zu) optional", action, name, nth),
                    (size_t)(event - events.items) + 1});
    }
    return list;
}
