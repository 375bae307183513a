/* Fetches the row that each input row's primary key names, with one look-up for each batch. */
#include "dist/exec/fetch.h"
#include "dist/exec/spec_check.h"
#include "runtime/message.h"
#include "sql/catalog/keys.h"
#include "sql/catalog/row_format.h"

typedef struct IndexJoinerPlan {
    Fetch fetch;
    Bytes key_prefix;
    Ordering key;
} IndexJoinerPlan;

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    const IndexJoinerSpec *spec = core->index_joiner;
    IndexJoinerPlan *plan = processor->plan;
    TRY(fetch_from_spec(processor->plan_arena, spec->fetch, &plan->fetch));
    processor->core_types = plan->fetch.types;
    plan->key_prefix = bytes_of_field(spec->key_prefix);
    if (plan->key_prefix.size == 0 || plan->key_prefix.data[0] != KEY_SPACE_ROWS)
        return bad_spec(processor, "its key prefix is not that of an index");
    return check_ordering(processor, spec->key, spec->n_key, processor->inputs.items[0].types,
                          &plan->key);
}

static Bytes *primary_keys(Arena *arena, const IndexJoinerPlan *plan, const Batch *input)
{
    Bytes *keys = NEW_ARRAY(arena, Bytes, input->row_count);
    for (size_t row = 0; row < input->row_count; row++) {
        Buffer key = {.arena = arena};
        buffer_append(&key, plan->key_prefix);
        row_encode_key_columns(&key, plan->key, input, row);
        keys[row] = buffer_bytes(&key);
    }
    return keys;
}

/* EXEC-10 */
static Error *next(Processor *processor, const Batch **batch)
{
    const IndexJoinerPlan *plan = processor->plan;
    Arena *arena = processor->batch_arena;
    const Batch *input = NULL;
    TRY(processor_read(processor, 0, &input));
    if (!input)
        return NULL;

    Bytes *keys = primary_keys(arena, plan, input);
    Bytes *values = NEW_ARRAY(arena, Bytes, input->row_count);
    TRY(transaction_get(processor->scope.flow->transaction, arena, keys, input->row_count, values));

    KeyValueList rows = {0};
    for (size_t row = 0; row < input->row_count; row++) {
        if (!values[row].data)
            return error_new(arena, SQLSTATE_DATA_CORRUPTED,
                             "an index names a row that its table lacks");
        APPEND(arena, &rows, {keys[row], values[row]});
    }
    return fetch_rows(arena, &plan->fetch, rows, batch);
}

const Core index_joiner_core = {
    .name = "index joiner",
    .place = ONLY_IN_FLOWS,
    .input_count = 1,
    .plan_size = sizeof(IndexJoinerPlan),
    .prepare = prepare,
    .next = next,
};
