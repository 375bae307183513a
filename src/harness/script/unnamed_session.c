#include "harness/script/unnamed_session.h"

#include <string.h>

#include "base/random.h"
#include "harness/script/retry.h"
#include "server/session/portal.h"

/* A record of the open transaction, and enough of its outcome to know it again. */
typedef struct BlockStep {
    Request request;
    char sqlstate[6]; /* empty for success */
    bool is_data_error;
    uint64_t row_count;
} BlockStep;

struct UnnamedSession {
    Cluster *cluster;
    Client *client;
    Arena *block_arena;
    LIST(BlockStep) block;     /* from BEGIN on */
    bool has_suspended_faults; /* until the block ends */
    bool is_partly_committed;  /* so that no replay can undo it */
};

typedef struct Delivery {
    UnnamedSession *session;
    Request request;
    Outcome outcome;
} Delivery;

UnnamedSession *unnamed_session_create(Cluster *cluster, Arena *arena)
{
    UnnamedSession *session = NEW(arena, UnnamedSession);
    *session = (UnnamedSession){.cluster = cluster,
                                .client = client_open(cluster, arena, (Login){.gateway = 1}),
                                .block_arena = arena_create_child(arena)};
    return session;
}

Client *unnamed_session_client(const UnnamedSession *session)
{
    return session->client;
}

static Outcome send_request(const UnnamedSession *session, Arena *arena, Request request,
                            uint64_t label)
{
    client_set_default_distribution(session->client, request.distribution);
    return request.send(session->client, arena, request.record, label);
}

static BlockStep step_of(Request request, const Outcome *outcome)
{
    BlockStep step = {.request = request,
                      .is_data_error = outcome->error && error_is_about_data(outcome->error)};
    if (outcome->error)
        memcpy(step.sqlstate, outcome->error->sqlstate, sizeof step.sqlstate);
    else
        step.row_count = result_row_count(&outcome->result);
    return step;
}

static Error *fail_transaction(Gateway gateway, Arena *arena, const void *argument,
                               Outcome *outcome)
{
    (void)arena;
    (void)argument;
    (void)outcome;
    session_fail(gateway.session);
    return NULL;
}

/* Its first outcome has been judged, so another session must not have changed it meanwhile. */
static Error *replay_step(const UnnamedSession *session, Arena *arena, const BlockStep *step,
                          uint64_t label)
{
    if (strcmp(step->sqlstate, SQLSTATE_QUERY_CANCELED) == 0) {
        client_start_task(session->client, arena, label, fail_transaction, NULL);
        return client_await(session->client, arena).error;
    }
    Outcome outcome = send_request(session, arena, step->request, label);
    BlockStep again = step_of(step->request, &outcome);
    if (strcmp(again.sqlstate, step->sqlstate) == 0 && again.row_count == step->row_count)
        return NULL;
    if (again.is_data_error && step->is_data_error)
        return NULL; /* which of several comes first is up to the plan and the order of rows */
    if (error_is_transient(outcome.error) || error_is_internal(outcome.error))
        return outcome.error;
    if (error_is(outcome.error, SQLSTATE_QUERY_CANCELED))
        return error_new(arena, SQLSTATE_SERIALIZATION_FAILURE, "the replay was cancelled");
    return error_new(arena, SQLSTATE_INTERNAL_ERROR,
                     "a fault undid the transaction, and line %zu ended differently in its replay",
                     step->request.record->line);
}

/* TEST-45 */
static Error *replay_block(const UnnamedSession *session, Arena *arena, uint64_t label)
{
    EACH(step, session->block) {
        Arena *scratch = arena_create_child(arena);
        TRY(replay_step(session, scratch, step, random_mix(label, step->request.record->label)));
        arena_destroy(scratch);
    }
    return NULL;
}

/* TEST-46: turns 40003 into success or 40001. */
static Error *resolve_unknown(Delivery *delivery, Arena *arena, uint64_t label)
{
    uint64_t *timestamp = &delivery->outcome.result.commit_timestamp;
    delivery->outcome.was_in_doubt = true;
    const Error *error = retry_ask_outcome(delivery->session->cluster, arena, label,
                                           delivery->outcome.commit, timestamp);
    if (error)
        return error_new(arena, SQLSTATE_INTERNAL_ERROR,
                         "the outcome of the commit stayed unknown, %s: %s", error->sqlstate,
                         error->message);
    if (*timestamp)
        return NULL;
    return error_new(arena, SQLSTATE_SERIALIZATION_FAILURE, "the commit did not happen: %s",
                     delivery->outcome.error->message);
}

/* TEST-49: whether the record might commit one transaction and go on with another. */
static bool may_be_compound(const Record *record)
{
    const char *semicolon = strchr(record->sql, ';');
    return (semicolon && semicolon[1] != 0) || strcasestr(record->sql, " chain");
}

static bool has_committed_part(const Delivery *delivery)
{
    const Outcome *outcome = &delivery->outcome;
    return outcome->has_tried_commit && may_be_compound(delivery->request.record) &&
           (!outcome->error || outcome->result.previous);
}

/* Returns the error to retry, and leaves in the delivery the one to report. */
static Error *attempt_request(void *context, Arena *arena, Attempt attempt)
{
    Delivery *delivery = context;
    UnnamedSession *session = delivery->session;
    if (attempt.number > 0 || session->block.count == 0) {
        client_move(
            session->client,
            cluster_gateway_from(session->cluster, delivery->request.gateway, attempt.number));
        client_rewind(session->client);
        TRY(replay_block(session, arena, attempt.label));
    }

    delivery->outcome = send_request(session, arena, delivery->request, attempt.label);
    session->is_partly_committed |= has_committed_part(delivery);
    if (session->is_partly_committed)
        return NULL;

    Error *error = delivery->outcome.error;
    if (delivery->request.record->expectation.kind == EXPECT_MODEL &&
        error_is_unaccounted(error, delivery->outcome.circumstances))
        return NULL; /* ORACLE-13 */
    if (error_is(error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN) &&
        !record_names_error(delivery->request.record, error) &&
        simulator_fault_count(cluster_simulator(session->cluster)) > 0)
        delivery->outcome.error = resolve_unknown(delivery, arena, attempt.label);
    return delivery->outcome.error;
}

static void end_block(UnnamedSession *session)
{
    if (session->has_suspended_faults)
        cluster_resume_faults(session->cluster);
    client_mark(session->client);
    arena_reset(session->block_arena);
    *session =
        (UnnamedSession){session->cluster, session->client, .block_arena = session->block_arena};
}

/* TEST-44 */
Outcome unnamed_session_run(UnnamedSession *session, Arena *arena, Request request)
{
    Delivery delivery = {.session = session, .request = request};
    const Record *record = request.record;
    if (may_be_compound(record) && !session->has_suspended_faults) {
        session->has_suspended_faults = true;
        cluster_suspend_faults(session->cluster);
    }
    Error *error =
        retry(session->cluster, arena, record->label, record, attempt_request, &delivery);
    if (error)
        delivery.outcome.error = error;

    if (client_status(session->client) == TRANSACTION_IDLE)
        end_block(session);
    else
        APPEND(session->block_arena, &session->block, step_of(request, &delivery.outcome));
    return delivery.outcome;
}
