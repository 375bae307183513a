/* Looks into a record that has failed, to complete its signature. */
#pragma once

#include "harness/script/driver.h"
#include "harness/script/judge.h"

void diagnose(Driver *driver, Arena *arena, const Record *record, const Outcome *outcome,
              Judgement *failure);
