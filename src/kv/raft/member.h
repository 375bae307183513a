/* The state of a member, and what the files of this folder ask of each other. */
#pragma once

#include "base/random.h"
#include "kv/raft/log.h"

enum {
    RAFT_ELECTION_TICKS = 10, /* a time-out is at least this, and less than twice this */
    RAFT_QUORUM_TICKS = 20,   /* for which a leader bears a quorum's silence */
    RAFT_TRANSFER_TICKS = 10,
    RAFT_HEARTBEAT_TICKS = 3,
    RAFT_ATTEMPTS = 3, /* time-outs in a row, after which a member goes quiet */
    RAFT_RETRIES = 4,  /* lest a retry that fails at once be repeated without end */
    RAFT_WINDOW_BYTES = 4 * 1024 * 1024,
    RAFT_BATCHES_PER_WINDOW = 4,
};

typedef enum RaftRole {
    RAFT_FOLLOWER,
    RAFT_PRE_CANDIDATE,
    RAFT_CANDIDATE,
    RAFT_LEADER,
} RaftRole;

/* What a leader must send to a peer even if it has no entries for it. Each covers those before. */
typedef enum RaftDebt {
    RAFT_OWES_NOTHING,
    RAFT_OWES_NOTICE,
    RAFT_OWES_HEARTBEAT,
    RAFT_OWES_SNAPSHOT,
} RaftDebt;

/* A leader's view of another member's log. */
typedef struct RaftProgress {
    uint64_t match;         /* known to be durable there */
    uint64_t sent;          /* the next append follows this index */
    uint64_t window_offset; /* of the log, where the bytes in flight begin */
    uint64_t series;
    uint64_t commit_sent;
    uint64_t round; /* the last that it answered */
    uint32_t silent_ticks;
    uint32_t ticks_since_append;
    bool is_probing; /* no entries are sent until it is known to hold `sent` */
    RaftDebt debt;
} RaftProgress;

typedef struct RaftPeer {
    RaftId id;
    bool is_voter;
    bool is_leaving; /* removed by an entry that was not yet committed */
    bool has_granted;
    bool has_spoken;  /* since the last tick */
    uint32_t retries; /* since it returned, or the last tick by which it had spoken */
    RaftProgress progress;
} RaftPeer;

/* Numbers of rounds of confirmation. None is greater than `requested`. */
typedef struct RaftRounds {
    uint64_t requested;
    uint64_t begun;
    uint64_t readable; /* its read index is applied */
    uint64_t confirmed;
    uint64_t settled; /* confirmed, or given up with the leadership */
    uint64_t requested_at_tick;
} RaftRounds;

/* A follower's answer to all the appends that it has accepted since work was last taken. */
typedef struct RaftAcknowledgement {
    RaftId to; /* 0 if none is due */
    uint64_t index;
    uint64_t round;
} RaftAcknowledgement;

/* What will be true once the owner has finished the work that it took. */
typedef struct RaftPromise {
    bool is_open;
    uint64_t vote_term; /* 0 if the work stores no vote */
    RaftEntry *snapshot;
    RaftPosition applied;
    const RaftMembers *members; /* NULL if the work leaves them alone */
} RaftPromise;

struct Raft {
    Heap *heap;
    Arena *arena; /* of the lists, which are emptied and used again */
    RaftId id;
    RandomStream random;
    uint64_t window_bytes;
    RaftBugs bugs;

    RaftRole role;
    RaftId leader;
    RaftVote vote;
    bool must_store_vote;
    bool has_own_vote; /* as a candidate: it is durable */
    bool is_taking_over;
    bool is_quiet;
    uint32_t elapsed_ticks;
    uint32_t timeout_ticks;
    uint32_t attempts;

    RaftLog log;
    uint64_t commit;
    RaftPosition applied;
    RaftPosition stored_base; /* behind the log's until a snapshot is installed */
    RaftEntry *snapshot;      /* received and not yet taken; an entry has the same fields */

