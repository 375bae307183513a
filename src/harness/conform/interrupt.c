#include "harness/conform/interrupt.h"

#include <signal.h>

#include "base/list.h"

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction former_actions[COUNT_OF(signals)];
static volatile sig_atomic_t pending_signal;

static void note_signal(int number)
{
    pending_signal = number;
}

/* The same signal a second time ends the process at once, in case the server hangs. */
void interrupts_defer(void)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], NULL, &former_actions[i]);
        if (former_actions[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

bool interrupt_is_pending(void)
{
    return pending_signal != 0;
}

void interrupts_resume(void)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &former_actions[i], NULL);
    if (pending_signal)
        (void)raise(pending_signal);
}
