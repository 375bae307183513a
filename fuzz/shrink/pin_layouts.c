#include <string.h>

#include "fuzz/shrink/pinnings.h"

/* Optional, since two keys that differ as text may be equal as values. */
static const char *layout_of(Arena *arena, const Event *event)
{
    const char *split = event_value(arena, event, "split");
    return arena_format(arena, "layout %s%s%s%s nodes=(%s) optional",
                        event_value(arena, event, "index"), *split ? " split=(" : "", split,
                        *split ? ")" : "", event_value(arena, event, "nodes"));
}

/* The block that it was done for, or 0. */
static size_t place_of(const Sketch *sketch, const Story *story, size_t position)
{
    size_t block = story_block_at(story, position);
    bool is_in_chapter = block < story->chapter_count && story->chapters[block].start <= position;
    block += is_in_chapter;
    return block == sketch->blocks.count ? 0 : block;
}

/* A layout knows only the first column, so a cut among the rows of one value takes more lines. */
static TextList exact_layout(Arena *arena, const Story *story, size_t position)
{
    const Event *event = &story->events.items[position];
    const char *index = event_value(arena, event, "index");
    const char *nodes = event_value(arena, event, "nodes");
    TextList lines = {0};
    APPEND(arena, &lines,
           arena_format(arena, "layout %s nodes=(%.*s) optional", index, (int)strcspn(nodes, ","),
                        nodes));
    for (event++; event <= &LAST(story->events) && event_is(event, "index-cut"); event++) {
        const char *key = event_value(arena, event, "key");
        APPEND(arena, &lines, arena_format(arena, "split %s key=(%s) optional", index, key));
        APPEND(arena, &lines,
               arena_format(arena, "move %s key=(%s) to=%s optional", index, key,
                            event_value(arena, event, "to")));
    }
    return lines;
}

static void insert_layout(Arena *arena, Sketch *sketch, size_t place, const Story *story,
                          size_t position, bool is_exact)
{
    TextList lines = exact_layout(arena, story, position);
    if (!is_exact || lines.count == 1) {
        lines.count = 1;
        lines.items[0] = layout_of(arena, &story->events.items[position]);
    }
    for (size_t i = lines.count; i-- > 0;)
        sketch_insert(arena, sketch, place, (Block){"", lines.items[i], "", ""});
}

/* Only an index's last scattering counts. */
static void propose_layouts(Proposals *proposals, const Story *story, bool is_exact)
{
    Arena *arena = proposals->arena;
    Sketch *sketch = propose(proposals, 1);
    TextList stated = {0};
    for (size_t i = story->events.count; sketch && i-- > 0;) {
        const Event *event = &story->events.items[i];
        const char *index =
            event_is(event, "index-scattered") ? event_value(arena, event, "index") : NULL;
        if (!index || texts_include(stated, index))
            continue;
        APPEND(arena, &stated, index);
        size_t place = place_of(proposals->base, story, i);
        if (place > 0)
            insert_layout(arena, sketch, sketch_scene_start(proposals->base, place), story, i,
                          is_exact);
    }
}

void state_layouts(Proposals *proposals, const Testimony *testimony)
{
    propose_layouts(proposals, &testimony->failing.items[0], false);
    propose_layouts(proposals, &testimony->failing.items[0], true);
}

static void vary_nodes(Proposals *proposals, size_t block)
{
    Arena *arena = proposals->arena;
    const char *header = proposals->base->blocks.items[block].header;
    TextList nodes = phrase_items(arena, header, "nodes");
    uint32_t node_count = sketch_node_count(arena, proposals->base);
    for (size_t i = 0; i < nodes.count * node_count; i++) {
        TextList edited = LIST_COPY(arena, nodes);
        edited.items[i / node_count] = arena_format(arena, "%zu", i % node_count + 1);
        Sketch *sketch = propose(proposals, 1);
        if (sketch)
            sketch->blocks.items[block].header = phrase_with_items(arena, header, "nodes", edited);
    }
}

void vary_layouts(Proposals *proposals, const Testimony *testimony)
{
    propose_setting(proposals, "scatter", "even");
    EACH(story, testimony->failing) {
        propose_layouts(proposals, story, false);
        propose_layouts(proposals, story, true);
    }
    for (size_t block = 0; block < proposals->base->blocks.count; block++) {
        if (phrase_is(proposals->base->blocks.items[block].header, "layout"))
            vary_nodes(proposals, block);
    }
}
