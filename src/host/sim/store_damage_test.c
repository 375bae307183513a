/* The faults of disks. */
#include "host/sim/fault_fixture.h"

#include <string.h>

#include "base/map.h"
#include "runtime/disk.h"
#include "runtime/fiber.h"

#define N1 ONLY_NODE(1)

enum {
    PAGE = 4096,
    FILE_BYTES = 3 * PAGE,
    SEEDS = 200,
};

static Runtime *node_one(const Lab *lab)
{
    return simulator_runtime(lab->simulator, 1);
}

static DiskFile *open_file(const Lab *lab, const char *name)
{
    DiskFile *file = NULL;
    assert_int_equal(disk_open(node_one(lab), name, DISK_OPEN_OR_CREATE, &file), DISK_OK);
    return file;
}

static DiskStatus fill(const Lab *lab, DiskFile *file, uint64_t offset, size_t size, char letter)
{
    uint8_t data[FILE_BYTES];
    memset(data, letter, size);
    return disk_write(node_one(lab), file, offset, (Bytes){data, size});
}

/* A durable file of three pages of dots. */
static DiskFile *create_dotted(const Lab *lab, const char *name)
{
    DiskFile *file = open_file(lab, name);
    assert_int_equal(fill(lab, file, 0, FILE_BYTES, '.'), DISK_OK);
    assert_int_equal(disk_sync(node_one(lab), file), DISK_OK);
    return file;
}

static char *contents(const Lab *lab, const char *name)
{
    char *text = arena_allocate(lab->arena, FILE_BYTES + 1);
    size_t size = 0;
    assert_int_equal(disk_read(node_one(lab), open_file(lab, name), 0, text, FILE_BYTES, &size),
                     DISK_OK);
    return text;
}

static void crash_and_restart(Lab *lab, Unsynced unsynced)
{
    injection_end(lab_inject(lab, FAULT_CRASH, N1, .unsynced = unsynced));
}

/* The first bytes of a log after two writes that overlap, "aa" and "bb", and a crash. */
static Bytes outcome_of_two_writes(Arena *arena, uint64_t seed, Unsynced unsynced)
{
    Lab *lab = lab_start(arena, seed);
    DiskFile *file = create_dotted(lab, "log");
    assert_int_equal(fill(lab, file, 0, 2, 'a'), DISK_OK);
    assert_int_equal(fill(lab, file, 1, 2, 'b'), DISK_OK);
    crash_and_restart(lab, unsynced);
    char *outcome = contents(lab, "log");
    crash_and_restart(lab, UNSYNCED_LOST);
    assert_string_equal(contents(lab, "log"), outcome);
    simulator_destroy(lab->simulator);
    return (Bytes){(const uint8_t *)outcome, 3};
}

static void check_outcomes(Arena *arena, Unsynced unsynced, const char *expected)
{
    Map outcomes = {.arena = arena};
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        map_put(&outcomes, outcome_of_two_writes(arena, seed, unsynced), arena);
    size_t count = (strlen(expected) + 1) / 4;
    assert_int_equal(outcomes.entries.count, count);
    for (size_t i = 0; i < count; i++)
        assert_non_null(map_get(&outcomes, (Bytes){(const uint8_t *)expected + 4 * i, 3}));
}

/* FAULT-16 */
static void each_unsynced_write_is_lost_kept_or_torn(void **state)
{
    check_outcomes(*state, UNSYNCED_LOST, "...");
    check_outcomes(*state, UNSYNCED_KEPT, "abb");
    check_outcomes(*state, UNSYNCED_TORN, "ab. a.b .b. .ab");
    check_outcomes(*state, UNSYNCED_MIXED, "... a.. .a. aa. .b. ab. ..b a.b .ab aab .bb abb");
}

/* Returns where a write over the whole of a database was torn. */
static size_t tear_database(Lab *lab, Unsynced unsynced)
{
    assert_int_equal(fill(lab, create_dotted(lab, "data.db"), 0, FILE_BYTES, 'x'), DISK_OK);
    crash_and_restart(lab, unsynced);
    const char *text = contents(lab, "data.db");
    return strspn(text, text[0] == 'x' ? "x" : ".");
}

