#include "dist/exec/spool.h"

#include "dist/exec/room.h"

Error *hold_input(Processor *processor, Holding holding, const Batch **rows)
{
    MemoryAccount *account = holding.account;
    BatchBuilder *held = NEW(holding.arena, BatchBuilder);
    *held = batch_builder_create(arena_create_child(holding.arena),
                                 processor->inputs.items[holding.input].types);
    *rows = &held->batch;
    for (;;) {
        const Batch *batch = NULL;
        TRY(processor_read(processor, holding.input, &batch));
        if (!batch)
            return NULL;
        if (*rows && account_try(account, account->bytes + batch_bytes(batch) +
                                              batch->row_count * holding.row_overhead)) {
            batch_builder_append(held, batch);
            make_room_for_allowance(held, account);
            continue;
        }
        if (*rows) {
            announce_spill(processor, holding.what);
            *rows = NULL;
            TRY(holding.spill(holding.context, &held->batch));
            arena_destroy(held->arena);
            account_set(account, 0);
        }
        TRY(holding.spill(holding.context, batch));
    }
}

static Error *spill_to_tape(void *tape, const Batch *rows)
{
    return tape_write(tape, rows);
}

Error *spool_input(Processor *processor, size_t input, Arena *arena, const char *what, Spool *spool)
{
    *spool = (Spool){.tape = tape_create(processor, arena, processor->inputs.items[input].types),
                     .arena = arena,
                     .account = processor_open_account(processor, arena)};
    Holding holding = {.input = input,
                       .arena = arena,
                       .account = spool->account,
                       .what = what,
                       .spill = spill_to_tape,
                       .context = spool->tape};
    TRY(hold_input(processor, holding, &spool->rows));
    return tape_flush(spool->tape);
}

Error *spool_recall(Spool *spool)
{
    if (spool->rows || !account_try(spool->account, spool->tape->bytes))
        return NULL;
    return tape_load(spool->tape, spool->arena, &spool->rows);
}
