#include "host/os/peer_visits.h"

#include "host/os/log.h"
#include "host/os/peer_links.h"

/* A new node that waits while a fiber asks the cluster to admit it. */
typedef struct Applicant {
    OsHost *host;
    Arena *arena;
    TcpConnection *connection; /* NULL once it has given up */
    const char *token;
    const char *address;
} Applicant;

static void watch_applicant(void *argument, TcpConnection *connection)
{
    Applicant *applicant = argument;
    if (peer_ending(connection)) {
        tcp_abort(connection);
        applicant->connection = NULL;
    }
}

/* The classes of connections, of rolled-back transactions and of an operator's intervention. */
static bool may_pass(const Error *error)
{
    return strncmp(error->sqlstate, "08", 2) == 0 || strncmp(error->sqlstate, "40", 2) == 0 ||
           strncmp(error->sqlstate, "57", 2) == 0;
}

static void admit(void *argument)
{
    Applicant *applicant = argument;
    OsHost *host = applicant->host;
    Welcome welcome = {0};
    const Error *error = host->admit(host->admit_context, applicant->arena, applicant->token,
                                     applicant->address, &welcome);
    if (!error)
        log_line("admitted n%u at %s", welcome.node, applicant->address);
    if (applicant->connection && error) {
        peer_turn_away(host, applicant->connection,
                       may_pass(error) ? PEER_ANSWER__VERDICT__LATER
                                       : PEER_ANSWER__VERDICT__REFUSED,
                       error->message);
    } else if (applicant->connection) {
        PeerAnswer answer = PEER_ANSWER__INIT;
        answer.new_node = welcome.node;
        answer.roster = bytes_to_field(welcome.roster);
        peer_answer(host, applicant->connection, &answer);
        tcp_close(applicant->connection);
    }
    arena_destroy(applicant->arena);
}

static void start_admission(OsHost *host, TcpConnection *connection, const PeerGreeting *greeting)
{
    Arena *arena = arena_create(host->heap);
    Applicant *applicant = NEW(arena, Applicant);
    *applicant = (Applicant){host, arena, connection, arena_copy_text(arena, greeting->token),
                             arena_copy_text(arena, greeting->address)};
    connection->watcher = watch_applicant;
    connection->owner = applicant;
    tcp_set_timeout(connection, 0);
    runtime_spawn(host->runtime, 0, "admit", admit, applicant);
}

/* A member that the others cannot reach would count against every quorum that it is in. */
static const char *object_to_address(OsHost *host, const TcpConnection *connection,
                                     const char *text)
{
    Address address;
    const Error *error = address_parse(host->scratch, text, &address);
    if (error)
        return error->message;
    if (connection->is_loopback || !address_is_loopback(address))
        return NULL;
    return arena_format(host->scratch,
                        "other machines cannot reach %s: start that node with --listen or "
                        "--advertise for another address",
                        text);
}

/* NULL if there is nothing against the greeting. */
static const char *object_to(OsHost *host, const TcpConnection *connection,
                             const PeerGreeting *greeting)
{
    const char *objection = object_to_address(host, connection, greeting->address);
    if (objection)
        return objection;
    if (greeting->purpose == PEER_GREETING__PURPOSE__JOIN)
        return object_to_address(host, connection, host->settings.address);
    if (strcmp(greeting->cluster, host->cluster) != 0 || greeting->node == 0)
        return "the two nodes belong to different clusters";
    if (greeting->purpose != PEER_GREETING__PURPOSE__LINK || greeting->to == host->host.node)
        return NULL;
    return arena_format(host->scratch, "n%u was called, but n%u is at that address", greeting->to,
                        host->host.node);
}

static void answer_greeting(OsHost *host, TcpConnection *connection, const PeerGreeting *greeting)
{
    if (!host->admit) {
        peer_turn_away(host, connection, PEER_ANSWER__VERDICT__LATER, "it is starting");
        return;
    }
    const char *objection = object_to(host, connection, greeting);
    if (objection) {
        peer_turn_away(host, connection, PEER_ANSWER__VERDICT__REFUSED, objection);
    } else if (greeting->purpose == PEER_GREETING__PURPOSE__JOIN) {
        start_admission(host, connection, greeting);
    } else if (greeting->purpose == PEER_GREETING__PURPOSE__LINK) {
        peer_links_adopt(host->links, connection, greeting);
    } else {
        peer_links_learn_address(host->links, greeting->node, greeting->address);
        peer_answer(host, connection, NEW_MESSAGE(host->scratch, peer_answer));
        tcp_close(connection);
    }
}

static void await_greeting(void *argument, TcpConnection *connection)
{
    OsHost *host = argument;
    void *greeting = NULL;
    if (peer_take_message(host->scratch, connection, &peer_greeting__descriptor, &greeting))
        tcp_abort(connection);
    else if (greeting)
        answer_greeting(host, connection, greeting);
}

/* SERVER-26 */
void peer_visits_receive(OsHost *host, TcpConnection *connection, int version)
{
    if (version != PEER_VERSION) {
        peer_turn_away(host, connection, PEER_ANSWER__VERDICT__REFUSED,
                       arena_format(host->scratch,
                                    "the caller speaks version %d of the peers' protocol, and the "
                                    "node that it called version %d: " SAME_BUILD_ADVICE,
                                    version, PEER_VERSION));
        return;
    }
    connection->watcher = await_greeting;
    connection->owner = host;
    connection->input_limit = SIZE_MAX;
    tcp_set_timeout(connection, HANDSHAKE_MS);
    await_greeting(host, connection);
}
