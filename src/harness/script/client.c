#include "harness/script/client.h"

#include "runtime/fiber.h"
#include "server/session/log_in.h"

/* What was last started. */
typedef struct Call {
    Job *job; /* NULL once its outcome is in */
    Arena *arena;
    ClientTask *task;
    const void *argument;
    Outcome outcome;
    StatementResult result_if_committed;
    bool has_found_no_gateway;
    size_t prepared_moment; /* at its start */
    Settings *settings;     /* that it has left in its session, or NULL until it has returned */
} Call;

/* The transaction at hand, as far as it bears on what may have disturbed it. */
typedef struct Stretch {
    bool is_active;
    Nanoseconds began;
    bool may_write;
    uint64_t writing_calls; /* the journal's count, if no other client has added to it since */
} Stretch;

struct Client {
    Cluster *cluster;
    Login login;
    Session *session;        /* NULL until a call needs one */
    uint64_t downfall_count; /* of its gateway, when the session was opened */
    TransactionStatus status;
    DistributionMode default_distribution;
    Settings settings; /* that last beyond the open transaction */
    bool has_settings;
    PreparedSet *prepared;
    SequenceMemory *sequences;
    bool rewinds; /* so those two settle only at a mark */
    Call call;
    Stretch stretch;
};

Client *client_open(Cluster *cluster, Arena *arena, Login login)
{
    Client *client = NEW(arena, Client);
    *client = (Client){cluster, login, .default_distribution = DISTRIBUTION_AUTO};
    client->prepared = prepared_set_create(arena);
    client->sequences = sequence_memory_create(arena);
    return client;
}

static bool has_session(const Client *client)
{
    return client->session &&
           client->downfall_count == cluster_downfall_count(client->cluster, client->login.gateway);
}

static void set_active(Client *client, bool is_active)
{
    Journal *journal = cluster_journal(client->cluster);
    if (is_active == client->stretch.is_active)
        return;
    journal->active_clients = is_active ? journal->active_clients + 1 : journal->active_clients - 1;
    client->stretch = (Stretch){is_active, simulator_now(cluster_simulator(client->cluster)),
                                .writing_calls = journal->writing_calls};
}

void client_close(Client *client)
{
    if (simulator_has_stalled(cluster_simulator(client->cluster)))
        return;
    ASSERT(!client_is_busy(client));
    if (has_session(client))
        session_close(client->session);
    client->session = NULL;
    client->status = TRANSACTION_IDLE;
    set_active(client, false);
}

void client_move(Client *client, NodeId gateway)
{
    client_close(client);
    client->login.gateway = gateway;
}

void client_mark(Client *client)
{
    prepared_set_settle(client->prepared);
    sequence_memory_settle(client->sequences);
}

void client_rewind(Client *client)
{
    ASSERT(!client->session);
    prepared_set_rewind(client->prepared, 0);
    sequence_memory_rewind(client->sequences, 0);
    client->rewinds = true;
}

NodeId client_gateway(const Client *client)
{
    return client->login.gateway;
}

TransactionStatus client_status(const Client *client)
{
    return client->status;
}

void client_set_default_distribution(Client *client, DistributionMode mode)
{
    client->default_distribution = mode;
}

StatementResult result_copy(Arena *arena, const StatementResult *result)
{
    StatementResult copy = *result;
    copy.command = result->command ? arena_copy_text(arena, result->command) : NULL;
    copy.rows = result->rows ? batch_copy(arena, result->rows) : NULL;
    copy.column_names = (TextList){0};
    EACH(name, result->column_names)
        APPEND(arena, &copy.column_names, arena_copy_text(arena, *name));
    copy.warning = error_copy(arena, result->warning);
    return copy;
}

/* In a text of several statements, the commit may have been that of an earlier one. */
static void note_refusal(const Client *client, const StatementResult *result, bool was_run_again)
{
    Journal *journal = cluster_journal(client->cluster);
    const Outcome *outcome = &client->call.outcome;
    if (outcome->has_tried_commit && !result->previous)
        APPEND(journal->arena, &journal->refusals,
               {outcome->commit, arena_copy_text(journal->arena, result->command), was_run_again});
}

/* If this commit fails, a retry frees the result, and a crash may come before the next commit. */
static void note_commit(void *context, TransactionId id, const StatementResult *result)
{
    Client *client = context;
    Call *call = &client->call;
    /* The commit may create a temporary schema, which the client's next session must know. */
    settings_copy(&client->settings, session_lasting_settings(client->session));
    client->has_settings = true;
    note_refusal(client, result, true);
    call->outcome.has_tried_commit = true;
    call->outcome.commit = id;
    call->result_if_committed = result_copy(call->arena, result);
}

static Error *open_session(Client *client, Node *node)
{
    const Login *login = &client->login;
    client->session = node_open_session(node);
    client->downfall_count = cluster_downfall_count(client->cluster, login->gateway);
    session_observe_commits(client->session, note_commit, client);
    session_borrow_memories(client->session, client->prepared, client->sequences);
    if (client->has_settings) {
        session_adopt_settings(client->session, &client->settings);
        return NULL;
    }
    if (!login->user && !login->database)
        return NULL;

    Error *error =
        session_log_in(client->session, client->call.arena, login->user, login->database);
    if (error) {
        session_close(client->session);
        client->session = NULL;
    }
    return error;
}

