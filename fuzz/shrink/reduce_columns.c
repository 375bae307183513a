#include "fuzz/shrink/reductions.h"

typedef struct Column {
    const char *table;
    const char *name;
    size_t position;
} Column;

typedef LIST(Splice) SpliceList;

static void drop_item(Arena *arena, SpliceList *splices, StretchList items, size_t position)
{
    if (position < items.count && items.count > 1)
        APPEND(arena, splices, {stretch_of_pieces(items, position, 1), ""});
}

static SpliceList drop_from_insert(Arena *arena, TokenList tokens, Column column)
{
    SpliceList splices = {0};
    size_t after_name =
        tokens_match(tokens, 0, arena_format(arena, "INSERT INTO %s", column.table));
    if (!after_name)
        return splices;
    if (tokens_match(tokens, after_name, "()")) {
        StretchList names = tokens_items(arena, tokens, tokens_inside(tokens, after_name));
        for (column.position = 0; column.position < names.count; column.position++) {
            if (tokens_match(tokens, names.items[column.position].start, column.name))
                break;
        }
        drop_item(arena, &splices, names, column.position);
    }

    StretchList rows = tokens_rows(arena, tokens);
    EACH(row, rows) {
        StretchList values = tokens_items(arena, tokens, tokens_inside(tokens, row->start));
        drop_item(arena, &splices, values, column.position);
    }
    size_t select = tokens_find(tokens, (Stretch){after_name, tokens.count}, "SELECT");
    if (rows.count == 0 && select < tokens.count) {
        size_t end = tokens_find(tokens, (Stretch){select, tokens.count}, "FROM | WHERE");
        drop_item(arena, &splices, tokens_items(arena, tokens, (Stretch){select + 1, end}),
                  column.position);
    }
    return splices;
}

/* From the rows that are inserted. Its other uses must have gone before. */
static void drop_values(Arena *arena, Sketch *sketch, Column column)
{
    SiteList sites = sketch_sites(arena, sketch);
    EACH(site, sites) {
        TokenList tokens = tokens_of(arena, site->sql);
        SpliceList splices = drop_from_insert(arena, tokens, column);
        if (splices.count > 0)
            sketch_rewrite(arena, sketch, site,
                           tokens_splice(arena, tokens, splices.items, splices.count));
    }
}

static void drop_from_table(Proposals *proposals, const Site *site)
{
    Arena *arena = proposals->arena;
    TokenList tokens = tokens_of(arena, site->sql);
    size_t bracket = tokens_match_any(tokens, 0, "CREATE TABLE IF NOT EXISTS _ | CREATE TABLE _");
    if (!bracket || !tokens_match(tokens, bracket, "()"))
        return;
    StretchList items = tokens_items(arena, tokens, tokens_inside(tokens, bracket));
    for (size_t i = items.count; items.count > 1 && i-- > 0;) {
        Sketch *sketch = propose(proposals, 1);
        if (!sketch)
            continue;
        Splice splice = {stretch_of_pieces(items, i, 1), ""};
        sketch_rewrite(arena, sketch, site, tokens_splice(arena, tokens, &splice, 1));
        drop_values(arena, sketch,
                    (Column){bytes_to_text(arena, tokens.items[bracket - 1].text),
                             bytes_to_text(arena, tokens.items[items.items[i].start].text), i});
    }
}

void drop_columns(Proposals *proposals)
{
    SiteList sites = sketch_sites(proposals->arena, proposals->base);
    EACH(site, sites)
        drop_from_table(proposals, site);
}
