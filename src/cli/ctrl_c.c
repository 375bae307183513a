#include "cli/ctrl_c.h"

#include <signal.h>

static volatile sig_atomic_t was_pressed;

static void note_press(int signal_number)
{
    (void)signal_number;
    was_pressed = true;
}

static void handle_unless_ignored(sighandler_t handler)
{
    if (signal(SIGINT, handler) == SIG_IGN)
        (void)signal(SIGINT, SIG_IGN);
}

void ctrl_c_catch(void)
{
    handle_unless_ignored(note_press);
}

void ctrl_c_release(void)
{
    handle_unless_ignored(SIG_DFL);
}

bool ctrl_c_was_pressed(void)
{
    return was_pressed;
}
