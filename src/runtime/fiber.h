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

/* Must not yield. */
typedef void InterruptionListener(void *context, const Error *reason);

/*
 * Tells the fibers that work under it to give up their long waits. Zeroed is ready. Only the calls
 * that say so heed it, so no other needs to expect it.
 */
typedef struct Interruption {
    const Error *reason; /* NULL until it is raised */
    Fiber *waiters;
    InterruptionListener *listener;
    void *listener_context;
} Interruption;

/* Puts the running fiber under `interruption`, or under none, and returns the one before. */
Interruption *fiber_swap_interruption(Runtime *runtime, Interruption *interruption);

/* Sets the one listener of the running fiber's interruption, if it has one. NULL for none. */
void fiber_listen_for_interruption(Runtime *runtime, InterruptionListener *listener, void *context);

/* Borrows the reason. Only the first counts. Does not yield. */
void interruption_raise(Runtime *runtime, Interruption *interruption, const Error *reason);

/* A copy of the reason, if the running fiber's interruption has been raised. */
Error *fiber_check_interruption(const Runtime *runtime, Arena *arena);

/* As condition_wait_until, but also false as soon as the fiber is interrupted. */
bool condition_wait_interruptibly(Runtime *runtime, Condition *condition, const char *what,
                                  Nanoseconds deadline);

/* Wakes early if the fiber is interrupted. */
void fiber_sleep_interruptibly(Runtime *runtime, Nanoseconds duration);

/* Fibers that somebody waits for together. Zeroed is ready. */
typedef struct FiberGroup {
    size_t running;
    Condition finished;
} FiberGroup;

/* The new fiber works under the interruption of the one that spawns it. */
void fiber_group_spawn(Runtime *runtime, FiberGroup *group, const char *name,
                       FiberFunction *function, void *argument);
void fiber_group_wait(Runtime *runtime, FiberGroup *group, const char *what);
