#include "kv/store/store_fixture.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "host/sim/trigger.h"
#include "kv/store/sandbox.h"
#include "runtime/disk.h"
#include "runtime/fiber.h"

enum {
    CACHE_BYTES = 128 << 10,
    ROW_BYTES = 500,
    ROW_COUNT = 3000,
};

/* STORE-1 STORE-3 */
static void agrees_with_a_model_through_restarts(void **state)
{
    for (uint64_t seed = 1; seed <= 100; seed++) {
        Rig *rig = rig_create(*state, seed);
        for (size_t life = 0; life < 5; life++) {
            assert_ok(store_rig_run(rig, rig_recover));
            assert_ok(store_rig_run(rig, rig_work));
            assert_ok(store_rig_run(rig, rig_check));
            simulator_restart(rig->simulator, 1);
        }
        simulator_destroy(rig->simulator);
        arena_reset(*state);
    }
}

static Error *open_store(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    rig->store = store_open(runtime, arena_create(runtime_heap(runtime)));
    return NULL;
}

static Rig *open_rig(Arena *arena)
{
    Rig *rig = rig_create(arena, 1);
    simulator_set_knob(rig->simulator, KNOB_STORE_CACHE_BYTES, CACHE_BYTES);
    assert_ok(store_rig_run(rig, open_store));
    return rig;
}

static void reopen(Rig *rig)
{
    simulator_restart(rig->simulator, 1);
    assert_ok(store_rig_run(rig, open_store));
}

/* Never fires. */
static Trigger *counter_of(Rig *rig, const char *kind)
{
    EventPattern pattern = {.kind = kind, .occurrence = UINT64_MAX};
    return simulator_when(rig->simulator, &pattern, NULL, NULL);
}

static Version row(Arena *arena, uint64_t number, size_t key_bytes, size_t value_bytes)
{
    Buffer key = {.arena = arena};
    memset(buffer_extend(&key, key_bytes - sizeof number), 0, key_bytes - sizeof number);
    buffer_append_big_endian(&key, number, sizeof number);
    uint8_t *value = arena_allocate_uninitialized(arena, value_bytes);
    for (size_t i = 0; i < value_bytes; i++)
        value[i] = (uint8_t)(number + i / 7);
    return (Version){buffer_bytes(&key), 1, .value = {value, value_bytes}};
}

static Version plain_row(Arena *arena, uint64_t number)
{
    return row(arena, number, sizeof number, ROW_BYTES);
}

/* Now and then a key or a value that spans pages, or that no read in bulk can hold. */
static Version mixed_row(Arena *arena, uint64_t number)
{
    size_t value_bytes = number % 1000 == 500 ? 3 * CACHE_BYTES : ROW_BYTES;
    return row(arena, number, sizeof number, number % 37 == 1 ? 10 * ROW_BYTES : value_bytes);
}

static Version long_keyed_row(Arena *arena, uint64_t number)
{
    return row(arena, number, 32 << 10, number % 3 * 4000);
}

typedef struct Table {
    Rig *rig;
    Version (*row)(Arena *arena, uint64_t number);
    size_t row_count;
    size_t rows_per_commit;
    size_t seen;
    Arena *scratch;
} Table;

/* Strides through the keys, so that pages leave the cache and come back. */
static Error *load_table(Runtime *runtime, void *argument)
{
    const Table *table = argument;
    Store *store = table->rig->store;
    Arena *arena = arena_create(runtime_heap(runtime));
    for (size_t i = 1; i <= table->row_count; i++) {
        store_put((Area){store, 1}, table->row(arena, i * 7 % table->row_count));
        arena_reset(arena);
        if (i % table->rows_per_commit == 0)
            store_sync(store);
    }
    return NULL;
}

static bool check_row(void *context, const Version *version)
{
    Table *table = context;
    arena_reset(table->scratch);
    Version expected = table->row(table->scratch, table->seen++);
    assert_true(bytes_equal(version->key, expected.key));
    assert_true(bytes_equal(version->value, expected.value));
    return true;
}

static Error *check_table(Runtime *runtime, void *argument)
{
    Table *table = argument;
    table->seen = 0;
    table->scratch = arena_create(runtime_heap(runtime));
    store_walk((Area){table->rig->store, 1}, (Span){0}, check_row, table);
    assert_int_equal(table->seen, table->row_count);
    return NULL;
}

