#include <string.h>

#include "fuzz/shrink/reductions.h"
#include "harness/script/workload.h"

static bool is_of(Arena *arena, const Block *block, const char *session)
{
    return (*session || block_is_statement(block)) &&
           strcmp(block_session(arena, block), session) == 0;
}

/* The session's blocks from `first` to `last`, both included. */
static void drop_between(Proposals *proposals, const char *session, size_t first, size_t last)
{
    Sketch *sketch = propose(proposals, 2);
    for (size_t i = last + 1; sketch && i-- > first;) {
        if (is_of(proposals->arena, &sketch->blocks.items[i], session))
            sketch_remove(sketch, i, 1);
    }
}

static void give_to_unnamed(Proposals *proposals, const char *session, size_t declaration)
{
    Sketch *sketch = propose(proposals, 1);
    if (!sketch)
        return;
    sketch_remove(sketch, declaration, 1);
    EACH(block, sketch->blocks) {
        if (phrase_is(block->address, "on") && is_of(proposals->arena, block, session))
            block->address = "";
    }
}

/* The next block that names the same savepoint, or else 0. */
static size_t find_end_of_savepoint(Arena *arena, const Sketch *sketch, size_t opener)
{
    const Block *blocks = sketch->blocks.items;
    TextList opening = phrase_words(arena, blocks[opener].sql);
    for (size_t i = opener + 1; i < sketch->blocks.count; i++) {
        if (!sql_starts_with_any(blocks[i].sql, "RELEASE ROLLBACK") ||
            !is_of(arena, &blocks[i], block_session(arena, &blocks[opener])))
            continue;
        TextList closing = phrase_words(arena, blocks[i].sql);
        if (strcmp(LAST(closing), LAST(opening)) == 0)
            return i;
    }
    return 0;
}

/* For a BEGIN, a SAVEPOINT or a `start`: the block that ends what it begins, or else 0. */
static size_t find_partner(Arena *arena, const Sketch *sketch, size_t opener)
{
    const Block *blocks = sketch->blocks.items;
    if (sql_starts_with_any(blocks[opener].sql, "SAVEPOINT"))
        return find_end_of_savepoint(arena, sketch, opener);
    bool begins = sql_opens_transaction(blocks[opener].sql);
    if (!begins && !phrase_is(blocks[opener].header, "start"))
        return 0;
    const char *session = block_session(arena, &blocks[opener]);
    for (size_t i = opener + 1; i < sketch->blocks.count; i++) {
        bool closes =
            begins ? sql_closes_transaction(blocks[i].sql) : phrase_is(blocks[i].address, "await");
        if (closes && is_of(arena, &blocks[i], session))
            return i;
    }
    return 0;
}

void drop_sessions(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    const Sketch *base = proposals->base;
    for (size_t i = base->blocks.count; i-- > 0;) {
        const Block *block = &base->blocks.items[i];
        if (phrase_is(block->header, "session")) {
            drop_between(proposals, block_session(arena, block), i, base->blocks.count - 1);
            give_to_unnamed(proposals, block_session(arena, block), i);
        }
        size_t partner = find_partner(arena, base, i);
        if (partner == 0)
            continue;
        drop_between(proposals, block_session(arena, block), i, partner);
        Sketch *sketch = propose(proposals, 1);
        if (sketch) {
            sketch_remove(sketch, partner, 1);
            sketch_remove(sketch, i, 1);
        }
    }
}
