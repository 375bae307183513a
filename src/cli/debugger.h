/* Hands the program over to gdb. */
#pragma once

#include "cli/command.h"

bool debugger_is_attached(void);

/*
 * REPLAY-11: becomes gdb, which runs the same call and shows the backtrace at its SIGTRAP. If
 * standard input is no terminal, gdb then ends. Returns only if gdb cannot be started.
 */
Error *debugger_start(Arena *arena, const Invocation *invocation);
