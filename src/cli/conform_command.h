/* `orrery conform`: runs test files on a server that speaks PostgreSQL's protocol. */
#pragma once

#include "cli/command.h"

extern const char conform_command_help[];

ExitStatus conform_command_run(Arena *arena, const Invocation *invocation);
