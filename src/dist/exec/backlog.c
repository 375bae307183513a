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

KeyValueList backlog_take(Backlog *backlog)
{
    size_t first = backlog->taken_count;
    size_t count = MIN(backlog->entries.count - first, ENTRIES_PER_WRITE);
    if (count == 0)
        return (KeyValueList){0};
    if (first == 0)
        SORT(backlog->arena, backlog->entries, compare_keys, NULL);
    backlog->taken_count += count;
    return (KeyValueList){backlog->entries.items + first, .count = count};
}

Error *backlog_write(Backlog *backlog, Transaction *transaction, Arena *arena)
{
    for (KeyValueList entries; (entries = backlog_take(backlog)).count > 0;)
        TRY(transaction_put(transaction, arena, entries));
    arena_reset(backlog->arena);
    *backlog = (Backlog){.arena = backlog->arena};
    return NULL;
}
