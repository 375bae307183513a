#include "fuzz/shrink/reductions.h"

/* Those of clients are left to the pass over syntax, since a checker may count on them. */
void drop_rows(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    SiteList sites = sketch_sites(arena, proposals->base);
    EACH(site, sites) {
        if (phrase_is(proposals->base->blocks.items[site->block].header, "client"))
            continue;
        TokenList tokens = tokens_of(arena, site->sql);
        StretchList rows = tokens_rows(arena, tokens);
        EACH_CHUNK(first, size, rows.count)
        {
            Sketch *sketch = size < rows.count ? propose(proposals, size) : NULL;
            Splice splice = {stretch_of_pieces(rows, first, size), ""};
            if (sketch)
                sketch_rewrite(arena, sketch, site, tokens_splice(arena, tokens, &splice, 1));
        }
    }
}
