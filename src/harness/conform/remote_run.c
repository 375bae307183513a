#include "harness/conform/remote_run.h"

#include <string.h>
#include <time.h>

#include "harness/conform/interrupt.h"
#include "harness/conform/remote_session.h"
#include "harness/conform/remote_wire.h"
#include "harness/script/clock.h"
#include "harness/script/copy_record.h"
#include "harness/script/judge_rows.h"
#include "harness/script/session_directives.h"
#include "harness/script/words.h"

struct RemoteRun {
    Arena *arena;
    Venue *venue;
    RunRules rules;
    LIST(RemoteSession *) sessions; /* the unnamed one comes first */
    Map named;                      /* of RemoteSession */
    LIST(RemoteWire *) wires;
    Map labels;
    bool has_stalled;
};

/* `record` is a copy, whose expectation may be cut down to what any implementation must meet. */
typedef Outcome RemotePerformer(RemoteRun *run, Arena *arena, Record *record);

static RemoteSession *session_of(const RemoteRun *run, const Record *record)
{
    const NamedSession *named = record->session;
    return named ? map_get(&run->named, bytes_of_text(named->name)) : run->sessions.items[0];
}

static bool is_any_running(const RemoteRun *run)
{
    EACH(session, run->sessions) {
        if (remote_session_is_busy(*session) && !remote_session_is_blocked(*session))
            return true;
    }
    return false;
}

static uint64_t deadline_from_now(const RemoteRun *run)
{
    return clock_real_milliseconds() + run->venue->target->timeout_seconds * UINT64_C(1000);
}

/* CONFORM-10 */
static Error *poll_sessions(RemoteRun *run, Arena *arena, uint64_t deadline_ms)
{
    run->has_stalled |= clock_real_milliseconds() > deadline_ms || interrupt_is_pending();
    if (run->has_stalled)
        return target_silence_error(arena, run->venue->target);
    EACH(session, run->sessions)
        remote_session_poll(*session);
    return NULL;
}

/* Until the statement of `awaited` ends, or without one until all that are left are blocked. */
static Error *wait_for(RemoteRun *run, Arena *arena, const RemoteSession *awaited)
{
    uint64_t deadline_ms = deadline_from_now(run);
    while (awaited ? remote_session_is_busy(awaited) : is_any_running(run))
        TRY(poll_sessions(run, arena, deadline_ms));
    return NULL;
}

static Outcome await_outcome(RemoteRun *run, Arena *arena, const Record *record)
{
    const RemoteSession *session = session_of(run, record);
    Error *error = wait_for(run, arena, session);
    if (error)
        return (Outcome){.error = error};
    return remote_session_outcome(session, arena, record->expectation.types);
}

static Outcome perform_sql(RemoteRun *run, Arena *arena, Record *record)
{
    if (!record->is_awaited)
        remote_session_start(session_of(run, record), record->sql);
    return await_outcome(run, arena, record);
}

static Outcome perform_load(RemoteRun *run, Arena *arena, Record *record)
{
    remote_session_start_load(session_of(run, record), record->subject, record->load_path,
                              record->load_habits);
    return await_outcome(run, arena, record);
}

static Outcome perform_copy(RemoteRun *run, Arena *arena, Record *record)
{
    remote_session_start_copy(session_of(run, record), record->sql, copy_record_input(record));
    Outcome outcome = await_outcome(run, arena, record);
    outcome.output = copy_record_output(arena, outcome.output, &outcome);
    return outcome;
}

static Outcome perform_session(RemoteRun *run, Arena *arena, Record *record)
{
    (void)arena;
    const NamedSession *named = record->session;
    APPEND(run->arena, &run->sessions,
           remote_session_create(run->arena, run->venue, named->user, named->database));
    map_put(&run->named, bytes_of_text(named->name), LAST(run->sessions));
    return (Outcome){0};
}

static Outcome perform_start(RemoteRun *run, Arena *arena, Record *record)
{
    (void)arena;
    remote_session_start(session_of(run, record), record->sql);
    return (Outcome){0};
}

static Outcome perform_waiting(RemoteRun *run, Arena *arena, Record *record)
{
    const RemoteSession *session = session_of(run, record);
    if (remote_session_is_busy(session))
        return (Outcome){0};
    const Error *error = remote_session_outcome(session, arena, NULL).error;
    return (Outcome){.error = session_not_waiting(arena, record->session, error)};
}