/* FAULT-16, FAULT-27 */
static void database_tears_inside_a_page_only_on_request(void **state)
{
    uint64_t torn_page_count = 0;
    for (uint64_t seed = 1; seed <= LAB_SEEDS; seed++) {
        Lab *lab = lab_start(*state, seed);
        size_t cut = tear_database(lab, UNSYNCED_TORN);
        assert_true(cut == PAGE || cut == 2 * PAGE);
        assert_tally(lab, FAULT_TORN_WRITE, 1);

        cut = tear_database(lab, UNSYNCED_TORN_PAGES);
        bool is_page_torn = cut % PAGE != 0;
        assert_int_equal(cut % 512, 0);
        assert_tally(lab, FAULT_TORN_PAGE, is_page_torn);
        torn_page_count += is_page_torn;
        simulator_repair(lab->simulator, 1);
        assert_int_equal(lab_has_traced(lab, "n1 disk-wiped"), is_page_torn);
        simulator_destroy(lab->simulator);
    }
    assert_true(torn_page_count > LAB_SEEDS / 2);
}

/* As a library would, which cannot be left in mid-call. */
static Error *write_sync_and_rename(Runtime *runtime, void *lab)
{
    DiskFile *file = open_file(lab, "log");
    assert_int_equal(fill(lab, file, 0, 1, 'a'), DISK_OK);
    assert_int_equal(fill(lab, file, 1, 1, 'b'), DISK_OK);
    assert_int_equal(fill(lab, file, 2, 1, 'c'), DISK_FAILED);
    assert_int_equal(disk_sync(runtime, file), DISK_FAILED);
    assert_int_equal(disk_truncate(runtime, file, 0), DISK_FAILED);
    assert_int_equal(disk_rename(runtime, "log", "old"), DISK_FAILED);
    assert_int_equal(disk_remove(runtime, "log"), DISK_FAILED);
    runtime_stop(runtime, error_new(((Lab *)lab)->arena, SQLSTATE_DATA_CORRUPTED, "no disk"));
}

/* FAULT-8 */
static void crash_at_a_write_freezes_the_disk_there(void **state)
{
    Lab *lab = lab_start(*state, 1);
    simulator_inject_when(lab->simulator, &(Fault){FAULT_CRASH, .unsynced = UNSYNCED_KEPT},
                          &(EventPattern){"disk-write", .occurrence = 2});
    assert_sqlstate(simulator_run(lab->simulator, *state, 1, 0, write_sync_and_rename, lab),
                    "08006");
    assert_null(simulator_stop_reason(lab->simulator, 1));
    simulator_repair(lab->simulator, 1);
    assert_string_equal(contents(lab, "log"), "ab");
    simulator_destroy(lab->simulator);
}

static void write_later(void *lab)
{
    assert_int_equal(fill(lab, open_file(lab, "log"), 1, 1, 'b'), DISK_OK);
}

static Error *sync_beside_a_writer(Runtime *runtime, void *lab)
{
    DiskFile *file = open_file(lab, "log");
    assert_int_equal(fill(lab, file, 0, 1, 'a'), DISK_OK);
    fiber_spawn(runtime, "writer", write_later, lab);
    assert_int_equal(disk_sync_yielding(runtime, file), DISK_OK);
    assert_string_equal(contents(lab, "log"), "ab");
    return NULL;
}

/* SIM-15 */
static void yielding_sync_covers_only_earlier_writes(void **state)
{
    Lab *lab = lab_start(*state, 1);
    assert_runs(lab->simulator, 1, sync_beside_a_writer, lab);
    crash_and_restart(lab, UNSYNCED_LOST);
    assert_string_equal(contents(lab, "log"), "a");
    assert_tally(lab, FAULT_LOST_WRITE, 1);
    simulator_destroy(lab->simulator);
}

