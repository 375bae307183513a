/*
 * Faults of nodes, links, clocks and disks: on request, at a named event, or from the seed. See
 * spec/faults.md. Nothing here runs the cluster, so any of it may be called between runs, from a
 * task, or from a trigger's action. Handles last as long as the simulator.
 */
#pragma once

#include "host/sim/simulator.h"
#include "host/sim/trigger.h"

/* Bit n - 1 stands for node n. */
typedef unsigned __int128 NodeSet;

#define ONLY_NODE(node) ((NodeSet)1 << ((node)-1))
#define EVERY_NODE (~(NodeSet)0)

/* Each comment names the members of Fault that the kind uses. */
typedef enum FaultKind {
    FAULT_DELAY,      /* frames of method `name` from `peers` to `nodes` take `amount` longer */
    FAULT_HOLD,       /* frames of method `name` from `peers` to `nodes` wait for its end */
    FAULT_RESET,      /* the connections between `nodes` and `peers` are lost */
    FAULT_LOST_REPLY, /* the next reply of method `name` from `nodes` to `peers` resets instead */
    FAULT_PARTITION,  /* nothing passes between `nodes` and `peers` */
    FAULT_ONE_WAY,    /* nothing passes from `nodes` to `peers` */
    FAULT_CRASH,      /* `nodes` are down; see `unsynced`. Peers learn after `amount`, if given */
    FAULT_PAUSE,      /* `nodes` run nothing */
    FAULT_CLOCK_SKEW, /* the clocks of `nodes` gain `amount` percent, from -90 to 900 */
    FAULT_CLOCK_JUMP, /* the clocks of `nodes` are ahead by `amount`, which may be negative */
    FAULT_DISK_ERROR, /* all I/O of `nodes` fails with DISK_FAILED */
    FAULT_DISK_FULL,  /* `nodes` get DISK_FULL on creating, growing, writing or syncing writes */
    FAULT_CORRUPTION, /* bytes flip in page `amount` (from 1) of file `name` on `nodes` */
    FAULT_WIPE,       /* as a crash, and the disks lose every file */
    FAULT_DRAIN,      /* the supervisor keeps `nodes` drained, across restarts too */
    FAULT_SUSPEND,    /* the fiber that is running on `nodes` gets no further turn */
    FAULT_POINT,      /* the fault point `name` fires the next `amount` times on `nodes`, or once */

    /* What a crash can do to unsynced writes. These are counted, but not injected. */
    FAULT_LOST_WRITE,
    FAULT_TORN_WRITE,
    FAULT_TORN_PAGE,

    FAULT_KIND_COUNT,
} FaultKind;

/* Such as "lost-reply". */
const char *fault_kind_name(FaultKind kind);

/* What a crash does to each write since its file's last sync. */
typedef enum Unsynced {
    UNSYNCED_MIXED, /* the seed chooses among the next three, write by write */
    UNSYNCED_LOST,
    UNSYNCED_KEPT,
    UNSYNCED_TORN,       /* anywhere, but in a *.db file only between 4 KiB pages */
    UNSYNCED_TORN_PAGES, /* inside the pages of a *.db file too, which destroys the store */
} Unsynced;

typedef struct Fault {
    FaultKind kind;
    NodeSet nodes; /* empty, in simulator_inject_when, for the node of the event */
    NodeSet peers; /* empty for all */

    /* 0 lasts until it is ended. The end of a crash or a wipe is a restart. */
    Nanoseconds duration;

    /*
     * NULL is any method, though a hold needs one. For corruption, NULL and 0 let the seed choose
     * a *.db file and a page.
     */
    const char *name;
    int64_t amount;

    Unsynced unsynced;
} Fault;

typedef struct Injection Injection;

/*
 * Puts a copy of the fault in force. If the node that is running crashes, its disk and its
 * connections are dead at once, and it is dropped when its fiber next yields or returns.
 */
Injection *simulator_inject(Simulator *simulator, const Fault *fault);

/* The same, when the event occurs and before its fiber does anything that others can see. */
Injection *simulator_inject_when(Simulator *simulator, const Fault *fault,
                                 const EventPattern *pattern);

/* Whether it has been put in force, which for simulator_inject_when means that the event came. */
bool injection_has_begun(const Injection *injection);

/* Whether it has had an effect. A hold, for one, has none until a frame meets it. */
bool injection_has_struck(const Injection *injection);

bool injection_has_ended(const Injection *injection);

/* Accepts one that has ended, and one that has not begun, which then never will. */
void injection_end(Injection *injection);

/* Ends it at the event. Only events from the fault's beginning on count. */
Trigger *injection_end_when(Injection *injection, const EventPattern *pattern);

/* Ends each fault of the kind that is in force on any of the nodes, and returns how many. */
size_t simulator_end_faults(Simulator *simulator, FaultKind kind, NodeSet nodes);

/*
 * Ends the node's crashes, pauses and disk faults, and restarts it if it is down. If its store is
 * damaged (it stopped with XX001, or has a corrupt or torn page), it restarts with a wiped disk.
 */
void simulator_repair(Simulator *simulator, NodeId node);

/*
 * For the final checks: selects SEEDED_NOTHING, ends every fault and repairs every node. The nodes
 * then need time to boot and to recover.
 */
void simulator_heal(Simulator *simulator);

/* What the seed may do, at the level of SimulatorOptions. A plain simulator does nothing. */
typedef enum SeededFaults {
    SEEDED_NOTHING,
    SEEDED_POINTS,     /* a simulator starts so */
    SEEDED_EVERYTHING, /* needs a Supervisor; select it once the cluster is founded */
} SeededFaults;

/* Leaving SEEDED_EVERYTHING, or turning plain, heals what the seed did and nothing else. */
void simulator_set_seeded_faults(Simulator *simulator, SeededFaults seeded);

/* While spared, the point is not fired by the seed. */
void simulator_spare_point(Simulator *simulator, const char *point, bool is_spared);

/* Whether a fault that has struck has yet to end. */
bool simulator_has_fault_in_force(const Simulator *simulator);

typedef struct FaultTally {
    uint64_t struck;
    uint64_t struck_flows; /* those that struck a node between flow-started and flow-finished */
} FaultTally;

FaultTally simulator_fault_tally(const Simulator *simulator, FaultKind kind);
