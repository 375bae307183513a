/* `orrery trace`. See spec/replay.md. */
#pragma once

#include "cli/command.h"

extern const char trace_command_help[];

ExitStatus trace_command_run(Arena *arena, const Invocation *invocation);
