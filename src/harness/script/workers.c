#include "harness/script/workers.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    WATCHES_PER_SECOND = 5,
    WATCH_PERIOD_NANOSECONDS = 1000 * 1000 * 1000 / WATCHES_PER_SECOND,
};

typedef struct Slot {
    Worker worker;
    pid_t process; /* 0 unless it is running */
} Slot;

typedef struct Pool {
    const WorkerPlan *plan;
    Slot *slots; /* a ring, by job */
    size_t slot_count;
    uint64_t job_count;
    uint64_t started;
    uint64_t collected;
    size_t running;
    sigset_t awaited; /* blocked, and taken only between steps */
    sigset_t original_mask;
    int fatal_signal;
    int64_t watched_period; /* by the monotonic clock */
} Pool;

static Slot *slot_of(const Pool *pool, uint64_t job)
{
    return &pool->slots[job % pool->slot_count];
}

static Error *system_error(Arena *arena)
{
    return error_new(arena, SQLSTATE_IO_ERROR, "cannot start a worker: %s", strerror(errno));
}

static Error *open_worker(const Pool *pool, Arena *arena, Worker *worker)
{
    void *shared = mmap(NULL, pool->plan->shared_bytes, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return system_error(arena);
    worker->shared = shared;

    for (size_t i = 0; i < WORKER_STREAM_COUNT; i++) {
        worker->streams[i] = fdopen(memfd_create("orrery", MFD_CLOEXEC), "w+");
        if (!worker->streams[i])
            return system_error(arena);
    }
    return NULL;
}

static void close_worker(const Pool *pool, Worker *worker)
{
    for (size_t i = 0; i < WORKER_STREAM_COUNT && worker->streams[i]; i++)
        (void)fclose(worker->streams[i]);
    if (worker->shared)
        (void)munmap(worker->shared, pool->plan->shared_bytes);
    *worker = (Worker){0};
}

/* CLI-13: Ctrl-C reaches every process, but only the parent acts, so no worker seems to crash. */
static _Noreturn void become_worker(const Pool *pool, const Worker *worker, pid_t parent)
{
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    (void)signal(SIGINT, SIG_IGN);
    (void)sigprocmask(SIG_SETMASK, &pool->original_mask, NULL);

    (void)dup2(fileno(worker->streams[WORKER_DIAGNOSTICS]), STDERR_FILENO);
    for (size_t i = 0; i < WORKER_STREAM_COUNT; i++)
        (void)setvbuf(worker->streams[i], NULL, _IONBF, 0);
    pool->plan->work(pool->plan->context, worker);
    exit(EXIT_SUCCESS); /* not _exit: the leak checker runs now */
}

static Error *start_next(Pool *pool, Arena *arena)
{
    if (pool->plan->prepare && !pool->plan->prepare(pool->plan->context, pool->started)) {
        pool->job_count = pool->started;
        return NULL;
    }
    Slot *slot = slot_of(pool, pool->started);
    slot->worker.job = pool->started;
    TRY(open_worker(pool, arena, &slot->worker));

    (void)fflush(NULL); /* or the worker's exit would write it again */
    pid_t parent = getpid();
    pid_t process = fork();
    if (process < 0)
        return system_error(arena);
    if (process == 0)
        become_worker(pool, &slot->worker, parent);

    slot->process = process;
    pool->started++;
    pool->running++;
    return NULL;
}

static bool can_start(const Pool *pool)
{
    return pool->started < pool->job_count && pool->running < pool->plan->parallelism &&
           pool->started - pool->collected < pool->slot_count;
}

static void reap(Pool *pool, Slot *slot, int options)
{
    if (slot->process != 0 && waitpid(slot->process, &slot->worker.wait_status, options) > 0) {
        slot->process = 0;
        pool->running--;
    }
}

static void watch_if_due(Pool *pool)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t period = now.tv_sec * WATCHES_PER_SECOND + now.tv_nsec / WATCH_PERIOD_NANOSECONDS;
    if (period != pool->watched_period && pool->plan->watch)
        pool->plan->watch(pool->plan->context, &slot_of(pool, pool->collected)->worker);
    pool->watched_period = period;
}

static void await_change(Pool *pool)
{
    struct timespec period = {.tv_nsec = WATCH_PERIOD_NANOSECONDS};
    int signal_number = sigtimedwait(&pool->awaited, NULL, &period);
    if (signal_number > 0 && signal_number != SIGCHLD)
        pool->fatal_signal = signal_number;

    for (uint64_t job = pool->collected; job < pool->started; job++)
        reap(pool, slot_of(pool, job), WNOHANG);
}

/* CLI-11 */
static void collect_finished(Pool *pool)
{
    while (pool->collected < pool->started && slot_of(pool, pool->collected)->process == 0) {
        Worker *worker = &slot_of(pool, pool->collected++)->worker;
        for (size_t i = 0; i < WORKER_STREAM_COUNT; i++)
            rewind(worker->streams[i]);
        pool->plan->collect(pool->plan->context, worker);
        close_worker(pool, worker);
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

/* A signal that the caller ignores, as under nohup, stays ignored. */
static void block_signals(Pool *pool)
{
    static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP};
    (void)sigemptyset(&pool->awaited);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            (void)sigaddset(&pool->awaited, fatal_signals[i]);
    }
    (void)signal(SIGCHLD, SIG_DFL);
    (void)sigaddset(&pool->awaited, SIGCHLD);
    (void)sigprocmask(SIG_BLOCK, &pool->awaited, &pool->original_mask);
}

Error *workers_run(Arena *arena, const WorkerPlan *plan)
{
    ASSERT(plan->parallelism >= 1 && plan->parallelism <= MOST_WORKERS);
    Pool pool = {.plan = plan,
                 .job_count = plan->job_count,
                 .slot_count = plan->parallelism + MOST_JOBS_AHEAD};
    pool.slots = NEW_ARRAY(arena, Slot, pool.slot_count);
    block_signals(&pool);

    Error *error = run_jobs(&pool, arena);
    for (Slot *slot = pool.slots; slot < pool.slots + pool.slot_count; slot++) {
        if (slot->process != 0)
            (void)kill(slot->process, SIGKILL);
        reap(&pool, slot, 0);
        close_worker(&pool, &slot->worker);
    }

    (void)sigprocmask(SIG_SETMASK, &pool.original_mask, NULL);
    if (pool.fatal_signal)
        (void)raise(pool.fatal_signal);
    return error;
}
