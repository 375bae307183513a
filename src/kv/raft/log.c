#include "kv/raft/log.h"

#include <string.h>

enum {
    FEWEST_SLOTS = 16,
    ENTRY_OVERHEAD_BYTES = 32, /* so that small entries fill a window too */
};

/* The members' ids and then the data follow in the same allocation. */
struct RaftRecord {
    RaftEntry entry;
    uint64_t offset;
    RaftRecord *next_discarded;
};

static void *place(uint8_t **free_space, const void *source, size_t size)
{
    void *copy = *free_space;
    *free_space += size;
    return size > 0 ? memcpy(copy, source, size) : copy;
}

static RaftRecord *record_create(Heap *heap, const RaftEntry *entry)
{
    const RaftMembers *members = entry->members;
    size_t size = sizeof(RaftRecord) + entry->data.len;
    if (members)
        size += sizeof *members + (members->n_voters + members->n_learners) * sizeof(RaftId);

    RaftRecord *record = heap_allocate(heap, size);
    *record = (RaftRecord){.entry = RAFT_ENTRY__INIT};
    RaftEntry *copy = &record->entry;
    copy->index = entry->index;
    copy->term = entry->term;

    uint8_t *free_space = (uint8_t *)(record + 1);
    if (members) {
        copy->members = place(&free_space, &(RaftMembers)RAFT_MEMBERS__INIT, sizeof *members);
        copy->members->n_voters = members->n_voters;
        copy->members->n_learners = members->n_learners;
        copy->members->voters =
            place(&free_space, members->voters, members->n_voters * sizeof(RaftId));
        copy->members->learners =
            place(&free_space, members->learners, members->n_learners * sizeof(RaftId));
    }
    copy->data.len = entry->data.len;
    copy->data.data = place(&free_space, entry->data.data, entry->data.len);
    return record;
}

RaftEntry *raft_entry_copy(Heap *heap, const RaftEntry *entry)
{
    return &record_create(heap, entry)->entry;
}

static size_t entry_count(const RaftLog *log)
{
    return log->last - log->base.index;
}

static RaftRecord *record_at(const RaftLog *log, uint64_t index)
{
    ASSERT(index > log->base.index && index <= log->last);
    return log->slots[log->first_slot + (index - log->base.index - 1)];
}

/* Leaves as many free slots as there are entries, so that moving them takes constant mean time. */
static void resize_slots(RaftLog *log)
{
    size_t count = entry_count(log);
    log->slot_count = MAX(FEWEST_SLOTS, 2 * count);
    RaftRecord **slots = heap_allocate(log->heap, log->slot_count * sizeof *slots);
    if (count > 0)
        memcpy(slots, log->slots + log->first_slot, count * sizeof *slots);
    heap_free(log->heap, log->slots);
    log->slots = slots;
    log->first_slot = 0;
}

void raft_log_destroy(RaftLog *log)
{
    raft_log_truncate(log, log->base.index);
    raft_log_free_discarded(log);
    heap_free(log->heap, log->slots);
}

RaftEntry *raft_log_entry(const RaftLog *log, uint64_t index)
{
    return &record_at(log, index)->entry;
}

RaftPosition raft_log_position(const RaftLog *log, uint64_t index)
{
    if (index == log->base.index)
        return log->base;
    return (RaftPosition){index, record_at(log, index)->entry.term};
}

uint64_t raft_log_offset(const RaftLog *log, uint64_t index)
{
    return index == log->base.index ? log->base_offset : record_at(log, index)->offset;
}

RaftEntryList raft_log_slice(const RaftLog *log, Arena *arena, uint64_t index, uint64_t last)
{
    RaftEntryList slice = {.count = last - index};
    if (slice.count > 0)
        slice.items = arena_allocate_uninitialized(arena, slice.count * sizeof *slice.items);
    for (size_t i = 0; i < slice.count; i++)
        slice.items[i] = raft_log_entry(log, index + 1 + i);
    return slice;
}

bool raft_log_holds(const RaftLog *log, RaftPosition position)
{
    return position.index >= log->base.index && position.index <= log->last &&
           raft_log_position(log, position.index).term == position.term;
}

RaftPosition raft_log_last_within(const RaftLog *log, RaftPosition limit)
{
    uint64_t low = log->base.index;
    uint64_t high = MIN(limit.index, log->last);
    while (low < high) {
        uint64_t middle = high - (high - low) / 2;
        if (raft_log_entry(log, middle)->term <= limit.term)
            low = middle;
        else
            high = middle - 1;
    }
    return raft_log_position(log, low);
}

void raft_log_append(RaftLog *log, const RaftEntry *entry)
{
    ASSERT(entry->index == log->last + 1);
    ASSERT(entry->term >= raft_log_position(log, log->last).term);
    if (log->first_slot + entry_count(log) == log->slot_count)
        resize_slots(log);

    RaftRecord *record = record_create(log->heap, entry);
    record->offset = raft_log_offset(log, log->last) + ENTRY_OVERHEAD_BYTES + entry->data.len;
    log->slots[log->first_slot + entry_count(log)] = record;
    log->last++;
}

void raft_log_truncate(RaftLog *log, uint64_t last)
{
    for (; log->last > last; log->last--) {
        RaftRecord *record = record_at(log, log->last);
        record->next_discarded = log->discarded;
        log->discarded = record;
    }
    /* RAFT-12: a write that is under way says nothing of the entries that take these places. */
    log->taken = MIN(log->taken, last);
    log->durable = MIN(log->durable, last);
}

void raft_log_restart(RaftLog *log, RaftPosition base)
{
    raft_log_truncate(log, log->base.index);
    log->base = base;
    log->last = base.index;
    log->taken = base.index;
}

void raft_log_free_discarded(RaftLog *log)
{
    while (log->discarded) {
        RaftRecord *record = log->discarded;
        log->discarded = record->next_discarded;
        heap_free(log->heap, record);
    }
}

void raft_log_compact(RaftLog *log, uint64_t index)
{
    while (log->base.index < index) {
        RaftRecord *record = record_at(log, log->base.index + 1);
        log->base = (RaftPosition){record->entry.index, record->entry.term};
        log->base_offset = record->offset;
        log->first_slot++;
        heap_free(log->heap, record);
    }
    if (log->slot_count > MAX(FEWEST_SLOTS, 4 * entry_count(log)))
        resize_slots(log);
}
