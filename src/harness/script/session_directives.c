#include "harness/script/session_directives.h"

#include "harness/script/arguments.h"
#include "harness/script/driver.h"
#include "harness/script/judge_rows.h"
#include "harness/script/sql_records.h"
#include "harness/script/words.h"

/* TEST-36 */
Error *session_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "gateway user database", &arguments));
    TRY(arguments_expect_words(&arguments, 1, "session NAME gateway=NODE"));
    Bytes name = arguments.words.items[0];
    if (map_get(&script->sessions, name))
        return MALFORMED(arena, "there is already a session \"%.*s\"", BYTES_ARGUMENTS(name));

    NamedSession *session = NEW(arena, NamedSession);
    *session = (NamedSession){
        .name = bytes_to_text(arena, name), .number = script->sessions.entries.count, .gateway = 1};
    map_put(&script->sessions, name, session);
    record->session = session;
    TRY(argument_node(&arguments, "gateway", &session->gateway));
    TRY(argument_text(&arguments, "user", &session->user));
    return argument_text(&arguments, "database", &session->database);
}

static Error *unknown_session(Arena *arena, const Script *script, Bytes name)
{
    TextList names = {0};
    EACH(entry, script->sessions.entries)
        APPEND(arena, &names, ((const NamedSession *)entry->value)->name);
    const char *hint = word_suggestion(arena, name, names);
    return MALFORMED(arena, "unknown session \"%.*s\"%s", BYTES_ARGUMENTS(name),
                     *hint ? hint : "; declare it first with \"session NAME gateway=NODE\"");
}

static Error *find_session(Arena *arena, const Script *script, Bytes name, bool must_have_started,
                           Record *record)
{
    NamedSession *session = map_get(&script->sessions, name);
    if (!session)
        return unknown_session(arena, script, name);
    if (must_have_started && !session->started_sql)
        return MALFORMED(arena, "session \"%s\" has no started statement", session->name);
    if (!must_have_started && session->started_sql)
        return MALFORMED(arena, "session \"%s\" must first await what it started on line %zu",
                         session->name, session->started_line);
    record->session = session;
    return NULL;
}

static Error *read_session_name(Arena *arena, const Script *script, Bytes rest,
                                bool must_have_started, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "", &arguments));
    TRY(arguments_expect_words(&arguments, 1,
                               arena_format(arena, "%s SESSION", record->type->name)));
    return find_session(arena, script, arguments.words.items[0], must_have_started, record);
}

Error *start_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    return read_session_name(arena, script, rest, false, record);
}

Error *cache_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    record->expectation.kind = EXPECT_OUTPUT;
    return read_session_name(arena, script, rest, false, record);
}

Error *start_note(Arena *arena, Script *script, Record *record)
{
    (void)script;
    if (record->source.divider.size > 0)
        return MALFORMED(arena, "what a started statement returns goes after its \"await\"");
    record->session->started_sql = record->sql;
    record->session->started_line = record->line;
    return NULL;
}

Error *waiting_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    return read_session_name(arena, script, rest, true, record);
}

Error *cancel_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    const EventPattern **at = record->details = NEW(arena, const EventPattern *);
    TRY(arguments_read(arena, script, rest, "at", &arguments));
    TRY(argument_event(&arguments, "at", at));
    if (*at && arguments.words.count == 0)
        return NULL;
    TRY(arguments_expect_words(&arguments, 1, "cancel SESSION [at=EVENT]"));
    record->session = map_get(&script->sessions, arguments.words.items[0]);
    return record->session ? NULL : unknown_session(arena, script, arguments.words.items[0]);
}

Error *session_address(Arena *arena, Script *script, Bytes name, Record *record)
{
    TRY(find_session(arena, script, name, record->is_awaited, record));
    if (record->is_awaited) {
        record->sql = record->session->started_sql;
        record->session->started_sql = NULL;
    }
    return NULL;
}

void session_drop_awaited(Script *script, Bytes name, Record *record)
{
    NamedSession *session = map_get(&script->sessions, name);
    if (!session || !session->started_sql)
        return;
    session->started_sql = NULL;
    record->session = session;
}

static const NamedSession *find_started(const Script *script)
{
    EACH(entry, script->sessions.entries) {
        const NamedSession *session = entry->value;
        if (session->started_sql)
            return session;
    }
    return NULL;
}

Error *sessions_check_all_awaited(Arena *arena, const Script *script, size_t *line)
{
    const NamedSession *session = find_started(script);
    if (!session)
        return NULL;
    *line = session->started_line;
    return MALFORMED(arena, "no \"await %s\" follows this statement", session->name);
}

/* TEST-43: seeded faults end here, so that only the file decides what its sessions meet. */
Error *session_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    const NamedSession *session = record->session;
    Login login = {session->gateway, session->user, session->database};
    APPEND(driver->arena, &driver->named,
           {client_open(driver->cluster, driver->arena, login), arena_create_child(driver->arena)});
    if (session->number > 0 || driver->script->states_faults)
        return NULL;
    cluster_suspend_faults(driver->cluster);
    return driver_settle(driver, arena);
}

static const NamedClient *client_of(const Driver *driver, const Record *record)
{
    return &driver->named.items[record->session->number];
}

