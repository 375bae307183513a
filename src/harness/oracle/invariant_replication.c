/*
 * The safety of replication, by an onlooker who keeps a copy of every durable log and of what each
 * range has committed. The log of a replica that is wiped or removed stays as it was last seen: a
 * leader may still count what that replica has said.
 */
#include "harness/oracle/invariant_state.h"
#include "harness/oracle/seen_log.h"

enum {
    REMEMBERED_READS = 256, /* of a node; one that so many have overtaken goes unchecked */
};

typedef struct SeenReplica {
    int64_t member;
    SeenLog log;
    SeenLog loading; /* replaces it once told in full, which a crash may prevent */
    int64_t last_to_load;
    int64_t acknowledged; /* the index up to which it has vouched for the log that it now has */
    int64_t last_command; /* that was proposed on its node, and has been applied anywhere */
} SeenReplica;

typedef struct SeenCommit {
    int64_t term;
    uint64_t event;
    int64_t newest_timestamp; /* at that event */
    int64_t proposer;         /* these two once it has been applied */
    int64_t command;
} SeenCommit;

typedef struct SeenRange {
    SeenReplica *replicas;    /* by node */
    LIST(SeenCommit) commits; /* by index */
    int64_t committing_term;  /* the latest in which a leader has committed */
    int64_t applied;          /* anywhere */
    Map leaders;              /* by term: its leader's log, with no end to its own entries */
    Map votes;                /* a SeenVote, by term and node */
} SeenRange;

typedef struct SeenVote {
    int64_t member;
    int64_t candidate;
} SeenVote;

typedef struct SeenRead {
    int64_t number;
    uint64_t event;
} SeenRead;

struct SeenReplication {
    Map ranges;                          /* by id */
    SeenRead (*reads)[REMEMBERED_READS]; /* by node and number */
    int64_t newest_timestamp;
    int64_t oracle_term; /* in which that was given */
};

typedef struct Voters {
    NodeId nodes[MOST_VOTERS];
    size_t count;
} Voters;

#define KEY_OF(...)                                                                                \
    ((Bytes){(const uint8_t *)(int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__})})

SeenReplication *seen_replication_create(Arena *arena, uint32_t node_count)
{
    SeenReplication *replication = NEW(arena, SeenReplication);
    replication->ranges.arena = arena;
    replication->reads = (void *)NEW_ARRAY(arena, SeenRead, (node_count + 1) * REMEMBERED_READS);
    return replication;
}

/* Every range is born with its log at index 1 of term 1. */
static SeenRange *sighted_range(const Sighting *sighting)
{
    Invariants *invariants = sighting->invariants;
    Arena *arena = invariants->arena;
    int64_t id = sighted_number(sighting, "range");
    MapEntry *entry = map_entry(&invariants->replication->ranges, KEY_OF(id));
    if (!entry->value) {
        SeenRange *range = NEW(arena, SeenRange);
        *range = (SeenRange){NEW_ARRAY(arena, SeenReplica, invariants->node_count + 1),
                             .applied = 1, .leaders.arena = arena, .votes.arena = arena};
        APPEND(arena, &range->commits, {0});
        APPEND(arena, &range->commits, {.term = 1});
        entry->value = range;
    }
    return entry->value;
}

static Voters sighted_voters(const Sighting *sighting)
{
    Bytes text = sighted_bytes(sighting, "voters");
    Voters voters = {.count = 1};
    for (size_t i = 0; i < text.size; i++) {
        NodeId *node = &voters.nodes[voters.count - 1];
        if (text.data[i] == ',')
            voters.count++;
        else
            *node = *node * 10 + (text.data[i] - '0');
        ASSERT(voters.count <= MOST_VOTERS && *node <= sighting->invariants->node_count);
    }
    return voters;
}

static int64_t commit_index(const SeenRange *range)
{
    return (int64_t)range->commits.count - 1;
}

static bool is_committed(const SeenRange *range, int64_t index, int64_t term)
{
    return index <= commit_index(range) && range->commits.items[index].term == term;
}

/* How far the log holds committed entries. Two logs that agree at an index agree before it. */
static int64_t committed_part(const SeenRange *range, const SeenLog *log)
{
    int64_t index = MIN(log->last, commit_index(range));
    int64_t agreed = MIN(seen_log_base(log), index);
    for (int64_t probe = index; agreed < index; probe = index - (index - agreed) / 2) {
        if (is_committed(range, probe, seen_log_term(log, probe)))
            agreed = probe;
        else
            index = probe - 1;
    }
    return agreed;
}

