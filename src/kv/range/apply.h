/* What a committed entry does. It does the same on every replica, and never yields. */
#pragma once

#include "kv/range/replica.h"

/* May create and destroy other replicas, and doom this one. */
void apply_entry(Replica *replica, Arena *arena, const RaftEntry *entry);
