/* `orrery trace check`. See spec/trace-check.md. */
#pragma once

#include "cli/command.h"

ExitStatus trace_check_command_run(Arena *arena, const Invocation *invocation);
