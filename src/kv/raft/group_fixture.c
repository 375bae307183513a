#include "kv/raft/group_fixture.h"

#include <string.h>

#include "kv/raft/member.h"
#include "kv/raft/safety_fixture.h"
#include "runtime/message.h"

int group_set_up(void **state)
{
    arena_set_up(state);
    Group *group = NEW(*state, Group);
    *group = (Group){.arena = *state, .heap = heap_create()};
    EACH_OWNER(owner, group) {
        owner->id = owner - group->owners;
        owner->work_arena = arena_create_child(group->arena);
    }
    *state = group;
    return 0;
}

int group_tear_down(void **state)
{
    Group *group = *state;
    EACH_OWNER(owner, group)
        if (owner->raft)
            raft_destroy(owner->raft);
    size_t leaked_bytes = heap_live_bytes(group->heap);
    heap_destroy(group->heap);
    arena_tear_down(state);
    return leaked_bytes > 0 ? -1 : 0;
}

static void *copy_message(Group *group, const ProtobufCMessage *message)
{
    return message_unpack(group->arena, message->descriptor, message_pack(group->arena, message));
}

RaftMembers *members_of(Arena *arena, const char *voters, const char *learners)
{
    RaftMembers *members = NEW_MESSAGE(arena, raft_members);
    for (; *voters; voters++)
        MESSAGE_APPEND(arena, members, voters, *voters - '0');
    for (; *learners; learners++)
        MESSAGE_APPEND(arena, members, learners, *learners - '0');
    return members;
}

/* Members' lives */

static void found_member(Group *group, RaftId id)
{
    Owner *owner = &group->owners[id];
    owner->exists = true;
    owner->disk = (Disk){.base = {1, 1}, .applied = 1, .members = group->members};
    group_restart(group, id);
}

void group_found(Group *group, const char *voters, const char *learners)
{
    group->members = members_of(group->arena, voters, learners);
    APPEND(group->arena, &group->commits, (Commit){0});
    APPEND(group->arena, &group->commits, (Commit){.position = {1, 1}});
    for (; *voters; voters++)
        found_member(group, *voters - '0');
    for (; *learners; learners++)
        found_member(group, *learners - '0');
}

void group_add(Group *group, RaftId id, RaftId source)
{
    const Owner *model = &group->owners[source];
    const RaftSnapshot *state = raft_applied_snapshot(model->raft, group->arena);
    CHECK(group, state->index == model->disk.applied);
    group->owners[id].exists = true;
    group->owners[id].disk = (Disk){.base = {state->index, state->term},
                                    .base_digest = disk_digest(&model->disk, state->index),
                                    .applied = state->index,
                                    .members = state->members};
    group_restart(group, id);
    EACH_OWNER(owner, group)
        owner->has_lost[id] = true;
}

void group_destroy_member(Group *group, RaftId id)
{
    if (group->owners[id].raft)
        group_crash(group, id);
    group->owners[id].exists = false;
}

void group_crash(Group *group, RaftId id)
{
    Owner *crashed = &group->owners[id];
    raft_destroy(crashed->raft);
    crashed->raft = NULL;
    crashed->is_working = false;
    crashed->reads.count = 0;
    EACH_OWNER(owner, group)
        owner->has_lost[id] = true;
}

void group_restart(Group *group, RaftId id)
{
    Owner *owner = &group->owners[id];
    const Disk *disk = &owner->disk;
    RaftSetup setup = {.id = id,
                       .seed = random_mix(group->seed, group->messages_sent),
                       .vote = disk->vote,
                       .base = disk->base,
                       .applied = disk->applied,
                       .members = disk->members};
    EACH(stored, disk->entries)
        APPEND(owner->work_arena, &setup.entries, stored->entry);
    owner->raft = raft_create(group->heap, &setup);
    arena_reset(owner->work_arena);
    if (group->window_bytes)
        raft_set_window(owner->raft, group->window_bytes);
}

/* Work */