/* Elections. */

/* A vote may be granted and never stored, if a later term is stored in its place. */
void see_vote(const Sighting *sighting)
{
    SeenRange *range = sighted_range(sighting);
    NodeId node = sighting->event->node;
    int64_t term = sighted_number(sighting, "term");
    SeenVote vote = {range->replicas[node].member, sighted_number(sighting, "for")};
    MapEntry *entry = map_entry(&range->votes, KEY_OF(term, node));
    const SeenVote *earlier = entry->value;
    if (earlier && earlier->member == vote.member) {
        require(sighting, earlier->candidate == vote.candidate, PART_ELECTIONS,
                "a member votes for two candidates in one term");
        return;
    }
    /* A node that was wiped is a new member, and both its votes may count. */
    SeenVote *kept = arena_copy(sighting->invariants->arena, &vote, sizeof vote);
    entry->value = kept;
    map_put(&range->votes, KEY_OF(term, node, vote.candidate), kept);
}

static bool has_won(const Sighting *sighting, const SeenRange *range, int64_t term)
{
    Voters voters = sighted_voters(sighting);
    size_t count = 0;
    for (size_t i = 0; i < voters.count; i++)
        count += !!map_get(&range->votes, KEY_OF(term, voters.nodes[i], sighting->event->node));
    return count > voters.count / 2;
}

/* The leader of the event's term has this log, and its own entries from `first` on. */
static void note_leader(const Sighting *sighting, SeenRange *range, const SeenLog *log,
                        int64_t first)
{
    Arena *arena = sighting->invariants->arena;
    int64_t term = sighted_number(sighting, "term");
    int64_t agreed = MIN(committed_part(range, log), first - 1);
    SeenLog *own = NEW(arena, SeenLog);
    seen_log_restart(own, arena, agreed, seen_log_term(log, agreed));
    for (int64_t index = agreed + 1; index < first; index = seen_log_next_term(log, index))
        seen_log_store(own, arena, index, index, seen_log_term(log, index));
    seen_log_store(own, arena, first, INT64_MAX, term);
    map_put(&range->leaders, KEY_OF(term), own);
}

void see_leader_elected(const Sighting *sighting)
{
    SeenRange *range = sighted_range(sighting);
    const SeenLog *log = &range->replicas[sighting->event->node].log;
    int64_t term = sighted_number(sighting, "term");
    require(sighting, !map_get(&range->leaders, KEY_OF(term)), PART_ELECTIONS,
            "the term has had a leader already");
    require(sighting, has_won(sighting, range, term), PART_ELECTIONS,
            "a leader lacks the votes of a majority");

    /* Votes may arrive so late that a later term has committed meanwhile. */
    require(sighting,
            term < range->committing_term ||
                seen_log_holds(log, commit_index(range), LAST(range->commits).term),
            PART_LEADER_LOG, "a leader lacks an entry that an earlier term has committed");

    note_leader(sighting, range, log, sighted_number(sighting, "index"));
}

/* Logs. */

/* The last committed entry that it has vouched for. */
static int64_t owed_index(const SeenRange *range, const SeenReplica *replica)
{
    return MIN(replica->acknowledged, committed_part(range, &replica->log));
}

static void require_kept(const Sighting *sighting, const SeenRange *range, const SeenLog *log,
                         int64_t owed)
{
    require(sighting, seen_log_holds(log, owed, range->commits.items[owed].term), PART_DURABILITY,
            "a member loses a committed entry that it has acknowledged");
}

static void restart_log(const Sighting *sighting, const SeenRange *range, SeenLog *log)
{
    int64_t index = sighted_number(sighting, "index");
    int64_t term = sighted_number(sighting, "term");
    require(sighting, is_committed(range, index, term), PART_APPLYING,
            "a replica starts from an entry that is not committed");
    seen_log_restart(log, sighting->invariants->arena, index, term);
}

static void finish_loading(const Sighting *sighting, const SeenRange *range, SeenReplica *replica)
{
    if (replica->loading.last < replica->last_to_load)
        return;
    replica->acknowledged = owed_index(range, replica);
    require_kept(sighting, range, &replica->loading, replica->acknowledged);
    SeenLog old = replica->log;
    replica->log = replica->loading;
    replica->loading = old;
    replica->last_to_load = 0;
}

