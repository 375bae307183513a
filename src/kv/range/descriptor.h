/* Range descriptors, their members, and the keys under which their addresses are stored. */
#pragma once

#include "kv/raft/raft.h"
#include "kv/range/key_space.h"
#include "kv/store/mvcc.h"
#include "proto/range.pb-c.h"

enum {
    ROOT_RANGE_ID = 1,
    FOUNDING_RANGE_COUNT = 3,
    FOUNDING_STORE = 0,      /* the id of a store that was there when the cluster began */
    MESSAGE_BYTES = 1 << 20, /* of rows in one message; the last row may go past this */
};

/*
 * A member's id names its node, the store that the node had then, and the generation at which it
 * joined. So a node that loses its disk, or leaves and comes back, is another member, with a
 * greater id, and no member ever forgets a vote.
 */
RaftId member_new(uint64_t generation, uint32_t store, NodeId node);
NodeId member_node(RaftId member);
uint32_t member_store(RaftId member);

/* The voters, and then the learners. */
size_t range_member_count(const RangeDescriptor *range);
RaftId range_member(const RangeDescriptor *range, size_t position);

/* 0 if there is none. A node has at most one. */
RaftId range_member_on(const RangeDescriptor *range, NodeId node);

size_t wanted_replica_count(uint32_t node_count);

/* The range of a new cluster that has this id, from 1 to FOUNDING_RANGE_COUNT. */
RangeDescriptor *range_at_founding(Arena *arena, uint64_t id, uint32_t node_count);

RangeDescriptor *range_copy(Arena *arena, const RangeDescriptor *range);
RangeDescriptor *range_decode(Arena *arena, Bytes stored);
Span range_span(const RangeDescriptor *range);
bool range_can_merge(const RangeDescriptor *range);

/* Whether the range that holds `key` has an address. The root range does not. */
bool key_has_address(Bytes key);

/* A key so little below `key` that hardly a range starts in between. */
Bytes key_shortly_before(Arena *arena, Bytes key);

Bytes range_address_key(Arena *arena, const RangeDescriptor *range);

/* The addresses of the range that holds `key`, and of the later ones of its level. */
Span range_addresses_from(Arena *arena, Bytes key);

/* A request with one row, which borrows `key`. */
RangeRequest *request_for_key(Arena *arena, RangeOperation operation, Bytes key);

/* The key by which a request finds its range: its least, or the anchor of a reverse scan. */
Bytes request_first_key(const RangeRequest *request);

/* The end of a request's last span. */
Bytes request_end_key(const RangeRequest *request);

/* A number as 8 bytes that sort as it does, after a prefix. */
Bytes number_key(Arena *arena, const char *prefix, uint64_t number);

/* 0 if absent. */
uint64_t number_of(Bytes value);
