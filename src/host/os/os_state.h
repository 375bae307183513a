/* What the files of the real host share. */
#pragma once

#include "host/os/agenda.h"
#include "host/os/listener.h"
#include "host/os/os_host.h"

typedef struct Door Door;
typedef struct Helper Helper;
typedef struct PeerLinks PeerLinks;

enum {
    STOP_SIGNAL_COUNT = 2
};

struct OsHost {
    Host host;
    Heap *heap;
    Arena *arena;
    Arena *scratch; /* reset each time round the loop */
    OsHostSettings settings;
    Runtime *runtime;

    uv_loop_t loop;
    uv_prepare_t before_poll;
    uv_timer_t next_alarm;
    Agenda agenda;
    uint64_t clock_origin; /* what the monotonic clock read when `now` was 0 */

    uv_signal_t signals[STOP_SIGNAL_COUNT];
    const char *signal_name; /* NULL until one comes */
    Condition signalled;
    const Error *stop_reason; /* NULL while the node runs */

    TcpNetwork network;
    Door *door;
    PeerLinks *links;
    const char *cluster;
    Admitter *admit; /* NULL until the node is open */
    void *admit_context;

    LIST_HEAD(, Helper) helpers; /* threads that compute */
    LIST_HEAD(, HostFile) files;
    size_t file_count;
    size_t file_allowance; /* with so many open, a temporary file is refused */
    uint64_t event_count;
};

static inline OsHost *os_host_of(Host *host)
{
    return (OsHost *)host;
}

Nanoseconds os_host_now(const OsHost *host);

/* A time that has passed means as soon as those that are due have rung. */
void os_host_set_alarm(OsHost *host, Alarm *alarm, Nanoseconds time);