static void send_all(Group *group, const Owner *owner, RaftMessageList messages)
{
    EACH(item, messages) {
        RaftMessage *message = *item;
        check_promise(group, &owner->disk, message);
        uint64_t state = disk_digest(&owner->disk, owner->disk.applied);
        if (message->snapshot) {
            CHECK(group, message->snapshot->index == owner->disk.applied);
            message->snapshot->data = (ProtobufCBinaryData){sizeof state, (uint8_t *)&state};
        }
        APPEND(group->arena, &group->in_flight, copy_message(group, &message->base));
        group->messages_sent++;
    }
}

void group_take_work(Group *group, RaftId id)
{
    Owner *owner = &group->owners[id];
    owner->work = raft_take_work(owner->raft, owner->work_arena);
    owner->is_working = true;
    send_all(group, owner, owner->work.early_messages);
}

static void install(Group *group, Owner *owner, const RaftSnapshot *snapshot)
{
    Disk *disk = &owner->disk;
    CHECK(group, snapshot->index > disk->applied);
    CHECK(group, snapshot->data.len == sizeof disk->base_digest);
    memcpy(&disk->base_digest, snapshot->data.data, snapshot->data.len);
    CHECK(group, disk->base_digest == group->commits.items[snapshot->index].digest);
    disk->base = (RaftPosition){snapshot->index, snapshot->term};
    disk->entries.count = 0;
    disk->applied = snapshot->index;
    disk->members = copy_message(group, &snapshot->members->base);
    owner->snapshots_installed++;
}

static void store_entry(Group *group, Disk *disk, const RaftEntry *entry)
{
    CHECK(group, entry->index > disk->applied && entry->index <= disk_last_index(disk) + 1);
    Bytes packed = message_pack(group->arena, &entry->base);
    StoredEntry stored = {message_unpack(group->arena, &raft_entry__descriptor, packed),
                          bytes_hash(packed, disk_digest(disk, entry->index - 1))};
    check_log_matching(group, &stored);
    disk->entries.count = entry->index - 1 - disk->base.index;
    APPEND(group->arena, &disk->entries, stored);
}

static void store(Group *group, Owner *owner, size_t writes)
{
    const RaftWork *work = &owner->work;
    size_t done = 0;
    if (work->snapshot && done++ < writes)
        install(group, owner, work->snapshot);
    if (work->vote && done++ < writes)
        owner->disk.vote = *work->vote;
    EACH(entry, work->entries)
        if (done++ < writes)
            store_entry(group, &owner->disk, *entry);
}

static void apply(Group *group, Owner *owner, const RaftEntry *entry)
{
    Disk *disk = &owner->disk;
    CHECK(group, entry->index == disk->applied + 1 && entry->index <= disk_last_index(disk));
    const StoredEntry *stored = disk_entry(disk, ++disk->applied);
    CHECK(group, stored->entry->term == entry->term);
    if (entry->members)
        disk->members = stored->entry->members;

    if (entry->index == group->commits.count) {
        check_commit(group, stored);
        APPEND(group->arena, &group->commits,
               (Commit){{entry->index, entry->term}, stored->digest, raft_term(owner->raft)});
        group->members = disk->members;
    }
    CHECK(group, group->commits.items[entry->index].digest == stored->digest);
}

void group_finish_work(Group *group, RaftId id)
{
    Owner *owner = &group->owners[id];
    store(group, owner, SIZE_MAX);
    send_all(group, owner, owner->work.messages);
    EACH(entry, owner->work.committed)
        apply(group, owner, *entry);
    raft_finish_work(owner->raft);
    owner->is_working = false;
    arena_reset(owner->work_arena);
    check_leader(group, owner);
    check_reads(group, owner);
}

void group_crash_in_work(Group *group, RaftId id, size_t writes)
{
    store(group, &group->owners[id], writes);
    group_crash(group, id);
}

void group_work(Group *group, RaftId id)
{
    if (group->owners[id].is_working)
        group_finish_work(group, id);
    for (int i = 0; raft_has_work(group->owners[id].raft); i++) {
        CHECK(group, i < 10);
        group_take_work(group, id);
        group_finish_work(group, id);
    }
}

