/* Joins each batch of its input with the rows of an index that start with the batch's keys. */
#include "base/sort.h"
#include "dist/exec/columns.h"
#include "dist/exec/joiner.h"
#include "dist/exec/lookup.h"
#include "dist/exec/spec_check.h"

enum {
    MOST_GATHERED_BATCHES = 64 /* so that rows which are few and far between still come out */
};

typedef struct LookupJoinerPlan {
    JoinPlan join;
    bool reads_index; /* or else its input has the primary keys that were found there */
    Lookup lookup;
    IndexList key_columns;
    bool goes_to_primary;
    Lookup primary;
    bool gathers_input;
} LookupJoinerPlan;

typedef struct LookupJoinerState {
    Pairing pairing;
    Arena *arena; /* lasts for one look-up */
    bool has_input_ended;
} LookupJoinerState;

/* An input row whose key has no null. */
typedef struct Probe {
    Bytes key;
    uint32_t row;
} Probe;

typedef LIST(Probe) ProbeList;

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    const LookupJoinerSpec *spec = core->lookup_joiner;
    LookupJoinerPlan *plan = processor->plan;
    plan->gathers_input = spec->gathers_input;
    plan->goes_to_primary = spec->primary != NULL;
    plan->reads_index = spec->lookup || !spec->primary;
    TypeIdList types = processor->inputs.items[0].types;
    if (plan->reads_index) {
        TRY(lookup_prepare(processor, spec->lookup, types, &plan->lookup));
        EACH(key, plan->lookup.key)
            APPEND(processor->plan_arena, &plan->key_columns, key->column);
        types = plan->lookup.fetch.types;
    }
    if (plan->goes_to_primary) {
        TRY(lookup_prepare(processor, spec->primary, types, &plan->primary));
        types = plan->primary.fetch.types;
    }
    TRY(joiner_prepare(processor, spec->join, types));
    if (!join_follows_left(plan->join.kind) || spec->join->n_left_keys > 0)
        return bad_spec(processor, "its join has keys, or needs right rows that nothing looks up");
    return NULL;
}

static Error *start(Processor *processor)
{
    LookupJoinerState *state = processor->run.state;
    state->arena = arena_create_child(processor->run_arena);
    return NULL;
}

static int compare_probes(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(((const Probe *)left)->key, ((const Probe *)right)->key);
}

static ProbeList sorted_probes(Arena *arena, const LookupJoinerPlan *plan, const Batch *input)
{
    const Bytes *keys = lookup_keys(arena, &plan->lookup, input);
    const Batch *key_values = batch_project(arena, input, plan->key_columns);
    ProbeList probes = {0};
    for (uint32_t row = 0; row < input->row_count; row++) {
        if (!joiner_key_has_null(key_values, row))
            APPEND(arena, &probes, {keys[row], row});
    }
    SORT(arena, probes, compare_probes, NULL);
    return probes;
}

/* Each key is read once, however many rows have it. */
static SpanList spans_of_probes(Arena *arena, ProbeList probes)
{
    SpanList spans = {0};
    EACH(probe, probes) {
        if (spans.count == 0 || !bytes_equal(LAST(spans).start, probe->key))
            APPEND(arena, &spans, {probe->key, bytes_prefix_end(arena, probe->key)});
    }
    return spans;
}

/* Both lists are in key order. */
static void chain_rows(ProbeList probes, KeyValueList found, uint32_t *candidates,
                       uint32_t *next_with_key)
{
    uint32_t row = 0;
    EACH(probe, probes) {
        if (probe > probes.items && bytes_equal(probe[-1].key, probe->key)) {
            candidates[probe->row] = candidates[probe[-1].row];
            continue;
        }
        uint32_t *link = &candidates[probe->row];
        for (; row < found.count && bytes_start_with(found.items[row].key, probe->key); row++) {
            *link = row;
            link = &next_with_key[row];
        }
    }
}

/* EXEC-41 */
static Error *look_up(Processor *processor, Arena *arena, const Batch *input)
{
    const LookupJoinerPlan *plan = processor->plan;
    ProbeList probes = sorted_probes(arena, plan, input);
    KeyValueList found = {0};
    TRY(lookup_spans(processor, arena, spans_of_probes(arena, probes), &found));
    const Batch *rows = NULL;
    TRY(fetch_rows(arena, &plan->lookup.fetch, found, &rows));
    if (plan->goes_to_primary)
        TRY(lookup_table_rows(processor, arena, &plan->primary, rows, &rows));

    uint32_t *candidates = joiner_empty_chains(arena, input->row_count);
    uint32_t *next_with_key = joiner_empty_chains(arena, found.count);
    chain_rows(probes, found, candidates, next_with_key);
    joiner_set_right(processor, arena, rows, next_with_key);
    joiner_set_left(processor, arena, input, candidates);
    return NULL;
}

/* EXEC-95 */
static Error *look_up_named_rows(Processor *processor, Arena *arena, const Batch *input)
{
    const LookupJoinerPlan *plan = processor->plan;
    const Batch *rows = NULL;
    TRY(lookup_table_rows(processor, arena, &plan->primary, input, &rows));

    uint32_t *candidates = NEW_ARRAY(arena, uint32_t, input->row_count);
    for (uint32_t row = 0; row < input->row_count; row++)
        candidates[row] = row;
    joiner_set_right(processor, arena, rows, joiner_empty_chains(arena, rows->row_count));
    joiner_set_left(processor, arena, input, candidates);
    return NULL;
}

static bool is_worth_a_look_up(const Processor *processor, const Batch *rows)
{
    const LookupJoinerPlan *plan = processor->plan;
    return !plan->gathers_input || 2 * rows->row_count >= processor->batch_rows;
}

/* EXEC-90. Gives NULL at the end. */
static Error *gather_input(Processor *processor, const Batch **rows)
{
    LookupJoinerState *state = processor->run.state;
    *rows = NULL;
    if (!state->has_input_ended)
        TRY(processor_read(processor, 0, rows));
    if (!*rows || is_worth_a_look_up(processor, *rows))
        return NULL;

    BatchBuilder *gathered = NEW(state->arena, BatchBuilder);
    *gathered = batch_builder_create(state->arena, processor->inputs.items[0].types);
    batch_builder_append(gathered, *rows);
    *rows = &gathered->batch;
    for (size_t i = 1; i < MOST_GATHERED_BATCHES && !is_worth_a_look_up(processor, *rows); i++) {
        const Batch *more = NULL;
        TRY(processor_read(processor, 0, &more));
        state->has_input_ended = !more;
        if (!more)
            break;
        batch_builder_append(gathered, more);
    }
    return NULL;
}

static Error *next(Processor *processor, const Batch **batch)
{
    const LookupJoinerPlan *plan = processor->plan;
    LookupJoinerState *state = processor->run.state;
    if (!joiner_has_left_rows(processor)) {
        const Batch *input = NULL;
        arena_reset(state->arena);
        TRY(gather_input(processor, &input));
        if (!input)
            return NULL;
        TRY(plan->reads_index ? look_up(processor, state->arena, input)
                              : look_up_named_rows(processor, state->arena, input));
    }
    return joiner_next(processor, batch);
}

const Core lookup_joiner_core = {
    .name = "lookup joiner",
    .input_count = 1,
    .plan_size = sizeof(LookupJoinerPlan),
    .state_size = sizeof(LookupJoinerState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
