/*
 * How statements share a real node's processor and memory. A simulated node computes in no time and
 * has no limit on memory, so there nothing here yields or fails. See spec/guards.md.
 */
#pragma once

#include <stdatomic.h>

#include "runtime/fiber.h"

/* The next three are about the running fiber, and do nothing where none may yield. */

/* Lets others run, if it has computed for long. Then it heeds its interruption and the limit. */
Error *fiber_checkpoint(Arena *arena);

/* For a loop too tight to call that each time: it need only if this is true. Never NULL. */
const atomic_bool *fiber_checkpoint_flag(void);

/* 53200 if it takes much, with `more` bytes, while the node has little left. Does not yield. */
Error *fiber_check_memory(Arena *arena, size_t more);

/* What the running fiber has taken so far no longer counts against it. */
void fiber_forgive_memory(Runtime *runtime);

/* Whether what can go to the disk should. */
bool runtime_is_short_of_memory(const Runtime *runtime);

/* 53200 if the node has no room left even for small work. */
Error *runtime_check_memory(const Runtime *runtime, Arena *arena);

/* A long call of a library. It must touch nothing that the node uses, and never yields. */
typedef struct Computation {
    FiberFunction *function;
    void *argument;
    size_t stack_bytes;
    size_t outside_bytes; /* the most that it takes outside the node's heap */
} Computation;

/* Makes the call while other fibers go on. 53200, with no call made, if there is no room. */
Error *fiber_compute_apart(Runtime *runtime, Arena *arena, const Computation *computation);
