#include "fuzz/shrink/reductions.h"

/* The record that fails is seldom one to lose, so a longer run spares it and its clients. */
static void drop_run(Proposals *proposals, size_t first, size_t size)
{
    const Sketch *base = proposals->base;
    size_t end = MIN(first + size, base->blocks.count);
    size_t failing = proposals->failing_block;
    if (size > 1 && failing >= first && failing < end)
        end = MAX(sketch_round_start(base, failing), first);
    Sketch *sketch = end > first ? propose(proposals, size) : NULL;
    if (sketch)
        sketch_remove(sketch, first, end - first);
}

/* Neither a `check` nor its last client can go without the other. */
static void drop_rounds(Proposals *proposals)
{
    const Sketch *base = proposals->base;
    for (size_t i = base->blocks.count; i-- > 0;) {
        if (!phrase_is(base->blocks.items[i].header, "check"))
            continue;
        size_t first = sketch_scene_start(base, i);
        Sketch *sketch =
            i != proposals->failing_block ? propose(proposals, base->blocks.count) : NULL;
        if (sketch)
            sketch_remove(sketch, first, i + 1 - first);
    }
}

void drop_records(Proposals *proposals)
{
    drop_rounds(proposals);
    EACH_CHUNK(first, size, proposals->base->blocks.count)
    drop_run(proposals, first, size);
}
