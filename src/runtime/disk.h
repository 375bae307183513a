/*
 * A node's disk: one flat directory of named files. Only disk_sync_yielding yields, so the rest
 * may be called from inside a library. A crash may lose, keep or tear each write to a file since
 * its last sync; creating, renaming and removing are durable at once.
 */
#pragma once

#include "base/bytes.h"
#include "runtime/runtime.h"

/* Valid until it is closed or the node crashes, even if the file is renamed or removed. */
typedef struct DiskFile DiskFile;

typedef enum DiskStatus {
    DISK_OK,
    DISK_NOT_FOUND,
    DISK_FAILED, /* the device is broken: the node should stop */
    DISK_FULL,   /* there is no room for a file or a write, which a sync may be the first to find */
} DiskStatus;

typedef enum DiskOpenMode {
    DISK_OPEN_EXISTING,
    DISK_OPEN_OR_CREATE,
} DiskOpenMode;

/* A file may be open any number of times. */
DiskStatus disk_open(Runtime *runtime, const char *name, DiskOpenMode mode, DiskFile **file);
void disk_close(Runtime *runtime, DiskFile *file);

/* Reads fewer than `size` bytes only at the end of the file. What was never written is zero. */
DiskStatus disk_read(Runtime *runtime, DiskFile *file, uint64_t offset, void *data, size_t size,
                     size_t *size_read);

/* All of the named file, in `arena`. */
DiskStatus disk_read_file(Runtime *runtime, Arena *arena, const char *name, Bytes *contents);

/* Writes everything, growing the file if need be. */
DiskStatus disk_write(Runtime *runtime, DiskFile *file, uint64_t offset, Bytes data);

uint64_t disk_size(Runtime *runtime, DiskFile *file);

/* Shrinks the file, or grows it with zeros. */
DiskStatus disk_truncate(Runtime *runtime, DiskFile *file, uint64_t size);

/* Makes the file's contents and size durable, holding up the whole node meanwhile. */
DiskStatus disk_sync(Runtime *runtime, DiskFile *file);

/*
 * Lets other fibers run while the disk works. On return, at least what was written before the
 * call is durable. Others may use and sync the file meanwhile, but `file` must stay open.
 */
DiskStatus disk_sync_yielding(Runtime *runtime, DiskFile *file);

/* Replaces any file called `to`. */
DiskStatus disk_rename(Runtime *runtime, const char *from, const char *to);
DiskStatus disk_remove(Runtime *runtime, const char *name);

/* The names of all files, in bytewise order. */
DiskStatus disk_list(Runtime *runtime, Arena *arena, TextList *names);
