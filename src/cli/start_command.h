/* orrery start */
#pragma once

#include "cli/command.h"

extern const char start_command_help[];

ExitStatus start_command_run(Arena *arena, const Invocation *invocation);