static Error *erase_table(Runtime *runtime, void *argument)
{
    (void)runtime;
    const Table *table = argument;
    store_erase((Area){table->rig->store, 1}, (Span){0});
    return NULL;
}

/* STORE-3 STORE-4 */
static void holds_more_than_its_cache(void **state)
{
    Table tables[] = {
        {.row = mixed_row, .row_count = ROW_COUNT, .rows_per_commit = 20},
        {.row = mixed_row, .row_count = ROW_COUNT, .rows_per_commit = ROW_COUNT},
        {.row = long_keyed_row, .row_count = 250, .rows_per_commit = 1},
    };
    for (Table *table = tables; table < tables + COUNT_OF(tables); table++) {
        Rig *rig = table->rig = open_rig(*state);
        assert_runs(rig->simulator, 1, load_table, table);
        assert_runs(rig->simulator, 1, check_table, table);
        assert_runs(rig->simulator, 1, erase_table, table); /* and never commits */
        reopen(rig);
        assert_runs(rig->simulator, 1, check_table, table);
        simulator_destroy(rig->simulator);
    }
}

static Error *walk_up_to_a_long_value(Runtime *runtime, void *argument)
{
    Table *table = argument;
    Rig *rig = table->rig;
    store_put((Area){rig->store, 2}, row(rig->arena, 0, 8, 20 * CACHE_BYTES));
    Trigger *reads = counter_of(rig, "disk-read");
    TRY(check_table(runtime, table));
    assert_in_range(trigger_match_count(reads), 0, 12);
    return NULL;
}

/* STORE-4 */
static void walk_leaves_a_long_neighbour_alone(void **state)
{
    for (size_t rows = 1; rows <= 20; rows += 19) {
        Table table = {open_rig(*state), plain_row, rows, .rows_per_commit = 1};
        assert_runs(table.rig->simulator, 1, load_table, &table);
        assert_runs(table.rig->simulator, 1, walk_up_to_a_long_value, &table);
        simulator_destroy(table.rig->simulator);
    }
}

static Error *come_back_to_a_row(Runtime *runtime, void *argument)
{
    Table *table = argument;
    Rig *rig = table->rig;
    Area area = {rig->store, 1};
    Version first = plain_row(rig->arena, 0);
    TRY(check_table(runtime, table)); /* which drives the first row's page from the cache */
    Trigger *reads = counter_of(rig, "disk-read");
    assert_true(bytes_equal(store_get(area, rig->arena, first.key, 1), first.value));
    assert_int_equal(trigger_match_count(reads), 0);

    first.value = bytes_of_text("changed");
    store_put(area, first);
    assert_true(bytes_equal(store_get(area, rig->arena, first.key, 1), first.value));
    assert_true(trigger_match_count(reads) > 0);
    store_erase(area, (Span){0});
    assert_null(store_get(area, rig->arena, first.key, 1).data);
    return NULL;
}

/* STORE-20 */
static void keeps_a_recent_block_until_it_changes(void **state)
{
    Table table = {open_rig(*state), plain_row, ROW_COUNT, .rows_per_commit = 100};
    assert_runs(table.rig->simulator, 1, load_table, &table);
    assert_runs(table.rig->simulator, 1, come_back_to_a_row, &table);
    simulator_destroy(table.rig->simulator);
}

static bool goes_on(void *context, const Version *version)
{
    (void)context;
    (void)version;
    return true;
}

static Error *come_back_to_gaps(Runtime *runtime, void *argument)
{
    Table *table = argument;
    Rig *rig = table->rig;
    Area area = {rig->store, 1};
    Bytes absent[] = {bytes_of_text("\xff"), {(const uint8_t *)"", 1}};
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        assert_null(store_get(area, rig->arena, absent[i], 1).data);
    store_walk_in_reverse(area, (Span){.end = absent[0]}, goes_on, NULL); /* through every page */
    Trigger *reads = counter_of(rig, "disk-read");
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        assert_null(store_get(area, rig->arena, absent[i], 1).data);
    assert_int_equal(trigger_match_count(reads), 0);

    size_t bytes_before = heap_live_bytes(runtime_heap(runtime));
    Arena *scratch = arena_create(runtime_heap(runtime));
    for (size_t i = 0; i < ROW_COUNT; i++) {
        Version wanted = plain_row(scratch, i * 7 % ROW_COUNT);
        assert_true(bytes_equal(store_get(area, scratch, wanted.key, 1), wanted.value));
        arena_reset(scratch);
    }
    assert_true(heap_live_bytes(runtime_heap(runtime)) < bytes_before + CACHE_BYTES);

    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        assert_null(store_get(area, rig->arena, absent[i], 1).data);
        store_put(area, (Version){absent[i], 1, .value = absent[0]});
        assert_true(bytes_equal(store_get(area, rig->arena, absent[i], 1), absent[0]));
    }
    return NULL;
}

