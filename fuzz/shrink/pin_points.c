#include "fuzz/shrink/pinnings.h"
#include "fuzz/shrink/seeded_faults.h"
#include "harness/script/glossary.h"

enum {
    MANY_TIMES = 20,
};

static const char *point_directive(Arena *arena, const char *name, size_t times)
{
    return times > 1 ? arena_format(arena, "point %s times=%zu optional", name, times)
                     : arena_format(arena, "point %s optional", name);
}

/* The last block, up to the one that fails, in which the point fired. */
static size_t block_of_point(const Story *story, size_t last, const char *name)
{
    for (size_t i = story->chapters[last].end; i-- > 0;) {
        if (event_is(&story->events.items[i], "fault-fired") &&
            event_says(&story->events.items[i], "point", name))
            return story_block_at(story, i);
    }
    return last;
}

/* Takes the listed points from the seed: all of them, or with a name just that one. */
static void replace_seeded(Proposals *proposals, const Story *story, const char *only, size_t times)
{
    Arena *arena = proposals->arena;
    Sketch *sketch = propose(proposals, 1);
    if (!sketch)
        return;
    size_t last = story_last_chapter(story, proposals->failing_block);
    TextList names = faults_listed(arena, sketch);
    TextList kept = {0};
    for (size_t block = last + 1; block-- > 0;) {
        EACH(name, names) {
            bool is_taken = fault_is_point(*name) && (!only || phrase_is(only, *name));
            if (!is_taken && block == 0)
                APPEND(arena, &kept, *name);
            if (is_taken && block_of_point(story, last, *name) == block)
                sketch_direct(arena, sketch, block, point_directive(arena, *name, times));
        }
    }
    faults_list(arena, sketch, kept);
}

void direct_points(Proposals *proposals, const Testimony *testimony)
{
    static const size_t counts[] = {MANY_TIMES, 1, 3};
    Arena *arena = proposals->arena;
    const Story *story = &testimony->failing.items[0];
    TextList names = faults_listed(arena, proposals->base);
    for (size_t i = 0; i < COUNT_OF(counts) && names.count > 0; i++) {
        replace_seeded(proposals, story, NULL, counts[i]);
        EACH(name, names) {
            if (fault_is_point(*name))
                replace_seeded(proposals, story, *name, counts[i]);
        }
    }
}

void add_points(Proposals *proposals, const Testimony *testimony)
{
    Arena *arena = proposals->arena;
    size_t last = story_last_chapter(&testimony->failing.items[0], proposals->failing_block);
    TermList points = glossary_list(arena, TOPIC_FAULT_POINTS);
    EACH(point, points)
        propose_directive(proposals, last, point_directive(arena, (*point)->name, MANY_TIMES));
}
