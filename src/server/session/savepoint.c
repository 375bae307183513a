#include "server/session/savepoint.h"

#include <string.h>

#include "server/session/block.h"
#include "server/session/deferral.h"
#include "server/session/portal_set.h"

enum {
    MOST_SAVEPOINTS = 100000
};

/* It outlasts its end until it is settled, since a retry may bring it back. */
struct Savepoint {
    Arena *arena;
    const char *name;
    size_t depth; /* which is also its number in the transaction */
    Savepoint *outer;
    Savepoint *older; /* of those that are not yet freed */
    bool is_settled;

    Characteristics characteristics;
    const Settings *settings; /* these two may be borrowed from the outer one */
    const Settings *settings_after_commit;
    const Deferrals *deferrals;
    const FreshTable *fresh_tables;
    LockMark locks;
    uint64_t portal_moment;
};

static size_t open_count(const Block *block)
{
    return block->savepoint ? block->savepoint->depth + 1 : 0;
}

void savepoints_hand_over(const Session *session)
{
    for (size_t i = 0; i < open_count(&session->block); i++)
        transaction_add_savepoint(session->transaction);
}

Characteristics savepoint_characteristics(const Savepoint *savepoint)
{
    return savepoint->characteristics;
}

const FreshTable *savepoint_fresh_tables(const Savepoint *savepoint)
{
    return savepoint ? savepoint->fresh_tables : NULL;
}

void savepoints_settle(Session *session)
{
    Savepoint *open = session->block.savepoint;
    Savepoint **link = &session->savepoints;
    /* Those that were open at the last call are listed as they nest, and need no visit. */
    while (*link && !(*link == open && open->is_settled)) {
        Savepoint *savepoint = *link;
        if (savepoint == open) {
            savepoint->is_settled = true;
            open = savepoint->outer;
            link = &savepoint->older;
        } else {
            *link = savepoint->older;
            arena_destroy(savepoint->arena);
        }
    }
}

/* Settings are large, and seldom change between savepoints. */
static const Settings *keep_settings(Arena *arena, const Settings *settings, const Settings *kept)
{
    Bytes bytes = {(const uint8_t *)settings, sizeof *settings};
    if (kept && bytes_equal(bytes, (Bytes){(const uint8_t *)kept, sizeof *kept}))
        return kept;
    return arena_copy(arena, settings, sizeof *settings);
}

static Savepoint *savepoint_create(Session *session, const char *name)
{
    const Block *block = &session->block;
    Savepoint *outer = block->savepoint;
    Arena *arena = arena_create_child(session->arena);
    Savepoint *savepoint = NEW(arena, Savepoint);
    *savepoint = (Savepoint){
        .arena = arena,
        .name = arena_copy_text(arena, name),
        .depth = open_count(block),
        .outer = outer,
        .older = session->savepoints,
        .characteristics = block->characteristics,
        .fresh_tables = block->fresh_tables,
        .locks = locks_mark(session->locks),
        .portal_moment = portals_moment(session),
    };
    savepoint->settings = keep_settings(arena, &block->settings, outer ? outer->settings : NULL);
    savepoint->settings_after_commit =
        keep_settings(arena, &block->settings_after_commit,
                      outer ? outer->settings_after_commit : savepoint->settings);
    savepoint->deferrals = deferrals_copy(arena, session->deferrals);
    return session->savepoints = savepoint;
}

/* SAVEPOINT-1 */
Error *savepoint_run(const Execution *execution, const Statement *statement)
{
    Session *session = execution->session;
    TRY(block_check_is_open(execution, "SAVEPOINT"));
    if (open_count(&session->block) == MOST_SAVEPOINTS)
        return error_new(execution->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a transaction may have at most %d open savepoints", MOST_SAVEPOINTS);
    session->block.savepoint = savepoint_create(session, statement->name);
    if (session->transaction)
        transaction_add_savepoint(session->transaction);
    return NULL;
}

/* SAVEPOINT-2 */
static Error *find(const Execution *execution, const char *name, Savepoint **found)
{
    for (*found = execution->session->block.savepoint; *found; *found = (*found)->outer) {
        if (strcmp((*found)->name, name) == 0)
            return NULL;
    }
    return error_new(execution->arena, SQLSTATE_INVALID_SAVEPOINT_SPECIFICATION,
                     "savepoint \"%s\" does not exist", name);
}

Error *savepoint_run_release(const Execution *execution, const Statement *statement)
{
    Session *session = execution->session;
    Savepoint *savepoint = NULL;
    TRY(block_check_is_open(execution, "RELEASE SAVEPOINT"));
    TRY(find(execution, statement->name, &savepoint));
    session->block.savepoint = savepoint->outer;
    session->block.characteristics = savepoint->characteristics;
    if (session->transaction)
        transaction_release_savepoints(session->transaction, savepoint->depth);
    return NULL;
}

/* SAVEPOINT-8: a cancellation would leave only some of the writes undone. */
static Error *revert_writes(const Execution *execution, const Savepoint *savepoint)
{
    Runtime *runtime = execution->services->runtime;
    Interruption *interruption = fiber_swap_interruption(runtime, NULL);
    Error *error =
        transaction_revert(execution->session->transaction, execution->arena, savepoint->depth);
    fiber_swap_interruption(runtime, interruption);
    return error;
}

/* SAVEPOINT-4, SAVEPOINT-5, SAVEPOINT-6 */
static void restore(Session *session, Savepoint *savepoint)
{
    Block *block = &session->block;
    ObjectId temporary_schema = block->settings.identity.temporary_schema;
    block->status = TRANSACTION_OPEN;
    block->savepoint = savepoint;
    block->characteristics = savepoint->characteristics;
    block->fresh_tables = savepoint->fresh_tables;
    block->settings = *savepoint->settings;
    block->settings_after_commit = *savepoint->settings_after_commit;
    block_set_temporary_schema(session, temporary_schema);
    session->deferrals = deferrals_copy(session->transaction_arena, savepoint->deferrals);
    locks_release_since(session->locks, savepoint->locks);
}

Error *savepoint_run_rollback(const Execution *execution, const Statement *statement)
{
    Session *session = execution->session;
    Savepoint *savepoint = NULL;
    TRY(block_check_is_open(execution, "ROLLBACK TO SAVEPOINT"));
    TRY(find(execution, statement->name, &savepoint));
    if (session->block.is_lost) /* SAVEPOINT-8 */
        return error_new(execution->arena, SQLSTATE_SERIALIZATION_FAILURE,
                         "the whole transaction has been rolled back, and must be run again");
    portals_close_since(session, savepoint->portal_moment); /* SAVEPOINT-9 */
    if (session->transaction)
        TRY(revert_writes(execution, savepoint));
    restore(session, savepoint);
    return NULL;
}
