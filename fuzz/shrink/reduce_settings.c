#include <string.h>

#include "fuzz/shrink/reductions.h"

static void drop_items(Proposals *proposals, const char *key)
{
    Arena *arena = proposals->arena;
    TextList items = phrase_items(arena, proposals->base->cluster, key);
    EACH_CHUNK(first, size, items.count)
    {
        Sketch *sketch = propose(proposals, size);
        if (sketch)
            sketch->cluster = phrase_with_items(arena, sketch->cluster, key,
                                                texts_without(arena, items, first, size));
    }
}

void drop_settings(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    TextList words = phrase_words(arena, proposals->base->cluster);
    for (size_t i = words.count; i-- > 2;) { /* after `cluster nodes=N` */
        /* Without this pin one seed in twenty runs on one node, which few trials would show. */
        if (strcmp(words.items[i], "distsql=always") == 0 && strcmp(words.items[1], "nodes=1") != 0)
            continue;
        Sketch *sketch = propose(proposals, strlen(words.items[i]));
        if (sketch)
            sketch->cluster = texts_join(arena, texts_without(arena, words, i, 1), " ");
    }
    drop_items(proposals, "knobs");
    drop_items(proposals, "oracles");
}
