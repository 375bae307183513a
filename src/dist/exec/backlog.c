#include "dist/exec/backlog.h"

#include "base/sort.h"

enum {
    ENTRY_OVERHEAD_BYTES = 64,
    ENTRIES_PER_WRITE = 4096,
};

void backlog_add(Backlog *backlog, KeyValue entry)
{
    Bytes both = bytes_join(backlog->arena, entry.key, entry.value);
    APPEND(backlog->arena, &backlog->entries,
           {{both.data, entry.key.size}, {both.data + entry.key.size, entry.value.size}});
    backlog->bytes += both.size + ENTRY_OVERHEAD_BYTES;
}

static int compare_keys(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(((const KeyValue *)left)->key, ((const KeyValue *)right)->key);
}

Error *backlog_write(Backlog *backlog, Transaction *transaction, Arena *arena)
{
    KeyValueList entries = backlog->entries;
    SORT(backlog->arena, entries, compare_keys, NULL);
    for (size_t first = 0; first < entries.count; first += ENTRIES_PER_WRITE) {
        size_t count = MIN(entries.count - first, ENTRIES_PER_WRITE);
        TRY(transaction_put(transaction, arena,
                            (KeyValueList){entries.items + first, .count = count}));
    }
    arena_reset(backlog->arena);
    *backlog = (Backlog){.arena = backlog->arena};
    return NULL;
}