void group_compact(Group *group, RaftId id, uint64_t index)
{
    Disk *disk = &group->owners[id].disk;
    RaftPosition base = raft_compact(group->owners[id].raft, index);
    CHECK(group, base.index >= disk->base.index && base.index <= disk->applied);
    CHECK(group, base.term == group->commits.items[base.index].position.term);

    size_t dropped = base.index - disk->base.index;
    if (dropped == 0)
        return;
    disk->base_digest = disk_digest(disk, base.index);
    disk->base = base;
    disk->entries.count -= dropped;
    memmove(disk->entries.items, disk->entries.items + dropped,
            disk->entries.count * sizeof(StoredEntry));
}

uint64_t group_read(Group *group, RaftId id)
{
    Owner *owner = &group->owners[id];
    PendingRead read = {.round = raft_request_confirmation(owner->raft),
                        .term = raft_term(owner->raft),
                        .committed = group->commits.count - 1};
    read.is_stale = read.term < group->leaders.count - 1;
    CHECK(group, read.round > raft_confirmed_round(owner->raft));
    APPEND(group->arena, &owner->reads, read);
    return read.round;
}

/* The network */

RaftMessage *group_intercept(Group *group, size_t position)
{
    RaftMessage **messages = group->in_flight.items;
    ASSERT(position < group->in_flight.count);
    RaftMessage *message = messages[position];
    group->in_flight.count--;
    memmove(messages + position, messages + position + 1,
            (group->in_flight.count - position) * sizeof *messages);
    return message;
}

void group_lose(Group *group, const RaftMessage *message)
{
    group->owners[message->from].has_lost[message->to] = true;
    group->owners[message->to].has_lost[message->from] = true;
}

void group_deliver(Group *group, const RaftMessage *message)
{
    Owner *owner = &group->owners[message->to];
    if (!owner->exists)
        return;
    if (!owner->raft || group->owners[message->from].is_cut_from[message->to]) {
        group_lose(group, message);
        return;
    }
    raft_step(owner->raft, message);
    check_leader(group, owner);
    check_reads(group, owner);
}

bool group_hop(Group *group)
{
    EACH_OWNER(owner, group)
        if (owner->raft && !owner->is_stalled)
            group_work(group, owner->id);
    bool has_moved = group->in_flight.count > 0;
    EACH(message, group->in_flight)
        group_deliver(group, *message);
    group->in_flight.count = 0;
    return has_moved;
}

void group_settle(Group *group)
{
    for (int hops = 0; group_hop(group); hops++)
        CHECK(group, hops < 2000);
}

/* A member that does not exist is on a node that does. */
void group_inform(Group *group, RaftId id, RaftId about)
{
    Owner *owner = &group->owners[id];
    const Owner *other = &group->owners[about];
    bool is_cut = owner->is_cut_from[about] || other->is_cut_from[id];
    raft_set_reachable(owner->raft, about, !is_cut && (other->raft || !other->exists));
    if (owner->has_lost[about])
        raft_note_loss(owner->raft, about);
    owner->has_lost[about] = false;
}

void group_inform_all(Group *group)
{
    EACH_OWNER(owner, group)
        for (RaftId about = 1; owner->raft && about < GROUP_IDS; about++)
            group_inform(group, owner->id, about);
}

void group_run(Group *group, int ticks)
{
    for (int i = 0; i < ticks; i++) {
        EACH_OWNER(owner, group)
            if (owner->raft && !raft_is_quiet(owner->raft))
                raft_tick(owner->raft);
        group_settle(group);
    }
}

void group_cut(Group *group, const char *some, const char *others)
{
    for (; *some; some++) {
        for (const char *other = others; *other; other++) {
            group->owners[*some - '0'].is_cut_from[*other - '0'] = true;
            group->owners[*other - '0'].is_cut_from[*some - '0'] = true;
        }
    }
}

void group_cut_off(Group *group, RaftId id)
{
    group_cut(group, (char[]){(char)('0' + id), 0}, "123456789");
}

void group_mend(Group *group)
{
    EACH_OWNER(owner, group)
        memset(owner->is_cut_from, 0, sizeof owner->is_cut_from);
}

bool group_is_quiet(const Group *group)
{
    for (RaftId id = 1; id < GROUP_IDS; id++)
        if (group->owners[id].raft && !raft_is_quiet(group->owners[id].raft))
            return false;
    return true;
}
