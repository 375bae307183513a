#include "harness/trace/event_class.h"

#include <string.h>

typedef struct EventClass {
    const char *prefix;
    Layer layer;
    Weight weight;
} EventClass;

/* The first that fits counts. A kind that is not here is notable, so that none is overlooked. */
static const EventClass classes[] = {
    {"message-", LAYER_NETWORK, WEIGHT_STEP},
    {"connection-", LAYER_NETWORK, WEIGHT_NOTABLE},
    {"peer-changed", LAYER_NETWORK, WEIGHT_STEP},
    {"peer-", LAYER_NETWORK, WEIGHT_NOTABLE},

    {"disk-sync", LAYER_DISK, WEIGHT_STEP},
    {"disk-wiped", LAYER_FAULT, WEIGHT_NOTABLE},
    {"disk-", LAYER_DISK, WEIGHT_NOISE},
    {"store-checkpointed", LAYER_DISK, WEIGHT_ROUTINE},
    {"store-", LAYER_DISK, WEIGHT_NOTABLE},
    {"spill-", LAYER_DISK, WEIGHT_NOTABLE},

    {"fault-fired", LAYER_FAULT, WEIGHT_STEP},
    {"fault-", LAYER_FAULT, WEIGHT_NOTABLE},
    {"node-", LAYER_FAULT, WEIGHT_NOTABLE},
    {"knob-set", LAYER_FAULT, WEIGHT_NOISE},

    {"stream-wired", LAYER_FLOW, WEIGHT_NOISE},
    {"rows-", LAYER_FLOW, WEIGHT_NOISE},
    {"memory-used", LAYER_FLOW, WEIGHT_NOISE},
    {"span", LAYER_FLOW, WEIGHT_NOISE},
    {"processor-started", LAYER_FLOW, WEIGHT_NOISE},
    {"input-finished", LAYER_FLOW, WEIGHT_NOISE},
    {"flow-set-up", LAYER_FLOW, WEIGHT_NOISE},
    {"flow-admitted", LAYER_FLOW, WEIGHT_NOISE},
    {"flow-requested", LAYER_FLOW, WEIGHT_NOISE},
    {"flow-finished", LAYER_FLOW, WEIGHT_NOISE},
    {"slot-freed", LAYER_FLOW, WEIGHT_NOISE},
    {"stream-opened", LAYER_FLOW, WEIGHT_NOISE},
    {"batch-received", LAYER_FLOW, WEIGHT_NOISE},
    {"report-sent", LAYER_FLOW, WEIGHT_NOISE},
    {"processor-finished", LAYER_FLOW, WEIGHT_ROUTINE},
    {"flow-accepted", LAYER_FLOW, WEIGHT_ROUTINE},
    {"report-received", LAYER_FLOW, WEIGHT_ROUTINE},
    {"handshake-received", LAYER_FLOW, WEIGHT_ROUTINE},
    {"stream-arrived", LAYER_FLOW, WEIGHT_ROUTINE},
    {"stream-attached", LAYER_FLOW, WEIGHT_ROUTINE},
    {"stream-received", LAYER_FLOW, WEIGHT_ROUTINE},
    {"router-blocked", LAYER_FLOW, WEIGHT_ROUTINE},
    {"plan-satisfied", LAYER_FLOW, WEIGHT_STEP},
    {"plan-finished", LAYER_FLOW, WEIGHT_NOISE},
    {"batch-sent", LAYER_FLOW, WEIGHT_ROUTINE},
    {"plan-started", LAYER_FLOW, WEIGHT_STEP},
    {"flow-started", LAYER_FLOW, WEIGHT_ROUTINE},
    {"stream-sent", LAYER_FLOW, WEIGHT_STEP},
    {"plan-", LAYER_FLOW, WEIGHT_NOTABLE},
    {"flow-", LAYER_FLOW, WEIGHT_NOTABLE},
    {"stream-", LAYER_FLOW, WEIGHT_NOTABLE},
    {"misplanned-", LAYER_FLOW, WEIGHT_NOTABLE},
    {"drain-", LAYER_FLOW, WEIGHT_NOTABLE},

    {"record-", LAYER_SQL, WEIGHT_STEP},
    {"phase-started", LAYER_SQL, WEIGHT_NOISE},
    {"catalog-read", LAYER_SQL, WEIGHT_NOISE},
    {"query-cache-miss", LAYER_SQL, WEIGHT_NOISE},
    {"query-", LAYER_SQL, WEIGHT_NOTABLE},
    {"catalog-", LAYER_SQL, WEIGHT_NOTABLE},
    {"statement-", LAYER_SQL, WEIGHT_NOTABLE},
    {"statistics-", LAYER_SQL, WEIGHT_NOTABLE},
    {"index-cut", LAYER_RANGE, WEIGHT_NOISE},
    {"index-scattered", LAYER_RANGE, WEIGHT_ROUTINE},
    {"index-", LAYER_SQL, WEIGHT_NOTABLE},
    {"table", LAYER_SQL, WEIGHT_NOTABLE},
    {"writer-", LAYER_SQL, WEIGHT_NOTABLE},

    {"leader-elected", LAYER_RAFT, WEIGHT_NOTABLE},
    {"snapshot-", LAYER_RAFT, WEIGHT_NOTABLE},
    {"members-", LAYER_RAFT, WEIGHT_NOTABLE},
    {"replica-loaded", LAYER_RAFT, WEIGHT_ROUTINE},
    {"replica-", LAYER_RAFT, WEIGHT_NOTABLE},
    {"vote-", LAYER_RAFT, WEIGHT_ROUTINE},
    {"command-", LAYER_RAFT, WEIGHT_ROUTINE},
    {"commit-", LAYER_RAFT, WEIGHT_ROUTINE},
    {"entr", LAYER_RAFT, WEIGHT_ROUTINE},
    {"read-", LAYER_RANGE, WEIGHT_NOISE},
    {"timestamp-given", LAYER_RANGE, WEIGHT_NOISE},

    {"transaction-began", LAYER_RANGE, WEIGHT_STEP},
    {"transaction-committed", LAYER_RANGE, WEIGHT_STEP},
    {"transaction-validated", LAYER_RANGE, WEIGHT_ROUTINE},
    {"range-looked-up", LAYER_RANGE, WEIGHT_NOISE},
    {"check-started", LAYER_SQL, WEIGHT_ROUTINE},
    {"client-spoke", LAYER_SQL, WEIGHT_NOISE},
    {"range-refused", LAYER_RANGE, WEIGHT_STEP},
    {"timestamps-reserved", LAYER_RANGE, WEIGHT_ROUTINE},
    {"", LAYER_RANGE, WEIGHT_NOTABLE},
};

