/* A cluster of three that records what it hears and traces, for tests of single faults. */
#pragma once

#include "base/buffer.h"
#include "host/sim/faults.h"
#include "host/sim/simulator_fixture.h"

enum {
    LAB_NODES = 3,
    LAB_SEEDS = 25,
};

typedef struct Lab {
    Simulator *simulator;
    Arena *arena;

    /* By node, from 1. Each post as "n1:7 ", each call as "n1:7? ", a lost connection as "n1! ". */
    Buffer heard[LAB_NODES + 1];

    Buffer trace; /* one untimed line for each event */
    Buffer boots; /* such as "n2 fresh; " */
} Lab;

/* Destroy its simulator. */
Lab *lab_start(Arena *arena, uint64_t seed);

/* The methods are "post", "call" and "other-call". */
void lab_post(Lab *lab, NodeId from, NodeId to, uint32_t number);
Job *lab_call(Lab *lab, NodeId from, NodeId to, const char *method, uint32_t number);

Error *lab_await(Lab *lab, Job *job);
void lab_wait(Lab *lab, Nanoseconds duration);
const char *lab_heard(Lab *lab, NodeId node);
bool lab_has_traced(Lab *lab, const char *text);

#define lab_inject(lab, ...) simulator_inject((lab)->simulator, &(Fault){.kind = __VA_ARGS__})

#define assert_tally(lab, kind, count)                                                             \
    assert_int_equal(simulator_fault_tally((lab)->simulator, kind).struck, count)
