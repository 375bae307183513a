#include "harness/script/check_record.h"

#include "base/random.h"
#include "harness/script/actor.h"
#include "harness/script/retry.h"
#include "harness/script/words.h"

#define PATIENCE (5 * 60 * SECONDS)

/* TXN-13 promises 300 rounds, and a fast clock shortens those. */
#define SHORTEST_MEMORY (4 * 60 * SECONDS)

typedef LIST(Actor *) ActorList;

/* The clients as they run. */
typedef struct Cast {
    Play *play;
    ActorList actors;
    bool has_stopped_faults;
} Cast;

Error *client_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)driver;
    (void)arena;
    (void)record;
    (void)outcome;
    return NULL;
}

static void stop_faults(Cast *cast)
{
    if (!cast->has_stopped_faults)
        cluster_suspend_faults(cast->play->driver->cluster);
    cast->has_stopped_faults = true;
}

/* PIN-6: when it may speak at the earliest, as things stand. */
static Nanoseconds cue_time(const Cast *cast, const Actor *actor)
{
    Nanoseconds time = actor_wake_time(actor);
    EACH(other, cast->actors) {
        if (actor_is_done(*other) || actor_turn(*other) >= actor_turn(actor))
            continue;
        if (!actor_awaits_outcome(*other))
            return NO_DEADLINE;
        time = MAX(time, actor_wake_time(*other) + BLOCKED_AFTER);
    }
    return time;
}

/* Every end that has happened is logged before any new start, so real time orders all it can. */
static void take_turns(Cast *cast)
{
    Nanoseconds now = simulator_now(cast->play->driver->simulator);
    EACH(actor, cast->actors)
        actor_listen(*actor);
    EACH(actor, cast->actors) {
        if (!actor_is_done(*actor) && now - actor_due_time(*actor) >= PATIENCE) /* CLIENT-6 */
            stop_faults(cast);
        if (!actor_is_done(*actor) && now >= cue_time(cast, *actor))
            actor_speak(*actor, now - actor_due_time(*actor) >= 2 * PATIENCE);
    }
}

/* Runs the cluster until some client has something to do. */
static Error *await_turn(const Cast *cast, Arena *scratch, bool *are_all_done)
{
    Simulator *simulator = cast->play->driver->simulator;
    LIST(Client *) awaited = {0};
    Nanoseconds deadline = NO_DEADLINE;
    EACH(actor, cast->actors) {
        if (actor_awaits_outcome(*actor))
            APPEND(scratch, &awaited, actor_client(*actor));
        else if (!actor_is_done(*actor))
            deadline = MIN(deadline, cue_time(cast, *actor));
        if (actor_awaits_outcome(*actor) && !cast->has_stopped_faults)
            deadline = MIN(deadline, actor_due_time(*actor) + PATIENCE);
    }
    *are_all_done = awaited.count == 0 && deadline == NO_DEADLINE;
    if (*are_all_done)
        return NULL;

    Arena *arena = cast->play->arena;
    Nanoseconds patience = deadline == NO_DEADLINE ? deadline : deadline - simulator_now(simulator);
    return awaited.count > 0 ? clients_await_any(awaited.items, awaited.count, arena, patience)
                             : simulator_run_for(simulator, arena, patience);
}

static Error *run_clients(Cast *cast, const CheckPlan *plan)
{
    Arena *arena = cast->play->arena;
    Driver *driver = cast->play->driver;
    EACH(client, plan->clients) {
        APPEND(arena, &cast->actors, actor_create(cast->play, *client));
        APPEND(driver->arena, &driver->concurrent, actor_client(LAST(cast->actors)));
    }

    Arena *scratch = arena_create_child(arena);
    for (bool are_all_done = false; !are_all_done; arena_reset(scratch)) {
        take_turns(cast);
        TRY(await_turn(cast, scratch, &are_all_done));
    }
    EACH(actor, cast->actors)
        client_close(actor_client(*actor));
    return NULL;
}

