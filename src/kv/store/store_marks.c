/* Marks are in the machine's byte order, as the library's log is. */
#include "kv/store/store_marks.h"

#include <string.h>

enum {
    SLOT_COUNT = 2,
    SLOT_SPACING = 512,
};

typedef struct Slot {
    Mark mark;
    uint32_t hash;
} Slot;

static uint32_t hash_of(const Mark *mark)
{
    return (uint32_t)bytes_hash((Bytes){(const uint8_t *)mark, sizeof *mark}, 0);
}

DiskStatus mark_write(Runtime *runtime, DiskFile *log, Mark mark)
{
    Slot slot = {mark, hash_of(&mark)};
    return disk_write(runtime, log, mark.sync_count % SLOT_COUNT * SLOT_SPACING,
                      (Bytes){(const uint8_t *)&slot, sizeof slot});
}

bool mark_read(Bytes log, Mark *mark)
{
    bool is_found = false;
    for (size_t i = 0; i < SLOT_COUNT && log.size >= MARKS_BYTES; i++) {
        Slot slot;
        memcpy(&slot, log.data + i * SLOT_SPACING, sizeof slot);
        if (slot.hash != hash_of(&slot.mark))
            continue;
        if (!is_found || slot.mark.sync_count > mark->sync_count)
            *mark = slot.mark;
        is_found = true;
    }
    return is_found;
}
