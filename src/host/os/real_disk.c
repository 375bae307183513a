#include "host/os/real_disk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/os/files.h"
#include "host/os/log.h"

struct HostFile {
    int descriptor;
    uv_mutex_t sync_turn;
    int sync_failure; /* an errno, or 0; under that mutex */
    LIST_ENTRY(HostFile) siblings;
};

/* The engine knows only that the disk has failed, so the log says how. */
static DiskStatus report_failure(const char *verb, int failure)
{
    log_sparingly("cannot %s a file of the store: %s", verb, strerror(failure));
    bool lacks_room = failure == ENOSPC || failure == EDQUOT || failure == EFBIG ||
                      failure == EMFILE || failure == ENFILE;
    return lacks_room ? DISK_FULL : DISK_FAILED;
}

static DiskStatus check(const char *verb, bool has_succeeded)
{
    return has_succeeded ? DISK_OK : report_failure(verb, errno);
}

static int folder_of(Host *host)
{
    return os_host_of(host)->settings.data_folder;
}

/* Creating, renaming and removing are durable at once. */
static DiskStatus finish_naming(Host *host, const char *verb, bool has_succeeded)
{
    if (!has_succeeded && errno == ENOENT)
        return DISK_NOT_FOUND;
    return check(verb, has_succeeded && fsync(folder_of(host)) == 0);
}

/* SERVER-14: a query that cannot spill fails, but a store that cannot open a file stops the node.
 */
static bool must_give_way(const OsHost *host, const char *name)
{
    const char *extension = strrchr(name, '.');
    return host->file_count >= host->file_allowance && extension && strcmp(extension, ".tmp") == 0;
}

static DiskStatus open_file(Host *host, const char *name, DiskOpenMode mode, HostFile **file)
{
    if (must_give_way(os_host_of(host), name))
        return report_failure("open", EMFILE);
    int flags = O_RDWR | O_CLOEXEC;
    int descriptor = openat(folder_of(host), name, flags);
    DiskStatus status = DISK_OK;
    if (descriptor < 0 && errno != ENOENT) {
        status = report_failure("open", errno);
    } else if (descriptor < 0 && mode == DISK_OPEN_EXISTING) {
        status = DISK_NOT_FOUND;
    } else if (descriptor < 0) {
        descriptor = openat(folder_of(host), name, flags | O_CREAT, PRIVATE_FILE_MODE);
        status = finish_naming(host, "create", descriptor >= 0);
    }
    if (status != DISK_OK) {
        if (descriptor >= 0)
            (void)close(descriptor);
        return status;
    }
    *file = heap_allocate(os_host_of(host)->heap, sizeof **file);
    **file = (HostFile){.descriptor = descriptor};
    bool has_mutex = uv_mutex_init(&(*file)->sync_turn) == 0;
    ASSERT(has_mutex);
    LIST_INSERT_HEAD(&os_host_of(host)->files, *file, siblings);
    os_host_of(host)->file_count++;
    return DISK_OK;
}

static void close_file(Host *host, HostFile *file)
{
    (void)close(file->descriptor);
    uv_mutex_destroy(&file->sync_turn);
    LIST_REMOVE(file, siblings);
    os_host_of(host)->file_count--;
    heap_free(os_host_of(host)->heap, file);
}

void real_disk_close_all(OsHost *host)
{
    while (!LIST_EMPTY(&host->files))
        close_file(&host->host, LIST_FIRST(&host->files));
}

static DiskStatus read_file(HostFile *file, uint64_t offset, void *data, size_t size,
                            size_t *size_read)
{
    for (*size_read = 0; *size_read < size;) {
        ssize_t part = pread(file->descriptor, (uint8_t *)data + *size_read, size - *size_read,
                             (off_t)(offset + *size_read));
        if (part <= 0)
            return check("read", part == 0);
        *size_read += (size_t)part;
    }
    return DISK_OK;
}

static DiskStatus write_file(HostFile *file, uint64_t offset, Bytes data)
{
    return check("write", files_write(file->descriptor, offset, data));
}

static uint64_t file_size(HostFile *file)
{
    off_t size = lseek(file->descriptor, 0, SEEK_END);
    ASSERT(size >= 0);
    return (uint64_t)size;
}

static DiskStatus truncate_file(HostFile *file, uint64_t size)
{
    return check("resize", ftruncate(file->descriptor, (off_t)size) == 0);
}

/*
 * SERVER-6: Linux marks the pages that it has failed to write as clean, and reports that once. So
 * syncs of a file take turns, and none succeeds after a failure. If those pages stayed in the
 * cache, the next run would read them, sync nothing, and take them for durable. Any thread may call
 * this.
 */
static int sync_in_turn(HostFile *file)
{
    uv_mutex_lock(&file->sync_turn);
    if (file->sync_failure == 0 && fdatasync(file->descriptor) != 0) {
        file->sync_failure = errno;
        (void)posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_DONTNEED);
    }
    int failure = file->sync_failure;
    uv_mutex_unlock(&file->sync_turn);
    return failure;
}

static DiskStatus finish_sync(int failure)
{
    return failure == 0 ? DISK_OK : report_failure("sync", failure);
}

static DiskStatus sync_file(HostFile *file)
{
    return finish_sync(sync_in_turn(file));
}

/* On its fiber's stack, which lasts until the loop has nothing left to do. */
typedef struct Sync {
    uv_work_t request;
    Runtime *runtime;
    HostFile *file;
    int failure;
    Condition finished;
} Sync;

static void sync_on_pool(uv_work_t *request)
{
    Sync *sync = (Sync *)request;
    sync->failure = sync_in_turn(sync->file);
}

static void on_synced(uv_work_t *request, int status)
{
    ASSERT(status == 0); /* nobody cancels it */
    Sync *sync = (Sync *)request;
    condition_broadcast(sync->runtime, &sync->finished);
}

/* What commits while a thread of the pool waits for the disk shares the next sync. */
static DiskStatus sync_file_yielding(Runtime *runtime, HostFile *file)
{
    Sync sync = {.runtime = runtime, .file = file};
    uv_loop_t *loop = &os_host_of(runtime_host(runtime))->loop;
    int status = uv_queue_work(loop, &sync.request, sync_on_pool, on_synced);
    ASSERT(status == 0);
    condition_wait(runtime, &sync.finished, "the disk");
    return finish_sync(sync.failure);
}

static DiskStatus rename_file(Host *host, const char *from, const char *to)
{
    return finish_naming(host, "rename", renameat(folder_of(host), from, folder_of(host), to) == 0);
}

static DiskStatus remove_file(Host *host, const char *name)
{
    return finish_naming(host, "remove", unlinkat(folder_of(host), name, 0) == 0);
}

static DiskStatus list_files(Host *host, Arena *arena, TextList *names)
{
    return check("find", files_list(arena, folder_of(host), names));
}

const HostDisk real_disk = {
    .open = open_file,
    .close = close_file,
    .read = read_file,
    .write = write_file,
    .size = file_size,
    .truncate = truncate_file,
    .sync = sync_file,
    .sync_yielding = sync_file_yielding,
    .rename = rename_file,
    .remove = remove_file,
    .list = list_files,
};
