#include "kv/txn/coordinator.h"

#include <string.h>

#include "base/buffer.h"
#include "kv/txn/record.h"
#include "runtime/fault.h"
#include "runtime/reach.h"

#define ANSWER_PATIENCE (1 * SECONDS)

/* An id is the snapshot, the gateway, its run and a count. */
enum {
    NODE_OFFSET = sizeof(Timestamp)
};

const RpcMethod status_method = {"transaction-status", &status_request__descriptor,
                                 &status_response__descriptor};

static void hold_horizon(const Kv *kv)
{
    liveness_hold(kv->liveness, kv->oldest ? kv->oldest->floor : NEWEST_TIMESTAMP);
}

Coordinator *coordinator_open(Kv *kv, size_t room_for_keys)
{
    Arena *arena = arena_create(runtime_heap(kv->runtime));
    Coordinator *coordinator = NEW(arena, Coordinator);
    *coordinator = (Coordinator){kv,
                                 arena,
                                 .floor = liveness_newest(kv->liveness),
                                 .room_for_keys = room_for_keys,
                                 .unlisted = hull_new(arena),
                                 .pins = 1,
                                 .older = kv->youngest};
    *(kv->youngest ? &kv->youngest->younger : &kv->oldest) = coordinator;
    kv->youngest = coordinator;
    hold_horizon(kv);
    return coordinator;
}

TransactionId coordinator_take_id(Coordinator *coordinator, Timestamp snapshot)
{
    Kv *kv = coordinator->kv;
    Buffer id = {.arena = coordinator->arena};
    buffer_append_big_endian(&id, snapshot, sizeof snapshot);
    buffer_append_big_endian(&id, runtime_node(kv->runtime), sizeof(NodeId));
    buffer_append_big_endian(&id, runtime_run_number(kv->runtime), sizeof(uint32_t));
    buffer_append_big_endian(&id, ++kv->transaction_count, sizeof(uint64_t));
    ASSERT(id.size == sizeof coordinator->id.bytes && snapshot >= coordinator->floor);
    memcpy(coordinator->id.bytes, id.data, id.size);
    return coordinator->id;
}

NodeId gateway_of(Bytes id)
{
    ASSERT(id.size == sizeof(TransactionId));
    return (NodeId)big_endian_read(id.data + NODE_OFFSET, sizeof(NodeId));
}

void coordinator_enter(Coordinator *coordinator, Phase phase, Timestamp commit_timestamp)
{
    coordinator->phase = phase;
    coordinator->commit_timestamp = commit_timestamp;
    condition_broadcast(coordinator->kv->runtime, &coordinator->changed);
}

/* TXN-30 */
void coordinator_note_writes(Coordinator *coordinator, Arena *scratch, const RangeRequest *request)
{
    coordinator->key_count += request->n_rows;
    for (size_t i = 0; i < request->n_rows; i++) {
        Bytes key = bytes_of_field(request->rows[i]->key);
        if (!room_take(&coordinator->room_for_keys, key.size)) {
            Bytes last = bytes_of_field(request->rows[request->n_rows - 1]->key);
            hull_widen(&coordinator->unlisted, (Span){key, bytes_successor(scratch, last)});
            return;
        }
        APPEND(coordinator->arena, &coordinator->written, bytes_copy(coordinator->arena, key));
    }
}

void coordinator_note_revert(Coordinator *coordinator, size_t key_count)
{
    coordinator->key_count = key_count;
    if (key_count <= coordinator->written.count) {
        coordinator->written.count = key_count;
        hull_clear(&coordinator->unlisted);
    }
    coordinator->reverts++;
    condition_broadcast(coordinator->kv->runtime, &coordinator->changed);
}

static IdList copy_ids(Arena *arena, IdList ids)
{
    IdList copy = {0};
    EACH(id, ids)
        APPEND(arena, &copy, bytes_to_field(bytes_copy(arena, bytes_of_field(*id))));
    return copy;
}

static bool are_same_ids(IdList left, IdList right)
{
    for (size_t i = 0; i < left.count && left.count == right.count; i++) {
        if (!bytes_equal(bytes_of_field(left.items[i]), bytes_of_field(right.items[i])))
            return false;
    }
    return left.count == right.count;
}

