#include "kv/range/proposal.h"

#include "kv/range/solo.h"
#include "kv/range/testimony.h"
#include "runtime/reach.h"

#define QUORUM_PATIENCE (5 * SECONDS)

enum {
    PROPOSER_BITS = 8,
    COUNT_BITS = 36,
};

static uint64_t next_command_id(Ranges *ranges)
{
    uint64_t run = runtime_run_number(ranges->runtime) - 1;
    uint64_t number = run << COUNT_BITS | ++ranges->command_count;
    return number << PROPOSER_BITS | runtime_node(ranges->runtime);
}

NodeId command_proposer(uint64_t id)
{
    return id & ((1 << PROPOSER_BITS) - 1);
}

uint64_t command_number(uint64_t id)
{
    return id >> PROPOSER_BITS;
}

static bool still_leads(const Replica *replica, uint64_t term)
{
    return raft_is_leader(replica->raft) && raft_term(replica->raft) == term;
}

static Nanoseconds deadline_for(const Replica *replica)
{
    return runtime_now(replica->ranges->runtime) + QUORUM_PATIENCE;
}

bool proposal_start(Proposal *proposal, Replica *replica, Arena *arena, const RangeCommand *command,
                    const RaftMembers *members)
{
    *proposal = (Proposal){replica, arena, .next = replica->proposals};
    RangeCommand named = *command;
    named.id = next_command_id(replica->ranges);
    uint64_t commit = raft_commit_index(replica->raft);
    if (!replica_is_serving(replica) ||
        !raft_propose(replica_raft(replica), message_pack(arena, &named.base), members,
                      &proposal->position))
        return false;
    testify_proposed(replica, command, proposal->position.index);
    testify_committed(replica, commit);
    solo_note_proposal(replica, command, proposal->position.index);
    replica->proposals = proposal;
    replica_schedule(replica);
    return true;
}

bool proposal_await(Proposal *proposal)
{
    Replica *replica = proposal->replica;
    Nanoseconds deadline = deadline_for(replica);
    while (!proposal->is_applied && still_leads(replica, proposal->position.term) &&
           replica_await_turn(replica, "a quorum to store an entry", deadline))
        continue;
    Proposal **link = &replica->proposals;
    while (*link != proposal)
        link = &(*link)->next;
    *link = proposal->next;
    PROBE_IF(!proposal->is_applied, "range/proposal-abandoned");
    if (!proposal->is_applied)
        replica->abandoned = proposal->position;
    return proposal->is_applied;
}

Findings *propose_write(Replica *replica, Arena *arena, RangeRequest *write)
{
    RangeCommand command = RANGE_COMMAND__INIT;
    command.write = write;
    Proposal proposal;
    if (proposal_start(&proposal, replica, arena, &command, NULL))
        proposal_await(&proposal);
    return proposal.findings;
}

Proposal *proposal_of(const Replica *replica, const RaftEntry *entry)
{
    for (Proposal *proposal = replica->proposals; proposal; proposal = proposal->next) {
        if (proposal->position.index == entry->index && proposal->position.term == entry->term)
            return proposal;
    }
    return NULL;
}

/*
 * REPLICA-8: a transaction takes its commit timestamp only once its intents are acknowledged. So
 * those of every commit up to a timestamp that exists already precede this round.
 */
Confirmation confirmation_start(Replica *replica)
{
    Confirmation confirmation = {replica, raft_term(replica->raft),
                                 .covers = liveness_newest(replica->ranges->liveness)};
    confirmation.round = raft_request_confirmation(replica_raft(replica));
    replica_schedule(replica);
    return confirmation;
}

bool confirmation_await(const Confirmation *confirmation)
{
    Replica *replica = confirmation->replica;
    Nanoseconds deadline = deadline_for(replica);
    while (still_leads(replica, confirmation->term)) {
        if (raft_confirmed_round(replica->raft) >= confirmation->round) {
            replica->covered = MAX(replica->covered, confirmation->covers);
            return true;
        }
        if (!replica_await_turn(replica, "a quorum to confirm the leader", deadline))
            break;
    }
    PROBE("range/confirmation-failed");
    return false;
}
