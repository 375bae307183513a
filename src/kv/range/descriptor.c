#include "kv/range/descriptor.h"

#include "base/buffer.h"

enum {
    NODE_BITS = 8,
    STORE_BITS = 24,
    REPLICA_COUNT = 3,
    NEARNESS_BYTES = 16,
};

RaftId member_new(uint64_t generation, uint32_t store, NodeId node)
{
    ASSERT(generation <= UINT32_MAX && store >> STORE_BITS == 0 && node >> NODE_BITS == 0);
    return (generation << STORE_BITS | store) << NODE_BITS | node;
}

NodeId member_node(RaftId member)
{
    return member & ((1 << NODE_BITS) - 1);
}

uint32_t member_store(RaftId member)
{
    return member >> NODE_BITS & ((1 << STORE_BITS) - 1);
}

size_t range_member_count(const RangeDescriptor *range)
{
    return range->members->n_voters + range->members->n_learners;
}

RaftId range_member(const RangeDescriptor *range, size_t position)
{
    const RaftMembers *members = range->members;
    return position < members->n_voters ? members->voters[position]
                                        : members->learners[position - members->n_voters];
}

RaftId range_member_on(const RangeDescriptor *range, NodeId node)
{
    for (size_t i = 0; i < range_member_count(range); i++) {
        if (member_node(range_member(range, i)) == node)
            return range_member(range, i);
    }
    return 0;
}

/* Two replicas would survive no more failures than one. */
size_t wanted_replica_count(uint32_t node_count)
{
    return node_count >= REPLICA_COUNT ? REPLICA_COUNT : 1;
}

/* RANGE-1 */
RangeDescriptor *range_at_founding(Arena *arena, uint64_t id, uint32_t node_count)
{
    static const char *const bounds[] = {FIRST_ADDRESS_PREFIX, ADDRESS_PREFIX, RECORD_PREFIX,
                                         KV_END_KEY};
    RangeDescriptor *range = NEW_MESSAGE(arena, range_descriptor);
    range->id = id;
    range->generation = 1;
    range->start = bytes_to_field(bytes_of_text(bounds[id - 1]));
    range->end = bytes_to_field(bytes_of_text(bounds[id]));
    range->home = 1;
    range->next_id = id < FOUNDING_RANGE_COUNT ? id + 1 : 0;
    range->members = NEW_MESSAGE(arena, raft_members);
    for (NodeId node = 1; node <= wanted_replica_count(node_count); node++)
        MESSAGE_APPEND(arena, range->members, voters, member_new(0, FOUNDING_STORE, node));
    return range;
}

RangeDescriptor *range_copy(Arena *arena, const RangeDescriptor *range)
{
    RangeDescriptor *copy = arena_copy(arena, range, sizeof *range);
    copy->start = bytes_to_field(bytes_copy(arena, bytes_of_field(range->start)));
    copy->end = bytes_to_field(bytes_copy(arena, bytes_of_field(range->end)));
    copy->members = NEW_MESSAGE(arena, raft_members);
    for (size_t i = 0; i < range->members->n_voters; i++)
        MESSAGE_APPEND(arena, copy->members, voters, range->members->voters[i]);
    for (size_t i = 0; i < range->members->n_learners; i++)
        MESSAGE_APPEND(arena, copy->members, learners, range->members->learners[i]);
    return copy;
}

RangeDescriptor *range_decode(Arena *arena, Bytes stored)
{
    RangeDescriptor *range = message_unpack(arena, &range_descriptor__descriptor, stored);
    ASSERT(range && range->members);
    return range;
}

Span range_span(const RangeDescriptor *range)
{
    return (Span){bytes_of_field(range->start), bytes_of_field(range->end)};
}

bool range_can_merge(const RangeDescriptor *range)
{
    return range->id > FOUNDING_RANGE_COUNT;
}

bool key_has_address(Bytes key)
{
    return bytes_compare(key, bytes_of_text(ADDRESS_PREFIX)) >= 0;
}

Bytes key_shortly_before(Arena *arena, Bytes key)
{
    Buffer before = {.arena = arena};
    buffer_append(&before, key);
    if (before.data[before.size - 1]-- == 0)
        before.size--;
    else
        memset(buffer_extend(&before, NEARNESS_BYTES), UINT8_MAX, NEARNESS_BYTES);
    return buffer_bytes(&before);
}

static Bytes address_prefix(Bytes key)
{
    bool is_address = bytes_start_with(key, bytes_of_text(ADDRESS_PREFIX));
    return bytes_of_text(is_address ? FIRST_ADDRESS_PREFIX : ADDRESS_PREFIX);
}

Bytes range_address_key(Arena *arena, const RangeDescriptor *range)
{
    return bytes_join(arena, address_prefix(bytes_of_field(range->start)),
                      bytes_of_field(range->end));
}

Span range_addresses_from(Arena *arena, Bytes key)
{
    Bytes prefix = address_prefix(key);
    return (Span){bytes_successor(arena, bytes_join(arena, prefix, key)),
                  bytes_prefix_end(arena, prefix)};
}

RangeRequest *request_for_key(Arena *arena, RangeOperation operation, Bytes key)
{
    RangeRequest *request = NEW_MESSAGE(arena, range_request);
    request->operation = operation;
    MESSAGE_APPEND(arena, request, rows, kv_row_new(arena, (Version){.key = key}));
    return request;
}

Bytes request_first_key(const RangeRequest *request)
{
    if (request->is_reverse)
        return bytes_of_field(request->anchor);
    return bytes_of_field(request->n_rows > 0 ? request->rows[0]->key : request->spans[0]->start);
}

Bytes request_end_key(const RangeRequest *request)
{
    return bytes_of_field(request->spans[request->n_spans - 1]->end);
}

Bytes number_key(Arena *arena, const char *prefix, uint64_t number)
{
    Buffer key = {.arena = arena};
    buffer_append_text(&key, prefix);
    buffer_append_big_endian(&key, number, sizeof number);
    return buffer_bytes(&key);
}

uint64_t number_of(Bytes value)
{
    return big_endian_read(value.data, MIN(value.size, sizeof(uint64_t)));
}
