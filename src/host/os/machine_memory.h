/* How much memory the process can have. */
#pragma once

#include "base/arena.h"

/* In bytes: the machine's, or less if a control group says so. The arena is for scratch. */
uint64_t machine_memory(Arena *arena);

/*
 * The least `memory.max` of a version 2 control group and of those above it, or else UINT64_MAX.
 * `memberships` is a file like /proc/self/cgroup, and `root` is where the groups are mounted.
 */
uint64_t control_group_memory(Arena *arena, const char *memberships, const char *root);
