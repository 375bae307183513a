#include <fcntl.h>
#include <unistd.h>

#include "cli/command.h"

/*
 * SERVER-24: a file or a socket would otherwise take the place of a closed stream, and get what is
 * printed. libuv also aborts rather than close such a descriptor. Writing to a stand-in fails, as
 * it would have.
 */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY);
    }
}

int main(int argument_count, char **arguments)
{
    occupy_closed_streams();
    return (int)command_run(argument_count, arguments);
}
