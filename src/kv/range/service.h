/* Serves requests for the ranges that this node leads, and points the way for the others. */
#pragma once

#include "kv/range/replica.h"

/* An RpcHandler for range_batch_method, whose service is the node's Ranges. */
Error *service_handle_batch(void *service, Arena *arena, const void *request, void *response);

/* Likewise for a batch of this node's own router. */
Error *service_handle_own_batch(void *service, Arena *arena, const void *request, void *response);
