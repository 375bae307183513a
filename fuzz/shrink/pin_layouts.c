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

/* Before the block that it was done for, and before that block's directives. */
static size_t place_of(const Sketch *sketch, const Story *story, size_t position)
{
    size_t block = story_block_at(story, position);
    bool is_in_chapter = block < story->chapter_count && story->chapters[block].start <= position;
    block += is_in_chapter;
    return block == sketch->blocks.count ? 0 : block;
}

/* Only an index's last scattering counts. With a name, it states just that index's. */
static void propose_layouts(Proposals *proposals, const Story *story, TextList *stated,
                            const char *only)
{
    Arena *arena = proposals->arena;
    Sketch *sketch = propose(proposals, 1);
    for (size_t i = story->events.count; sketch && i-- > 0;) {
        const Event *event = &story->events.items[i];
        const char *index =
            event_is(event, "index-scattered") ? event_value(arena, event, "index") : NULL;
        if (!index || texts_include(*stated, index) || (only && strcmp(only, index) != 0))
            continue;
        APPEND(arena, stated, index);
        size_t place = place_of(proposals->base, story, i);
        if (place > 0)
            sketch_direct(arena, sketch, place, layout_of(arena, event));
    }
}

void state_layouts(Proposals *proposals, const Testimony *testimony)
{
    propose_layouts(proposals, &testimony->failing.items[0], &(TextList){0}, NULL);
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
        TextList indexes = {0};
        propose_layouts(proposals, story, &indexes, NULL);
        for (size_t i = 0; indexes.count > 1 && i < indexes.count; i++)
            propose_layouts(proposals, story, &(TextList){0}, indexes.items[i]);
    }
    for (size_t block = 0; block < proposals->base->blocks.count; block++) {
        if (phrase_is(proposals->base->blocks.items[block].header, "layout"))
            vary_nodes(proposals, block);
    }
}
