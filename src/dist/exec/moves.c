#include "dist/exec/moves.h"

#include "dist/exec/backlog.h"
#include "dist/exec/first_fault.h"

/* A byte after each key that waits. It sorts the removal of a key before any new entry there. */
typedef enum Role {
    ROLE_OLD,
    ROLE_MAY_CONFLICT, /* only such an entry has an origin */
    ROLE_CANNOT_CONFLICT,
} Role;

struct Moves {
    WriteContext context;
    Runtime *runtime;
    Arena *arena;
    MemorySettings memory;
    const TableDescriptor *table;

    uint64_t new_count;
    uint64_t new_bytes;
    KeyValueList first; /* the new entries of the first call, which is mostly the only one */
    Backlog *backlog;   /* NULL until the second */
    FirstFault fault;   /* whose labels count the new entries */
};

Moves *moves_start(WriteContext context, Runtime *runtime, Arena *arena, MemorySettings memory,
                   const TableDescriptor *table)
{
    Moves *moves = NEW(arena, Moves);
    *moves = (Moves){context, runtime, arena, memory, table, .fault.duplicate_key.arena = arena};
    return moves;
}

static Bytes with_role(Arena *arena, Bytes key, Role role)
{
    return bytes_join(arena, key, (Bytes){&(uint8_t){(uint8_t)role}, 1});
}

/* Counts the entry, and gives a copy in the form in which it waits. */
static KeyValue admit(Moves *moves, Arena *arena, const NewEntry *new)
{
    KeyValue entry = new->entry;
    moves->new_count++;
    moves->new_bytes += entry.key.size + entry.value.size;
    if (!new->may_conflict)
        return (KeyValue){with_role(arena, entry.key, ROLE_CANNOT_CONFLICT),
                          bytes_copy(arena, entry.value)};
    Origin origin = {moves->new_count, new->position};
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

/* An EntryWriter. */
static Error *write_waiting(void *context, Arena *scratch, KeyValueList entries)
{
    Moves *moves = context;
    Transaction *transaction = moves->context.transaction;
    BytesList old_keys = {0};
    EntriesToWrite new = {0};
    EACH(entry, entries) {
        Bytes key = {entry->key.data, entry->key.size - 1};
        Role role = key.data[key.size];
        if (role == ROLE_OLD)
            APPEND(scratch, &old_keys, key);
        else if (role == ROLE_MAY_CONFLICT)
            APPEND(scratch, &new.checked,
                   {key, {entry->value.data, entry->value.size - sizeof(Origin)}});
        else
            APPEND(scratch, &new.unchecked, {key, entry->value});
    }
    if (old_keys.count > 0)
        TRY(transaction_delete(transaction, scratch, old_keys));
    return write_noting_duplicates(transaction, scratch, new, &moves->fault);
}

/* WRITE-4 */
Error *moves_finish(Moves *moves, Arena *arena)
{
    TRY(moves->backlog ? backlog_drain(moves->backlog, arena, write_waiting, moves)
                       : write_waiting(moves, arena, moves->first));
    return first_fault_duplicate_error(&moves->fault, arena, moves->context.evaluation,
                                       moves->table);
}
