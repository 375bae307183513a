#include "dist/flow/spill_file.h"

#include <inttypes.h>

#include "runtime/disk.h"
#include "runtime/event.h"
#include "runtime/fault.h"

enum {
    LIMITS_IN_A_FILE = 4,
    SIZE_CLASS_COUNT = 48,
};

typedef LIST(uint64_t) OffsetList;

struct SpillFile {
    Budget *budget;
    uint64_t flow_id;
    DiskFile *file; /* these three are NULL before the first write */
    Arena *scratch;
    OffsetList *free_places; /* for each size class */
    uint64_t end;
    uint64_t live_bytes;
    uint64_t last_place_bytes;
    bool damages_next_block;
};

static void close_file(void *subject)
{
    SpillFile *file = subject;
    if (file->file)
        disk_close(file->budget->runtime, file->file);
}

SpillFile *spill_file_create(Budget *budget, uint64_t flow_id)
{
    SpillFile *file = NEW(budget->arena, SpillFile);
    *file = (SpillFile){.budget = budget, .flow_id = flow_id};
    arena_add_cleanup(budget->arena, close_file, file);
    return file;
}

void spill_file_remove_stray(Runtime *runtime)
{
    DiskFile *stray = NULL;
    if (disk_open(runtime, SPILL_FILE_NAME, DISK_OPEN_EXISTING, &stray) != DISK_OK)
        return;
    disk_close(runtime, stray);
    (void)disk_remove(runtime, SPILL_FILE_NAME); /* it is empty, and the next spill tries again */
}

void spill_file_announce(const SpillFile *file, uint32_t processor, const char *what)
{
    EVENT(file->budget->runtime, "spill-started", NUMBER_FIELD("flow", file->flow_id),
          NUMBER_FIELD("processor", processor), TEXT_FIELD("what", what));
}

/* MEMORY-7 */
static Error *failure(const SpillFile *file, const char *sqlstate, const char *reason)
{
    Runtime *runtime = file->budget->runtime;
    EVENT(runtime, "spill-failed", NUMBER_FIELD("flow", file->flow_id),
          TEXT_FIELD("sqlstate", sqlstate));
    return error_new(file->budget->arena, sqlstate, "a temporary file on node %u failed: %s",
                     runtime_node(runtime), reason);
}

static Error *check(const SpillFile *file, DiskStatus status)
{
    if (status == DISK_OK)
        return NULL;
    return status == DISK_FULL ? failure(file, SQLSTATE_DISK_FULL, "the disk is full")
                               : failure(file, SQLSTATE_IO_ERROR, "the disk is broken");
}

/* MEMORY-5. The fault points are asked once for a file, so that a big one can succeed too. */
static Error *open_file(SpillFile *file)
{
    Runtime *runtime = file->budget->runtime;
    if (fault_fires(runtime, "spill/disk-full"))
        return check(file, DISK_FULL);
    DiskFile *opened = NULL;
    TRY(check(file, disk_open(runtime, SPILL_FILE_NAME, DISK_OPEN_OR_CREATE, &opened)));
    DiskStatus status = disk_remove(runtime, SPILL_FILE_NAME);
    if (status != DISK_OK) {
        disk_close(runtime, opened);
        return check(file, status);
    }
    file->file = opened;
    file->scratch = arena_create_child(file->budget->arena);
    file->free_places = NEW_ARRAY(file->budget->arena, OffsetList, SIZE_CLASS_COUNT);
    file->damages_next_block = fault_fires(runtime, "spill/damaged-block");
    return NULL;
}

/* A block has a place of the next power of two. */
static size_t size_class(uint64_t size)
{
    size_t power = 0;
    while (UINT64_C(1) << power < size)
        power++;
    return power;
}

/* MEMORY-6 */
static Error *find_place(SpillFile *file, uint64_t size, uint64_t *offset)
{
    uint64_t limit = memory_limit(file->budget->settings);
    if ((file->live_bytes + size) / LIMITS_IN_A_FILE > limit)
        return error_new(file->budget->arena, SQLSTATE_OUT_OF_MEMORY,
                         "out of memory: a query may spill %d times memory_limit, which is %" PRIu64
                         " kB",
                         LIMITS_IN_A_FILE, limit / 1024);
    file->live_bytes += size;
    OffsetList *places = &file->free_places[size_class(size)];
    if (places->count > 0) {
        *offset = places->items[--places->count];
    } else {
        *offset = file->end;
        file->end += UINT64_C(1) << size_class(size);
    }
    return NULL;
}

/* A kernel caches whole quarters of a place in a few large pieces, at half the cost of many small.
 */
static void pad_block(Buffer *block, uint64_t place_bytes)
{
    size_t padding = (place_bytes - block->size) % MAX(place_bytes / 4, 1);
    memset(buffer_extend(block, padding), 0, padding);
}

Error *spill_file_write_built(SpillFile *file, BlockBuilder *builder, SpilledBlock *block)
{
    if (!file->file)
        TRY(open_file(file));
    arena_reset(file->scratch);
    Buffer out = {.arena = file->scratch};
    buffer_extend(&out, file->last_place_bytes); /* so that it seldom has to grow */
    out.size = 0;
    block_builder_finish(builder, &out);
    *block = (SpilledBlock){.size = out.size, .checksum = bytes_hash(buffer_bytes(&out), 0)};
    TRY(find_place(file, out.size, &block->offset));
    if (file->damages_next_block)
        out.data[out.size - 1] ^= 1;
    file->damages_next_block = false;
    file->budget->bytes_written += out.size;
    file->last_place_bytes = UINT64_C(1) << size_class(out.size);
    pad_block(&out, file->last_place_bytes);
    return check(file,
                 disk_write(file->budget->runtime, file->file, block->offset, buffer_bytes(&out)));
}

Error *spill_file_write(SpillFile *file, const Batch *batch, SpilledBlock *block)
{
    Arena *arena = arena_create_child(file->budget->arena);
    Error *error = spill_file_write_built(file, block_builder_of(arena, batch), block);
    arena_destroy(arena);
    return error;
}

Error *spill_file_read(SpillFile *file, Arena *arena, SpilledBlock block, TypeIdList types,
                       const Batch **batch)
{
    uint8_t *data = arena_allocate_uninitialized(arena, block.size + SPILL_BLOCK_SLACK_BYTES);
    Bytes bytes = {.data = data};
    TRY(check(file, disk_read(file->budget->runtime, file->file, block.offset, data, block.size,
                              &bytes.size)));
    if (bytes.size != block.size || bytes_hash(bytes, 0) != block.checksum)
        return failure(file, SQLSTATE_IO_ERROR, "a block is damaged");
    file->budget->bytes_read += block.size;
    *batch = spill_block_decode(arena, bytes, types);
    return NULL;
}

void spill_file_release(SpillFile *file, SpilledBlock block)
{
    OffsetList *places = &file->free_places[size_class(block.size)];
    file->live_bytes -= block.size;
    APPEND(file->budget->arena, places, block.offset);
}
