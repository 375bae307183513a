#include "kv/store/store_fixture.h"

#include <string.h>

#include "host/sim/faults.h"
#include "runtime/disk.h"

enum {
    BLOCK_BYTES = 4096,
    SMALL_CACHE_BYTES = 64 << 10,
};

#define TREE "versions.db"

typedef struct DiskEvent {
    const char *kind;
    uint64_t most_occurrences; /* about as many as a life has */
} DiskEvent;

static const DiskEvent disk_events[] = {
    {"disk-open", 30}, {"disk-read", 20},    {"disk-write", 8},  {"disk-write", 60},
    {"disk-sync", 20}, {"disk-truncate", 6}, {"disk-rename", 3}, {"disk-remove", 2},
};

static size_t below(Rig *rig, size_t bound)
{
    return random_below(&rig->random, bound);
}

/* Mostly with a cache so small that pages come and go and checkpoints are frequent. */
static Rig *create_rig(Arena *arena, uint64_t seed)
{
    Rig *rig = rig_create(arena, seed);
    if (seed % 4 != 0)
        simulator_set_knob(rig->simulator, KNOB_STORE_CACHE_BYTES, SMALL_CACHE_BYTES);
    return rig;
}

static void destroy_rig(Rig *rig)
{
    simulator_destroy(rig->simulator);
    arena_reset(rig->arena);
}

static Error *live(Runtime *runtime, void *rig)
{
    TRY(rig_recover(runtime, rig));
    TRY(rig_work(runtime, rig));
    return rig_check(runtime, rig);
}

static EventPattern any_disk_event(Rig *rig)
{
    const DiskEvent *event = &disk_events[below(rig, COUNT_OF(disk_events))];
    return (EventPattern){event->kind, .occurrence = 1 + below(rig, event->most_occurrences)};
}

static bool is_down(const Rig *rig)
{
    return simulator_node_state(rig->simulator, 1) == NODE_DOWN;
}

static void crash(Rig *rig, Unsynced unsynced)
{
    Fault fault = {FAULT_CRASH, ONLY_NODE(1), .unsynced = unsynced};
    injection_end(simulator_inject(rig->simulator, &fault));
}

static Unsynced any_unsynced(Rig *rig)
{
    static const Unsynced fates[] = {UNSYNCED_MIXED, UNSYNCED_MIXED, UNSYNCED_LOST, UNSYNCED_KEPT,
                                     UNSYNCED_TORN};
    return fates[below(rig, COUNT_OF(fates))];
}

/* Returns whether the fault struck. Unless it is a crash, it must have stopped the node. */
static bool live_with_fault(Rig *rig, Fault fault, EventPattern moment)
{
    Injection *injection = simulator_inject_when(rig->simulator, &fault, &moment);
    Error *error = store_rig_run(rig, live);
    bool has_struck = injection_has_struck(injection);
    const Error *reason = simulator_stop_reason(rig->simulator, 1);
    if (has_struck && fault.kind != FAULT_CRASH)
        assert_sqlstate(reason, "58030");
    else
        assert_ok(reason);
    if (!has_struck)
        assert_ok(error);

    injection_end(injection);
    if (!has_struck)
        crash(rig, any_unsynced(rig));
    else if (is_down(rig))
        simulator_restart(rig->simulator, 1);
    return has_struck;
}

static void check_recovery_from(Arena *arena, FaultKind kind, uint64_t seed_count)
{
    const size_t lives = 8;
    size_t strikes = 0;
    for (uint64_t seed = 1; seed <= seed_count; seed++) {
        Rig *rig = create_rig(arena, seed);
        for (size_t life = 0; life < lives; life++) {
            Fault fault = {kind, .unsynced = any_unsynced(rig)};
            strikes += live_with_fault(rig, fault, any_disk_event(rig));
        }
        assert_ok(store_rig_run(rig, rig_recover));
        destroy_rig(rig);
    }
    assert_true(strikes > seed_count * lives / 2);
}

/* STORE-3 STORE-12 */
static void recovers_from_a_crash_at_any_disk_event(void **state)
{
    check_recovery_from(*state, FAULT_CRASH, 600);
}

