/*
 * A Raft group for tests: an owner for each member, with a disk, and a network that moves only
 * when told to. Whatever a test does, the group checks that every member applies the same entries,
 * and all that safety_fixture.h lists.
 */
#pragma once

#include "base/base_fixture.h"
#include "kv/raft/raft.h"

enum {
    GROUP_IDS = 10 /* ids are from 1 to 9, so that a text of digits names a set of members */
};

/* An entry's digest covers all the entries before it too. */
typedef struct StoredEntry {
    RaftEntry *entry;
    uint64_t digest;
} StoredEntry;

typedef struct Disk {
    RaftVote vote;
    RaftPosition base;
    uint64_t base_digest;
    LIST(StoredEntry) entries;
    uint64_t applied;
    RaftMembers *members;
} Disk;

typedef struct PendingRead {
    uint64_t round;
    uint64_t term;
    uint64_t committed; /* anywhere, when the round was asked for */
    bool is_stale;
} PendingRead;

typedef struct Owner {
    RaftId id;
    bool exists;
    Raft *raft; /* NULL while it is down */
    Disk disk;
    Arena *work_arena;
    RaftWork work;
    bool is_working;
    bool is_stalled; /* group_settle leaves its work alone */
    LIST(PendingRead) reads;
    bool is_cut_from[GROUP_IDS]; /* what it sends there is lost */
    bool has_lost[GROUP_IDS];    /* a notice of loss is due */
    uint64_t snapshots_installed;
} Owner;

typedef struct Commit {
    RaftPosition position;
    uint64_t digest;
    uint64_t known_in_term;
} Commit;

typedef struct EntrySeen {
    uint64_t term;
    uint64_t digest;
    struct EntrySeen *next;
} EntrySeen;

typedef struct Group {
    Arena *arena;
    Heap *heap; /* of the members alone */
    uint64_t seed;
    uint64_t window_bytes; /* 0 for the usual */
    Owner owners[GROUP_IDS];
    RaftMessageList in_flight;
    uint64_t messages_sent;
    uint64_t reads_confirmed;

    LIST(RaftId) leaders;     /* by term */
    LIST(Commit) commits;     /* by index */
    LIST(EntrySeen *) stored; /* by index */
    RaftMembers *members;     /* the last committed */
} Group;

#define EACH_OWNER(owner, group)                                                                   \
    for (Owner *owner = (group)->owners + 1; owner < (group)->owners + GROUP_IDS; owner++)

/* Lists a test whose `*state` is a group that has no members yet. */
#define GROUP_TEST(test) cmocka_unit_test_setup_teardown(test, group_set_up, group_tear_down)

int group_set_up(void **state);
int group_tear_down(void **state); /* fails if a member leaks */

RaftMembers *members_of(Arena *arena, const char *voters, const char *learners);

/* The members start as those of a split do, with a base of index 1 and term 1. */
void group_found(Group *group, const char *voters, const char *learners);

/* Makes a member from another's applied state, and tells the rest that it exists. */
void group_add(Group *group, RaftId id, RaftId source);
void group_destroy_member(Group *group, RaftId id);

void group_crash(Group *group, RaftId id);
void group_restart(Group *group, RaftId id);

/* Sends the early messages. */
void group_take_work(Group *group, RaftId id);
void group_finish_work(Group *group, RaftId id);

/* Does so many of the writes of the work that was taken, and then crashes. */
void group_crash_in_work(Group *group, RaftId id, size_t writes);

/* Works until there is none left. */
void group_work(Group *group, RaftId id);
void group_compact(Group *group, RaftId id, uint64_t index);

/* Asks for a confirmation, and watches over it. */
uint64_t group_read(Group *group, RaftId id);

/* Takes a message out of flight. */
RaftMessage *group_intercept(Group *group, size_t position);

/* Loses the message if the way is cut or nobody is there. */
void group_deliver(Group *group, const RaftMessage *message);
void group_lose(Group *group, const RaftMessage *message);

/* Every member works, and then all that is in flight arrives. Returns whether anything was. */
bool group_hop(Group *group);

/* Hops, with no tick, until nothing is left to do. */
void group_settle(Group *group);

/* Gives the notices of loss that are due, and tells each member whom it can reach. */
void group_inform(Group *group, RaftId id, RaftId about);
void group_inform_all(Group *group);

/* Ticks every member that is awake, and settles; so many times. */
void group_run(Group *group, int ticks);

/* Cuts, both ways and with no notice, between every member of one set and those of the other. */
void group_cut(Group *group, const char *some, const char *others);
void group_cut_off(Group *group, RaftId id);
void group_mend(Group *group);

bool group_is_quiet(const Group *group);
uint64_t disk_last_index(const Disk *disk);
