#include "dist/flow/outbox.h"

#include "dist/flow/flow.h"
#include "dist/flow/protocol.h"
#include "runtime/bug.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/knob.h"
#include "sql/types/encoding.h"

enum {
    MOST_BATCHES_AS_ONE = 16, /* in a window, however few their rows */
    BYTES_AS_ONE_ROW = 32,
};

typedef struct Parcel {
    Bytes batch; /* encoded */
    size_t row_count;
} Parcel;

struct Outbox {
    Flow *owner;
    const FlowContext *flow;
    Source *input;
    const Pipe *pipe; /* that the input is, behind a router; or NULL */
    const StreamSpec *spec;
    RpcStream *stream; /* while it is open */
    Arena *scratch;
    Parcel unsent;         /* in `scratch`, if it has rows */
    size_t rows_in_window; /* as counted since it last asked for a signal */
    uint64_t rows_sent;
    bool awaits_credit;
    bool is_draining;
    bool has_sent_end;
};

Outbox *outbox_create(Flow *flow, Source *input, const Pipe *pipe, const StreamSpec *stream)
{
    Outbox *outbox = NEW(flow->context.arena, Outbox);
    *outbox = (Outbox){
        .owner = flow, .flow = &flow->context, .input = input, .pipe = pipe, .spec = stream};
    outbox->scratch = arena_create_child(flow->context.arena);
    return outbox;
}

static void send_header(Outbox *outbox)
{
    StreamHeader header = STREAM_HEADER__INIT;
    header.flow_id = outbox->flow->flow_id;
    header.stream = outbox->spec->id;
    ProducerMessage message = PRODUCER_MESSAGE__INIT;
    message.part_case = PRODUCER_MESSAGE__PART_HEADER;
    message.header = &header;

    EVENT(outbox->flow->runtime, "stream-opened", NUMBER_FIELD("flow", header.flow_id),
          NUMBER_FIELD("stream", header.stream), NUMBER_FIELD("to", outbox->spec->node));
    outbox->stream =
        rpc_stream_open(outbox->flow->runtime, outbox->spec->node, &flow_stream_method, &message);
}

/* NULL once the stream has ended. FLOW-16: a broken one is not taken for a drained one. */
static const ConsumerSignal *receive_signal(Outbox *outbox)
{
    ConsumerSignal *signal = NULL;
    const Error *error = rpc_stream_receive(outbox->stream, outbox->scratch, (void **)&signal);
    if (!error && !signal && !outbox->has_sent_end)
        error = error_new(outbox->scratch, SQLSTATE_CONNECTION_FAILURE,
                          "node %u left stream %u before its end", outbox->spec->node,
                          outbox->spec->id);
    if (error)
        flow_cancel(outbox->owner, error);
    return signal;
}

/* FLOW-8, FLOW-22. False once the stream has ended. */
static bool heed_signal(Outbox *outbox)
{
    const FlowContext *flow = outbox->flow;
    const ConsumerSignal *signal = receive_signal(outbox);
    if (!signal)
        return false;
    if (signal->kind == CONSUMER_SIGNAL__KIND__NEED_MORE) {
        outbox->awaits_credit = false;
    } else if (signal->kind != CONSUMER_SIGNAL__KIND__DRAIN) {
        EVENT(flow->runtime, "handshake-received", NUMBER_FIELD("flow", flow->flow_id),
              NUMBER_FIELD("stream", outbox->spec->id),
              NUMBER_FIELD("scheduled", signal->kind == CONSUMER_SIGNAL__KIND__SCHEDULED));
    } else if (!outbox->has_sent_end) {
        outbox->awaits_credit = false;
        outbox->is_draining = true;
        EVENT(flow->runtime, "stream-drained", NUMBER_FIELD("flow", flow->flow_id),
              NUMBER_FIELD("stream", outbox->spec->id));
    }
    return true;
}

/* FLOW-7: behind a filter or a router batches are small, and a round trip for a few is dear. */
static bool fills_window(Outbox *outbox, Parcel parcel)
{
    size_t batch_rows = knob_value(outbox->flow->runtime, KNOB_BATCH_ROWS);
    size_t least_rows = (batch_rows + MOST_BATCHES_AS_ONE - 1) / MOST_BATCHES_AS_ONE;
    size_t rows_by_size = MIN(parcel.batch.size / BYTES_AS_ONE_ROW, batch_rows);
    outbox->rows_in_window += MAX(MAX(parcel.row_count, least_rows), rows_by_size);
    if (outbox->rows_in_window < batch_rows * knob_value(outbox->flow->runtime, KNOB_CHANNEL_DEPTH))
        return false;
    outbox->rows_in_window = 0;
    return true;
}

