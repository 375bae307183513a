#include "kv/raft/script_fixture.h"

Raft *member(const Group *group, RaftId id)
{
    assert_non_null(group->owners[id].raft);
    return group->owners[id].raft;
}

uint64_t applied_at(const Group *group, RaftId id)
{
    return group->owners[id].disk.applied;
}

void group_elect(Group *group, RaftId id)
{
    raft_campaign(member(group, id));
    while (!raft_is_leader(member(group, id)) && group_hop(group))
        continue;
    assert_true(raft_is_leader(member(group, id)));
}

void group_start(Group *group, const char *voters, const char *learners)
{
    group_found(group, voters, learners);
    group_elect(group, 1);
    group_settle(group);
    group_run(group, 1);
    assert_true(group_is_quiet(group));
    group->messages_sent = 0;
}

void group_propose(Group *group, RaftId id, int count)
{
    RaftPosition position;
    for (int i = 0; i < count; i++)
        assert_true(raft_propose(member(group, id), bytes_of_text("command"), NULL, &position));
}

void group_change(Group *group, RaftId id, const char *voters, const char *learners)
{
    RaftPosition position;
    const RaftMembers *members = members_of(group->arena, voters, learners);
    assert_true(raft_propose(member(group, id), (Bytes){0}, members, &position));
}

void group_isolate(Group *group, RaftId id)
{
    group_cut_off(group, id);
    group_inform_all(group);
}

void group_rejoin(Group *group)
{
    group_mend(group);
    group_inform_all(group);
}

void group_strand_leader(Group *group, int stale_entries)
{
    group_start(group, "123", "");
    group_isolate(group, 1);
    group_propose(group, 1, stale_entries);
    group_elect(group, 2);
    group_settle(group);
    assert_int_equal(applied_at(group, 2), 3);
}
