#include "kv/txn/conflict.h"

#include "kv/txn/coordinator.h"
#include "kv/txn/record.h"
#include "runtime/bug.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/reach.h"

enum {
    MOST_FAILED_CALLS = 3 /* a lost connection alone is no reason to abort somebody */
};

/*
 * TXN-8: each waiter publishes the chain of those that it waits for, so a cycle soon comes back to
 * all who are in it. They agree that the youngest gives way.
 */
static Error *check_for_deadlock(Coordinator *waiter, Arena *arena, Bytes holder,
                                 const StatusResponse *response)
{
    Bytes self = id_bytes(&waiter->id);
    IdList chain = {0};
    APPEND(arena, &chain, bytes_to_field(holder));
    bool is_youngest = bytes_compare(self, holder) > 0;
    bool is_cycle = false;
    for (size_t i = 0; i < response->n_waits_for && !is_cycle; i++) {
        int order = bytes_compare(self, bytes_of_field(response->waits_for[i]));
        is_cycle = order == 0;
        is_youngest &= order >= 0;
        if (!is_cycle)
            APPEND(arena, &chain, response->waits_for[i]);
    }
    PROBE_IF(is_cycle && !is_youngest, "transaction/deadlock-outlasted");
    if (!is_cycle || !is_youngest) {
        coordinator_wait_for(waiter, chain);
        return NULL;
    }
    PROBE_IF(chain.count > 1, "transaction/long-deadlock");
    EVENT(waiter->kv->runtime, "deadlock-broken", NUMBER_FIELD("transactions", chain.count + 1));
    return error_new(arena, SQLSTATE_SERIALIZATION_FAILURE,
                     "could not serialize access: deadlock among %zu transactions",
                     chain.count + 1);
}

static uint64_t *reverts_heard_of(const Contender *writer, Bytes holder)
{
    MapEntry *entry = map_entry(writer->reverts_heard, holder);
    if (!entry->value)
        entry->value = NEW(writer->reverts_heard->arena, uint64_t);
    return entry->value;
}

/* Asks until the answer is not PENDING. A gateway that cannot be reached gives UNKNOWN. */
static Error *ask_gateway(const Contender *contender, Arena *arena, Bytes holder,
                          StatusResponse *answer)
{
    Kv *kv = contender->kv;
    StatusRequest request = STATUS_REQUEST__INIT;
    request.transaction = bytes_to_field(holder);
    request.timestamp = contender->timestamp;
    request.awaits_end = contender->stance == STANCE_WRITER;
    request.waits_version = request.awaits_end ? UINT64_MAX : 0;
    request.reverts = request.awaits_end ? *reverts_heard_of(contender, holder) : 0;
    for (size_t failures = 0; failures < MOST_FAILED_CALLS;) {
        Arena *scratch = arena_create_child(arena);
        StatusResponse *response = NULL;
        Error *error = NULL;
        if (rpc_call_interruptibly(kv->runtime, scratch, gateway_of(holder), &status_method,
                                   &request, (void **)&response)) {
            error = fiber_check_interruption(kv->runtime, scratch);
            failures++;
        } else if (response->status != STATUS_RESPONSE__STATUS__PENDING) {
            *answer = *response;
            return NULL;
        } else if (bug_is_on(kv->runtime, "K21") && contender->purpose == PURPOSE_BACKFILL) {
            answer->status = STATUS_RESPONSE__STATUS__LATER;
            return NULL;
        } else {
            if (request.waits_version == UINT64_MAX)
                EVENT(kv->runtime, "transaction-waiting", NUMBER_FIELD("for", gateway_of(holder)));
            request.waits_version = response->waits_version;
            if (request.awaits_end)
                error = check_for_deadlock(contender->coordinator, scratch, holder, response);
        }
        TRY(error);
        arena_destroy(scratch);
    }
    PROBE("transaction/gateway-unreachable");
    return NULL;
}

/* TXN-11 */
static Error *settle(const Contender *contender, Arena *arena, Bytes holder, BytesList keys)
{
    Kv *kv = contender->kv;
    StatusResponse answer = STATUS_RESPONSE__INIT;
    if (contender->stance != STANCE_JANITOR) {
        Error *error = ask_gateway(contender, arena, holder, &answer);
        if (contender->coordinator)
            coordinator_wait_for(contender->coordinator, (IdList){0});
        TRY(error);
    }
    if (answer.status == STATUS_RESPONSE__STATUS__LATER) {
        PROBE("transaction/read-past-intent");
        APPEND(contender->ignored_arena, contender->ignored,
               bytes_to_field(bytes_copy(contender->ignored_arena, holder)));
        return NULL;
    }
    if (answer.status == STATUS_RESPONSE__STATUS__REVERTED && contender->reverts_heard) {
        *reverts_heard_of(contender, holder) = answer.reverts; /* TXN-20 */
        return NULL;
    }
    Fate fate = {.commit_timestamp = answer.commit_timestamp};
    if (answer.status == STATUS_RESPONSE__STATUS__UNKNOWN) {
        TRY(record_decide(kv, arena, holder, 0, &fate));
        PROBE_IF(fate.commit_timestamp > 0, "transaction/recovered-commit");
        fate.may_be_running = fate.commit_timestamp == 0;
        EVENT(kv->runtime, "intents-recovered", NUMBER_FIELD("keys", keys.count),
              NUMBER_FIELD("timestamp", fate.commit_timestamp));
    }
    return resolve_intents(kv, arena, holder, keys, fate);
}

Error *settle_conflicts(const Contender *contender, Arena *arena, const Findings *findings)
{
    Map keys_by_holder = {.arena = arena};
    for (size_t i = 0; i < findings->n_conflicts; i++) {
        const Conflict *conflict = findings->conflicts[i];
        MapEntry *entry = map_entry(&keys_by_holder, bytes_of_field(conflict->transaction));
        if (!entry->value)
            entry->value = NEW(arena, BytesList);
        APPEND(arena, (BytesList *)entry->value, bytes_of_field(conflict->key));
    }
    PROBE_IF(keys_by_holder.entries.count > 1, "transaction/many-holders");
    fault_delay(contender->kv->runtime, "transaction/slow-conflict");
    EACH(entry, keys_by_holder.entries)
        TRY(settle(contender, arena, entry->key, *(BytesList *)entry->value));
    return NULL;
}
