/* A real node's log: one line on standard error for each thing that an operator should know. */
#pragma once

#include "base/bytes.h"

/* Starts the line with the time in UTC. Control characters are escaped, so it stays one line. */
void log_line(const char *format, ...) PRINTF_LIKE(1);

/* For what outsiders can cause at will. Lines past a few a second are only counted. */
void log_sparingly(const char *format, ...) PRINTF_LIKE(1);

/* Somebody else's text between double quotes, in ASCII, and cut short if it is long. */
const char *log_quote(Arena *arena, Bytes text);
