#include "base/base_fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <fiu-control.h>
#include <fiu.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/os/client_socket.h"
#include "host/os/os_state.h"
#include "runtime/bug.h"
#include "runtime/fault.h"

typedef void Body(OsHost *host, Arena *arena);

typedef struct Trial {
    OsHost *host;
    Body *body;
} Trial;

static void run_body(void *argument)
{
    const Trial *trial = argument;
    trial->body(trial->host, trial->host->arena);
    runtime_stop(trial->host->runtime, &(Error){.sqlstate = "00000", .message = "done"});
}

/* In a folder that the body must leave empty. */
static void run_on_host(Arena *arena, Body *body)
{
    char path[] = "/tmp/orrery-XXXXXX";
    int folder = open(mkdtemp(path), O_RDONLY);
    Arena *lifetime = arena_create_child(arena);
    Trial trial = {os_host_create(lifetime), body};
    OsHostSettings settings = {.data_folder = folder, .run_number = 1};
    assert_string_equal(os_host_run(trial.host, &settings, run_body, &trial)->message, "done");
    arena_destroy(lifetime);
    assert_int_equal(close(folder), 0);
    assert_int_equal(rmdir(path), 0);
}

static void ask_for_faults(OsHost *host, Arena *arena)
{
    (void)arena;
    assert_int_equal(fiu_enable("*", 1, NULL, 0), 0);
    assert_true(fiu_fail("K07"));
    assert_false(bug_is_on(host->runtime, "K07"));
    assert_false(fault_fires(host->runtime, "range/split"));
    assert_int_equal(fiu_disable("*"), 0);
}

/* SERVER-9 */
static void libfiu_turns_on_no_fault_and_no_bug(void **state)
{
    assert_int_equal(fiu_init(0), 0);
    run_on_host(*state, ask_for_faults);
}

static void use_files(OsHost *host, Arena *arena)
{
    Runtime *runtime = host->runtime;
    DiskFile *file = NULL;
    assert_int_equal(disk_open(runtime, "a", DISK_OPEN_EXISTING, &file), DISK_NOT_FOUND);
    assert_int_equal(disk_remove(runtime, "a"), DISK_NOT_FOUND);
    assert_int_equal(disk_rename(runtime, "a", "b"), DISK_NOT_FOUND);
    assert_int_equal(disk_open(runtime, "a", DISK_OPEN_OR_CREATE, &file), DISK_OK);
    assert_int_equal(disk_write(runtime, file, 2, bytes_of_text("xyz")), DISK_OK);
    assert_int_equal(disk_truncate(runtime, file, 4), DISK_OK);
    assert_int_equal(disk_sync_yielding(runtime, file), DISK_OK);
    assert_int_equal(disk_rename(runtime, "a", "b"), DISK_OK);

    TextList names;
    assert_int_equal(disk_list(runtime, arena, &names), DISK_OK);
    assert_int_equal(names.count, 1);
    assert_string_equal(names.items[0], "b");
    assert_int_equal(disk_remove(runtime, "b"), DISK_OK);

    char data[8];
    size_t size = 0;
    assert_int_equal(disk_size(runtime, file), 4);
    assert_int_equal(disk_read(runtime, file, 0, data, sizeof data, &size), DISK_OK);
    assert_int_equal(size, 4);
    assert_memory_equal(data, "\0\0xy", 4);
}

static void files_behave_as_the_contract_says(void **state)
{
    run_on_host(*state, use_files);
}

static atomic_int next_sync_failure;
static atomic_int cache_drop_count;

/* These two stand in for libc's, with its parameters' names. Linux reports a failure only once. */
int fdatasync(int fildes)
{
    int failure = atomic_exchange(&next_sync_failure, 0);
    if (failure == 0)
        return fsync(fildes);
    errno = failure;
    return -1;
}

int posix_fadvise(int fd, off_t offset, off_t len, int advise)
{
    cache_drop_count += fd >= 0 && offset == 0 && len == 0 && advise == POSIX_FADV_DONTNEED;
    return 0;
}

static DiskFile *open_nameless(Runtime *runtime)
{
    DiskFile *file = NULL;
    assert_int_equal(disk_open(runtime, "a", DISK_OPEN_OR_CREATE, &file), DISK_OK);
    assert_int_equal(disk_remove(runtime, "a"), DISK_OK);
    return file;
}

