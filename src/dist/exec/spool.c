#include "dist/exec/spool.h"

#include "dist/exec/room.h"

static Error *spill(Processor *processor, Spool *spool, BatchBuilder *held, TypeIdList types)
{
    spool->tape = tape_create(processor, spool->arena, types);
    spool->rows = NULL;
    TRY(tape_write(spool->tape, &held->batch));
    arena_destroy(held->arena);
    account_set(spool->account, 0);
    return NULL;
}

Error *spool_input(Processor *processor, size_t input, Arena *arena, uint64_t row_overhead,
                   const char *what, Spool *spool)
{
    TypeIdList types = processor->inputs.items[input].types;
    BatchBuilder *held = NEW(arena, BatchBuilder);
    *held = batch_builder_create(arena_create_child(arena), types);
    MemoryAccount *account = processor_open_account(processor, arena);
    *spool = (Spool){&held->batch, NULL, arena, account, row_overhead};
    for (;;) {
        const Batch *batch = NULL;
        TRY(processor_read(processor, input, &batch));
        if (!batch)
            return spool->tape ? tape_flush(spool->tape) : NULL;
        if (spool->tape) {
            TRY(tape_write(spool->tape, batch));
        } else if (account_try(account, account->bytes + batch_bytes(batch) +
                                            batch->row_count * row_overhead)) {
            batch_builder_append(held, batch);
            make_room_for_allowance(held, account);
        } else {
            announce_spill(processor, what);
            TRY(spill(processor, spool, held, types));
            TRY(tape_write(spool->tape, batch));
        }
    }
}

Error *spool_recall(Spool *spool)
{
    if (spool->rows)
        return NULL;
    uint64_t bytes = spool->tape->bytes + spool->tape->row_count * spool->row_overhead;
    if (!account_try(spool->account, bytes))
        return NULL;
    return tape_load(spool->tape, spool->arena, &spool->rows);
}