/* STORE-12: the first life creates the store, and the others start new logs. */
static void recovers_from_a_tear_in_each_write(void **state)
{
    const Fault tear = {FAULT_CRASH, .unsynced = UNSYNCED_TORN};
    for (size_t earlier_lives = 0; earlier_lives < 3; earlier_lives++) {
        EventPattern write = {.kind = "disk-write"};
        for (bool has_struck = true; has_struck;) {
            Rig *rig = create_rig(*state, 1);
            for (size_t life = 0; life < earlier_lives; life++) {
                assert_ok(store_rig_run(rig, live));
                crash(rig, UNSYNCED_LOST);
            }
            write.occurrence++;
            has_struck = live_with_fault(rig, tear, write);
            assert_ok(store_rig_run(rig, live));
            destroy_rig(rig);
        }
        assert_true(write.occurrence > 10);
    }
}

/* STORE-6 */
static void stops_on_a_failed_disk_and_recovers(void **state)
{
    check_recovery_from(*state, FAULT_DISK_ERROR, 120);
}

/* STORE-6 */
static void stops_on_a_full_disk_and_recovers(void **state)
{
    check_recovery_from(*state, FAULT_DISK_FULL, 120);
}

/* STORE-6: on a real disk, a write that runs out of room leaves its first part behind. */
static void recovers_from_part_of_a_new_page(void **state)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        Rig *rig = create_rig(*state, seed);
        assert_ok(store_rig_run(rig, live));
        crash(rig, any_unsynced(rig));

        Runtime *runtime = simulator_runtime(rig->simulator, 1);
        Bytes tree = rig_read_file(rig, TREE);
        Bytes part = {tree.data, 1 + below(rig, BLOCK_BYTES - 1)};
        DiskFile *file = NULL;
        assert_int_equal(disk_open(runtime, TREE, DISK_OPEN_EXISTING, &file), DISK_OK);
        assert_int_equal(disk_write(runtime, file, tree.size, part), DISK_OK);
        disk_close(runtime, file);

        assert_ok(store_rig_run(rig, live));
        destroy_rig(rig);
    }
}

typedef enum Damage {
    FLIPPED_BIT,
    ZEROED_BLOCK,
    MISPLACED_BLOCK,
    CUT_SHORT,
    REMOVED,
    DAMAGE_COUNT,
} Damage;

static Bytes block_of(Bytes contents, size_t block)
{
    size_t start = MIN(block * BLOCK_BYTES, contents.size);
    return (Bytes){contents.data + start, MIN(BLOCK_BYTES, contents.size - start)};
}

static void damage_file(Rig *rig, const char *name, Damage damage)
{
    Runtime *runtime = simulator_runtime(rig->simulator, 1);
    Bytes contents = rig_read_file(rig, name);
    size_t place = below(rig, contents.size);
    size_t block = place / BLOCK_BYTES;
    uint8_t replacement[BLOCK_BYTES] = {0};
    Bytes sources[DAMAGE_COUNT] = {
        [FLIPPED_BIT] = block_of(contents, block),
        [MISPLACED_BLOCK] = block_of(contents, below(rig, contents.size) / BLOCK_BYTES),
    };
    if (sources[damage].size > 0)
        memcpy(replacement, sources[damage].data, sources[damage].size);
    if (damage == FLIPPED_BIT)
        replacement[place % BLOCK_BYTES] ^= 1 << below(rig, 8);

    DiskFile *file = NULL;
    assert_int_equal(disk_open(runtime, name, DISK_OPEN_EXISTING, &file), DISK_OK);
    Bytes written = {replacement, block_of(contents, block).size};
    DiskStatus status = damage == REMOVED ? disk_remove(runtime, name)
                        : damage == CUT_SHORT
                            ? disk_truncate(runtime, file, place)
                            : disk_write(runtime, file, block * BLOCK_BYTES, written);
    assert_int_equal(status, DISK_OK);
    assert_int_equal(disk_sync(runtime, file), DISK_OK);
    disk_close(runtime, file);
}

/* The rig fails the test on any wrong answer, so the task either is right or stops. */
static bool stops_as_damaged(Rig *rig, SimulatorTask *task)
{
    if (!store_rig_run(rig, task))
        return false;
    assert_sqlstate(simulator_stop_reason(rig->simulator, 1), "XX001");
    return true;
}

