/* Shows lines in a report, briefly however many there are. */
#pragma once

#include "base/buffer.h"

/* Appends the differences with a little context: `- ` marks an expected line, `+ ` an actual. */
void diff_format(Buffer *out, BytesList expected, BytesList actual);

/* Appends the first lines, each after `prefix`, and says how many are left. */
void excerpt_format(Buffer *out, const char *prefix, BytesList lines);
