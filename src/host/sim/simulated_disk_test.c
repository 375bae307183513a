#include "host/sim/simulator_fixture.h"

#include <string.h>

#include "base/buffer.h"
#include "base/random.h"
#include "runtime/disk.h"
#include "runtime/fiber.h"

static DiskFile *open_or_create(Runtime *runtime, const char *name)
{
    DiskFile *file = NULL;
    assert_int_equal(disk_open(runtime, name, DISK_OPEN_OR_CREATE, &file), DISK_OK);
    return file;
}

static DiskFile *write_text(Runtime *runtime, const char *name, const char *text)
{
    DiskFile *file = open_or_create(runtime, name);
    assert_int_equal(disk_write(runtime, file, 0, bytes_of_text(text)), DISK_OK);
    return file;
}

static void check_text(Runtime *runtime, DiskFile *file, const char *expected)
{
    char text[32] = {0};
    size_t size = 0;
    assert_int_equal(disk_read(runtime, file, 0, text, sizeof text - 1, &size), DISK_OK);
    assert_string_equal(text, expected);
}

static Runtime *restart(Simulator *simulator)
{
    simulator_restart(simulator, 1);
    return simulator_runtime(simulator, 1);
}

enum {
    MODEL_BYTES = 32 * 1024
};

/* A file as a plain array. */
typedef struct Model {
    uint8_t data[MODEL_BYTES];
    size_t size;
} Model;

/* On a page boundary half of the time, since that is where mistakes would be. */
static size_t random_place(RandomStream *random)
{
    size_t place = random_below(random, MODEL_BYTES / 2);
    return random_below(random, 2) ? place : place / 4096 * 4096;
}

static void write_at_random(Runtime *runtime, DiskFile *file, Model *model, RandomStream *random)
{
    size_t offset = random_place(random);
    size_t size = random_place(random);
    for (size_t i = 0; i < size; i++)
        model->data[offset + i] = (uint8_t)(random->drawn + i);
    if (size > 0)
        model->size = MAX(model->size, offset + size);
    Bytes data = {model->data + offset, size};
    assert_int_equal(disk_write(runtime, file, offset, data), DISK_OK);
}

static void truncate_at_random(Runtime *runtime, DiskFile *file, Model *model, RandomStream *random)
{
    model->size = random_place(random);
    memset(model->data + model->size, 0, MODEL_BYTES - model->size);
    assert_int_equal(disk_truncate(runtime, file, model->size), DISK_OK);
}

static void check_from(Runtime *runtime, DiskFile *file, const Model *model, size_t offset)
{
    uint8_t data[MODEL_BYTES];
    size_t size = 0;
    assert_int_equal(disk_size(runtime, file), model->size);
    assert_int_equal(disk_read(runtime, file, offset, data, sizeof data, &size), DISK_OK);
    assert_int_equal(size, model->size - MIN(offset, model->size));
    assert_int_equal(memcmp(data, model->data + offset, size), 0);
}

/* SIM-12 */
static void file_agrees_with_an_array_across_crashes(void **state)
{
    Simulator *simulator = simulator_for_test(1, 1);
    Runtime *runtime = simulator_runtime(simulator, 1);
    DiskFile *file = open_or_create(runtime, "data");
    Model *current = NEW(*state, Model);
    Model *synced = NEW(*state, Model);
    RandomStream random = {.seed = 1};
    for (int step = 0; step < 3000; step++) {
        uint64_t action = random_below(&random, 8);
        if (action == 0) {
            runtime = restart(simulator);
            file = open_or_create(runtime, "data");
            *current = *synced;
        } else if (action == 1) {
            assert_int_equal(disk_sync(runtime, file), DISK_OK);
            *synced = *current;
        } else if (action < 4) {
            truncate_at_random(runtime, file, current, &random);
        } else {
            write_at_random(runtime, file, current, &random);
        }
        check_from(runtime, file, current, 0);
        check_from(runtime, file, current, random_place(&random));
    }
    simulator_destroy(simulator);
}

/* SIM-12 */
static void file_has_a_largest_size(Runtime *runtime)
{
    const uint64_t largest = UINT64_C(16) << 30;
    DiskFile *file = open_or_create(runtime, "data");
    assert_int_equal(disk_truncate(runtime, file, largest), DISK_OK);
    assert_int_equal(disk_truncate(runtime, file, largest + 1), DISK_FAILED);
    assert_int_equal(disk_write(runtime, file, largest, bytes_of_text("x")), DISK_FAILED);
    assert_int_equal(disk_write(runtime, file, UINT64_MAX, bytes_of_text("x")), DISK_FAILED);
    assert_int_equal(disk_size(runtime, file), largest);
}