/* STORE-20 */
static void remembers_gaps_in_bounded_memory(void **state)
{
    Table table = {open_rig(*state), plain_row, ROW_COUNT, .rows_per_commit = 100};
    assert_runs(table.rig->simulator, 1, load_table, &table);
    assert_runs(table.rig->simulator, 1, come_back_to_gaps, &table);
    simulator_destroy(table.rig->simulator);
}

static Error *run_a_queue(Runtime *runtime, void *argument)
{
    const Rig *rig = argument;
    Area area = {rig->store, 1};
    Arena *arena = arena_create(runtime_heap(runtime));
    for (size_t i = 0; i < ROW_COUNT; i++) {
        store_remove(area, plain_row(arena, i).key, 1);
        store_put(area, plain_row(arena, i + 20));
        store_sync(rig->store);
    }
    return NULL;
}

/* STORE-5 */
static void reuses_its_space(void **state)
{
    Rig *rig = open_rig(*state);
    Trigger *checkpoints = counter_of(rig, "store-checkpointed");
    assert_ok(store_rig_run(rig, run_a_queue));
    assert_in_range(trigger_match_count(checkpoints), 20, 200);

    Runtime *runtime = simulator_runtime(rig->simulator, 1);
    TextList names;
    assert_int_equal(disk_list(runtime, *state, &names), DISK_OK);
    assert_in_range(names.count, 2, 4);
    EACH(name, names)
        assert_in_range(rig_read_file(rig, *name).size, 1, CACHE_BYTES);
    simulator_destroy(rig->simulator);
}

static Version short_row(Arena *arena, uint64_t number)
{
    return row(arena, number, sizeof number, 77);
}

static Error *load_in_order(Runtime *runtime, void *argument)
{
    const Table *table = argument;
    Arena *arena = arena_create(runtime_heap(runtime));
    for (size_t i = 0; i < table->row_count; i++) {
        store_put((Area){table->rig->store, 1}, table->row(arena, i));
        if ((i + 1) % table->rows_per_commit == 0)
            store_sync(table->rig->store);
    }
    return NULL;
}

/* STORE-13: each row counts for 100 bytes. */
static void packs_a_load_tightly(void **state)
{
    Table table = {open_rig(*state), short_row, 10000, .rows_per_commit = 1000};
    assert_runs(table.rig->simulator, 1, load_in_order, &table);
    reopen(table.rig);
    assert_runs(table.rig->simulator, 1, check_table, &table);
    assert_in_range(rig_read_file(table.rig, "versions.db").size, 1000000, 1100000);
    simulator_destroy(table.rig->simulator);
}

static Error *look_up_between_changes(Runtime *runtime, void *argument)
{
    (void)runtime;
    const Table *table = argument;
    Arena *arena = table->rig->arena;
    Area area = {table->rig->store, 1};
    for (size_t i = 0; i < table->row_count; i++) {
        Version wanted = short_row(arena, i);
        if (i % 7 == 3) {
            wanted.value = bytes_of_text("changed");
            store_put(area, wanted);
        }
        if (i % 11 == 5) {
            store_erase(area, (Span){wanted.key, bytes_successor(arena, wanted.key)});
            wanted.value = (Bytes){0};
        }
        if (i % 13 == 6)
            assert_null(store_get((Area){area.store, 2}, arena, wanted.key, 1).data);
        assert_true(bytes_equal(store_get(area, arena, wanted.key, 1), wanted.value));
    }
    return NULL;
}

/* STORE-20 */
static void look_ups_in_order_see_every_change(void **state)
{
    Table table = {open_rig(*state), short_row, 500, .rows_per_commit = 500};
    assert_runs(table.rig->simulator, 1, load_in_order, &table);
    assert_runs(table.rig->simulator, 1, look_up_between_changes, &table);
    simulator_destroy(table.rig->simulator);
}

static void change_and_commit(void *argument)
{
    const Rig *rig = argument;
    store_put((Area){rig->store, 1}, plain_row(rig->arena, 1));
    store_commit(rig->store);
}