    RaftEntry *applied_members;
    const RaftMembers *members; /* the last in the log, committed or not */
    const RaftMembers *previous_members;
    uint64_t members_index;
    bool is_voter;
    LIST(RaftPeer) peers;
    LIST(RaftId) unreachable;

    RaftId successor; /* to whom the leadership is being handed */
    bool must_call_successor;
    RaftRounds rounds;

    LIST(RaftMessage) outbox; /* what may leave only once the state behind it is durable */
    RaftAcknowledgement acknowledgement;
    RaftPromise promise;
};

typedef uint64_t RaftMeasure(const Raft *raft, const RaftPeer *peer);

/* membership.c */

RaftPeer *raft_peer(const Raft *raft, RaftId id); /* NULL if there is none */
bool raft_is_reachable(const Raft *raft, RaftId id);

/* The greatest value that a majority of the voters reach. `own` is this member's. */
uint64_t raft_quorum_value(const Raft *raft, RaftMeasure *measure, uint64_t own);
bool raft_can_reach_quorum(const Raft *raft);

bool raft_may_stand(const Raft *raft);

/* No voter, by a change that is committed. */
bool raft_is_outsider(const Raft *raft, RaftId id);
bool raft_is_single_change(const RaftMembers *before, const RaftMembers *after);

/* Finds the members in force. Called whenever an entry or a snapshot with some comes or goes. */
void raft_refresh_members(Raft *raft);
void raft_set_applied_members(Raft *raft, const RaftMembers *members);

/* election.c */

void raft_become_follower(Raft *raft, uint64_t term);
void raft_restart_timer(Raft *raft);
void raft_tick_election(Raft *raft);
void raft_stand(Raft *raft, bool is_taking_over);
void raft_ask_for_vote(Raft *raft, const RaftPeer *peer);
void raft_count_votes(Raft *raft);
void raft_receive_vote_request(Raft *raft, const RaftMessage *request);
void raft_receive_vote_reply(Raft *raft, const RaftMessage *reply);

/* follower.c */

void raft_receive_append(Raft *raft, const RaftMessage *append);
void raft_receive_take_over(Raft *raft, const RaftMessage *message);

/* leader.c */

void raft_become_leader(Raft *raft);
void raft_tick_leader(Raft *raft);
void raft_advance_commit(Raft *raft);
bool raft_leader_has_messages(const Raft *raft);
void raft_take_leader_messages(Raft *raft, Arena *arena, RaftMessageList *messages);

/* replication.c */

/* Of a peer of which nothing is known, just before the leader appends an entry. */
RaftProgress raft_first_progress(const Raft *raft, RaftId id);
void raft_owe(RaftPeer *peer, RaftDebt debt);
bool raft_has_appends(const Raft *raft, const RaftPeer *peer);
void raft_take_appends(Raft *raft, RaftPeer *peer, Arena *arena, RaftMessageList *messages);
void raft_receive_append_reply(Raft *raft, const RaftMessage *reply);

/* confirmation.c */

bool raft_is_confirming(const Raft *raft);
void raft_begin_round(Raft *raft);
void raft_advance_rounds(Raft *raft);
void raft_abandon_rounds(Raft *raft);

/* quiet.c */

/* On a leader's tick. Returns whether it went quiet. */
bool raft_try_to_quieten(Raft *raft);
bool raft_has_given_up(const Raft *raft);

/* On a leader: something suggests that the peer has not heard all that was sent to it. */
void raft_doubt_peer(Raft *raft, RaftPeer *peer);
void raft_receive_nudge(Raft *raft, const RaftMessage *nudge);

/* work.c */

RaftMessage raft_message(const Raft *raft, RaftMessage__Kind kind, RaftId to);

/* Adds a message to the outbox. The caller may fill in more, until the next is added. */
RaftMessage *raft_post(Raft *raft, RaftMessage__Kind kind, RaftId to);
