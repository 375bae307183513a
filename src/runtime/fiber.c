/*
 * There is no run queue: each fiber has one alarm, and the order in which the host rings alarms is
 * the schedule. A runnable fiber's alarm is set for now, a sleeper's for later.
 */
#include "runtime/fiber.h"

#include "runtime/coroutine.h"
#include "runtime/state.h"

#define STACK_BYTES ((size_t)8 << 20)

/* Work is charged in lumps of at least this much, since each costs a switch. */
#define WORK_QUANTUM (10 * MICROSECONDS)

/* In real time nothing is charged, and a switch only lets others run. A short statement needs none.
 */
#define REAL_WORK_QUANTUM (200 * MICROSECONDS)

/* A time that has passed on every clock. */
#define AT_ONCE 0

/* In a fiber's number, the node's run stands above a count. */
#define RUN_SHIFT 40

struct Fiber {
    Runtime *runtime;
    const char *name;
    FiberFunction *function;
    void *argument;
    FiberGroup *group; /* may be NULL */
    uint64_t number;
    uint64_t first_cause;
    bool is_daemon;
    bool is_suspended;
    bool has_missed_turn;
    TAILQ_ENTRY(Fiber) siblings;

    Coroutine coroutine; /* gets its stack when the fiber first runs */
    Alarm alarm;
    Lineage lineage;
    Nanoseconds uncharged_work;
    uint64_t overdraft;

    const char *waits_for;
    Condition *condition; /* that the fiber is queued on, or NULL */
    Fiber *previous_waiter;
    Fiber *next_waiter;

    Interruption *interruption; /* may be NULL */
    Fiber *next_interruptible;
};

static bool has_started(const Fiber *fiber)
{
    return fiber->coroutine.stack.start != NULL;
}

static void schedule(Fiber *fiber, Nanoseconds time)
{
    Runtime *runtime = fiber->runtime;
    uint64_t key = choice_next_key(&fiber->lineage.chooser, runtime->schedule_site);
    runtime->operations->set_alarm(runtime->host, &fiber->alarm, time, key);
}

static void make_runnable(Fiber *fiber)
{
    fiber->waits_for = "its turn";
    schedule(fiber, AT_ONCE);
}

static void drop(Fiber *fiber)
{
    Runtime *runtime = fiber->runtime;
    runtime->operations->cancel_alarm(runtime->host, &fiber->alarm);
    if (has_started(fiber))
        runtime->operations->memory->release_stack(coroutine_discard(&fiber->coroutine));
    TAILQ_REMOVE(&runtime->fibers, fiber, siblings);
    runtime->worker_count -= !fiber->is_daemon;
    heap_free(runtime->heap, fiber);
}

static void live(void *context)
{
    Fiber *fiber = context;
    fiber->function(fiber->argument);
    if (fiber->group && --fiber->group->running == 0)
        condition_broadcast(fiber->runtime, &fiber->group->finished);
}

static void take_turn(void *context)
{
    Fiber *fiber = context;
    Runtime *runtime = fiber->runtime;
    fiber->has_missed_turn = fiber->is_suspended;
    if (fiber->is_suspended)
        return;
    if (!has_started(fiber)) {
        Mapping stack = runtime->operations->memory->acquire_stack(STACK_BYTES);
        coroutine_prepare(&fiber->coroutine, stack, live, fiber);
    }

    runtime->effort.turns += !fiber->is_daemon;
    runtime_enter(runtime, &fiber->lineage);
    runtime->running = fiber;
    runtime->innermost = &fiber->coroutine;
    overdraft_start_turn(runtime, &fiber->overdraft);
    coroutine_resume(&fiber->coroutine);
    overdraft_end_turn(runtime);
    runtime->innermost = NULL;
    runtime->running = NULL;
    runtime_leave(runtime);

    if (fiber->coroutine.has_returned)
        drop(fiber);
}

static Fiber *spawn(Runtime *runtime, uint64_t label, const char *name, FiberFunction *function,
                    void *argument)
{
    Fiber *fiber = heap_allocate(runtime->heap, sizeof *fiber);
    *fiber = (Fiber){
        .runtime = runtime,
        .name = name,
        .function = function,
        .argument = argument,
        .number = (uint64_t)runtime_run_number(runtime) << RUN_SHIFT | ++runtime->spawn_count,
        .first_cause = runtime->lineage->cause,
        .alarm = {.ring = take_turn, .context = fiber},
        .lineage = {.chooser.label = label, .cause = runtime->lineage->cause},
    };
    TAILQ_INSERT_TAIL(&runtime->fibers, fiber, siblings);
    runtime->worker_count++;
    make_runnable(fiber);
    return fiber;
}

static Fiber *running_fiber(const Runtime *runtime)
{
    ASSERT(runtime->running);
    return runtime->running;
}

