#include "dist/flow/synchronizer.h"

#include "dist/flow/key_sample.h"
#include "runtime/event.h"
#include "runtime/knob.h"

/* The next row of one stream. */
typedef struct Head {
    size_t stream;
    const Batch *batch;
    size_t row;
} Head;

typedef struct Ordered {
    Source source;
    const FlowContext *flow;
    SourceList streams;
    Ordering ordering;
    uint32_t name;
    bool has_started;
    LIST(Head) heads; /* a binary heap of the streams that have not ended, least row first */
    Arena *output_arena;
} Ordered;

/* FLOW-13 */
static bool precedes(const Ordered *ordered, const Head *left, const Head *right)
{
    int order =
        batch_compare_rows(ordered->ordering, left->batch, left->row, right->batch, right->row);
    return order != 0 ? order < 0 : left->stream < right->stream;
}

static void sift_down(Ordered *ordered, size_t parent)
{
    Head *heads = ordered->heads.items;
    for (size_t child = 2 * parent + 1; child < ordered->heads.count; child = 2 * parent + 1) {
        if (child + 1 < ordered->heads.count && precedes(ordered, &heads[child + 1], &heads[child]))
            child++;
        if (precedes(ordered, &heads[parent], &heads[child]))
            return;
        Head sinking = heads[parent];
        heads[parent] = heads[child];
        heads[child] = sinking;
        parent = child;
    }
}

/* `input` is from 1, or 0 for the output. */
static void note_keys(const Ordered *ordered, size_t input, const Batch *batch)
{
    EVENT(ordered->flow->runtime, "rows-merged", NUMBER_FIELD("flow", ordered->flow->flow_id),
          NUMBER_FIELD("synchronizer", ordered->name), NUMBER_FIELD("input", input),
          BYTES_FIELD("keys", sample_keys(ordered->output_arena, batch, ordered->ordering)));
}

static Error *read_batch(const Ordered *ordered, Head *head)
{
    Source *stream = ordered->streams.items[head->stream];
    head->row = 0;
    TRY(stream->next(stream, &head->batch));
    if (head->batch)
        note_keys(ordered, head->stream + 1, head->batch);
    return NULL;
}

static Error *read_first_batches(Ordered *ordered)
{
    ordered->has_started = true;
    for (size_t stream = 0; stream < ordered->streams.count; stream++) {
        Head head = {.stream = stream};
        TRY(read_batch(ordered, &head));
        if (head.batch)
            APPEND(ordered->flow->arena, &ordered->heads, head);
    }
    for (size_t parent = ordered->heads.count / 2; parent-- > 0;)
        sift_down(ordered, parent);
    return NULL;
}

static Error *advance_least(Ordered *ordered)
{
    Head *least = &ordered->heads.items[0];
    if (++least->row == least->batch->row_count)
        TRY(read_batch(ordered, least));
    if (!least->batch)
        *least = ordered->heads.items[--ordered->heads.count];
    sift_down(ordered, 0);
    return NULL;
}

static Error *ordered_next(Source *source, const Batch **batch)
{
    Ordered *ordered = (Ordered *)source;
    if (!ordered->has_started)
        TRY(read_first_batches(ordered));

    arena_reset(ordered->output_arena);
    BatchBuilder *merged = NEW(ordered->output_arena, BatchBuilder);
    *merged = batch_builder_create(ordered->output_arena, source->types);
    size_t most_rows = knob_value(ordered->flow->runtime, KNOB_BATCH_ROWS);
    while (ordered->heads.count > 0 && merged->batch.row_count < most_rows) {
        const Head *least = &ordered->heads.items[0];
        batch_builder_append_row(merged, least->batch, least->row);
        TRY(advance_least(ordered));
    }
    *batch = merged->batch.row_count > 0 ? &merged->batch : NULL;
    if (*batch)
        note_keys(ordered, 0, *batch);
    return NULL;
}

static void ordered_close(Source *source)
{
    EACH(stream, ((Ordered *)source)->streams)
        (*stream)->close(*stream);
}

Source *synchronizer_ordered(const FlowContext *flow, TypeIdList types, SourceList streams,
                             Ordering ordering, uint32_t name)
{
    Ordered *ordered = NEW(flow->arena, Ordered);
    *ordered = (Ordered){
        .source = {.types = types, .next = ordered_next, .close = ordered_close},
        .flow = flow,
        .streams = streams,
        .ordering = ordering,
        .name = name,
        .output_arena = arena_create_child(flow->arena),
    };
    return &ordered->source;
}
