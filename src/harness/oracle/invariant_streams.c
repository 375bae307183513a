/* The protocol of a stream between two nodes. */
#include "harness/oracle/invariant_state.h"

static SeenStream *sighted_stream(const Sighting *sighting)
{
    return plan_stream(sighting->plan, sighted_number(sighting, "stream"));
}

/* The stream of an event that only a producer under way may emit. */
static SeenStream *stream_being_sent(const Sighting *sighting)
{
    SeenStream *stream = sighted_stream(sighting);
    require(sighting, stream->is_opened, PART_HEADER, "no header came first");
    require(sighting, !stream->has_sent_end, PART_STREAM_END, "the producer has sent its end");
    return stream;
}

static SeenStream *stream_being_received(const Sighting *sighting)
{
    SeenStream *stream = sighted_stream(sighting);
    require(sighting, stream->is_attached && !stream->has_received_end, PART_ATTACHING,
            "the stream is not attached");
    return stream;
}

void see_stream_opened(const Sighting *sighting)
{
    SeenStream *stream = sighted_stream(sighting);
    require(sighting, !stream->is_opened, PART_HEADER, "a second header");
    stream->is_opened = true;
}

void see_handshake(const Sighting *sighting)
{
    SeenStream *stream = sighted_stream(sighting);
    bool is_scheduled = sighted_number(sighting, "scheduled");
    int handshakes = is_scheduled ? 2 : 1;
    require(sighting, stream->handshakes < handshakes, PART_HANDSHAKES,
            "a handshake repeats, or goes back");
    require(sighting, !is_scheduled || stream->is_attached, PART_HANDSHAKES,
            "the stream is not attached");
    stream->handshakes = handshakes;
}

void see_batch_sent(const Sighting *sighting)
{
    SeenStream *stream = stream_being_sent(sighting);
    require(sighting, !stream->is_drained, PART_DRAIN, "the producer has seen a drain");
    APPEND(sighting->plan->arena, &stream->digests_sent, sighted_number(sighting, "digest"));
}

void see_stream_drained(const Sighting *sighting)
{
    SeenStream *stream = stream_being_sent(sighting);
    require(sighting, !stream->is_drained, PART_DRAIN, "a second drain");
    stream->is_drained = true;
}

void see_stream_sent(const Sighting *sighting)
{
    SeenStream *stream = stream_being_sent(sighting);
    stream->has_sent_end = true;
    stream->has_sent_success = sighted_success(sighting);
}

void see_stream_timed_out(const Sighting *sighting)
{
    SeenStream *stream = sighted_stream(sighting);
    require(sighting, !stream->is_attached, PART_ATTACHING, "the stream came in time");
    stream->has_timed_out = true;
}

void see_stream_attached(const Sighting *sighting)
{
    SeenStream *stream = sighted_stream(sighting);
    require(sighting, stream->is_opened, PART_HEADER, "no header came first");
    require(sighting, !stream->is_attached && !stream->has_timed_out, PART_ATTACHING,
            "the stream has attached before, or has timed out");
    stream->is_attached = true;
}

void see_batch_received(const Sighting *sighting)
{
    SeenStream *stream = stream_being_received(sighting);
    size_t position = stream->batches_received++;
    require(sighting,
            position < stream->digests_sent.count &&
                stream->digests_sent.items[position] == sighted_number(sighting, "digest"),
            PART_BATCHES, "this is not the batch that was sent next");
}

void see_stream_received(const Sighting *sighting)
{
    SeenStream *stream = stream_being_received(sighting);
    stream->has_received_end = true;
    if (!sighted_success(sighting))
        return;
    require(sighting, stream->has_sent_success, PART_STREAM_SUCCESS,
            "the producer did not end in success");
    require(sighting, stream->batches_received == stream->digests_sent.count, PART_BATCHES,
            "a batch is missing");
}
