#include "dist/flow/synchronizer.h"

typedef struct Unordered {
    Source source;
    PipeList streams;
    size_t open_count;
    Channel *ready; /* holds each pipe at most once, so no send waits */
} Unordered;

/* FLOW-12 */
static Error *unordered_next(Source *source, const Batch **batch)
{
    Unordered *unordered = (Unordered *)source;
    *batch = NULL;
    while (!*batch && unordered->open_count > 0) {
        Source *stream = pipe_source(channel_receive(unordered->ready, "a batch from any stream"));
        TRY(stream->next(stream, batch));
        if (!*batch)
            unordered->open_count--;
    }
    return NULL;
}

static void unordered_close(Source *source)
{
    EACH(pipe, ((Unordered *)source)->streams) {
        Source *stream = pipe_source(*pipe);
        stream->close(stream);
    }
}

Source *synchronizer_unordered(const FlowContext *flow, TypeIdList types, PipeList streams)
{
    Unordered *unordered = NEW(flow->arena, Unordered);
    *unordered = (Unordered){
        .source = {.types = types, .next = unordered_next, .close = unordered_close},
        .streams = streams,
        .open_count = streams.count,
        .ready = channel_create(flow->runtime, flow->arena, streams.count),
    };
    EACH(pipe, streams)
        pipe_announce_to(*pipe, unordered->ready);
    return &unordered->source;
}
