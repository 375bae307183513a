/*
 * Seeded runs of one group under every kind of fault. The fixture checks safety; this file checks
 * that the group recovers and goes quiet. `random_test FIRST COUNT` runs other seeds.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/random.h"
#include "kv/raft/safety_fixture.h"

enum {
    USUAL_SEEDS = 4000,
    STEPS = 4000,
    RECOVERY_TICKS = 400,
};

typedef struct Run {
    Group *group;
    RandomStream random;
    bool is_ordered; /* the transport keeps its contract */
    RaftMessageList strays;
    RaftId next_id; /* the first that was never proposed as a member */
    RaftId created; /* the first that was never made */
    bool has_joined[GROUP_IDS];
    uint64_t proposals;
    uint64_t changes;
} Run;

typedef struct Totals {
    uint64_t commits;
    uint64_t terms;
    uint64_t reads;
    uint64_t snapshots;
    uint64_t changes;
} Totals;

static uint64_t first_seed = 1;
static uint64_t seed_count = USUAL_SEEDS;

static uint64_t draw(Run *run, uint64_t bound)
{
    return random_below(&run->random, bound);
}

static Owner *any_owner(Run *run)
{
    return &run->group->owners[1 + draw(run, run->next_id - 1)];
}

static bool is_among(const RaftId *ids, size_t count, RaftId id)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] == id)
            return true;
    return false;
}

static bool is_voter(const RaftMembers *members, RaftId id)
{
    return is_among(members->voters, members->n_voters, id);
}

static bool is_member(const RaftMembers *members, RaftId id)
{
    return is_voter(members, id) || is_among(members->learners, members->n_learners, id);
}

/* Steps. Each is given a member that is up. */

static void work(Run *run, Owner *owner)
{
    if (owner->is_working)
        group_finish_work(run->group, owner->id);
    else if (raft_has_work(owner->raft))
        group_take_work(run->group, owner->id);
}

static void deliver(Run *run, Owner *owner)
{
    Group *group = run->group;
    for (size_t i = 0; i < group->in_flight.count; i++) {
        if (group->in_flight.items[i]->to == owner->id ||
            !group->owners[group->in_flight.items[i]->to].raft) {
            group_deliver(group, group_intercept(group, i));
            return;
        }
    }
}

static void tick(Run *run, Owner *owner)
{
    for (uint64_t count = 1 + draw(run, 3); count > 0; count--)
        raft_tick(owner->raft);
}

static void hurry(Run *run, Owner *owner)
{
    (void)owner;
    group_run(run->group, (int)draw(run, 8));
}

static void lose(Run *run, Owner *owner)
{
    (void)owner;
    Group *group = run->group;
    if (group->in_flight.count > 0)
        group_lose(group, group_intercept(group, draw(run, group->in_flight.count)));
}

/* Delivers a message out of turn, or holds it back. It may come again, much later, or never. */
static void shuffle(Run *run, Owner *owner)
{
    (void)owner;
    Group *group = run->group;
    if (run->is_ordered || group->in_flight.count == 0)
        return;
    size_t position = draw(run, group->in_flight.count);
    RaftMessage *message = group->in_flight.items[position];
    bool is_taken = draw(run, 2);
    if (is_taken)
        group_intercept(group, position);
    if (draw(run, 2))
        group_deliver(group, message);
    else if (is_taken)
        group_lose(group, message);
    APPEND(group->arena, &run->strays, message);
}

static void haunt(Run *run, Owner *owner)
{
    (void)owner;
    if (run->strays.count > 0)
        group_deliver(run->group, run->strays.items[draw(run, run->strays.count)]);
}

static void propose(Run *run, Owner *owner)
{
    uint64_t data[8] = {++run->proposals};
    RaftPosition position;
    raft_propose(owner->raft, (Bytes){(uint8_t *)data, 8 * (1 + draw(run, 8))}, NULL, &position);
}

static void read_state(Run *run, Owner *owner)
{
    if (raft_is_serving(owner->raft))
        group_read(run->group, owner->id);
}

static void announce(Run *run, Owner *owner)
{
    (void)run;
    raft_announce_commit(owner->raft);
}

static void compact(Run *run, Owner *owner)
{
    uint64_t index = draw(run, 2) ? owner->disk.applied : raft_shared_index(owner->raft);
    if (!owner->is_working)
        group_compact(run->group, owner->id, index - MIN(index, run->proposals % 3));
}

/* Gives one member, old or new, another part: voter, learner or none. */
static void change_members(Run *run, Owner *owner)
{
    const RaftMembers *members = owner->disk.members;
    RaftId subject = 1 + draw(run, MIN(run->next_id, GROUP_IDS - 1));
    if (subject < run->next_id && !is_member(members, subject))
        return;
    uint64_t new_part = draw(run, 5);

    char voters[GROUP_IDS] = "";
    char learners[GROUP_IDS] = "";
    size_t voter_count = 0;
    size_t learner_count = 0;
    for (RaftId id = 1; id < GROUP_IDS; id++) {
        if (id == subject ? new_part < 3 : is_voter(members, id))
            voters[voter_count++] = (char)('0' + id);
        else if (id == subject ? new_part == 3 : is_member(members, id))
            learners[learner_count++] = (char)('0' + id);
    }
    RaftPosition position;
    const RaftMembers *changed = members_of(run->group->arena, voters, learners);
    if (voter_count > 0 && raft_propose(owner->raft, (Bytes){0}, changed, &position)) {
        run->next_id = MAX(run->next_id, subject + 1);
        run->changes++;
    }
}

