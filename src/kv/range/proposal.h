/*
 * What a serving leader asks of its quorum. Starting does not yield, so that many can be under way
 * at once. Whoever starts one must await it, and keep the replica pinned until then.
 */
#pragma once

#include "kv/range/replica.h"

struct Proposal {
    Replica *replica;
    Arena *arena;
    RaftPosition position;
    bool is_applied;
    Findings *findings; /* of a write, in `arena`; NULL if the range no longer held its keys */
    Proposal *next;
};

/* Of a command's id: the node that proposed it, and a number that grows with each one there. */
NodeId command_proposer(uint64_t id);
uint64_t command_number(uint64_t id);

/* False, with nothing to await, if the replica cannot propose now. */
bool proposal_start(Proposal *proposal, Replica *replica, Arena *arena, const RangeCommand *command,
                    const RaftMembers *members);

/* False if it was not applied in time, though it still may be. */
bool proposal_await(Proposal *proposal);

/* Starts and awaits a write. NULL if it was not carried out, or may not have been. */
Findings *propose_write(Replica *replica, Arena *arena, RangeRequest *write);

/* For the worker: the proposal that this entry carries, if somebody here waits for it. */
Proposal *proposal_of(const Replica *replica, const RaftEntry *entry);

typedef struct Confirmation {
    Replica *replica;
    uint64_t term;
    uint64_t round;
    Timestamp covers;
} Confirmation;

Confirmation confirmation_start(Replica *replica);

/* Whether the replica now holds every write that was acknowledged before the start. */
bool confirmation_await(const Confirmation *confirmation);
