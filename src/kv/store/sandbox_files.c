/* The library's files, on the node's disk. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "kv/store/sandbox.h"
#include "kv/store/store_errors.h"

enum {
    FIRST_DESCRIPTOR = 1000,
    DEAD_DISK_ERRNO = ENXIO, /* the library would retry EIO a hundred times */
};

/* Each makes its call unless one has failed before, and gives the result as libc would. */
#define ATTEMPT(sandbox, call) conclude(sandbox, (sandbox)->failure ? (sandbox)->failure : (call))
#define ATTEMPT_DISK(sandbox, call)                                                                \
    ATTEMPT(sandbox, store_disk_error((sandbox)->runtime, (sandbox)->arena, call))

static int fail_with(int error)
{
    errno = error;
    return -1;
}

/* STORE-6 */
static int conclude(Sandbox *sandbox, Error *failure)
{
    sandbox->failure = failure;
    return failure ? fail_with(DEAD_DISK_ERRNO) : 0;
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

static int open_in_free_slot(Sandbox *sandbox, const char *name, DiskOpenMode mode)
{
    int slot = 0;
    while (slot < SANDBOX_OPEN_FILES && sandbox->files[slot].file)
        slot++;
    ASSERT(slot < SANDBOX_OPEN_FILES);

    DiskFile *file = NULL;
    DiskStatus status =
        sandbox->failure ? DISK_FAILED : disk_open(sandbox->runtime, name, mode, &file);
    if (status == DISK_NOT_FOUND)
        return fail_with(ENOENT);
    if (ATTEMPT_DISK(sandbox, status) < 0)
        return -1;
    sandbox->files[slot] = (OpenFile){.file = file, .is_log = log_number_of(name) > 0};
    return FIRST_DESCRIPTOR + slot;
}

int sandbox_open(const char *path, int flags, ...)
{
    ASSERT(!(flags & O_TRUNC));
    struct stat status;
    if ((flags & O_EXCL) && sandbox_stat(path, &status) == 0)
        return fail_with(EEXIST);

    Sandbox *sandbox = sandbox_current();
    const char *name = name_in(path);
    if (!(flags & O_CREAT))
        return open_in_free_slot(sandbox, name, DISK_OPEN_EXISTING);
    if (log_number_of(name) == 0)
        return open_in_free_slot(sandbox, name, DISK_OPEN_OR_CREATE);
    if (log_number_of(name) > sandbox->logs.mark.last_log)
        ATTEMPT(sandbox, logs_add(&sandbox->logs));
    return open_in_free_slot(sandbox, name, DISK_OPEN_EXISTING);
}

int sandbox_close(int descriptor)
{
    Sandbox *sandbox = sandbox_current();
    OpenFile *open = open_file(sandbox, descriptor);
    disk_close(sandbox->runtime, open->file);
    open->file = NULL;
    return 0;
}

static uint64_t hidden_bytes(const OpenFile *open)
{
    return open->is_log ? MARKS_BYTES : 0;
}

static uint64_t visible_size(const Sandbox *sandbox, const OpenFile *open)
{
    return disk_size(sandbox->runtime, open->file) - hidden_bytes(open);
}

/* STORE-10: a crash can leave a page blank only if it is new since the last checkpoint. */
static Error *check_page(Sandbox *sandbox, Bytes page, uint64_t number)
{
    bool may_be_blank = sandbox->is_recovering && number >= sandbox->logs.mark.page_count;
    bool is_whole = page_is_whole(page, number);
    sandbox->checked_page = (CheckedPage){0};
    if (is_whole && number > 0)
        sandbox->checked_page = (CheckedPage){page.data, page_stated_checksum(page)};
    if (is_whole || (may_be_blank && page_is_blank(page)))
        return NULL;
    const char *detail =
        arena_format(sandbox->arena, "page %zu of %s is not what was written", number, TREE_NAME);
    return store_damage(sandbox->runtime, sandbox->arena, detail);
}

/* The library reads logs only in recovery, when they have just been checked. */
ssize_t sandbox_pread(int descriptor, void *data, size_t size, off_t offset)
{
    Sandbox *sandbox = sandbox_current();
    const OpenFile *open = open_file(sandbox, descriptor);
    ASSERT(!open->is_log || sandbox->is_recovering || visible_size(sandbox, open) == 0);
    size_t count = 0;
    ATTEMPT_DISK(sandbox, disk_read(sandbox->runtime, open->file, hidden_bytes(open) + offset, data,
                                    size, &count));
    if (!open->is_log)
        ATTEMPT(sandbox, check_page(sandbox, (Bytes){data, count}, offset / STORE_PAGE_BYTES));
    return sandbox->failure ? fail_with(DEAD_DISK_ERRNO) : (ssize_t)count;
}

ssize_t sandbox_pwrite(int descriptor, const void *data, size_t size, off_t offset)
{
    Sandbox *sandbox = sandbox_current();
    const OpenFile *open = open_file(sandbox, descriptor);
    Bytes bytes = {data, size};
    if (open->is_log) {
        ATTEMPT(sandbox, logs_append(&sandbox->logs, offset, bytes));
        sandbox->log_bytes_written += size;
    } else {
        ATTEMPT(sandbox, logs_secure(&sandbox->logs, page_last_change(bytes)));
        ATTEMPT_DISK(sandbox, disk_write(sandbox->runtime, open->file, offset, bytes));
    }
    return sandbox->failure ? fail_with(DEAD_DISK_ERRNO) : (ssize_t)size;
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
    const OpenFile *open = open_file(sandbox, descriptor);
    if (!open->is_log)
        return ATTEMPT_DISK(sandbox, disk_sync(sandbox->runtime, open->file));
    logs_owe(&sandbox->logs);
    return 0;
}

/* The library cuts off the tree's last page when it falls free. */
int sandbox_ftruncate(int descriptor, off_t size)
{
    Sandbox *sandbox = sandbox_current();
    Logs *logs = &sandbox->logs;
    const OpenFile *open = open_file(sandbox, descriptor);
    ASSERT(!open->is_log);
    uint32_t page_count = (uint32_t)(size / STORE_PAGE_BYTES);
    ATTEMPT(sandbox, logs_secure(logs, (LogPlace){UINT32_MAX, UINT32_MAX}));
    if (page_count < logs->mark.page_count)
        ATTEMPT(sandbox, logs_promise(logs, logs->mark.first_log, page_count));
    return ATTEMPT_DISK(sandbox, disk_truncate(sandbox->runtime, open->file, size));
}

int sandbox_fstat(int descriptor, struct stat *status)
{
    Sandbox *sandbox = sandbox_current();
    uint64_t size = visible_size(sandbox, open_file(sandbox, descriptor));
    *status =
        (struct stat){.st_mode = S_IFREG, .st_size = (off_t)size, .st_blksize = STORE_PAGE_BYTES};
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

Error *sandbox_count_pages(Sandbox *sandbox, uint32_t *count)
{
    struct stat status;
    if (sandbox_stat(TREE_NAME, &status) < 0)
        ATTEMPT_DISK(sandbox, DISK_NOT_FOUND);
    else
        *count = (uint32_t)(status.st_size / STORE_PAGE_BYTES);
    return sandbox->failure;
}

/* Only ever asked while a store is created, when a crash would undo everything. */
int sandbox_rename(const char *from, const char *to)
{
    Sandbox *sandbox = sandbox_current();
    return ATTEMPT_DISK(sandbox, disk_rename(sandbox->runtime, name_in(from), name_in(to)));
}

/* Only ever asked for a last log, or after a failure. */
int sandbox_unlink(const char *path)
{
    Sandbox *sandbox = sandbox_current();
    struct stat status;
    if (sandbox_stat(path, &status) < 0)
        return -1;
    ASSERT(log_number_of(name_in(path)) == sandbox->logs.mark.last_log);
    return ATTEMPT(sandbox, logs_remove_last(&sandbox->logs));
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
    int result = ATTEMPT_DISK(sandbox, disk_list(sandbox->runtime, scratch, &listed));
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
