#include "fuzz/shrink/proposals.h"

#include <string.h>

#include "sql/parse/parse.h"

size_t chunk_largest(size_t count)
{
    while (count & (count - 1))
        count &= count - 1;
    return count;
}

/* Counts an edit, and says whether to build it. The size is in whatever units the pass likes. */
static bool proposal_is_wanted(Proposals *proposals, size_t size)
{
    size = MAX(size, 1);
    proposals->largest_size = MAX(proposals->largest_size, size);
    if (proposals->grain != 0 && chunk_largest(size) != proposals->grain)
        return false;
    return proposals->met++ >= proposals->first && proposals->made.count < proposals->most;
}

/* A copy of the base, for the edit that was last found wanted. */
static Sketch *proposal_add(Proposals *proposals)
{
    Sketch *sketch = sketch_copy(proposals->arena, proposals->base);
    APPEND(proposals->arena, &proposals->made, sketch);
    APPEND(proposals->arena, &proposals->numbers, (uint32_t)proposals->met - 1);
    return sketch;
}

Sketch *propose(Proposals *proposals, size_t size)
{
    return proposal_is_wanted(proposals, size) ? proposal_add(proposals) : NULL;
}

static bool may_parse(Arena *arena, const char *sql)
{
    if (strlen(sql) > SHORT_SQL_BYTES)
        return true;
    Arena *scratch = arena_create_child(arena);
    StatementList statements = {0};
    bool parses = !parse_sql(NULL, scratch, sql, &statements) && statements.count > 0;
    arena_destroy(scratch);
    return parses;
}

/* PostgreSQL allows it, but the rows of such a query cannot be seen. */
static bool selects_nothing(Arena *arena, const char *sql)
{
    TokenList tokens = tokens_of(arena, sql);
    for (size_t i = 0; i < tokens.count; i++) {
        if (tokens_match(tokens, i, "SELECT") &&
            (i + 1 == tokens.count ||
             tokens_match_any(tokens, i + 1, "FROM | WHERE | ) | UNION | EXCEPT | INTERSECT")))
            return true;
    }
    return false;
}

void propose_splice(Proposals *proposals, const Site *site, TokenList tokens, Splice splice)
{
    Stretch stretch = splice.stretch;
    if (stretch.start >= stretch.end)
        return;
    Bytes last = tokens.items[stretch.end - 1].text;
    size_t removed = (size_t)(last.data + last.size - tokens.items[stretch.start].text.data);
    if (removed <= strlen(splice.text) ||
        !proposal_is_wanted(proposals, removed - strlen(splice.text)))
        return;

    Arena *arena = proposals->arena;
    const char *sql = tokens_splice(arena, tokens, &splice, 1);
    if (may_parse(arena, sql) && !selects_nothing(arena, sql))
        sketch_rewrite(arena, proposal_add(proposals), site, sql);
}
