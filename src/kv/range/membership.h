/*
 * The next step towards where a range should be: on three live nodes, with the lease at its home.
 * It follows from the descriptor and the state of the nodes alone, so any leader can go on where
 * another left off.
 */
#pragma once

#include "kv/range/replica.h"

enum {
    MOST_RANGE_VOTERS = 7
};

typedef enum MemberStepKind {
    MEMBER_STEP_NONE,
    MEMBER_STEP_WAIT, /* for a member to catch up, or for its turn to be added */
    MEMBER_STEP_ADD,
    MEMBER_STEP_PROMOTE,
    MEMBER_STEP_REMOVE,
    MEMBER_STEP_TRANSFER,
} MemberStepKind;

typedef struct MemberStep {
    MemberStepKind kind;
    RaftId member;
} MemberStep;

/* Another voter that could have the lease while this node leaves, or 0. */
RaftId membership_stand_in(const Replica *replica);

/* On a serving leader. */
MemberStep membership_next_step(const Replica *replica);

/* Yields, unless it is a transfer. False if the step may not have been taken. */
bool membership_take_step(Replica *replica, Arena *arena, MemberStep step);

/* Lets more ranges be copied to new members. */
void membership_end_round(Ranges *ranges);
