/*
 * Looks for two named events that come in one order whenever the file fails, and mostly in the
 * other when it passes. The later one is then made to wait for the earlier.
 */
#include <string.h>

#include "base/sort.h"
#include "fuzz/shrink/pinnings.h"

#define NEVER SIZE_MAX

enum {
    MOST_NTH = 4,
    MOST_MOMENTS = 500,
    MOST_ORDERS = 20,
    MOST_STORIES = 2 * MOST_KEPT_SEEDS,
};

/* The nth event of a name. */
typedef struct Moment {
    size_t positions[MOST_STORIES]; /* in each failing story, and then in each passing one */
} Moment;

typedef struct Order {
    size_t earlier; /* both in the first story */
    size_t later;
    size_t reversals; /* passing stories that break it */
} Order;

typedef LIST(Order) OrderList;

/* Only the first story adds moments. */
static void locate_moments(Map *moments, const Story *story, size_t block, size_t column)
{
    Arena *arena = moments->arena;
    Map counts = {.arena = arena};
    for (size_t i = story->chapters[block].start; i < story->chapters[block].end; i++) {
        const char *name = event_name(arena, &story->events.items[i]);
        if (!name)
            continue;
        MapEntry *entry = map_entry(&counts, bytes_of_text(name));
        size_t *count = entry->value = entry->value ? entry->value : NEW(arena, size_t);
        if (++*count > MOST_NTH)
            continue;
        Bytes key = bytes_of_text(cue_phrase(arena, name, *count));
        Moment *moment = map_get(moments, key);
        if (column == 0 && moments->entries.count < MOST_MOMENTS) {
            map_put(moments, key, moment = NEW(arena, Moment));
            memset(moment->positions, 0xff, sizeof moment->positions);
        }
        if (moment)
            moment->positions[column] = i;
    }
}

/* 0 unless every failing story keeps the order. */
static size_t count_reversals(const Testimony *testimony, const Moment *earlier,
                              const Moment *later)
{
    size_t failing = testimony->failing.count;
    size_t reversals = 0;
    for (size_t i = 0; i < failing + testimony->passing.count; i++) {
        bool is_reversed = later->positions[i] < earlier->positions[i];
        if (i < failing && (is_reversed || earlier->positions[i] == NEVER))
            return 0;
        reversals += is_reversed;
    }
    return reversals;
}

static int compare_orders(const void *left, const void *right, void *context)
{
    (void)context;
    return (int)((const Order *)right)->reversals - (int)((const Order *)left)->reversals;
}

/* For each moment its most telling order, and of equals the nearest. The most telling come first.
 */
static OrderList find_orders(Arena *arena, const Testimony *testimony, size_t block)
{
    Map moments = {.arena = arena};
    size_t column = 0;
    EACH(story, testimony->failing)
        locate_moments(&moments, story, block, column++);
    EACH(story, testimony->passing)
        locate_moments(&moments, story, block, column++);

    OrderList orders = {0};
    EACH(later, moments.entries) {
        Order best = {.later = ((const Moment *)later->value)->positions[0]};
        for (const MapEntry *earlier = moments.entries.items; earlier < later; earlier++) {
            size_t reversals = count_reversals(testimony, earlier->value, later->value);
            if (reversals > 0 && reversals >= best.reversals)
                best =
                    (Order){((const Moment *)earlier->value)->positions[0], best.later, reversals};
        }
        if (best.reversals > 0)
            APPEND(arena, &orders, best);
    }
    SORT(arena, orders, compare_orders, NULL);
    return orders;
}

/* A message can be held. Anything else waits if its fiber does, from the event before it. */
static const char *delay_of(Arena *arena, const Story *story, size_t position)
{
    const Event *event = &story->events.items[position];
    size_t cause = event->cause > 0 ? event->cause - 1 : position;
    const Event *before = &story->events.items[cause];
    const char *cue = cause != position ? story_cue(arena, story, cause) : NULL;
    if (!cue)
        return NULL;
    if (!event_is(before, "message-sent") || !event_is(event, "message-received"))
        return event_is(before, "client-spoke") ? NULL : arena_format(arena, "suspend at=%s", cue);
    const char *hold = arena_format(arena, "hold message=%s from=n%u to=n%u",
                                    event_value(arena, event, "method"), before->node, event->node);
    return strstr(cue, "nth=") ? phrase_with(arena, hold, "at", cue) : hold;
}

/* Each has a limit of time, so that it stalls no engine in which the earlier event never comes. */
void order_events(Proposals *proposals, const Testimony *testimony)
{
    Arena *arena = proposals->arena;
    const Story *story = &testimony->failing.items[0];
    size_t block = story_last_chapter(story, proposals->failing_block);
    OrderList orders = find_orders(arena, testimony, block);
    TextList delays = {0};
    for (size_t i = 0; i < orders.count && delays.count < MOST_ORDERS; i++) {
        const char *delay = delay_of(arena, story, orders.items[i].later);
        if (!delay || texts_include(delays, delay))
            continue;
        APPEND(arena, &delays, delay);
        propose_directive(proposals, block, arena_format(arena, "%s for=100ms optional", delay));
        propose_directive(proposals, block,
                          arena_format(arena, "%s until=%s for=1s optional", delay,
                                       story_cue(arena, story, orders.items[i].earlier)));
    }
}
