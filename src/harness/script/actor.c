#include "harness/script/actor.h"

#include <inttypes.h>

#include "base/random.h"
#include "harness/script/sql_records.h"

#define RECONNECT_PAUSE (200 * MILLISECONDS)

enum {
    PAUSE_HALVINGS = 8,
};

struct Actor {
    Play *play;
    const ClientPlan *plan;
    Client *client;
    size_t number;
    size_t transaction; /* by position in the plan */
    size_t statement;
    size_t statements_before; /* in the plan's earlier transactions */
    Arena *working_arena;     /* of the statement that runs */
    bool is_awaiting;
    Nanoseconds due_time;
    Nanoseconds wake_time;

    /* Of the transaction at hand. */
    LoggedTransaction logged;
    bool is_giving_up; /* it has ended, and only a ROLLBACK is left to send */
    uint64_t rows_written;
};

static const PlannedTransaction *transaction_of(const Actor *actor)
{
    return &actor->plan->transactions.items[actor->transaction];
}

static PlannedStatement statement_of(const Actor *actor)
{
    PlannedStatement statement = transaction_of(actor)->items[actor->statement];
    statement.label = random_mix(actor->play->label, statement.label + actor->is_giving_up);
    if (actor->is_giving_up)
        return (PlannedStatement){statement.line, "ROLLBACK", ROLE_ROLLBACK,
                                  .label = statement.label};
    return statement;
}

static uint64_t choose(const Actor *actor, const char *site, uint64_t bound)
{
    return simulator_choose(actor->play->driver->simulator, site, statement_of(actor).label, bound);
}

bool actor_is_done(const Actor *actor)
{
    return actor->transaction == actor->plan->transactions.count;
}

/* CLIENT-1 */
static void pause_before_statement(Actor *actor)
{
    actor->due_time = simulator_now(actor->play->driver->simulator);
    if (!actor_is_done(actor)) {
        uint64_t longest =
            (uint64_t)actor->plan->pause >> choose(actor, "pause-scale", PAUSE_HALVINGS);
        actor->due_time += (Nanoseconds)choose(actor, "pause", longest + 1);
        actor->due_time =
            MAX(actor->due_time, actor->play->began + statement_of(actor).timing.delay); /* PIN-8 */
    }
    actor->wake_time = actor->due_time;
}

Actor *actor_create(Play *play, const ClientPlan *plan)
{
    Actor *actor = NEW(play->arena, Actor);
    Login login = {.gateway = plan->gateway, .user = plan->user};
    *actor = (Actor){play, plan, .client = client_open(play->driver->cluster, play->arena, login)};
    actor->working_arena = arena_create_child(play->arena);
    actor->number = play->log.users.count;
    APPEND(play->arena, &play->log.users, plan->user);
    pause_before_statement(actor);
    return actor;
}

Client *actor_client(const Actor *actor)
{
    return actor->client;
}

bool actor_awaits_outcome(const Actor *actor)
{
    return actor->is_awaiting;
}

Nanoseconds actor_due_time(const Actor *actor)
{
    return actor->due_time;
}

Nanoseconds actor_wake_time(const Actor *actor)
{
    return actor->wake_time;
}

uint64_t actor_turn(const Actor *actor)
{
    return transaction_of(actor)->items[actor->statement].timing.turn;
}

/* The check has failed, but the others go on, so that the cluster can come to rest. */
static void quit(Actor *actor, const Anomaly *anomaly)
{
    if (!actor->play->anomaly)
        actor->play->anomaly = anomaly;
    actor->transaction = actor->plan->transactions.count;
    client_close(actor->client);
}

static const Anomaly *look_up(const Actor *actor, Bytes name, int64_t *value)
{
    Arena *arena = actor->play->arena;
    for (size_t i = actor->logged.exchanges.count; i-- > 0;) {
        const Exchange *exchange = &actor->logged.exchanges.items[i];
        const Batch *rows = exchange->result.rows;
        size_t column = result_find_column(&exchange->result, name);
        if (rows && rows->row_count > 0 && column < rows->column_count)
            return cell_integer(arena, exchange->line, rows, 0, column, value);
    }
    return anomaly_new(arena, "unset variable",
                       "Line %zu uses :%.*s, but its transaction has read no such column.",
                       statement_of(actor).line, BYTES_ARGUMENTS(name));
}

