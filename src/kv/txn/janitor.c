#include "kv/txn/janitor.h"

#include "kv/txn/conflict.h"
#include "kv/txn/record.h"
#include "runtime/event.h"
#include "runtime/fiber.h"
#include "runtime/reach.h"

enum {
    IDLE_ROUNDS = 2,
    RECORD_ROUNDS = 300, /* that a record outlives its transaction, at the least */
};

/* Of the transactions whose snapshot is below `timestamp`. */
static Error *recover_intents(Kv *kv, Arena *arena, Span span, Timestamp timestamp, Stance stance)
{
    RangeRequest request = RANGE_REQUEST__INIT;
    request.operation = RANGE_OPERATION__RANGE_FIND_INTENTS;
    request.timestamp = timestamp;
    Findings *findings = NULL;
    TRY(router_sweep(kv->router, arena, &request, span, &findings));
    Contender contender = {kv, stance, .ignored = &(IdList){0}, .ignored_arena = arena};
    return settle_conflicts(&contender, arena, findings);
}

/*
 * TXN-13: once no further commit can be recorded, and no intent is left that a record speaks for,
 * the records can go.
 */
static Error *forget_records(Kv *kv, Arena *arena, Timestamp timestamp)
{
    RangeRequest request = RANGE_REQUEST__INIT;
    request.operation = RANGE_OPERATION__RANGE_SEAL;
    request.timestamp = timestamp;
    Findings *findings = NULL;
    TRY(router_sweep(kv->router, arena, &request, records_below(arena, timestamp), &findings));
    TRY(recover_intents(kv, arena, kv_key_space(), timestamp, STANCE_JANITOR));
    ranges_secure_writes(kv->ranges, (Bytes){0});
    request.operation = RANGE_OPERATION__RANGE_FORGET;
    TRY(router_sweep(kv->router, arena, &request, records_below(arena, timestamp), &findings));
    EVENT(kv->runtime, "records-forgotten", NUMBER_FIELD("timestamp", timestamp));
    return NULL;
}

/* What fails is tried again in a later round. */
static void run_janitor(void *argument)
{
    Kv *kv = argument;
    Arena *arena = arena_create_lasting(runtime_heap(kv->runtime));
    Timestamp forgotten = 0;
    Timestamp old_horizon = 0;
    uint64_t old_round = 0;
    for (;; arena_reset(arena)) {
        kv->is_recovering = false;
        ranges_await_round(kv->ranges);
        kv->is_recovering = true;
        SpanList spans = ranges_with_idle_intents(kv->ranges, arena, IDLE_ROUNDS);
        PROBE_IF(spans.count > 0, "transaction/idle-intents");
        EACH(span, spans) {
            Arena *scratch = arena_create_child(arena);
            recover_intents(kv, scratch, *span, NEWEST_TIMESTAMP, STANCE_READER);
            arena_destroy(scratch);
        }

        if (liveness_round(kv->liveness) - old_round < RECORD_ROUNDS)
            continue;
        if (old_horizon > forgotten && ranges_leads_root(kv->ranges) &&
            !forget_records(kv, arena, old_horizon))
            forgotten = old_horizon;
        old_horizon = liveness_horizon(kv->liveness);
        old_round = liveness_round(kv->liveness);
    }
}

void janitor_start(Kv *kv)
{
    fiber_spawn_daemon(kv->runtime, "janitor", run_janitor, kv);
}