static Error *make_call(Runtime *runtime, void *argument)
{
    Client *client = argument;
    Call *call = &client->call;
    NodeId gateway = client->login.gateway;
    Node *node = cluster_node(client->cluster, gateway);
    call->has_found_no_gateway = !node;
    if (client->status != TRANSACTION_IDLE && !has_session(client)) {
        call->has_found_no_gateway = true;
        client->status = TRANSACTION_IDLE;
        return error_new(call->arena, SQLSTATE_CONNECTION_FAILURE,
                         "n%u has crashed, and the transaction with it", gateway);
    }
    if (!node)
        return error_new(call->arena, SQLSTATE_CONNECTION_FAILURE, "n%u is starting up", gateway);
    if (!has_session(client))
        TRY(open_session(client, node));

    session_set_default_distribution(client->session, client->default_distribution);
    Error *error = call->task((Gateway){runtime, node, client->session}, call->arena,
                              call->argument, &call->outcome);
    client->status = session_status(client->session);
    call->settings = arena_allocate_uninitialized(call->arena, sizeof(Settings));
    settings_copy(call->settings, session_lasting_settings(client->session));
    return error;
}

Error *client_task_execute(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    return session_execute(gateway.session, arena, argument, &outcome->result);
}

void client_start(Client *client, Arena *arena, uint64_t label, const char *sql)
{
    client_start_task(client, arena, label, client_task_execute, sql);
}

void client_start_task(Client *client, Arena *arena, uint64_t label, ClientTask *task,
                       const void *argument)
{
    ASSERT(!client_is_busy(client));
    set_active(client, true);
    if (!client->rewinds)
        client_mark(client);
    client->call = (Call){.arena = arena,
                          .task = task,
                          .argument = argument,
                          .prepared_moment = prepared_set_now(client->prepared)};
    client->call.job = simulator_start(cluster_simulator(client->cluster), client->login.gateway,
                                       label, make_call, client);
}

static void cancel_in_session(void *argument)
{
    const Client *client = argument;
    if (has_session(client) && runtime_node(runtime_current()) == client->login.gateway)
        session_cancel(client->session);
}

void client_cancel(Client *client)
{
    if (has_session(client))
        fiber_spawn(simulator_runtime(cluster_simulator(client->cluster), client->login.gateway),
                    "cancel", cancel_in_session, client);
}

/* ORACLE-13 */
static Circumstances take_stock(Client *client, bool was_lost)
{
    Journal *journal = cluster_journal(client->cluster);
    Stretch *stretch = &client->stretch;
    const Outcome *outcome = &client->call.outcome;
    stretch->may_write |= outcome->result.may_write;
    stretch->writing_calls += stretch->may_write;
    journal->writing_calls += stretch->may_write;

    Circumstances circumstances = cluster_circumstances_since(client->cluster, stretch->began);
    circumstances.has_lost_gateway = was_lost || client->call.has_found_no_gateway;
    circumstances.had_rival =
        stretch->may_write &&
        (journal->active_clients > 1 || journal->writing_calls > stretch->writing_calls);
    circumstances.was_cancelled = outcome->result.was_cancelled;
    circumstances.has_tried_commit = outcome->has_tried_commit;
    return circumstances;
}

/* TEST-42: a call can return and still be lost, and has then changed nothing unless it committed.
 */
static void take_over_session(Client *client, bool is_void)
{
    const Call *call = &client->call;
    if (call->settings && !is_void) {
        settings_copy(&client->settings, call->settings);
        client->has_settings = true;
    } else {
        prepared_set_rewind(client->prepared, call->prepared_moment);
    }
}

/* Of a job that has ended. */
static void collect(Client *client)
{
    Call *call = &client->call;
    Outcome *outcome = &call->outcome;
    bool was_lost = job_was_lost(call->job);
    outcome->error = simulator_await(cluster_simulator(client->cluster), call->arena, call->job);
    call->job = NULL;
    take_over_session(client, was_lost && !outcome->has_tried_commit);
    if (was_lost) {
        client->status = TRANSACTION_IDLE;
        outcome->result = call->result_if_committed;
    }
    if (was_lost && outcome->has_tried_commit)
        outcome->error = error_new(call->arena, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN,
                                   "%s during a commit", outcome->error->message);
    cluster_retry_counts(client->cluster)->by_sessions += outcome->result.retries;
    bool was_run_again = outcome->result.retries > call->result_if_committed.retries;
    if (was_run_again || error_is(outcome->error, SQLSTATE_SERIALIZATION_FAILURE))
        note_refusal(client, &outcome->result, was_run_again);
    outcome->circumstances = take_stock(client, was_lost);
    set_active(client, client->status != TRANSACTION_IDLE);
}

bool client_is_busy(Client *client)
{
    if (client->call.job && job_has_ended(client->call.job))
        collect(client);
    return client->call.job;
}

bool client_has_tried_commit(const Client *client)
{
    return client->call.outcome.has_tried_commit;
}

Outcome client_outcome(const Client *client)
{
    ASSERT(!client->call.job);
    return client->call.outcome;
}

Outcome client_await(Client *client, Arena *arena)
{
    Error *stall = clients_await_any(&client, 1, arena, NO_DEADLINE);
    if (stall)
        return (Outcome){.error = stall};
    ASSERT(!client_is_busy(client));
    return client_outcome(client);
}

typedef LIST(Client *const) ClientList;

static bool has_any_ended(void *context)
{
    const ClientList *clients = context;
    EACH(client, *clients) {
        if (!(*client)->call.job || job_has_ended((*client)->call.job))
            return true;
    }
    return false;
}

Error *clients_await_any(Client *const *clients, size_t count, Arena *arena, Nanoseconds patience)
{
    ASSERT(count > 0);
    Simulator *simulator = cluster_simulator(clients[0]->cluster);
    Nanoseconds deadline = patience == NO_DEADLINE ? patience : simulator_now(simulator) + patience;
    ClientList list = {.items = clients, .count = count};
    return simulator_run_until(simulator, arena, has_any_ended, &list, deadline);
}
