/* `orrery demo`: a simulated cluster that real clients connect to. */
#pragma once

#include "cli/command.h"

extern const char demo_command_help[];

ExitStatus demo_command_run(Arena *arena, const Invocation *invocation);
