/* The checks that a group makes as it goes. Each fails the test, and names the seed. */
#pragma once

#include <inttypes.h>

#include "kv/raft/group_fixture.h"

#define REQUIRE(group, condition, meaning)                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("seed %" PRIu64 ": %s", (group)->seed, meaning);                              \
    } while (0)

#define CHECK(group, condition) REQUIRE(group, condition, #condition)

StoredEntry *disk_entry(const Disk *disk, uint64_t index);
uint64_t disk_digest(const Disk *disk, uint64_t index);

/* No term has two leaders, and a new leader holds all that earlier terms committed. */
void check_leader(Group *group, const Owner *owner);

/* No later leader existed when a confirmed round was asked for, and it misses no commit. */
void check_reads(Group *group, Owner *owner);

/* Stored entries of one index and term follow the same entries. */
void check_log_matching(Group *group, const StoredEntry *stored);

/* A vote or an acknowledgement leaves only when the disk bears it out. */
void check_promise(Group *group, const Disk *disk, const RaftMessage *message);

/* Nobody who lacks an entry that has just been committed could win an election. */
void check_commit(Group *group, const StoredEntry *stored);
