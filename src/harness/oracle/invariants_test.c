/* Spoils a real run's events, one at a time, and expects the right invariant to break. */
#include "harness/oracle/invariants.h"

#include <string.h>

#include "harness/script/script_fixture.h"

enum {
    NODES = 3
};

static const char scenario[] =
    "cluster nodes=3\n\n"
    "statement ok\nCREATE TABLE t (k int PRIMARY KEY, g int)\n\n"
    "statement ok\nINSERT INTO t SELECT k, k % 12 FROM generate_series(1, 90) k\n\n"
    "layout t split=(30, 60) nodes=(1, 2, 3)\n\n"
    "knob batch-rows 2\n\nknob channel-depth 1\n\n"
    "session a gateway=n1\n\n"
    "on a\nstatement ok\nSET distsql = always; SET distsql_planner = classic; BEGIN;\n"
    "SELECT g, count(*) FROM t GROUP BY g ORDER BY g; COMMIT\n\n"
    "on a\nstatement ok\nSELECT count(*) FROM (SELECT g FROM t ORDER BY g LIMIT 20) a\n"
    "JOIN t b ON b.g = a.g\n\n"
    "hold message=setup-flow to=n3 until=range-moved\n\n"
    "move t key=60 to=n2 at=(phase-started, phase=execute)\n\n"
    "on a\nstatement ok\nSELECT k FROM t\n";

typedef struct Trace {
    Arena *arena;
    LIST(Event) events;
} Trace;

static Event copy_event(Arena *arena, Event event)
{
    EventField *fields = arena_copy(arena, event.fields, event.field_count * sizeof *fields);
    for (size_t i = 0; i < event.field_count; i++)
        fields[i].bytes = bytes_copy(arena, fields[i].bytes);
    event.fields = fields;
    return event;
}

static void record(void *context, const Event *event)
{
    Trace *trace = context;
    APPEND(trace->arena, &trace->events, copy_event(trace->arena, *event));
}

static Trace real_trace(Arena *arena)
{
    Trace trace = {.arena = arena};
    Tally tally;
    DriverOptions options = {.seed = 1, .observer = record, .observer_context = &trace};
    assert_string_equal(script_findings(arena, scenario, options, &tally), "");
    return trace;
}

typedef enum Harm {
    DROP,
    REPEAT,
    SET_NUMBER,
    SET_BYTES,
    TAKE_PREVIOUS, /* the field gets its value in the last event of this kind */
} Harm;

typedef struct Spoiling {
    int invariant;
    const char *kind;
    Harm harm;
    const char *field;
    int64_t number;
    const char *text;
} Spoiling;

/* INVARIANT-1, INVARIANT-2, INVARIANT-3, INVARIANT-4, INVARIANT-5, INVARIANT-6, INVARIANT-7,
 * INVARIANT-8, INVARIANT-9, INVARIANT-10, INVARIANT-11, INVARIANT-12, INVARIANT-13, INVARIANT-14,
 * INVARIANT-15, INVARIANT-16, INVARIANT-17, INVARIANT-18, FLOW-26 */
static const Spoiling spoilings[] = {
    {1, "span-assigned", .harm = DROP},
    {1, "span-assigned", .harm = REPEAT},
    {1, "spans-partitioned", SET_NUMBER, "version", .number = 99},
    {1, "peer-changed", SET_NUMBER, "draining", .number = 1},
    {2, "flow-requested", .harm = REPEAT},
    {2, "flow-set-up", .harm = REPEAT},
    {2, "stream-wired", SET_NUMBER, "processor", .number = 1},
    {2, "stream-wired", SET_BYTES, "kind", .text = "result"},
    {3, "stream-wired", .harm = DROP},
    {3, "stream-wired", SET_NUMBER, "types", .number = 0},
    {3, "stream-wired", SET_BYTES, "kind", .text = "local"},
    {4, "flow-accepted", .harm = DROP},
    {5, "flow-admitted", .harm = DROP},
    {5, "flow-admitted", SET_NUMBER, "slots", .number = 0},
    {6, "flow-started", .harm = DROP},
    {6, "flow-set-up", .harm = DROP},
    {7, "stream-opened", .harm = DROP},
    {7, "stream-attached", .harm = REPEAT},
    {8, "handshake-received", .harm = REPEAT},
    {9, "stream-drained", .harm = REPEAT},
    {10, "stream-sent", .harm = REPEAT},
    {10, "processor-finished", .harm = REPEAT},
    {11, "batch-received", .harm = DROP},
    {11, "batch-sent", SET_NUMBER, "digest", .number = 0},
    {12, "rows-merged", TAKE_PREVIOUS, .field = "input"},
    {12, "rows-merged", .harm = REPEAT},
    {13, "rows-hashed", TAKE_PREVIOUS, .field = "stream"},
    {14, "router-blocked", SET_NUMBER, "fewest", .number = 0},
    {15, "processor-finished", SET_NUMBER, "limit", .number = 0},
    {16, "report-received", .harm = DROP},
    {16, "report-received", .harm = REPEAT},
    {16, "misplanned-received", .harm = DROP},
    {16, "misplanned-received", .harm = REPEAT},
    {17, "stream-sent", SET_BYTES, "sqlstate", .text = "22012"},
    {17, "processor-finished", SET_BYTES, "outcome", .text = "failed"},
    {18, "processor-finished", .harm = DROP},
    {18, "slot-freed", .harm = DROP},
    {18, "flow-finished", .harm = REPEAT},
    {18, "plan-finished", .harm = DROP},
};

