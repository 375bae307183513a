#include "base/base_fixture.h"

#include <openssl/err.h>

#include "host/os/cluster_key.h"
#include "host/os/listener.h"

enum {
    POOL_THREADS = 4 /* libuv's default */
};

typedef struct Pair {
    uv_loop_t loop;
    TcpNetwork network;
    Listener listener;
    ClusterKey *key;
    TcpConnection *caller;
    TcpConnection *called;
} Pair;

static void ignore_change(void *owner, TcpConnection *connection)
{
    (void)owner;
    (void)connection;
}

static void answer_call(void *argument, TcpConnection *connection)
{
    Pair *pair = argument;
    pair->called = connection;
    connection->watcher = ignore_change;
    tcp_start_tls(connection, cluster_key_accept(pair->key));
}

/* Two ends of one connection over loopback, once both have finished the handshake. */
static Pair *connect_pair(Arena *arena)
{
    Pair *pair = NEW(arena, Pair);
    assert_int_equal(uv_loop_init(&pair->loop), 0);
    pair->network.loop = &pair->loop;
    pair->network.heap = heap_create();
    pair->listener = (Listener){&pair->network, answer_call, .owner = pair};
    Address address = {"127.0.0.1", 0};
    assert_ok(cluster_key_read(arena, "key", cluster_key_generate(arena), &pair->key));
    assert_ok(listener_open(&pair->listener, arena, &address));

    pair->caller = tcp_dial(&pair->network, address);
    pair->caller->watcher = ignore_change;
    tcp_start_tls(pair->caller, cluster_key_connect(pair->key));
    while (!pair->called || !tcp_is_secure(pair->called)) {
        assert_null(pair->caller->failure);
        (void)uv_run(&pair->loop, UV_RUN_ONCE);
    }
    return pair;
}

static void close_pair(Pair *pair)
{
    listener_close(&pair->listener);
    tcp_abort_all(&pair->network);
    assert_int_equal(uv_run(&pair->loop, UV_RUN_DEFAULT), 0);
    assert_int_equal(uv_loop_close(&pair->loop), 0);
    assert_int_equal(heap_live_bytes(pair->network.heap), 0);
    heap_destroy(pair->network.heap);
}

/* OpenSSL has one queue of errors for all that a thread does. */
static void an_error_from_elsewhere_breaks_no_connection(void **state)
{
    Pair *pair = connect_pair(*state);
    Bytes text = bytes_of_text("hello");
    byte_queue_append(&pair->caller->output, text);
    tcp_flush(pair->caller);
    ERR_raise(ERR_LIB_EVP, ERR_R_UNSUPPORTED);
    while (pair->called->input.size < text.size && !pair->called->failure)
        (void)uv_run(&pair->loop, UV_RUN_ONCE);

    assert_null(pair->called->failure);
    assert_true(bytes_equal(byte_queue_peek(&pair->called->input), text));
    close_pair(pair);
}

static void occupy_thread(uv_work_t *work)
{
    uv_sem_wait(work->data);
}

static void an_abort_does_not_wait_for_its_turn_to_look_up(void **state)
{
    Pair *pair = connect_pair(*state);
    uv_sem_t release;
    uv_work_t works[POOL_THREADS];
    assert_int_equal(uv_sem_init(&release, 0), 0);
    for (size_t i = 0; i < POOL_THREADS; i++) {
        works[i].data = &release;
        assert_int_equal(uv_queue_work(&pair->loop, &works[i], occupy_thread, NULL), 0);
    }
    size_t before = heap_live_bytes(pair->network.heap);
    tcp_abort(tcp_dial(&pair->network, (Address){"127.0.0.1", 0}));
    (void)uv_run(&pair->loop, UV_RUN_NOWAIT);
    size_t after = heap_live_bytes(pair->network.heap);

    for (size_t i = 0; i < POOL_THREADS; i++)
        uv_sem_post(&release);
    close_pair(pair);
    uv_sem_destroy(&release);
    assert_int_equal(after, before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(an_error_from_elsewhere_breaks_no_connection),
        ARENA_TEST(an_abort_does_not_wait_for_its_turn_to_look_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
