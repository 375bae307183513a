#include "server/session/command.h"

#include "runtime/bug.h"
#include "runtime/fault.h"
#include "runtime/progress.h"
#include "runtime/sharing.h"
#include "server/session/analyze.h"
#include "server/session/block.h"
#include "server/session/definition.h"
#include "server/session/delivery.h"
#include "server/session/disclosure.h"
#include "server/session/overseer.h"
#include "server/session/portal_set.h"
#include "server/session/retry.h"
#include "server/session/savepoint.h"
#include "server/session/set.h"

/* The last moment of this call at which no transaction was open. */
typedef struct Restart {
    Arena *arena; /* of all that has run since; NULL if there is no such moment */
    size_t position;
    const StatementResult *previous;
    size_t prepared_moment;
    uint64_t sequence_moment;
    uint64_t output_mark;
} Restart;

typedef struct Sequence {
    Session *session;
    Arena *arena;
    CommandList commands;
    bool commits;
    size_t position;
    size_t timed_count; /* of commands: one that is run again gets no more time */
    const StatementResult *previous;
    StatementResult *result;
    Restart restart;
    Block *restart_block; /* as it was then */
    Retry retry;
    uint64_t sequence_moment; /* of the session's SequenceMemory, when this attempt started */
    uint64_t output_mark;     /* of the recipient, likewise */
    BatchBuilder flushed;     /* rows that the client has had from failed attempts: only by a bug */
} Sequence;

static uint64_t mark_output(const Session *session)
{
    return session->recipient ? session->recipient->operations->mark(session->recipient) : 0;
}

static bool retract_output(const Session *session, uint64_t mark)
{
    return !session->recipient || session->recipient->operations->retract(session->recipient, mark);
}

static void mark_restart(Sequence *sequence)
{
    Session *session = sequence->session;
    block_copy(sequence->restart_block, &session->block);
    sequence->restart = (Restart){arena_create_child(sequence->arena),
                                  sequence->position,
                                  sequence->previous,
                                  prepared_set_now(session->prepared),
                                  sequence_memory_now(session->sequences),
                                  mark_output(session)};
}

static Arena *current_arena(const Sequence *sequence)
{
    return sequence->restart.arena ? sequence->restart.arena : sequence->arena;
}

static Execution start_attempt(Sequence *sequence)
{
    Session *session = sequence->session;
    StatementResult *result = sequence->result;
    Command *command = &sequence->commands.items[sequence->position];
    sequence->sequence_moment = sequence_memory_now(session->sequences);
    sequence->output_mark = mark_output(session);
    if (command->refine)
        command->refine(command, session);
    *result = (StatementResult){
        .command = command->tag,
        .conventions = session->block.settings.conventions,
        .previous = sequence->previous,
        .may_write = result->may_write || command->access == ACCESS_WRITE,
        .was_distributed = result->was_distributed,
        .retries = result->retries,
    };
    Execution execution =
        execution_create(session, arena_create_child(current_arena(sequence)), result);
    execution.delivery = NEW(execution.arena, Delivery);
    execution.delivery->recipient = session->recipient;
    execution.delivery->holds_rows = command->access == ACCESS_WRITE; /* PORTAL-3 */
    execution.is_alone = sequence->commands.count == 1 && sequence->commits &&
                         session->block.status == TRANSACTION_IDLE && !session->block.is_pipelined;
    execution.decides_statement = true;
    execution.plans_locally = retry_wants_local_plan(&sequence->retry);
    return execution;
}

Error *command_check_status(const Session *session, Arena *arena, Access access)
{
    if (session->block.status != TRANSACTION_FAILED || access == ACCESS_ENDING)
        return NULL;
    return error_new(arena, SQLSTATE_IN_FAILED_SQL_TRANSACTION,
                     "current transaction is aborted, commands ignored until end of "
                     "transaction block");
}

