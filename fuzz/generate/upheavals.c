/*
 * Replication goes wrong when one fault meets the recovery from another, in the same range. So an
 * upheaval is a chain: a blow in the course of a range's work, and more at the steps by which the
 * range then recovers. A blow names no node, and so hits whichever has the event.
 */
#include "fuzz/generate/upheavals.h"

enum {
    KIND_PERCENT = 60,
    RANGE_CHANGE_PERCENT = 30,
    EXCHANGE_PERCENT = 70,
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

/* An event of a range. */
typedef struct Moment {
    const char *kind;
    const char *fields;
    int weight;
    int latest; /* of its occurrences in a round, that is worth waiting for; 0 for each in turn */
} Moment;

typedef LIST(const Moment) MomentList;

#define MOMENTS(array) ((MomentList){.items = (array), .count = COUNT_OF(array)})

static const Moment of_work[] = {
    {"command-proposed", "", 8, 4}, {"entries-committed", "", 4, 4},
    {"entries-stored", "", 1, 9},   {"entries-acknowledged", "", 1, 6},
    {"read-served", "", 2, 6},
};

/* The root seldom has an entry. */
static const Moment of_oracle[] = {{"read-started", "", 1, 16}};

static const Moment of_move[] = {
    {"command-proposed", ", operation=change", 6, 6},
    {"entry-applied", ", operation=change", 2, 12},
    {"members-changing", ", step=transfer", 1, 1},
    {"leader-elected", ", by=transfer", 1, 1},
    {"replica-seeded", "", 1, 1},
};

static const Moment of_split[] = {
    {"command-proposed", ", operation=split", 1, 1},
    {"range-split", "", 2, 3},
};

static const Moment of_merge[] = {
    {"range-freezing", "", 1, 1},
    {"entry-applied", ", operation=change", 2, 3},
};

static const Moment of_recovery[] = {
    {"leader-elected", "", 12, 0},  {"entry-applied", ", operation=open", 5, 1},
    {"vote-stored", "", 2, 3},      {"snapshot-installed", "", 1, 1},
    {"members-changing", "", 1, 2},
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
    static const int weights[BLOW_COUNT] = {12, 8, 3, 1, 4, 2, 2, 2, 1};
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

static const Moment *draw_moment(Draft *draft, MomentList moments)
{
    int *weights = NEW_ARRAY(draft->text.arena, int, moments.count);
    for (size_t i = 0; i < moments.count; i++)
        weights[i] = moments.items[i].weight;
    return &moments.items[draw_weighted(draft, weights, moments.count)];
}

static const char *event_of(const Upheaval *upheaval, const Moment *moment, int nth)
{
    Arena *arena = upheaval->draft->text.arena;
    return arena_format(arena, "(%s, range=%s%s%s)", moment->kind, upheaval->range, moment->fields,
                        nth > 1 ? arena_format(arena, ", nth=%d", nth) : "");
}

static const char *draw_event(Upheaval *upheaval, const Moment *moment)
{
    if (moment->latest == 0)
        return event_of(upheaval, moment, ++upheaval->elections);
    int latest = draw(upheaval->draft, 1, moment->latest);
    return event_of(upheaval, moment, draw(upheaval->draft, 1, latest));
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

/* A victim that returns just as the next one falls has a log that is still in the running. */
static void write_blow(Upheaval *upheaval, const Moment *moment, const Moment *next)
{
    Draft *draft = upheaval->draft;
    const char *event = draw_event(upheaval, moment);
    Blow blow = (Blow)draw_weighted(draft, upheaval->kinds->blow_weights, BLOW_COUNT);
    if (blow == BLOW_RESET) {
        draft_line(draft, "reset at=%s optional", event);
        return;
    }
    const char *directive = draw_blow(draft, blow);
    bool hits_one = blow != BLOW_BLACKOUT && blow != BLOW_POWER_CUT;
    if (hits_one && next && draw_chance(draft, EXCHANGE_PERCENT))
        draft_line(draft, "%s=8s at=%s until=%s optional", directive, event,
                   event_of(upheaval, next, 1));
    else
        draft_line(draft, "%s=%s at=%s optional", directive, draw_duration(draft), event);
}

static void write_chain(Upheaval *upheaval, MomentList beginnings)
{
    Draft *draft = upheaval->draft;
    const Moment *moment = draw_moment(draft, beginnings);
    for (int left = MOST_AFTERSHOCKS; moment; left--) {
        bool goes_on = left > 0 && draw_chance(draft, upheaval->kinds->aftershock_percent);
        const Moment *next = goes_on ? draw_moment(draft, MOMENTS(of_recovery)) : NULL;
        write_blow(upheaval, moment, next);
        moment = next;
    }
}

/* Returns the steps of the change. */
static MomentList write_range_change(Upheaval *upheaval, int key)
{
    Draft *draft = upheaval->draft;
    const char *table = upheaval->kinds->table;
    const char *event = draw_event(upheaval, draw_moment(draft, MOMENTS(of_work)));
    if (draw_chance(draft, 60)) {
        draft_line(draft, "move %s key=%d to=%d at=%s optional", table, key,
                   draw(draft, 1, (int)draft->node_count), event);
        return MOMENTS(of_move);
    }
    bool splits = draw_chance(draft, 50);
    draft_line(draft, "%s %s key=%d at=%s optional", splits ? "split" : "merge", table, key, event);
    return splits ? MOMENTS(of_split) : MOMENTS(of_merge);
}

/* UPHEAVAL-1. Besides its rows, a transaction needs the root, and range 3 for its record. */
void upheavals_write(Draft *draft, const Upheavals *upheavals)
{
    int key = draw(draft, 1, upheavals->last_key);
    Upheaval upheaval = {draft, upheavals,
                         .range = arena_format(draft->text.arena, "%s:%d", upheavals->table, key)};
    MomentList beginnings = MOMENTS(of_work);
    draft_line(draft, "%s", "");
    if (draw_chance(draft, RANGE_CHANGE_PERCENT)) {
        MomentList steps = write_range_change(&upheaval, key);
        beginnings = draw_chance(draft, 75) ? steps : beginnings;
    } else if (draw_chance(draft, 15)) {
        upheaval.range = "1";
        beginnings = MOMENTS(of_oracle);
    } else if (draw_chance(draft, 15)) {
        upheaval.range = "3";
    }
    if (draft->faults != FAULTS_NONE && draft->node_count > 1)
        write_chain(&upheaval, beginnings);
}
