/*
 * The nemesis spreads its faults over all events, and holds work back while they last. These are
 * aimed at the steps of transactions, cost little, and leave the other clients running.
 */
#include "fuzz/generate/mishaps.h"

enum {
    MOST_AT_ONE_EVENT = 3,
    FIRST_CLIENT_PERCENT = 40, /* so that one client meets fault after fault */
    EARLY_TRANSACTIONS = 5,    /* of a client; by the later ones, others may have ended */
    COMPANION_PERCENT = 35,
    RANGE_CHANGE_PERCENT = 30,
    MOST_RANGE_CHANGES = 3,
    DOUBTS_PERCENT = 60,
    MOST_DOUBTS = 6,
};

/* An event of a gateway. */
typedef struct Moment {
    const char *kind;
    const char *fields;
    int weight;
    int percent;    /* of a client's transactions that come to it */
    bool is_of_ddl; /* so it can come only beside a change of schema */
} Moment;

static const Moment moments[] = {
    {"transaction-validated", "", 14, .percent = 80},
    {"transaction-committed", "", 2, .percent = 50},
    {"transaction-began", "", 2, .percent = 100},
    {"phase-started", ", phase=execute", 6, .percent = 150},
    {"plan-finished", "", 6, .percent = 150},
    {"message-sent", ", method=range-batch", 3, .percent = 400},
    {"message-sent", ", method=transaction-status", 1, .percent = 30},
    {"transaction-aborted", "", 1, .percent = 10},
    {"index-write-only", "", 1, 20, true},
    {"index-backfilled", "", 1, 30, true},
    {"catalog-invalidated", "", 1, 50, true},
};

typedef enum Blow {
    BLOW_SUSPEND,
    BLOW_LOST_REPLY,
    BLOW_POINT,
    BLOW_CANCEL,
    BLOW_RESET,
    BLOW_DEAFNESS,
    BLOW_PARTITION,
    BLOW_SPLIT_BRAIN,
    BLOW_HOLD,
    BLOW_PAUSE,
    BLOW_USURPATION,
    BLOW_STALE_ROUTE,
    BLOW_CRASH,
    BLOW_CLOCK_JUMP,
    BLOW_COUNT,
} Blow;

struct Mishaps {
    int moment_weights[COUNT_OF(moments)];
    int blow_weights[BLOW_COUNT];
    int most_events; /* in a round */
    bool changes_ranges;
    bool has_doubts;
};

typedef struct Occasion {
    const char *event;
    int node;
} Occasion;

