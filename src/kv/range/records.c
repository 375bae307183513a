#include "kv/range/records.h"

#include "base/buffer.h"

/* All but the first two are followed by a range's id. */
#define STORE_KEY "s"
#define ROSTER_KEY "n"
#define REPLICA_PREFIX "r"
#define VOTE_PREFIX "v"
#define TOMBSTONE_PREFIX "t"
#define ENTRY_PREFIX "e" /* and then by an index */

static void put(Area records, Bytes key, Bytes value)
{
    store_put(records, (Version){key, UNVERSIONED, .value = value});
}

static Bytes with_number(Arena *arena, Bytes start, uint64_t number)
{
    Buffer bytes = {.arena = arena};
    buffer_append(&bytes, start);
    buffer_append_big_endian(&bytes, number, sizeof number);
    return buffer_bytes(&bytes);
}

bool records_store_id(Area records, Arena *arena, uint32_t *store)
{
    Bytes stored = store_get(records, arena, bytes_of_text(STORE_KEY), UNVERSIONED);
    *store = (uint32_t)number_of(stored);
    return stored.data != NULL;
}

void records_put_store_id(Area records, Arena *arena, uint32_t store)
{
    put(records, bytes_of_text(STORE_KEY), number_key(arena, "", store));
}

RosterImage *records_roster(Area records, Arena *arena)
{
    Bytes stored = store_get(records, arena, bytes_of_text(ROSTER_KEY), UNVERSIONED);
    RosterImage *roster = stored.data ? message_unpack(arena, &roster_image__descriptor, stored)
                                      : NEW_MESSAGE(arena, roster_image);
    ASSERT(roster);
    return roster;
}

void records_put_roster(Area records, Arena *arena, const RosterImage *roster)
{
    put(records, bytes_of_text(ROSTER_KEY), message_pack(arena, &roster->base));
}

typedef struct Listing {
    Arena *arena;
    const ProtobufCMessageDescriptor *kind;
    LIST(void *) messages;
} Listing;

static bool list_message(void *context, const Version *version)
{
    Listing *listing = context;
    void *message = message_unpack(listing->arena, listing->kind, version->value);
    ASSERT(message);
    APPEND(listing->arena, &listing->messages, message);
    return true;
}

static Listing list_under(Area records, Arena *arena, Bytes prefix,
                          const ProtobufCMessageDescriptor *kind)
{
    Listing listing = {arena, .kind = kind};
    store_walk(records, (Span){prefix, bytes_prefix_end(arena, prefix)}, list_message, &listing);
    return listing;
}

ReplicaRecordList records_replicas(Area records, Arena *arena)
{
    Listing listing =
        list_under(records, arena, bytes_of_text(REPLICA_PREFIX), &replica_record__descriptor);
    ReplicaRecordList replicas = {0};
    EACH(message, listing.messages)
        APPEND(arena, &replicas, *message);
    return replicas;
}

void records_put_replica(Area records, Arena *arena, const ReplicaRecord *record)
{
    put(records, number_key(arena, REPLICA_PREFIX, record->state->range->id),
        message_pack(arena, &record->base));
}

RaftVote records_vote(Area records, Arena *arena, uint64_t range_id)
{
    Bytes stored = store_get(records, arena, number_key(arena, VOTE_PREFIX, range_id), UNVERSIONED);
    if (!stored.data)
        return (RaftVote){0};
    return (RaftVote){number_of(stored),
                      big_endian_read(stored.data + sizeof(uint64_t), sizeof(RaftId))};
}

void records_put_vote(Area records, Arena *arena, uint64_t range_id, RaftVote vote)
{
    put(records, number_key(arena, VOTE_PREFIX, range_id),
        with_number(arena, number_key(arena, "", vote.term), vote.candidate));
}

RaftEntryList records_log(Area records, Arena *arena, uint64_t range_id)
{
    Listing listing = list_under(records, arena, number_key(arena, ENTRY_PREFIX, range_id),
                                 &raft_entry__descriptor);
    RaftEntryList entries = {0};
    EACH(message, listing.messages)
        APPEND(arena, &entries, *message);
    return entries;
}

static Bytes entry_key(Arena *arena, uint64_t range_id, uint64_t index)
{
    return with_number(arena, number_key(arena, ENTRY_PREFIX, range_id), index);
}

void records_put_entry(Area records, Arena *arena, uint64_t range_id, const RaftEntry *entry)
{
    put(records, entry_key(arena, range_id, entry->index), message_pack(arena, &entry->base));
}

void records_erase_entries(Area records, Arena *arena, uint64_t range_id, uint64_t first,
                           uint64_t last)
{
    store_erase(records, (Span){entry_key(arena, range_id, first),
                                bytes_successor(arena, entry_key(arena, range_id, last))});
}

void records_bury(Area records, Arena *arena, uint64_t range_id, RaftId tombstone)
{
    store_remove(records, number_key(arena, REPLICA_PREFIX, range_id), UNVERSIONED);
    store_remove(records, number_key(arena, VOTE_PREFIX, range_id), UNVERSIONED);
    records_erase_entries(records, arena, range_id, 0, UINT64_MAX);
    put(records, number_key(arena, TOMBSTONE_PREFIX, range_id), number_key(arena, "", tombstone));
}

RaftId records_tombstone(Area records, Arena *arena, uint64_t range_id)
{
    return number_of(
        store_get(records, arena, number_key(arena, TOMBSTONE_PREFIX, range_id), UNVERSIONED));
}
