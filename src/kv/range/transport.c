#include "kv/range/transport.h"

#include "kv/range/image.h"
#include "kv/range/records.h"
#include "kv/range/testimony.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/lineage.h"

static const RpcMethod raft_method = {"raft", &envelope_batch__descriptor, NULL};

/* A log may name a member before the roster has its node. */
static Parcel *parcel_for(Outgoing *outgoing, NodeId node)
{
    while (outgoing->parcels.count <= node)
        APPEND(outgoing->arena, &outgoing->parcels, {.batch = ENVELOPE_BATCH__INIT});
    return &outgoing->parcels.items[node];
}

void outgoing_add(Outgoing *outgoing, const Replica *replica, RaftMessageList messages,
                  const uint64_t *cause)
{
    Arena *arena = outgoing->arena;
    EACH(message, messages) {
        Envelope *envelope = NEW_MESSAGE(arena, envelope);
        envelope->range = replica->range_id;
        envelope->message = *message;
        if ((*message)->snapshot) {
            envelope->message = arena_copy(arena, *message, sizeof **message);
            envelope->message->snapshot = image_attach(replica, arena, (*message)->snapshot);
        }
        Parcel *parcel = parcel_for(outgoing, member_node((*message)->to));
        if (!parcel->cause || *cause > *parcel->cause)
            parcel->cause = cause;
        MESSAGE_APPEND(arena, &parcel->batch, envelopes, envelope);
    }
}

void outgoing_send(Outgoing *outgoing)
{
    for (NodeId node = 1; node < outgoing->parcels.count; node++) {
        const Parcel *parcel = &outgoing->parcels.items[node];
        if (parcel->batch.n_envelopes == 0)
            continue;
        lineage_adopt_cause(outgoing->ranges->runtime, *parcel->cause);
        rpc_post(outgoing->ranges->runtime, node, &raft_method, &parcel->batch);
    }
    outgoing->parcels.count = 0;
}

typedef struct Notice {
    Envelope__Kind kind;
    uint64_t range_id;
    RaftId from;
    RaftId to;
    RaftSnapshot *snapshot;
} Notice;

static void post(const Ranges *ranges, Notice notice)
{
    RaftMessage message = RAFT_MESSAGE__INIT;
    message.from = notice.from;
    message.to = notice.to;
    message.snapshot = notice.snapshot;
    Envelope envelope = ENVELOPE__INIT;
    envelope.kind = notice.kind;
    envelope.range = notice.range_id;
    envelope.message = &message;
    EnvelopeBatch batch = ENVELOPE_BATCH__INIT;
    batch.envelopes = (Envelope *[]){&envelope};
    batch.n_envelopes = 1;
    rpc_post(ranges->runtime, member_node(notice.to), &raft_method, &batch);
}

static void answer(const Ranges *ranges, const Envelope *envelope, Envelope__Kind kind)
{
    post(ranges,
         (Notice){kind, envelope->range, envelope->message->to, .to = envelope->message->from});
}

/* REPLICA-3: every message that found no replica asks for a seed, but one is enough. */
void transport_seed(Replica *replica, Arena *arena, RaftId member)
{
    uint64_t bit = UINT64_C(1) << member_node(member) % 64;
    if (range_member_on(replica_range(replica), member_node(member)) != member ||
        replica->chores.seeded_nodes & bit)
        return;
    replica->chores.seeded_nodes |= bit;
    RaftSnapshot *seed = image_attach(replica, arena, raft_applied_snapshot(replica->raft, arena));
    post(replica->ranges,
         (Notice){ENVELOPE__KIND__SEED, replica->range_id, replica->id, member, seed});
}

void transport_tell_removed(const Replica *replica, RaftId member)
{
    post(replica->ranges,
         (Notice){ENVELOPE__KIND__REMOVED, replica->range_id, replica->id, .to = member});
}

void transport_retire(Replica *replica, Arena *arena)
{
    const RangeDescriptor *range = replica_range(replica);
    for (size_t i = 0; replica->tombstone == EVERY_MEMBER && i < range_member_count(range); i++) {
        if (range_member(range, i) != replica->id)
            post(replica->ranges, (Notice){ENVELOPE__KIND__MERGED, range->id, replica->id,
                                           .to = range_member(range, i)});
    }
    replica_destroy(replica, arena);
}

