#include "dist/exec/backlog.h"

#include "dist/exec/row_sorter.h"
#include "runtime/fiber.h"

enum {
    ENTRIES_PER_WRITE = 4096,
    MOST_TAKEN_BYTES = 4 << 20, /* the last entry may go past it */
};

enum {
    KEY_COLUMN,
    VALUE_COLUMN,
};

struct Backlog {
    FlowContext flow; /* the sorter finds its budget and its file in these two */
    Processor processor;
    TypeIdList types;
    RowSorter *sorter;
    BacklogSize size;

    const Batch *sorted; /* the sorter's last */
    size_t taken_count;  /* of those */
};

Backlog *backlog_create(Runtime *runtime, Arena *arena, MemorySettings memory)
{
    Backlog *backlog = NEW(arena, Backlog);
    *backlog =
        (Backlog){.flow = {.runtime = runtime, .arena = arena},
                  .processor = {.scope.flow = &backlog->flow, .batch_rows = ENTRIES_PER_WRITE}};
    memory.limit = UINT64_MAX; /* MEMORY-22: the entries will take more in the store */
    flow_open_memory(&backlog->flow, memory);
    APPEND(arena, &backlog->types, TYPE_BYTEA);
    APPEND(arena, &backlog->types, TYPE_BYTEA);
    SortOptions options = {backlog->types, .needed = ALL_ROWS, .what = "index"};
    APPEND(arena, &options.ordering, {.column = KEY_COLUMN});
    backlog->sorter = row_sorter_create(&backlog->processor, arena, options);
    return backlog;
}

Error *backlog_add(Backlog *backlog, Arena *arena, KeyValueList entries)
{
    if (entries.count == 0)
        return NULL;
    TRY(fiber_check_interruption(backlog->flow.runtime, arena));
    Batch *batch = batch_create(arena, backlog->types, entries.count);
    for (size_t i = 0; i < entries.count; i++) {
        batch->columns[KEY_COLUMN].strings[i] = entries.items[i].key;
        batch->columns[VALUE_COLUMN].strings[i] = entries.items[i].value;
        backlog->size.bytes += entries.items[i].key.size + entries.items[i].value.size;
    }
    backlog->size.count += entries.count;
    return error_copy(arena, row_sorter_add(backlog->sorter, batch));
}

void backlog_cancel(void *backlog, const Error *reason)
{
    FlowContext *flow = &((Backlog *)backlog)->flow;
    flow->cancellation = error_copy(flow->arena, reason);
}

static Error *sort_more(Backlog *backlog, Arena *arena)
{
    TRY(fiber_check_interruption(backlog->flow.runtime, arena));
    backlog->taken_count = 0;
    return error_copy(arena, row_sorter_next(backlog->sorter, &backlog->sorted));
}

Error *backlog_take(Backlog *backlog, Arena *arena, size_t max_count, KeyValueList *entries)
{
    *entries = (KeyValueList){0};
    size_t count = MIN(max_count, backlog->size.count);
    for (size_t bytes = 0; entries->count < count && bytes < MOST_TAKEN_BYTES;) {
        while (!backlog->sorted || backlog->taken_count == backlog->sorted->row_count)
            TRY(sort_more(backlog, arena));
        Bytes key = backlog->sorted->columns[KEY_COLUMN].strings[backlog->taken_count];
        Bytes value = backlog->sorted->columns[VALUE_COLUMN].strings[backlog->taken_count];
        Bytes both = bytes_join(arena, key, value);
        APPEND(arena, entries, {{both.data, key.size}, {both.data + key.size, value.size}});
        bytes += both.size;
        backlog->taken_count++;
        backlog->size.count--;
        backlog->size.bytes -= both.size;
    }
    return NULL;
}

BacklogSize backlog_size(const Backlog *backlog)
{
    return backlog->size;
}

Error *backlog_drain(Backlog *backlog, Arena *arena, EntryWriter *write, void *context)
{
    Arena *scratch = arena_create_child(arena);
    for (KeyValueList entries; backlog->size.count > 0; arena_reset(scratch)) {
        TRY(backlog_take(backlog, scratch, ENTRIES_PER_WRITE, &entries));
        TRY(write(context, scratch, entries));
    }
    arena_destroy(scratch);
    return NULL;
}
