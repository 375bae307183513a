/*
 * Replication goes wrong when one fault meets the recovery from another, in the same range. So an
 * upheaval is a chain: a blow in the course of a range's work, and more at the steps by which the
 * range then recovers. A blow names no node, and so hits whichever has the event.
 */
#include "fuzz/generate/upheavals.h"

enum {
    KIND_PERCENT = 60,
    RANGE_CHANGE_PERCENT = 30,
    MOST_AFTERSHOCKS = 3,
};

typedef enum Blow {
    BLOW_ISOLATION,
    BLOW_CRASH,
    BLOW_BLACKOUT, /* no two nodes can talk */
    BLOW_POWER_CUT,
    BLOW_PAUSE,
    BLOW_SUSPENSION,
    BLOW_ONE_LINK,
    BLOW_ONE_WAY,
    BLOW_RESET,
    BLOW_COUNT,
} Blow;

typedef struct Moment {
    const char *kind;
    int weight;
    int latest; /* of its occurrences in a round, that is worth waiting for */
} Moment;

static const Moment first_moments[] = {
    {"command-proposed", 8, 4},     {"entries-committed", 4, 4}, {"entries-stored", 1, 9},
    {"entries-acknowledged", 1, 6}, {"read-served", 2, 6},
};

static const Moment recovery_moments[] = {
    {"vote-stored", 3, 3},       {"snapshot-installed", 2, 1}, {"members-changing", 2, 2},
    {"entries-committed", 1, 9}, {"replica-seeded", 1, 1},
};

struct Upheavals {
    const char *table;
    int last_key;
    int blow_weights[BLOW_COUNT];
    int aftershock_percent;
};

/* The chain that is being written. */
typedef struct Upheaval {
    Draft *draft;
    const Upheavals *kinds;
    const char *range;
    int elections; /* that have been given a blow */
} Upheaval;

Upheavals *upheavals_draw(Draft *draft, const char *table, int last_key)
{
    static const int weights[BLOW_COUNT] = {12, 8, 4, 1, 2, 2, 1, 2, 1};
    static const int aftershock_percents[] = {30, 60, 80};
    Upheavals *upheavals = NEW(draft->text.arena, Upheavals);
    *upheavals =
        (Upheavals){table, last_key, .aftershock_percent = DRAW_FROM(draft, aftershock_percents)};
    size_t certain = draw_weighted(draft, weights, BLOW_COUNT);
    for (size_t i = 0; i < BLOW_COUNT; i++)
        upheavals->blow_weights[i] =
            draw_chance(draft, KIND_PERCENT) || i == certain ? weights[i] : 0;
    return upheavals;
}

static const char *event_of(const Upheaval *upheaval, const char *kind, int nth)
{
    Arena *arena = upheaval->draft->text.arena;
    return arena_format(arena, "(%s, range=%s%s)", kind, upheaval->range,
                        nth > 1 ? arena_format(arena, ", nth=%d", nth) : "");
}

