/* `orrery list`: names what a test file can refer to. */
#pragma once

#include "cli/command.h"

extern const char list_command_help[];

ExitStatus list_command_run(Arena *arena, const Invocation *invocation);
