/*
 * The nemesis strikes wherever it happens to, and a failure may have needed much luck besides.
 * These passes look for a better place: they try one directive at each kind of event.
 */
#include "fuzz/shrink/pinnings.h"
#include "fuzz/shrink/seeded_faults.h"

enum {
    MOST_STRIKES = 40,
    MOST_STALLS = 10,
};

/* The last chapter ends with the runner's own checks, unless a failure has cut a statement short.
 */
static Stretch without_epilogue(const Story *story, Stretch chapter)
{
    size_t end = chapter.end;
    size_t under_way = 0;
    for (size_t i = chapter.start; i < chapter.end; i++) {
        under_way += event_is(&story->events.items[i], "record-started");
        if (under_way > 0 && event_is(&story->events.items[i], "record-finished")) {
            under_way--;
            end = i + 1;
        }
    }
    return under_way == 0 ? (Stretch){chapter.start, end} : chapter;
}

/* The last event of each kind in the chapter, from its end backward. */
static IndexList find_landmarks(Arena *arena, const Story *story, Stretch chapter, size_t most)
{
    Stretch stretch = without_epilogue(story, chapter);
    IndexList positions = {0};
    TextList kinds = {0};
    for (size_t i = stretch.end; i-- > stretch.start && positions.count < most;) {
        const Event *event = &story->events.items[i];
        if (phrase_is(event->kind, "message-sent message-received fault-fired") ||
            texts_include(kinds, event->kind) || !event_name(arena, event))
            continue;
        APPEND(arena, &kinds, event->kind);
        APPEND(arena, &positions, i);
    }
    return positions;
}

/* What takes the node of its event out as the chapter's last outage did, or NULL if it had none. */
static const char *outage_of(Arena *arena, const Story *story, Stretch chapter)
{
    for (size_t i = chapter.end; i-- > chapter.start;) {
        const Event *event = &story->events.items[i];
        const char *kind =
            event_is(event, "fault-struck") ? event_value(arena, event, "fault") : "";
        if (phrase_is(kind, "crash"))
            return "crash restart-after=8s";
        if (phrase_is(kind, "pause"))
            return "pause for=8s";
        if (phrase_is(kind, "partition one-way reset lost-reply"))
            return "partition for=8s";
    }
    return NULL;
}

static void propose_strike(Proposals *proposals, size_t block, const char *fault, const char *kind)
{
    Arena *arena = proposals->arena;
    Sketch *sketch = propose(proposals, 1);
    if (!sketch)
        return;
    faults_keep_points(arena, sketch);
    sketch_direct(arena, sketch, block, arena_format(arena, "%s at=%s optional", fault, kind));
}

void strike_at_landmarks(Proposals *proposals, const Testimony *testimony)
{
    Arena *arena = proposals->arena;
    const Story *story = &testimony->failing.items[0];
    size_t block = story_last_chapter(story, proposals->failing_block);
    const char *outage = outage_of(arena, story, story->chapters[block]);
    if (!outage)
        return;
    IndexList landmarks = find_landmarks(arena, story, story->chapters[block], MOST_STRIKES);
    EACH(position, landmarks) {
        const char *kind = story->events.items[*position].kind;
        propose_strike(proposals, block, "reset", kind);
        propose_strike(proposals, block, outage, kind);
    }
}

/* What is held then arrives all at once, and each sender's in one piece. */
static void hold_each_method(Proposals *proposals, const Story *story, size_t block)
{
    Arena *arena = proposals->arena;
    TextList methods = {0};
    Stretch stretch = without_epilogue(story, story->chapters[block]);
    for (size_t i = stretch.start; i < stretch.end; i++) {
        const Event *event = &story->events.items[i];
        if (!event_is(event, "message-sent") || !event_name(arena, event))
            continue;
        const char *method = event_value(arena, event, "method");
        if (texts_include(methods, method))
            continue;
        APPEND(arena, &methods, method);
        propose_directive(proposals, block,
                          arena_format(arena, "hold message=%s for=100ms optional", method));
    }
}

void stall_at_landmarks(Proposals *proposals, const Testimony *testimony)
{
    Arena *arena = proposals->arena;
    const Story *story = &testimony->failing.items[0];
    size_t block = story_last_chapter(story, proposals->failing_block);
    IndexList landmarks = find_landmarks(arena, story, story->chapters[block], MOST_STALLS);
    hold_each_method(proposals, story, block);
    EACH(position, landmarks) {
        const char *cues[] = {story->events.items[*position].kind,
                              story_cue(arena, story, *position)};
        for (size_t i = 0; i < COUNT_OF(cues); i++)
            propose_directive(proposals, block,
                              arena_format(arena, "suspend at=%s for=1s optional", cues[i]));
    }
}
