#include "fuzz/shrink/reductions.h"

/* A statement that has been started must still be awaited. */
void drop_aftermath(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    const Sketch *base = proposals->base;
    size_t end = proposals->failing_block + 1;
    Sketch *sketch = end < base->blocks.count ? propose(proposals, 1) : NULL;
    if (!sketch)
        return;

    sketch->blocks.count = end;
    TextList met = {0};
    for (const Block *block = base->blocks.items + end; block <= &LAST(base->blocks); block++) {
        bool awaits = phrase_is(block->address, "await");
        if (!awaits && !phrase_is(block->header, "start"))
            continue;
        const char *session = block_session(arena, block);
        if (awaits && !texts_include(met, session))
            APPEND(arena, &sketch->blocks, *block);
        APPEND(arena, &met, session);
    }
}
