/* With one value in a column, any cut falls inside a group, and every row finds a match. */
#include "fuzz/shrink/pinnings.h"

static void propose_equal_values(Proposals *proposals, const Site *site, TokenList tokens,
                                 size_t column)
{
    Arena *arena = proposals->arena;
    Sketch *sketch = propose(proposals, 1);
    if (!sketch)
        return;
    StretchList rows = tokens_rows(arena, tokens);
    LIST(Splice) splices = {0};
    const char *first = NULL;
    EACH(row, rows) {
        StretchList values = tokens_items(arena, tokens, tokens_inside(tokens, row->start));
        if (column >= values.count)
            continue;
        first = first ? first : tokens_text(arena, tokens, values.items[column]);
        APPEND(arena, &splices, {values.items[column], first});
    }
    sketch_rewrite(arena, sketch, site, tokens_splice(arena, tokens, splices.items, splices.count));
}

void vary_rows(Proposals *proposals, const Testimony *testimony)
{
    (void)testimony;
    Arena *arena = proposals->arena;
    SiteList sites = sketch_sites(arena, proposals->base);
    EACH(site, sites) {
        TokenList tokens = tokens_of(arena, site->sql);
        StretchList rows = tokens_rows(arena, tokens);
        if (rows.count < 2)
            continue;
        size_t width =
            tokens_items(arena, tokens, tokens_inside(tokens, rows.items[0].start)).count;
        for (size_t column = 0; column < width; column++)
            propose_equal_values(proposals, site, tokens, column);
    }
}