static void find_disk_full(void *file)
{
    assert_int_equal(disk_sync_yielding(runtime_current(), file), DISK_FULL);
}

static void fail_syncs(OsHost *host, Arena *arena)
{
    (void)arena;
    Runtime *runtime = host->runtime;
    DiskFile *file = open_nameless(runtime);
    next_sync_failure = EIO;
    assert_int_equal(disk_sync(runtime, file), DISK_FAILED);
    assert_int_equal(cache_drop_count, 1);

    /* The pool's thread gets the one report, and the node syncs again before it has heard. */
    file = open_nameless(runtime);
    next_sync_failure = ENOSPC;
    FiberGroup group = {0};
    fiber_group_spawn(runtime, &group, "syncer", find_disk_full, file);
    while (next_sync_failure != 0)
        fiber_yield(runtime);
    assert_int_equal(disk_sync(runtime, file), DISK_FULL);
    fiber_group_wait(runtime, &group, "the syncer");
    assert_int_equal(cache_drop_count, 2);
}

/* SERVER-6 */
static void no_sync_succeeds_after_one_has_failed(void **state)
{
    run_on_host(*state, fail_syncs);
}

static void use_up_files(OsHost *host, Arena *arena)
{
    (void)arena;
    Runtime *runtime = host->runtime;
    host->file_allowance = 1;
    DiskFile *spill = NULL;
    DiskFile *log = NULL;
    assert_int_equal(disk_open(runtime, "spill.tmp", DISK_OPEN_OR_CREATE, &spill), DISK_OK);
    assert_int_equal(disk_open(runtime, "spill.tmp", DISK_OPEN_OR_CREATE, &log), DISK_FULL);
    assert_int_equal(disk_open(runtime, "log.1", DISK_OPEN_OR_CREATE, &log), DISK_OK);
    disk_close(runtime, spill);
    disk_close(runtime, log);
    assert_int_equal(disk_open(runtime, "spill.tmp", DISK_OPEN_OR_CREATE, &spill), DISK_OK);
    assert_int_equal(disk_remove(runtime, "spill.tmp"), DISK_OK);
    assert_int_equal(disk_remove(runtime, "log.1"), DISK_OK);
}

/* SERVER-14 */
static void temporary_files_leave_descriptors_for_the_store(void **state)
{
    run_on_host(*state, use_up_files);
}

typedef struct Crowd {
    Runtime *runtime;
    bool is_dismissed;
} Crowd;

static void compute(void *argument)
{
    const Crowd *crowd = argument;
    while (!crowd->is_dismissed)
        fiber_work(crowd->runtime, 1 * MILLISECONDS);
}

static void fidget(void *argument)
{
    const Crowd *crowd = argument;
    while (!crowd->is_dismissed)
        fiber_yield(crowd->runtime);
}

static void wait_among_busy_fibers(OsHost *host, Arena *arena)
{
    (void)arena;
    Runtime *runtime = host->runtime;
    Crowd crowd = {.runtime = runtime};
    FiberGroup group = {0};
    fiber_group_spawn(runtime, &group, "compute", compute, &crowd);
    fiber_group_spawn(runtime, &group, "fidget", fidget, &crowd);

    Nanoseconds start = runtime_now(runtime);
    fiber_sleep(runtime, 20 * MILLISECONDS);
    assert_true(runtime_now(runtime) - start >= 20 * MILLISECONDS);
    assert_int_equal(raise(SIGTERM), 0);
    assert_string_equal(os_host_await_signal(host), "SIGTERM");

    crowd.is_dismissed = true;
    fiber_group_wait(runtime, &group, "the crowd");
}

/* SERVER-13 */
static void busy_fibers_starve_neither_timers_nor_input(void **state)
{
    run_on_host(*state, wait_among_busy_fibers);
}

/* SERVER-16 */
static void a_second_signal_kills_though_the_loop_is_stuck(void **state)
{
    pid_t child = fork();
    if (child == 0) {
        (void)os_host_create(*state);
        (void)raise(SIGTERM);
        (void)raise(SIGINT);
        (void)raise(SIGTERM);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGTERM);
}

