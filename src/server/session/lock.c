#include "server/session/lock.h"

#include "server/session/block.h"
#include "sql/catalog/keys.h"
#include "sql/catalog/privileges.h"

/* LOCK-7 */
static const struct {
    bool is_writer; /* it waits for those that stop writers */
    bool stops_writers;
    bool stops_its_like;
} effects[] = {
    [LOCK_ROW_EXCLUSIVE] = {.is_writer = true},
    [LOCK_SHARE_UPDATE_EXCLUSIVE] = {.stops_its_like = true},
    [LOCK_SHARE] = {.stops_writers = true},
    [LOCK_SHARE_ROW_EXCLUSIVE] = {true, true, true},
    [LOCK_EXCLUSIVE] = {true, true, true},
    [LOCK_ACCESS_EXCLUSIVE] = {true, true, true},
};

/* LOCK-6: any one of these will do. */
static Privileges privileges_for(LockMode mode)
{
    if (mode == LOCK_ACCESS_SHARE)
        return PRIVILEGE_SELECT;
    Privileges changing = PRIVILEGE_UPDATE | PRIVILEGE_DELETE | PRIVILEGE_TRUNCATE;
    return mode == LOCK_ROW_EXCLUSIVE ? changing | PRIVILEGE_INSERT : changing;
}

static Error *find_table(Lookup *lookup, TableName name, LockMode mode, ObjectId *table)
{
    FoundRelation found = {0};
    TRY(require_relation(lookup, name, &found));
    if (found.kind == OBJECT_VIEW)
        return error_unsupported(lookup->arena, "LOCK of a view");
    if (found.kind != OBJECT_TABLE)
        return error_new(lookup->arena, SQLSTATE_WRONG_OBJECT_TYPE, "cannot lock relation \"%s\"",
                         name.name);
    *table = found.object->id;
    return check_any_privilege(lookup, found.object, privileges_for(mode));
}

static Error *find_tables(const Execution *execution, const Statement *statement,
                          ObjectIdList *tables)
{
    Lookup *lookup = execution_lookup(execution);
    *tables = (ObjectIdList){0};
    EACH(name, statement->tables) {
        APPEND(execution->arena, tables, NO_OBJECT);
        TRY(find_table(lookup, *name, statement->lock_mode, &LAST(*tables)));
    }
    return NULL;
}

static Error *settle_with_writers(const Execution *execution, LockMode mode, ObjectIdList tables)
{
    LockHolder *locks = execution->session->locks;
    EACH(table, tables) {
        if (effects[mode].is_writer)
            TRY(locks_admit_writer(locks, execution->arena, *table,
                                   transaction_has_written(execution->transaction),
                                   &(bool){false}));
    }
    if (effects[mode].stops_writers)
        locks_acquire(locks, tables);
    return fiber_check_interruption(execution->services->runtime, execution->arena);
}

/* Several may be granted a table's lock at once. Only one at a time can have an intent on a key. */
static Error *await_turn(const Execution *execution, ObjectIdList tables)
{
    BytesList keys = {0};
    EACH(table, tables)
        APPEND(execution->arena, &keys, key_for_id(execution->arena, KEY_SPACE_LOCKS, *table));
    return transaction_delete(execution->transaction, execution->arena, keys);
}

Error *lock_run(const Execution *execution, const Statement *statement)
{
    Execution own = *execution; /* whose transaction may be replaced */
    LockMode mode = statement->lock_mode;
    ObjectIdList tables;
    if (own.is_alone)
        return block_check_is_open(&own, "LOCK TABLE");
    TRY(find_tables(&own, statement, &tables));
    TRY(settle_with_writers(&own, mode, tables));
    if (own.took_snapshot && (effects[mode].is_writer || effects[mode].stops_writers)) {
        block_drop_snapshot(&own); /* LOCK-8 */
        TRY(block_enter(&own, false));
        TRY(find_tables(&own, statement, &tables));
    }
    bool may_write = !own.session->block.characteristics.is_read_only;
    return effects[mode].stops_its_like && may_write ? await_turn(&own, tables) : NULL;
}