static const char *listing(Runtime *runtime, Arena *arena)
{
    TextList names;
    assert_int_equal(disk_list(runtime, arena, &names), DISK_OK);
    Buffer text = {.arena = arena};
    EACH(name, names)
        buffer_format(&text, "%s ", *name);
    return buffer_text(&text);
}

/* SIM-13 */
static void names_are_durable_at_once(void **state)
{
    Simulator *simulator = simulator_for_test(1, 2);
    Runtime *runtime = simulator_runtime(simulator, 1);
    DiskFile *replaced = write_text(runtime, "z", "old");
    DiskFile *removed = write_text(runtime, "y", "gone");
    assert_int_equal(disk_sync(runtime, write_text(runtime, "x", "new")), DISK_OK);
    disk_close(runtime, write_text(runtime, "w", "unsynced"));

    assert_int_equal(disk_rename(runtime, "x", "z"), DISK_OK);
    assert_int_equal(disk_rename(runtime, "z", "z"), DISK_OK);
    assert_int_equal(disk_remove(runtime, "y"), DISK_OK);
    check_text(runtime, replaced, "old");
    check_text(runtime, removed, "gone");
    disk_close(runtime, removed);

    runtime = restart(simulator);
    assert_string_equal(listing(runtime, *state), "w z ");
    assert_string_equal(listing(simulator_runtime(simulator, 2), *state), "");
    check_text(runtime, open_or_create(runtime, "z"), "new");
    check_text(runtime, open_or_create(runtime, "w"), "");
    assert_int_equal(disk_open(runtime, "x", DISK_OPEN_EXISTING, &removed), DISK_NOT_FOUND);
    assert_int_equal(disk_rename(runtime, "x", "z"), DISK_NOT_FOUND);
    assert_int_equal(disk_remove(runtime, "y"), DISK_NOT_FOUND);
    simulator_destroy(simulator);
}

static uint64_t hash_of_writing(const char *name, uint64_t offset, const char *text)
{
    Simulator *simulator = simulator_for_test(1, 1);
    Runtime *runtime = simulator_runtime(simulator, 1);
    DiskFile *file = open_or_create(runtime, name);
    assert_int_equal(disk_write(runtime, file, offset, bytes_of_text(text)), DISK_OK);
    uint64_t hash = simulator_trace_hash(simulator);
    simulator_destroy(simulator);
    return hash;
}

/* SIM-14 */
static void trace_has_no_contents(void **state)
{
    (void)state;
    uint64_t hash = hash_of_writing("log", 0, "abc");
    assert_int_equal(hash_of_writing("log", 0, "xyz"), hash);
    assert_int_not_equal(hash_of_writing("log", 0, "abcd"), hash);
    assert_int_not_equal(hash_of_writing("log", 1, "abc"), hash);
    assert_int_not_equal(hash_of_writing("data", 0, "abc"), hash);
}

static void sync_in_background(void *file)
{
    assert_int_equal(disk_sync_yielding(runtime_current(), file), DISK_OK);
}

static Error *start_sync_and_sleep(Runtime *runtime, void *duration)
{
    fiber_spawn(runtime, "syncer", sync_in_background, write_text(runtime, "log", "commit"));
    fiber_sleep(runtime, *(Nanoseconds *)duration);
    return NULL;
}

static void check_log_after_crash(Nanoseconds crash_time, const char *expected)
{
    Simulator *simulator = simulator_for_test(1, 1);
    assert_runs(simulator, 1, start_sync_and_sleep, &crash_time);
    Runtime *runtime = restart(simulator);
    check_text(runtime, open_or_create(runtime, "log"), expected);
    simulator_destroy(simulator);
}

/* SIM-15 */
static void yielding_sync_takes_time(void **state)
{
    (void)state;
    check_log_after_crash(20 * MICROSECONDS, "");
    check_log_after_crash(3 * MILLISECONDS, "commit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(file_agrees_with_an_array_across_crashes),
        FIBER_TEST(file_has_a_largest_size),
        ARENA_TEST(names_are_durable_at_once),
        cmocka_unit_test(trace_has_no_contents),
        cmocka_unit_test(yielding_sync_takes_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
