/* A function on a stack of its own, which it can leave and come back to. Fibers are built on it. */
#pragma once

#include "runtime/host.h"

typedef struct Coroutine {
    FiberFunction *function;
    void *argument;
    Mapping stack;
    void *suspended_at; /* Boost's context, which is the stack pointer */
    void *resumed_from;
    const void *resumer_stack; /* for the sanitizer */
    size_t resumer_stack_size;
    bool has_returned;
} Coroutine;

/* Runs nothing yet. The coroutine must not move afterwards. */
void coroutine_prepare(Coroutine *coroutine, Mapping stack, FiberFunction *function,
                       void *argument);

/* Runs the coroutine until it suspends itself or returns. */
void coroutine_resume(Coroutine *coroutine);

/* From inside the coroutine: goes back to whoever resumed it. */
void coroutine_suspend(Coroutine *coroutine);

/* Gives back the stack, fit for reuse, whether or not the function has returned. */
Mapping coroutine_discard(Coroutine *coroutine);
