#include "dist/flow/outbox.h"

#include "dist/flow/protocol.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/knob.h"
#include "sql/types/encoding.h"

struct Outbox {
    const FlowContext *flow;
    Source *input;
    const StreamSpec *spec;
    RpcStream *stream;
    Arena *scratch;
    uint64_t batches_sent;
    uint64_t rows_sent;
    bool is_draining;
};

Outbox *outbox_create(const FlowContext *flow, Source *input, const StreamSpec *stream)
{
    Outbox *outbox = NEW(flow->arena, Outbox);
    *outbox = (Outbox){.flow = flow, .input = input, .spec = stream};
    outbox->scratch = arena_create_child(flow->arena);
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
        rpc_stream_open(outbox->flow->runtime, outbox->spec->node, &flow_stream_method);
    rpc_stream_send(outbox->stream, &message);
}

/* FLOW-8. A consumer that has gone wants no rows either; its own side reports why. */
static void receive_signal(Outbox *outbox)
{
    ConsumerSignal *signal = NULL;
    const Error *error = rpc_stream_receive(outbox->stream, outbox->scratch, (void **)&signal);
    if (!error && signal && signal->kind == CONSUMER_SIGNAL__KIND__NEED_MORE)
        return;
    outbox->is_draining = true;
    EVENT(outbox->flow->runtime, "stream-drained", NUMBER_FIELD("flow", outbox->flow->flow_id),
          NUMBER_FIELD("stream", outbox->spec->id));
}

/* FLOW-7 */
static void send_batch(Outbox *outbox, const Batch *batch)
{
    size_t window = knob_value(outbox->flow->runtime, KNOB_CHANNEL_DEPTH);
    outbox->batches_sent++;
    outbox->rows_sent += batch->row_count;

    ProducerMessage message = PRODUCER_MESSAGE__INIT;
    message.part_case = PRODUCER_MESSAGE__PART_BATCH;
    message.batch = bytes_to_field(batch_encode(outbox->scratch, batch));
    message.awaits_signal = outbox->batches_sent % window == 0;
    rpc_stream_send(outbox->stream, &message);
    if (message.awaits_signal || rpc_stream_is_ready(outbox->stream))
        receive_signal(outbox);
    arena_reset(outbox->scratch);
}

static Error *send_batches(Outbox *outbox)
{
    while (!outbox->is_draining) {
        const Batch *batch = NULL;
        TRY(outbox->input->next(outbox->input, &batch));
        if (!batch)
            break;
        fault_delay(outbox->flow->runtime, "flow/slow-outbox");
        send_batch(outbox, batch);
    }
    return NULL;
}

static void send_end(Outbox *outbox, const Error *error)
{
    StreamEnd end = STREAM_END__INIT;
    end.error = error_to_message(outbox->scratch, error);
    ProducerMessage message = PRODUCER_MESSAGE__INIT;
    message.part_case = PRODUCER_MESSAGE__PART_END;
    message.end = &end;

    EVENT(outbox->flow->runtime, "stream-sent", NUMBER_FIELD("flow", outbox->flow->flow_id),
          NUMBER_FIELD("stream", outbox->spec->id), NUMBER_FIELD("rows", outbox->rows_sent));
    rpc_stream_send(outbox->stream, &message);
    rpc_stream_close(outbox->stream);
}

/* FLOW-4 */
void outbox_run(void *argument)
{
    Outbox *outbox = argument;
    send_header(outbox);
    const Error *error = send_batches(outbox);
    outbox->input->close(outbox->input);
    send_end(outbox, error);
}
