/* Looks into a record that has failed, so that one cause gets one signature. */
#pragma once

#include "harness/script/bench.h"

/* May run the cluster, without the seeded faults. */
void diagnose(Bench *bench, Arena *arena, const Record *record, const Outcome *outcome,
              Judgement *failure);
