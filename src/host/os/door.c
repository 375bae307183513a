#include "host/os/door.h"

#include "host/os/client_socket.h"
#include "host/os/log.h"
#include "host/os/peer_protocol.h"
#include "host/os/peer_visits.h"

enum {
    SILENCE_MS = 60 * 1000,
    MOST_CONNECTIONS = 16 * 1024,
};

/* A connection that is not yet known to be a client's, nor has proved to be a peer's. */
typedef struct Stranger {
    Door *door;
    TcpConnection *connection;
    bool claims_to_be_peer;
    int peer_version; /* that it claims */
    TAILQ_ENTRY(Stranger) queue;
} Stranger;

struct Door {
    OsHost *host;
    Listener listener;
    TAILQ_HEAD(, Stranger) strangers; /* oldest first */
    size_t stranger_count;
    size_t most_connections;
    bool is_open;
    Alarm opening;
};

/* The rest is kept for peers, so that clients cannot cut a node off. */
size_t door_client_capacity(const Door *door)
{
    return door->most_connections - door->most_connections / 4;
}

static TcpConnection *let_go(Stranger *stranger)
{
    Door *door = stranger->door;
    TcpConnection *connection = stranger->connection;
    TAILQ_REMOVE(&door->strangers, stranger, queue);
    door->stranger_count--;
    heap_free(door->host->heap, stranger);
    return connection;
}

/* Whether there are no more than `most` connections, if need be without those that linger. */
static bool make_room(const Door *door, size_t most)
{
    TcpNetwork *network = &door->host->network;
    while (network->connection_count > most && tcp_abort_lingering(network))
        continue;
    return network->connection_count <= most;
}

static void admit_client(Door *door, TcpConnection *connection)
{
    OsHost *host = door->host;
    if (!make_room(door, door_client_capacity(door) + door->stranger_count)) {
        log_sparingly("turned away the client at %s: out of file descriptors (see ulimit -n)",
                      connection->remote);
        tcp_abort(connection);
        return;
    }
    Socket *socket = client_socket_create(connection, host->settings.client_tls);
    if (!runtime_accept(host->runtime, 0, socket))
        socket->operations->close(socket);
}

static void examine_peer(Stranger *stranger)
{
    OsHost *host = stranger->door->host;
    TcpConnection *connection = stranger->connection;
    int version = stranger->peer_version;
    if (connection->has_tls_failed)
        log_sparingly("refused the node at %s: it does not have this cluster's key",
                      connection->remote);
    if (connection->failure || connection->has_input_ended)
        tcp_abort(let_go(stranger));
    else if (tcp_is_secure(connection))
        peer_visits_receive(host, let_go(stranger), version);
}

static void examine(void *argument, TcpConnection *connection)
{
    Stranger *stranger = argument;
    Door *door = stranger->door;
    Bytes start = bytes_of_text(PEER_PREAMBLE_START);
    Bytes input = byte_queue_peek(&connection->input);
    bool may_be_peer = bytes_start_with(input, start) || bytes_start_with(start, input);
    if (!stranger->claims_to_be_peer && may_be_peer && input.size >= PEER_PREAMBLE_BYTES) {
        stranger->claims_to_be_peer = true;
        stranger->peer_version = input.data[start.size] - '0';
        tcp_consume(connection, PEER_PREAMBLE_BYTES);
        tcp_start_tls(connection, cluster_key_accept(door->host->settings.cluster_key));
    }
    if (stranger->claims_to_be_peer)
        examine_peer(stranger);
    else if (door->is_open && !may_be_peer)
        admit_client(door, let_go(stranger));
    else if (connection->failure || connection->has_input_ended)
        tcp_abort(let_go(stranger));
}

static void on_connection(void *argument, TcpConnection *connection)
{
    Door *door = argument;
    Stranger *stranger = heap_allocate(door->host->heap, sizeof *stranger);
    *stranger = (Stranger){.door = door, .connection = connection};
    TAILQ_INSERT_TAIL(&door->strangers, stranger, queue);
    door->stranger_count++;
    connection->watcher = examine;
    connection->owner = stranger;
    tcp_set_timeout(connection, SILENCE_MS);

    if (!make_room(door, door->most_connections)) {
        TcpConnection *oldest = let_go(TAILQ_FIRST(&door->strangers));
        log_sparingly("dropped the connection from %s: out of file descriptors (see ulimit -n)",
                      oldest->remote);
        tcp_abort(oldest);
    }
}

static void admit_those_who_wait(void *argument)
{
    Door *door = argument;
    door->is_open = true;
    Stranger *next = NULL;
    for (Stranger *stranger = TAILQ_FIRST(&door->strangers); stranger; stranger = next) {
        next = TAILQ_NEXT(stranger, queue);
        examine(stranger, stranger->connection);
    }
}

void door_open(Door *door)
{
    os_host_set_alarm(door->host, &door->opening, 0);
}

Door *door_create(OsHost *host, size_t descriptors)
{
    Door *door = NEW(host->arena, Door);
    *door = (Door){
        .host = host,
        .listener = {.network = &host->network, .on_connection = on_connection, .owner = door},
        .most_connections = MIN(descriptors, MOST_CONNECTIONS),
        .opening = {.ring = admit_those_who_wait, .context = door},
    };
    TAILQ_INIT(&door->strangers);
    return door;
}

Error *door_listen(Door *door, Arena *arena, Address *address)
{
    return listener_open(&door->listener, arena, address);
}

void door_close(Door *door)
{
    listener_close(&door->listener);
}
