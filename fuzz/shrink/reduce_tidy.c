#include <string.h>

#include "fuzz/shrink/client_lines.h"
#include "fuzz/shrink/reductions.h"
#include "harness/script/workload.h"

static void flatten_sql(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    SiteList sites = sketch_sites(arena, proposals->base);
    EACH(site, sites) {
        TokenList tokens = tokens_of(arena, site->sql);
        const char *flat = tokens_text(arena, tokens, (Stretch){0, tokens.count});
        Sketch *sketch = strcmp(flat, site->sql) != 0 ? propose(proposals, 1) : NULL;
        if (sketch)
            sketch_rewrite(arena, sketch, site, flat);
    }
}

/* Closes the gaps that dropped statements have left. */
static void renumber_turns(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    IndexList turns = {0};
    EACH(block, proposals->base->blocks) {
        ClientLineList lines = client_lines_read(arena, block);
        EACH(line, lines) {
            if (!list_has_index(turns, (uint32_t)line->timing.turn))
                APPEND(arena, &turns, (uint32_t)line->timing.turn);
        }
    }
    Sketch *sketch = propose(proposals, 1);
    for (size_t i = 0; sketch && i < sketch->blocks.count; i++) {
        ClientLineList lines = client_lines_read(arena, &sketch->blocks.items[i]);
        EACH(line, lines) {
            uint64_t rank = 0;
            EACH(turn, turns)
                rank += *turn < line->timing.turn;
            line->timing.turn = rank;
        }
        if (lines.count > 0)
            client_lines_write(arena, &sketch->blocks.items[i], lines);
    }
}

/* Until a fault or a session comes into play, a statement that has succeeded always will. */
static void expect_success(Proposals *proposals)
{
    for (size_t i = 0; i < proposals->failing_block; i++) {
        const Block *block = &proposals->base->blocks.items[i];
        if (*block->address || !phrase_is(block->header, "statement query layout session knob"))
            return;
        Sketch *sketch = strcmp(block->header, "statement model") == 0 &&
                                 sql_starts_with_any(block->sql, "CREATE INSERT SET GRANT ANALYZE")
                             ? propose(proposals, 1)
                             : NULL;
        if (sketch)
            sketch->blocks.items[i].header = "statement ok";
    }
}

static void drop_defaults(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    const char *faults = phrase_value(arena, proposals->base->cluster, "faults");
    Sketch *sketch = faults && strcmp(faults, "none") == 0 ? propose(proposals, 1) : NULL;
    if (sketch)
        sketch_set(arena, sketch, "faults", NULL);
    for (size_t i = 0; i < proposals->base->blocks.count; i++) {
        const char *header = proposals->base->blocks.items[i].header;
        TextList cue = phrase_items(arena, header, "at");
        bool is_first = cue.count > 1 && strcmp(LAST(cue), "nth=1") == 0;
        bool is_layout = phrase_is(header, "layout") && phrase_is_optional(header);
        if (!(is_first || is_layout) || !(sketch = propose(proposals, 1)))
            continue;
        cue.count -= is_first;
        sketch->blocks.items[i].header =
            is_layout ? arena_format(arena, "%.*s", (int)(strrchr(header, ' ') - header), header)
            : cue.count == 1 ? phrase_with(arena, header, "at", cue.items[0])
                             : phrase_with_items(arena, header, "at", cue);
    }
}

void tidy_text(Proposals *proposals)
{
    drop_defaults(proposals);
    flatten_sql(proposals);
    renumber_turns(proposals);
    expect_success(proposals);
}