static const EventClass *class_of(const Event *event)
{
    const EventClass *found = classes;
    while (strncmp(event->kind, found->prefix, strlen(found->prefix)) != 0)
        found++;
    return found;
}

const char *layer_name(Layer layer)
{
    static const char *const names[LAYER_COUNT] = {"sql",     "flow", "range", "raft",
                                                   "network", "disk", "fault"};
    return names[layer];
}

Layer event_layer(const Event *event)
{
    return class_of(event)->layer;
}

Weight event_weight(const Event *event)
{
    if (event_is_heartbeat(event))
        return WEIGHT_NOISE;
    bool has_failed = (event_field(event, "sqlstate") && !event_says(event, "sqlstate", "00000")) ||
                      event_says(event, "outcome", "failed");
    return has_failed ? WEIGHT_NOTABLE : class_of(event)->weight;
}

bool event_is(const Event *event, const char *kind)
{
    return strcmp(event->kind, kind) == 0;
}

bool event_is_heartbeat(const Event *event)
{
    return event_says(event, "method", "heartbeat");
}

int64_t event_number(const Event *event, const char *name)
{
    const EventField *field = event_field(event, name);
    return field ? field->number : 0;
}

Bytes event_bytes(const Event *event, const char *name)
{
    const EventField *field = event_field(event, name);
    return field ? field->bytes : (Bytes){0};
}

bool event_says(const Event *event, const char *name, const char *text)
{
    return bytes_equal(event_bytes(event, name), bytes_of_text(text));
}
