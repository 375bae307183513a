/* What a test file says of an error's message. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The size of what another runner's driver would have put before the server's message, or 0. */
size_t pattern_prefix_size(const char *pattern);

/* TEST-6: as plain text first, so that brackets in a message need no escaping. */
bool message_matches(const char *message, const char *pattern);
