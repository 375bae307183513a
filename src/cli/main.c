#include "cli/command.h"

int main(int argument_count, char **arguments)
{
    return (int)command_run(argument_count, arguments);
}
