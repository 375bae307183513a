#include "harness/script/model_replay.h"

#include <inttypes.h>
#include <string.h>

#include "base/sort.h"
#include "harness/script/model_check.h"

enum {
    MOST_OVERTAKERS_SHOWN = 3,
};

const Error unforeseeable_error = {.sqlstate = SQLSTATE_SERIALIZATION_FAILURE, .message = ""};

/* A transaction at its place in the serial order. */
typedef struct Turn {
    const LoggedTransaction *transaction;
    uint64_t snapshot; /* 0 if it took none */
    uint64_t timestamp;
    bool is_commit;      /* which comes before those that read at its timestamp */
    size_t commits_seen; /* at its place, with its own */
    size_t commits_in_snapshot;
} Turn;

typedef LIST(Turn) TurnList;

typedef struct Stand {
    Model *model;
    Runtime *runtime;
    Arena *arena;
    const ClientLog *log;
    LIST(const Episode *) builds; /* that may have built a unique index */
    Replay replay;
    bool reads_at_snapshots;             /* even for commits, as under snapshot isolation */
    LIST(const ModelVersion *) versions; /* after each number of commits */

    /* The first that the model does not permit. */
    const Turn *turn;
    const LoggedCall *call;
    Ruling ruling;
} Stand;

bool sql_may_build_unique_index(const char *sql)
{
    return sql_starts_with_any(sql, "CREATE ALTER") &&
           (strcasestr(sql, "UNIQUE") || strcasestr(sql, "PRIMARY"));
}

static int compare_turns(const void *left, const void *right, void *context)
{
    (void)context;
    const Turn *first = left;
    const Turn *second = right;
    if (first->timestamp != second->timestamp)
        return THREE_WAY(first->timestamp, second->timestamp);
    if (first->is_commit != second->is_commit)
        return THREE_WAY(second->is_commit, first->is_commit);
    return THREE_WAY(first->transaction->episode.started, second->transaction->episode.started);
}

/* HISTORY-20. One that has read nothing stays just after its client's last. */
static TurnList order_turns(Arena *arena, const ClientLog *log)
{
    TurnList turns = {0};
    uint64_t *latest = NEW_ARRAY(arena, uint64_t, log->users.count);
    EACH(transaction, log->transactions) {
        Turn turn = {transaction, .is_commit = transaction->commit_timestamp != 0};
        EACH(call, transaction->calls)
            turn.snapshot = call->result.snapshot ? call->result.snapshot : turn.snapshot;
        turn.timestamp = turn.is_commit ? transaction->commit_timestamp : turn.snapshot;
        if (turn.timestamp == 0)
            turn.timestamp = latest[transaction->client];
        latest[transaction->client] = turn.timestamp;
        APPEND(arena, &turns, turn);
    }
    SORT(arena, turns, compare_turns, NULL);
    size_t commits = 0;
    EACH(turn, turns) {
        turn->commits_seen = commits += turn->is_commit;
        const Turn *seen = turn;
        while (turn->is_commit && seen > turns.items && seen->timestamp > turn->snapshot)
            seen--;
        turn->commits_in_snapshot = seen->timestamp > turn->snapshot ? 0 : seen->commits_seen;
    }
    return turns;
}

static const char *place_text(Arena *arena, const Turn *turn)
{
    return arena_format(arena, "%s at timestamp %" PRIu64, turn->is_commit ? "committed" : "read",
                        turn->timestamp);
}

/* HISTORY-21: from the last place to the first, with the earliest end among the later ones. */
static const Anomaly *check_real_time(Arena *arena, TurnList turns)
{
    const Turn *witness = NULL;
    for (size_t end = turns.count, start = end; end > 0; end = start) {
        while (start > 0 &&
               turns.items[start - 1].commits_seen == turns.items[end - 1].commits_seen)
            start--;
        const Turn *later = witness;
        for (const Turn *turn = &turns.items[start]; turn < &turns.items[end]; turn++) {
            const Episode *episode = &turn->transaction->episode;
            if (!turn->snapshot)
                continue;
            if (later && later->transaction->episode.ended < episode->started) {
                Anomaly *anomaly = anomaly_new(
                    arena, "stale read", "Line %zu %s, and ended before line %zu began, which %s.",
                    later->transaction->episode.line, place_text(arena, later), episode->line,
                    place_text(arena, turn));
                return anomaly;
            }
            if (episode->ending != ENDED_UNKNOWN &&
                (!witness || episode->ended < witness->transaction->episode.ended))
                witness = turn;
        }
    }
    return NULL;
}

static void list_builds(Stand *stand)
{
    EACH(transaction, stand->log->transactions) {
        if (transaction->calls.count > 0 &&
            sql_may_build_unique_index(transaction->calls.items[0].sql))
            APPEND(stand->arena, &stand->builds, &transaction->episode);
    }
}

static bool has_met_unique_build(const Stand *stand, const Episode *episode)
{
    EACH(build, stand->builds) {
        if ((*build)->started < episode->ended && episode->started < (*build)->ended)
            return true;
    }
    return false;
}

