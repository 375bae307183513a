/* A test file without cases on the target, with every record judged as `orrery test` judges it. */
#pragma once

#include "harness/conform/onlooker.h"
#include "harness/conform/scratch.h"
#include "harness/script/runner.h"

typedef struct Conformance {
    uint64_t passed;
    uint64_t arranged; /* of those, the records that only arrange */
    uint64_t failed;
    uint64_t skipped;
    uint64_t passed_over; /* directives about Orrery itself */
    FindingList findings; /* of the records that failed or were skipped */
} Conformance;

/*
 * Runs a script that script_read_for_target has read, and leaves the server as it was. An error
 * means that no further file can run. After a signal, that is delivered instead of returning.
 */
Error *conform_script(Arena *arena, Scratch *scratch, const Script *script, Onlooker onlooker,
                      Conformance *conformance);
