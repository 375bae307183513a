/* Moves a directive's event, and stretches its fault, to get it off the edge of its window. */
#include <string.h>

#include "fuzz/shrink/pinnings.h"
#include "fuzz/shrink/reductions.h"
#include "harness/script/arguments.h"
#include "harness/script/words.h"
#include "host/sim/trigger.h"

enum {
    NEIGHBOURS = 5, /* kinds of event on each side */
    MOST_NTH = 3,
};

static void propose_argument(Proposals *proposals, size_t block, const char *key, const char *value)
{
    Sketch *sketch = propose(proposals, 1);
    if (sketch)
        sketch->blocks.items[block].header =
            phrase_with(proposals->arena, sketch->blocks.items[block].header, key, value);
}

static void vary_duration(Proposals *proposals, size_t block, const char *key)
{
    Arena *arena = proposals->arena;
    const char *value = phrase_value(arena, proposals->base->blocks.items[block].header, key);
    Nanoseconds duration = 0;
    if (!value || word_read_duration(&(Arguments){.arena = arena}, bytes_of_text(value), &duration))
        return;
    propose_argument(proposals, block, key, duration_phrase(arena, 2 * duration));
    propose_argument(proposals, block, key, duration_phrase(arena, duration / 2));
    propose_argument(proposals, block, key, duration < SECONDS ? "1s" : "10s");
}

/* Where the cue came in the chapter, or else its end. A `range=` that names a table always fits. */
static size_t find_cue(Arena *arena, const Story *story, Stretch chapter, TextList cue)
{
    Bytes node = bytes_of_text(cue.items[0]);
    EventPattern pattern = {.kind = bytes_to_text(arena, take_until(&node, '@'))};
    uint64_t number = 0;
    if (word_to_number(bytes_after(node, node.size > 0 && node.data[0] == 'n'), &number))
        pattern.node = (NodeId)number;
    LIST(FieldPattern) fields = {0};
    for (size_t i = 1; i < cue.count; i++) {
        Bytes value = bytes_of_text(cue.items[i]);
        const char *name = bytes_to_text(arena, take_until(&value, '='));
        if (strcmp(name, "nth") == 0)
            (void)word_to_number(value, &pattern.occurrence);
        else if (strcmp(name, "range") != 0 || word_to_number(value, &number))
            APPEND(arena, &fields, {name, (const char *)value.data});
    }
    pattern.fields = fields.items;
    pattern.field_count = fields.count;

    size_t position = chapter.start;
    for (uint64_t met = 0; position < chapter.end; position++) {
        if (event_matches(&story->events.items[position], &pattern) && ++met >= pattern.occurrence)
            break;
    }
    return position;
}

/* From the cue itself outward, an event of each kind. `step` is 1 or -1. */
static void propose_neighbours(Proposals *proposals, const Story *story, size_t block, size_t cue,
                               size_t step)
{
    Arena *arena = proposals->arena;
    Stretch chapter = story->chapters[story_block_at(story, cue)];
    TextList kinds = {0};
    for (size_t i = cue; i >= chapter.start && i < chapter.end && kinds.count <= NEIGHBOURS;
         i += step) {
        const Event *event = &story->events.items[i];
        const char *phrase = texts_include(kinds, event->kind) ? NULL : story_cue(arena, story, i);
        if (!phrase)
            continue;
        APPEND(arena, &kinds, event->kind);
        propose_argument(proposals, block, "at", phrase);
    }
}

static void vary_event(Proposals *proposals, const Testimony *testimony, size_t block)
{
    Arena *arena = proposals->arena;
    TextList cue = phrase_items(arena, proposals->base->blocks.items[block].header, "at");
    if (cue.count == 0)
        return;
    for (size_t i = 0; i < MIN(testimony->failing.count, 2); i++) {
        const Story *story = &testimony->failing.items[i];
        size_t aim = block;
        while (aim + 1 < story->chapter_count && story->chapters[aim].end == 0)
            aim++;
        size_t position = find_cue(arena, story, story->chapters[aim], cue);
        if (position == story->chapters[aim].end)
            continue;
        propose_neighbours(proposals, story, block, position, 1);
        propose_neighbours(proposals, story, block, position, (size_t)-1);
    }
    cue.count -= strncmp(LAST(cue), "nth=", strlen("nth=")) == 0;
    for (size_t nth = 1; nth <= MOST_NTH; nth++)
        propose_argument(proposals, block, "at",
                         cue_phrase(arena, texts_join(arena, cue, ", "), nth));
}

/* A fault without nodes strikes that of its event, which may not always be the right one. */
static void vary_victim(Proposals *proposals, size_t block)
{
    Arena *arena = proposals->arena;
    TextList words = phrase_words(arena, proposals->base->blocks.items[block].header);
    if (!phrase_is(words.items[0], "partition crash pause reset"))
        return;
    size_t rest = strchr(words.items[1], '=') ? 1 : 2;
    const char *arguments = texts_join(arena, texts_without(arena, words, 0, rest), " ");
    for (uint32_t node = 1; node <= sketch_node_count(arena, proposals->base); node++) {
        Sketch *sketch = propose(proposals, 1);
        if (sketch)
            sketch->blocks.items[block].header =
                arena_format(arena, "%s n%u %s", words.items[0], node, arguments);
    }
}

void vary_cues(Proposals *proposals, const Testimony *testimony)
{
    for (size_t block = proposals->base->blocks.count; block-- > 0;) {
        if (!phrase_is_optional(proposals->base->blocks.items[block].header))
            continue;
        if (phrase_is(proposals->base->blocks.items[block].header, "point"))
            propose_argument(proposals, block, "times", "20");
        vary_victim(proposals, block);
        vary_event(proposals, testimony, block);
        vary_duration(proposals, block, "for");
        vary_duration(proposals, block, "restart-after");
        vary_duration(proposals, block, "by");
    }
}

void loosen_directives(Proposals *proposals, const Testimony *testimony)
{
    (void)testimony;
    drop_arguments(proposals);
}
