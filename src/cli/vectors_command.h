/* `orrery vectors`. See spec/vectors.md. */
#pragma once

#include "cli/command.h"

extern const char vectors_command_help[];

ExitStatus vectors_command_run(Arena *arena, const Invocation *invocation);