Mishaps *mishaps_draw(Draft *draft, bool changes_schema)
{
    static const int event_counts[] = {0, 4, 4, 6, 6, 8};
    Mishaps *mishaps = NEW(draft->text.arena, Mishaps);
    *mishaps = (Mishaps){.blow_weights = {12, 12, 2, 2, 2, 2, 2, 2, 2, 1, 1, 3, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(moments); i++)
        mishaps->moment_weights[i] = moments[i].weight;
    draw_emphasis(draft, mishaps->moment_weights, COUNT_OF(moments));
    draw_emphasis(draft, mishaps->blow_weights, BLOW_COUNT);
    mishaps->most_events = DRAW_FROM(draft, event_counts);
    if (changes_schema) { /* what endangers a change is a transaction that outlasts it */
        mishaps->blow_weights[BLOW_SUSPEND] *= 6;
        mishaps->most_events += 2;
    }
    mishaps->changes_ranges = draw_chance(draft, RANGE_CHANGE_PERCENT);
    mishaps->has_doubts = draw_chance(draft, DOUBTS_PERCENT);
    return mishaps;
}

/* Counting on one node keeps `nth` small, so the directive outlives much shrinking. */
static Occasion draw_occasion(Draft *draft, const Mishaps *mishaps, const Round *round)
{
    const Moment *moment = NULL;
    do
        moment = &moments[draw_weighted(draft, mishaps->moment_weights, COUNT_OF(moments))];
    while (moment->is_of_ddl && !round->changes_schema);
    int last = (int)round->gateways.count - 1; /* which changes the schema, if any does */
    int client = draw_chance(draft, FIRST_CLIENT_PERCENT) ? 0 : draw(draft, 0, last);
    int node = round->gateways.items[moment->is_of_ddl ? last : client];
    int nth =
        draw(draft, 1, MAX(1, MIN(round->length, EARLY_TRANSACTIONS) * moment->percent / 100));
    return (Occasion){arena_format(draft->text.arena, "(%s@n%d%s, nth=%d)", moment->kind, node,
                                   moment->fields, nth),
                      node};
}

/* Long enough for a few messages or transactions, an election, or a request's whole patience. */
static const char *draw_duration(Draft *draft)
{
    static const char *const durations[] = {"10ms", "100ms", "1s", "2s", "4s", "4s", "6s", "15s"};
    return DRAW_FROM(draft, durations);
}

static const char *draw_point(Draft *draft)
{
    static const char *const points[] = {
        "transaction/abandon-intents", "transaction/abandon-intents", "transaction/slow-clean-up",
        "transaction/slow-commit",     "catalog/lose-invalidation",   "session/restart",
    };
    return DRAW_FROM(draft, points);
}

/* Only the gateway still reaches the victim, whose slow clock keeps it from stepping down. */
static void write_siege(Draft *draft, int victim, Occasion occasion)
{
    Buffer peers = {.arena = draft->text.arena};
    for (int node = 1; node <= (int)draft->node_count; node++)
        if (node != victim && node != occasion.node)
            buffer_format(&peers, "%sn%d", peers.size > 0 ? "," : "", node);
    if (peers.size == 0)
        return;
    draft_line(draft, "partition n%d peers=%s for=10s at=%s optional", victim, buffer_text(&peers),
               occasion.event);
    draft_line(draft, "clock-skew n%d percent=50 for=10s at=%s optional", victim, occasion.event);
}

/* The last directive of the blow, up to its `at=`. It writes any earlier one. */
static const char *draw_blow(Draft *draft, Blow blow, Occasion occasion)
{
    int node = occasion.node;
    static const char *const methods[] = {"range-batch", "raft", "transaction-status",
                                          "catalog-changed"};
    Arena *arena = draft->text.arena;
    const char *duration = draw_duration(draft);
    int other = draw(draft, 1, (int)draft->node_count - 1);
    other += other >= node;
    int victim = draw_chance(draft, 70) ? node : other;
    switch (blow) {
    case BLOW_SUSPEND:
        return arena_format(arena, "suspend for=%s", duration);
    case BLOW_LOST_REPLY:
        return arena_format(arena, "lost-reply message=range-batch to=n%d", node);
    case BLOW_POINT:
        return arena_format(arena, "point %s on=n%d", draw_point(draft), node);
    case BLOW_CANCEL:
        return "cancel";
    case BLOW_RESET:
        return arena_format(arena, "reset n%d", victim);
    case BLOW_DEAFNESS:
        return arena_format(arena, "one-way to=n%d for=%s", victim, duration);
    case BLOW_PARTITION:
        return arena_format(arena, "partition n%d for=%s", victim, duration);
    case BLOW_SPLIT_BRAIN:
        return arena_format(arena, "partition n%d peers=n%d for=%s", node, other, duration);
    case BLOW_HOLD:
        return arena_format(arena, "hold message=%s to=n%d for=%s", DRAW_FROM(draft, methods),
                            victim, duration);
    case BLOW_PAUSE:
        return arena_format(arena, "pause n%d for=%s", victim, duration);
    case BLOW_USURPATION: /* its ranges find other leaders, and it wakes up without being told */
        draft_line(draft, "partition n%d peers=n%d for=10s at=%s optional", node, other,
                   occasion.event);
        return arena_format(arena, "pause n%d for=8s", node);
    case BLOW_STALE_ROUTE:
        write_siege(draft, other, occasion);
        return "suspend for=7s";
    case BLOW_CRASH:
        return arena_format(arena, "crash n%d restart-after=%s", victim, duration);
    default:
        return arena_format(arena, "clock-jump n%d by=%s%s for=2s", victim,
                            draw_chance(draft, 50) ? "-" : "", duration);
    }
}

/* Recovery is tested by a second fault that meets the first, so they often share an event. */
static void write_faults(Draft *draft, const Mishaps *mishaps, const Round *round)
{
    Occasion occasion = draw_occasion(draft, mishaps, round);
    bool is_dealt[BLOW_COUNT] = {false};
    int count = 0;
    do {
        Blow blow = (Blow)draw_weighted(draft, mishaps->blow_weights, BLOW_COUNT);
        if (!is_dealt[blow])
            draft_line(draft, "%s at=%s optional", draw_blow(draft, blow, occasion),
                       occasion.event);
        is_dealt[blow] = true;
    } while (++count < MOST_AT_ONE_EVENT && draw_chance(draft, COMPANION_PERCENT));
}

static void write_range_change(Draft *draft, const Mishaps *mishaps, const Round *round)
{
    const char *event = draw_occasion(draft, mishaps, round).event;
    int key = draw(draft, 1, round->last_key);
    if (draw_chance(draft, 40))
        draft_line(draft, "move %s key=%d to=%d at=%s optional", round->table, key,
                   draw(draft, 1, (int)draft->node_count), event);
    else
        draft_line(draft, "%s %s key=%d at=%s optional", draw_chance(draft, 50) ? "split" : "merge",
                   round->table, key, event);
}

/* A commit in doubt is the hardest case of a transaction, and a lost reply costs no waiting. */
static void write_doubts(Draft *draft, const Round *round)
{
    for (int left = draw(draft, 2, MOST_DOUBTS); left > 0; left--) {
        int node = DRAW_ITEM(draft, round->gateways);
        draft_line(draft,
                   "lost-reply message=range-batch to=n%d at=(transaction-validated@n%d, nth=%d) "
                   "optional",
                   node, node, draw(draft, 1, MIN(round->length, EARLY_TRANSACTIONS)));
    }
}

/* ROUND-2 */
void mishaps_write(Draft *draft, const Mishaps *mishaps, const Round *round)
{
    if (draft->faults == FAULTS_NONE || draft->node_count == 1)
        return;
    int fault_count = draw(draft, mishaps->most_events / 2, mishaps->most_events);
    int change_count = mishaps->changes_ranges ? draw(draft, 0, MOST_RANGE_CHANGES) : 0;
    if (fault_count + change_count > 0 || mishaps->has_doubts)
        draft_line(draft, "%s", "");
    if (mishaps->has_doubts)
        write_doubts(draft, round);
    for (int i = 0; i < fault_count; i++)
        write_faults(draft, mishaps, round);
    for (int i = 0; i < change_count; i++)
        write_range_change(draft, mishaps, round);
}
