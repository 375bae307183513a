/* Cuts a test file into records. Their types, in record_types.h, read the first line of each. */
#pragma once

#include "harness/script/script.h"

/*
 * Reads and checks a test file and the files that it loads. `node_count` holds unless the file
 * states its own. The message of an error starts with "PATH:LINE:", or "PATH:".
 */
Error *script_read(Arena *arena, const char *path, uint32_t node_count, Script *script);

/* The same for text in memory, which the script borrows. */
Error *script_parse(Arena *arena, const char *path, Bytes text, uint32_t node_count,
                    Script *script);
