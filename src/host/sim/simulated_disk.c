#include "host/sim/simulated_disk.h"

#include <string.h>

#include "host/sim/injection.h"
#include "runtime/choice.h"

#define LARGEST_FILE_BYTES (UINT64_C(16) << 30)
#define FASTEST_SYNC (50 * MICROSECONDS)
#define SLOWEST_SYNC (2 * MILLISECONDS)

typedef enum Access {
    ACCESS_READ,
    ACCESS_CHANGE, /* that needs no room */
    ACCESS_FILL,
} Access;

static bool strikes(Machine *machine, FaultKind kind)
{
    return injection_strike(machine->simulator, (Target){kind, .node = machine->host.node});
}

/* FAULT-8: from the moment of a crash, nothing more reaches the disk. */
static DiskStatus admit(Machine *machine, Access access)
{
    if (machine->downfall.is_pending)
        return access == ACCESS_READ ? DISK_OK : DISK_FAILED;
    if (strikes(machine, FAULT_DISK_ERROR))
        return DISK_FAILED;
    return access == ACCESS_FILL && strikes(machine, FAULT_DISK_FULL) ? DISK_FULL : DISK_OK;
}

/* Returns from the calling function unless the disk admits the access. */
#define ADMIT(machine, access)                                                                     \
    do {                                                                                           \
        DiskStatus admission = admit(machine, access);                                             \
        if (admission != DISK_OK)                                                                  \
            return admission;                                                                      \
    } while (0)

static HostFile *find_file(const Machine *machine, const char *name)
{
    EACH(file, machine->files)
        if ((*file)->name && strcmp((*file)->name, name) == 0)
            return *file;
    return NULL;
}

static void set_name(Machine *machine, HostFile *file, const char *name)
{
    Heap *heap = machine->simulator->heap;
    heap_free(heap, file->name);
    file->name = NULL;
    if (name) {
        size_t size = strlen(name) + 1;
        file->name = memcpy(heap_allocate(heap, size), name, size);
    }
}

static HostFile *create_file(Machine *machine, const char *name)
{
    Simulator *simulator = machine->simulator;
    HostFile *file = heap_allocate(simulator->heap, sizeof *file);
    *file = (HostFile){machine, .image = file_image_create(simulator->heap)};
    set_name(machine, file, name);
    APPEND(simulator->arena, &machine->files, file);
    return file;
}

static void free_unreachable_files(Machine *machine)
{
    size_t kept = 0;
    EACH(file, machine->files) {
        if ((*file)->name || (*file)->open_count > 0) {
            machine->files.items[kept++] = *file;
        } else {
            file_image_destroy((*file)->image);
            heap_free(machine->simulator->heap, *file);
        }
    }
    machine->files.count = kept;
}

static DiskStatus open_file(Host *host, const char *name, DiskOpenMode mode, HostFile **file)
{
    *file = find_file(machine_of(host), name);
    ADMIT(machine_of(host), *file || mode == DISK_OPEN_EXISTING ? ACCESS_READ : ACCESS_FILL);
    if (!*file && mode == DISK_OPEN_EXISTING)
        return DISK_NOT_FOUND;
    if (!*file)
        *file = create_file(machine_of(host), name);
    (*file)->open_count++;
    return DISK_OK;
}

static void close_file(Host *host, HostFile *file)
{
    file->open_count--;
    if (!file->name)
        free_unreachable_files(machine_of(host));
}

static DiskStatus read_file(HostFile *file, uint64_t offset, void *data, size_t size,
                            size_t *size_read)
{
    ADMIT(file->machine, ACCESS_READ);
    *size_read = file_image_read(file->image, offset, data, size);
    return DISK_OK;
}

static DiskStatus write_file(HostFile *file, uint64_t offset, Bytes data)
{
    ADMIT(file->machine, ACCESS_FILL);
    if (offset > LARGEST_FILE_BYTES || data.size > LARGEST_FILE_BYTES - offset)
        return DISK_FAILED;
    file_image_write(file->image, offset, data);
    if (!file->name) /* nothing can read it after a crash, so there is no write to undo */
        file_image_sync(file->image, file_image_change_count(file->image));
    return DISK_OK;
}

static uint64_t file_size(HostFile *file)
{
    return file_image_size(file->image);
}

static DiskStatus truncate_file(HostFile *file, uint64_t size)
{
    ADMIT(file->machine, size > file_size(file) ? ACCESS_FILL : ACCESS_CHANGE);
    if (size > LARGEST_FILE_BYTES)
        return DISK_FAILED;
    file_image_truncate(file->image, size);
    return DISK_OK;
}

/* A file system may look for room only when it syncs. */
static DiskStatus sync_changes(HostFile *file, uint64_t change_count)
{
    ADMIT(file->machine, file_image_has_unsynced_writes(file->image) ? ACCESS_FILL : ACCESS_CHANGE);
    file_image_sync(file->image, change_count);
    return DISK_OK;
}

static DiskStatus sync_file(HostFile *file)
{
    return sync_changes(file, file_image_change_count(file->image));
}

static DiskStatus sync_file_yielding(Runtime *runtime, HostFile *file)
{
    uint64_t change_count = file_image_change_count(file->image);
    uint64_t bits = runtime_choose(runtime, "sync-time", UINT64_MAX);
    fiber_sleep(runtime, (Nanoseconds)choice_spread(bits, FASTEST_SYNC, SLOWEST_SYNC));
    return sync_changes(file, change_count);
}

static DiskStatus remove_file(Host *host, const char *name)
{
    ADMIT(machine_of(host), ACCESS_CHANGE);
    HostFile *file = find_file(machine_of(host), name);
    if (!file)
        return DISK_NOT_FOUND;
    set_name(machine_of(host), file, NULL);
    free_unreachable_files(machine_of(host));
    return DISK_OK;
}

static DiskStatus rename_file(Host *host, const char *from, const char *to)
{
    ADMIT(machine_of(host), ACCESS_CHANGE);
    HostFile *file = find_file(machine_of(host), from);
    if (!file)
        return DISK_NOT_FOUND;
    if (strcmp(from, to) != 0)
        remove_file(host, to);
    set_name(machine_of(host), file, to);
    return DISK_OK;
}

static DiskStatus list_files(Host *host, Arena *arena, TextList *names)
{
    ADMIT(machine_of(host), ACCESS_READ);
    EACH(file, machine_of(host)->files)
        if ((*file)->name)
            APPEND(arena, names, arena_copy_text(arena, (*file)->name));
    return DISK_OK;
}

const HostDisk simulated_disk = {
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

size_t simulator_temporary_file_count(const Simulator *simulator, NodeId node)
{
    size_t count = 0;
    EACH(file, machine_numbered(simulator, node)->files)
        count += !(*file)->name;
    return count;
}

void simulated_disk_close_all(Machine *machine)
{
    EACH(file, machine->files)
        (*file)->open_count = 0;
    free_unreachable_files(machine);
}

void simulated_disk_wipe(Machine *machine)
{
    EACH(file, machine->files)
        set_name(machine, *file, NULL);
    simulated_disk_close_all(machine);
}