/* Both ends of a client's connection. */
typedef struct Call {
    Runtime *runtime;
    Socket *socket;
    int descriptor;
} Call;

static void answer_call(void *argument, TcpConnection *connection)
{
    Call *call = argument;
    call->socket = client_socket_create(connection, NULL);
    call->socket->runtime = call->runtime;
}

static void read_a_little(void *argument)
{
    static char little[4 * TCP_READ_BYTES];
    const Call *call = argument;
    fiber_sleep(call->runtime, 10 * MILLISECONDS);
    assert_int_equal(recv(call->descriptor, little, sizeof little, MSG_WAITALL), sizeof little);
}

static Error *write_within(const Call *call, Arena *arena, Nanoseconds patience)
{
    static const uint8_t zeros[TCP_READ_BYTES];
    return socket_write_some(call->socket, arena, runtime_now(call->runtime) + patience,
                             &(Bytes){zeros, sizeof zeros});
}

static void write_to_slow_reader(OsHost *host, Arena *arena)
{
    Call call = {host->runtime, .descriptor = socket(AF_INET, SOCK_STREAM, 0)};
    Listener *listener = NEW(arena, Listener);
    *listener = (Listener){&host->network, answer_call, .owner = &call};
    Address address = {"127.0.0.1", 0};
    assert_ok(listener_open(listener, arena, &address));
    struct sockaddr_in port = {AF_INET, htons(address.port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int window = TCP_READ_BYTES; /* or reading would make it grow */
    assert_int_equal(setsockopt(call.descriptor, SOL_SOCKET, SO_RCVBUF, &window, sizeof window), 0);
    assert_int_equal(connect(call.descriptor, (struct sockaddr *)&port, sizeof port), 0);
    while (!call.socket)
        fiber_sleep(host->runtime, MILLISECONDS);
    listener_close(listener);

    for (int refusals = 0; refusals < 2;) /* the buffers settle during the first */
        refusals = write_within(&call, arena, 200 * MILLISECONDS) ? refusals + 1 : 0;
    FiberGroup reader = {0};
    fiber_group_spawn(host->runtime, &reader, "reader", read_a_little, &call);
    assert_ok(write_within(&call, arena, 20 * SECONDS));
    fiber_group_wait(host->runtime, &reader, "the reader");

    call.socket->operations->close(call.socket);
    assert_int_equal(close(call.descriptor), 0);
}

/* WIRE-20 */
static void a_client_that_reads_slowly_is_seen_to_read(void **state)
{
    run_on_host(*state, write_to_slow_reader);
}

/* SERVER-12 */
static void a_client_from_elsewhere_must_use_tls(void **state)
{
    uv_loop_t loop;
    assert_int_equal(uv_loop_init(&loop), 0);
    TcpNetwork *network = NEW(*state, TcpNetwork);
    network->loop = &loop;
    network->heap = heap_create();
    for (int is_loopback = false; is_loopback <= true; is_loopback++) {
        TcpConnection *unconnected = tcp_dial(network, (Address){"127.0.0.1", 0});
        unconnected->is_loopback = is_loopback;
        Socket *socket = client_socket_create(unconnected, NULL);
        assert_int_equal(socket->requires_tls, !is_loopback);
        assert_false(socket->is_trusted);
        socket->operations->close(socket);
    }
    assert_int_equal(uv_run(&loop, UV_RUN_DEFAULT), 0);
    assert_int_equal(heap_live_bytes(network->heap), 0);
    heap_destroy(network->heap);
    assert_int_equal(uv_loop_close(&loop), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(libfiu_turns_on_no_fault_and_no_bug),
        ARENA_TEST(files_behave_as_the_contract_says),
        ARENA_TEST(no_sync_succeeds_after_one_has_failed),
        ARENA_TEST(temporary_files_leave_descriptors_for_the_store),
        ARENA_TEST(busy_fibers_starve_neither_timers_nor_input),
        ARENA_TEST(a_second_signal_kills_though_the_loop_is_stuck),
        ARENA_TEST(a_client_that_reads_slowly_is_seen_to_read),
        ARENA_TEST(a_client_from_elsewhere_must_use_tls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
