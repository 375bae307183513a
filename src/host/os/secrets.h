/* Randomness that nobody can guess. */
#pragma once

#include "base/arena.h"

uint64_t secret_bits(void);

/* So many random bytes, in hexadecimal. */
const char *secret_text(Arena *arena, size_t byte_count);
