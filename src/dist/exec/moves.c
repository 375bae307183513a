#include "dist/exec/moves.h"

#include <string.h>

#include "dist/exec/backlog.h"
#include "kv/txn/insert.h"

/* A byte after each key that waits. It sorts the removal of a key before any new entry there. */
typedef enum Role {
    ROLE_OLD,
    ROLE_MAY_CONFLICT,
    ROLE_CANNOT_CONFLICT,
} Role;

/* It follows the value of a new entry that may conflict. */
typedef struct __attribute__((packed)) Origin {
    uint64_t number;   /* among the new entries, from 1 */
    uint32_t position; /* of the index, in `indexes` */
} Origin;

struct Moves {
    WriteContext context;
    Runtime *runtime;
    Arena *arena;
    MemorySettings memory;
    const TableDescriptor *table;
    LIST(const IndexDescriptor *) indexes; /* that origins name */

    uint64_t new_count;
    uint64_t new_bytes;
    KeyValueList first; /* the new entries of the first call, which is mostly the only one */
    Backlog *backlog;   /* NULL until the second */

    Origin duplicate; /* the first of those found so far; the number is 0 if there is none */
    Buffer duplicate_key;
};

Moves *moves_start(WriteContext context, Runtime *runtime, Arena *arena, MemorySettings memory,
                   const TableDescriptor *table)
{
    Moves *moves = NEW(arena, Moves);
    *moves = (Moves){context, runtime, arena, memory, table, .duplicate_key.arena = arena};
    return moves;
}

static Bytes with_role(Arena *arena, Bytes key, Role role)
{
    return bytes_join(arena, key, (Bytes){&(uint8_t){(uint8_t)role}, 1});
}

static uint32_t position_of(Moves *moves, const IndexDescriptor *index)
{
    uint32_t position = 0;
    while (position < moves->indexes.count && moves->indexes.items[position] != index)
        position++;
    if (position == moves->indexes.count)
        APPEND(moves->arena, &moves->indexes, index);
    return position;
}

/* Counts the entry, and gives a copy in the form in which it waits. */
static KeyValue admit(Moves *moves, Arena *arena, const NewEntry *new)
{
    KeyValue entry = new->entry;
    moves->new_count++;
    moves->new_bytes += entry.key.size + entry.value.size;
    if (!index_may_conflict(moves->table, new->index))
        return (KeyValue){with_role(arena, entry.key, ROLE_CANNOT_CONFLICT),
                          bytes_copy(arena, entry.value)};
    Origin origin = {moves->new_count, position_of(moves, new->index)};
    return (KeyValue){
        with_role(arena, entry.key, ROLE_MAY_CONFLICT),
        bytes_join(arena, entry.value, (Bytes){(const uint8_t *)&origin, sizeof origin})};
}

/* EXEC-94 */
Error *moves_add(Moves *moves, Arena *arena, BytesList old_keys, NewEntryList new_entries)
{
    Transaction *transaction = moves->context.transaction;
    if (old_keys.count + new_entries.count == 0)
        return NULL;
    if (moves->new_count == 0) {
        EACH(new, new_entries)
            APPEND(moves->arena, &moves->first, admit(moves, moves->arena, new));
        return old_keys.count > 0 ? transaction_delete(transaction, arena, old_keys) : NULL;
    }
    if (!moves->backlog) {
        moves->backlog = backlog_create(moves->runtime, moves->arena, moves->memory);
        TRY(backlog_add(moves->backlog, arena, moves->first));
    }
    KeyValueList waiting = {0};
    EACH(key, old_keys)
        APPEND(arena, &waiting, {with_role(arena, *key, ROLE_OLD), bytes_of_text("")});
    EACH(new, new_entries)
        APPEND(arena, &waiting, admit(moves, arena, new));
    TRY(transaction_check_room(transaction, arena, moves->new_count, moves->new_bytes));
    return backlog_add(moves->backlog, arena, waiting);
}

static void note_duplicate(Moves *moves, KeyValue entry)
{
    Origin origin;
    memcpy(&origin, entry.value.data + entry.value.size, sizeof origin);
    if (moves->duplicate.number > 0 && moves->duplicate.number < origin.number)
        return;
    moves->duplicate = origin;
    moves->duplicate_key.size = 0;
    buffer_append(&moves->duplicate_key, entry.key);
}

/* An EntryWriter. It only notes a duplicate: an earlier may yet be found. */
static Error *write_waiting(void *context, Arena *scratch, KeyValueList entries)
{
    Moves *moves = context;
    Transaction *transaction = moves->context.transaction;
    BytesList old_keys = {0};
    KeyValueList checked = {0};
    KeyValueList unchecked = {0};
    EACH(entry, entries) {
        Bytes key = {entry->key.data, entry->key.size - 1};
        Role role = key.data[key.size];
        if (role == ROLE_OLD)
            APPEND(scratch, &old_keys, key);
        else if (role == ROLE_MAY_CONFLICT)
            APPEND(scratch, &checked,
                   {key, {entry->value.data, entry->value.size - sizeof(Origin)}});
        else
            APPEND(scratch, &unchecked, {key, entry->value});
    }
    if (old_keys.count > 0)
        TRY(transaction_delete(transaction, scratch, old_keys));
    KeyValueList duplicates = {0};
    if (checked.count > 0)
        TRY(transaction_insert_new(transaction, scratch, checked, &duplicates));
    EACH(duplicate, duplicates)
        note_duplicate(moves, *duplicate);
    if (unchecked.count > 0 && moves->duplicate.number == 0)
        TRY(transaction_put(transaction, scratch, unchecked));
    return NULL;
}

/* WRITE-4 */
Error *moves_finish(Moves *moves, Arena *arena)
{
    TRY(moves->backlog ? backlog_drain(moves->backlog, arena, write_waiting, moves)
                       : write_waiting(moves, arena, moves->first));
    if (moves->duplicate.number == 0)
        return NULL;
    return duplicate_key_error(arena, moves->context.evaluation, moves->table,
                               moves->indexes.items[moves->duplicate.position],
                               buffer_bytes(&moves->duplicate_key));
}
