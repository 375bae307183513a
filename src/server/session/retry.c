#include "server/session/retry.h"

#include "runtime/event.h"
#include "runtime/fiber.h"
#include "runtime/reach.h"

enum {
    MOST_RETRIES = 50,
    MOST_DOUBLINGS = 9,
    CONNECTION_FAILURES_BEFORE_LOCAL_PLAN = 2,
};

#define FIRST_BACK_OFF (2 * MILLISECONDS)
#define PATIENCE (20 * SECONDS)

/* A first attempt may be slow only because it waited for a writer, and still deserves another. */
#define PATIENCE_AFTER_FIRST_FAILURE (9 * SECONDS)

Retry retry_start(Runtime *runtime)
{
    return (Retry){.runtime = runtime, .deadline = runtime_now(runtime) + PATIENCE};
}

/* MEMORY-7: another attempt may find the disk mended, or do without that node. */
bool error_is_fault_of_node(const Error *error)
{
    return error_is(error, SQLSTATE_CONNECTION_FAILURE) || error_is(error, SQLSTATE_IO_ERROR) ||
           error_is(error, SQLSTATE_DISK_FULL);
}

bool error_may_be_retried(const Error *error)
{
    return error_is(error, SQLSTATE_SERIALIZATION_FAILURE) || error_is_fault_of_node(error);
}

/* SESSION-15 */
bool retry_allows(const Retry *retry, const Error *error, bool was_distributed)
{
    if (!error_may_be_retried(error))
        return false;
    /* SESSION-16: two streams that time out take all the patience that there is. */
    bool is_local_plan_next =
        was_distributed && error_is_fault_of_node(error) &&
        retry->connection_failures + 1 == CONNECTION_FAILURES_BEFORE_LOCAL_PLAN;
    return retry->count == 0 || is_local_plan_next ||
           (retry->count < MOST_RETRIES && runtime_now(retry->runtime) < retry->deadline);
}

void retry_back_off(Retry *retry, const Error *error)
{
    Runtime *runtime = retry->runtime;
    if (retry->count == 0)
        retry->deadline = MAX(retry->deadline, runtime_now(runtime) + PATIENCE_AFTER_FIRST_FAILURE);
    PROBE_IF(retry->count >= 3, "session/many-retries");
    uint64_t longest = (uint64_t)FIRST_BACK_OFF << MIN(retry->count, MOST_DOUBLINGS);
    retry->count++;
    retry->connection_failures += error_is_fault_of_node(error);
    EVENT(runtime, "statement-retried", NUMBER_FIELD("retry", retry->count),
          TEXT_FIELD("sqlstate", error->sqlstate));
    fiber_sleep_interruptibly(
        runtime, (Nanoseconds)(longest - runtime_choose(runtime, "back-off", longest / 2)));
}

/* SESSION-16 */
bool retry_wants_local_plan(const Retry *retry)
{
    PROBE_IF(retry->connection_failures >= CONNECTION_FAILURES_BEFORE_LOCAL_PLAN,
             "session/local-plan");
    return retry->connection_failures >= CONNECTION_FAILURES_BEFORE_LOCAL_PLAN;
}

/* SESSION-17 */
Error *retry_give_up(Arena *arena, Error *error)
{
    if (!error_is_fault_of_node(error))
        return error;
    PROBE("session/out-of-reach");
    return error_new(arena, SQLSTATE_SERIALIZATION_FAILURE,
                     "the transaction was rolled back, as part of the cluster is out of reach: %s",
                     error->message);
}
