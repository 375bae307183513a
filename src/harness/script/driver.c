#include "harness/script/driver.h"

#include <string.h>

#include "harness/script/check_record.h"
#include "harness/script/dialogue.h"
#include "harness/script/growth_directive.h"

/* SIM-40 */
#define SPIN_BUDGET_PER_NODE UINT64_C(50000)

#define NEWS_TIME (10 * MILLISECONDS)

/* TEST-24: in twentieths. */
static const struct {
    DistributionMode mode;
    uint64_t weight;
} mode_weights[] = {
    {DISTRIBUTION_ON, 9},
    {DISTRIBUTION_ALWAYS, 8},
    {DISTRIBUTION_AUTO, 2},
    {DISTRIBUTION_OFF, 1},
};

enum {
    TOTAL_MODE_WEIGHT = 20,
};

static const SeededFaults seeded_within[] = {
    [BEARS_EVERYTHING] = SEEDED_EVERYTHING,
    [BEARS_FAULT_POINTS] = SEEDED_POINTS,
    [BEARS_NO_FAULT] = SEEDED_NOTHING,
};

static void observe(void *context, const Event *event)
{
    const Driver *driver = context;
    cues_observe(driver->cues, event);
    if (driver->flow_log)
        flow_log_observe(driver->flow_log, event);
    if (driver->event_log)
        event_log_observe(driver->event_log, event);
    if (driver->options.observer)
        driver->options.observer(driver->options.observer_context, event);
}

Error *driver_start(Arena *arena, const Script *script, const DriverOptions *options,
                    Driver **driver)
{
    Driver *started = NEW(arena, Driver);
    *started =
        (Driver){.arena = arena, .script = script, .options = *options, .cues = cues_create(arena)};
    started->may_limit_memory = script_mentions(script, "memory_limit");
    started->may_call_set_config = script_mentions(script, "set_config");
    *driver = started;

    uint64_t spins_per_node = SPIN_BUDGET_PER_NODE / (options->is_impatient ? 10 : 1);
    SimulatorOptions simulation = {
        .seed = options->seed,
        .node_count = script->node_count,
        .spare_count = script->added_node_count + script->spare_count,
        .faults = script->states_faults ? script->faults : options->faults,
        .schedule = script->states_schedule ? script->schedule : options->schedule,
        .focus = script->pins.focus,
        .bugs = options->bugs,
        .reach = options->reach,
        .data_bytes = script->data_bytes,
        .spin_budget =
            spins_per_node * MAX(script_final_node_count(script), 3) + script->data_bytes,
        .observer = observe,
        .observer_context = started};
    SeededFaults seeded =
        script->states_faults ? SEEDED_EVERYTHING : seeded_within[script->tolerance];
    Error *error = cluster_start(arena, &simulation, seeded, &started->cluster);
    started->simulator = cluster_simulator(started->cluster);
    started->oversight = oversight_start(started);
    started->audit = (Audit){.cluster = started->cluster};
    started->unnamed = unnamed_session_create(started->cluster, arena);

    for (Knob knob = 0; knob < KNOB_COUNT; knob++) {
        if (options->knobs[knob] > 0)
            simulator_set_knob(started->simulator, knob, options->knobs[knob]);
    }
    bool is_placement_fixed = script->tolerance != BEARS_EVERYTHING; /* TEST-27 */
    started->scatterer = scatterer_create(arena, started->cluster,
                                          is_placement_fixed || script->pins.scatters_evenly);
    if (is_placement_fixed)
        simulator_set_knob(started->simulator, KNOB_RANGE_BYTES,
                           knob_definition(KNOB_RANGE_BYTES)->default_value);
    for (Knob knob = 0; knob < KNOB_COUNT; knob++) {
        if (script->pins.knobs[knob] > 0)
            simulator_set_knob(started->simulator, knob, script->pins.knobs[knob]);
    }
    return error;
}

/* TEST-53: a directive that waits for an event must meet it under every seed. */
static bool are_events_awaited(const Driver *driver)
{
    return driver->event_log || cues_are_waiting(driver->cues);
}

NodeId driver_choose_gateway(const Driver *driver, const Record *record)
{
    if (driver->script->pins.gateway)
        return driver->script->pins.gateway;
    if (are_events_awaited(driver))
        return 1;
    return 1 + (NodeId)simulator_choose(driver->simulator, "gateway", record->label,
                                        cluster_node_count(driver->cluster));
}

