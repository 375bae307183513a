/* Standard output for people: verdicts and diffs are coloured if it is a terminal. */
#pragma once

#include "base/bytes.h"

/* Whether the file is a terminal that understands escape sequences. */
bool terminal_is_capable(int descriptor);

/* Writes whole lines to standard output, and flushes it. */
void terminal_print(Bytes lines);
