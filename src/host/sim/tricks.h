/* The faults that the nemesis can play, and how each is aimed at an event. */
#pragma once

#include "base/random.h"
#include "host/sim/cluster.h"

/* What a trick has to go on. */
typedef struct Scene {
    Simulator *simulator;
    const Event *event;
    RandomStream random;
    NodeSet out; /* nodes that are of no use now */
    bool may_destroy;
    bool may_last_long;
} Scene;

/* What it comes to. */
typedef struct Plot {
    Fault fault;
    char name[64];       /* for the fault to point to */
    bool is_long;        /* the cluster will take the victim for dead */
    bool destroys;       /* the victim will need a new disk */
    bool reboots_victim; /* so that it reads its disk again */
} Plot;

typedef struct Trick {
    FaultKind kind; /* that it is meant to cause */
    uint32_t weight;
    uint32_t least_nodes;

    /* The events that it must wait for. NULL if any will do. */
    bool (*is_occasion)(const Event *event);

    /* False if the rules forbid it now. */
    bool (*plan)(Scene *scene, Plot *plot);
} Trick;

enum {
    TRICK_COUNT = 18
};

extern const Trick tricks[TRICK_COUNT];

/* From milliseconds to several seconds. */
Nanoseconds choose_outage_duration(RandomStream *random);
