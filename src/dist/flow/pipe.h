/* A queue of batches from one fiber to another of the same flow. It lives in the flow's arena. */
#pragma once

#include "dist/flow/source.h"
#include "runtime/channel.h"

typedef struct Pipe Pipe;
typedef LIST(Pipe *) PipeList;

/* `has_room` is broadcast when the consumer takes a batch or closes. Pipes may share one. */
Pipe *pipe_create(const FlowContext *flow, TypeIdList types, Condition *has_room);

/* The consumer's end. */
Source *pipe_source(Pipe *pipe);

/* Has the pipe sent to `ready` whenever its source comes to have an answer, once for each. */
void pipe_announce_to(Pipe *pipe, Channel *ready);

/*
 * Adds a batch and takes over `arena`, a child of the flow's that holds it. Never waits, even if
 * the pipe is full: when to wait is the producer's decision. A closed pipe drops the batch.
 * One that the budget has no room for goes to disk, and if that fails the consumer gets the error.
 */
void pipe_push(Pipe *pipe, Arena *arena, const Batch *batch);

/* Called once. The consumer gets a copy of `error`, if any, after the last batch. */
void pipe_end(Pipe *pipe, const Error *error);

/* From now on it is not full before it also holds so many bytes, or has had to spill. */
void pipe_make_room_for(Pipe *pipe, uint64_t bytes);

size_t pipe_batch_count(const Pipe *pipe);

/* A closed pipe is never full. */
bool pipe_is_full(const Pipe *pipe);
bool pipe_is_closed(const Pipe *pipe);

/* False once it is closed, or has failed to spill a batch, whose error then ends what it gives. */
bool pipe_takes_rows(const Pipe *pipe);
