/* Requests to split, merge or move a range, on its serving leader. */
#pragma once

#include "kv/range/replica.h"

/* Yields. True once the change is complete and published; until then, the sender asks again. */
bool administer(Replica *replica, Arena *arena, const RangeRequest *request);