static void create_members(Run *run, Owner *source)
{
    for (; run->created < run->next_id; run->created++)
        group_add(run->group, run->created, source->id);
}

/* A member may be destroyed once it has applied its own removal. */
static void collect(Run *run, Owner *owner)
{
    const RaftMembers *members = owner->disk.members;
    run->has_joined[owner->id] |= is_member(members, owner->id);
    if (run->has_joined[owner->id] && !is_member(members, owner->id))
        group_destroy_member(run->group, owner->id);
}

static void transfer(Run *run, Owner *owner)
{
    raft_transfer(owner->raft, any_owner(run)->id);
}

static void campaign(Run *run, Owner *owner)
{
    (void)run;
    raft_campaign(owner->raft);
}

/* Time-outs alone give too few terms for logs to diverge more than once. */
static void usurp(Run *run, Owner *usurper)
{
    EACH_OWNER(owner, run->group) {
        if (owner->raft && raft_is_leader(owner->raft)) {
            group_crash(run->group, owner->id);
            group_restart(run->group, owner->id);
        } else if (owner->raft && raft_leader(owner->raft)) {
            raft_set_reachable(owner->raft, raft_leader(owner->raft), false);
        }
    }
    raft_campaign(usurper->raft);
}

static void wake(Run *run, Owner *owner)
{
    (void)run;
    raft_wake(owner->raft);
}

static void crash(Run *run, Owner *owner)
{
    if (owner->is_working)
        group_crash_in_work(run->group, owner->id, draw(run, 4));
    else
        group_crash(run->group, owner->id);
}

static void cut(Run *run, Owner *owner)
{
    Owner *other = any_owner(run);
    owner->is_cut_from[other->id] = true;
    other->is_cut_from[owner->id] |= draw(run, 3) > 0;
}

static void isolate(Run *run, Owner *owner)
{
    group_cut_off(run->group, owner->id);
}

static void mend(Run *run, Owner *owner)
{
    (void)owner;
    group_mend(run->group);
}

static void inform(Run *run, Owner *owner)
{
    group_inform(run->group, owner->id, any_owner(run)->id);
}

static void mislead(Run *run, Owner *owner)
{
    RaftId other = any_owner(run)->id;
    raft_set_reachable(owner->raft, other, draw(run, 2));
}

static const struct {
    void (*perform)(Run *run, Owner *owner);
    uint32_t weight;
    bool is_essential; /* else each seed scales it, or leaves it out */
} steps[] = {
    {work, 600, true},    {deliver, 500, true},    {tick, 100, true},
    {inform, 60, true},   {mend, 5, true},         {create_members, 10, true},
    {propose, 60, false}, {read_state, 30, false}, {announce, 10, false},
    {compact, 10, false}, {collect, 10, false},    {change_members, 15, false},
    {transfer, 6, false}, {campaign, 4, false},    {wake, 2, false},
    {hurry, 3, false},    {lose, 15, false},       {shuffle, 30, false},
    {haunt, 15, false},   {crash, 3, false},       {cut, 4, false},
    {isolate, 2, false},  {mislead, 4, false},     {usurp, 8, false},
};

static void storm(Run *run)
{
    uint64_t bounds[COUNT_OF(steps)];
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        total += steps[i].weight * (steps[i].is_essential ? 1 : draw(run, 4));
        bounds[i] = total;
    }

    for (uint64_t left = 1 + draw(run, STEPS); left > 0; left--) {
        Owner *owner = any_owner(run);
        if (!owner->raft) {
            if (owner->exists && draw(run, 20) == 0)
                group_restart(run->group, owner->id);
            continue;
        }
        uint64_t choice = draw(run, total);
        size_t step = 0;
        while (choice >= bounds[step])
            step++;
        steps[step].perform(run, owner);
    }
}

/* Recovery */

static void run_until_quiet(Run *run)
{
    for (int ticks = 0;; ticks++) {
        group_inform_all(run->group);
        group_settle(run->group);
        if (group_is_quiet(run->group))
            return;
        REQUIRE(run->group, ticks < RECOVERY_TICKS, "the group goes quiet");
        group_run(run->group, 1);
    }
}

static Owner *require_leader(Run *run)
{
    Owner *leader = NULL;
    EACH_OWNER(owner, run->group) {
        if (owner->raft && raft_is_leader(owner->raft)) {
            REQUIRE(run->group, !leader, "only one member believes that it leads");
            leader = owner;
        }
    }
    REQUIRE(run->group, leader && raft_is_serving(leader->raft), "a leader serves");
    return leader;
}

