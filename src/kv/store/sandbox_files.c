/* The library's files, on the node's disk. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "kv/store/sandbox.h"

enum {
    FIRST_DESCRIPTOR = 1000,
    DEAD_DISK_ERRNO = ENXIO, /* the library would retry EIO a hundred times */
};

/* Makes a call to the disk unless it has failed before, and gives the result as libc would. */
#define ATTEMPT(sandbox, call) conclude(sandbox, (sandbox)->has_disk_failed ? DISK_FAILED : (call))

static int fail_with(int error)
{
    errno = error;
    return -1;
}

/* STORE-6 */
static int conclude(Sandbox *sandbox, DiskStatus status)
{
    if (status == DISK_OK)
        return 0;
    if (status == DISK_NOT_FOUND)
        return fail_with(ENOENT);
    sandbox->has_disk_failed = true;
    return fail_with(DEAD_DISK_ERRNO);
}

bool sandbox_has_disk_failed(const Sandbox *sandbox)
{
    return sandbox->has_disk_failed;
}

static const char *name_in(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static OpenFile *open_file(Sandbox *sandbox, int descriptor)
{
    int slot = descriptor - FIRST_DESCRIPTOR;
    ASSERT(slot >= 0 && slot < SANDBOX_OPEN_FILES && sandbox->files[slot].file);
    return &sandbox->files[slot];
}

/* Whatever the library does next may rest on the sync that it asked for. */
static Sandbox *settled_sandbox(void)
{
    Sandbox *sandbox = sandbox_current();
    if (sandbox->unsynced)
        ATTEMPT(sandbox, disk_sync(sandbox->runtime, sandbox->unsynced->file));
    sandbox->unsynced = NULL;
    return sandbox;
}

static void release(Sandbox *sandbox, OpenFile *open)
{
    if (--open->users > 0)
        return;
    disk_close(sandbox->runtime, open->file);
    open->file = NULL;
}

void sandbox_sync_yielding(Sandbox *sandbox)
{
    OpenFile *open = sandbox->unsynced;
    if (!open)
        return;
    open->users++;
    ATTEMPT(sandbox, disk_sync_yielding(sandbox->runtime, open->file));
    sandbox->unsynced = NULL;
    release(sandbox, open);
}

static int open_in_free_slot(Sandbox *sandbox, const char *name, DiskOpenMode mode)
{
    for (int slot = 0; slot < SANDBOX_OPEN_FILES; slot++) {
        if (sandbox->files[slot].file)
            continue;
        DiskFile *file = NULL;
        if (ATTEMPT(sandbox, disk_open(sandbox->runtime, name, mode, &file)) < 0)
            return -1;
        sandbox->files[slot] =
            (OpenFile){.file = file, .is_log = strncmp(name, "log.", 4) == 0, .users = 1};
        return FIRST_DESCRIPTOR + slot;
    }
    return fail_with(EBADF);
}

int sandbox_open(const char *path, int flags, ...)
{
    struct stat status;
    if ((flags & O_EXCL) && sandbox_stat(path, &status) == 0)
        return fail_with(EEXIST);

    DiskOpenMode mode = (flags & O_CREAT) ? DISK_OPEN_OR_CREATE : DISK_OPEN_EXISTING;
    int descriptor = open_in_free_slot(settled_sandbox(), name_in(path), mode);
    if (descriptor >= 0 && (flags & O_TRUNC) && sandbox_ftruncate(descriptor, 0) < 0)
        return -1;
    return descriptor;
}

int sandbox_close(int descriptor)
{
    Sandbox *sandbox = settled_sandbox();
    release(sandbox, open_file(sandbox, descriptor));
    return 0;
}

ssize_t sandbox_pread(int descriptor, void *data, size_t size, off_t offset)
{
    Sandbox *sandbox = sandbox_current();
    DiskFile *file = open_file(sandbox, descriptor)->file;
    size_t count = 0;
    if (ATTEMPT(sandbox, disk_read(sandbox->runtime, file, offset, data, size, &count)) < 0)
        return -1;
    return (ssize_t)count;
}

ssize_t sandbox_pwrite(int descriptor, const void *data, size_t size, off_t offset)
{
    Sandbox *sandbox = sandbox_current();
    DiskFile *file = open_file(sandbox, descriptor)->file;
    if (!open_file(sandbox, descriptor)->is_log)
        settled_sandbox();
    if (ATTEMPT(sandbox, disk_write(sandbox->runtime, file, offset, (Bytes){data, size})) < 0)
        return -1;
    sandbox->bytes_written += size;
    return (ssize_t)size;
}

static ssize_t advance(OpenFile *open, ssize_t count)
{
    open->position += MAX(count, 0);
    return count;
}

ssize_t sandbox_read(int descriptor, void *data, size_t size)
{
    OpenFile *open = open_file(sandbox_current(), descriptor);
    return advance(open, sandbox_pread(descriptor, data, size, (off_t)open->position));
}

ssize_t sandbox_write(int descriptor, const void *data, size_t size)
{
    OpenFile *open = open_file(sandbox_current(), descriptor);
    return advance(open, sandbox_pwrite(descriptor, data, size, (off_t)open->position));
}

off_t sandbox_lseek(int descriptor, off_t offset, int origin)
{
    ASSERT(origin == SEEK_SET && offset >= 0);
    open_file(sandbox_current(), descriptor)->position = offset;
    return offset;
}

int sandbox_fdatasync(int descriptor)
{
    Sandbox *sandbox = sandbox_current();
    if (sandbox->defers_sync) {
        sandbox->unsynced = open_file(sandbox, descriptor);
        return 0;
    }
    settled_sandbox();
    return ATTEMPT(sandbox, disk_sync(sandbox->runtime, open_file(sandbox, descriptor)->file));
}

int sandbox_ftruncate(int descriptor, off_t size)
{
    Sandbox *sandbox = settled_sandbox();
    DiskFile *file = open_file(sandbox, descriptor)->file;
    return ATTEMPT(sandbox, disk_truncate(sandbox->runtime, file, size));
}

int sandbox_fstat(int descriptor, struct stat *status)
{
    Sandbox *sandbox = sandbox_current();
    uint64_t size = disk_size(sandbox->runtime, open_file(sandbox, descriptor)->file);
    *status = (struct stat){
        .st_mode = S_IFREG, .st_size = (off_t)size, .st_blksize = SANDBOX_BLOCK_BYTES};
    return 0;
}

int sandbox_stat(const char *path, struct stat *status)
{
    int descriptor = open_in_free_slot(sandbox_current(), name_in(path), DISK_OPEN_EXISTING);
    if (descriptor < 0)
        return -1;
    sandbox_fstat(descriptor, status);
    return sandbox_close(descriptor);
}

int sandbox_rename(const char *from, const char *to)
{
    Sandbox *sandbox = settled_sandbox();
    return ATTEMPT(sandbox, disk_rename(sandbox->runtime, name_in(from), name_in(to)));
}

int sandbox_unlink(const char *path)
{
    Sandbox *sandbox = settled_sandbox();
    return ATTEMPT(sandbox, disk_remove(sandbox->runtime, name_in(path)));
}

static void *copy_for_library(const void *source, size_t size)
{
    void *copy = sandbox_malloc(size);
    ASSERT(copy);
    return size > 0 ? memcpy(copy, source, size) : copy;
}

int sandbox_list_directory(void *environment, const char *directory, int with_directories,
                           char ***names, int *count)
{
    (void)environment;
    (void)directory;
    (void)with_directories;
    Sandbox *sandbox = sandbox_current();
    Arena *scratch = arena_create_child(sandbox->arena);
    TextList listed = {0};
    int result = ATTEMPT(sandbox, disk_list(sandbox->runtime, scratch, &listed));
    if (result == 0) {
        EACH(name, listed)
            *name = copy_for_library(*name, strlen(*name) + 1);
        *names = copy_for_library(listed.items, listed.count * sizeof *listed.items);
        *count = (int)listed.count;
    }
    arena_destroy(scratch);
    return result == 0 ? 0 : DEAD_DISK_ERRNO;
}

void sandbox_free_directory(void *environment, char **names, int count)
{
    (void)environment;
    for (int i = 0; i < count; i++)
        sandbox_free(names[i]);
    sandbox_free(names);
}