/* CLIENT-3 */
static const Anomaly *fill_in_variables(const Actor *actor, const char **sql)
{
    Buffer text = {.arena = actor->play->arena};
    const char *rest = *sql;
    for (Bytes name; (name = sql_find_variable(rest)).data;) {
        int64_t value = 0;
        RULE_OUT(look_up(actor, name, &value));
        int before = (int)((const char *)name.data - 1 - rest);
        bool would_start_comment = value < 0 && before > 0 && rest[before - 1] == '-';
        buffer_format(&text, "%.*s%s%" PRId64, before, rest, would_start_comment ? " " : "", value);
        rest = (const char *)name.data + name.size;
    }
    buffer_append_text(&text, rest);
    *sql = buffer_text(&text);
    return NULL;
}

/* CLIENT-4: as a driver would, it tries addresses until one answers. */
static bool connect_to_gateway(Actor *actor)
{
    const Cluster *cluster = actor->play->driver->cluster;
    NodeId gateway = client_gateway(actor->client);
    if (!cluster_node(cluster, gateway)) {
        uint64_t skipped = choose(actor, "reconnect", cluster_node_count(cluster));
        gateway = cluster_gateway_from(cluster, gateway, (uint32_t)skipped);
        client_move(actor->client, gateway);
    }
    return cluster_node(cluster, gateway);
}

/* PIN-7 */
static void announce_statement(const Actor *actor)
{
    size_t position = actor->statements_before + actor->statement;
    Runtime *gateway =
        simulator_runtime(actor->play->driver->simulator, client_gateway(actor->client));
    EVENT(gateway, "client-spoke", NUMBER_FIELD("client", actor->number + 1),
          NUMBER_FIELD("statement", position + 1));
}

void actor_speak(Actor *actor, bool is_impatient)
{
    Play *play = actor->play;
    Nanoseconds now = simulator_now(play->driver->simulator);
    if (actor_is_done(actor) || actor->is_awaiting || now < actor->wake_time)
        return;

    PlannedStatement statement = statement_of(actor);
    if (actor->statement == 0 && !actor->is_giving_up) {
        if (!connect_to_gateway(actor) && !is_impatient) {
            actor->wake_time = now + RECONNECT_PAUSE;
            return;
        }
        actor->logged = (LoggedTransaction){.episode = {statement.line, .started = ++play->tick},
                                            .client = actor->number};
        actor->rows_written = 0;
    }
    const Anomaly *anomaly = fill_in_variables(actor, &statement.sql);
    if (anomaly) {
        quit(actor, anomaly);
        return;
    }
    if (statement.role == ROLE_WORK)
        APPEND(play->arena, &actor->logged.exchanges, {statement.line, .sql = statement.sql});
    if (!actor->is_giving_up)
        APPEND(play->arena, &actor->logged.calls, {statement.line, .sql = statement.sql});

    /* CLIENT-11: the statement runs as a record of its own would. */
    Record *record = NEW(play->arena, Record);
    *record = (Record){actor->plan->type, statement.line, .label = statement.label,
                       .sql = statement.sql, .subject = statement.sql};
    client_set_default_distribution(actor->client,
                                    driver_choose_distribution(play->driver, record));
    if (!actor->is_giving_up)
        announce_statement(actor);
    record_start(actor->client, actor->working_arena, record, statement.label);
    actor->is_awaiting = true;
    actor->wake_time = now;
}

static void turn_to_next_transaction(Actor *actor)
{
    actor->statements_before += transaction_of(actor)->count;
    actor->transaction++;
    actor->statement = 0;
    actor->is_giving_up = false;
}

static void end_transaction(Actor *actor, Ending ending, uint64_t *count)
{
    Play *play = actor->play;
    actor->logged.episode.ending = ending;
    actor->logged.episode.ended = ++play->tick;
    APPEND(play->arena, &play->log.transactions, actor->logged);
    (*count)++;

    if (client_status(actor->client) == TRANSACTION_IDLE)
        turn_to_next_transaction(actor);
    else
        actor->is_giving_up = true;
}

