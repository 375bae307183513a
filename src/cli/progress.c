#include "cli/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/terminal.h"

#define ERASE_LINE "\r\033[K"

enum {
    ASSUMED_COLUMNS = 80,
};

/* CLI-9 */
Progress progress_start(void)
{
    return (Progress){.is_enabled = terminal_is_capable(STDERR_FILENO)};
}

void progress_show(Progress *progress, const char *text)
{
    if (!progress->is_enabled)
        return;
    struct winsize window = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int columns = window.ws_col > 0 ? window.ws_col : ASSUMED_COLUMNS;
    (void)fprintf(stderr, ERASE_LINE "%.*s", columns - 1, text);
    progress->is_showing = true;
}

void progress_clear(Progress *progress)
{
    if (progress->is_showing)
        (void)fputs(ERASE_LINE, stderr);
    progress->is_showing = false;
}
