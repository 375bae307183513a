#include "harness/script/worker.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONGEST_WAIT_NANOSECONDS = 200 * 1000 * 1000,
    HEAP_RESERVE_BYTES = 128 << 20,
    HUGE_PAGE_BYTES = 2 << 20,
    LARGEST_HEAP_BLOCK_BYTES = 16 << 20, /* malloc maps and unmaps each that is larger */
};

/* Each is linked in only with its tool. */
void check_for_leaks(void) __asm__("__lsan_do_leak_check") __attribute__((weak));
void write_gcc_coverage(void) __asm__("__gcov_exit") __attribute__((weak));
void write_clang_coverage(void) __asm__("__llvm_profile_write_file") __attribute__((weak));

static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP};

/* A signal that the caller ignores, as under nohup, stays ignored. */
WorkerSignals worker_signals_block(void)
{
    WorkerSignals signals;
    (void)sigemptyset(&signals.awaited);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            (void)sigaddset(&signals.awaited, fatal_signals[i]);
    }
    (void)signal(SIGCHLD, SIG_DFL);
    (void)sigaddset(&signals.awaited, SIGCHLD);
    (void)sigprocmask(SIG_BLOCK, &signals.awaited, &signals.original_mask);
    return signals;
}

void worker_signals_restore(const WorkerSignals *signals)
{
    (void)sigprocmask(SIG_SETMASK, &signals->original_mask, NULL);
}

int worker_signals_await(const WorkerSignals *signals)
{
    struct timespec period = {.tv_nsec = LONGEST_WAIT_NANOSECONDS};
    int number = sigtimedwait(&signals->awaited, NULL, &period);
    return number > 0 && number != SIGCHLD ? number : 0;
}

static Error *system_error(Arena *arena)
{
    return error_new(arena, SQLSTATE_IO_ERROR, "cannot start a worker: %s", strerror(errno));
}

static Error *open_worker(Arena *arena, Worker *worker)
{
    void *shared =
        mmap(NULL, worker->shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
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

/*
 * A worker is short-lived, so page faults would take a tenth of its time. Has malloc reserve its
 * address space in one step, keep what is freed, and get huge pages where the kernel has them.
 */
static void reserve_heap(void)
{
    if (check_for_leaks)
        return; /* the sanitizer has a heap of its own */
    (void)mallopt(M_TOP_PAD, HEAP_RESERVE_BYTES);
    (void)mallopt(M_TRIM_THRESHOLD, 2 * HEAP_RESERVE_BYTES);
    (void)mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK_BYTES);

    /* The first block makes the heap grow. The second pads it up to a page that is untouched. */
    static char *volatile unused_blocks[2];
    char *start = sbrk(0);
    start -= (uintptr_t)start % (uintptr_t)getpagesize();
    unused_blocks[0] = malloc(HUGE_PAGE_BYTES);
    (void)madvise(start, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
    unused_blocks[1] = malloc(HUGE_PAGE_BYTES - (uintptr_t)unused_blocks[0] % HUGE_PAGE_BYTES);
}

/* The libraries' destructors would cost a small run 7% more, but some tools report from theirs. */
static _Noreturn void end_worker(void)
{
    if (check_for_leaks || write_gcc_coverage || write_clang_coverage)
        exit(EXIT_SUCCESS);
    (void)fflush(NULL);
    _exit(EXIT_SUCCESS);
}

/*
 * CLI-13: Ctrl-C and a batch system's SIGTERM reach every process, but only the parent acts, so no
 * worker seems to crash.
 */
static void become_worker(const Worker *worker, const WorkerSignals *signals, pid_t parent)
{
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        (void)signal(fatal_signals[i], SIG_IGN);
    worker_signals_restore(signals);

    (void)dup2(fileno(worker->streams[WORKER_DIAGNOSTICS]), STDERR_FILENO);
    for (size_t i = 0; i < WORKER_STREAM_COUNT; i++)
        (void)setvbuf(worker->streams[i], NULL, _IONBF, 0);
}

Error *worker_fork(Arena *arena, Worker *worker, const WorkerSignals *signals, WorkerFunction *work,
                   void *context)
{
    TRY(open_worker(arena, worker));
    (void)fflush(NULL); /* or the worker's exit would write it again */
    pid_t parent = getpid();
    pid_t process = fork();
    if (process < 0)
        return system_error(arena);
    if (process == 0) {
        become_worker(worker, signals, parent);
        reserve_heap();
        work(context, worker);
        end_worker();
    }
    worker->process = process;
    return NULL;
}

static void reap(Worker *worker, int options)
{
    if (worker->process == 0 || waitpid(worker->process, &worker->wait_status, options) <= 0)
        return;
    worker->process = 0;
    for (size_t i = 0; i < WORKER_STREAM_COUNT; i++)
        rewind(worker->streams[i]);
}

bool worker_has_ended(Worker *worker)
{
    reap(worker, WNOHANG);
    return worker->process == 0;
}

void worker_stop(Worker *worker)
{
    if (worker->process != 0)
        (void)kill(worker->process, SIGKILL);
    reap(worker, 0);
}

void worker_close(Worker *worker)
{
    worker_stop(worker);
    for (size_t i = 0; i < WORKER_STREAM_COUNT && worker->streams[i]; i++)
        (void)fclose(worker->streams[i]);
    if (worker->shared)
        (void)munmap(worker->shared, worker->shared_bytes);
    *worker = (Worker){0};
}