static TextList logs_of(Rig *rig)
{
    TextList names;
    assert_int_equal(disk_list(simulator_runtime(rig->simulator, 1), rig->arena, &names), DISK_OK);
    assert_string_equal(LAST(names), TREE);
    names.count--;
    return names;
}

static bool is_found_after_restart(Rig *rig, bool is_in_log, Damage damage)
{
    assert_ok(store_rig_run(rig, live));
    assert_ok(store_rig_run(rig, rig_work));

    bool keeps_mark = below(rig, 2) == 0;
    crash(rig, keeps_mark ? UNSYNCED_KEPT : UNSYNCED_LOST);
    if (!keeps_mark)
        rig->synced = rig->marked; /* the stated limit */
    TextList logs = logs_of(rig);
    damage_file(rig, is_in_log ? logs.items[below(rig, logs.count)] : TREE, damage);
    return stops_as_damaged(rig, live);
}

/* STORE-10 STORE-11: some damage is harmless, since not every block is in use. */
static void stops_rather_than_forget(void **state)
{
    const size_t trials = 40;
    uint64_t seed = 0;
    for (int is_in_log = 0; is_in_log <= 1; is_in_log++) {
        for (Damage damage = 0; damage < DAMAGE_COUNT; damage++) {
            size_t found = 0;
            for (size_t trial = 0; trial < trials; trial++) {
                Rig *rig = create_rig(*state, ++seed);
                found += is_found_after_restart(rig, is_in_log, damage);
                destroy_rig(rig);
            }
            assert_in_range(found, damage == REMOVED ? trials : trials / 8, trials);
        }
    }
}

/* STORE-11: what passes for a torn tail must not be the only record of a page on the disk. */
static void damage_at_the_tail_leaves_no_half_unit(void **state)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        Rig *rig = create_rig(*state, seed);
        assert_ok(store_rig_run(rig, live));
        assert_ok(store_rig_run(rig, rig_work));
        assert_ok(store_rig_run(rig, rig_check)); /* pushes changed pages out of the cache */
        crash(rig, UNSYNCED_MIXED);
        rig->synced = rig->marked;
        TextList logs = logs_of(rig);
        damage_file(rig, LAST(logs), ZEROED_BLOCK);
        stops_as_damaged(rig, live);
        destroy_rig(rig);
    }
}

/* STORE-10 */
static void stops_at_a_page_damaged_while_it_runs(void **state)
{
    for (uint64_t seed = 1; seed <= 100; seed++) {
        Rig *rig = rig_create(*state, seed);
        simulator_set_knob(rig->simulator, KNOB_STORE_CACHE_BYTES, SMALL_CACHE_BYTES);
        assert_ok(store_rig_run(rig, live));
        size_t rounds = 0;
        do {
            assert_true(rounds++ < 200);
            damage_file(rig, TREE, seed % CUT_SHORT);
        } while (!stops_as_damaged(rig, rig_work));
        destroy_rig(rig);
    }
}

/* STORE-10 */
static void stops_at_a_torn_page(void **state)
{
    const Fault tear = {FAULT_CRASH, .unsynced = UNSYNCED_TORN_PAGES};
    const FieldPattern in_tree = {"file", TREE};
    size_t found = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        Rig *rig = create_rig(*state, seed);
        assert_ok(store_rig_run(rig, live));
        crash(rig, UNSYNCED_KEPT);
        live_with_fault(rig, tear, (EventPattern){"disk-write", 1, &in_tree, 1, 1 + seed % 8});
        found += stops_as_damaged(rig, live);
        destroy_rig(rig);
    }
    assert_true(found > 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(recovers_from_a_crash_at_any_disk_event),
        ARENA_TEST(recovers_from_a_tear_in_each_write),
        ARENA_TEST(stops_on_a_failed_disk_and_recovers),
        ARENA_TEST(stops_on_a_full_disk_and_recovers),
        ARENA_TEST(recovers_from_part_of_a_new_page),
        ARENA_TEST(stops_rather_than_forget),
        ARENA_TEST(damage_at_the_tail_leaves_no_half_unit),
        ARENA_TEST(stops_at_a_page_damaged_while_it_runs),
        ARENA_TEST(stops_at_a_torn_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