void coordinator_wait_for(Coordinator *coordinator, IdList waits_for)
{
    if (are_same_ids(coordinator->waits_for, waits_for))
        return;
    if (coordinator->waits_arena)
        arena_destroy(coordinator->waits_arena);
    coordinator->waits_arena = arena_create_child(coordinator->arena);
    coordinator->waits_for = copy_ids(coordinator->waits_arena, waits_for);
    coordinator->waits_version++;
    condition_broadcast(coordinator->kv->runtime, &coordinator->changed);
}

static void unpin(Coordinator *coordinator)
{
    if (--coordinator->pins == 0)
        arena_destroy(coordinator->arena);
}

static void unlist(Coordinator *coordinator)
{
    Kv *kv = coordinator->kv;
    *(coordinator->older ? &coordinator->older->younger : &kv->oldest) = coordinator->younger;
    *(coordinator->younger ? &coordinator->younger->older : &kv->youngest) = coordinator->older;
    hold_horizon(kv);
    unpin(coordinator);
}

/* TXN-11: whatever this leaves undone is done by whoever meets it, or by the janitor. */
static void clean_up(void *argument)
{
    Coordinator *coordinator = argument;
    Kv *kv = coordinator->kv;
    Bytes id = id_bytes(&coordinator->id);
    Fate fate = {.commit_timestamp = coordinator->commit_timestamp};
    fault_delay(kv->runtime, "transaction/slow-clean-up");
    bool is_known =
        coordinator->phase == PHASE_ENDED || !record_decide(kv, coordinator->arena, id, 0, &fate);
    PROBE_IF(!is_known, "transaction/fate-stays-unknown");
    if (is_known && !fault_fires(kv->runtime, "transaction/abandon-intents")) {
        resolve_intents(kv, coordinator->arena, id, coordinator->written, fate);
        resolve_intents_within(kv, coordinator->arena, id, hull_span(&coordinator->unlisted), fate);
    }
    unlist(coordinator);
}

void coordinator_close(Coordinator *coordinator)
{
    ASSERT(coordinator->phase >= PHASE_ENDED);
    if (coordinator->key_count > 0)
        fiber_spawn(coordinator->kv->runtime, "transaction-clean-up", clean_up, coordinator);
    else
        unlist(coordinator);
}

/* TXN-7: one that has yet to ask for its timestamp will get a later one than the reader has. */
static StatusResponse__Status status_of(const Coordinator *coordinator,
                                        const StatusRequest *request)
{
    switch (coordinator->phase) {
    case PHASE_ENDED:
        return STATUS_RESPONSE__STATUS__ENDED;
    case PHASE_UNKNOWN:
        return STATUS_RESPONSE__STATUS__UNKNOWN;
    case PHASE_TIMING:
        return STATUS_RESPONSE__STATUS__PENDING;
    default: {
        if (request->awaits_end && request->reverts != coordinator->reverts)
            return STATUS_RESPONSE__STATUS__REVERTED;
        bool is_later =
            coordinator->phase == PHASE_OPEN || coordinator->commit_timestamp > request->timestamp;
        return is_later && !request->awaits_end ? STATUS_RESPONSE__STATUS__LATER
                                                : STATUS_RESPONSE__STATUS__PENDING;
    }
    }
}

static Error *serve_status(void *service, Arena *arena, const void *message, void *reply)
{
    Kv *kv = service;
    const StatusRequest *request = message;
    StatusResponse *response = reply;
    Coordinator *coordinator = kv->youngest;
    while (coordinator &&
           !bytes_equal(id_bytes(&coordinator->id), bytes_of_field(request->transaction)))
        coordinator = coordinator->older;
    if (!coordinator)
        return NULL;

    coordinator->pins++;
    Nanoseconds deadline = runtime_now(kv->runtime) + ANSWER_PATIENCE;
    while (
        status_of(coordinator, request) == STATUS_RESPONSE__STATUS__PENDING &&
        coordinator->waits_version == request->waits_version &&
        condition_wait_until(kv->runtime, &coordinator->changed, "a transaction to end", deadline))
        continue;
    IdList waits_for = copy_ids(arena, coordinator->waits_for);
    response->status = status_of(coordinator, request);
    response->commit_timestamp = coordinator->commit_timestamp;
    response->waits_for = waits_for.items;
    response->n_waits_for = waits_for.count;
    response->waits_version = coordinator->waits_version;
    response->reverts = coordinator->reverts;
    unpin(coordinator);
    return NULL;
}

void coordinators_start(Kv *kv)
{
    rpc_serve(kv->runtime, &status_method, serve_status, kv);
}
