/* Arguments of `cluster` that state what the seed would otherwise decide. See spec/pins.md. */
#pragma once

#include "harness/script/arguments.h"

/* Besides `faults`, which may also be a level. */
#define PIN_KEYS "knobs gateway distsql scatter pace"

/* Once the script has its number of nodes. Reads `faults=` too. */
Error *pins_read(const Arguments *arguments, Script *script);

/* A knob's name and a value of its range. */
Error *words_read_knob(Arena *arena, Bytes name, Bytes digits, Knob *knob, uint64_t *value);
