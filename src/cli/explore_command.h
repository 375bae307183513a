/* `orrery explore`: searches a small file's schedules and single faults. */
#pragma once

#include "cli/command.h"

extern const char explore_command_help[];

ExitStatus explore_command_run(Arena *arena, const Invocation *invocation);
