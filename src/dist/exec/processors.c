/* A processor as its flow sees it: a source that owns its inputs and reports when it is done. */
#include "dist/exec/processors.h"

#include "dist/exec/core.h"
#include "runtime/event.h"
#include "runtime/fault.h"

typedef struct ProcessorSource {
    Source source;
    Processor *processor;
    uint64_t row_count;
    bool has_begun;
    bool has_finished;
} ProcessorSource;

/* EXEC-5, EXEC-6 */
static void finish(ProcessorSource *self, const char *outcome)
{
    if (self->has_finished)
        return;
    self->has_finished = true;
    const FlowContext *flow = self->processor->scope.flow;
    const PostProcess *post = &self->processor->post;
    EVENT(flow->runtime, "processor-finished", NUMBER_FIELD("flow", flow->flow_id),
          NUMBER_FIELD("processor", self->processor->scope.processor_id),
          NUMBER_FIELD("rows", self->row_count),
          NUMBER_FIELD("limit", post->end == ALL_ROWS ? -1 : (int64_t)(post->end - post->offset)),
          TEXT_FIELD("outcome", outcome));
    EACH(input, self->processor->inputs)
        input->source->close(input->source);
}

static void close_source(Source *source)
{
    ProcessorSource *self = (ProcessorSource *)source;
    finish(self, "closed");
    arena_reset(self->processor->scope.memory);
}

/* EXEC-8 */
static void begin(const ProcessorSource *self)
{
    Processor *processor = self->processor;
    Runtime *runtime = processor->scope.flow->runtime;
    EVENT(runtime, "processor-started", NUMBER_FIELD("flow", processor->scope.flow->flow_id),
          NUMBER_FIELD("processor", self->processor->scope.processor_id));
    fault_delay(runtime, "processor/slow-start");
    if (fault_fires(runtime, "processor/small-batches"))
        processor->batch_rows = (processor->batch_rows + 2) / 3;
}

/* A table reader has no input, and a recursion may go on for ever after its own. */
static bool has_only_held_rows(const Processor *processor)
{
    return processor->inputs.count > 0 && processor->core != &recursion_core &&
           processor->run.ended_input_count == processor->inputs.count;
}

static Error *next_batch(Source *source, const Batch **batch)
{
    ProcessorSource *self = (ProcessorSource *)source;
    Processor *processor = self->processor;
    *batch = NULL;
    if (!self->has_begun)
        begin(self);
    self->has_begun = true;

    Error *error = self->has_finished ? NULL : processor_next(processor, batch);
    if (error || !*batch) {
        error = error_copy(processor->scope.flow->arena, error);
        finish(self, error ? "failed" : "ended");
        close_source(source);
        return error;
    }
    self->row_count += (*batch)->row_count;
    if (post_process_is_satisfied(processor)) {
        /* The last rows may borrow from an input that is about to be closed. */
        *batch = batch_copy(processor->output_arena, *batch);
        finish(self, "satisfied");
    }
    source->has_all_rows = self->has_finished || has_only_held_rows(processor);
    return NULL;
}

Error *processor_build(const FlowContext *flow, const ProcessorSpec *spec, SourceList inputs,
                       Source **processor)
{
    InputList sources = {0};
    EACH(source, inputs)
        APPEND(flow->arena, &sources, {.types = (*source)->types, .source = *source});

    ProcessorSource *self = NEW(flow->arena, ProcessorSource);
    Scope scope = {
        .flow = flow, .processor_id = spec->id, .memory = arena_create_child(flow->arena)};
    TRY(processor_create(scope, spec->core, spec->post, sources, &self->processor));
    self->source = (Source){self->processor->post.types, .next = next_batch, .close = close_source};
    *processor = &self->source;
    return NULL;
}
