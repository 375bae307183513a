#include "harness/vectors/adapter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/script/clock.h"
#include "harness/script/files.h"
#include "harness/trace/display.h"
#include "harness/trace/json_stream.h"

#define MISBEHAVED(arena, ...) error_new(arena, SQLSTATE_CONNECTION_FAILURE, __VA_ARGS__)

enum {
    READ_BYTES = 64 * 1024
};

static volatile sig_atomic_t running_group;

/* A group of its own is out of the terminal's reach. */
static void end_together(int number)
{
    if (running_group)
        (void)kill(-running_group, SIGKILL);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void handle_signals(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (signal(endings[i], end_together) == SIG_IGN)
            (void)signal(endings[i], SIG_IGN);
    }
    (void)signal(SIGPIPE, SIG_IGN);
}

/* Returns an errno. */
static int spawn(Adapter *adapter, int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawnp(&adapter->process, adapter->command[0], &actions, &attributes,
                               adapter->command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

Error *adapter_start(Adapter *adapter, Arena *arena)
{
    if (adapter->process)
        return NULL;
    int input[2];
    int output[2];
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0)
        return file_error(arena, adapter->command[0], "make pipes");
    handle_signals();
    int failure = spawn(adapter, input[0], output[1]);
    (void)close(input[0]);
    (void)close(output[1]);
    if (failure) {
        (void)close(input[1]);
        (void)close(output[0]);
        adapter->process = 0;
        errno = failure;
        return file_error(arena, adapter->command[0], "run");
    }
    running_group = adapter->process;
    adapter->input = input[1];
    adapter->output = output[0];
    adapter->unread.size = 0;
    (void)fcntl(adapter->input, F_SETFL, O_NONBLOCK);
    return NULL;
}

/* How it ended by itself, with a pid of 0 if it did not. */
static siginfo_t stop(Adapter *adapter, Nanoseconds grace)
{
    (void)close(adapter->input);
    siginfo_t ending = {0};
    Nanoseconds deadline = clock_real_time() + grace;

    /* It is reaped last, so that the number of its group cannot be given to another meanwhile. */
    while (waitid(P_PID, adapter->process, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ending.si_pid == 0 && clock_real_time() < deadline)
        (void)poll(NULL, 0, 1);
    (void)kill(-adapter->process, SIGKILL);
    running_group = 0;
    (void)waitpid(adapter->process, NULL, 0);
    (void)close(adapter->output);
    adapter->process = 0;
    return ending;
}

void adapter_stop(Adapter *adapter, Nanoseconds grace)
{
    if (adapter->process)
        (void)stop(adapter, grace);
}

static Error *explain_end(Adapter *adapter, Arena *arena)
{
    siginfo_t ending = stop(adapter, MIN(adapter->patience, SECONDS));
    if (ending.si_pid == 0)
        return MISBEHAVED(arena, "the adapter closed its output without a whole line");
    if (ending.si_code == CLD_EXITED)
        return MISBEHAVED(arena, "the adapter exited with status %d", ending.si_status);
    return MISBEHAVED(arena, "the adapter was killed by signal %d (%s)", ending.si_status,
                      strsignal(ending.si_status));
}

/* The first `searched` bytes have no line break. */
static bool take_answer(Buffer *unread, Arena *arena, size_t searched, Bytes *answer)
{
    size_t taken = 0;
    *answer = (Bytes){0};
    for (size_t at = searched; at < unread->size && answer->size == 0; at++) {
        if (unread->data[at] != '\n')
            continue;
        *answer = json_skip_space((Bytes){unread->data + taken, at - taken});
        taken = at + 1;
    }
    if (answer->size > 0)
        *answer = bytes_copy(arena, *answer);
    unread->size -= taken;
    if (taken > 0)
        memmove(unread->data, unread->data + taken, unread->size);
    return answer->size > 0;
}

/* Moves what bytes it can, each way. False at the end of the program's output. */
static bool exchange(Adapter *adapter, Bytes *unsent, Nanoseconds wait)
{
    struct pollfd ends[] = {{adapter->output, POLLIN, 0},
                            {unsent->size > 0 ? adapter->input : -1, POLLOUT, 0}};
    if (poll(ends, COUNT_OF(ends), (int)(MIN(wait, SECONDS) / MILLISECONDS) + 1) <= 0)
        return true;
    if (ends[1].revents) {
        ssize_t size = write(adapter->input, unsent->data, unsent->size);
        size_t done = size >= 0 ? (size_t)size : errno == EAGAIN ? 0 : unsent->size;
        *unsent = (Bytes){unsent->data + done, unsent->size - done};
    }
    if (!ends[0].revents)
        return true;
    ssize_t size = read(adapter->output, buffer_extend(&adapter->unread, READ_BYTES), READ_BYTES);
    adapter->unread.size -= READ_BYTES - (size_t)MAX(size, 0);
    return size > 0;
}

/* VECTOR-3 */
Error *adapter_ask(Adapter *adapter, Arena *arena, const char *request, Bytes *answer)
{
    Bytes unsent = bytes_of_text(arena_format(arena, "%s\n", request));
    Nanoseconds deadline = clock_real_time() + adapter->patience;
    for (size_t searched = 0; !take_answer(&adapter->unread, arena, searched, answer);) {
        searched = adapter->unread.size;
        Nanoseconds left = deadline - clock_real_time();
        if (searched > (size_t)LONGEST_JSON_LINE_MEBIBYTES << 20) {
            adapter_stop(adapter, 0);
            return MISBEHAVED(arena, "the adapter wrote a line of over %d MiB",
                              LONGEST_JSON_LINE_MEBIBYTES);
        }
        if (left <= 0) {
            adapter_stop(adapter, 0);
            return error_new(arena, SQLSTATE_QUERY_CANCELED,
                             "the adapter gave no answer in %s; it must flush each line",
                             display_duration(arena, adapter->patience));
        }
        if (!exchange(adapter, &unsent, left))
            return explain_end(adapter, arena);
    }
    return NULL;
}