/* FAULT-17 */
static void broken_or_full_disk_refuses_and_loses_nothing(void **state)
{
    Lab *lab = lab_start(*state, 1);
    Runtime *runtime = node_one(lab);
    DiskFile *file = create_dotted(lab, "log");
    DiskFile *other = NULL;
    size_t size = 0;
    Injection *broken = lab_inject(lab, FAULT_DISK_ERROR, .nodes = N1);
    assert_false(injection_has_struck(broken));
    assert_int_equal(disk_read(runtime, file, 0, &(char){0}, 1, &size), DISK_FAILED);
    assert_int_equal(fill(lab, file, 0, 1, 'a'), DISK_FAILED);
    assert_int_equal(disk_sync(runtime, file), DISK_FAILED);
    assert_int_equal(disk_open(runtime, "log", DISK_OPEN_EXISTING, &other), DISK_FAILED);
    assert_int_equal(disk_remove(runtime, "log"), DISK_FAILED);
    assert_tally(lab, FAULT_DISK_ERROR, 1);
    injection_end(broken);

    DiskFile *pending = open_file(lab, "pending");
    assert_int_equal(fill(lab, pending, 0, 1, 'a'), DISK_OK);
    lab_inject(lab, FAULT_DISK_FULL, .nodes = N1);
    assert_int_equal(disk_sync(runtime, pending), DISK_FULL);
    assert_int_equal(fill(lab, file, 0, 1, 'a'), DISK_FULL);
    assert_int_equal(disk_truncate(runtime, file, FILE_BYTES + 1), DISK_FULL);
    assert_int_equal(disk_open(runtime, "new", DISK_OPEN_OR_CREATE, &other), DISK_FULL);
    assert_int_equal(disk_truncate(runtime, file, 2), DISK_OK);
    assert_int_equal(disk_sync(runtime, file), DISK_OK);
    assert_string_equal(contents(lab, "log"), "..");
    simulator_repair(lab->simulator, 1);
    assert_int_equal(fill(lab, file, 0, 1, 'a'), DISK_OK);
    simulator_destroy(lab->simulator);
}

/* FAULT-18 */
static void corruption_flips_durable_bytes_of_one_page(void **state)
{
    for (uint64_t seed = 1; seed <= LAB_SEEDS; seed++) {
        Lab *lab = lab_start(*state, seed);
        create_dotted(lab, "log");
        assert_false(injection_has_struck(lab_inject(lab, FAULT_CORRUPTION, .nodes = N1)));
        assert_int_equal(fill(lab, create_dotted(lab, "data.db"), 0, FILE_BYTES, 'x'), DISK_OK);
        assert_false(injection_has_struck(lab_inject(lab, FAULT_CORRUPTION, N1, .amount = 4)));
        assert_true(injection_has_struck(lab_inject(lab, FAULT_CORRUPTION, N1, .amount = 2)));
        crash_and_restart(lab, UNSYNCED_LOST);

        const char *text = contents(lab, "data.db");
        assert_in_range(strspn(text, "."), PAGE, 2 * PAGE - 1);
        assert_int_equal(strspn(text + 2 * PAGE, "."), PAGE);
        assert_int_equal(strspn(contents(lab, "log"), "."), FILE_BYTES);
        simulator_destroy(lab->simulator);
    }
}

/* FAULT-18, RUN-19 */
static void wiped_node_returns_with_no_files(void **state)
{
    Lab *lab = lab_start(*state, 1);
    create_dotted(lab, "log");
    crash_and_restart(lab, UNSYNCED_MIXED);
    lab_wait(lab, SECONDS);
    lab_inject(lab, FAULT_WIPE, N1, .duration = SECONDS);
    lab_wait(lab, 2 * SECONDS);
    assert_string_equal(buffer_text(&lab->boots), "n1 used; n1 fresh; ");
    assert_int_equal(runtime_run_number(node_one(lab)), 3);
    simulator_destroy(lab->simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_unsynced_write_is_lost_kept_or_torn),
        ARENA_TEST(database_tears_inside_a_page_only_on_request),
        ARENA_TEST(crash_at_a_write_freezes_the_disk_there),
        ARENA_TEST(yielding_sync_covers_only_earlier_writes),
        ARENA_TEST(broken_or_full_disk_refuses_and_loses_nothing),
        ARENA_TEST(corruption_flips_durable_bytes_of_one_page),
        ARENA_TEST(wiped_node_returns_with_no_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
