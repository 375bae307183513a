/* The two reasons for which a store stops its node. */
#pragma once

#include "runtime/disk.h"

/* NULL for DISK_OK. A missing file is damage; anything else is 58030. */
Error *store_disk_error(Runtime *runtime, Arena *arena, DiskStatus status);

/* XX001. */
Error *store_damage(Runtime *runtime, Arena *arena, const char *detail);