DistributionMode driver_choose_distribution(const Driver *driver, const Record *record)
{
    if (driver->script->pins.has_distribution)
        return driver->script->pins.distribution;
    if (are_events_awaited(driver))
        return DISTRIBUTION_ALWAYS;
    uint64_t draw =
        simulator_choose(driver->simulator, "distribution", record->label, TOTAL_MODE_WEIGHT);
    size_t choice = 0;
    while (draw >= mode_weights[choice].weight)
        draw -= mode_weights[choice++].weight;
    return mode_weights[choice].mode;
}

bool driver_has_busy_session(const Driver *driver)
{
    EACH(client, driver->maybe_busy) {
        if (client_is_busy(*client))
            return true;
    }
    return false;
}

/* A node that a disk fault has stopped stays down after the fault has ended. */
bool driver_has_directed_fault(const Driver *driver)
{
    return cues_are_waiting(driver->cues) || cues_have_optional(driver->cues) ||
           cues_have_fault_in_force(driver->cues) ||
           oversight_has_fault_in_force(driver->oversight) ||
           (driver->script->tolerance == BEARS_NO_FAULT && !cluster_is_whole(driver->cluster));
}

/* A transaction, a started statement, a directed fault, a directive that waits, or a connection. */
static bool driver_has_something_under_way(const Driver *driver)
{
    return traffic_has_connections(driver->traffic) || driver_has_work_of_own(driver);
}

bool driver_has_work_of_own(const Driver *driver)
{
    if (driver_has_directed_fault(driver) || driver_has_busy_session(driver) ||
        cluster_has_applicant(driver->cluster) || wire_clients_are_connected(driver->wires))
        return true;
    for (size_t i = driver->maybe_open.count; i-- > 0;) {
        if (client_status(driver->maybe_open.items[i]) != TRANSACTION_IDLE)
            return true;
    }
    return client_status(unnamed_session_client(driver->unnamed)) != TRANSACTION_IDLE;
}

Error *driver_scatter(Driver *driver, Arena *arena, const Record *record)
{
    bool balances = driver->script->added_node_count > 0; /* TEST-91 */
    if (balances || driver_has_something_under_way(driver))
        return NULL;
    const Error *error = scatterer_catch_up(driver->scatterer, arena, record->label);
    if (!error)
        return NULL;
    return error_new(arena, SQLSTATE_INTERNAL_ERROR, "while scattering tables, %s: %s",
                     error->sqlstate, error->message);
}

Error *driver_settle(Driver *driver, Arena *arena)
{
    return driver_has_something_under_way(driver) ? NULL : cluster_settle(driver->cluster, arena);
}

/* TEST-26 */
Error *driver_prepare_tables(Driver *driver, Arena *arena, const Record *record)
{
    bool reads = record->type->kind == RECORD_QUERY ||
                 record_starts_with(record, "SELECT UPDATE DELETE BEGIN START EXECUTE COPY");
    return reads ? driver_scatter(driver, arena, record) : NULL;
}

/* TEST-70: placement hangs on the record that optional directives are for, and not on them. */
static const Record *first_required(const Script *script, const Record *record)
{
    while (record->is_optional && record < &LAST(script->records))
        record++;
    return record;
}

Error *driver_set_stage(Driver *driver, Arena *arena, const Record *record)
{
    if (driver_has_something_under_way(driver))
        return NULL;
    TRY(driver_scatter(driver, arena, first_required(driver->script, record)));
    if (record->is_optional)
        return NULL;
    cluster_suspend_faults(driver->cluster);
    Error *error = cluster_settle(driver->cluster, arena);
    cluster_resume_faults(driver->cluster);
    cluster_forget_locations(driver->cluster);
    return error;
}

Error *driver_let_news_spread(Driver *driver, Arena *arena)
{
    return simulator_run_for(driver->simulator, arena, NEWS_TIME);
}

typedef struct DeferredAction {
    Driver *driver;
    CuedAction *action;
    const void *details;
} DeferredAction;

static void act(void *context, const Event *event)
{
    (void)event;
    const DeferredAction *deferred = context;
    deferred->action(deferred->driver, deferred->details);
}

Error *driver_act_at(Driver *driver, Arena *arena, const Record *record, const EventPattern *at,
                     CuedAction *action, const void *details)
{
    if (!at) {
        action(driver, details);
        return NULL;
    }
    TRY(event_name_ranges(driver, arena, record, &at));
    DeferredAction *deferred = NEW(driver->arena, DeferredAction);
    *deferred = (DeferredAction){driver, action, details};
    cues_add(driver->cues,
             (Cue){record, at, .start = simulator_when(driver->simulator, at, act, deferred)});
    return NULL;
}