static void step(Replica *replica, const RaftMessage *message)
{
    uint64_t commit = raft_commit_index(replica->raft);
    raft_step(replica_raft(replica), message);
    testify_committed(replica, commit);
}

/* False if that takes the worker. */
static bool open_at_once(Replica *replica, const Envelope *envelope)
{
    switch (envelope->kind) {
    case ENVELOPE__KIND__RAFT:
        step(replica, envelope->message);
        if (fault_fires(replica->ranges->runtime, "raft/repeat-message"))
            step(replica, envelope->message);
        break;
    case ENVELOPE__KIND__CREATED:
        raft_note_loss(replica_raft(replica), envelope->message->from);
        if (!raft_leader(replica->raft))
            raft_campaign(replica_raft(replica));
        break;
    case ENVELOPE__KIND__REMOVED:
        replica_doom(replica, replica->id);
        break;
    case ENVELOPE__KIND__MERGED:
        replica_doom(replica, EVERY_MEMBER);
        break;
    default:
        return false;
    }
    replica_schedule(replica);
    return true;
}

static void plant_seed(Ranges *ranges, Arena *arena, const Envelope *envelope)
{
    const RaftSnapshot *seed = envelope->message->snapshot;
    const RangeImage *image = image_of_snapshot(arena, seed);
    replica_create(ranges, arena, envelope->message->to, image_put_in_new_area(image, ranges),
                   image->state, (RaftPosition){seed->index, seed->term});
    ranges->needs_sync = true;
    EVENT(ranges->runtime, "replica-seeded", NUMBER_FIELD("range", envelope->range),
          NUMBER_FIELD("index", seed->index));
    answer(ranges, envelope, ENVELOPE__KIND__CREATED);
}

/* REPLICA-2 */
static void open_for_missing(Ranges *ranges, Arena *arena, const Envelope *envelope)
{
    RaftId tombstone = records_tombstone(ranges->records, arena, envelope->range);
    bool is_raft = envelope->kind == ENVELOPE__KIND__RAFT;
    if (is_raft && tombstone == EVERY_MEMBER)
        answer(ranges, envelope, ENVELOPE__KIND__MERGED);
    else if (is_raft && tombstone < envelope->message->to)
        answer(ranges, envelope, ENVELOPE__KIND__MISSING);
    else if (envelope->kind == ENVELOPE__KIND__SEED && tombstone < envelope->message->to)
        plant_seed(ranges, arena, envelope);
}

void transport_open(Ranges *ranges, Arena *arena, const Envelope *envelope)
{
    RaftId to = envelope->message->to;
    Replica *replica = replica_with_id(ranges, envelope->range);
    if (replica && replica->id < to && envelope->kind == ENVELOPE__KIND__SEED) {
        replica_doom(replica, replica->id);
        transport_retire(replica, arena);
        replica = NULL;
    }
    if (!replica || replica->id < to)
        open_for_missing(ranges, arena, envelope);
    else if (replica->id == to && envelope->kind == ENVELOPE__KIND__MISSING)
        transport_seed(replica, arena, envelope->message->from);
    else if (replica->id == to)
        open_at_once(replica, envelope);
}

/* A replica that is missing may be about to split off, so the worker gets a turn before it says so.
 */
static void hold(Ranges *ranges, Arena *arena, const Envelope *envelope)
{
    APPEND(ranges->held_arena, &ranges->held,
           message_unpack(ranges->held_arena, &envelope__descriptor,
                          message_pack(arena, &envelope->base)));
    condition_broadcast(ranges->runtime, &ranges->has_work);
}

static void receive(void *service, Arena *arena, NodeId from, const void *message)
{
    (void)from;
    Ranges *ranges = service;
    const EnvelopeBatch *batch = message;
    for (size_t i = 0; i < batch->n_envelopes; i++) {
        const Envelope *envelope = batch->envelopes[i];
        if (!envelope->message || member_store(envelope->message->to) != ranges->store_id)
            continue;
        Replica *replica = replica_with_id(ranges, envelope->range);
        if (!replica || replica->id != envelope->message->to || !open_at_once(replica, envelope))
            hold(ranges, arena, envelope);
    }
}

void transport_start(Ranges *ranges)
{
    ranges->held_arena = arena_create_lasting(runtime_heap(ranges->runtime));
    rpc_listen(ranges->runtime, &raft_method, receive, ranges);
}
