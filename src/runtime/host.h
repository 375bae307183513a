/*
 * The contract between a node and whatever runs it. The engine reaches time, chance, the network
 * and the disk through these operations alone, so a host that is deterministic makes it so too.
 * Only src/runtime, the hosts and tests include this header.
 */
#pragma once

#include "base/buffer.h"
#include "runtime/disk.h"
#include "runtime/event.h"
#include "runtime/fiber.h"
#include "runtime/knob.h"
#include "runtime/reach.h"
#include "runtime/sharing.h"

typedef struct Host Host;
typedef struct HostFile HostFile;

/* Something to do later. The host rings one alarm at a time, and never from inside a fiber. */
typedef struct Alarm {
    void (*ring)(void *context);
    void *context;

    /* The host's own notes. */
    size_t position; /* 0 while the alarm is not set */
    const Host *owner;
    Nanoseconds due;
    Nanoseconds pace;
} Alarm;

/* What a host may know of a frame without unpacking it. */
typedef struct FrameEnvelope {
    NodeId to;
    const char *method;
    bool is_post;
    bool is_reply; /* a handler's last frame */
    uint64_t key;
} FrameEnvelope;

/* Address space that costs memory only where it is touched. */
typedef struct Mapping {
    uint8_t *start;
    size_t size;
} Mapping;

/* Each behaves as its namesake in disk.h. */
typedef struct HostDisk {
    DiskStatus (*open)(Host *host, const char *name, DiskOpenMode mode, HostFile **file);
    void (*close)(Host *host, HostFile *file);
    DiskStatus (*read)(HostFile *file, uint64_t offset, void *data, size_t size, size_t *size_read);
    DiskStatus (*write)(HostFile *file, uint64_t offset, Bytes data);
    uint64_t (*size)(HostFile *file);
    DiskStatus (*truncate)(HostFile *file, uint64_t size);
    DiskStatus (*sync)(HostFile *file);
    DiskStatus (*sync_yielding)(Runtime *runtime, HostFile *file);
    DiskStatus (*rename)(Host *host, const char *from, const char *to);
    DiskStatus (*remove)(Host *host, const char *name);
    DiskStatus (*list)(Host *host, Arena *arena, TextList *names); /* in any order */
} HostDisk;

typedef struct HostMemory {
    /* At least `size` bytes, above a page that faults. */
    Mapping (*acquire_stack)(size_t size);
    void (*release_stack)(Mapping stack);

    /* REGION_BYTES at a multiple of REGION_ALIGNMENT. */
    Mapping (*acquire_region)(void);
    void (*release_region)(Mapping region);
} HostMemory;

/*
 * A `key` names one decision: see choice.h. A simulator derives the outcome from the key and its
 * seed; a real host ignores it.
 */
typedef struct HostOperations {
    Nanoseconds (*now)(const Host *host);

    /* Rings at `time` or soon after. Replaces the alarm's earlier setting. */
    void (*set_alarm)(Host *host, Alarm *alarm, Nanoseconds time, uint64_t key);
    void (*cancel_alarm)(Host *host, Alarm *alarm);

    /*
     * Copies the frame. Frames for one node reach runtime_receive there in order, or else both
     * nodes get runtime_lose_connection, each before any frame of the next connection.
     * Only a frame of a call or a stream may be overtaken, by those of other methods: to the node
     * that is no different from a fiber that is slow to take it.
     */
    void (*send)(Host *host, const FrameEnvelope *envelope, Bytes frame);

    /* As if the connection were lost, but only the peer gets runtime_lose_connection. */
    void (*reset_connection)(Host *host, NodeId peer, uint64_t key);

    /*
     * Where a peer is from now on; the text is borrowed. A node says so as it starts, for each peer
     * in its store, and at each change. It may send to a peer, or hear from one, before it has its
     * address: what cannot be delivered counts as a lost connection.
     */
    void (*learn_address)(Host *host, NodeId peer, const char *address);

    /* The node runs no more code, and the host destroys it. It borrows the reason. */
    void (*stop)(Host *host, const Error *reason);

    uint64_t (*random_bits)(Host *host, uint64_t key);
    size_t (*knob_value)(const Host *host, Knob knob);

    /*
     * Whether to ask libfiu, which is slow. A host that wants the point to fire first enables it by
     * its name. If this is NULL, libfiu is never asked and no point fires.
     */
    bool (*reach_fault_point)(Host *host, const char *point);

    /* Gives the event its id and time. */
    void (*record_event)(Host *host, Event *event);

    /* Has the running fiber wait while a thread makes the call. False if none can. May be NULL. */
    bool (*compute_apart)(Host *host, const Computation *computation);

    const HostDisk *disk;
    const HostMemory *memory;
} HostOperations;

/* One node's host, which outlives the node's crashes. A host embeds it in a struct of its own. */
struct Host {
    const HostOperations *operations;
    NodeId node;
    bool has_virtual_time; /* computing takes no time unless fiber_work charges for it */
    bool has_planted_bugs; /* see bug.h */
    ReachCounts *reach;    /* NULL unless the host keeps count */
    uint32_t run_number;
    int64_t calendar_origin_us; /* when `now` was 0, since 1970 in UTC */

    /* See sharing.h. A simulator leaves both alone. */
    size_t memory_limit; /* 0 for none */
    atomic_bool is_turn_over;
};

/* What a host calls, never from inside a fiber. */

Runtime *runtime_create(Host *host);

/* Drops the node's fibers and memory. No code of theirs runs, and files stay as they are. */
void runtime_destroy(Runtime *runtime);

/* As fiber_spawn, for a fiber that has no parent to take a label from. */
void runtime_spawn(Runtime *runtime, uint64_t label, const char *name, FiberFunction *function,
                   void *argument);

/* False, with nothing done, if the frame is malformed. */
bool runtime_receive(Runtime *runtime, NodeId from, Bytes frame);

/* Fails every call and stream between this node and `peer`. Later ones start afresh. */
void runtime_lose_connection(Runtime *runtime, NodeId peer);

/* Whether it has a fiber that is not a daemon. */
bool runtime_has_work(const Runtime *runtime);

/* Starts a new line for each such fiber, oldest first, that says what it waits for. */
void runtime_describe_work(const Runtime *runtime, Buffer *report);

/* Of the fiber that is running, or 0. No other fiber of the node has it, in any run. */
uint64_t runtime_fiber_number(const Runtime *runtime);

/*
 * The fibers that `is_suspended` picks get no turn until a later call leaves them out. One that is
 * running goes on until it yields. Unlike the others, these two may be called during an event.
 */
void runtime_suspend_fibers(Runtime *runtime, bool (*is_suspended)(void *context, uint64_t fiber),
                            void *context);

Host *runtime_host(const Runtime *runtime);
