/* Two processes post numbered messages to each other, and reset their connection at random. */
#include "base/base_fixture.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/os/peer_links.h"
#include "runtime/rpc.h"

enum {
    GAPS_TO_SEE = 100,
    PATIENCE_SECONDS = 120,
};

/* Its `dial` is the number, `to` the sender's losses, and `run` whether that has seen enough.
 */
static const RpcMethod note_method = {"note", &peer_greeting__descriptor, NULL};

typedef struct Side {
    OsHost *host;
    NodeId peer;
    OsHostSettings settings;
    int held_open;
    uint64_t sent_count;
    uint32_t loss_count;

    PeerGreeting last;
    uint32_t loss_count_at_last;
    size_t gap_count;
} Side;

static void count_loss(void *argument, NodeId peer)
{
    Side *side = argument;
    ASSERT(peer == side->peer);
    side->loss_count++;
}

static void take_note(void *argument, Arena *arena, NodeId from, const void *message)
{
    (void)arena;
    Side *side = argument;
    const PeerGreeting *note = message;
    ASSERT(from == side->peer && note->dial > side->last.dial);
    if (side->last.dial > 0) {
        bool has_sender_lost = note->to > side->last.to;
        ASSERT(has_sender_lost == (side->loss_count > side->loss_count_at_last));
        ASSERT(has_sender_lost || note->dial == side->last.dial + 1);
        side->gap_count += note->dial > side->last.dial + 1;
    }
    side->last = *note;
    side->loss_count_at_last = side->loss_count;
}

static void post_note(Side *side, size_t padding)
{
    PeerGreeting note = PEER_GREETING__INIT;
    note.dial = ++side->sent_count;
    note.to = side->loss_count;
    note.run = side->gap_count >= GAPS_TO_SEE;
    note.token = memset(arena_allocate(side->host->scratch, padding + 1), 'x', padding);
    rpc_post(side->host->runtime, side->peer, &note_method, &note);
}

static Error *admit_nobody(void *context, Arena *arena, const char *token, const char *address,
                           Welcome *welcome)
{
    (void)context, (void)arena, (void)token, (void)address, (void)welcome;
    UNREACHABLE();
}

static void open_side(Side *side)
{
    rpc_listen(side->host->runtime, &note_method, take_note, side);
    rpc_watch_losses(side->host->runtime, count_loss, side);
    os_host_open(side->host, admit_nobody, NULL);
}

static _Noreturn void finish(const Side *side)
{
    runtime_stop(side->host->runtime, &(Error){.sqlstate = "00000", .message = "done"});
}

/* A copy of the descriptor keeps the peer from seeing the end, as a partition would. */
static void reset(Side *side, bool is_silent)
{
    const TcpConnection *newest = LIST_FIRST(&side->host->network.connections);
    uv_os_fd_t descriptor = -1;
    if (is_silent && newest && uv_fileno((const uv_handle_t *)&newest->tcp, &descriptor) == 0) {
        (void)close(side->held_open);
        side->held_open = dup(descriptor);
    }
    rpc_set_peer_down(side->host->runtime, side->peer, true);
    rpc_set_peer_down(side->host->runtime, side->peer, false);
}

/* The first node goes on until both have seen enough, and the second until it is killed. */
static void chatter(void *argument)
{
    Side *side = argument;
    Runtime *runtime = side->host->runtime;
    open_side(side);
    while (side->peer == 1 || side->gap_count < GAPS_TO_SEE || !side->last.run) {
        post_note(side, runtime_choose(runtime, "large", 16) == 0 ? 100000 : 0);
        if (runtime_choose(runtime, "reset", 24) == 0)
            reset(side, runtime_choose(runtime, "silent", 2));
        if (runtime_choose(runtime, "pause", 2) == 0)
            fiber_sleep(runtime, 1 * MILLISECONDS);
    }
    finish(side);
}

static Side *create_side(Arena *arena, NodeId node)
{
    ClusterKey *key = NULL;
    assert_ok(
        cluster_key_read(arena, "", bytes_of_text("a key of thirty-two letters or more"), &key));
    Side *side = NEW(arena, Side);
    *side = (Side){.host = os_host_create(arena), .peer = 3 - node, .held_open = -1};
    Address address = {"127.0.0.1", 0};
    assert_ok(os_host_listen(side->host, arena, &address));
    side->settings = (OsHostSettings){
        .run_number = 1, .address = address_text(arena, address), .cluster_key = key};
    os_host_set_identity(side->host, "test", node);
    return side;
}

/* SERVER-20. It comes first, so that the two processes do not share a pool of random choices. */
static void frames_arrive_in_order_or_both_ends_hear_of_a_loss(void **state)
{
    Side *first = create_side(*state, 1);
    pid_t child = fork();
    (void)alarm(PATIENCE_SECONDS);
    if (child == 0) {
        (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
        Side *second = create_side(*state, 2);
        peer_links_learn_address(second->host->links, 1, first->settings.address);
        (void)os_host_run(second->host, &second->settings, chatter, second);
        _exit(1);
    }
    (void)os_host_run(first->host, &first->settings, chatter, first);
    int status = 0;
    assert_int_equal(kill(child, SIGKILL), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WTERMSIG(status), SIGKILL);
}

static void flood(void *argument)
{
    Side *side = argument;
    open_side(side);
    Arena *arena = arena_create(side->host->heap);
    Bytes mebibyte = {arena_allocate(arena, 1 << 20), 1 << 20};
    for (size_t i = 0; i < 300; i++)
        peer_links_send(side->host->links, side->peer, mebibyte);
    ASSERT(heap_live_bytes(side->host->heap) < 2 * mebibyte.size && side->loss_count == 0);
    fiber_yield(side->host->runtime);
    finish(side);
}

/* SERVER-20 */
static void a_backlog_past_its_bound_is_a_loss(void **state)
{
    Side *side = create_side(*state, 1);
    (void)os_host_run(side->host, &side->settings, flood, side);
    assert_int_equal(side->loss_count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(frames_arrive_in_order_or_both_ends_hear_of_a_loss),
        ARENA_TEST(a_backlog_past_its_bound_is_a_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
