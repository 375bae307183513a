/* A member's log in memory: the entries after a base, and how many of them the owner has stored. */
#pragma once

#include "kv/raft/raft.h"

typedef struct RaftRecord RaftRecord;

typedef struct RaftLog {
    Heap *heap;
    RaftPosition base;
    uint64_t base_offset;
    uint64_t last;    /* the index of the last entry, or of the base */
    uint64_t taken;   /* entries up to here have been handed to the owner to store */
    uint64_t durable; /* and up to here, it has done so */

    RaftRecord **slots;
    size_t first_slot;
    size_t slot_count;
    RaftRecord *discarded; /* kept while unfinished work may point at them */
} RaftLog;

/* A deep copy in one allocation, to be given to heap_free. */
RaftEntry *raft_entry_copy(Heap *heap, const RaftEntry *entry);

void raft_log_destroy(RaftLog *log);

/* `index` is after the base. */
RaftEntry *raft_log_entry(const RaftLog *log, uint64_t index);

/* In these three, `index` is the base's or an entry's. Offsets differ by the bytes in between. */
RaftPosition raft_log_position(const RaftLog *log, uint64_t index);
uint64_t raft_log_offset(const RaftLog *log, uint64_t index);
RaftEntryList raft_log_slice(const RaftLog *log, Arena *arena, uint64_t index, uint64_t last);

/* Whether the position is the base or that of an entry. */
bool raft_log_holds(const RaftLog *log, RaftPosition position);

/* The last position whose index and term are both at most the limit's; else the base. */
RaftPosition raft_log_last_within(const RaftLog *log, RaftPosition limit);

/* Copies the entry, which must be the next. */
void raft_log_append(RaftLog *log, const RaftEntry *entry);

/* These two discard entries: those after `last`, and all. */
void raft_log_truncate(RaftLog *log, uint64_t last);
void raft_log_restart(RaftLog *log, RaftPosition base);
void raft_log_free_discarded(RaftLog *log);

/* Frees the entries up to `index`. */
void raft_log_compact(RaftLog *log, uint64_t index);
