#include "kv/store/store_errors.h"

Error *store_disk_error(Runtime *runtime, Arena *arena, DiskStatus status)
{
    if (status == DISK_OK)
        return NULL;
    if (status == DISK_NOT_FOUND)
        return store_damage(runtime, arena, "a file is missing");
    return error_new(arena, SQLSTATE_IO_ERROR, "the disk of node %u %s", runtime_node(runtime),
                     status == DISK_FULL ? "is full" : "has failed");
}

Error *store_damage(Runtime *runtime, Arena *arena, const char *detail)
{
    return error_new(arena, SQLSTATE_DATA_CORRUPTED, "the store of node %u is damaged: %s",
                     runtime_node(runtime), detail);
}
