/*
 * A statement's choices hang on its SQL. So one that is sent at the same time, under the same seed,
 * goes much the same way, whichever others are dropped.
 */
#include "fuzz/shrink/pin_turns.h"

static void state_times_of(Arena *arena, Sketch *sketch, const Story *story, size_t check)
{
    Cast cast = cast_of(arena, sketch, story, check, DISCIPLINE_AS_WRITTEN);
    EACH(speaker, cast.speakers) {
        Nanoseconds began = story->events.items[story->chapters[check].start].time;
        for (size_t i = 0; i < speaker->lines.count; i++) {
            if (speaker->times[i].end > 0)
                speaker->lines.items[i].timing =
                    (Timing){.delay = story->events.items[speaker->times[i].start].time - began};
        }
        Block *client = &sketch->blocks.items[speaker->block];
        client->header = phrase_with(arena, client->header, "pause", NULL);
    }
    cast_write(arena, sketch, &cast);
}

void state_times(Proposals *proposals, const Testimony *testimony)
{
    const Story *story = &testimony->failing.items[0];
    size_t check = story_last_chapter(story, proposals->failing_block);
    Sketch *sketch = phrase_is(proposals->base->blocks.items[check].header, "check")
                         ? propose(proposals, 1)
                         : NULL;
    if (sketch)
        state_times_of(proposals->arena, sketch, story, check);
}
