#include "harness/conform/remote_clients.h"

#include <poll.h>
#include <string.h>

#include "harness/conform/interrupt.h"
#include "harness/conform/remote_answer.h"
#include "harness/script/client_plans.h"
#include "harness/script/clock.h"

#define DEADLOCK_DETECTED "40P01" /* which only other engines raise */

typedef struct Speaker {
    const ClientPlan *plan;
    RemoteSession *session;
    size_t transaction;
    size_t statement; /* of that transaction */
    size_t passed;    /* the statements of earlier transactions */
    bool is_awaiting;
    bool is_giving_up; /* its transaction is logged, and has yet to be rolled back */
    bool has_written;
    LoggedTransaction logged;
} Speaker;

typedef struct Scene {
    Arena *arena;
    Venue *venue;
    LIST(Speaker) speakers;
    ClientLog *log;
    uint64_t began_ms;
    uint64_t last_news_ms;
    RemoteRound round;
} Scene;

static bool is_done(const Speaker *speaker)
{
    return speaker->transaction == speaker->plan->transactions.count;
}

static const PlannedStatement *statement_of(const Speaker *speaker)
{
    return &speaker->plan->transactions.items[speaker->transaction].items[speaker->statement];
}

/* PIN-6, PIN-8 */
static bool may_speak(const Scene *scene, const Speaker *speaker)
{
    if (is_done(speaker) || speaker->is_awaiting)
        return false;
    Timing timing = statement_of(speaker)->timing;
    EACH(other, scene->speakers) {
        if (!is_done(other) && statement_of(other)->timing.turn < timing.turn &&
            !remote_session_is_blocked(other->session))
            return false;
    }
    return clock_real_milliseconds() - scene->began_ms >= (uint64_t)(timing.delay / MILLISECONDS);
}

static void speak(Scene *scene, Speaker *speaker)
{
    const PlannedStatement *statement = statement_of(speaker);
    size_t client = (size_t)(speaker - scene->speakers.items);
    if (speaker->statement == 0) {
        speaker->logged = (LoggedTransaction){.episode.line = statement->line, .client = client};
        speaker->has_written = false;
    }
    if (statement->role == ROLE_WORK)
        APPEND(scene->arena, &speaker->logged.exchanges, {statement->line, .sql = statement->sql});
    APPEND(scene->arena, &scene->round.order, {client, speaker->passed + speaker->statement});
    remote_session_start(speaker->session, statement->sql);
    speaker->is_awaiting = true;
}

static void turn_to_next_transaction(Speaker *speaker)
{
    speaker->passed += speaker->plan->transactions.items[speaker->transaction++].count;
    speaker->statement = 0;
    speaker->is_giving_up = false;
}

/* ENGINE-12: all overlap, and what an aborted one has read is no evidence. */
static void end_transaction(Scene *scene, Speaker *speaker, Ending ending, uint64_t *count)
{
    LoggedTransaction *logged = &speaker->logged;
    logged->episode = (Episode){logged->episode.line, .started = 1, .ended = 1, .ending = ending};
    EACH(exchange, logged->exchanges)
        exchange->has_result &= ending != ENDED_ABORTED;
    APPEND(scene->arena, &scene->log->transactions, *logged);
    ++*count;

    speaker->is_awaiting = speaker->is_giving_up =
        remote_session_is_in_transaction(speaker->session);
    if (speaker->is_giving_up)
        remote_session_start(speaker->session, "ROLLBACK");
    else
        turn_to_next_transaction(speaker);
}

static void hear_success(Scene *scene, Speaker *speaker, const StatementResult *result)
{
    ClientCounts *counts = &scene->round.outcome.clients;
    const PlannedStatement *statement = statement_of(speaker);
    if (statement->role == ROLE_WORK) {
        LAST(speaker->logged.exchanges).has_result = true;
        LAST(speaker->logged.exchanges).result = *result;
        speaker->has_written |= result->rows_written > 0;
        counts->statements++;
    }
    if (strcmp(result->command, "ROLLBACK") == 0 ||
        (statement->needs_row && result_row_count(result) == 0)) {
        end_transaction(scene, speaker, ENDED_ABORTED, &counts->rollbacks);
    } else if (statement == &LAST(speaker->plan->transactions.items[speaker->transaction])) {
        counts->writes += speaker->has_written;
        end_transaction(scene, speaker, ENDED_COMMITTED, &counts->commits);
    } else {
        speaker->statement++;
    }
}

/* ENGINE-13: of two that have found a key free, the second may be told that it is taken. */
static bool is_conflict(const Error *error, const char *sql)
{
    return error_is(error, SQLSTATE_SERIALIZATION_FAILURE) || error_is(error, DEADLOCK_DETECTED) ||
           (error_is(error, SQLSTATE_UNIQUE_VIOLATION) && strcasestr(sql, "NOT EXISTS"));
}

