/*
 * Two nodes share one connection, which whoever first has a frame dials. Frames wait meanwhile.
 *
 * Each end hears of a loss between one connection and the next: when it sees the first one end, or
 * else when the next one replaces it. That also covers the frames that its peer drops in between,
 * because a call has failed. Frames that are dropped before the first connection need no notice at
 * the far end, which for all that it can tell started after them.
 */
#include "host/os/peer_links.h"

#include "base/map.h"
#include "host/os/log.h"

#define SHORTEST_BACK_OFF (20 * MILLISECONDS)
#define LONGEST_BACK_OFF (500 * MILLISECONDS)

enum {
    MOST_BACKLOG_BYTES = 256 * 1024 * 1024
};

typedef enum LinkState {
    LINK_IDLE,     /* if frames wait, the alarm is set for the next call */
    LINK_DIALLING, /* the connection is this node's call, and is not answered yet */
    LINK_UP,
    LINK_LOST, /* the alarm will tell the node, and until then frames are dropped */
} LinkState;

typedef struct Link {
    OsHost *host;
    NodeId peer;
    const char *address; /* NULL if it is not known */
    LinkState state;
    TcpConnection *connection;
    ByteQueue waiting;
    Alarm alarm;
    bool has_been_up;

    uint64_t dial_count;
    Nanoseconds back_off;
    Nanoseconds next_dial;
    uint64_t complaint; /* a hash of the last, so that the log has it once */

    uint32_t peer_run;
    uint64_t peer_dial; /* the latest call of that run that is settled */
} Link;

/* A frame that the node has sent to itself. */
typedef struct Echo {
    STAILQ_ENTRY(Echo) queue;
    size_t size;
    uint8_t data[];
} Echo;

struct PeerLinks {
    OsHost *host;
    Map by_peer;
    STAILQ_HEAD(, Echo) echoes;
    Alarm echo_alarm;
};

/* Losses. */

static void complain(Link *link, const char *what, const char *why)
{
    uint64_t complaint = bytes_hash(bytes_of_text(why), 0);
    if (complaint != link->complaint)
        log_line("%s n%u at %s: %s", what, link->peer, link->address ? link->address : "?", why);
    link->complaint = complaint;
}

static void hang_up(Link *link)
{
    if (link->connection)
        tcp_abort(link->connection);
    link->connection = NULL;
    link->state = LINK_IDLE;
    agenda_cancel(&link->host->agenda, &link->alarm);
}

static void drop_frames(Link *link)
{
    byte_queue_clear(&link->waiting);
    hang_up(link);
}

static void tell_of_loss(const Link *link)
{
    if (!link->host->stop_reason)
        runtime_lose_connection(link->host->runtime, link->peer);
}

static void lose(Link *link, const char *why)
{
    complain(link, link->state == LINK_UP ? "lost the connection to" : "cannot reach", why);
    drop_frames(link);
    link->back_off = MIN(MAX(2 * link->back_off, SHORTEST_BACK_OFF), LONGEST_BACK_OFF);
    link->next_dial = os_host_now(link->host) + link->back_off;
    tell_of_loss(link);
}

/* A link that is up. */

static bool is_up_on(const Link *link, const TcpConnection *connection)
{
    return link->connection == connection && !link->host->stop_reason;
}

/* Any frame may make the node reset the connection. */
static void receive_frames(void *argument, TcpConnection *connection)
{
    Link *link = argument;
    while (is_up_on(link, connection)) {
        Bytes frame = {0};
        FrameStatus status = peer_frame_peek(&connection->input, &frame);
        if (status == FRAME_INCOMPLETE)
            break;
        if (status == FRAME_TOO_LARGE || !runtime_receive(link->host->runtime, link->peer, frame))
            lose(link, "it sent a malformed frame");
        else
            tcp_consume(connection, FRAME_HEADER_BYTES + frame.size);
    }
    if (is_up_on(link, connection) && peer_ending(connection))
        lose(link, peer_ending(connection));
}

