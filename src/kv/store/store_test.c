#include "base/base_fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/random.h"
#include "host/sim/simulator_fixture.h"
#include "kv/store/mvcc.h"
#include "runtime/disk.h"
#include "runtime/state.h"

enum {
    KEY_COUNT = 39, /* every string of one to three of three bytes */
    TIMESTAMP_COUNT = 5,
    BULK_ROW_BYTES = 500,
    BULK_ROWS_PER_COMMIT = 500,
};

/* The versions that the store should hold; an unused one has no key. */
typedef struct Model {
    Version versions[KEY_COUNT][TIMESTAMP_COUNT];
} Model;

typedef struct Rig {
    Arena *arena;
    Simulator *simulator;
    Store *store;
    RandomStream random;
    BytesList keys; /* in order */
    Model current;
    Model committed;
    size_t bulk_rows;
} Rig;

static Span everything(void)
{
    return (Span){bytes_of_text(""), bytes_of_text("\xff\xff\xff\xff")};
}

/* Zero bytes and prefixes are what a key with a timestamp after it could get wrong. */
static void add_keys(Rig *rig, Bytes prefix)
{
    static const uint8_t alphabet[] = {0x00, 0x01, 0xff};
    for (size_t i = 0; i < COUNT_OF(alphabet) && prefix.size < 3; i++) {
        Buffer key = {.arena = rig->arena};
        buffer_append(&key, prefix);
        buffer_append_byte(&key, alphabet[i]);
        APPEND(rig->arena, &rig->keys, buffer_bytes(&key));
        add_keys(rig, buffer_bytes(&key));
    }
}

static Error *open_store(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    return store_open(runtime, arena_create(runtime_heap(runtime)), &rig->store);
}

static Rig *rig_start(Arena *arena, uint64_t seed)
{
    Rig *rig = NEW(arena, Rig);
    *rig = (Rig){arena, simulator_for_test(seed, 1), .random = {.seed = seed}};
    add_keys(rig, (Bytes){0});
    assert_runs(rig->simulator, 1, open_store, rig);
    return rig;
}

static void rig_crash(Rig *rig)
{
    simulator_restart(rig->simulator, 1);
    assert_runs(rig->simulator, 1, open_store, rig);
    rig->current = rig->committed;
}

static Bytes patterned(Arena *arena, uint64_t seed, size_t size)
{
    uint8_t *data = arena_allocate_uninitialized(arena, size);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)(seed + i / 7);
    return (Bytes){data, size};
}

static void put_at_random(Rig *rig)
{
    static const size_t size_bounds[] = {1, 20, 20, 900, 30000};
    size_t key = random_below(&rig->random, KEY_COUNT);
    Version version = {rig->keys.items[key],
                       .timestamp = random_below(&rig->random, TIMESTAMP_COUNT)};
    version.is_tombstone = random_below(&rig->random, 4) == 0;
    size_t bound = size_bounds[random_below(&rig->random, COUNT_OF(size_bounds))];
    if (!version.is_tombstone)
        version.value = patterned(rig->arena, rig->random.drawn, random_mix(key, bound) % bound);
    store_put(rig->store, version);
    rig->current.versions[key][version.timestamp] = version;
}

static void erase_at_random(Rig *rig)
{
    size_t first = random_below(&rig->random, KEY_COUNT - 4);
    size_t count = random_below(&rig->random, 4);
    store_erase(rig->store, (Span){rig->keys.items[first], rig->keys.items[first + count]});
    memset(&rig->current.versions[first], 0, count * sizeof rig->current.versions[first]);
}

static const Version *visible(const Rig *rig, size_t key, Timestamp timestamp)
{
    for (size_t i = timestamp + 1; i-- > 0;) {
        const Version *version = &rig->current.versions[key][i];
        if (version->key.data)
            return version->is_tombstone ? NULL : version;
    }
    return NULL;
}

static void check_gets(Rig *rig, Arena *arena, Timestamp timestamp)
{
    for (size_t key = 0; key < KEY_COUNT; key++) {
        const Version *expected = visible(rig, key, timestamp);
        Bytes value;
        assert_ok(mvcc_get(rig->store, arena, rig->keys.items[key], timestamp, &value));
        assert_int_equal(value.data != NULL, expected != NULL);
        assert_true(!expected || bytes_equal(value, expected->value));
    }
}

