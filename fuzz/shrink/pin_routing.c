#include "fuzz/shrink/pinnings.h"
#include "fuzz/shrink/reductions.h"

static const char *const modes[] = {"always", "on", "off"};

/* The trace does not tell the mode, but only the right one will fail under the same seed. */
void state_routing(Proposals *proposals, const Testimony *testimony)
{
    Arena *arena = proposals->arena;
    const Story *story = &testimony->failing.items[0];
    size_t block = story_last_chapter(story, proposals->failing_block);
    const Block *failing = &proposals->base->blocks.items[block];
    bool has_gateway = block_is_statement(failing) && !*failing->address && story->events.count > 0;
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        Sketch *sketch = propose(proposals, 1);
        if (!sketch)
            continue;
        sketch_set(arena, sketch, "distsql", modes[i]);
        if (has_gateway)
            sketch_set(
                arena, sketch, "gateway",
                arena_format(arena, "%u", story->events.items[story->chapters[block].start].node));
    }
}

static void vary_clients(Proposals *proposals, const char *gateway)
{
    Arena *arena = proposals->arena;
    for (size_t i = 0; i < proposals->base->blocks.count; i++) {
        const char *header = proposals->base->blocks.items[i].header;
        Sketch *sketch = phrase_is(header, "client session") ? propose(proposals, 1) : NULL;
        if (sketch)
            sketch->blocks.items[i].header = phrase_with(arena, header, "gateway", gateway);
    }
}

static void vary_pauses(Proposals *proposals)
{
    static const char *const pauses[] = {NULL, "10ms", "1s"};
    for (size_t i = 0; i < proposals->base->blocks.count * COUNT_OF(pauses); i++) {
        size_t block = i / COUNT_OF(pauses);
        const char *header = proposals->base->blocks.items[block].header;
        Sketch *sketch = phrase_is(header, "client") ? propose(proposals, 1) : NULL;
        if (sketch)
            sketch->blocks.items[block].header =
                phrase_with(proposals->arena, header, "pause", pauses[i % COUNT_OF(pauses)]);
    }
}

void vary_routing(Proposals *proposals, const Testimony *testimony)
{
    (void)testimony;
    Arena *arena = proposals->arena;
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        propose_setting(proposals, "distsql", modes[i]);
    propose_setting(proposals, "schedule", "uniform");
    propose_setting(proposals, "schedule", "priority");
    for (uint32_t node = 1; node <= sketch_node_count(arena, proposals->base); node++) {
        propose_setting(proposals, "gateway", arena_format(arena, "%u", node));
        vary_clients(proposals, arena_format(arena, "%u", node));
    }
    vary_pauses(proposals);
    drop_nodes(proposals);
}
