#include "dist/flow/meter.h"

#include "runtime/message.h"
#include "sql/types/encoding.h"

typedef struct Meter {
    Source source;
    const Meters *meters;
    Source *inner;
    MeterPlace place;
    Measurement *measurement;
} Meter;

Meters *meters_create(const FlowContext *flow)
{
    Meters *meters = NEW(flow->arena, Meters);
    *meters = (Meters){flow, NEW_MESSAGE(flow->arena, flow_statistics), runtime_now(flow->runtime),
                       arena_create_child(flow->arena)};
    return meters;
}

static Measurement *new_measurement(const Meters *meters, uint32_t id)
{
    Measurement *measurement = NEW_MESSAGE(meters->flow->arena, measurement);
    measurement->id = id;
    return measurement;
}

Measurement *meters_add_processor(Meters *meters, uint32_t id)
{
    Measurement *measurement = new_measurement(meters, id);
    MESSAGE_APPEND(meters->flow->arena, meters->statistics, processors, measurement);
    return measurement;
}

Measurement *meters_add_stream(Meters *meters, uint32_t id)
{
    Measurement *measurement = new_measurement(meters, id);
    MESSAGE_APPEND(meters->flow->arena, meters->statistics, streams, measurement);
    return measurement;
}

static void count_batch(const Meters *meters, Measurement *measurement, const Batch *batch)
{
    measurement->rows += batch->row_count;
    measurement->bytes += batch_encode(meters->scratch, batch).size;
    arena_reset(meters->scratch);
}

void meters_count_stream_batch(const Meters *meters, Measurement *stream, const Batch *batch)
{
    count_batch(meters, stream, batch);
    stream->nanoseconds = runtime_now(meters->flow->runtime) - meters->start;
}

/* FLOW-25 */
static Error *meter_next(Source *source, const Batch **batch)
{
    const Meter *meter = (const Meter *)source;
    Runtime *runtime = meter->meters->flow->runtime;
    Nanoseconds before = runtime_now(runtime);
    Error *error = meter->inner->next(meter->inner, batch);
    Nanoseconds spent = runtime_now(runtime) - before;
    source->has_all_rows = meter->inner->has_all_rows;

    if (meter->place != METER_STREAM)
        meter->measurement->nanoseconds += meter->place == METER_OUTPUT ? spent : -spent;
    if (!error && *batch && meter->place == METER_OUTPUT)
        count_batch(meter->meters, meter->measurement, *batch);
    if (!error && *batch && meter->place == METER_STREAM)
        meters_count_stream_batch(meter->meters, meter->measurement, *batch);
    return error;
}

static void meter_close(Source *source)
{
    Source *inner = ((Meter *)source)->inner;
    inner->close(inner);
}

Source *meters_wrap(const Meters *meters, Source *source, MeterPlace place,
                    Measurement *measurement)
{
    Meter *meter = NEW(meters->flow->arena, Meter);
    *meter = (Meter){{source->types, .next = meter_next, .close = meter_close},
                     meters,
                     source,
                     place,
                     measurement};
    return &meter->source;
}
