/* Envelopes between the replicas of a range: Raft's messages, and news of members that come and go.
 */
#pragma once

#include "kv/range/replica.h"

void transport_start(Ranges *ranges);

typedef struct Parcel {
    EnvelopeBatch batch;
    const uint64_t *cause; /* of its newest message */
} Parcel;

/* Raft messages on their way out, to leave as one message for each node. */
typedef struct Outgoing {
    Ranges *ranges;
    Arena *arena;
    LIST(Parcel) parcels; /* by node */
} Outgoing;

/*
 * Borrows the messages and their cause until they are sent, and gives those that want it the
 * replica's image.
 */
void outgoing_add(Outgoing *outgoing, const Replica *replica, RaftMessageList messages,
                  const uint64_t *cause);
void outgoing_send(Outgoing *outgoing);

/* The rest is for the worker, between two works of the replica. */

/* Sends a member what it needs to create its replica. */
void transport_seed(Replica *replica, Arena *arena, RaftId member);

void transport_tell_removed(const Replica *replica, RaftId member);

/* Destroys a doomed replica. If the range has merged, the other members are told. */
void transport_retire(Replica *replica, Arena *arena);

/* Deals with an envelope that was held for the worker. */
void transport_open(Ranges *ranges, Arena *arena, const Envelope *envelope);