/* SESSION-1, SESSION-2 */
static Error *attempt(const Sequence *sequence, Execution *execution)
{
    const Command *command = &sequence->commands.items[sequence->position];
    const Block *block = &sequence->session->block;
    bool is_last = sequence->commits && command == &LAST(sequence->commands);
    TRY(command_check_status(sequence->session, execution->arena, command->access));
    if (command->access != ACCESS_ENDING)
        TRY(fiber_check_interruption(sequence->retry.runtime, execution->arena));
    if (command->access >= ACCESS_READ && sequence->session->is_ordinary)
        TRY(runtime_check_memory(sequence->retry.runtime, execution->arena));
    if (command->access >= ACCESS_READ)
        TRY(block_enter(execution, command->access == ACCESS_READ && is_last &&
                                       block->status == TRANSACTION_IDLE));
    if (command->access == ACCESS_WRITE)
        TRY(portals_take_snapshots(execution));
    sequence->session->has_given_order = false;
    Error *error = command->work(execution, command->context);
    execution->is_unrepeatable |= sequence->session->has_given_order;
    TRY(disclose_violation(execution, error));
    if (settings_hide_warnings(&block->settings))
        execution->result->warning = NULL;

    if (execution->transaction && sequence->restart.arena && !execution->is_unrepeatable &&
        sequence->retry.count == 0 && fault_fires(sequence->retry.runtime, "session/restart"))
        return error_new(execution->arena, SQLSTATE_SERIALIZATION_FAILURE, "injected restart");
    return is_last && block->status == TRANSACTION_IDLE ? block_commit(execution) : NULL;
}

/* As if a write's rows went to the client before its commit, which SESSION-13 rules out. */
static void flush_rows(Sequence *sequence)
{
    StatementResult *result = sequence->result;
    if (!result->rows || result->rows_written == 0)
        return;
    if (!sequence->flushed.arena) {
        TypeIdList types = {0};
        for (size_t i = 0; i < result->rows->column_count; i++)
            APPEND(sequence->arena, &types, result->rows->columns[i].type);
        sequence->flushed = batch_builder_create(sequence->arena, types);
    }
    if (result->rows->column_count == sequence->flushed.batch.column_count)
        batch_builder_append(&sequence->flushed, result->rows);
    result->rows = batch_copy(sequence->arena, &sequence->flushed.batch);
}

/* SESSION-13, SESSION-14, PORTAL-2: false if the failure is final. */
static bool prepare_retry(Sequence *sequence, const Execution *failed, const Error *error)
{
    Restart *restart = &sequence->restart;
    bool can_read_again = sequence->commands.items[sequence->position].access == ACCESS_READ &&
                          error_is_fault_of_node(error);
    if (failed->is_unrepeatable || failed->delivery->has_failed || failed->delivery->is_continued ||
        !(restart->arena || can_read_again) ||
        !retry_allows(&sequence->retry, error, sequence->result->was_distributed))
        return false;
    if (restart->arena && !retract_output(sequence->session, restart->output_mark))
        restart->arena = NULL; /* the client has seen some of this snapshot, which must stay */
    if (!restart->arena && !(can_read_again && sequence->session->transaction &&
                             retract_output(sequence->session, sequence->output_mark)))
        return false;

    if (restart->arena) {
        block_rewind(sequence->session, sequence->restart_block);
        prepared_set_rewind(sequence->session->prepared, restart->prepared_moment);
        sequence->position = restart->position;
        sequence->previous = restart->previous;
    }
    sequence_memory_rewind(sequence->session->sequences,
                           restart->arena ? restart->sequence_moment : sequence->sequence_moment);
    sequence->result->retries++;
    retry_back_off(&sequence->retry, error);
    arena_reset(restart->arena ? restart->arena : failed->arena);
    return true;
}

/* Lets a statement's trees and plans go before the rest of a long text runs. */
static const StatementResult *copy_result(Arena *arena, const StatementResult *result)
{
    StatementResult *copy = arena_copy(arena, result, sizeof *result);
    copy->rows = result->rows ? batch_copy(arena, result->rows) : NULL;
    copy->warning = error_copy(arena, result->warning);
    copy->column_names = LIST_COPY(arena, result->column_names);
    EACH(name, copy->column_names)
        *name = arena_copy_text(arena, *name);
    return copy;
}

static void prepare_next(Sequence *sequence)
{
    Session *session = sequence->session;
    if (sequence->position >= sequence->timed_count) {
        sequence->timed_count = sequence->position + 1;
        if (sequence->position < sequence->commands.count)
            activity_note_statement(session,
                                    sequence->commands.items[sequence->position].statement);
        cancellation_set_timeout(&session->cancellation, session->block.settings.statement_timeout);
    }
    if (!sequence->session->transaction)
        mark_restart(sequence);
    if (!sequence->session->transaction || !sequence->restart.arena)
        sequence->retry = retry_start(sequence->session->services->runtime);
}

