/* `orrery fuzz`: runs generated test files, and saves those that fail. See spec/campaigns.md. */
#pragma once

#include "cli/command.h"

extern const char fuzz_command_help[];

ExitStatus fuzz_command_run(Arena *arena, const Invocation *invocation);
