#include "harness/conform/conform.h"

#include <string.h>
#include <time.h>

#include "harness/conform/interrupt.h"
#include "harness/conform/remote_session.h"
#include "harness/conform/remote_wire.h"
#include "harness/script/cases.h"
#include "harness/script/copy_record.h"
#include "harness/script/judge_rows.h"
#include "harness/script/session_directives.h"
#include "harness/script/words.h"

typedef struct Run {
    Arena *arena;
    const Target *target;
    Scratch *scratch;
    Conformance *conformance;
    LIST(RemoteSession *) sessions; /* the unnamed one, and then the named by their numbers */
    LIST(RemoteWire *) wires;
    Map labels;
    bool has_stalled;
} Run;

/* `record` is a copy, whose expectation may be cut down to what any implementation must meet. */
typedef Outcome RemotePerformer(Run *run, Arena *arena, Record *record);

static RemoteSession *session_of(const Run *run, const Record *record)
{
    return run->sessions.items[record->session ? record->session->number + 1 : 0];
}

static time_t seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

static bool is_any_running(const Run *run)
{
    EACH(session, run->sessions) {
        if (remote_session_is_busy(*session) && !remote_session_is_blocked(*session))
            return true;
    }
    return false;
}

/* CONFORM-10: until the statement of `awaited` ends, or without one until all left are blocked. */
static Error *wait_for(Run *run, Arena *arena, const RemoteSession *awaited)
{
    time_t deadline = seconds_now() + run->target->timeout_seconds;
    while (awaited ? remote_session_is_busy(awaited) : is_any_running(run)) {
        if (seconds_now() > deadline || interrupt_is_pending()) {
            run->has_stalled = true;
            return error_new(arena, SQLSTATE_INTERNAL_ERROR, "no answer within %u s",
                             run->target->timeout_seconds);
        }
        EACH(session, run->sessions)
            remote_session_poll(*session);
    }
    return NULL;
}

static Outcome await_outcome(Run *run, Arena *arena, const Record *record)
{
    const RemoteSession *session = session_of(run, record);
    Error *error = wait_for(run, arena, session);
    if (error)
        return (Outcome){.error = error};
    return remote_session_outcome(session, arena, record->expectation.types);
}

static Outcome perform_sql(Run *run, Arena *arena, Record *record)
{
    if (!record->is_awaited)
        remote_session_start(session_of(run, record), record->sql);
    return await_outcome(run, arena, record);
}

static Outcome perform_load(Run *run, Arena *arena, Record *record)
{
    remote_session_start_load(session_of(run, record), record->subject, record->load_path);
    return await_outcome(run, arena, record);
}

static Outcome perform_copy(Run *run, Arena *arena, Record *record)
{
    remote_session_start_copy(session_of(run, record), record->sql, copy_record_input(record));
    Outcome outcome = await_outcome(run, arena, record);
    outcome.output = copy_record_output(arena, outcome.output, &outcome);
    return outcome;
}

static Outcome perform_session(Run *run, Arena *arena, Record *record)
{
    (void)arena;
    const NamedSession *named = record->session;
    APPEND(run->arena, &run->sessions,
           remote_session_create(run->arena, run->scratch, named->user, named->database));
    return (Outcome){0};
}

static Outcome perform_start(Run *run, Arena *arena, Record *record)
{
    (void)arena;
    remote_session_start(session_of(run, record), record->sql);
    return (Outcome){0};
}

static Outcome perform_waiting(Run *run, Arena *arena, Record *record)
{
    const RemoteSession *session = session_of(run, record);
    if (remote_session_is_busy(session))
        return (Outcome){0};
    const Error *error = remote_session_outcome(session, arena, NULL).error;
    return (Outcome){.error = session_not_waiting(arena, record->session, error)};
}

/* CONFORM-7: the rows and the error count, and the lines about the cache do not. */
static Outcome perform_cache(Run *run, Arena *arena, Record *record)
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
static Outcome perform_flow(Run *run, Arena *arena, Record *record)
{
    BytesList *lines = &record->expectation.lines;
    bool fails = lines->count > 0 && bytes_start_with(LAST(*lines), bytes_of_text("error "));
    *lines = fails ? (BytesList){.items = &LAST(*lines), .count = 1} : (BytesList){0};
    return perform_sql(run, arena, record);
}

static RemoteWire *wire_of(Run *run, const Record *record)
{
    const NamedConnection *connection = ((const WireExchange *)record->details)->connection;
    if (connection->number == run->wires.count)
        APPEND(
            run->arena, &run->wires,
            remote_wire_open(run->arena, run->scratch, connection, run->target->timeout_seconds));
    return run->wires.items[connection->number];
}

