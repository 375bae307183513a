/* `orrery shrink`. See spec/shrinking.md. */
#pragma once

#include "cli/command.h"

extern const char shrink_command_help[];

ExitStatus shrink_command_run(Arena *arena, const Invocation *invocation);
