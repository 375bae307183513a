/* Looks into a record that has failed, so that one cause gets one signature. */
#pragma once

#include "harness/script/bench.h"

/* Runs the cluster only if an oracle has objected, so that no expectation changes the trace. */
void diagnose(Bench *bench, Arena *arena, const Record *record, const Outcome *outcome,
              Assessment *failed);
