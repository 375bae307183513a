/*
 * Address space for a library's private heap. Berkeley DB hashes addresses, so it behaves the
 * same in every run only in memory that is aligned and shared with nothing.
 */
#pragma once

#include "runtime/runtime.h"

#define REGION_ALIGNMENT ((size_t)2 << 20)
#define REGION_BYTES ((size_t)1 << 30)

/*
 * Adds `size` bytes to the end of the node's region and returns them: the first call returns an
 * address aligned to REGION_ALIGNMENT, and each later one continues where the last ended. NULL if
 * that would pass REGION_BYTES. The bytes are uninitialized, and may be left over from another
 * node. They last until the node crashes or stops, and are then poisoned for the sanitizer.
 */
void *region_extend(Runtime *runtime, size_t size);

/* What the first region_extend returned, or NULL before then. */
void *region_start(const Runtime *runtime);
