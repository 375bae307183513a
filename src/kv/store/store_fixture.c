#include "kv/store/store_fixture.h"

#include "base/buffer.h"
#include "runtime/disk.h"
#include "runtime/fiber.h"

enum {
    AREA_CELLS = RIG_KEY_COUNT * RIG_TIMESTAMP_COUNT,
    NOISE_BYTES = 1 << 16,
};

static const uint64_t area_ids[RIG_AREA_COUNT] = {0, 256, UINT64_MAX};
static const Timestamp timestamps[RIG_TIMESTAMP_COUNT] = {NEWEST_TIMESTAMP, 256, 1, UNVERSIONED};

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

Rig *rig_create(Arena *arena, uint64_t seed)
{
    Rig *rig = NEW(arena, Rig);
    *rig = (Rig){arena, simulator_for_test(seed, 1), .random = {.seed = seed}};
    add_keys(rig, (Bytes){0});
    APPEND(arena, &rig->commits, rig->current);
    return rig;
}

Error *store_rig_run(Rig *rig, SimulatorTask *task)
{
    return simulator_run(rig->simulator, rig->arena, 1, rig->run_count++, task, rig);
}

Bytes rig_read_file(Rig *rig, const char *name)
{
    Runtime *runtime = simulator_runtime(rig->simulator, 1);
    Bytes contents = {0};
    assert_int_equal(disk_read_file(runtime, rig->arena, name, &contents), DISK_OK);
    return contents;
}

static size_t below(Rig *rig, size_t bound)
{
    return random_below(&rig->random, bound);
}

static const uint8_t *noise(void)
{
    static uint64_t words[NOISE_BYTES / sizeof(uint64_t)];
    if (words[0] == 0)
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = random_mix(1, i);
    return (const uint8_t *)words;
}

static Area area_at(const Rig *rig, size_t position)
{
    return (Area){rig->store, area_ids[position / AREA_CELLS]};
}

static Version version_at(const Rig *rig, const Model *model, size_t position)
{
    const Cell *cell = &model->cells[position];
    return (Version){
        .key = rig->keys.items[position % AREA_CELLS / RIG_TIMESTAMP_COUNT],
        .timestamp = timestamps[position % RIG_TIMESTAMP_COUNT],
        .value = {noise() + cell->start, cell->size},
        .is_tombstone = cell->is_tombstone,
    };
}

/* A span, and the cells that it covers. */
typedef struct Stretch {
    Area area;
    Span span;
    size_t first;
    size_t end;
} Stretch;

static Stretch stretch_of(const Rig *rig, size_t area, size_t first_key, size_t end_key)
{
    size_t base = area * AREA_CELLS;
    return (Stretch){
        .area = area_at(rig, base),
        .span.start = first_key > 0 ? rig->keys.items[first_key] : (Bytes){0},
        .span.end = end_key < RIG_KEY_COUNT ? rig->keys.items[end_key] : (Bytes){0},
        .first = base + first_key * RIG_TIMESTAMP_COUNT,
        .end = base + end_key * RIG_TIMESTAMP_COUNT,
    };
}

static Stretch random_stretch(Rig *rig, size_t most_keys)
{
    size_t first_key = below(rig, RIG_KEY_COUNT);
    size_t end_key = first_key + (first_key == 0) + below(rig, most_keys + 1);
    return stretch_of(rig, below(rig, RIG_AREA_COUNT), first_key, MIN(end_key, RIG_KEY_COUNT));
}

static void put_at(Rig *rig, size_t position)
{
    static const size_t size_bounds[] = {1, 20, 20, 200, 900, 900, 900, 12000};
    Cell *cell = &rig->current.cells[position];
    *cell = (Cell){.is_present = true, .is_tombstone = below(rig, 8) == 0};
    cell->start = below(rig, NOISE_BYTES / 2);
    if (!cell->is_tombstone)
        cell->size = below(rig, size_bounds[below(rig, COUNT_OF(size_bounds))]);
    store_put(area_at(rig, position), version_at(rig, &rig->current, position));
}

static void remove_at(Rig *rig, size_t position)
{
    Version version = version_at(rig, &rig->current, position);
    store_remove(area_at(rig, position), version.key, version.timestamp);
    rig->current.cells[position] = (Cell){0};
}

static void erase_at_random(Rig *rig)
{
    Stretch stretch = random_stretch(rig, below(rig, 4) == 0 ? RIG_KEY_COUNT : 3);
    store_erase(stretch.area, stretch.span);
    for (size_t i = stretch.first; i < stretch.end; i++)
        rig->current.cells[i] = (Cell){0};
}

/* STORE-13: enough for large blocks, and some cells twice. */
static void change_neighbours(Rig *rig, size_t position)
{
    for (size_t i = 0; i < 20 && position < RIG_CELL_COUNT; i++, position += below(rig, 3))
        (below(rig, 4) == 0 ? remove_at : put_at)(rig, position);
}