void command_fail(Session *session, const Error *error)
{
    if (error_is(error, SQLSTATE_SERIALIZATION_FAILURE))
        block_lose(session);
    else
        block_fail(session);
    definition_end_statement(session, error);
}

/* SAVEPOINT-9: a cancelled plan does not wait to hear what its remote flows have read. */
static bool has_shown_unreported_rows(const Execution *failed, const Error *error)
{
    return failed->session->transaction && failed->result->was_distributed &&
           error_is(error, SQLSTATE_QUERY_CANCELED) && delivery_is_direct(failed->delivery) &&
           failed->delivery->row_count > 0;
}

static Error *fail(const Sequence *sequence, const Execution *failed, Error *error)
{
    if (!error_is(error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN))
        sequence->result->rows = NULL;
    if (!failed->delivery->has_failed)
        error = retry_give_up(sequence->arena, error);
    if (has_shown_unreported_rows(failed, error))
        sequence->session->portals.has_lost_reads = true;
    command_fail(sequence->session, error);
    return error;
}

static Error *conclude(Sequence *sequence, const Execution *execution)
{
    Session *session = sequence->session;
    const StatementResult *result = sequence->result;
    runtime_note_progress(session->services->runtime);
    definition_end_statement(session, NULL);
    if (result->written_table_id != 0)
        analyze_note_changes(session, result->written_table_id, result->rows_written);
    overseer_note_statement(session, result);
    Error *error = delivery_finish(execution);
    if (error)
        command_fail(session, error);
    if (error || ++sequence->position == sequence->commands.count)
        return error;
    if (!session->recipient)
        sequence->previous = copy_result(current_arena(sequence), result);
    arena_destroy(execution->arena);
    prepare_next(sequence);
    return NULL;
}

static Error *run_sequence(Session *session, Arena *arena, const Call *call,
                           StatementResult *result)
{
    Block restart_block; /* too large to clear for each call */
    Sequence sequence = {session,          arena,
                         call->commands,   call->commits,
                         .result = result, .restart_block = &restart_block};
    session->text_start = context_read_clock(session->services->runtime);
    if (session->block.status == TRANSACTION_IDLE && !session->block.is_pipelined)
        session->block.start = session->text_start;
    prepare_next(&sequence);
    while (sequence.position < call->commands.count) {
        Execution execution = start_attempt(&sequence);
        Error *error = attempt(&sequence, &execution);
        if (execution.is_alone && bug_is_on(session->services->runtime, "K17"))
            flush_rows(&sequence);
        if (!error)
            TRY(conclude(&sequence, &execution));
        else if (!prepare_retry(&sequence, &execution, error))
            return fail(&sequence, &execution, error);
    }
    return NULL;
}

Error *command_run_call(Session *session, Arena *arena, const Call *call, StatementResult *result)
{
    *result = (StatementResult){0};
    TRY(activity_start_call(session, arena));
    overseer_start_call(session);
    cancellation_arm(&session->cancellation, session->services->runtime);
    session->recipient = call->recipient;
    Error *error = run_sequence(session, arena, call, result);
    session->recipient = NULL;
    result->was_cancelled = session->cancellation.interruption.reason != NULL;
    cancellation_disarm(&session->cancellation);
    if (!error && call->commits && session->block.status == TRANSACTION_IDLE)
        analyze_stale_tables(session, arena);
    savepoints_settle(session);
    if (!session->borrows_memories) {
        prepared_set_settle(session->prepared);
        sequence_memory_settle(session->sequences);
    }
    query_cache_drop_draft(session->cache);
    return activity_end_call(session, arena, error);
}

Error *command_run_all(Session *session, Arena *arena, CommandList commands,
                       StatementResult *result)
{
    return command_run_call(session, arena, &(Call){commands, .commits = true}, result);
}

Error *command_run_one(Session *session, Arena *arena, Command command, StatementResult *result)
{
    return command_run_all(session, arena, (CommandList){.items = &command, .count = 1}, result);
}
