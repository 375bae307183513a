/* Carries out records on a simulated cluster. It never looks at what a record expects. */
#pragma once

#include "harness/script/cluster.h"
#include "harness/script/outcome.h"
#include "harness/script/script.h"

typedef struct Driver Driver;

typedef struct DriverOptions {
    uint64_t seed;
    FaultLevel faults;
    EventObserver *observer; /* may be NULL */
    void *observer_context;
} DriverOptions;

/* `*driver` lives in `arena`. It is set even on failure, and its cluster must be stopped. */
Error *driver_start(Arena *arena, const Script *script, const DriverOptions *options,
                    Driver **driver);

Cluster *driver_cluster(const Driver *driver);

/* Whatever goes wrong around the record itself, such as a leak, is an internal error. */
Outcome driver_perform(Driver *driver, Arena *arena, const Record *record);
