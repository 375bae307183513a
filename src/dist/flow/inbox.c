#include "dist/flow/inbox.h"

#include "dist/flow/protocol.h"
#include "runtime/bug.h"
#include "runtime/event.h"
#include "sql/types/encoding.h"

Inbox *inbox_create(const FlowContext *flow, TypeIdList types, const StreamSpec *stream,
                    PendingStreams *pending)
{
    Inbox *inbox = NEW(flow->arena, Inbox);
    *inbox = (Inbox){.flow = flow, .spec = stream, .pending = pending};
    inbox->pipe = pipe_create(flow, types, &inbox->has_room);
    return inbox;
}

static void end_inbox(Inbox *inbox, const Error *error)
{
    pipe_end(inbox->pipe, error);
    inbox->state = INBOX_ENDED;
    inbox->stream = NULL;
    condition_broadcast(inbox->flow->runtime, &inbox->has_ended);
    ASSERT(inbox->pending->count > 0);
    if (--inbox->pending->count == 0)
        condition_broadcast(inbox->flow->runtime, &inbox->pending->have_ended);
}

static Error *stream_failure(const Inbox *inbox, const char *what)
{
    return error_new(inbox->flow->arena, SQLSTATE_CONNECTION_FAILURE, "stream %u from node %u %s",
                     inbox->spec->id, inbox->spec->node, what);
}

/* FLOW-7, FLOW-8 */
static void answer_producer(Inbox *inbox, bool is_awaited)
{
    RpcStream *stream = inbox->stream;
    while (is_awaited && pipe_is_full(inbox->pipe) && !rpc_stream_has_failed(stream))
        condition_wait(inbox->flow->runtime, &inbox->has_room, "room for an inbound batch");

    inbox->is_draining = pipe_is_closed(inbox->pipe);
    if (inbox->is_draining)
        send_signal(stream, CONSUMER_SIGNAL__KIND__DRAIN);
    else if (is_awaited)
        send_signal(stream, CONSUMER_SIGNAL__KIND__NEED_MORE);
}

/* Takes over `arena`, which holds the message. */
static Error *accept_batch(Inbox *inbox, Arena *arena, const ProducerMessage *message)
{
    Batch *batch = NULL;
    TRY(batch_decode(arena, bytes_of_field(message->batch), pipe_source(inbox->pipe)->types,
                     &batch));
    if (batch->row_count == 0)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "a stream carried an empty batch");
    inbox->rows_received += batch->row_count;
    EVENT(inbox->flow->runtime, "batch-received", NUMBER_FIELD("flow", inbox->flow->flow_id),
          NUMBER_FIELD("stream", inbox->spec->id), NUMBER_FIELD("rows", batch->row_count),
          NUMBER_FIELD("digest", batch_digest(bytes_of_field(message->batch))));
    pipe_push(inbox->pipe, arena, batch);
    return NULL;
}

/* Sets `*verdict` to the error, if any, that the producer ends with. */
static Error *receive_until_end(Inbox *inbox, const Error **verdict)
{
    for (;;) {
        Arena *arena = arena_create_child(inbox->flow->arena);
        ProducerMessage *message = NULL;
        TRY(rpc_stream_receive(inbox->stream, arena, (void **)&message));
        bool has_batch = message && message->part_case == PRODUCER_MESSAGE__PART_BATCH;
        if (message && message->end) {
            *verdict = error_from_message(inbox->flow->arena, message->end->error);
            return has_batch ? accept_batch(inbox, arena, message) : NULL;
        }
        if (!has_batch)
            return stream_failure(inbox, "stopped without an end"); /* FLOW-6 */

        bool is_awaited = message->awaits_signal;
        TRY(accept_batch(inbox, arena, message));
        if (!inbox->is_draining)
            answer_producer(inbox, is_awaited);
    }
}

Error *inbox_receive(Inbox *inbox, RpcStream *stream)
{
    const FlowContext *flow = inbox->flow;
    ASSERT(inbox->state == INBOX_WAITING);
    inbox->state = INBOX_ATTACHED;
    inbox->stream = stream;
    EVENT(flow->runtime, "stream-attached", NUMBER_FIELD("flow", flow->flow_id),
          NUMBER_FIELD("stream", inbox->spec->id));
    send_signal(stream, CONSUMER_SIGNAL__KIND__SCHEDULED);

    const Error *verdict = NULL;
    rpc_stream_watch(stream, &inbox->has_room);
    Error *error = receive_until_end(inbox, &verdict);
    rpc_stream_watch(stream, NULL);
    EVENT(flow->runtime, "stream-received", NUMBER_FIELD("flow", flow->flow_id),
          NUMBER_FIELD("stream", inbox->spec->id), NUMBER_FIELD("rows", inbox->rows_received),
          TEXT_FIELD("sqlstate", sqlstate_of(error ? error : verdict)));
    if (error_is(verdict, SQLSTATE_SERIALIZATION_FAILURE) && bug_is_on(flow->runtime, "K04"))
        verdict = NULL;
    end_inbox(inbox, error ? error : verdict);
    return error;
}

/* FLOW-6 */
Error *inbox_check_arrival(Inbox *inbox, Nanoseconds deadline)
{
    if (inbox->state == INBOX_WAITING)
        (void)condition_wait_until(inbox->flow->runtime, &inbox->has_ended, "an inbound stream",
                                   deadline);
    if (inbox->state != INBOX_WAITING)
        return NULL;
    EVENT(inbox->flow->runtime, "stream-timed-out", NUMBER_FIELD("flow", inbox->flow->flow_id),
          NUMBER_FIELD("stream", inbox->spec->id));
    return stream_failure(inbox, "never arrived");
}

bool inbox_cancel(Inbox *inbox)
{
    if (inbox->state == INBOX_ENDED)
        return false;
    if (inbox->state == INBOX_WAITING)
        end_inbox(inbox, inbox->flow->cancellation);
    else
        rpc_stream_abort(inbox->stream, inbox->flow->cancellation);
    return true;
}