static void check_scan(Rig *rig, Arena *arena, Timestamp timestamp)
{
    size_t first = random_below(&rig->random, KEY_COUNT);
    size_t end = first + random_below(&rig->random, KEY_COUNT - first);
    Span span = {rig->keys.items[first], rig->keys.items[end]};
    Page page = {.max_rows = 1 + random_below(&rig->random, 30), .max_bytes = SIZE_MAX};
    assert_ok(mvcc_scan(rig->store, arena, span, timestamp, &page));

    size_t count = 0;
    for (size_t key = first; key < end; key++) {
        const Version *expected = visible(rig, key, timestamp);
        if (expected && count == page.max_rows) {
            assert_true(bytes_equal(page.resume_key, expected->key));
            return;
        }
        if (expected) {
            assert_true(count < page.rows.count);
            assert_true(bytes_equal(page.rows.items[count].key, expected->key));
            assert_true(bytes_equal(page.rows.items[count++].value, expected->value));
        }
    }
    assert_int_equal(page.rows.count, count);
    assert_null(page.resume_key.data);
}

static Error *change_and_check(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    Arena *arena = arena_create(runtime_heap(runtime));
    for (size_t step = 0; step < 30; step++) {
        Timestamp timestamp = random_below(&rig->random, TIMESTAMP_COUNT);
        check_gets(rig, arena, timestamp);
        check_scan(rig, arena, timestamp);
        erase_at_random(rig);
        for (size_t i = 0; i < 10; i++)
            put_at_random(rig);
        if (random_below(&rig->random, 4) == 0) {
            TRY(store_commit(rig->store, arena));
            rig->committed = rig->current;
        }
        arena_reset(arena);
    }
    return NULL;
}

/* STORE-1 STORE-2 STORE-3 */
static void agrees_with_a_model_through_crashes(void **state)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        Rig *rig = rig_start(*state, seed);
        for (size_t life = 0; life < 4; life++) {
            assert_runs(rig->simulator, 1, change_and_check, rig);
            rig_crash(rig);
        }
        simulator_destroy(rig->simulator);
        arena_reset(*state);
    }
}

static Version bulk_row(Arena *arena, uint64_t number)
{
    Buffer key = {.arena = arena};
    buffer_append_big_endian(&key, number, sizeof number);
    return (Version){buffer_bytes(&key), 1, .value = patterned(arena, number, BULK_ROW_BYTES)};
}

/* Strides through the keys, so that pages leave the cache and come back. */
static Error *load_bulk(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    Arena *arena = arena_create(runtime_heap(runtime));
    for (size_t i = 1; i <= rig->bulk_rows; i++) {
        store_put(rig->store, bulk_row(arena, i * 7 % rig->bulk_rows));
        if (i % BULK_ROWS_PER_COMMIT == 0) {
            TRY(store_commit(rig->store, arena));
            arena_reset(arena);
        }
    }
    return NULL;
}

typedef struct BulkCheck {
    Arena *arena;
    size_t seen;
} BulkCheck;

static bool check_bulk_row(void *context, const Version *version)
{
    BulkCheck *check = context;
    arena_reset(check->arena);
    Version expected = bulk_row(check->arena, check->seen++);
    assert_true(bytes_equal(version->key, expected.key));
    assert_true(bytes_equal(version->value, expected.value));
    return true;
}

static Error *check_bulk(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    BulkCheck check = {.arena = arena_create(runtime_heap(runtime))};
    TRY(store_walk(rig->store, rig->arena, everything(), NEWEST_TIMESTAMP, check_bulk_row, &check));
    assert_int_equal(check.seen, rig->bulk_rows);
    return NULL;
}

static Error *check_few_files(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    TextList names;
    assert_int_equal(disk_list(runtime, rig->arena, &names), DISK_OK);
    assert_in_range(names.count, 2, 24);
    return NULL;
}

/* STORE-4 STORE-5 */
static void holds_more_than_its_cache_and_drops_old_logs(void **state)
{
    Rig *rig = rig_start(*state, 1);
    rig->bulk_rows = 50000;
    assert_runs(rig->simulator, 1, load_bulk, rig);
    assert_runs(rig->simulator, 1, check_few_files, rig);
    rig_crash(rig);
    assert_runs(rig->simulator, 1, check_bulk, rig);
    simulator_destroy(rig->simulator);
}