static void hear(Scene *scene, Speaker *speaker)
{
    Outcome *outcome = &scene->round.outcome;
    RemoteAnswer answer = remote_answer_read(scene->arena, scene->venue, speaker->session);
    speaker->is_awaiting = false;
    scene->last_news_ms = clock_real_milliseconds();
    if (answer.incident) {
        scene->round.incident = answer.incident;
        outcome->error = answer.error;
    } else if (speaker->is_giving_up) {
        turn_to_next_transaction(speaker);
    } else if (answer.flaw) {
        outcome->anomaly = anomaly_new(scene->arena, "unreadable value", "%s", answer.flaw);
    } else if (!answer.error) {
        hear_success(scene, speaker, &answer.result);
    } else if (is_conflict(answer.error, statement_of(speaker)->sql)) {
        end_transaction(scene, speaker, ENDED_ABORTED, &outcome->clients.aborts);
    } else if (error_is(answer.error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN)) {
        end_transaction(scene, speaker, ENDED_UNKNOWN, &outcome->clients.unknown);
    } else {
        Anomaly *anomaly =
            anomaly_new(scene->arena, "a client got an error", "Line %zu: error %s: %s",
                        statement_of(speaker)->line, answer.error->sqlstate, answer.error->message);
        anomaly->error = answer.error;
        outcome->anomaly = anomaly;
    }
}

static bool has_failed(const Scene *scene)
{
    return scene->round.outcome.error || scene->round.outcome.anomaly;
}

/* False once all are done. */
static bool take_turns(Scene *scene)
{
    bool is_any_awaiting = false;
    bool is_any_left = false;
    EACH(speaker, scene->speakers) {
        if (may_speak(scene, speaker))
            speak(scene, speaker);
        is_any_awaiting |= speaker->is_awaiting;
        is_any_left |= !is_done(speaker);
    }
    if (!is_any_awaiting && is_any_left) { /* for a time to come */
        poll(NULL, 0, 1);
        scene->last_news_ms = clock_real_milliseconds();
    }
    EACH(speaker, scene->speakers) {
        remote_session_poll(speaker->session);
        if (speaker->is_awaiting && !remote_session_is_busy(speaker->session) && !has_failed(scene))
            hear(scene, speaker);
    }
    return is_any_left;
}

static void run_clients(Scene *scene, const CheckPlan *plan)
{
    EACH(client, plan->clients)
        APPEND(scene->arena, &scene->speakers,
               {*client, .session = remote_session_create(scene->arena, scene->venue,
                                                          (*client)->user, NULL)});
    const Target *target = scene->venue->target;
    scene->began_ms = scene->last_news_ms = clock_real_milliseconds();
    while (!has_failed(scene) && take_turns(scene)) {
        if (interrupt_is_pending() || clock_real_milliseconds() - scene->last_news_ms >
                                          target->timeout_seconds * UINT64_C(1000)) {
            scene->round.outcome.error = target_silence_error(scene->arena, target);
            scene->round.incident = TARGET_HUNG;
        }
    }
    EACH(speaker, scene->speakers)
        remote_session_close(speaker->session);
}

static void take_census(Scene *scene, RemoteSession *reader, const char *sql,
                        StatementResult *census)
{
    RemoteAnswer answer = remote_answer_ask(scene->arena, scene->venue, reader, sql);
    *census = answer.result;
    scene->round.incident = answer.incident;
    scene->round.outcome.error = answer.error;
    if (!answer.error && (answer.flaw || !census->rows))
        scene->round.outcome.anomaly = anomaly_new(scene->arena, "unreadable value", "%s: %s", sql,
                                                   answer.flaw ? answer.flaw : "no result");
}

RemoteRound remote_round_play(Arena *arena, Venue *venue, RemoteSession *reader,
                              const Record *check, Isolation isolation)
{
    static const Promise promises[] = {[ISOLATION_SERIALIZABLE] = PROMISE_SERIAL_ORDER,
                                       [ISOLATION_REPEATABLE_READ] = PROMISE_SNAPSHOTS,
                                       [ISOLATION_READ_COMMITTED] = PROMISE_COMMITTED_READS};
    const CheckPlan *plan = check->details;
    Scene scene = {arena, venue, .log = NEW(arena, ClientLog)};
    *scene.log = (ClientLog){check->line, .promise = promises[isolation]};
    take_census(&scene, reader, plan->workload->census, &scene.log->opening);
    run_clients(&scene, plan);
    if (!has_failed(&scene))
        take_census(&scene, reader, plan->workload->census, &scene.log->closing);
    if (!has_failed(&scene))
        scene.round.outcome.anomaly = plan->workload->judge(arena, scene.log);
    scene.round.outcome.log = scene.log;
    return scene.round;
}
