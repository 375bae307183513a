#include "fuzz/shrink/reductions.h"

/*
 * DIALOGUE-5: with a line gone, parts may rightly differ and statements fail. So the edit gives up
 * those two claims, and stands only for a failure that needs neither.
 */
static void drop_lines(Arena *arena, Block *block, TextList lines, Stretch dropped)
{
    Buffer kept = {.arena = arena};
    for (size_t i = 0; i < lines.count; i++) {
        if ((i < dropped.start || i >= dropped.end) && !phrase_is(lines.items[i], "Same Aside"))
            buffer_format(&kept, "%s%s", kept.size > 0 ? "\n" : "", lines.items[i]);
    }
    block->sql = buffer_text(&kept);
    const char *errors = phrase_value(arena, block->header, "errors");
    if (!errors || !strstr(errors, "any"))
        block->header = phrase_with(arena, block->header, "errors", "(any, 57)");
}

void drop_messages(Proposals *proposals)
{
    for (size_t i = proposals->base->blocks.count; i-- > 0;) {
        const Block *block = &proposals->base->blocks.items[i];
        if (!phrase_is(block->header, "dialogue"))
            continue;
        TextList lines = block_lines(proposals->arena, block);
        EACH_CHUNK(first, size, lines.count)
        {
            Sketch *sketch = size < lines.count ? propose(proposals, size) : NULL;
            if (sketch)
                drop_lines(proposals->arena, &sketch->blocks.items[i], lines,
                           (Stretch){first, first + size});
        }
    }
}
