#include "fuzz/shrink/client_lines.h"
#include "fuzz/shrink/reductions.h"
#include "harness/script/workload.h"

enum {
    EARLY = 64, /* a size that puts an edit before most others */
};

static void drop_from_client(Proposals *proposals, size_t block)
{
    Arena *arena = proposals->arena;
    ClientLineList lines = client_lines_read(arena, &proposals->base->blocks.items[block]);
    StretchList transactions = client_transactions(arena, lines);
    EACH_CHUNK(first, size, transactions.count)
    {
        Sketch *sketch = size < transactions.count ? propose(proposals, size) : NULL;
        Stretch dropped = stretch_of_pieces(transactions, first, size);
        if (sketch)
            client_lines_write(arena, &sketch->blocks.items[block],
                               client_lines_without(arena, lines, dropped));
    }
}

/* The same part of every client's work: the half at its end, or at its start. */
static void drop_halves(Proposals *proposals, size_t check, bool is_end)
{
    Arena *arena = proposals->arena;
    size_t first = sketch_round_start(proposals->base, check);
    Sketch *sketch = check > first + 1 ? propose(proposals, EARLY) : NULL;
    for (size_t block = first; sketch && block < check; block++) {
        ClientLineList lines = client_lines_read(arena, &sketch->blocks.items[block]);
        StretchList transactions = client_transactions(arena, lines);
        size_t start = 0;
        while (start + 1 < transactions.count &&
               sql_starts_with_any(lines.items[transactions.items[start].start].statement,
                                   "PREPARE SET"))
            start++;
        size_t half = (transactions.count - start) / 2;
        if (half == 0)
            continue;
        Stretch dropped =
            stretch_of_pieces(transactions, is_end ? transactions.count - half : start, half);
        client_lines_write(arena, &sketch->blocks.items[block],
                           client_lines_without(arena, lines, dropped));
    }
}

void drop_transactions(Proposals *proposals)
{
    for (size_t block = proposals->base->blocks.count; block-- > 0;) {
        if (phrase_is(proposals->base->blocks.items[block].header, "check")) {
            drop_halves(proposals, block, true);
            drop_halves(proposals, block, false);
        }
    }
    for (size_t block = proposals->base->blocks.count; block-- > 0;)
        drop_from_client(proposals, block);
}