static void park(Fiber *fiber, const char *what, Nanoseconds deadline)
{
    fiber->waits_for = what;
    if (deadline != NO_DEADLINE)
        schedule(fiber, deadline);
    coroutine_suspend(&fiber->coroutine);
}

void runtime_spawn(Runtime *runtime, uint64_t label, const char *name, FiberFunction *function,
                   void *argument)
{
    spawn(runtime, label, name, function, argument);
}

void fiber_spawn(Runtime *runtime, const char *name, FiberFunction *function, void *argument)
{
    spawn(runtime, runtime_next_key(runtime, name), name, function, argument);
}

void fiber_spawn_daemon(Runtime *runtime, const char *name, FiberFunction *function, void *argument)
{
    Fiber *fiber = spawn(runtime, runtime_next_key(runtime, name), name, function, argument);
    fiber->is_daemon = true;
    runtime->worker_count--;
}

/* RUN-4: the work that has built up is charged now, which saves it a switch of its own. */
void fiber_yield(Runtime *runtime)
{
    Fiber *fiber = running_fiber(runtime);
    Nanoseconds work = runtime->host->has_virtual_time ? fiber->uncharged_work : 0;
    fiber->uncharged_work = 0;
    park(fiber, "its turn", work > 0 ? runtime_now(runtime) + work : AT_ONCE);
}

static Nanoseconds deadline_after(const Runtime *runtime, Nanoseconds duration)
{
    ASSERT(duration >= 0);
    Nanoseconds now = runtime_now(runtime);
    return now + MIN(duration, NO_DEADLINE - now);
}

void fiber_sleep(Runtime *runtime, Nanoseconds duration)
{
    park(running_fiber(runtime), "time to pass", deadline_after(runtime, duration));
}

void fiber_work(Runtime *runtime, Nanoseconds cost)
{
    Fiber *fiber = running_fiber(runtime);
    fiber->uncharged_work += cost;
    bool has_virtual_time = runtime->host->has_virtual_time;
    if (fiber->uncharged_work < (has_virtual_time ? WORK_QUANTUM : REAL_WORK_QUANTUM))
        return;
    Nanoseconds duration = has_virtual_time ? fiber->uncharged_work : 0;
    fiber->uncharged_work = 0;
    park(fiber, "its work to end", runtime_now(runtime) + duration);
}

static size_t free_stack_bytes(const Fiber *fiber)
{
    return (size_t)((uint8_t *)__builtin_frame_address(0) - fiber->coroutine.stack.start);
}

static void call_on_new_stack(Runtime *runtime, size_t stack_bytes, FiberFunction *function,
                              void *argument)
{
    const HostMemory *memory = runtime->operations->memory;
    Coroutine *outer = runtime->innermost;
    Coroutine coroutine;
    coroutine_prepare(&coroutine, memory->acquire_stack(stack_bytes), function, argument);
    runtime->innermost = &coroutine;
    coroutine_resume(&coroutine);
    runtime->innermost = outer;
    memory->release_stack(coroutine_discard(&coroutine));

    /* Only runtime_stop leaves such a function early, and then its caller must not go on. */
    if (!coroutine.has_returned && outer)
        coroutine_suspend(outer);
}

void fiber_call_with_stack(Runtime *runtime, size_t stack_bytes, FiberFunction *function,
                           void *argument)
{
    Fiber *caller = runtime->running;
    runtime->running = NULL;
    if (caller && free_stack_bytes(caller) >= stack_bytes)
        function(argument);
    else
        call_on_new_stack(runtime, stack_bytes, function, argument);
    runtime->running = caller;
}

static void join_waiters(Fiber *fiber, Condition *condition)
{
    fiber->condition = condition;
    fiber->previous_waiter = condition->last;
    fiber->next_waiter = NULL;
    *(condition->last ? &condition->last->next_waiter : &condition->first) = fiber;
    condition->last = fiber;
}

static void leave_waiters(Fiber *fiber, Condition *condition)
{
    Fiber *previous = fiber->previous_waiter;
    Fiber *next = fiber->next_waiter;
    *(previous ? &previous->next_waiter : &condition->first) = next;
    *(next ? &next->previous_waiter : &condition->last) = previous;
    fiber->condition = NULL;
}

bool condition_wait_until(Runtime *runtime, Condition *condition, const char *what,
                          Nanoseconds deadline)
{
    Fiber *fiber = running_fiber(runtime);
    join_waiters(fiber, condition);
    park(fiber, what, deadline);
    if (!fiber->condition)
        return true;
    leave_waiters(fiber, condition);
    return false;
}

void condition_wait(Runtime *runtime, Condition *condition, const char *what)
{
    condition_wait_until(runtime, condition, what, NO_DEADLINE);
}