/* CONFORM-7: the rows and the error count, and the lines about the cache do not. */
static Outcome perform_cache(RemoteRun *run, Arena *arena, Record *record)
{
    BytesList *lines = &record->expectation.lines;
    while (lines->count > 0 && (bytes_are_text(lines->items[0], "hit") ||
                                bytes_start_with(lines->items[0], bytes_of_text("miss: "))))
        *lines = (BytesList){.items = lines->items + 1, .count = lines->count - 1};

    Outcome outcome = perform_sql(run, arena, record);
    Buffer output = {.arena = arena};
    if (!outcome.error && outcome.result.rows)
        join_parts(&output, rows_for_reading(arena, &record->expectation, &outcome.result), "\n");
    outcome.output = buffer_bytes(&output);
    return outcome;
}

/* CONFORM-7: the SQL may write. Of the output, only an error at its end counts. */
static Outcome perform_flow(RemoteRun *run, Arena *arena, Record *record)
{
    BytesList *lines = &record->expectation.lines;
    bool fails = lines->count > 0 && bytes_start_with(LAST(*lines), bytes_of_text("error "));
    *lines = fails ? (BytesList){.items = &LAST(*lines), .count = 1} : (BytesList){0};
    return perform_sql(run, arena, record);
}

static RemoteWire *wire_of(RemoteRun *run, const Record *record)
{
    const NamedConnection *connection = ((const WireExchange *)record->details)->connection;
    if (connection->number == run->wires.count)
        APPEND(run->arena, &run->wires,
               remote_wire_open(run->arena, run->venue, connection,
                                run->venue->target->timeout_seconds));
    return run->wires.items[connection->number];
}

static Outcome perform_wire(RemoteRun *run, Arena *arena, Record *record)
{
    return remote_wire_exchange(wire_of(run, record), arena, record);
}

/* The sessions of an `interleave` are the run's last. */
typedef struct Cast {
    RemoteRun *run;
    RemoteSession **sessions;
    size_t count;
} Cast;

static void start_player(void *context, size_t player, const char *sql)
{
    remote_session_start(((Cast *)context)->sessions[player], sql);
}

static bool is_player_busy(void *context, size_t player)
{
    return remote_session_is_busy(((Cast *)context)->sessions[player]);
}

static size_t count_busy(Cast *cast)
{
    size_t count = 0;
    for (size_t player = 0; player < cast->count; player++)
        count += is_player_busy(cast, player);
    return count;
}

static Error *let_players_run(void *context, Arena *arena, bool until_one_ends)
{
    Cast *cast = context;
    uint64_t deadline_ms = deadline_from_now(cast->run);
    for (size_t count = count_busy(cast); until_one_ends && count_busy(cast) == count;)
        TRY(poll_sessions(cast->run, arena, deadline_ms));
    return wait_for(cast->run, arena, NULL);
}

static Outcome outcome_of_player(void *context, Arena *arena, size_t player)
{
    return remote_session_outcome(((Cast *)context)->sessions[player], arena, NULL);
}

static Outcome perform_interleave(RemoteRun *run, Arena *arena, Record *record)
{
    Cast cast = {run, .count = interleaving_player_count(record)};
    for (size_t player = 0; player < cast.count; player++)
        APPEND(run->arena, &run->sessions,
               remote_session_create(run->arena, run->venue, NULL, NULL));
    cast.sessions = run->sessions.items + run->sessions.count - cast.count;
    Players players = {&cast, start_player, is_player_busy, let_players_run, outcome_of_player};
    return interleaving_play(arena, record, &players, run->rules.isolation);
}

/* Every other type of record is about Orrery itself. */
static const struct {
    const char *name;
    RemotePerformer *perform;
} performers[] = {
    {"statement", perform_sql},
    {"query", perform_sql},
    {"load", perform_load},
    {"session", perform_session},
    {"start", perform_start},
    {"waiting", perform_waiting},
    {"cache", perform_cache},
    {"flow", perform_flow},
    {"copy", perform_copy},
    {"wire", perform_wire},
    {"interleave", perform_interleave},
};

static RemotePerformer *performer_of(const Record *record)
{
    for (size_t i = 0; i < COUNT_OF(performers); i++) {
        if (strcmp(record->type->name, performers[i].name) == 0)
            return performers[i].perform;
    }
    return NULL;
}