static Error *while_doing(Arena *arena, const char *what, const Error *error)
{
    return error ? error_new(arena, error->sqlstate, "while %s: %s", what, error->message) : NULL;
}

static Error *take_census(Play *play, const Workload *workload, StatementResult *census)
{
    if (!workload->census)
        return NULL;
    Chore chore = {client_task_execute, workload->census,
                   .label = random_mix(play->label, play->tick)};
    Outcome outcome = retry_chore(play->driver->cluster, play->arena, chore);
    *census = outcome.result;
    return while_doing(play->arena, arena_format(play->arena, "running %s", workload->census),
                       outcome.error);
}

/* CLIENT-20: its writes may have been undone all the same, but only by luck. */
static const Anomaly *refused_commit(Arena *arena, const Episode *episode)
{
    Anomaly *anomaly =
        anomaly_new(arena, "refused commit",
                    "Line %zu was told that it had failed, but its record says that it committed.",
                    episode->line);
    anomaly->symptom = "commit-misreported";
    return anomaly;
}

static Error *settle_doubts(Play *play)
{
    EACH(doubt, play->doubts) {
        LoggedTransaction *transaction = &play->log.transactions.items[doubt->transaction];
        Episode *episode = &transaction->episode;
        Nanoseconds age = simulator_now(play->driver->simulator) - doubt->began;
        Error *error = retry_ask_outcome(play->driver->cluster, play->arena, doubt->label,
                                         doubt->commit, &transaction->commit_timestamp);
        if (error_is(error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN) && age >= SHORTEST_MEMORY)
            continue;
        TRY(while_doing(play->arena,
                        arena_format(play->arena, "asking how line %zu ended", episode->line),
                        error));
        episode->answer = transaction->commit_timestamp ? ENDED_COMMITTED : ENDED_ABORTED;
        if (transaction->commit_timestamp && episode->ending == ENDED_ABORTED && !play->anomaly)
            play->anomaly = refused_commit(play->arena, episode);
    }
    return NULL;
}

static bool may_build_index(const CheckPlan *plan)
{
    EACH(client, plan->clients)
        EACH(transaction, (*client)->transactions)
            EACH(statement, *transaction)
                if (sql_starts_with_any(statement->sql, "CREATE ALTER"))
                    return true;
    return false;
}

/* CLIENT-7: asking comes first, since it keeps a commit from landing after the census. */
static Error *gather_history(Cast *cast, const CheckPlan *plan)
{
    Play *play = cast->play;
    TRY(take_census(play, plan->workload, &play->log.opening));
    Error *error = run_clients(cast, plan);
    play->driver->concurrent.count = 0;
    if (error || play->anomaly)
        return error;
    stop_faults(cast);
    TRY(settle_doubts(play));
    if (may_build_index(plan)) /* CLIENT-21 */
        TRY(audit_indexes(play->driver->cluster, play->arena, play->label));
    return take_census(play, plan->workload, &play->log.closing);
}

Error *check_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    const CheckPlan *plan = record->details;
    TRY(driver_scatter(driver, arena, record));
    Runtime *first_up =
        simulator_runtime(driver->simulator, cluster_gateway_from(driver->cluster, 1, 0));
    EVENT(first_up, "check-started", NUMBER_FIELD("clients", plan->clients.count));

    Play play = {driver, arena, record->label, .expects_any_error = !plan->workload->judge,
                 .log.line = record->line};
    play.log.may_limit_memory = driver->may_limit_memory;
    play.began = simulator_now(driver->simulator);
    Cast cast = {.play = &play};
    Error *error = gather_history(&cast, plan);
    if (cast.has_stopped_faults)
        cluster_resume_faults(driver->cluster);
    scatterer_note_schema_change(driver->scatterer);

    outcome->clients = play.counts;
    outcome->anomaly = play.anomaly;
    outcome->log = arena_copy(arena, &play.log, sizeof play.log);
    if (!error && !play.anomaly && plan->workload->judge)
        outcome->anomaly = plan->workload->judge(arena, &play.log);
    return error;
}
