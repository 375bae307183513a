#include "server/session/online_build.h"

#include "kv/txn/timing.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/knob.h"
#include "server/session/definition.h"
#include "server/session/phases.h"

enum {
    MOST_ENTRIES_PER_STEP = 32 << 10, /* writers may have to wait for one */
};

struct OnlineBuild {
    Arena *arena;
    IndexBuild build;
    bool is_published;
    bool is_filled;
    bool is_adopted; /* by the statement's last attempt */
};

/* One transaction of a build. */
typedef struct BuildStep {
    OnlineBuild *online;
    Work *work;
    bool is_locked;
    const Statement *statement;
    const Transaction *reader; /* which has gathered the entries */
    KeyValueList entries;
    bool has_lost_indexes;
} BuildStep;

static Error *attempt_step(Execution *execution, void *context)
{
    const BuildStep *step = context;
    execution->is_unrepeatable = !step->is_locked;
    return step->work(execution, context);
}

/* LOCK-1. Every step can be repeated, even after a commit whose outcome is unknown. */
static Error *run_step(const Execution *outer, BuildStep *step)
{
    LockHolder *locks = outer->session->locks;
    fault_delay(outer->services->runtime, "catalog/slow-build");
    step->is_locked = false;
    Error *error = execution_transact(outer, attempt_step, step);
    if (!error_is(error, SQLSTATE_SERIALIZATION_FAILURE))
        return error;
    step->is_locked = true;
    locks_acquire(locks, (ObjectIdList){&step->online->build.table, .count = 1});
    error = execution_transact(outer, attempt_step, step);
    locks_release(locks, false);
    return error;
}

static Error *apply(const Execution *execution, CatalogChange change)
{
    return definition_apply(execution, (CatalogChangeList){&change, .count = 1});
}

Error *online_build_sweep(const Execution *execution, CatalogChange sweep)
{
    if (!sweep.after)
        return NULL;
    EVENT(execution->services->runtime, "index-discarded", TEXT_FIELD("table", sweep.before->name));
    TRY(apply(execution, sweep));
    transaction_next_statement(execution->transaction);
    return NULL;
}

/* Gives no change if the statement no longer builds an index on the same table. */
static Error *bind_wanted(const Execution *execution, const BuildStep *step,
                          const CatalogChange **wanted)
{
    BoundStatement bound;
    TRY(execution_bind(execution, step->statement, &bound));
    const CatalogChange *change = bound.changes.items;
    bool suits = bound.changes.count == 1 && change_suits_build(change) &&
                 change->before->id == step->online->build.table;
    *wanted = suits ? change : NULL;
    return NULL;
}

static Error *publish(Execution *execution, void *context)
{
    const BuildStep *step = context;
    const IndexBuild *build = &step->online->build;
    const CatalogChange *wanted = NULL;
    TRY(bind_wanted(execution, step, &wanted));
    if (!wanted || build_has_indexes(build, wanted->before))
        return NULL;
    CatalogChange sweep =
        builds_sweeping_change(execution->services->builds, execution->arena, wanted->before);
    TRY(online_build_sweep(execution, sweep));
    if (sweep.after)
        TRY(bind_wanted(execution, step, &wanted));
    ASSERT(wanted);
    return apply(execution, build_publishing_change(execution->arena, build, wanted));
}

/* If the indexes are gone, the statement's own transaction does the work. */
static Error *fill(Execution *execution, void *context)
{
    BuildStep *step = context;
    const IndexBuild *build = &step->online->build;
    const Object *table = NULL;
    TRY(lookup_id(execution_lookup(execution), build->table, &table));
    step->has_lost_indexes = !build_has_indexes(build, table);
    if (step->has_lost_indexes)
        return NULL;
    return build_fill(execution->transaction, execution->arena, table, step->reader, step->entries);
}

static Error *discard(Execution *execution, void *context)
{
    const BuildStep *step = context;
    const Object *table = NULL;
    TRY(lookup_id(execution_lookup(execution), step->online->build.table, &table));
    if (!build_has_indexes(&step->online->build, table))
        return NULL;
    return online_build_sweep(
        execution, builds_sweeping_change(execution->services->builds, execution->arena, table));
}

