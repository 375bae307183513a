/* Which part of a node an event belongs to, and how much it tells a reader. */
#pragma once

#include "runtime/event.h"

typedef enum Layer {
    LAYER_SQL,
    LAYER_FLOW,
    LAYER_RANGE,
    LAYER_RAFT,
    LAYER_NETWORK,
    LAYER_DISK,
    LAYER_FAULT,
    LAYER_COUNT,
} Layer;

typedef enum Weight {
    WEIGHT_NOISE,
    WEIGHT_ROUTINE,
    WEIGHT_STEP,
    WEIGHT_NOTABLE, /* an uneventful statement has none */
} Weight;

const char *layer_name(Layer layer);
Layer event_layer(const Event *event);
Weight event_weight(const Event *event);

bool event_is(const Event *event, const char *kind);
bool event_is_heartbeat(const Event *event);

/* 0, or empty, if it has no such field. */
int64_t event_number(const Event *event, const char *name);
Bytes event_bytes(const Event *event, const char *name);

bool event_says(const Event *event, const char *name, const char *text);
