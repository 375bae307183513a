#include "harness/script/retry.h"

#include "base/random.h"
#include "kv/txn/timing.h"

#define FIRST_PAUSE (10 * MILLISECONDS)
#define LONGEST_PAUSE (4 * SECONDS)

enum {
    ATTEMPTS_UNDER_FAULTS = 8,
    MOST_ATTEMPTS = 16,
};

bool error_is_transient(const Error *error)
{
    return error_is(error, SQLSTATE_SERIALIZATION_FAILURE) ||
           error_is(error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN) ||
           error_is(error, SQLSTATE_CONNECTION_FAILURE);
}

/* TEST-47 */
static bool is_worth_retrying(const Cluster *cluster, const Record *record, const Error *error)
{
    return error_is_transient(error) && simulator_fault_count(cluster_simulator(cluster)) > 0 &&
           !(record && record_names_error(record, error));
}

/* TEST-48 */
Error *retry(Cluster *cluster, Arena *arena, uint64_t label, const Record *record,
             AttemptFunction *function, void *context)
{
    Attempt attempt = {.label = label};
    Error *error = function(context, arena, attempt);
    while (is_worth_retrying(cluster, record, error) && attempt.number + 1 < MOST_ATTEMPTS) {
        Nanoseconds pause = MIN(FIRST_PAUSE << attempt.number, LONGEST_PAUSE);
        attempt.number++;
        attempt.label = random_mix(label, attempt.number);
        cluster_retry_counts(cluster)->by_runner++;
        if (attempt.number == ATTEMPTS_UNDER_FAULTS)
            cluster_suspend_faults(cluster);
        error = simulator_run_for(cluster_simulator(cluster), arena, pause);
        if (!error)
            error = function(context, arena, attempt);
    }
    if (attempt.number >= ATTEMPTS_UNDER_FAULTS)
        cluster_resume_faults(cluster);
    return error;
}

typedef struct ChoreRun {
    Cluster *cluster;
    Chore chore;
    Outcome outcome;
} ChoreRun;

static Error *attempt_chore(void *context, Arena *arena, Attempt attempt)
{
    ChoreRun *run = context;
    NodeId first = run->chore.gateway ? run->chore.gateway : 1;
    Login login = {.gateway = cluster_gateway_from(run->cluster, first, attempt.number)};
    Client *client = client_open(run->cluster, arena, login);
    client_start_task(client, arena, attempt.label, run->chore.task, run->chore.argument);
    run->outcome = client_await(client, arena);
    client_close(client);
    return run->outcome.error;
}

Outcome retry_chore(Cluster *cluster, Arena *arena, Chore chore)
{
    ChoreRun run = {.cluster = cluster, .chore = chore};
    Error *error = retry(cluster, arena, chore.label, chore.record, attempt_chore, &run);
    run.outcome.error = error;
    return run.outcome;
}

typedef struct Question {
    TransactionId commit;
    uint64_t *timestamp;
} Question;

static Error *ask_outcome(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)outcome;
    const Question *question = argument;
    return kv_commit_timestamp(node_kv(gateway.node), arena, question->commit, question->timestamp);
}

Error *retry_ask_outcome(Cluster *cluster, Arena *arena, uint64_t label, TransactionId commit,
                         uint64_t *timestamp)
{
    Question question = {commit, timestamp};
    Chore chore = {ask_outcome, &question, .label = bytes_hash(bytes_of_text("outcome"), label)};
    cluster_retry_counts(cluster)->outcomes_asked++;
    return retry_chore(cluster, arena, chore).error;
}
