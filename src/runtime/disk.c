/* SIM-14: the trace gets each operation, but no contents, since pages carry stray bytes. */
#include "runtime/disk.h"

#include <string.h>

#include "base/sort.h"
#include "runtime/state.h"

struct DiskFile {
    HostFile *handle;
    char name[]; /* as it was opened */
};

static const HostDisk *disk_of(const Runtime *runtime)
{
    return runtime->operations->disk;
}

DiskStatus disk_open(Runtime *runtime, const char *name, DiskOpenMode mode, DiskFile **file)
{
    HostFile *handle = NULL;
    DiskStatus status = disk_of(runtime)->open(runtime->host, name, mode, &handle);
    if (status != DISK_OK)
        return status;

    EVENT(runtime, "disk-open", TEXT_FIELD("file", name));
    size_t name_size = strlen(name) + 1;
    *file = heap_allocate(runtime->heap, sizeof **file + name_size);
    (*file)->handle = handle;
    memcpy((*file)->name, name, name_size);
    return DISK_OK;
}

void disk_close(Runtime *runtime, DiskFile *file)
{
    disk_of(runtime)->close(runtime->host, file->handle);
    heap_free(runtime->heap, file);
}

DiskStatus disk_read(Runtime *runtime, DiskFile *file, uint64_t offset, void *data, size_t size,
                     size_t *size_read)
{
    EVENT(runtime, "disk-read", TEXT_FIELD("file", file->name), NUMBER_FIELD("offset", offset),
          NUMBER_FIELD("bytes", size));
    return disk_of(runtime)->read(file->handle, offset, data, size, size_read);
}

DiskStatus disk_read_file(Runtime *runtime, Arena *arena, const char *name, Bytes *contents)
{
    DiskFile *file = NULL;
    DiskStatus status = disk_open(runtime, name, DISK_OPEN_EXISTING, &file);
    if (status != DISK_OK)
        return status;
    size_t size = disk_size(runtime, file);
    uint8_t *data = arena_allocate_uninitialized(arena, size);
    contents->data = data;
    status = disk_read(runtime, file, 0, data, size, &contents->size);
    disk_close(runtime, file);
    return status;
}

DiskStatus disk_write(Runtime *runtime, DiskFile *file, uint64_t offset, Bytes data)
{
    /* The event comes second, so that a crash at it has this write to lose or tear. */
    DiskStatus status = disk_of(runtime)->write(file->handle, offset, data);
    if (status == DISK_OK)
        EVENT(runtime, "disk-write", TEXT_FIELD("file", file->name), NUMBER_FIELD("offset", offset),
              NUMBER_FIELD("bytes", data.size));
    return status;
}

uint64_t disk_size(Runtime *runtime, DiskFile *file)
{
    return disk_of(runtime)->size(file->handle);
}

DiskStatus disk_truncate(Runtime *runtime, DiskFile *file, uint64_t size)
{
    EVENT(runtime, "disk-truncate", TEXT_FIELD("file", file->name), NUMBER_FIELD("bytes", size));
    return disk_of(runtime)->truncate(file->handle, size);
}

static DiskStatus report_sync(Runtime *runtime, const DiskFile *file, DiskStatus status)
{
    if (status == DISK_OK)
        EVENT(runtime, "disk-sync", TEXT_FIELD("file", file->name));
    return status;
}

DiskStatus disk_sync(Runtime *runtime, DiskFile *file)
{
    return report_sync(runtime, file, disk_of(runtime)->sync(file->handle));
}

DiskStatus disk_sync_yielding(Runtime *runtime, DiskFile *file)
{
    return report_sync(runtime, file, disk_of(runtime)->sync_yielding(runtime, file->handle));
}

DiskStatus disk_rename(Runtime *runtime, const char *from, const char *to)
{
    EVENT(runtime, "disk-rename", TEXT_FIELD("file", from), TEXT_FIELD("to", to));
    return disk_of(runtime)->rename(runtime->host, from, to);
}

DiskStatus disk_remove(Runtime *runtime, const char *name)
{
    EVENT(runtime, "disk-remove", TEXT_FIELD("file", name));
    return disk_of(runtime)->remove(runtime->host, name);
}

static int compare_names(const void *left, const void *right, void *context)
{
    (void)context;
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

DiskStatus disk_list(Runtime *runtime, Arena *arena, TextList *names)
{
    *names = (TextList){0};
    DiskStatus status = disk_of(runtime)->list(runtime->host, arena, names);
    SORT(arena, *names, compare_names, NULL);
    return status;
}
