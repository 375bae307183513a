#include "fuzz/shrink/story.h"

#include <inttypes.h>
#include <string.h>

#include "harness/script/words.h"

#define STEADY_FIELDS "method frame to from phase step operation reason client statement point"
#define NAMELESS_KINDS                                                                             \
    "knob-set fault-struck fault-ended record-started record-finished check-started disk-open "    \
    "disk-read disk-write disk-sync disk-truncate index-scattered index-cut stream-wired "         \
    "span-requested "                                                                              \
    "span-assigned entries-stored entries-acknowledged commit-learned replica-loaded"

enum {
    LAST_FIXED_RANGE = 3, /* TEST-80 */
};

const char *event_value(Arena *arena, const Event *event, const char *name)
{
    const EventField *field = event_field(event, name);
    if (field && field->kind == EVENT_FIELD_NUMBER)
        return arena_format(arena, "%" PRId64, field->number);
    return field ? bytes_to_text(arena, field->bytes) : "";
}

static bool begins_block(const Event *event, const Block *block)
{
    if (event_is(event, "check-started"))
        return phrase_is(block->header, "check");
    return *block->sql && !phrase_is(block->header, "client") &&
           event_says(event, "subject", block->sql);
}

/* An attempt that ends so is followed by another of the same record. */
static bool ends_for_good(const Event *event)
{
    return event_is(event, "record-finished") && !event_says(event, "sqlstate", "40001") &&
           !event_says(event, "sqlstate", "08006");
}

static void divide(Story *story, const Sketch *sketch)
{
    size_t next = 0;
    bool is_under_way = false;
    for (size_t i = 0; i < story->events.count; i++) {
        const Event *event = &story->events.items[i];
        bool is_start =
            event_is(event, "check-started") ||
            (event_is(event, "record-started") && !event_says(event, "record", "client") &&
             !(is_under_way && begins_block(event, &sketch->blocks.items[next - 1])));
        size_t block = is_start ? next : sketch->blocks.count;
        while (block < sketch->blocks.count && !begins_block(event, &sketch->blocks.items[block]))
            block++;
        if (block < sketch->blocks.count) {
            story->chapters[block].start = i;
            next = block + 1;
            is_under_way = true;
        }
        is_under_way &= !ends_for_good(event);
        if (next > 0)
            story->chapters[next - 1].end = i + 1;
    }
}

static void forget(void *recording)
{
    recording_destroy(recording);
}

StoryList stories_record(Lab *lab, Arena *arena, const Candidate *candidate, const SeedList *seeds)
{
    size_t count = seeds->count;
    Experiment experiments[MOST_KEPT_SEEDS];
    for (size_t i = 0; i < count; i++) {
        experiments[i] =
            (Experiment){candidate, .seed = seeds->items[i], .recording = recording_create()};
        arena_add_cleanup(arena, forget, experiments[i].recording);
    }
    lab_perform(lab, experiments, count);

    StoryList stories = {0};
    size_t block_count = candidate->sketch->blocks.count;
    for (size_t i = 0; i < count && experiments[i].has_run; i++) {
        APPEND(arena, &stories,
               {recording_events(experiments[i].recording), NEW_ARRAY(arena, Stretch, block_count),
                block_count});
        divide(&LAST(stories), candidate->sketch);
    }
    return stories;
}

size_t story_block_at(const Story *story, size_t position)
{
    size_t block = 0;
    while (block < story->chapter_count && story->chapters[block].end <= position)
        block++;
    return block;
}

size_t story_last_chapter(const Story *story, size_t failing_block)
{
    size_t block = MIN(failing_block, story->chapter_count - 1);
    while (block > 0 && story->chapters[block].end == 0)
        block--;
    return block;
}

const char *event_name(Arena *arena, const Event *event)
{
    if (phrase_is(event->kind, NAMELESS_KINDS) || event_says(event, "frame", "post"))
        return NULL;
    Buffer name = {.arena = arena};
    buffer_format(&name, "%s@n%u", event->kind, event->node);
    for (const EventField *field = event->fields; field < event->fields + event->field_count;
         field++) {
        bool is_fixed_range = !strcmp(field->name, "range") && field->number <= LAST_FIXED_RANGE;
        if (is_fixed_range || phrase_is(field->name, STEADY_FIELDS))
            buffer_format(&name, ", %s=%s", field->name, event_value(arena, event, field->name));
    }
    return buffer_text(&name);
}

const char *cue_phrase(Arena *arena, const char *name, size_t nth)
{
    if (nth > 1)
        return arena_format(arena, "(%s, nth=%zu)", name, nth);
    return strchr(name, ',') ? arena_format(arena, "(%s)", name) : name;
}

/* A name that leaves out the range also fits the events that have a fixed one in theirs. */
static bool fits(Arena *arena, const Event *event, const Event *named, const char *name)
{
    if (event->node != named->node || !event_is(event, named->kind))
        return false;
    TextList conditions = phrase_items(arena, arena_format(arena, "at=(%s)", name), "at");
    for (size_t i = 1; i < conditions.count; i++) {
        Bytes value = bytes_of_text(conditions.items[i]);
        const char *field = bytes_to_text(arena, take_until(&value, '='));
        if (strcmp(event_value(arena, event, field), (const char *)value.data) != 0)
            return false;
    }
    return true;
}

const char *story_cue(Arena *arena, const Story *story, size_t position)
{
    const Event *event = &story->events.items[position];
    const char *name = event_name(arena, event);
    size_t block = story_block_at(story, position);
    if (!name || block == story->chapter_count || position < story->chapters[block].start)
        return NULL;
    Arena *scratch = arena_create_child(arena);
    size_t nth = 1;
    for (size_t i = story->chapters[block].start; i < position; i++)
        nth += fits(scratch, &story->events.items[i], event, name);
    arena_destroy(scratch);
    return cue_phrase(arena, name, nth);
}