/* Moves the unsent batch into the message, which the caller must send before it yields. */
static void take_unsent(Outbox *outbox, ProducerMessage *message)
{
    Parcel parcel = outbox->unsent;
    outbox->unsent = (Parcel){0};
    outbox->rows_sent += parcel.row_count;
    message->part_case = PRODUCER_MESSAGE__PART_BATCH;
    message->batch = bytes_to_field(parcel.batch);
    EVENT(outbox->flow->runtime, "batch-sent", NUMBER_FIELD("flow", outbox->flow->flow_id),
          NUMBER_FIELD("stream", outbox->spec->id), NUMBER_FIELD("rows", parcel.row_count),
          NUMBER_FIELD("bytes", parcel.batch.size),
          NUMBER_FIELD("digest", batch_digest(parcel.batch)));
}

static void send_unsent(Outbox *outbox)
{
    ProducerMessage message = PRODUCER_MESSAGE__INIT;
    message.awaits_signal = outbox->awaits_credit = fills_window(outbox, outbox->unsent);
    take_unsent(outbox, &message);
    rpc_stream_send(outbox->stream, &message);
    while ((outbox->awaits_credit || rpc_stream_is_ready(outbox->stream)) && heed_signal(outbox))
        continue;
    arena_reset(outbox->scratch);
}

static bool is_wanted(const Outbox *outbox)
{
    return !outbox->is_draining && !outbox->flow->cancellation;
}

/* FLOW-32: a batch waits to learn whether it is the last, but only if that is quick. */
static Error *send_batches(Outbox *outbox)
{
    while (is_wanted(outbox)) {
        const Batch *batch = NULL;
        TRY(outbox->input->next(outbox->input, &batch));
        if (batch && outbox->unsent.row_count > 0)
            send_unsent(outbox);
        if (!batch || !is_wanted(outbox))
            break;
        fault_delay(outbox->flow->runtime, "flow/slow-outbox");
        outbox->unsent = (Parcel){batch_encode(outbox->scratch, batch), batch->row_count};
        if (!outbox->input->has_all_rows)
            send_unsent(outbox);
    }
    return NULL;
}

static void send_end(Outbox *outbox, const Error *error)
{
    StreamEnd end = STREAM_END__INIT;
    end.error = error_to_message(outbox->scratch, error);
    ProducerMessage message = PRODUCER_MESSAGE__INIT;
    message.end = &end;
    if (outbox->unsent.row_count > 0)
        take_unsent(outbox, &message);

    EVENT(outbox->flow->runtime, "stream-sent", NUMBER_FIELD("flow", outbox->flow->flow_id),
          NUMBER_FIELD("stream", outbox->spec->id), NUMBER_FIELD("rows", outbox->rows_sent),
          TEXT_FIELD("sqlstate", sqlstate_of(error)));
    rpc_stream_send(outbox->stream, &message);
    outbox->has_sent_end = true;

    /* Until the consumer has taken the end, a cancellation must still be able to reach it. */
    while (heed_signal(outbox))
        arena_reset(outbox->scratch);
}

/* Whether a cancellation or a fault has cut off this outbox, one of several, with a backlog. */
static bool was_cut_off_while_full(const Outbox *outbox)
{
    const Flow *flow = outbox->owner;
    const Error *reason = flow->context.cancellation;
    return outbox->pipe && pipe_is_full(outbox->pipe) && !flow->result &&
           flow->outboxes.count > 1 && reason && !error_is_of_ended_plan(reason);
}

/* FLOW-4 */
void outbox_run(void *argument)
{
    Outbox *outbox = argument;
    if (!outbox->flow->cancellation)
        send_header(outbox);
    const Error *error = send_batches(outbox);
    if (!(was_cut_off_while_full(outbox) && bug_is_on(outbox->flow->runtime, "K03")))
        outbox->input->close(outbox->input);
    if (!outbox->flow->cancellation)
        send_end(outbox, error);
    if (outbox->stream)
        rpc_stream_close(outbox->stream);
    outbox->stream = NULL;
}

bool outbox_cancel(Outbox *outbox)
{
    if (outbox->stream)
        rpc_stream_abort(outbox->stream, outbox->flow->cancellation);
    return !outbox->has_sent_end;
}