static Error *gather(const Execution *execution, const IndexBuild *build, Transaction *reader,
                     Backlog *backlog)
{
    const Object *table = NULL;
    execution->result->snapshot = transaction_snapshot(reader);
    transaction_will_only_read(reader);
    transaction_set_purpose(reader, PURPOSE_BACKFILL);
    TRY(lookup_id(session_lookup(execution->session, reader, execution->arena), build->table,
                  &table));
    if (!build_has_indexes(build, table))
        return NULL;
    return build_gather(build, reader, execution->arena, table, backlog);
}

/* BUILD-2. Steps start small and double, so that a few rows take several and many rows take few. */
static Error *gather_and_fill(const Execution *execution, OnlineBuild *online, Transaction *reader)
{
    Runtime *runtime = execution->services->runtime;
    Backlog *backlog =
        backlog_create(runtime, execution->arena, execution->session->block.settings.memory);
    TRY(gather(execution, &online->build, reader, backlog));

    BuildStep step = {online, fill, .reader = reader};
    Execution outer = *execution;
    outer.arena = arena_create_child(execution->arena);
    for (size_t count = knob_value(runtime, KNOB_BATCH_ROWS); !online->is_filled;
         count = MIN(2 * count, MOST_ENTRIES_PER_STEP)) {
        arena_reset(outer.arena);
        fiber_listen_for_interruption(runtime, backlog_cancel, backlog);
        Error *error = backlog_take(backlog, outer.arena, count, &step.entries);
        fiber_listen_for_interruption(runtime, NULL, NULL);
        TRY(error);
        TRY(run_step(&outer, &step));
        online->is_filled = step.has_lost_indexes || backlog_size(backlog).count == 0;
        EVENT(runtime, "index-backfilled", NUMBER_FIELD("table", online->build.table),
              NUMBER_FIELD("done", online->is_filled));
    }
    return NULL;
}

/* BUILD-9, BUILD-10: the reader stays open, which keeps what writers leave from being collected. */
static Error *fill_all(const Execution *execution, OnlineBuild *online)
{
    Transaction *reader = NULL;
    TRY(transaction_begin(execution->services->kv, execution->arena, &reader));
    Execution inner = *execution;
    inner.arena = execution_open_files(execution);
    Error *error = gather_and_fill(&inner, online, reader);
    transaction_roll_back(reader);
    return execution_close_files(execution, inner.arena, error);
}

bool online_build_is_due(const Execution *execution, CatalogChangeList changes)
{
    const OnlineBuild *online = execution->session->build;
    return execution->is_alone && changes.count == 1 && change_suits_build(changes.items) &&
           !(online && online->is_filled);
}

Error *online_build_run(const Execution *execution, const Statement *statement, ObjectId table)
{
    Session *session = execution->session;
    if (!session->build) {
        Arena *arena = arena_create_child(session->arena);
        session->build = NEW(arena, OnlineBuild);
        *session->build = (OnlineBuild){arena, .build = {.table = table}};
        build_begin(session->services->builds, &session->build->build);
    }
    OnlineBuild *online = session->build;
    if (!online->is_published) {
        TRY(run_step(execution, &(BuildStep){online, publish, .statement = statement}));
        online->is_published = true;
        EVENT(session->services->runtime, "index-write-only", NUMBER_FIELD("table", table));
    }
    return fill_all(execution, online);
}

void online_build_adopt(const Execution *execution, CatalogChangeList changes)
{
    OnlineBuild *online = execution->session->build;
    if (online && online->is_filled)
        online->is_adopted =
            changes.count == 1 && build_adopt(execution->arena, &online->build, changes.items);
}

/* BUILD-5. After a fault it does not try, and leaves the indexes to the table's next writer. */
void online_build_end(Session *session, const Error *error)
{
    OnlineBuild *online = session->build;
    if (!online)
        return;
    session->build = NULL;
    build_end(&online->build);
    bool met_fault = error_is(error, SQLSTATE_SERIALIZATION_FAILURE) ||
                     error_is(error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN);
    if (error ? !met_fault : !online->is_adopted) {
        Execution outer = execution_create(session, online->arena, &(StatementResult){0});
        (void)run_step(&outer, &(BuildStep){online, .work = discard});
    }
    arena_destroy(online->arena);
}