/* TEST-18: but a statement that is waiting keeps its knobs. */
Error *driver_perform_plainly(Driver *driver, Arena *arena, const Record *record,
                              Performer *perform, Outcome *outcome)
{
    simulator_set_plain(driver->simulator, !driver_has_busy_session(driver));
    Error *error = driver_settle(driver, arena);
    if (!error) {
        cluster_forget_locations(driver->cluster);
        error = perform(driver, arena, record, outcome);
    }
    simulator_set_plain(driver->simulator, false);
    return error;
}

static bool is_idle_in_transaction(Client *client)
{
    return !client_is_busy(client) && client_status(client) == TRANSACTION_OPEN;
}

/* CLI-32: only a later record could end such a transaction, so the stall is the file's doing. */
static const Anomaly *blame_open_transaction(Driver *driver, Arena *arena, const Record *record,
                                             const Error *stall)
{
    const char *waits = stall ? strchr(stall->message, '\n') : NULL;
    if (!waits || record_is_directive(record) || strstr(stall->message, "fibers spin") ||
        !(strstr(waits, "transaction") || strstr(waits, "lock")))
        return NULL;
    bool is_held = is_idle_in_transaction(unnamed_session_client(driver->unnamed));
    const char *holder = is_held ? "The unnamed session" : NULL;
    EACH(entry, driver->script->sessions.entries) {
        const NamedSession *session = entry->value;
        if (session->number < driver->named.count &&
            is_idle_in_transaction(driver->named.items[session->number].client))
            holder = arena_format(arena, "Session \"%s\"", session->name);
    }
    if (!holder)
        return NULL;
    return anomaly_new(arena, "the statement is blocked",
                       "%s has an open transaction, which only a later record could end.\n"
                       "Send the statement with \"start\", and \"await\" it after that record.%s",
                       holder, waits);
}

/* Lets what the record has set off run its course. */
static Error *follow_up(Driver *driver, Arena *arena)
{
    TRY(named_sessions_advance(driver, arena));
    return driver_has_busy_session(driver) ? NULL : range_changes_finish(driver, arena);
}

/* Whether it is what the optional directives before it were meant for. */
static bool is_a_turn(const Record *record)
{
    return !record_is_directive(record) || record->type->perform == check_perform ||
           record->type->perform == dialogue_perform;
}

void driver_note_changes(const Driver *driver, const Record *record, const StatementResult *result)
{
    if (result)
        scatterer_note_write(driver->scatterer, result->written_table_id, result->rows_written);
    if (record_starts_with(record, "CREATE ALTER TRUNCATE DROP"))
        scatterer_note_schema_change(driver->scatterer);
}

/* Later records take for granted that its session, connection or node exists. */
static bool declares_something(const Record *record)
{
    Performer *perform = record->type->perform;
    return perform == session_perform || perform == wire_perform || perform == add_node_perform;
}

Outcome driver_perform(Driver *driver, Arena *arena, const Record *record)
{
    Outcome outcome = {0};
    Error *error = NULL;
    bool is_traffic = record->type->perform == traffic_perform; /* which must not be counted */
    if (!is_traffic && !driver_has_something_under_way(driver) && !driver->event_log)
        error = audit_before(&driver->audit, arena, record);
    if (!error)
        error = record->type->perform(driver, arena, record, &outcome);
    else if (declares_something(record) && !simulator_has_stalled(driver->simulator))
        (void)record->type->perform(driver, arena, record, &outcome);
    if (record->is_optional && !error_is_internal(error))
        error = NULL; /* TEST-70 */
    if (is_a_turn(record))
        cues_lapse(driver->cues);
    outcome.error = error;
    driver->has_commit_in_doubt |= error_is(error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN);
    Error *violation = cluster_check_invariants(driver->cluster, arena, false);
    if (violation)
        return (Outcome){.error = violation, .output = is_traffic ? outcome.output : (Bytes){0}};
    if (simulator_has_stalled(driver->simulator)) {
        if (!outcome.anomaly)
            outcome.anomaly = blame_open_transaction(driver, arena, record, error);
        return outcome;
    }

    driver_note_changes(driver, record, error ? NULL : &outcome.result);
    error = follow_up(driver, arena);
    return error ? (Outcome){.error = error} : outcome;
}

Error *driver_finish(Driver *driver, Arena *arena)
{
    traffic_stop(driver->traffic);
    TRY(cluster_heal(driver->cluster, arena));
    client_close(unnamed_session_client(driver->unnamed));
    EACH(named, driver->named)
        client_close(named->client);
    wire_clients_close(&driver->wires);
    return audit_at_end(driver->cluster, arena);
}
