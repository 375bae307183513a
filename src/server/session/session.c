#include "server/session/session.h"

#include "server/session/block.h"
#include "server/session/phases.h"
#include "server/session/session_calls.h"
#include "server/session/statement.h"

Session *session_open(const Services *services)
{
    return session_open_for(services, (SessionClient){.process = process_take(services->sessions)});
}

Session *session_open_for(const Services *services, SessionClient client)
{
    Arena *arena = arena_create(runtime_heap(services->runtime));
    Session *session = NEW(arena, Session);
    session->services = services; /* one by one, since a session is too large to clear twice */
    session->arena = arena;
    session->default_distribution = DISTRIBUTION_AUTO;
    session->transaction_arena = arena_create_child(arena);
    session->locks = lock_holder_create(services->locks, arena);
    session->prepared = prepared_set_create(arena);
    session->starting_values.arena = arena;
    session->cache = query_cache_create(arena);
    session->calls = session_calls_of(session);
    session->sequences = sequence_memory_create(arena);
    Identity first = identity_of(FIRST_SUPERUSER, FIRST_DATABASE);
    block_start_as(session, &first);
    activity_open(session, client);
    return session;
}

/* SESSION-12 */
void session_close(Session *session)
{
    block_roll_back(session);
    locks_release(session->locks, false);
    activity_close(session);
    arena_destroy(session->arena);
}

void session_cancel(Session *session)
{
    cancellation_request(&session->cancellation);
}

TransactionStatus session_status(const Session *session)
{
    return session->block.status;
}

void session_observe_commits(Session *session, CommitObserver *observer, void *context)
{
    session->observer = observer;
    session->observer_context = context;
}

const Settings *session_lasting_settings(const Session *session)
{
    return &session->block.settings_after_rollback;
}

void session_adopt_settings(Session *session, const Settings *settings)
{
    settings_copy(&session->block.settings_after_rollback, settings);
    block_roll_back(session);
}

void session_borrow_memories(Session *session, PreparedSet *prepared, SequenceMemory *sequences)
{
    session->prepared = prepared;
    session->sequences = sequences;
    session->borrows_memories = true;
}

void session_set_default_distribution(Session *session, DistributionMode mode)
{
    session->default_distribution = mode;
}

Error *session_execute(Session *session, Arena *arena, const char *sql, StatementResult *result)
{
    StatementList statements = {0};
    Error *error = execution_parse(session, arena, sql, &statements);
    if (error) {
        *result = (StatementResult){0};
        command_fail(session, error);
        return error;
    }
    return command_run_all(session, arena, statement_commands(arena, statements), result);
}