static Outcome perform_wire(Run *run, Arena *arena, Record *record)
{
    return remote_wire_exchange(wire_of(run, record), arena, record);
}

/* Every other type of record is about Orrery itself. */
static const struct {
    const char *name;
    RemotePerformer *perform;
} performers[] = {
    {"statement", perform_sql},   {"query", perform_sql},   {"load", perform_load},
    {"session", perform_session}, {"start", perform_start}, {"waiting", perform_waiting},
    {"cache", perform_cache},     {"flow", perform_flow},   {"copy", perform_copy},
    {"wire", perform_wire},
};

static RemotePerformer *performer_of(const Record *record)
{
    for (size_t i = 0; i < COUNT_OF(performers); i++) {
        if (strcmp(record->type->name, performers[i].name) == 0)
            return performers[i].perform;
    }
    return NULL;
}

/* CONFORM-8: a statement that was started must still end before its session can go on. */
static Judgement skip_record(Run *run, Arena *arena, const Record *record)
{
    const Error *error = record->session ? wait_for(run, arena, session_of(run, record)) : NULL;
    if (error)
        return judge_internal_error(arena, error);
    const char *summary =
        arena_format(arena, "skipped by \"%.*s\"", BYTES_ARGUMENTS(record->condition));
    return (Judgement){.grade = GRADE_SKIPPED, .summary = bytes_of_text(summary)};
}

static Judgement judge_record(Run *run, Arena *arena, const Record *record)
{
    if (record->is_skipped)
        return skip_record(run, arena, record);
    const char *obstacle =
        performer_of(record) == perform_wire ? remote_wire_obstacle(wire_of(run, record)) : NULL;
    if (obstacle)
        return (Judgement){.grade = GRADE_SKIPPED, .summary = bytes_of_text(obstacle)};
    Record portable = *record;
    Outcome outcome = performer_of(record)(run, arena, &portable);
    const Error *error = run->has_stalled ? NULL : wait_for(run, arena, NULL); /* TEST-39 */
    return error ? judge_internal_error(arena, error)
                 : judge_outcome(arena, &run->labels, &portable, &outcome);
}

static void note(Run *run, const Record *record, Judgement judgement)
{
    Conformance *conformance = run->conformance;
    conformance->passed += judgement.grade == GRADE_PASSED;
    conformance->failed += judgement.grade == GRADE_FAILED;
    conformance->skipped += judgement.grade == GRADE_SKIPPED;
    if (judgement.grade == GRADE_PASSED)
        return;
    Judgement kept = {.grade = judgement.grade,
                      .summary = bytes_copy(run->arena, judgement.summary),
                      .details = bytes_copy(run->arena, judgement.details)};
    APPEND(run->arena, &conformance->findings, {record, .judgement = kept});
}

/* CASE-3 */
static void keep_house(Run *run, Arena *arena, const Section *section)
{
    for (size_t i = 1; i < run->sessions.count; i++) {
        remote_session_close(run->sessions.items[i]);
        run->sessions.items[i] = remote_session_create(run->arena, run->scratch, NULL, NULL);
    }
    EACH(wire, run->wires)
        remote_wire_close(*wire);
    run->wires.count = 0;
    EACH(record, section->housekeeping)
        judge_record(run, arena, record);
}

static void run_records(Run *run, const Script *script)
{
    Arena *arena = arena_create_child(run->arena);
    APPEND(run->arena, &run->sessions, remote_session_create(run->arena, run->scratch, NULL, NULL));
    EACH(record, script->records) {
        arena_reset(arena);
        if (record_section(record))
            keep_house(run, arena, record_section(record));
        if (!performer_of(record))
            run->conformance->passed_over++;
        else if (run->has_stalled)
            run->conformance->skipped++;
        else
            note(run, record, judge_record(run, arena, record));
    }
    EACH(session, run->sessions)
        remote_session_close(*session);
    EACH(wire, run->wires)
        remote_wire_close(*wire);
}

Error *conform_script(Arena *arena, const Target *target, Scratch *scratch, const Script *script,
                      Conformance *conformance)
{
    *conformance = (Conformance){0};
    Run run = {arena, target, scratch, conformance, .labels = {.arena = arena}};
    Error *error = scratch_admit(scratch, arena, script);
    if (error_is(error, SQLSTATE_DUPLICATE_OBJECT)) {
        note(&run, NULL, judge_beyond_remedy(arena, "not run", bytes_of_text(error->message)));
        return NULL;
    }
    TRY(error);

    interrupts_defer();
    error = scratch_create(scratch, arena);
    if (!error)
        run_records(&run, script);
    Error *removal_error = scratch_remove(scratch, arena, script);
    interrupts_resume();
    return error ? error : removal_error;
}
