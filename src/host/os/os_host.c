/*
 * The loop rings the alarms that are due, in order, for a slice of time. Then it sends what they
 * wrote and polls the sockets. A fiber that computes yields often and goes to the back of the line,
 * so it holds up neither other fibers, nor timers, nor input. Switching fibers makes no system
 * call.
 */
#include "host/os/os_host.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "host/os/computing.h"
#include "host/os/door.h"
#include "host/os/event_log.h"
#include "host/os/peer_links.h"
#include "host/os/pooled_memory.h"
#include "host/os/real_disk.h"
#include "host/os/secrets.h"

#define SLICE (250 * MICROSECONDS)

/* Reading two clocks in turn gives less than this, and setting the date gives more. */
#define CALENDAR_JUMP_US 10000

enum {
    FIXED_DESCRIPTORS = 20, /* the standard ones, the loop's, and those that the store may add */
    STORE_CACHE_BYTES = 256 * 1024 * 1024,
    LOG_ENTRIES = 1024,
    RANGE_BYTES = 8 * 1024 * 1024, /* a snapshot is one message, which holds up both its ends */
};

static const struct {
    int number;
    const char *name;
} stop_signals[STOP_SIGNAL_COUNT] = {{SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"}};

Nanoseconds os_host_now(const OsHost *host)
{
    return (Nanoseconds)(uv_hrtime() - host->clock_origin);
}

void os_host_set_alarm(OsHost *host, Alarm *alarm, Nanoseconds time)
{
    agenda_set(&host->agenda, alarm, MAX(time, os_host_now(host)));
}

static Nanoseconds read_clock(const Host *host)
{
    return os_host_now((const OsHost *)host);
}

static void set_alarm(Host *host, Alarm *alarm, Nanoseconds time, uint64_t key)
{
    (void)key;
    os_host_set_alarm(os_host_of(host), alarm, time);
}

static void cancel_alarm(Host *host, Alarm *alarm)
{
    agenda_cancel(&os_host_of(host)->agenda, alarm);
}

static void send_frame(Host *host, const FrameEnvelope *envelope, Bytes frame)
{
    peer_links_send(os_host_of(host)->links, envelope->to, frame);
}

static void reset_connection(Host *host, NodeId peer, uint64_t key)
{
    (void)key;
    peer_links_reset(os_host_of(host)->links, peer);
}

static void learn_address(Host *host, NodeId node, const char *address)
{
    peer_links_learn_address(os_host_of(host)->links, node, address);
}

static void stop(Host *base, const Error *reason)
{
    OsHost *host = os_host_of(base);
    host->stop_reason = error_copy(host->arena, reason);
    uv_stop(&host->loop);
}

static uint64_t random_bits(Host *host, uint64_t key)
{
    (void)host;
    (void)key;
    return secret_bits();
}

/* Some defaults suit only simulated nodes, which share a process and compute in no time. */
static size_t production_knob_value(const Host *host, Knob knob)
{
    (void)host;
    switch (knob) {
    case KNOB_STORE_CACHE_BYTES:
        return STORE_CACHE_BYTES;
    case KNOB_LOG_ENTRIES:
        return LOG_ENTRIES;
    case KNOB_RANGE_BYTES:
        return RANGE_BYTES;
    default:
        return knob_definition(knob)->default_value;
    }
}

static void record_event(Host *base, Event *event)
{
    OsHost *host = os_host_of(base);
    event->id = ++host->event_count;
    event->time = host->agenda.now;
    event_log_consider(host->scratch, event);
}

static const HostOperations operations = {
    .now = read_clock,
    .set_alarm = set_alarm,
    .cancel_alarm = cancel_alarm,
    .send = send_frame,
    .reset_connection = reset_connection,
    .learn_address = learn_address,
    .stop = stop,
    .random_bits = random_bits,
    .knob_value = production_knob_value,
    .reach_fault_point = NULL,
    .record_event = record_event,
    .compute_apart = compute_on_thread,
    .disk = &real_disk,
    .memory = &pooled_memory,
};

/* The loop. */

static void follow_calendar(OsHost *host)
{
    struct timespec date;
    (void)clock_gettime(CLOCK_REALTIME, &date);
    int64_t origin_us = (date.tv_sec * SECONDS + date.tv_nsec - os_host_now(host)) / MICROSECONDS;
    if (llabs(origin_us - host->host.calendar_origin_us) > CALENDAR_JUMP_US)
        host->host.calendar_origin_us = origin_us;
}

static void end_poll(uv_timer_t *timer)
{
    (void)timer;
}

static void limit_poll(OsHost *host)
{
    Nanoseconds next = agenda_next_time(&host->agenda);
    Nanoseconds wait = MIN(MAX(next - os_host_now(host), 0), 60 * SECONDS);
    uv_update_time(&host->loop);
    (void)uv_timer_start(&host->next_alarm, end_poll,
                         (uint64_t)((wait + MILLISECONDS - 1) / MILLISECONDS), 0);
}

static void run_slice(uv_prepare_t *handle)
{
    OsHost *host = handle->data;
    follow_calendar(host);
    Nanoseconds now = os_host_now(host);
    Nanoseconds end = now + SLICE;
    while (!host->stop_reason && now < end && agenda_next_time(&host->agenda) <= now) {
        atomic_store_explicit(&host->host.is_turn_over, false, memory_order_relaxed);
        agenda_ring_next(&host->agenda);
        now = os_host_now(host);
    }
    peer_links_flush(host->links);
    arena_reset(host->scratch);
    limit_poll(host);
}

const Error *os_host_run(OsHost *host, const OsHostSettings *settings, FiberFunction *main,
                         void *argument)
{
    host->settings = *settings;
    host->host.run_number = settings->run_number;
    host->host.memory_limit = settings->memory_limit;
    runtime_spawn(host->runtime, 0, "main", main, argument);
    (void)uv_prepare_start(&host->before_poll, run_slice);
    computing_start(host);
    (void)uv_run(&host->loop, UV_RUN_DEFAULT);
    computing_stop(host);
    return host->stop_reason;
}

/*
 * SERVER-16: without a handler, the next signal kills the process. The one that came has lost its
 * handler on arrival, since a loop that is stuck never gets here.
 */
static void on_signal(uv_signal_t *handle, int number)
{
    OsHost *host = handle->data;
    for (size_t i = 0; i < STOP_SIGNAL_COUNT; i++) {
        (void)uv_signal_stop(&host->signals[i]);
        if (stop_signals[i].number == number)
            host->signal_name = stop_signals[i].name;
    }
    condition_broadcast(host->runtime, &host->signalled);
}

const char *os_host_await_signal(OsHost *host)
{
    while (!host->signal_name)
        condition_wait(host->runtime, &host->signalled, "a signal");
    return host->signal_name;
}

/* Beginning and end. */

static void destroy(void *argument)
{
    OsHost *host = argument;
    door_close(host->door);
    tcp_abort_all(&host->network);
    uv_close((uv_handle_t *)&host->before_poll, NULL);
    uv_close((uv_handle_t *)&host->next_alarm, NULL);
    for (size_t i = 0; i < STOP_SIGNAL_COUNT; i++)
        uv_close((uv_handle_t *)&host->signals[i], NULL);
    while (uv_run(&host->loop, UV_RUN_DEFAULT) != 0)
        continue;
    (void)uv_loop_close(&host->loop);

    runtime_destroy(host->runtime);
    real_disk_close_all(host);
    heap_destroy(host->heap);
}

static void start_loop(OsHost *host)
{
    int status = uv_loop_init(&host->loop);
    ASSERT(status == 0);
    (void)uv_prepare_init(&host->loop, &host->before_poll);
    (void)uv_timer_init(&host->loop, &host->next_alarm);
    host->before_poll.data = host;
    for (size_t i = 0; i < STOP_SIGNAL_COUNT; i++) {
        (void)uv_signal_init(&host->loop, &host->signals[i]);
        host->signals[i].data = host;
        (void)uv_signal_start_oneshot(&host->signals[i], on_signal, stop_signals[i].number);
    }

    /* The call that would raise one of these fails instead. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

/* Having raised the process's limit as far as it may. */
static size_t spare_descriptors(void)
{
    struct rlimit limit;
    (void)getrlimit(RLIMIT_NOFILE, &limit);
    (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    (void)getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur - MIN(limit.rlim_cur, FIXED_DESCRIPTORS);
}

OsHost *os_host_create(Arena *arena)
{
    OsHost *host = NEW(arena, OsHost);
    host->host.operations = &operations;
    host->heap = heap_create();
    host->arena = arena_create(host->heap);
    host->scratch = arena_create(host->heap);
    host->agenda.arena = host->arena;
    host->clock_origin = uv_hrtime();
    host->network.loop = &host->loop;
    host->network.heap = host->heap;
    start_loop(host);
    size_t descriptors = spare_descriptors();
    host->file_allowance = descriptors / 4;
    host->door = door_create(host, descriptors - host->file_allowance);
    host->links = peer_links_create(host);
    host->runtime = runtime_create(&host->host);
    arena_add_cleanup(arena, destroy, host);
    return host;
}

Error *os_host_listen(OsHost *host, Arena *arena, Address *address)
{
    return door_listen(host->door, arena, address);
}

size_t os_host_client_capacity(const OsHost *host)
{
    return door_client_capacity(host->door);
}

Runtime *os_host_runtime(const OsHost *host)
{
    return host->runtime;
}

void os_host_set_identity(OsHost *host, const char *cluster, NodeId node)
{
    host->cluster = cluster;
    host->host.node = node;
}

void os_host_open(OsHost *host, Admitter *admit, void *context)
{
    host->admit = admit;
    host->admit_context = context;
    door_open(host->door);
}
