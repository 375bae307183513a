#include "harness/script/workers.h"

#include "harness/script/clock.h"

enum {
    WATCHES_PER_SECOND = 5,
};

typedef struct Pool {
    const WorkerPlan *plan;
    Worker *workers; /* a ring, by job */
    size_t worker_count;
    uint64_t job_count;
    uint64_t started;
    uint64_t collected;
    size_t running;
    WorkerSignals signals;
    int fatal_signal;
    int64_t watched_period; /* by the monotonic clock */
} Pool;

static Worker *worker_of(const Pool *pool, uint64_t job)
{
    return &pool->workers[job % pool->worker_count];
}

static Error *start_next(Pool *pool, Arena *arena)
{
    const WorkerPlan *plan = pool->plan;
    if (plan->prepare && !plan->prepare(plan->context, pool->started)) {
        pool->job_count = pool->started;
        return NULL;
    }
    Worker *worker = worker_of(pool, pool->started);
    *worker = (Worker){.job = pool->started, .shared_bytes = plan->shared_bytes};
    TRY(worker_fork(arena, worker, &pool->signals, plan->work, plan->context));
    pool->started++;
    pool->running++;
    return NULL;
}

static bool can_start(const Pool *pool)
{
    return pool->started < pool->job_count && pool->running < pool->plan->parallelism &&
           pool->started - pool->collected < pool->worker_count;
}

static void watch_if_due(Pool *pool)
{
    int64_t period = clock_real_time() / (SECONDS / WATCHES_PER_SECOND);
    if (period != pool->watched_period && pool->plan->watch)
        pool->plan->watch(pool->plan->context, worker_of(pool, pool->collected));
    pool->watched_period = period;
}

static void await_change(Pool *pool)
{
    pool->fatal_signal = worker_signals_await(&pool->signals);
    pool->running = 0;
    for (uint64_t job = pool->collected; job < pool->started; job++)
        pool->running += !worker_has_ended(worker_of(pool, job));
}

/* CLI-11 */
static void collect_finished(Pool *pool)
{
    while (pool->collected < pool->started && worker_of(pool, pool->collected)->process == 0) {
        Worker *worker = worker_of(pool, pool->collected++);
        pool->plan->collect(pool->plan->context, worker);
        worker_close(worker);
    }
}

static Error *run_jobs(Pool *pool, Arena *arena)
{
    while (pool->collected < pool->job_count) {
        while (can_start(pool))
            TRY(start_next(pool, arena));
        if (pool->collected == pool->job_count)
            break;
        watch_if_due(pool);
        await_change(pool);
        if (pool->fatal_signal)
            break;
        collect_finished(pool);
    }
    return NULL;
}

Error *workers_run(Arena *arena, const WorkerPlan *plan)
{
    ASSERT(plan->parallelism >= 1 && plan->parallelism <= MOST_WORKERS);
    Pool pool = {.plan = plan,
                 .job_count = plan->job_count,
                 .worker_count = plan->parallelism + MOST_JOBS_AHEAD,
                 .signals = worker_signals_block()};
    pool.workers = NEW_ARRAY(arena, Worker, pool.worker_count);

    Error *error = run_jobs(&pool, arena);
    for (size_t i = 0; i < pool.worker_count; i++)
        worker_close(&pool.workers[i]);

    worker_signals_restore(&pool.signals);
    if (pool.fatal_signal)
        (void)raise(pool.fatal_signal);
    return error;
}
