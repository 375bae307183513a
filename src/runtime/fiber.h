/*
 * Cooperative fibers. Code runs undisturbed between the calls that say they yield. `what` is a
 * literal that tells a stall report what the fiber waits for.
 */
#pragma once

#include "runtime/runtime.h"

typedef struct Fiber Fiber;
typedef void FiberFunction(void *argument);

/* Makes a runnable fiber, which frees itself on return. `name` is a literal. Does not yield. */
void fiber_spawn(Runtime *runtime, const char *name, FiberFunction *function, void *argument);

/* As fiber_spawn, for a fiber that serves the node all its life: nobody waits for it to end. */
void fiber_spawn_daemon(Runtime *runtime, const char *name, FiberFunction *function,
                        void *argument);

/* Lets any runnable fiber go first. */
void fiber_yield(Runtime *runtime);

void fiber_sleep(Runtime *runtime, Nanoseconds duration);

/* Charges virtual time for computing, reckoned from logical rows and bytes. May yield. */
void fiber_work(Runtime *runtime, Nanoseconds cost);

/* Calls a function that never yields, on a stack with at least `stack_bytes` free. */
void fiber_call_with_stack(Runtime *runtime, size_t stack_bytes, FiberFunction *function,
                           void *argument);

/* The fibers of one node that wait for a change. Zeroed is ready. Wait in a loop. */
typedef struct Condition {
    Fiber *first;
    Fiber *last;
} Condition;

void condition_wait(Runtime *runtime, Condition *condition, const char *what);

/* False if the deadline passed first. */
bool condition_wait_until(Runtime *runtime, Condition *condition, const char *what,
                          Nanoseconds deadline);

/* Makes every waiter runnable. Does not yield. */
void condition_broadcast(Runtime *runtime, Condition *condition);

/* Fibers that somebody waits for together. Zeroed is ready. */
typedef struct FiberGroup {
    size_t running;
    Condition finished;
} FiberGroup;

void fiber_group_spawn(Runtime *runtime, FiberGroup *group, const char *name,
                       FiberFunction *function, void *argument);
void fiber_group_wait(Runtime *runtime, FiberGroup *group, const char *what);
