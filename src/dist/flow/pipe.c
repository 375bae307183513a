#include "dist/flow/pipe.h"

#include "runtime/knob.h"

enum {
    PARCEL_BYTES = 2048 /* what a budget counts for a batch, however few its rows */
};

/* A batch on its way: in an arena of its own, or else on the disk, or else lost. */
typedef struct Parcel {
    Arena *arena;
    const Batch *batch;
    uint64_t bytes; /* that the pipe's account has for it */
    SpilledBlock block;
    Error *loss;
    struct Parcel *next;
} Parcel;

struct Pipe {
    Source source;
    const FlowContext *flow;
    Parcel *first;
    Parcel *last;
    Parcel *spare; /* a list of those that can be used again */
    size_t count;
    MemoryAccount *account;
    uint64_t room_bytes;
    bool has_spilled;
    bool has_lost_batch;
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
        channel_send(pipe->ready, pipe, "a synchronizer's attention");
}

static void take_back_lent(Pipe *pipe)
{
    if (pipe->lent)
        arena_destroy(pipe->lent);
    pipe->lent = NULL;
}

/* Takes the first parcel off the queue. Its arena is the caller's. */
static void remove_first(Pipe *pipe)
{
    Parcel *parcel = pipe->first;
    pipe->first = parcel->next;
    pipe->count--;
    account_set(pipe->account, pipe->account->bytes - parcel->bytes);
    if (!parcel->arena && !parcel->loss)
        spill_file_release(pipe->flow->spill_file, parcel->block);
    parcel->next = pipe->spare;
    pipe->spare = parcel;
}

static Error *lend_first(Pipe *pipe, const Batch **batch)
{
    const Parcel *parcel = pipe->first;
    *batch = parcel->batch;
    TRY(parcel->loss);
    pipe->lent = parcel->arena ? parcel->arena : arena_create_child(pipe->flow->arena);
    if (!parcel->arena)
        TRY(spill_file_read(pipe->flow->spill_file, pipe->lent, parcel->block, pipe->source.types,
                            batch));
    remove_first(pipe);
    return NULL;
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

    TRY(lend_first(pipe, batch));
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
        if (pipe->first->arena)
            arena_destroy(pipe->first->arena);
        remove_first(pipe);
    }
    condition_broadcast(pipe->flow->runtime, pipe->has_room);
}

Pipe *pipe_create(const FlowContext *flow, TypeIdList types, Condition *has_room)
{
    Pipe *pipe = NEW(flow->arena, Pipe);
    pipe->source = (Source){.types = types, .next = pipe_next, .close = pipe_close};
    pipe->flow = flow;
    pipe->account = account_open(flow->budget, flow->arena);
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

/* MEMORY-9: the batch that the consumer will take next is as good as in its hands. */
static void charge_or_spill(Pipe *pipe, Parcel *parcel)
{
    uint64_t bytes = pipe->first ? PARCEL_BYTES + batch_bytes(parcel->batch) : 0;
    if (account_try(pipe->account, pipe->account->bytes + bytes)) {
        parcel->bytes = bytes;
        return;
    }
    if (!pipe->has_spilled)
        spill_file_announce(pipe->flow->spill_file, 0, "stream");
    pipe->has_spilled = true;
    parcel->loss = spill_file_write(pipe->flow->spill_file, parcel->batch, &parcel->block);
    pipe->has_lost_batch = parcel->loss != NULL;
    arena_destroy(parcel->arena);
    parcel->arena = NULL;
    parcel->batch = NULL;
}

void pipe_push(Pipe *pipe, Arena *arena, const Batch *batch)
{
    ASSERT(!pipe->has_ended && batch->row_count > 0);
    if (!pipe_takes_rows(pipe)) {
        arena_destroy(arena);
        return;
    }

    Parcel *parcel = pipe->spare ? pipe->spare : NEW(pipe->flow->arena, Parcel);
    pipe->spare = parcel->next;
    *parcel = (Parcel){.arena = arena, .batch = batch};
    charge_or_spill(pipe, parcel);
    *(pipe->first ? &pipe->last->next : &pipe->first) = parcel;
    pipe->last = parcel;
    if (++pipe->count == 1)
        announce(pipe);
}

void pipe_end(Pipe *pipe, const Error *error)
{
    ASSERT(!pipe->has_ended);
    pipe->has_ended = true;
    pipe->source.has_all_rows = true;
    pipe->error = error_copy(pipe->flow->arena, error);
    if (!pipe->first && !pipe->is_closed)
        announce(pipe);
}

void pipe_make_room_for(Pipe *pipe, uint64_t bytes)
{
    pipe->room_bytes = bytes;
}

size_t pipe_batch_count(const Pipe *pipe)
{
    return pipe->count;
}

bool pipe_is_full(const Pipe *pipe)
{
    if (pipe->has_lost_batch)
        return !pipe->is_closed;
    if (pipe->account->bytes < pipe->room_bytes && !pipe->has_spilled)
        return false;
    return pipe->count >= knob_value(pipe->flow->runtime, KNOB_CHANNEL_DEPTH);
}

bool pipe_is_closed(const Pipe *pipe)
{
    return pipe->is_closed;
}

bool pipe_takes_rows(const Pipe *pipe)
{
    return !pipe->is_closed && !pipe->has_lost_batch;
}
