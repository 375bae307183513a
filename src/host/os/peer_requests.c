/* A fiber's requests to a node that it knows only by address: to be admitted, and to be known. */
#include "host/os/log.h"
#include "host/os/peer_links.h"

#define RETRY_PAUSE (250 * MILLISECONDS)

enum {
    ADMISSION_MS = 20 * 1000
};

typedef struct Request {
    Runtime *runtime;
    Condition changed;
} Request;

static void wake_requester(void *argument, TcpConnection *connection)
{
    Request *request = argument;
    if (tcp_is_secure(connection))
        tcp_set_timeout(connection, ADMISSION_MS);
    condition_broadcast(request->runtime, &request->changed);
}

static Error *ask(OsHost *host, Arena *arena, const char *address, PeerGreeting *greeting,
                  PeerAnswer **answer)
{
    Request request = {.runtime = host->runtime};
    TcpConnection *connection = peer_dial(host, address, greeting);
    connection->watcher = wake_requester;
    connection->owner = &request;
    Error *error = NULL;
    while (!(error = peer_take_welcome(arena, connection, answer)) && !*answer)
        condition_wait(host->runtime, &request.changed, "a peer's answer");
    tcp_abort(connection);
    return error;
}

/* Logs why a member does not answer only when that changes. */
static Error *ask_in_turn(OsHost *host, Arena *arena, TextList members, PeerGreeting *greeting,
                          PeerAnswer **answer)
{
    uint64_t *complaints = NEW_ARRAY(arena, uint64_t, members.count);
    Arena *attempt = arena_create_child(arena);
    for (size_t i = 0;; i = (i + 1) % members.count) {
        arena_reset(attempt);
        const Error *error = ask(host, attempt, members.items[i], greeting, answer);
        if (!error)
            return NULL;
        if (error_is(error, SQLSTATE_CONNECTION_REJECTED))
            return error_new(arena, error->sqlstate, "cannot join %s: %s", members.items[i],
                             error->message);
        uint64_t complaint = bytes_hash(bytes_of_text(error->message), 0);
        if (complaint != complaints[i])
            log_line("waiting for %s: %s", members.items[i], error->message);
        complaints[i] = complaint;
        if (i == members.count - 1)
            fiber_sleep(host->runtime, RETRY_PAUSE);
    }
}

Error *os_host_join(OsHost *host, Arena *arena, TextList members, const char *token,
                    Welcome *welcome)
{
    PeerGreeting greeting = PEER_GREETING__INIT;
    greeting.purpose = PEER_GREETING__PURPOSE__JOIN;
    greeting.token = (char *)token;
    PeerAnswer *answer = NULL;
    TRY(ask_in_turn(host, arena, members, &greeting, &answer));
    *welcome = (Welcome){answer->cluster, answer->new_node, bytes_of_field(answer->roster)};
    return NULL;
}

Error *os_host_introduce(OsHost *host, Arena *arena, const char *address)
{
    PeerGreeting greeting = PEER_GREETING__INIT;
    greeting.purpose = PEER_GREETING__PURPOSE__INTRODUCE;
    PeerAnswer *answer = NULL;
    TRY(ask_in_turn(host, arena, (TextList){.items = &address, .count = 1}, &greeting, &answer));
    peer_links_learn_address(host->links, answer->node, address);
    return NULL;
}
