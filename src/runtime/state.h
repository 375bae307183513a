/* What the files of src/runtime share. Outside the folder, only a test may include it. */
#pragma once

#include <sys/queue.h>

#include "runtime/choice.h"
#include "runtime/coroutine.h"
#include "runtime/host.h"
#include "runtime/lineage.h"
#include "runtime/progress.h"
#include "runtime/socket.h"

typedef struct RpcEndpoint RpcEndpoint;

/* Where a line of execution comes from. Each fiber has one. */
typedef struct Lineage {
    Chooser chooser;
    uint64_t cause; /* the latest event that led here */
} Lineage;

struct Runtime {
    Host *host;
    const HostOperations *operations; /* the host's */
    Heap *heap;

    TAILQ_HEAD(, Fiber) fibers; /* oldest first */
    size_t worker_count;        /* fibers that are not daemons */
    uint64_t spawn_count;
    uint64_t schedule_site; /* of the decision that every turn takes */
    Effort effort;
    Fiber *running;       /* NULL wherever yielding is not allowed */
    Coroutine *innermost; /* whose stack is in use, or NULL for the host's */
    Lineage *lineage;     /* of the running fiber or delivery, or else `host_lineage` */
    Lineage host_lineage; /* never has a cause: what the host does of itself starts a new chain */
    const void *exhibit;  /* for the next event */

    uint64_t *overdraft;        /* what the running fiber took while the node had little left */
    uint64_t taken_before_turn; /* from the heap */
    size_t outside_bytes;       /* that computations may take outside it */

    RpcEndpoint *rpc;
    SocketHandler *client_handler; /* NULL until the node serves clients */
    void *client_service;

    Mapping region; /* empty until it is first extended */
    size_t region_used;
};

/* The node's code runs between these two, which set what runtime_current returns. */
void runtime_enter(Runtime *runtime, Lineage *lineage);
void runtime_leave(Runtime *runtime);

/* The key of the running fiber's next decision at `site`. */
uint64_t runtime_next_key(Runtime *runtime, const char *site);

/* These enclose each turn of a fiber, and keep its count. */
void overdraft_start_turn(Runtime *runtime, uint64_t *overdraft);
void overdraft_end_turn(Runtime *runtime);

/* All but the exhibit. */
EventOrigin fiber_origin(const Runtime *runtime);

RpcEndpoint *rpc_endpoint_create(Runtime *runtime);

/* These give back to the host what the node's heap does not hold. */
void fiber_drop_all(Runtime *runtime);
void region_drop(Runtime *runtime);