void condition_broadcast(Runtime *runtime, Condition *condition)
{
    while (condition->first) {
        Fiber *fiber = condition->first;
        ASSERT(fiber->runtime == runtime);
        leave_waiters(fiber, condition);
        fiber->lineage.cause = runtime->lineage->cause;
        make_runnable(fiber);
    }
}

Interruption *fiber_swap_interruption(Runtime *runtime, Interruption *interruption)
{
    Fiber *fiber = running_fiber(runtime);
    Interruption *previous = fiber->interruption;
    fiber->interruption = interruption;
    return previous;
}

void fiber_listen_for_interruption(Runtime *runtime, InterruptionListener *listener, void *context)
{
    Interruption *interruption = running_fiber(runtime)->interruption;
    if (!interruption)
        return;
    ASSERT(!listener || !interruption->listener);
    interruption->listener = listener;
    interruption->listener_context = context;
}

/* RUN-21: to a waiter, it is as if its deadline had come. */
void interruption_raise(Runtime *runtime, Interruption *interruption, const Error *reason)
{
    if (interruption->reason)
        return;
    interruption->reason = reason;
    for (Fiber *fiber = interruption->waiters; fiber; fiber = fiber->next_interruptible) {
        fiber->lineage.cause = runtime->lineage->cause;
        make_runnable(fiber);
    }
    if (interruption->listener)
        interruption->listener(interruption->listener_context, reason);
}

Error *fiber_check_interruption(const Runtime *runtime, Arena *arena)
{
    const Interruption *interruption = running_fiber(runtime)->interruption;
    return interruption ? error_copy(arena, interruption->reason) : NULL;
}

bool condition_wait_interruptibly(Runtime *runtime, Condition *condition, const char *what,
                                  Nanoseconds deadline)
{
    Fiber *fiber = running_fiber(runtime);
    Interruption *interruption = fiber->interruption;
    if (!interruption)
        return condition_wait_until(runtime, condition, what, deadline);
    if (interruption->reason)
        return false;

    fiber->next_interruptible = interruption->waiters;
    interruption->waiters = fiber;
    bool was_woken = condition_wait_until(runtime, condition, what, deadline);
    Fiber **link = &interruption->waiters;
    while (*link != fiber)
        link = &(*link)->next_interruptible;
    *link = fiber->next_interruptible;
    return was_woken && !interruption->reason;
}

void fiber_sleep_interruptibly(Runtime *runtime, Nanoseconds duration)
{
    Condition never = {0};
    (void)condition_wait_interruptibly(runtime, &never, "time to pass",
                                       deadline_after(runtime, duration));
}

void fiber_group_spawn(Runtime *runtime, FiberGroup *group, const char *name,
                       FiberFunction *function, void *argument)
{
    Fiber *fiber = spawn(runtime, runtime_next_key(runtime, name), name, function, argument);
    fiber->group = group;
    fiber->interruption = running_fiber(runtime)->interruption;
    group->running++;
}

void fiber_group_wait(Runtime *runtime, FiberGroup *group, const char *what)
{
    while (group->running > 0)
        condition_wait(runtime, &group->finished, what);
}

bool runtime_has_work(const Runtime *runtime)
{
    return runtime->worker_count > 0;
}

void runtime_describe_work(const Runtime *runtime, Buffer *report)
{
    for (Fiber *fiber = TAILQ_FIRST(&runtime->fibers); fiber; fiber = TAILQ_NEXT(fiber, siblings))
        if (!fiber->is_daemon)
            buffer_format(report, "\n  n%u %s waits for %s", runtime_node(runtime), fiber->name,
                          fiber->is_suspended ? "the end of its suspension" : fiber->waits_for);
}

/* By its lineage, since `running` is NULL while it is inside a library. */
EventOrigin fiber_origin(const Runtime *runtime)
{
    for (Fiber *fiber = TAILQ_FIRST(&runtime->fibers); fiber; fiber = TAILQ_NEXT(fiber, siblings))
        if (&fiber->lineage == runtime->lineage)
            return (EventOrigin){fiber->number, fiber->name, fiber->first_cause,
                                 .is_daemon = fiber->is_daemon};
    return (EventOrigin){0};
}

uint64_t runtime_fiber_number(const Runtime *runtime)
{
    return fiber_origin(runtime).fiber;
}

void runtime_suspend_fibers(Runtime *runtime, bool (*is_suspended)(void *context, uint64_t fiber),
                            void *context)
{
    for (Fiber *fiber = TAILQ_FIRST(&runtime->fibers); fiber; fiber = TAILQ_NEXT(fiber, siblings)) {
        fiber->is_suspended = is_suspended(context, fiber->number);
        if (!fiber->is_suspended && fiber->has_missed_turn)
            make_runnable(fiber);
    }
}

void fiber_drop_all(Runtime *runtime)
{
    while (!TAILQ_EMPTY(&runtime->fibers))
        drop(TAILQ_FIRST(&runtime->fibers));
}