void see_replica_loaded(const Sighting *sighting)
{
    SeenRange *range = sighted_range(sighting);
    SeenReplica *replica = &range->replicas[sighting->event->node];
    if (replica->member != sighted_number(sighting, "member"))
        replica->acknowledged = 0;
    replica->member = sighted_number(sighting, "member");
    replica->last_to_load = sighted_number(sighting, "last");
    restart_log(sighting, range, &replica->loading);
    finish_loading(sighting, range, replica);
}

void see_snapshot_installed(const Sighting *sighting)
{
    SeenRange *range = sighted_range(sighting);
    SeenReplica *replica = &range->replicas[sighting->event->node];
    replica->acknowledged = owed_index(range, replica);
    restart_log(sighting, range, &replica->log);
    require_kept(sighting, range, &replica->log, replica->acknowledged);
}

/* A candidate that wins and is deposed before its next turn leaves an entry, and no other sign. */
static bool has_led_unseen(const SeenRange *range, NodeId node, int64_t term)
{
    if (map_get(&range->leaders, KEY_OF(term)))
        return false;
    const SeenVote *vote = map_get(&range->votes, KEY_OF(term, node));
    return vote && vote->candidate == node;
}

static void extend_log(const Sighting *sighting, SeenRange *range, SeenLog *log)
{
    int64_t first = sighted_number(sighting, "first");
    int64_t term = sighted_number(sighting, "term");
    if (has_led_unseen(range, sighting->event->node, term))
        note_leader(sighting, range, log, first);
    const SeenLog *leader = map_get(&range->leaders, KEY_OF(term));
    if (require(sighting,
                leader && first > seen_log_base(log) && seen_log_term(leader, first) == term &&
                    seen_log_term(leader, first - 1) == seen_log_term(log, first - 1),
                PART_LOG_MATCHING, "entries follow another entry than in their leader's log"))
        seen_log_store(log, sighting->invariants->arena, first, sighted_number(sighting, "last"),
                       term);
}

void see_entries_stored(const Sighting *sighting)
{
    SeenRange *range = sighted_range(sighting);
    SeenReplica *replica = &range->replicas[sighting->event->node];
    if (replica->last_to_load > 0) {
        extend_log(sighting, range, &replica->loading);
        finish_loading(sighting, range, replica);
        return;
    }
    int64_t owed = owed_index(range, replica);
    extend_log(sighting, range, &replica->log);
    require_kept(sighting, range, &replica->log, owed);
    replica->acknowledged =
        MIN(replica->acknowledged, MAX(sighted_number(sighting, "first") - 1, 0));
}

void see_entries_acknowledged(const Sighting *sighting)
{
    SeenRange *range = sighted_range(sighting);
    SeenReplica *replica = &range->replicas[sighting->event->node];
    int64_t index = sighted_number(sighting, "index");
    int64_t leader_term = sighted_number(sighting, "term");
    const SeenLog *leader = map_get(&range->leaders, KEY_OF(leader_term));
    int64_t term = seen_log_term(&replica->log, index);
    require(sighting,
            index <= committed_part(range, &replica->log) ||
                (leader && term > 0 && term == seen_log_term(leader, index)),
            PART_LOG_MATCHING,
            "a follower acknowledges an entry of the leader's that it has not stored");
    replica->acknowledged = MAX(replica->acknowledged, index);
}

/* Commits. */

static size_t count_electors(const SeenRange *range, const Voters *voters, const SeenLog *candidate)
{
    size_t count = 0;
    for (size_t i = 0; i < voters->count; i++)
        count += seen_log_may_elect(&range->replicas[voters->nodes[i]].log, candidate);
    return count;
}

static void require_safe(const Sighting *sighting, const SeenRange *range, int64_t index,
                         int64_t term)
{
    Voters voters = sighted_voters(sighting);
    size_t holders = 0;
    bool has_rival = false;
    for (size_t i = 0; i < voters.count; i++) {
        const SeenLog *log = &range->replicas[voters.nodes[i]].log;
        if (seen_log_holds(log, index, term))
            holders++;
        else
            has_rival |= count_electors(range, &voters, log) > voters.count / 2;
    }
    require(sighting, holders > voters.count / 2, PART_COMMITTING,
            "a leader commits an entry that no majority has stored");
    require(sighting, !has_rival, PART_COMMITTING,
            "a leader commits an entry that a voter who could still be elected lacks");
}

