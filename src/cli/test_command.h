/* `orrery test`: runs test files on a simulated cluster. */
#pragma once

#include "cli/command.h"

extern const char test_command_help[];

ExitStatus test_command_run(Arena *arena, const Invocation *invocation);
