/* Cuts a test file into records. Their types, in record_types.h, read the first line of each. */
#pragma once

#include "harness/script/script.h"

/*
 * Reads and checks a test file and the files that it loads. `node_count` holds unless the file
 * states its own. The message of an error starts with "PATH:LINE:", or "PATH:".
 */
typedef Error *ScriptReader(Arena *arena, const char *path, uint32_t node_count, Script *script);
ScriptReader script_read;

/* For another implementation, whose conditions answer to `postgresql` but not to `orrery`. */
ScriptReader script_read_for_target;

/* As script_read, for text in memory, which the script borrows. */
Error *script_parse(Arena *arena, const char *path, Bytes text, uint32_t node_count,
                    Script *script);

/* Whether it looks like the first line of a statement or a query. */
bool line_starts_record(Bytes line);