void see_entries_committed(const Sighting *sighting)
{
    SeenRange *range = sighted_range(sighting);
    int64_t index = sighted_number(sighting, "index");
    int64_t term = sighted_number(sighting, "term");
    const SeenLog *leader = map_get(&range->leaders, KEY_OF(term));
    if (!require(sighting, leader, PART_ELECTIONS, "a member commits in a term that has no leader"))
        return;
    int64_t known = MIN(index, commit_index(range));
    require(sighting, seen_log_holds(leader, known, range->commits.items[known].term),
            PART_APPLYING, "a leader commits another entry at an index that is committed");
    if (index == known)
        return;
    require_safe(sighting, range, index, seen_log_term(leader, index));
    range->committing_term = MAX(range->committing_term, term);
    Invariants *invariants = sighting->invariants;
    while (++known <= index)
        APPEND(invariants->arena, &range->commits,
               {seen_log_term(leader, known), sighting->event->id,
                .newest_timestamp = invariants->replication->newest_timestamp});
}

void see_commit_learned(const Sighting *sighting)
{
    int64_t index = sighted_number(sighting, "index");
    require(sighting,
            is_committed(sighted_range(sighting), index, sighted_number(sighting, "term")),
            PART_APPLYING, "a follower takes an entry for committed that is not");
}

/* A node's commands reach a log in the order in which it made them. */
static void note_first_application(const Sighting *sighting, SeenRange *range, SeenCommit applied)
{
    SeenCommit *commit = &range->commits.items[++range->applied];
    commit->proposer = applied.proposer;
    commit->command = applied.command;
    if (applied.proposer == 0)
        return;
    SeenReplica *proposer = &range->replicas[applied.proposer];
    require(sighting, applied.command > proposer->last_command, PART_COMMANDS,
            "a command is applied again, or after a later one of its proposer");
    proposer->last_command = applied.command;
}

void see_entry_applied(const Sighting *sighting)
{
    SeenRange *range = sighted_range(sighting);
    int64_t index = sighted_number(sighting, "index");
    SeenCommit applied = {.proposer = sighted_number(sighting, "proposer"),
                          .command = sighted_number(sighting, "command")};
    if (!require(sighting, is_committed(range, index, sighted_number(sighting, "term")),
                 PART_APPLYING, "a replica applies an entry that is not committed"))
        return;
    if (index == range->applied + 1)
        note_first_application(sighting, range, applied);
    const SeenCommit *commit = &range->commits.items[index];
    require(sighting,
            index <= range->applied && commit->proposer == applied.proposer &&
                commit->command == applied.command,
            PART_APPLYING, "replicas apply different commands at one index");
}

/* Reads. */

static SeenRead *sighted_read(const Sighting *sighting)
{
    SeenRead *reads = sighting->invariants->replication->reads[sighting->event->node];
    return &reads[sighted_number(sighting, "read") % REMEMBERED_READS];
}

void see_read_started(const Sighting *sighting)
{
    *sighted_read(sighting) = (SeenRead){sighted_number(sighting, "read"), sighting->event->id};
}

void see_read_served(const Sighting *sighting)
{
    const SeenRange *range = sighted_range(sighting);
    int64_t index = sighted_number(sighting, "index");
    const SeenCommit *missed =
        index < commit_index(range) ? &range->commits.items[index + 1] : NULL;
    const SeenRead *read = sighted_read(sighting);
    int64_t timestamp = sighted_number(sighting, "timestamp");
    if (timestamp > 0)
        require(sighting, !missed || missed->newest_timestamp >= timestamp, PART_READS,
                "a read misses an entry that was committed before its snapshot existed");
    else if (read->number == sighted_number(sighting, "read"))
        require(sighting, !missed || missed->event > read->event, PART_READS,
                "a read misses an entry that was committed before it arrived");
}

/* An oracle that has been deposed may still answer what it was confirmed for. */
void see_timestamp_given(const Sighting *sighting)
{
    SeenReplication *replication = sighting->invariants->replication;
    int64_t timestamp = sighted_number(sighting, "timestamp");
    int64_t term = sighted_number(sighting, "term");
    if (term < replication->oracle_term)
        return;
    bool must_be_new = bytes_equal(sighted_bytes(sighting, "for"), bytes_of_text("commit"));
    require(sighting, timestamp - must_be_new >= replication->newest_timestamp, PART_TIMESTAMPS,
            "the oracle's timestamps go back");
    replication->newest_timestamp = timestamp;
    replication->oracle_term = term;
}
