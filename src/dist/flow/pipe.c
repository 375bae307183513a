#include "dist/flow/pipe.h"

#include "runtime/knob.h"

/* A batch on its way, with the arena that holds both. */
typedef struct Parcel {
    Arena *arena;
    const Batch *batch;
    struct Parcel *next;
} Parcel;

struct Pipe {
    Source source;
    const FlowContext *flow;
    Parcel *first;
    Parcel *last;
    size_t count;
    Arena *lent; /* of the batch that the consumer is reading */
    bool has_ended;
    Error *error;
    bool is_closed;
    Condition has_answer;
    Condition *has_room;
    Channel *ready;
};

static bool has_answer(const Pipe *pipe)
{
    return pipe->first || pipe->has_ended;
}

static void announce(Pipe *pipe)
{
    condition_broadcast(pipe->flow->runtime, &pipe->has_answer);
    if (pipe->ready)
        (void)channel_send(pipe->ready, pipe, "a synchronizer's attention");
}

static void take_back_lent(Pipe *pipe)
{
    if (pipe->lent)
        arena_destroy(pipe->lent);
    pipe->lent = NULL;
}

static const Batch *lend_first(Pipe *pipe)
{
    Parcel *parcel = pipe->first;
    pipe->first = parcel->next;
    pipe->count--;
    pipe->lent = parcel->arena;
    return parcel->batch;
}

static Error *pipe_next(Source *source, const Batch **batch)
{
    Pipe *pipe = (Pipe *)source;
    take_back_lent(pipe);
    while (!has_answer(pipe))
        condition_wait(pipe->flow->runtime, &pipe->has_answer, "a batch from a stream");
    if (!pipe->first) {
        *batch = NULL;
        return pipe->error;
    }

    *batch = lend_first(pipe);
    condition_broadcast(pipe->flow->runtime, pipe->has_room);
    if (has_answer(pipe))
        announce(pipe);
    return NULL;
}

/* The lent batch stays until the flow ends: a limit closes its input, then passes on a part. */
static void pipe_close(Source *source)
{
    Pipe *pipe = (Pipe *)source;
    ASSERT(!pipe->is_closed);
    pipe->is_closed = true;
    while (pipe->first) {
        Parcel *parcel = pipe->first;
        pipe->first = parcel->next;
        arena_destroy(parcel->arena);
    }
    pipe->count = 0;
    condition_broadcast(pipe->flow->runtime, pipe->has_room);
}

Pipe *pipe_create(const FlowContext *flow, TypeIdList types, Condition *has_room)
{
    Pipe *pipe = NEW(flow->arena, Pipe);
    pipe->source = (Source){.types = types, .next = pipe_next, .close = pipe_close};
    pipe->flow = flow;
    pipe->has_room = has_room;
    return pipe;
}

Source *pipe_source(Pipe *pipe)
{
    return &pipe->source;
}

void pipe_announce_to(Pipe *pipe, Channel *ready)
{
    ASSERT(!has_answer(pipe));
    pipe->ready = ready;
}

void pipe_push(Pipe *pipe, Arena *arena, const Batch *batch)
{
    ASSERT(!pipe->has_ended && batch->row_count > 0);
    if (pipe->is_closed) {
        arena_destroy(arena);
        return;
    }

    Parcel *parcel = NEW(arena, Parcel);
    *parcel = (Parcel){.arena = arena, .batch = batch};
    *(pipe->first ? &pipe->last->next : &pipe->first) = parcel;
    pipe->last = parcel;
    if (++pipe->count == 1)
        announce(pipe);
}

void pipe_end(Pipe *pipe, const Error *error)
{
    ASSERT(!pipe->has_ended);
    pipe->has_ended = true;
    pipe->error = error_copy(pipe->flow->arena, error);
    if (!pipe->first && !pipe->is_closed)
        announce(pipe);
}

size_t pipe_batch_count(const Pipe *pipe)
{
    return pipe->count;
}

bool pipe_is_full(const Pipe *pipe)
{
    return pipe->count >= knob_value(pipe->flow->runtime, KNOB_CHANNEL_DEPTH);
}

bool pipe_is_closed(const Pipe *pipe)
{
    return pipe->is_closed;
}