static Error *sync_beside_a_writer(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    Area area = {rig->store, 1};
    Trigger *syncs = counter_of(rig, "disk-sync");
    store_put(area, plain_row(rig->arena, 0));
    store_commit(rig->store);
    assert_int_equal(trigger_match_count(syncs), 0);

    fiber_spawn(runtime, "writer", change_and_commit, rig);
    store_sync(rig->store);
    assert_int_equal(trigger_match_count(syncs), 1);
    assert_non_null(store_get(area, rig->arena, plain_row(rig->arena, 1).key, 1).data);

    store_sync(rig->store);
    store_sync(rig->store);
    assert_int_equal(trigger_match_count(syncs), 2);
    return NULL;
}

/* STORE-9 */
static void syncs_once_and_lets_others_run(void **state)
{
    Rig *rig = open_rig(*state);
    assert_ok(store_rig_run(rig, sync_beside_a_writer));
    simulator_destroy(rig->simulator);
}

/* STORE-8 */
static void repeats_its_io_after_any_other_run(void **state)
{
    static const size_t sizes[] = {ROW_COUNT, 500, ROW_COUNT};
    uint64_t hashes[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Table table = {open_rig(*state), plain_row, sizes[i], .rows_per_commit = 20};
        assert_runs(table.rig->simulator, 1, load_table, &table);
        reopen(table.rig);
        hashes[i] = simulator_trace_hash(table.rig->simulator);
        simulator_destroy(table.rig->simulator);
    }
    assert_int_not_equal(hashes[0], hashes[1]);
    assert_int_equal(hashes[0], hashes[2]);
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

    Rig *rig = open_rig(*state);
    assert_ok(store_rig_run(rig, rig_work));
    reopen(rig);
    simulator_destroy(rig->simulator);

    assert_int_equal(unlink("DB_CONFIG"), 0);
    assert_int_equal(chdir(home), 0);
    assert_int_equal(rmdir(directory), 0);
}

/* Reads the tree's root as the library would. Then spoils it, so that a second sum differs. */
static uint32_t read_and_spoil_a_page(uint8_t *page)
{
    int tree = sandbox_open(TREE_NAME, O_RDONLY);
    assert_int_equal(sandbox_pread(tree, page, STORE_PAGE_BYTES, STORE_PAGE_BYTES),
                     STORE_PAGE_BYTES);
    sandbox_close(tree);
    page[STORE_PAGE_BYTES - 1]++;
    return page_stated_checksum((Bytes){page, STORE_PAGE_BYTES});
}

static void assert_is_summed(const uint8_t *data, uint32_t size)
{
    assert_int_equal(sandbox_checksum(NULL, data, size), store_checksum((Bytes){data, size}));
}

static Error *ask_for_checksums(Runtime *runtime, void *argument)
{
    (void)runtime;
    (void)argument;
    uint8_t page[STORE_PAGE_BYTES];
    uint32_t stated = read_and_spoil_a_page(page);
    assert_int_equal(sandbox_checksum(NULL, page, sizeof page), stated);
    assert_is_summed(page, sizeof page);

    read_and_spoil_a_page(page);
    assert_is_summed(page, sizeof page / 2);
    assert_is_summed(page, sizeof page);

    uint8_t other[STORE_PAGE_BYTES] = {0};
    read_and_spoil_a_page(page);
    assert_is_summed(other, sizeof other);
    assert_is_summed(page, sizeof page);
    return NULL;
}

/* STORE-21 */
static void sums_a_page_once_for_each_read(void **state)
{
    Rig *rig = open_rig(*state);
    assert_ok(store_rig_run(rig, ask_for_checksums));
    simulator_destroy(rig->simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(agrees_with_a_model_through_restarts),
        ARENA_TEST(holds_more_than_its_cache),
        ARENA_TEST(walk_leaves_a_long_neighbour_alone),
        ARENA_TEST(keeps_a_recent_block_until_it_changes),
        ARENA_TEST(remembers_gaps_in_bounded_memory),
        ARENA_TEST(reuses_its_space),
        ARENA_TEST(packs_a_load_tightly),
        ARENA_TEST(look_ups_in_order_see_every_change),
        ARENA_TEST(syncs_once_and_lets_others_run),
        ARENA_TEST(repeats_its_io_after_any_other_run),
        ARENA_TEST(ignores_the_real_directory),
        ARENA_TEST(sums_a_page_once_for_each_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