bool remote_run_performs(const Record *record)
{
    return performer_of(record) != NULL;
}

/* CONFORM-8: a statement that was started must still end before its session can go on. */
static Judgement skip_record(RemoteRun *run, Arena *arena, const Record *record)
{
    const Error *error = record->session ? wait_for(run, arena, session_of(run, record)) : NULL;
    if (error)
        return judge_internal_error(arena, error);
    const char *summary =
        arena_format(arena, "skipped by \"%.*s\"", BYTES_ARGUMENTS(record->condition));
    return (Judgement){.grade = GRADE_SKIPPED, .summary = bytes_of_text(summary)};
}

static bool prints_error(Arena *arena, const Expectation *expectation, const Error *error)
{
    Bytes start = bytes_of_text(arena_format(arena, "error %s", error->sqlstate));
    EACH(line, expectation->lines) {
        if (expectation->kind == EXPECT_OUTPUT && bytes_start_with(*line, start))
            return true;
    }
    return false;
}

static Judgement judge_attempt(RemoteRun *run, Arena *arena, const Record *record, Outcome *outcome)
{
    *outcome = (Outcome){0};
    if (record->is_skipped)
        return skip_record(run, arena, record);
    const char *obstacle =
        performer_of(record) == perform_wire ? remote_wire_obstacle(wire_of(run, record)) : NULL;
    if (obstacle)
        return (Judgement){.grade = GRADE_SKIPPED, .summary = bytes_of_text(obstacle)};
    Record portable = *record;
    *outcome = performer_of(record)(run, arena, &portable);
    const Error *error = run->has_stalled ? NULL : wait_for(run, arena, NULL); /* TEST-39 */
    if (error)
        return judge_internal_error(arena, error);
    if (run->rules.ignores_wording) {
        portable.expectation.pattern = NULL;
        portable.expectation.position = 0;
        if (outcome->error && prints_error(arena, &portable.expectation, outcome->error))
            return (Judgement){.grade = GRADE_PASSED};
    }
    return judge_outcome(arena, &run->labels, &portable, outcome);
}

/* False if a signal has asked the run to end. */
static bool pause_for(Nanoseconds pause)
{
    if (!interrupt_is_pending())
        (void)nanosleep(&(struct timespec){pause / SECONDS, pause % SECONDS}, NULL);
    return !interrupt_is_pending();
}

/* TEST-100 */
Judgement remote_run_judge(RemoteRun *run, Arena *arena, const Record *record, Outcome *outcome)
{
    for (uint64_t repeats = 0;; repeats++) {
        Judgement judgement = judge_attempt(run, arena, record, outcome);
        if (run->has_stalled || !record_should_repeat(record, repeats, outcome, &judgement) ||
            !pause_for(record->expectation.repetition.pause))
            return judgement;
    }
}

Outcome remote_run_execute(RemoteRun *run, Arena *arena, const char *sql, const char *types)
{
    return perform_sql(run, arena, &(Record){.sql = sql, .expectation.types = types});
}

RemoteRun *remote_run_create(Arena *parent, Venue *venue, RunRules rules)
{
    Arena *arena = arena_create_child(parent);
    RemoteRun *run = NEW(arena, RemoteRun);
    *run = (RemoteRun){arena, venue, rules, .named = {.arena = arena}, .labels = {.arena = arena}};
    APPEND(arena, &run->sessions, remote_session_create(arena, venue, NULL, NULL));
    return run;
}

void remote_run_destroy(RemoteRun *run)
{
    EACH(session, run->sessions)
        remote_session_close(*session);
    EACH(wire, run->wires)
        remote_wire_close(*wire);
    arena_destroy(run->arena);
}

void remote_run_forget_labels(RemoteRun *run)
{
    run->labels = (Map){.arena = run->arena};
}

bool remote_run_has_stalled(const RemoteRun *run)
{
    return run->has_stalled;
}

bool remote_run_has_lost_session(const RemoteRun *run)
{
    EACH(session, run->sessions) {
        if (remote_session_is_lost(*session))
            return true;
    }
    return false;
}

bool remote_run_is_in_transaction(const RemoteRun *run)
{
    return remote_session_is_in_transaction(run->sessions.items[0]);
}
