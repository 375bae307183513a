#include "runtime/knob.h"

#include <string.h>

#include "runtime/state.h"

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

static const KnobDefinition definitions[KNOB_COUNT] = {
    /* name, default, least, most, bytes of data for each unit of the floor */
    [KNOB_BATCH_ROWS] = {"batch-rows", 1024, 1, 1024, 128 * KIB},
    [KNOB_CHANNEL_DEPTH] = {"channel-depth", 4, 1, 8, 4 * MIB},
    [KNOB_SCAN_PAGE_ROWS] = {"scan-page-rows", 4096, 1, 4096, 64 * KIB},
    [KNOB_RANGE_BYTES] = {"range-bytes", 64 * MIB, 256, 64 * MIB, 16},
    [KNOB_LOG_ENTRIES] = {"log-entries", 256, 1, 256, 1 * MIB},
    [KNOB_LOG_WINDOW_BYTES] = {"log-window-bytes", 4 * MIB, 1, 4 * MIB, 16},
    [KNOB_STORE_CACHE_BYTES] = {"store-cache-bytes", 8 * MIB, 64 * KIB, 8 * MIB, 1},
    [KNOB_BEST_PLAN_PERCENT] = {"best-plan-percent", 100, 32, 100, 256 * KIB},
    [KNOB_FLOW_SLOTS] = {"flow-slots", 500, 1, 500, 64 * MIB},
    [KNOB_FLOW_QUEUE] = {"flow-queue", 100, 1, 100, 64 * MIB},
    [KNOB_MEMORY_BUDGET] = {"memory-budget", 64 * MIB, 16, 64 * MIB, 16},
};

const KnobDefinition *knob_definition(Knob knob)
{
    ASSERT(knob < KNOB_COUNT);
    return &definitions[knob];
}

bool knob_find(const char *name, Knob *knob)
{
    for (Knob candidate = 0; candidate < KNOB_COUNT; candidate++) {
        if (strcmp(definitions[candidate].name, name) == 0) {
            *knob = candidate;
            return true;
        }
    }
    return false;
}

size_t knob_value(const Runtime *runtime, Knob knob)
{
    ASSERT(knob < KNOB_COUNT);
    return runtime->operations->knob_value(runtime->host, knob);
}
