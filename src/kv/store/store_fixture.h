/* A store on a simulated node, and a model of what it must hold. */
#pragma once

#include "base/random.h"
#include "host/sim/simulator_fixture.h"
#include "kv/store/store.h"

enum {
    RIG_AREA_COUNT = 3,
    RIG_KEY_COUNT = 39, /* every string of one to three of three bytes */
    RIG_TIMESTAMP_COUNT = 4,
    RIG_CELL_COUNT = RIG_AREA_COUNT * RIG_KEY_COUNT * RIG_TIMESTAMP_COUNT,
};

/* One version that may exist. Its value is a stretch of the rig's noise. */
typedef struct Cell {
    uint16_t start;
    uint16_t size;
    bool is_present;
    bool is_tombstone;
} Cell;

/* In the store's order. */
typedef struct Model {
    Cell cells[RIG_CELL_COUNT];
} Model;

typedef struct Rig {
    Arena *arena;
    Simulator *simulator;
    Store *store;
    RandomStream random;
    uint64_t run_count;
    BytesList keys; /* in order */
    Model current;
    LIST(Model) commits; /* the state after each; the first is the empty store */
    size_t synced;       /* the last of them that a crash must keep */
    size_t marked;       /* what `synced` was before the last sync that waited for the disk */
} Rig;

/* The store is not open yet. End it with simulator_destroy. */
Rig *rig_create(Arena *arena, uint64_t seed);

/* Runs a task, such as the next three, on the node, with the rig as its argument. */
Error *store_rig_run(Rig *rig, SimulatorTask *task);

/* Opens the store, and fails the test unless it holds a commit no older than the last sync. */
Error *rig_recover(Runtime *runtime, void *argument);

/* Makes random changes, reads and commits in one fiber while another syncs. */
Error *rig_work(Runtime *runtime, void *argument);

/* Fails the test unless the store holds exactly the current model. */
Error *rig_check(Runtime *runtime, void *argument);

/* A copy, in the rig's arena. Call it between runs. */
Bytes rig_read_file(Rig *rig, const char *name);
