/* Orrery's side of the protocol of spec/vectors.md: its planner, routers and processors answer. */
#pragma once

#include <jansson.h>

#include "base/arena.h"

/* The caller must release the answer. The seed and the request's id choose the sizes of batches. */
json_t *own_adapter_answer(Arena *arena, const json_t *request, uint64_t seed);