/* Nothing is proposed until the group is quiet, since a proposal would hide a missed waking. */
static void require_service(Run *run)
{
    Group *group = run->group;
    Owner *leader = require_leader(run);
    uint64_t round = group_read(group, leader->id);
    group_settle(group);
    REQUIRE(run->group, raft_confirmed_round(leader->raft) == round, "a round is confirmed");
    REQUIRE(run->group, group_is_quiet(group), "the round leaves the group quiet");

    size_t commits = group->commits.count;
    propose(run, leader);
    group_settle(group);
    REQUIRE(run->group, group->commits.count == commits + 1, "a proposal commits with no tick");
    run_until_quiet(run);
}

/* RAFT-29 */
static void heal(Run *run)
{
    Group *group = run->group;
    group_mend(group);
    EACH_OWNER(owner, group)
        if (owner->exists && !owner->raft)
            group_restart(group, owner->id);
    EACH_OWNER(owner, group)
        if (owner->raft)
            create_members(run, owner);
    run_until_quiet(run);

    const Owner *leader = require_leader(run);
    EACH_OWNER(owner, group) {
        if (!is_member(group->members, owner->id))
            continue;
        REQUIRE(run->group, owner->disk.applied == group->commits.count - 1,
                "all apply every commit");
        REQUIRE(run->group, raft_leader(owner->raft) == leader->id, "all know the leader");
    }
    require_service(run);
}

static bool is_in_touch(const Owner *owner, const Owner *other)
{
    return owner->raft && other->raft && !owner->is_cut_from[other->id] &&
           !other->is_cut_from[owner->id];
}

static bool has_connected_majority(const Group *group)
{
    const RaftId *voters = group->members->voters;
    size_t count = group->members->n_voters;
    for (unsigned set = 1; set < 1U << count; set++) {
        bool is_connected = (size_t)__builtin_popcount(set) > count / 2;
        for (size_t i = 0; is_connected && i < count; i++)
            for (size_t j = 0; j <= i; j++)
                if (set >> i & set >> j & 1)
                    is_connected &=
                        is_in_touch(&group->owners[voters[i]], &group->owners[voters[j]]);
        if (is_connected)
            return true;
    }
    return false;
}

/* RAFT-28, RAFT-29: faults that strike a quiet group, and last. */
static void maim(Run *run)
{
    for (uint64_t count = 1 + draw(run, 3); count > 0; count--) {
        Owner *owner = any_owner(run);
        Owner *other = any_owner(run);
        if (owner != other && draw(run, 2))
            owner->is_cut_from[other->id] = other->is_cut_from[owner->id] = true;
        else if (owner->raft)
            group_crash(run->group, owner->id);
    }
    run_until_quiet(run);
    if (has_connected_majority(run->group))
        require_service(run);
}

static void run_seed(Group *group, Totals *totals)
{
    static const char *const foundations[][2] = {
        {"1", ""}, {"1", "2"}, {"12", ""}, {"123", ""}, {"123", "4"}, {"1234", ""}, {"12345", ""},
    };
    Run run = {.group = group, .random = {.seed = group->seed}};
    run.is_ordered = draw(&run, 2);
    if (draw(&run, 3) > 0)
        group->window_bytes = (uint64_t)1 << draw(&run, 10);
    const char *const *foundation = foundations[draw(&run, COUNT_OF(foundations))];
    group_found(group, foundation[0], foundation[1]);
    run.next_id = 1 + group->members->n_voters + group->members->n_learners;
    run.created = run.next_id;

    for (int i = 0; i < 2; i++) {
        storm(&run);
        heal(&run);
    }
    maim(&run);
    maim(&run);
    heal(&run);

    totals->commits += group->commits.count;
    totals->terms += group->leaders.count;
    totals->reads += group->reads_confirmed;
    totals->changes += run.changes;
    EACH_OWNER(owner, group)
        totals->snapshots += owner->snapshots_installed;
}

/* RAFT-1, RAFT-7, RAFT-22 */
static void a_group_is_safe_under_faults_and_recovers_after_them(void **state)
{
    Totals totals = {0};
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        assert_int_equal(group_tear_down(state), 0);
        group_set_up(state);
        Group *group = *state;
        group->seed = seed;
        run_seed(group, &totals);
    }
    print_message("%" PRIu64 " seeds: %" PRIu64 " commits, %" PRIu64 " terms, %" PRIu64
                  " reads, %" PRIu64 " snapshots, %" PRIu64 " changes of members\n",
                  seed_count, totals.commits, totals.terms, totals.reads, totals.snapshots,
                  totals.changes);
    if (seed_count >= USUAL_SEEDS) {
        assert_true(totals.commits > 20 * seed_count && totals.reads > 10 * seed_count);
        assert_true(totals.snapshots > seed_count / 2 && totals.changes > seed_count);
    }
}

int main(int argument_count, char **arguments)
{
    if (argument_count == 3) {
        first_seed = strtoull(arguments[1], NULL, 10);
        seed_count = strtoull(arguments[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        GROUP_TEST(a_group_is_safe_under_faults_and_recovers_after_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
