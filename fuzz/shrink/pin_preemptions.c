/* Scripts a race as turns, with one statement stopped half way while the others take theirs. */
#include "fuzz/shrink/pin_turns.h"

#define LANDMARKS                                                                                  \
    "transaction-began transaction-validated transaction-committed plan-started plan-finished "    \
    "flow-started index-write-only index-backfilled tables-locked"

enum {
    MOST_LANDMARKS = 4, /* of one statement */
};

static bool is_overtaken(const Cast *cast, const Speaker *speaker, Stretch time)
{
    EACH(other, cast->speakers) {
        for (size_t i = 0; other != speaker && i < other->lines.count; i++) {
            if (other->times[i].start > time.start && other->times[i].start < time.end)
                return true;
        }
    }
    return false;
}

static void propose_stops(Proposals *proposals, const Story *story, const Cast *cast, Stretch time)
{
    Arena *arena = proposals->arena;
    NodeId gateway = story->events.items[time.start].node;
    TextList kinds = {0};
    for (size_t i = time.end; i-- > time.start && kinds.count < MOST_LANDMARKS;) {
        const Event *event = &story->events.items[i];
        if (event->node != gateway || !phrase_is(event->kind, LANDMARKS) ||
            texts_include(kinds, event->kind))
            continue;
        APPEND(arena, &kinds, event->kind);
        Sketch *sketch = propose(proposals, 1);
        if (!sketch)
            continue;
        cast_write(arena, sketch, cast);
        sketch_direct(
            arena, sketch, cast->speakers.items[0].block,
            arena_format(arena, "suspend at=%s for=5s optional", story_cue(arena, story, i)));
    }
}

void preempt_clients(Proposals *proposals, const Testimony *testimony)
{
    const Story *story = &testimony->failing.items[0];
    size_t check = story_last_chapter(story, proposals->failing_block);
    if (!phrase_is(proposals->base->blocks.items[check].header, "check"))
        return;
    Cast cast = cast_of(proposals->arena, proposals->base, story, check, DISCIPLINE_STRICT);
    EACH(speaker, cast.speakers) {
        for (size_t i = speaker->lines.count; i-- > 0;) {
            if (is_overtaken(&cast, speaker, speaker->times[i]))
                propose_stops(proposals, story, &cast, speaker->times[i]);
        }
    }
}
