/* Gives new nodes their ids, from a register in the root range. */
#pragma once

#include "kv/range/ranges.h"

/* See kv_admit. */
Error *ranges_admit(Ranges *ranges, Arena *arena, Bytes token, const char *address,
                    Admission *admission);

/* Brings this node's roster up to date with the register. */
Error *ranges_read_roster(Ranges *ranges, Arena *arena);
