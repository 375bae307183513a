/* `orrery replay`. See spec/replay.md. */
#pragma once

#include "cli/command.h"

extern const char replay_command_help[];

ExitStatus replay_command_run(Arena *arena, const Invocation *invocation);
