/*
 * The index entries that one statement moves to other keys. A new key may be one that a row yet to
 * come still holds, so new entries wait for the end. Many wait in a backlog, with the old keys.
 */
#pragma once

#include "dist/exec/table_write.h"

typedef struct Moves Moves;

typedef struct NewEntry {
    KeyValue entry;
    uint32_t position; /* of its index, among the table_written_indexes */
    bool may_conflict;
} NewEntry;

typedef LIST(NewEntry) NewEntryList;

/* It lives in `arena`, which is of the node's heap, and keeps there what it holds back. */
Moves *moves_start(WriteContext context, Runtime *runtime, Arena *arena, MemorySettings memory,
                   const TableDescriptor *table);

/* Copies what it holds back. After any failure, roll back. */
Error *moves_add(Moves *moves, Arena *arena, BytesList old_keys, NewEntryList new_entries);

/* Of several new entries whose keys are taken, the 23505 is about the first that was added. */
Error *moves_finish(Moves *moves, Arena *arena);
