/*
 * One member of a Raft group, as a pure state machine: it has no clock, disk, network or fiber.
 * Its owner feeds it messages and ticks, and carries out what raft_take_work asks for.
 */
#pragma once

#include "base/bytes.h"
#include "proto/raft.pb-c.h"

typedef struct Raft Raft;
typedef uint64_t RaftId;

typedef LIST(RaftEntry *) RaftEntryList;
typedef LIST(RaftMessage *) RaftMessageList;

typedef struct RaftPosition {
    uint64_t index;
    uint64_t term;
} RaftPosition;

typedef struct RaftVote {
    uint64_t term;
    RaftId candidate; /* 0 if none */
} RaftVote;

/* The bugs of spec/bugs.md that are planted here, where there is no runtime to ask. */
typedef struct RaftBugs {
    bool acknowledges_whole_log; /* R01 */
    bool commits_whole_log;      /* R02 */
    bool counts_older_terms;     /* R03 */
} RaftBugs;

/* What a member kept on disk. raft_create copies it. */
typedef struct RaftSetup {
    RaftId id;
    uint64_t seed; /* of its election time-outs */
    RaftVote vote;
    RaftPosition base;          /* of the last entry that was compacted away */
    RaftEntryList entries;      /* all after `base` */
    uint64_t applied;           /* at least base.index */
    const RaftMembers *members; /* as of `applied` */
    RaftBugs bugs;
} RaftSetup;

/* A follower, awake and with no leader. */
Raft *raft_create(Heap *heap, const RaftSetup *setup);
void raft_destroy(Raft *raft);

bool raft_is_leader(const Raft *raft);
RaftId raft_leader(const Raft *raft); /* 0 if unknown */
uint64_t raft_term(const Raft *raft);
uint64_t raft_last_index(const Raft *raft);
uint64_t raft_commit_index(const Raft *raft);
const RaftMembers *raft_members(const Raft *raft); /* in force; good until the next change */

/* On a leader: whether the one before it told it to stand. */
bool raft_was_handed_over(const Raft *raft);

/* Limits the bytes of entries in flight to one member. */
void raft_set_window(Raft *raft, uint64_t bytes);

/* The leader has applied an entry of its own term, and is not handing the leadership over. */
bool raft_is_serving(const Raft *raft);

/* Copies what it keeps of the message. */
void raft_step(Raft *raft, const RaftMessage *message);

/* A quiet member needs no ticks, until a call other than a tick wakes it. */
void raft_tick(Raft *raft);
bool raft_is_quiet(const Raft *raft);
void raft_wake(Raft *raft);

/* The owner's belief, which may be wrong; safety does not rest on it. Every member starts true. */
void raft_set_reachable(Raft *raft, RaftId member, bool is_reachable);

/* Messages to or from the member may have been lost, or it may have restarted. */
void raft_note_loss(Raft *raft, RaftId member);

/* The same, on news that its node is up. That is worth a retry, however many have failed. */
void raft_note_return(Raft *raft, RaftId member);

/* Stands for election now, if it is a voter. */
void raft_campaign(Raft *raft);

/* Hands the leadership to a voter once that has the whole log. Gives up after a time-out. */
void raft_transfer(Raft *raft, RaftId voter);

/* On a leader: whether the member's log is known to hold every entry applied here. */
bool raft_is_caught_up(const Raft *raft, RaftId member);

/* On a leader, tells the followers the commit index now, and not with the next append or tick. */
void raft_announce_commit(Raft *raft);

/*
 * Appends an entry, or returns false: the member is not serving, or an earlier change of members
 * is not applied yet. `members` is NULL, or differs from the present ones by at most one voter.
 * The proposal took effect if, and only if, the entry applied at that index has that term.
 */
bool raft_propose(Raft *raft, Bytes data, const RaftMembers *members, RaftPosition *position);

/*
 * On a serving leader, asks for a quorum's word that it still leads, in a round that begins after
 * this call. Calls between two raft_take_work share a round. Returns the round's number, which
 * grows for as long as the Raft exists.
 */
uint64_t raft_request_confirmation(Raft *raft);

/*
 * The last round that a quorum confirmed in the term in which it was asked for, and whose read
 * index is applied. It speaks for earlier rounds only if the term has not changed since those.
 */
uint64_t raft_confirmed_round(const Raft *raft);

/*
 * What the owner must do, in the order of the fields. A message with a snapshot lacks its data:
 * the owner adds its state as it is before this work changes it.
 */
typedef struct RaftWork {
    RaftMessageList early_messages; /* may leave before anything is durable */
    const RaftSnapshot *snapshot;   /* replaces the state and the whole log; or NULL */
    const RaftVote *vote;           /* to store; or NULL */
    RaftEntryList entries;          /* to store, replacing every stored one from the first on */
    RaftMessageList messages;       /* only once the three above are durable */
    RaftEntryList committed;        /* to apply */
} RaftWork;

bool raft_has_work(const Raft *raft);

/*
 * The work lives in `arena` or in the Raft, until raft_finish_work says that all of it is done.
 * In between, every call but raft_take_work and raft_compact is allowed.
 */
RaftWork raft_take_work(Raft *raft, Arena *arena);
void raft_finish_work(Raft *raft);

/* The last entry that finished work applied, and the members there, as a snapshot with no data. */
RaftSnapshot *raft_applied_snapshot(const Raft *raft, Arena *arena);

/* Forgets the entries up to `index`, which is applied, and returns the new base. */
RaftPosition raft_compact(Raft *raft, uint64_t index);

/* On a leader, the last entry that every reachable member has; else the last applied. */
uint64_t raft_shared_index(const Raft *raft);
