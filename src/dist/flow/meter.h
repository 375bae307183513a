/* Counts what passes through a flow, when its gateway asks for statistics. */
#pragma once

#include "dist/flow/source.h"

typedef struct Meters {
    const FlowContext *flow;
    FlowStatistics *statistics; /* in the flow's arena */
    Nanoseconds start;
    Arena *scratch;
} Meters;

Meters *meters_create(const FlowContext *flow);

/* Each of these adds a measurement to the statistics. */
Measurement *meters_add_processor(Meters *meters, uint32_t id);
Measurement *meters_add_stream(Meters *meters, uint32_t id);

void meters_count_stream_batch(const Meters *meters, Measurement *stream, const Batch *batch);

typedef enum MeterPlace {
    METER_INPUT,  /* of a processor, whose time it takes away from */
    METER_OUTPUT, /* of a processor */
    METER_STREAM,
} MeterPlace;

/* A source that gives what `source` does, and keeps the measurement. */
Source *meters_wrap(const Meters *meters, Source *source, MeterPlace place,
                    Measurement *measurement);