static Error *start_in_session(Driver *driver, Arena *arena, const Record *record)
{
    const NamedClient *named = client_of(driver, record);
    Error *error = driver_prepare_tables(driver, arena, record);
    arena_reset(named->arena);
    client_set_default_distribution(named->client, driver_choose_distribution(driver, record));
    record_start(named->client, named->arena, record, record->label);
    APPEND(driver->arena, &driver->maybe_busy, named->client);
    APPEND(driver->arena, &driver->maybe_open, named->client);
    return error;
}

/* TEST-38 */
Error *start_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    return start_in_session(driver, arena, record);
}

Error *session_not_waiting(Arena *arena, const NamedSession *session, const Error *ending)
{
    return error_new(
        arena, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
        "session \"%s\" is not waiting: its statement has %s", session->name,
        ending ? arena_format(arena, "failed with %s: %s", ending->sqlstate, ending->message)
               : "succeeded");
}

/* TEST-40 */
Error *waiting_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    Client *client = client_of(driver, record)->client;
    if (client_is_busy(client))
        return NULL;
    return session_not_waiting(arena, record->session, client_outcome(client).error);
}

static void cancel_statement(Driver *driver, const void *details)
{
    const Record *record = details;
    if (record->session) {
        client_cancel(client_of(driver, record)->client);
        return;
    }
    NodeId node = (*(const EventPattern **)record->details)->node;
    EACH(client, driver->concurrent)
        if (node == 0 || client_gateway(*client) == node)
            client_cancel(*client);
    if (driver->concurrent.count == 0)
        client_cancel(unnamed_session_client(driver->unnamed));
}

/* TEST-59 */
Error *cancel_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    const EventPattern *at = *(const EventPattern **)record->details;
    TRY(driver_set_stage(driver, arena, record));
    TRY(driver_act_at(driver, arena, record, at, cancel_statement, record));
    return at ? NULL : driver_let_news_spread(driver, arena);
}

/* TEST-37, TEST-41 */
Outcome named_session_run(Driver *driver, Arena *arena, const Record *record)
{
    Client *client = client_of(driver, record)->client;
    Error *error = record->is_awaited ? NULL : start_in_session(driver, arena, record);
    Nanoseconds start = simulator_now(driver->simulator);
    bool is_late = false;
    if (!error && record->time_limit > 0) {
        error = clients_await_any(&client, 1, arena, record->time_limit);
        is_late = !error && client_is_busy(client);
    }
    if (simulator_has_stalled(cluster_simulator(driver->cluster)))
        return (Outcome){.error = error};
    Outcome outcome = client_await(client, arena);
    if (error && !error_is_internal(outcome.error))
        outcome.error = error;
    if (is_late && !error_is_internal(outcome.error)) {
        Nanoseconds wait = simulator_now(driver->simulator) - start;
        outcome.anomaly = anomaly_new(arena, "the statement did not end in time",
                                      "It took %gs, and within= allows %gs.",
                                      (double)wait / SECONDS, (double)record->time_limit / SECONDS);
    }
    return outcome;
}

static void format_cache_outcomes(Buffer *out, const StatementResult *last)
{
    LIST(CacheOutcome) outcomes = {0};
    for (const StatementResult *result = last; result; result = result->previous)
        APPEND(out->arena, &outcomes, result->cache);
    for (size_t i = outcomes.count; i-- > 0;) {
        if (outcomes.items[i] == CACHE_HIT)
            buffer_append_text(out, "hit\n");
        else if (outcomes.items[i] != CACHE_UNUSED)
            buffer_format(out, "miss: %s\n", cache_miss_cause(outcomes.items[i]));
    }
}

static Error *print_cache(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    *outcome = named_session_run(driver, arena, record);
    Buffer output = {.arena = arena};
    format_cache_outcomes(&output, &outcome->result);
    if (!outcome->error && outcome->result.rows) {
        BytesList rows = rows_for_reading(arena, &record->expectation, &outcome->result);
        join_parts(&output, rows, "\n");
    }
    outcome->output = buffer_bytes(&output);
    return outcome->error;
}

/* CACHE-9 */
Error *cache_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    TRY(driver_prepare_tables(driver, arena, record));
    return driver_perform_plainly(driver, arena, record, print_cache, outcome);
}

static void strike_off_idle(Driver *driver)
{
    size_t busy_count = 0;
    EACH(client, driver->maybe_busy) {
        if (client_is_busy(*client))
            driver->maybe_busy.items[busy_count++] = *client;
    }
    driver->maybe_busy.count = busy_count;
    while (driver->maybe_open.count > 0 && !client_is_busy(LAST(driver->maybe_open)) &&
           client_status(LAST(driver->maybe_open)) == TRANSACTION_IDLE)
        driver->maybe_open.count--;
}

/* TEST-39: one that ends may have let another go on, which then gets its own while. */
Error *named_sessions_advance(Driver *driver, Arena *arena)
{
    for (size_t last_count = SIZE_MAX;;) {
        strike_off_idle(driver);
        size_t busy_count = driver->maybe_busy.count;
        if (busy_count == 0 || busy_count == last_count)
            return NULL;
        last_count = busy_count;
        TRY(clients_await_any(driver->maybe_busy.items, busy_count, arena, BLOCKED_AFTER));
    }
}