/* STORE-8 */
static void repeats_its_io_after_any_other_run(void **state)
{
    static const size_t sizes[] = {20000, 1000, 20000};
    uint64_t hashes[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Rig *rig = rig_start(*state, 1);
        rig->bulk_rows = sizes[i];
        assert_runs(rig->simulator, 1, load_bulk, rig);
        rig_crash(rig);
        hashes[i] = simulator_trace_hash(rig->simulator);
        simulator_destroy(rig->simulator);
    }
    assert_int_not_equal(hashes[0], hashes[1]);
    assert_int_equal(hashes[0], hashes[2]);
}

static Error *damage_a_page(Runtime *runtime, void *argument)
{
    (void)argument;
    DiskFile *file = NULL;
    assert_int_equal(disk_open(runtime, "versions.db", DISK_OPEN_EXISTING, &file), DISK_OK);
    assert_int_equal(disk_write(runtime, file, 10 * 4096 + 4000, bytes_of_text("rot")), DISK_OK);
    assert_int_equal(disk_sync(runtime, file), DISK_OK);
    return NULL;
}

/* STORE-6 */
static void stops_at_a_damaged_page(void **state)
{
    Rig *rig = rig_start(*state, 1);
    rig->bulk_rows = 20000;
    assert_runs(rig->simulator, 1, load_bulk, rig);
    assert_runs(rig->simulator, 1, check_bulk, rig); /* pushes the early pages out of the cache */
    assert_runs(rig->simulator, 1, damage_a_page, rig);
    assert_sqlstate(simulator_run(rig->simulator, *state, 1, 0, check_bulk, rig), "XX001");
    assert_sqlstate(simulator_run(rig->simulator, *state, 1, 0, load_bulk, rig), "XX001");
    simulator_destroy(rig->simulator);
}

static DiskStatus fail_to_sync(HostFile *file)
{
    (void)file;
    return DISK_FAILED;
}

static Error *commit_on_failing_disk(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    const HostOperations *working = runtime->operations;
    HostDisk disk = *working->disk;
    disk.sync = fail_to_sync;
    HostOperations failing = *working;
    failing.disk = &disk;

    runtime->operations = &failing;
    store_put(rig->store, bulk_row(rig->arena, 0));
    Error *error = store_commit(rig->store, rig->arena);
    runtime->operations = working;
    return error;
}

/* STORE-6 */
static void stays_stopped_after_a_failed_sync(void **state)
{
    Rig *rig = rig_start(*state, 1);
    Simulator *simulator = rig->simulator;
    assert_sqlstate(simulator_run(simulator, *state, 1, 0, commit_on_failing_disk, rig), "58030");
    assert_sqlstate(simulator_run(simulator, *state, 1, 0, check_bulk, rig), "58030");
    rig_crash(rig);
    assert_runs(simulator, 1, check_bulk, rig);
    simulator_destroy(simulator);
}

/* STORE-7 */
static void ignores_the_real_directory(void **state)
{
    char directory[] = P_tmpdir "/orrery-store-XXXXXX";
    char *home = getcwd(arena_allocate(*state, 4096), 4096);
    assert_non_null(mkdtemp(directory));
    assert_int_equal(chdir(directory), 0);
    FILE *settings = fopen("DB_CONFIG", "w");
    assert_true(fputs("a line that Berkeley DB would refuse\n", settings) >= 0);
    assert_int_equal(fclose(settings), 0);

    Rig *rig = rig_start(*state, 1);
    assert_runs(rig->simulator, 1, change_and_check, rig);
    rig_crash(rig);
    simulator_destroy(rig->simulator);

    assert_int_equal(unlink("DB_CONFIG"), 0);
    assert_int_equal(chdir(home), 0);
    assert_int_equal(rmdir(directory), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(agrees_with_a_model_through_crashes),
        ARENA_TEST(holds_more_than_its_cache_and_drops_old_logs),
        ARENA_TEST(repeats_its_io_after_any_other_run),
        ARENA_TEST(stops_at_a_damaged_page),
        ARENA_TEST(stays_stopped_after_a_failed_sync),
        ARENA_TEST(ignores_the_real_directory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
