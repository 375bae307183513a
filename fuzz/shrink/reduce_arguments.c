#include <string.h>

#include "fuzz/shrink/client_lines.h"
#include "fuzz/shrink/reductions.h"

static void propose_header(Proposals *proposals, size_t block, const char *header, size_t size)
{
    Sketch *sketch = propose(proposals, size);
    if (sketch)
        sketch->blocks.items[block].header = header;
}

/* A cut goes with the node of the piece after it, or of the piece before. */
static void drop_cuts(Proposals *proposals, size_t block)
{
    Arena *arena = proposals->arena;
    const char *header = proposals->base->blocks.items[block].header;
    TextList splits = phrase_items(arena, header, "split");
    TextList nodes = phrase_items(arena, header, "nodes");
    for (size_t i = 2 * splits.count; i-- > 0;) {
        const char *edited =
            phrase_with_items(arena, header, "split", texts_without(arena, splits, i / 2, 1));
        TextList kept = texts_without(arena, nodes, (i + 1) / 2, 1);
        propose_header(proposals, block, phrase_with_items(arena, edited, "nodes", kept), 1);
    }
}

static void drop_conditions(Proposals *proposals, size_t block, const char *key)
{
    Arena *arena = proposals->arena;
    const char *header = proposals->base->blocks.items[block].header;
    TextList items = phrase_items(arena, header, key);
    for (size_t i = items.count; i-- > 1;) {
        TextList kept = texts_without(arena, items, i, 1);
        propose_header(proposals, block,
                       kept.count > 1 ? phrase_with_items(arena, header, key, kept)
                                      : phrase_with(arena, header, key, kept.items[0]),
                       1);
    }
}

/* A statement that loses its turn takes that of the one before. */
static void drop_turns(Proposals *proposals, size_t block)
{
    Arena *arena = proposals->arena;
    ClientLineList lines = client_lines_read(arena, &proposals->base->blocks.items[block]);
    for (size_t i = lines.count; i-- > 0;) {
        uint64_t before = i > 0 ? lines.items[i - 1].timing.turn : 0;
        Sketch *sketch = lines.items[i].timing.turn > before ? propose(proposals, 1) : NULL;
        if (!sketch)
            continue;
        ClientLineList edited = LIST_COPY(arena, lines);
        EACH(line, edited)
            line->timing.turn =
                line->timing.turn == lines.items[i].timing.turn ? before : line->timing.turn;
        client_lines_write(arena, &sketch->blocks.items[block], edited);
    }
}

static void drop_times(Proposals *proposals, size_t block)
{
    Arena *arena = proposals->arena;
    ClientLineList lines = client_lines_read(arena, &proposals->base->blocks.items[block]);
    EACH_CHUNK(first, size, lines.count)
    {
        Sketch *sketch = propose(proposals, size);
        if (!sketch)
            continue;
        ClientLineList edited = LIST_COPY(arena, lines);
        for (size_t i = first; i < MIN(first + size, lines.count); i++)
            edited.items[i].timing.delay = 0;
        client_lines_write(arena, &sketch->blocks.items[block], edited);
    }
}

void drop_arguments(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    for (size_t block = proposals->base->blocks.count; block-- > 0;) {
        const Block *base = &proposals->base->blocks.items[block];
        if (block_is_statement(base) || *base->expected)
            continue;
        TextList words = phrase_words(arena, base->header);
        for (size_t i = words.count; i-- > 1;) {
            /* Without its `errors=`, a dialogue may fail on a correct engine. */
            if (strchr(words.items[i], '=') && strncmp(words.items[i], "errors=", 7) != 0)
                propose_header(proposals, block,
                               texts_join(arena, texts_without(arena, words, i, 1), " "), 2);
        }
        drop_cuts(proposals, block);
        drop_conditions(proposals, block, "at");
        drop_conditions(proposals, block, "until");
        drop_turns(proposals, block);
        drop_times(proposals, block);
    }
}
