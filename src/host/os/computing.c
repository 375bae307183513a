#include "host/os/computing.h"

#include <signal.h>
#include <sys/time.h>

#define THREAD_POLL (1 * MILLISECONDS)

enum {
    TURN_US = 4000
};

struct Helper {
    const Computation *computation;
    uv_thread_t thread;
    atomic_bool has_finished;
    LIST_ENTRY(Helper) siblings;
};

/* A handler of signals gets no context. */
static atomic_bool *_Atomic turn_flag;

static void end_turn(int number)
{
    (void)number;
    atomic_bool *flag = turn_flag;
    if (flag)
        *flag = true;
}

/* This timer counts the process's own time, so an idle node is never woken. */
void computing_start(OsHost *host)
{
    turn_flag = &host->host.is_turn_over;
    (void)sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = end_turn, .sa_flags = SA_RESTART},
                    NULL);
    struct timeval turn = {.tv_usec = TURN_US};
    (void)setitimer(ITIMER_VIRTUAL, &(struct itimerval){turn, turn}, NULL);
}

void computing_stop(OsHost *host)
{
    (void)setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    turn_flag = NULL;
    for (Helper *helper = LIST_FIRST(&host->helpers); helper; helper = LIST_NEXT(helper, siblings))
        (void)uv_thread_join(&helper->thread);
}

static void help(void *argument)
{
    Helper *helper = argument;
    helper->computation->function(helper->computation->argument);
    helper->has_finished = true;
}

/* Not on libuv's pool, whose stacks are too small, and which the log's syncs must not wait for. */
bool compute_on_thread(Host *base, const Computation *computation)
{
    OsHost *host = os_host_of(base);
    Helper helper = {.computation = computation};
    uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, computation->stack_bytes};
    if (uv_thread_create_ex(&helper.thread, &options, help, &helper) != 0)
        return false;
    LIST_INSERT_HEAD(&host->helpers, &helper, siblings);
    while (!helper.has_finished)
        fiber_sleep(host->runtime, THREAD_POLL);
    LIST_REMOVE(&helper, siblings);
    (void)uv_thread_join(&helper.thread);
    return true;
}