static void change_at_random(Rig *rig)
{
    size_t kind = below(rig, 20);
    size_t position = below(rig, RIG_CELL_COUNT);
    if (kind == 0)
        erase_at_random(rig);
    else if (kind < 4)
        remove_at(rig, position);
    else if (kind == 4)
        change_neighbours(rig, position);
    else
        put_at(rig, position);
}

static void note_commit(Rig *rig)
{
    APPEND(rig->arena, &rig->commits, rig->current);
}

static void sync_and_note(Rig *rig)
{
    note_commit(rig);
    size_t commit = rig->commits.count - 1;
    Nanoseconds start = simulator_now(rig->simulator);
    store_sync(rig->store);
    if (simulator_now(rig->simulator) > start)
        rig->marked = rig->synced;
    rig->synced = commit;
}

typedef struct Comparison {
    const Rig *rig;
    const Model *model;
    Stretch rest;
    size_t visits_left;
    bool differs;
} Comparison;

static bool expects_more(Comparison *comparison)
{
    Stretch *rest = &comparison->rest;
    while (rest->first < rest->end && !comparison->model->cells[rest->first].is_present)
        rest->first++;
    return rest->first < rest->end;
}

static bool versions_equal(Version left, Version right)
{
    return bytes_equal(left.key, right.key) && left.timestamp == right.timestamp &&
           left.is_tombstone == right.is_tombstone && bytes_equal(left.value, right.value);
}

static bool compare_version(void *context, const Version *version)
{
    Comparison *comparison = context;
    assert_true(comparison->visits_left > 0 && !comparison->differs);
    comparison->differs = !expects_more(comparison) ||
                          !versions_equal(*version, version_at(comparison->rig, comparison->model,
                                                               comparison->rest.first++));
    return !comparison->differs && --comparison->visits_left > 0;
}

static bool walk_agrees(const Rig *rig, const Model *model, Stretch stretch, size_t most_visits)
{
    Comparison comparison = {rig, model, stretch, .visits_left = most_visits};
    store_walk(stretch.area, stretch.span, compare_version, &comparison);
    return !comparison.differs && (comparison.visits_left == 0 || !expects_more(&comparison));
}

static bool store_holds(const Rig *rig, const Model *model)
{
    for (size_t area = 0; area < RIG_AREA_COUNT; area++)
        if (!walk_agrees(rig, model, stretch_of(rig, area, 0, RIG_KEY_COUNT), SIZE_MAX))
            return false;
    return true;
}

static void read_at_random(Rig *rig, Arena *arena)
{
    size_t position = below(rig, RIG_CELL_COUNT);
    Version expected = version_at(rig, &rig->current, position);
    Bytes value = store_get(area_at(rig, position), arena, expected.key, expected.timestamp);
    assert_int_equal(value.data != NULL, rig->current.cells[position].is_present);
    if (value.data && expected.value.data)
        assert_true(bytes_equal(value, expected.value));
    assert_int_equal(value.size, expected.value.size);

    Stretch stretch = random_stretch(rig, RIG_KEY_COUNT);
    assert_true(walk_agrees(rig, &rig->current, stretch, 1 + below(rig, 30)));
}

Error *rig_check(Runtime *runtime, void *argument)
{
    (void)runtime;
    const Rig *rig = argument;
    assert_true(store_holds(rig, &rig->current));
    return NULL;
}

/* What a node has read after a restart, it may act on: so that must be durable too. */
Error *rig_recover(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    rig->store = store_open(runtime, arena_create(runtime_heap(runtime)));
    while (!store_holds(rig, &LAST(rig->commits))) {
        rig->commits.count--;
        if (rig->commits.count == rig->synced)
            fail_msg("under seed %zu, the store holds no commit since its last sync",
                     (size_t)rig->random.seed);
    }
    rig->current = LAST(rig->commits);
    rig->commits.items[0] = rig->current;
    rig->commits.count = 1;
    rig->synced = 0;
    rig->marked = 0;
    return NULL;
}

static void pause_at_random(Rig *rig)
{
    fiber_sleep(runtime_current(), (Nanoseconds)below(rig, 300) * MICROSECONDS);
}

static void sync_now_and_then(void *argument)
{
    Rig *rig = argument;
    for (size_t i = below(rig, 6); i > 0; i--) {
        pause_at_random(rig);
        sync_and_note(rig);
    }
}

Error *rig_work(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    Arena *arena = arena_create(runtime_heap(runtime));
    FiberGroup syncer = {0};
    fiber_group_spawn(runtime, &syncer, "syncer", sync_now_and_then, rig);
    for (size_t steps = 1 + below(rig, 16); steps > 0; steps--) {
        for (size_t changes = below(rig, 16); changes > 0; changes--)
            change_at_random(rig);
        if (below(rig, 2) == 0) {
            note_commit(rig);
            store_commit(rig->store);
        }
        read_at_random(rig, arena);
        pause_at_random(rig);
    }
    fiber_group_wait(runtime, &syncer, "the syncer");
    arena_destroy(arena);
    return NULL;
}