static void observe_spoiled(Invariants *invariants, Arena *arena, const Spoiling *spoiling,
                            const Event *original, const Event *previous)
{
    Event event = copy_event(arena, *original);
    EventField *field = spoiling->field ? (EventField *)event_field(&event, spoiling->field) : NULL;
    if (field && spoiling->harm == SET_NUMBER)
        field->number = spoiling->number;
    if (field && spoiling->harm == SET_BYTES)
        field->bytes = bytes_of_text(spoiling->text);
    if (field && spoiling->harm == TAKE_PREVIOUS && previous)
        *field = *event_field(previous, spoiling->field);
    for (int i = 0; i < (spoiling->harm == DROP ? 0 : spoiling->harm == REPEAT ? 2 : 1); i++)
        invariants_observe(invariants, &event);
}

/* The message of the violation, or "". */
static const char *replay(Arena *arena, Trace trace, const Spoiling *spoiling, const Event *victim)
{
    Invariants *invariants = invariants_create(arena, NODES);
    const Event *previous = NULL;
    EACH(event, trace.events) {
        if (event == victim)
            observe_spoiled(invariants, arena, spoiling, event, previous);
        else
            invariants_observe(invariants, event);
        if (victim && strcmp(event->kind, victim->kind) == 0)
            previous = event;
    }
    const Error *violation = invariants_finish(invariants);
    return violation ? violation->message : "";
}

static bool is_ever_caught(Arena *arena, Trace trace, const Spoiling *spoiling)
{
    const char *expected = arena_format(arena, "INVARIANT-%d is broken", spoiling->invariant);
    Arena *scratch = arena_create_child(arena);
    for (size_t i = trace.events.count; i-- > 0; arena_reset(scratch)) {
        const Event *event = &trace.events.items[i];
        if (strcmp(event->kind, spoiling->kind) == 0 &&
            strstr(replay(scratch, trace, spoiling, event), expected))
            return true;
    }
    return false;
}

static void each_invariant_can_be_broken(void **state)
{
    Trace trace = real_trace(*state);
    assert_string_equal(replay(*state, trace, NULL, NULL), "");
    for (size_t i = 0; i < COUNT_OF(spoilings); i++) {
        if (!is_ever_caught(*state, trace, &spoilings[i]))
            fail_msg("spoiling %s does not break invariant %d", spoilings[i].kind,
                     spoilings[i].invariant);
    }
}

static void observe_admission(Invariants *invariants, const char *kind, int64_t flow)
{
    EventField fields[] = {NUMBER_FIELD("flow", flow), NUMBER_FIELD("slots", 5),
                           NUMBER_FIELD("room", 2)};
    invariants_observe(invariants,
                       &(Event){.id = 7, .node = 2, .kind = kind, fields, COUNT_OF(fields)});
}

/* INVARIANT-5 */
static void the_queue_is_bounded_and_fair(void **state)
{
    static const char *const last_steps[][2] = {
        {"flow-queued", "INVARIANT-5 is broken at event 7, flow-queued on n2: the queue was"},
        {"flow-admitted", "another flow was ahead"},
    };
    for (size_t i = 0; i < COUNT_OF(last_steps); i++) {
        Invariants *invariants = invariants_create(*state, NODES);
        observe_admission(invariants, "flow-queued", 1);
        observe_admission(invariants, "flow-queued", 2);
        observe_admission(invariants, "flow-admitted", 1);
        observe_admission(invariants, "flow-queued", 3);
        assert_null(invariants_violation(invariants));
        observe_admission(invariants, last_steps[i][0], 3);
        assert_contains(invariants_violation(invariants)->message, last_steps[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_invariant_can_be_broken),
        ARENA_TEST(the_queue_is_bounded_and_fair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
