#include "server/session/online_build.h"

#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/knob.h"
#include "server/catalog/schema_change.h"
#include "server/session/overseer.h"
#include "server/session/phases.h"

enum {
    MOST_ROWS_PER_STEP = 512 << 10, /* so that many of its entries fall into each block */
    MOST_ROWS_UNDER_LOCK = 4096,
};

struct OnlineBuild {
    Arena *arena;
    IndexBuild build;
    bool is_published;
    bool is_filled;
    bool is_adopted; /* by the statement's last attempt */
    Buffer filled_to;
};

/* One transaction of a build. */
typedef struct BuildStep {
    OnlineBuild *online;
    Work *work;
    bool is_locked;
    const Statement *statement;
    size_t max_rows;
    Bytes next; /* as build_fill leaves it */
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
    step->max_rows = MIN(step->max_rows, MOST_ROWS_UNDER_LOCK);
    locks_acquire(locks, (ObjectIdList){&step->online->build.table, .count = 1});
    error = execution_transact(outer, attempt_step, step);
    locks_release(locks, false);
    return error;
}

static Error *apply(const Execution *execution, CatalogChange change)
{
    CatalogChangeList changes = {&change, .count = 1};
    overseer_note_changes(execution->services, changes);
    return schema_apply(execution->services->catalog, execution->transaction,
                        &execution->evaluation, execution->arena, changes);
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
    const OnlineBuild *online = step->online;
    const Object *table = NULL;
    step->next = (Bytes){0};
    TRY(lookup_id(execution_lookup(execution), online->build.table, &table));
    if (!build_has_indexes(&online->build, table))
        return NULL;
    step->next = buffer_bytes(&online->filled_to);
    transaction_set_purpose(execution->transaction, PURPOSE_BACKFILL);
    return build_fill(&online->build, execution->transaction, execution->arena, table,
                      step->max_rows, &step->next);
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

/* Steps start small and double, so that a few rows take several and many rows take few. */
static Error *fill_all(const Execution *execution, OnlineBuild *online)
{
    Runtime *runtime = execution->services->runtime;
    BuildStep step = {online, fill, .max_rows = knob_value(runtime, KNOB_BATCH_ROWS)};
    Execution outer = *execution;
    outer.arena = arena_create_child(execution->arena);
    for (; !online->is_filled; arena_reset(outer.arena)) {
        TRY(run_step(&outer, &step));
        online->is_filled = !step.next.data;
        online->filled_to.size = 0;
        buffer_append(&online->filled_to, step.next);
        step.max_rows = MIN(2 * step.max_rows, MOST_ROWS_PER_STEP);
        EVENT(runtime, "index-backfilled", NUMBER_FIELD("table", online->build.table),
              NUMBER_FIELD("done", online->is_filled));
    }
    return NULL;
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
        *session->build = (OnlineBuild){arena, {.table = table}, .filled_to = {.arena = arena}};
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
