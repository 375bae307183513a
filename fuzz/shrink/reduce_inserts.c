#include <string.h>

#include "fuzz/shrink/reductions.h"

typedef struct Insertion {
    size_t block;
    const char *target; /* all that comes before the rows */
    const char *rows;
} Insertion;

typedef LIST(Insertion) InsertionList;

static InsertionList find_insertions(Arena *arena, const Sketch *sketch)
{
    InsertionList insertions = {0};
    EACH(block, sketch->blocks) {
        TokenList tokens = tokens_of(arena, block_is_statement(block) ? block->sql : "");
        StretchList rows = tokens_rows(arena, tokens);
        if (rows.count == 0 || LAST(rows).end < tokens.count)
            continue;
        size_t start = rows.items[0].start;
        APPEND(arena, &insertions,
               {(size_t)(block - sketch->blocks.items),
                tokens_text(arena, tokens, (Stretch){0, start}),
                tokens_text(arena, tokens, (Stretch){start, tokens.count})});
    }
    return insertions;
}

void merge_inserts(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    InsertionList insertions = find_insertions(arena, proposals->base);
    for (size_t i = insertions.count; i-- > 1;) {
        const Insertion *later = &insertions.items[i];
        const Insertion *earlier = later - 1;
        while (earlier > insertions.items && strcmp(earlier->target, later->target) != 0)
            earlier--;
        Sketch *sketch = strcmp(earlier->target, later->target) == 0 ? propose(proposals, 1) : NULL;
        if (!sketch)
            continue;
        sketch->blocks.items[earlier->block].sql =
            arena_format(arena, "%s %s, %s", earlier->target, earlier->rows, later->rows);
        sketch_remove(sketch, later->block, 1);
    }
}
