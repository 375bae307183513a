/* Fetches the row that each input row's primary key names, with one look-up for each batch. */
#include "dist/exec/lookup.h"

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    Lookup *lookup = processor->plan;
    TRY(lookup_prepare(processor, core->index_joiner, processor->inputs.items[0].types, lookup));
    processor->core_types = lookup->fetch.types;
    return NULL;
}

/* EXEC-10 */
static Error *next(Processor *processor, const Batch **batch)
{
    const Batch *input = NULL;
    TRY(processor_read(processor, 0, &input));
    if (!input)
        return NULL;
    return lookup_table_rows(processor, processor->batch_arena, processor->plan, input, batch);
}

const Core index_joiner_core = {
    .name = "index joiner",
    .place = ONLY_IN_FLOWS,
    .input_count = 1,
    .plan_size = sizeof(Lookup),
    .prepare = prepare,
    .next = next,
};