static void note_peer_dial(Link *link, uint32_t run, uint64_t dial)
{
    link->peer_dial = run == link->peer_run ? MAX(link->peer_dial, dial) : dial;
    link->peer_run = run;
}

static void bring_up(Link *link, TcpConnection *connection)
{
    if (link->complaint || !link->has_been_up)
        log_line("connected to n%u at %s", link->peer, link->address);
    link->state = LINK_UP;
    link->connection = connection;
    link->has_been_up = true;
    link->back_off = link->next_dial = 0;
    link->complaint = 0;
    connection->watcher = receive_frames;
    connection->owner = link;
    tcp_set_timeout(connection, 0);

    byte_queue_append(&connection->output, byte_queue_peek(&link->waiting));
    byte_queue_clear(&link->waiting);
}

/* Calling a peer. */

static void await_answer(void *argument, TcpConnection *connection)
{
    Link *link = argument;
    PeerAnswer *answer = NULL;
    const Error *error = peer_take_welcome(link->host->scratch, connection, &answer);
    if (error) {
        lose(link, error->message);
    } else if (answer && answer->run < link->peer_run) {
        lose(link, "it has started on an old copy of its store");
    } else if (answer) {
        note_peer_dial(link, answer->run, answer->dial);
        bring_up(link, connection);
        receive_frames(link, connection);
    }
}

static void dial(Link *link)
{
    PeerGreeting greeting = PEER_GREETING__INIT;
    greeting.purpose = PEER_GREETING__PURPOSE__LINK;
    greeting.to = link->peer;
    greeting.dial = ++link->dial_count;
    link->state = LINK_DIALLING;
    link->connection = peer_dial(link->host, link->address, &greeting);
    link->connection->watcher = await_answer;
    link->connection->owner = link;
}

static void attend(void *argument)
{
    Link *link = argument;
    if (link->state == LINK_LOST) {
        link->state = LINK_IDLE;
        tell_of_loss(link);
    } else if (link->address) {
        dial(link);
    } else {
        lose(link, "its address is not known");
    }
}

static Link *link_to(PeerLinks *links, NodeId peer)
{
    MapEntry *entry = map_entry(&links->by_peer, (Bytes){(uint8_t *)&peer, sizeof peer});
    if (!entry->value) {
        Link *link = entry->value = NEW(links->host->arena, Link);
        *link = (Link){.host = links->host,
                       .peer = peer,
                       .waiting.heap = links->host->heap,
                       .alarm = {.ring = attend, .context = link}};
    }
    return entry->value;
}

/* Being called. */

static void await_hang_up(void *owner, TcpConnection *connection)
{
    (void)owner;
    if (peer_ending(connection))
        tcp_abort(connection);
}

/*
 * When two calls cross, that of the lower node goes ahead if it has greeted already. The higher
 * node gives up its own on hearing that greeting, though its own greeting may still arrive.
 */
static bool is_superseded(const Link *link, const PeerGreeting *greeting)
{
    if (greeting->run == link->peer_run && greeting->dial <= link->peer_dial)
        return true;
    return link->state == LINK_DIALLING && link->host->host.node < link->peer &&
           tcp_is_secure(link->connection);
}

void peer_links_adopt(PeerLinks *links, TcpConnection *connection, const PeerGreeting *greeting)
{
    OsHost *host = links->host;
    Link *link = link_to(links, greeting->node);
    if (greeting->run < link->peer_run) {
        peer_turn_away(
            host, connection, PEER_ANSWER__VERDICT__REFUSED,
            arena_format(host->scratch, "n%u has started on an old copy of its store", link->peer));
        return;
    }
    peer_links_learn_address(links, link->peer, greeting->address);
    if (is_superseded(link, greeting)) {
        connection->watcher = await_hang_up;
        return;
    }
    note_peer_dial(link, greeting->run, greeting->dial);

    PeerAnswer answer = PEER_ANSWER__INIT;
    answer.dial = link->dial_count;
    bool is_loss = link->state == LINK_UP || link->state == LINK_LOST;
    hang_up(link);
    peer_answer(host, connection, &answer);
    bring_up(link, connection);
    if (is_loss)
        tell_of_loss(link);
    receive_frames(link, connection);
}

