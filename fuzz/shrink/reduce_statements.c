#include "fuzz/shrink/client_lines.h"
#include "fuzz/shrink/reductions.h"

static void drop_from_transaction(Proposals *proposals, size_t block, ClientLineList lines,
                                  Stretch transaction)
{
    Arena *arena = proposals->arena;
    size_t last = transaction.end - 1;
    for (size_t i = last; i-- > transaction.start;) {
        Sketch *sketch = propose(proposals, 1);
        if (!sketch)
            continue;
        ClientLineList kept = lines;
        if (i == transaction.start) /* BEGIN goes only with its end */
            kept = client_lines_without(arena, kept, (Stretch){last, last + 1});
        kept = client_lines_without(arena, kept, (Stretch){i, i + 1});
        client_lines_write(arena, &sketch->blocks.items[block], kept);
    }
}

void drop_statements(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    for (size_t block = proposals->base->blocks.count; block-- > 0;) {
        ClientLineList lines = client_lines_read(arena, &proposals->base->blocks.items[block]);
        StretchList transactions = client_transactions(arena, lines);
        EACH(transaction, transactions)
            drop_from_transaction(proposals, block, lines, *transaction);
    }
}