static const char *draw_event(const Upheaval *upheaval, const Moment *moments, size_t count)
{
    Draft *draft = upheaval->draft;
    int *weights = NEW_ARRAY(draft->text.arena, int, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = moments[i].weight;
    const Moment *moment = &moments[draw_weighted(draft, weights, count)];
    int latest = draw(draft, 1, moment->latest);
    return event_of(upheaval, moment->kind, draw(draft, 1, latest));
}

/* On either side of an election's time-out, a leader's patience, and a peer's being down. */
static const char *draw_duration(Draft *draft)
{
    static const char *const durations[] = {"50ms", "1500ms", "2500ms", "5s", "5s", "8s", "8s"};
    return DRAW_FROM(draft, durations);
}

static const char *every_node(const Draft *draft)
{
    Buffer nodes = {.arena = draft->text.arena};
    for (uint32_t node = 1; node <= draft->node_count; node++)
        buffer_format(&nodes, "%sn%u", node > 1 ? "," : "", node);
    return buffer_text(&nodes);
}

/* The directive up to its duration. */
static const char *draw_blow(Draft *draft, Blow blow)
{
    Arena *arena = draft->text.arena;
    int node = draw(draft, 1, (int)draft->node_count);
    switch (blow) {
    case BLOW_ISOLATION:
        return "partition for";
    case BLOW_CRASH:
        return "crash restart-after";
    case BLOW_BLACKOUT:
        return "hold message=raft for";
    case BLOW_POWER_CUT:
        return arena_format(arena, "crash %s restart-after", every_node(draft));
    case BLOW_PAUSE:
        return "pause for";
    case BLOW_SUSPENSION:
        return "suspend for";
    case BLOW_ONE_LINK:
        return arena_format(arena, "partition peers=n%d for", node);
    default:
        return arena_format(arena, "one-way %s=n%d for", draw_chance(draft, 50) ? "to" : "from",
                            node);
    }
}

/* A victim that returns just as its successor is elected has a log that is still in the running. */
static void write_blow(const Upheaval *upheaval, const char *event, bool has_sequel)
{
    Draft *draft = upheaval->draft;
    Blow blow = (Blow)draw_weighted(draft, upheaval->kinds->blow_weights, BLOW_COUNT);
    if (blow == BLOW_RESET) {
        draft_line(draft, "reset at=%s optional", event);
        return;
    }
    const char *directive = draw_blow(draft, blow);
    bool hits_one = blow != BLOW_BLACKOUT && blow != BLOW_POWER_CUT;
    if (hits_one && draw_chance(draft, has_sequel ? 70 : 15))
        draft_line(draft, "%s=8s at=%s until=%s optional", directive, event,
                   event_of(upheaval, "leader-elected", 1));
    else
        draft_line(draft, "%s=%s at=%s optional", directive, draw_duration(draft), event);
}

static const char *draw_aftershock_event(Upheaval *upheaval)
{
    if (draw_chance(upheaval->draft, 30))
        return draw_event(upheaval, recovery_moments, COUNT_OF(recovery_moments));
    return event_of(upheaval, "leader-elected", ++upheaval->elections);
}

static void write_chain(Upheaval *upheaval, const char *first_event)
{
    const char *event = first_event;
    for (int left = MOST_AFTERSHOCKS;; left--) {
        bool has_sequel =
            left > 0 && draw_chance(upheaval->draft, upheaval->kinds->aftershock_percent);
        write_blow(upheaval, event, has_sequel);
        if (!has_sequel)
            return;
        event = draw_aftershock_event(upheaval);
    }
}

static void write_range_change(const Upheaval *upheaval, int key)
{
    Draft *draft = upheaval->draft;
    const char *table = upheaval->kinds->table;
    const char *event = draw_event(upheaval, first_moments, COUNT_OF(first_moments));
    if (draw_chance(draft, 60))
        draft_line(draft, "move %s key=%d to=%d at=%s optional", table, key,
                   draw(draft, 1, (int)draft->node_count), event);
    else
        draft_line(draft, "%s %s key=%d at=%s optional", draw_chance(draft, 50) ? "split" : "merge",
                   table, key, event);
}

/* UPHEAVAL-1. Every transaction also needs the root, which seldom has an entry, and its record. */
void upheavals_write(Draft *draft, const Upheavals *upheavals)
{
    Arena *arena = draft->text.arena;
    int key = draw(draft, 1, upheavals->last_key);
    int choice = draw(draft, 1, 10);
    Upheaval upheaval = {draft, upheavals, .range = choice == 1 ? "1" : "3"};
    if (choice > 2)
        upheaval.range = arena_format(arena, "%s:%d", upheavals->table, key);

    draft_line(draft, "%s", "");
    if (draw_chance(draft, RANGE_CHANGE_PERCENT))
        write_range_change(&upheaval, key);
    if (draft->faults == FAULTS_NONE || draft->node_count == 1)
        return;
    write_chain(&upheaval, choice == 1
                               ? event_of(&upheaval, "read-started", draw(draft, 4, 12))
                               : draw_event(&upheaval, first_moments, COUNT_OF(first_moments)));
}
