/* When failed work is tried again, and what the client hears when it is not. */
#pragma once

#include "runtime/runtime.h"

typedef struct Retry {
    Runtime *runtime;
    Nanoseconds deadline; /* only the first retry and the first local plan may start after it */
    uint32_t count;
    uint32_t connection_failures;
} Retry;

/* A lost connection, or a temporary file that has failed. */
bool error_is_fault_of_node(const Error *error);

/* That, or a conflict. */
bool error_may_be_retried(const Error *error);

/* Call as the first attempt starts. */
Retry retry_start(Runtime *runtime);

/*
 * Whether another attempt may cure the error, and the bounds leave room for one. Work that
 * `was_distributed` always has room for its first local plan.
 */
bool retry_allows(const Retry *retry, const Error *error, bool was_distributed);

/* Counts the failed attempt, and waits until it is time for the next. */
void retry_back_off(Retry *retry, const Error *error);

/* Whether other nodes have been out of reach so often that the gateway should work alone. */
bool retry_wants_local_plan(const Retry *retry);

/* The last attempt's error as the client gets it, its transaction having been rolled back. */
Error *retry_give_up(Arena *arena, Error *error);