/* Frames from the node to itself. */

static Echo *take_echo(PeerLinks *links)
{
    Echo *echo = STAILQ_FIRST(&links->echoes);
    STAILQ_REMOVE_HEAD(&links->echoes, queue);
    return echo;
}

static void deliver_echo(void *argument)
{
    PeerLinks *links = argument;
    OsHost *host = links->host;
    Echo *echo = take_echo(links);
    if (!STAILQ_EMPTY(&links->echoes))
        os_host_set_alarm(host, &links->echo_alarm, 0);
    bool is_well_formed =
        runtime_receive(host->runtime, host->host.node, (Bytes){echo->data, echo->size});
    ASSERT(is_well_formed);
    heap_free(host->heap, echo);
}

static void send_echo(PeerLinks *links, Bytes frame)
{
    Echo *echo = heap_allocate(links->host->heap, sizeof *echo + frame.size);
    echo->size = frame.size;
    memcpy(echo->data, frame.data, frame.size);
    if (STAILQ_EMPTY(&links->echoes))
        os_host_set_alarm(links->host, &links->echo_alarm, 0);
    STAILQ_INSERT_TAIL(&links->echoes, echo, queue);
}

static void drop_echoes(PeerLinks *links)
{
    while (!STAILQ_EMPTY(&links->echoes))
        heap_free(links->host->heap, take_echo(links));
    agenda_cancel(&links->host->agenda, &links->echo_alarm);
}

/* What the node asks for. */

static void send_on(Link *link, Bytes frame)
{
    ByteQueue *queue = link->state == LINK_UP ? &link->connection->output : &link->waiting;
    if (frame.size > MOST_FRAME_BYTES || queue->size > MOST_BACKLOG_BYTES) {
        complain(link, "dropped the connection to",
                 frame.size > MOST_FRAME_BYTES ? "a frame is too large" : "it does not keep up");
        drop_frames(link);
        link->state = LINK_LOST;
        os_host_set_alarm(link->host, &link->alarm, 0);
        return;
    }
    if (link->state == LINK_IDLE && queue->size == 0)
        os_host_set_alarm(link->host, &link->alarm, link->next_dial);
    peer_frame_append(queue, frame);
}

void peer_links_send(PeerLinks *links, NodeId to, Bytes frame)
{
    if (to == links->host->host.node) {
        send_echo(links, frame);
        return;
    }
    Link *link = link_to(links, to);
    if (link->state != LINK_LOST)
        send_on(link, frame);
}

void peer_links_reset(PeerLinks *links, NodeId peer)
{
    if (peer == links->host->host.node)
        drop_echoes(links);
    else
        drop_frames(link_to(links, peer));
}

void peer_links_learn_address(PeerLinks *links, NodeId peer, const char *address)
{
    Link *link = link_to(links, peer);
    Address parsed;
    if ((link->address && strcmp(link->address, address) == 0) ||
        address_parse(links->host->scratch, address, &parsed))
        return;
    link->address = arena_copy_text(links->host->arena, address);
    link->next_dial = 0;
}

void peer_links_flush(PeerLinks *links)
{
    EACH(entry, links->by_peer.entries) {
        const Link *link = entry->value;
        if (link->state == LINK_UP && link->connection->output.size > 0)
            tcp_flush(link->connection);
    }
}

PeerLinks *peer_links_create(OsHost *host)
{
    PeerLinks *links = NEW(host->arena, PeerLinks);
    *links = (PeerLinks){.host = host,
                         .by_peer.arena = host->arena,
                         .echo_alarm = {.ring = deliver_echo, .context = links}};
    STAILQ_INIT(&links->echoes);
    return links;
}
