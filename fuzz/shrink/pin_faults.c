/* Turns the faults that the nemesis caused into directives. */
#include <inttypes.h>
#include <string.h>

#include "fuzz/shrink/pinnings.h"
#include "fuzz/shrink/seeded_faults.h"

/* Not those that destroy a store, which only the nemesis knows when to dare. */
#define FAULTS_OF_NODES                                                                            \
    "reset partition crash pause drain clock-skew clock-jump disk-error disk-full"
#define FAULTS_OF_LINKS "delay hold lost-reply one-way"

enum {
    ANCHORS = 4, /* for each fault: the event that it struck at, and earlier landmarks */
    MOST_FAULTS_TRIED_ALONE = 5,
    MOST_FAULTS_TOGETHER = 12,
};

typedef struct Blow {
    size_t position;
    size_t block;
    const char *directive; /* without `at=` */
} Blow;

typedef LIST(Blow) BlowList;

static const char *duration_of(Arena *arena, const Story *story, size_t position)
{
    const Event *struck = &story->events.items[position];
    const char *kind = event_value(arena, struck, "fault");
    const Event *event = struck;
    while (event < &LAST(story->events) &&
           !(event_is(event, "fault-ended") && event->node == struck->node &&
             event_says(event, "fault", kind)))
        event++;
    Nanoseconds duration = event->time - struck->time;
    return duration_phrase(arena, event_is(event, "fault-ended") ? duration : duration + SECONDS);
}

static const char *targets_of(Arena *arena, const Story *story, const Event *event)
{
    const char *kind = event_value(arena, event, "fault");
    const char *peers = event_value(arena, event, "peers");
    const char *method = event_value(arena, event, "name");
    if (phrase_is(kind, "lost-reply") && event->cause > 0)
        method = event_value(arena, &story->events.items[event->cause - 1], "method");
    bool is_at_receiver = phrase_is(kind, "delay hold");

    const char *phrase = kind;
    if (!phrase_is(kind, FAULTS_OF_LINKS))
        phrase = arena_format(arena, "%s n%u", kind, event->node);
    else
        phrase = phrase_with(arena, phrase, is_at_receiver ? "to" : "from",
                             arena_format(arena, "n%u", event->node));
    if (phrase_is(kind, "delay hold lost-reply") && strlen(method) > 1)
        phrase = phrase_with(arena, phrase, "message", method);
    const char *key = !phrase_is(kind, FAULTS_OF_LINKS) ? "peers" : is_at_receiver ? "from" : "to";
    return peers[0] == 'n' && peers[1] != 'o' ? phrase_with(arena, phrase, key, peers) : phrase;
}

static const char *directive_of(Arena *arena, const Story *story, size_t position)
{
    const Event *event = &story->events.items[position];
    const char *phrase = targets_of(arena, story, event);
    int64_t amount = event_number(event, "amount");
    if (phrase_is(phrase, "delay clock-jump"))
        phrase = phrase_with(arena, phrase, "by",
                             arena_format(arena, "%s%s", amount < 0 ? "-" : "",
                                          duration_phrase(arena, amount < 0 ? -amount : amount)));
    if (phrase_is(phrase, "clock-skew"))
        phrase =
            phrase_with(arena, phrase, "percent", arena_format(arena, "%" PRId64, amount + 100));
    if (phrase_is(phrase, "reset lost-reply"))
        return phrase;
    return phrase_with(arena, phrase, phrase_is(phrase, "crash") ? "restart-after" : "for",
                       duration_of(arena, story, position));
}

static BlowList find_blows(const Proposals *proposals, const Story *story)
{
    Arena *arena = proposals->arena;
    BlowList blows = {0};
    TextList listed = faults_listed(arena, proposals->base);
    size_t end = story->chapters[story_last_chapter(story, proposals->failing_block)].end;
    for (size_t i = 0; i < end; i++) {
        const Event *event = &story->events.items[i];
        const char *kind =
            event_is(event, "fault-struck") ? event_value(arena, event, "fault") : "";
        if (phrase_is(kind, FAULTS_OF_NODES " " FAULTS_OF_LINKS) &&
            (listed.count == 0 || texts_include(listed, kind) || phrase_is(kind, "crash")))
            APPEND(arena, &blows, {i, story_block_at(story, i), directive_of(arena, story, i)});
    }
    return blows;
}

/* The first is the latest event with a name. The others are not messages, and each of a new kind.
 */
static const char *anchor_of(Arena *arena, const Story *story, const Blow *blow, size_t number)
{
    TextList kinds = {0};
    NodeId node = story->events.items[blow->position].node;
    for (size_t i = blow->position; i-- > story->chapters[blow->block].start;) {
        const Event *event = &story->events.items[i];
        bool is_landmark = !phrase_is(event->kind, "message-sent message-received") &&
                           (event->node == node || number % 2 == 1);
        if ((kinds.count > 0 && !is_landmark) || texts_include(kinds, event->kind) ||
            !event_name(arena, event))
            continue;
        if (kinds.count == number)
            return story_cue(arena, story, i);
        APPEND(arena, &kinds, event->kind);
    }
    return NULL;
}

/* With the number ANCHORS, they begin with their records. */
static void propose_blows(Proposals *proposals, const Story *story, BlowList blows, size_t anchor)
{
    Arena *arena = proposals->arena;
    Sketch *sketch = propose(proposals, 1);
    if (!sketch)
        return;
    faults_keep_points(arena, sketch);
    for (size_t i = blows.count; i-- > 0;) {
        const Blow *blow = &blows.items[i];
        const char *cue = anchor < ANCHORS ? anchor_of(arena, story, blow, anchor) : NULL;
        const char *directive = phrase_with(arena, blow->directive, "at", cue);
        sketch_insert(arena, sketch, sketch_round_start(proposals->base, blow->block),
                      (Block){"", arena_format(arena, "%s optional", directive), "", ""});
    }
}

void direct_faults(Proposals *proposals, const Testimony *testimony)
{
    if (!faults_are_seeded(proposals->arena, proposals->base))
        return;
    EACH(story, testimony->failing) {
        BlowList blows = find_blows(proposals, story);
        for (size_t anchor = 0; anchor <= ANCHORS && blows.count > 0; anchor++) {
            if (blows.count <= MOST_FAULTS_TOGETHER)
                propose_blows(proposals, story, blows, anchor);
            for (size_t i = 1; i <= MIN(blows.count, MOST_FAULTS_TRIED_ALONE); i++) {
                BlowList one = {.items = &blows.items[blows.count - i], .count = 1};
                if (anchor % 2 == 0)
                    propose_blows(proposals, story, one, anchor);
            }
        }
    }
}