/* HISTORY-22 */
static Report report_of(const Stand *stand, const LoggedTransaction *transaction,
                        const LoggedCall *call)
{
    Report report = {call->error, &call->result, .status = call->status};
    const Episode *episode = &transaction->episode;
    if (error_is(call->error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN) &&
        episode->answer != ENDED_UNKNOWN) {
        report.error = episode->answer == ENDED_COMMITTED ? NULL : &unforeseeable_error;
        report.was_in_doubt = true;
    }
    if (error_is(call->error, SQLSTATE_UNIQUE_VIOLATION) && has_met_unique_build(stand, episode))
        report.error = &unforeseeable_error;
    return report;
}

/* False if the model does not permit one of its statements. */
static bool take_turn(Stand *stand, ModelSession *session, const Turn *turn)
{
    EACH(call, turn->transaction->calls) {
        Arena *scratch = arena_create_child(stand->arena);
        Report report = report_of(stand, turn->transaction, call);
        if (stand->reads_at_snapshots && turn->is_commit && call->result.snapshot)
            model_read_from(
                session,
                stand->versions.items[MIN(turn->commits_in_snapshot, stand->versions.count - 1)]);
        Ruling ruling = model_judge(session, stand->runtime, scratch, call->sql, report);
        ruling = ruling_on_refusal(scratch, ruling, call->sql, report.error,
                                   stand->log->may_limit_memory);
        ruling_count(&stand->replay.rulings, ruling);
        stand->replay.checked_work +=
            ruling.kind != RULING_UNDECIDED && !sql_is_transaction_control(call->sql);
        if (ruling.kind == RULING_WRONG) {
            stand->turn = turn;
            stand->call = call;
            stand->ruling = ruling;
            return false;
        }
        arena_destroy(scratch);
    }
    model_follow_status(session, TRANSACTION_IDLE);
    return true;
}

static bool take_turns(Stand *stand, TurnList turns)
{
    list_builds(stand);
    TextList users = stand->log->users;
    ModelSession **sessions = NEW_ARRAY(stand->arena, ModelSession *, users.count);
    for (size_t i = 0; i < users.count; i++)
        sessions[i] = model_open_session(stand->model, users.items[i], NULL);
    APPEND(stand->arena, &stand->versions, model_version(stand->model));
    EACH(turn, turns) {
        if (!take_turn(stand, sessions[turn->transaction->client], turn))
            return false;
        if (turn->is_commit)
            APPEND(stand->arena, &stand->versions, model_version(stand->model));
    }
    return true;
}

/* The commit that went wrong may be an earlier one, which wrote other rows but as many. */
static bool is_right_at_snapshots(const Stand *failed, TurnList turns)
{
    Stand stand = {failed->model, failed->runtime, failed->arena, failed->log,
                   .reads_at_snapshots = true};
    turns.count = (size_t)(failed->turn - turns.items) + 1;
    model_rewind(stand.model, failed->versions.items[0]);
    return take_turns(&stand, turns) || (stand.turn == failed->turn && stand.call > failed->call);
}

static void list_overtakers(Buffer *out, TurnList turns, const Turn *overtaken)
{
    size_t count = 0;
    buffer_append_text(out, "\nBetween this one's snapshot and its commit came");
    EACH(turn, turns) {
        if (turn < overtaken && turn->is_commit && turn->timestamp > overtaken->snapshot &&
            count++ < MOST_OVERTAKERS_SHOWN)
            buffer_format(out, "%s line %zu", count > 1 ? "," : "",
                          turn->transaction->episode.line);
    }
    if (count > MOST_OVERTAKERS_SHOWN)
        buffer_format(out, " and %zu more", count - MOST_OVERTAKERS_SHOWN);
    buffer_append_byte(out, '.');
}

/* HISTORY-23 */
static const Anomaly *explain(const Stand *stand, TurnList turns)
{
    Arena *arena = stand->arena;
    const Turn *turn = stand->turn;
    const LoggedCall *call = stand->call;
    const Episode *episode = &turn->transaction->episode;
    Buffer text = {.arena = arena};
    buffer_format(&text, "Line %zu: %s\nIts transaction, from line %zu, %s.", call->line, call->sql,
                  episode->line, place_text(arena, turn));
    bool was_overtaken = is_right_at_snapshots(stand, turns);
    if (was_overtaken)
        buffer_append_text(&text, "\nThe outcome is right only if writers read at their snapshots, "
                                  "and missed later commits.");
    if (was_overtaken && turn->commits_seen > turn->commits_in_snapshot + 1 && turn->is_commit)
        list_overtakers(&text, turns, turn);
    Anomaly *anomaly = anomaly_new(
        arena, was_overtaken ? "not serializable" : "the model does not permit a client's outcome",
        "%s\n%s", buffer_text(&text), stand->ruling.explanation);
    Symptom symptom = symptom_of_ruling(stand->ruling, call->sql, call->error, &call->result);
    anomaly->symptom = was_overtaken ? NOT_SERIALIZABLE : arena_copy_text(arena, symptom.name);
    anomaly->sql = call->sql;
    return anomaly;
}

Replay model_replay(Model *model, Runtime *runtime, Arena *arena, const ClientLog *log)
{
    Stand stand = {model, runtime, arena, .log = log};
    TurnList turns = order_turns(arena, log);
    stand.replay.anomaly = check_real_time(arena, turns);
    model_set_contended(model, true);
    if (!stand.replay.anomaly && !take_turns(&stand, turns))
        stand.replay.anomaly = explain(&stand, turns);
    model_set_contended(model, false);
    if (stand.replay.anomaly)
        model_set_adrift(model);
    return stand.replay;
}
