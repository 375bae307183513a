#include "fuzz/shrink/client_lines.h"
#include "fuzz/shrink/reductions.h"
#include "harness/script/workload.h"

/* A client does nothing until its `check`, so the directives among clients can stand before them.
 */
static void gather_clients(Proposals *proposals)
{
    Sketch *sketch = propose(proposals, 1);
    for (size_t i = 1; sketch && i < sketch->blocks.count; i++) {
        Block block = sketch->blocks.items[i];
        size_t first = sketch_round_start(sketch, i);
        if (first < i && phrase_is_optional(block.header)) {
            sketch_remove(sketch, i, 1);
            sketch_insert(proposals->arena, sketch, first, block);
        }
    }
}

/* The model can judge any SQL, which opens the statements and the tables to the other passes. */
static void leave_to_model(Proposals *proposals)
{
    Sketch *sketch = propose(proposals, 1);
    for (size_t i = 0; sketch && i < sketch->blocks.count; i++) {
        if (phrase_is(sketch->blocks.items[i].header, "check"))
            sketch->blocks.items[i].header = "check model";
    }
}

static void unwrap_client(Proposals *proposals, size_t client)
{
    Arena *arena = proposals->arena;
    const Block *block = &proposals->base->blocks.items[client];
    ClientLineList lines = client_lines_read(arena, block);
    Sketch *sketch = propose(proposals, 1);
    if (!sketch)
        return;
    const char *gateway = phrase_value(arena, block->header, "gateway");
    sketch_set(arena, sketch, "gateway", gateway ? gateway : "1");
    sketch_remove(sketch, client, 2);
    for (size_t i = 0; i < lines.count; i++) {
        const char *sql = lines.items[i].statement;
        bool is_query = sql_starts_with_any(sql, "SELECT");
        sketch_insert(arena, sketch, client + i,
                      (Block){"", is_query ? "query model" : "statement model", sql, ""});
    }
}

void simplify_checks(Proposals *proposals)
{
    const Sketch *base = proposals->base;
    gather_clients(proposals);
    leave_to_model(proposals);
    for (size_t i = base->blocks.count; i-- > 0;) {
        if (phrase_is(base->blocks.items[i].header, "check") &&
            sketch_round_start(base, i) + 1 == i)
            unwrap_client(proposals, i - 1);
    }
}