static void note_result(Actor *actor, const StatementResult *result)
{
    if (statement_of(actor).role != ROLE_WORK)
        return;
    LAST(actor->logged.exchanges).has_result = true;
    LAST(actor->logged.exchanges).result = *result;
    actor->rows_written += result->rows_written;

    ClientCounts *counts = &actor->play->counts;
    counts->statements++;
    counts->queries += result->rows || result->was_distributed;
    counts->distributed += result->was_distributed;
}

static void hear_success(Actor *actor, const Outcome *outcome)
{
    ClientCounts *counts = &actor->play->counts;
    PlannedStatement statement = statement_of(actor);
    note_result(actor, &outcome->result);
    if (statement.role == ROLE_ROLLBACK ||
        (statement.needs_row && result_row_count(&outcome->result) == 0)) {
        end_transaction(actor, ENDED_ABORTED, &counts->rollbacks);
    } else if (actor->statement + 1 == transaction_of(actor)->count) {
        counts->writes += actor->rows_written > 0;
        end_transaction(actor, ENDED_COMMITTED, &counts->commits);
    } else {
        actor->statement++;
    }
}

static void note_doubt(const Actor *actor, const Outcome *outcome)
{
    Play *play = actor->play;
    APPEND(play->arena, &play->doubts,
           {play->log.transactions.count, outcome->commit, statement_of(actor).label,
            actor->due_time});
}

static void hear_unknown(Actor *actor, const Outcome *outcome)
{
    note_result(actor, &outcome->result);
    note_doubt(actor, outcome);
    end_transaction(actor, ENDED_UNKNOWN, &actor->play->counts.unknown);
}

static void hear_refusal(Actor *actor, const Outcome *outcome)
{
    if (outcome->has_tried_commit)
        note_doubt(actor, outcome);
    end_transaction(actor, ENDED_ABORTED, &actor->play->counts.aborts);
}

/* CLIENT-5 */
static bool is_excusable(const Actor *actor, const Outcome *outcome)
{
    if (error_is_circumstantial(outcome->error))
        return !error_is_unaccounted(outcome->error, outcome->circumstances);
    return actor->play->expects_any_error && !error_is_internal(outcome->error);
}

static void log_outcome(Actor *actor, const Outcome *outcome)
{
    LoggedCall *call = &LAST(actor->logged.calls);
    call->error = outcome->error;
    call->result = outcome->result;
    call->status = client_status(actor->client);
    actor->logged.commit_timestamp = outcome->error ? 0 : outcome->result.commit_timestamp;
}

static const Anomaly *unexpected_error(const Actor *actor, const Error *error)
{
    Arena *arena = actor->play->arena;
    PlannedStatement statement = statement_of(actor);
    Anomaly *anomaly =
        anomaly_new(arena, arena_format(arena, "a client got %s", error->sqlstate),
                    "Line %zu, on n%u: %s\nerror %s: %s", statement.line,
                    client_gateway(actor->client), statement.sql, error->sqlstate, error->message);
    anomaly->error = error;
    return anomaly;
}

/* CLIENT-22: the history keeps what a statement gave, and not what it took to find that. */
static Outcome take_outcome(Actor *actor)
{
    Outcome outcome = client_outcome(actor->client);
    outcome.error = error_copy(actor->play->arena, outcome.error);
    outcome.result = result_copy(actor->play->arena, &outcome.result);
    if (outcome.result.previous) /* which the copy borrows */
        actor->working_arena = arena_create_child(actor->play->arena);
    else
        arena_reset(actor->working_arena);
    return outcome;
}

void actor_listen(Actor *actor)
{
    if (!actor->is_awaiting || client_is_busy(actor->client))
        return;
    actor->is_awaiting = false;

    Outcome outcome = take_outcome(actor);
    if (!actor->is_giving_up)
        log_outcome(actor, &outcome);
    if (outcome.error && !is_excusable(actor, &outcome))
        quit(actor, unexpected_error(actor, outcome.error));
    else if (actor->is_giving_up)
        turn_to_next_transaction(actor);
    else if (!outcome.error)
        hear_success(actor, &outcome);
    else if (error_is(outcome.error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN))
        hear_unknown(actor, &outcome);
    else
        hear_refusal(actor, &outcome);
    pause_before_statement(actor);
}
