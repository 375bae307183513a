#include "harness/script/traffic.h"

#include <inttypes.h>

#include "base/random.h"
#include "harness/script/driver.h"
#include "harness/script/fault_directives.h"
#include "harness/script/traffic_directives.h"
#include "server/session/password.h"
#include "sql/types/scan.h"

/* Longer than any message or sync takes, so that only a sleep or a time-out leaves such a gap. */
#define QUIET_TIME (5 * MILLISECONDS)
#define LONGEST_TURN (100 * MILLISECONDS)

/* A stall is judged within one run of the cluster, and a long idle time must not pass for one. */
#define LONGEST_RUN (1 * SECONDS)

enum {
    AMPLE_OUTPUT_BYTES = 256 * 1024
};

/* A connection, the one that carries its cancel request, or the search for its user. */
typedef struct Line {
    Arena *arena;
    const Cluster *cluster;
    uint64_t number;
    NodeId gateway;
    bool is_awaited; /* in this turn */

    WireClient *client; /* NULL for a search */
    bool is_canceller;
    bool is_greeted;

    Job *search;
    const char *user;
    ScramVerifier verifier;
} Line;

struct Traffic {
    Driver *driver;
    LIST(Line *) lines;
    uint64_t opened_count;
    ClientCounts counts; /* since the last record */
};

/* One record's doings. */
typedef struct Turn {
    Traffic *traffic;
    const TrafficListener *listener; /* or NULL */
    Buffer output;
    Error *internal_error; /* the first that a client was told of */
} Turn;

static Line *find_connection(const Traffic *traffic, uint64_t number)
{
    EACH(line, traffic->lines) {
        if ((*line)->number == number && (*line)->client && !(*line)->is_canceller)
            return *line;
    }
    return NULL;
}

static bool is_answered(const Line *line)
{
    return line->client ? wire_client_is_answered(line->client) : job_has_ended(line->search);
}

static bool is_quiet(const Simulator *simulator)
{
    return simulator_next_time(simulator) - simulator_now(simulator) > QUIET_TIME;
}

/* Steps. */

static Line *add_line(Traffic *traffic, uint64_t number, NodeId gateway)
{
    Arena *arena = arena_create_child(traffic->driver->arena);
    Line *line = NEW(arena, Line);
    *line = (Line){arena, traffic->driver->cluster, number, .gateway = gateway};
    APPEND(traffic->driver->arena, &traffic->lines, line);
    return line;
}

static uint64_t next_label(Traffic *traffic)
{
    return random_mix(bytes_hash(bytes_of_text("traffic"), 0), ++traffic->opened_count);
}

static Line *open_socket(Traffic *traffic, uint64_t number, NodeId gateway)
{
    const Driver *driver = traffic->driver;
    Line *line = add_line(traffic, number, gateway);
    SocketOptions options = {gateway, next_label(traffic), .is_trusted = true, .is_quick = true};
    line->client = wire_client_open(line->arena, driver->simulator,
                                    cluster_node(driver->cluster, gateway), options);
    return line;
}

static Error *find_verifier(Runtime *runtime, void *argument)
{
    (void)runtime;
    Line *line = argument;
    Node *node = cluster_node(line->cluster, line->gateway);
    if (!node)
        return error_new(line->arena, SQLSTATE_CANNOT_CONNECT_NOW, "n%u is starting up",
                         line->gateway);
    Session *session = node_open_session(node);
    Error *error = session_find_verifier(session, line->arena, line->user, &line->verifier);
    session_close(session);
    return error;
}

static void identify(Traffic *traffic, TrafficStep step)
{
    Line *line = add_line(traffic, step.connection, step.gateway);
    line->user = bytes_to_text(line->arena, step.bytes);
    line->search = simulator_start(traffic->driver->simulator, step.gateway, next_label(traffic),
                                   find_verifier, line);
}

static Error *cancel(Traffic *traffic, Arena *arena, const Line *target)
{
    Line *line = open_socket(traffic, target->number, target->gateway);
    line->is_canceller = true;
    return wire_client_say(line->client, arena,
                           arena_format(arena, "CancelRequest %u %u", target->client->process,
                                        target->client->secret));
}

static Error *take_step(Traffic *traffic, Arena *arena, TrafficStep step)
{
    Line *line = find_connection(traffic, step.connection);
    if (step.gateway > cluster_node_count(traffic->driver->cluster))
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "there is no n%u", step.gateway);
    if (step.action == TRAFFIC_HEAL)
        driver_heal(traffic->driver, EVERY_NODE);
    else if (step.action == TRAFFIC_IDENTIFY)
        identify(traffic, step);
    else if (step.action == TRAFFIC_CONNECT && line)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "c%" PRIu64 " is already open",
                         step.connection);
    else if (step.action == TRAFFIC_CONNECT)
        open_socket(traffic, step.connection, step.gateway);
    else if (!line)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "c%" PRIu64 " is not open",
                         step.connection);
    else if (step.action == TRAFFIC_CANCEL)
        return cancel(traffic, arena, line);
    else if (step.action == TRAFFIC_SEND)
        wire_client_send(line->client, step.bytes);
    else if (step.action == TRAFFIC_HANG_UP)
        simulated_socket_shut(line->client->socket);
    else if (step.action == TRAFFIC_RESET)
        simulated_socket_reset(line->client->socket);
    else if (step.action == TRAFFIC_READ_BYTE)
        simulated_socket_read_byte(line->client->socket);
    else
        simulated_socket_set_reading(line->client->socket, step.action == TRAFFIC_START_READING);
    return NULL;
}

/* Scattering. */

/* As TEST-26, which spares the statements that set a table up. */
static bool may_read_tables(TrafficStep step)
{
    Message message = {.rest = step.bytes};
    uint8_t kind = message_take_byte(&message);
    message_take_32(&message);
    if (step.action != TRAFFIC_SEND || (kind != FRONTEND_QUERY && kind != FRONTEND_PARSE))
        return step.action == TRAFFIC_SEND && kind == FRONTEND_BIND;
    if (kind == FRONTEND_PARSE)
        message_take_text(&message);
    scan_spaces(&message.rest);
    return !word_is_among(scan_letters(&message.rest), "create alter drop insert set");
}

/* Scattering reads every row, and so would wait for a client's transaction, or abort it. */
static bool is_all_idle(const Traffic *traffic)
{
    EACH(line, traffic->lines) {
        const WireClient *client = (*line)->client;
        if (client && !simulated_socket_has_ended(client->socket) &&
            !(wire_client_is_answered(client) &&
              client_service_is_idle_for(client->service,
                                         simulated_socket_node_side(client->socket))))
            return false;
    }
    return true;
}

/* DEMO-6. It is only an aid, so what a fault keeps it from is left undone. */
static Error *scatter_if_free(Traffic *traffic, Arena *arena, const TrafficPlan *plan)
{
    Driver *driver = traffic->driver;
    bool reads = false;
    EACH(step, plan->steps)
        reads = reads || may_read_tables(*step);
    if (!reads || !cluster_is_whole(driver->cluster) ||
        simulator_has_fault_in_force(driver->simulator) || driver_has_work_of_own(driver) ||
        !is_all_idle(traffic))
        return NULL;
    Error *error =
        scatterer_catch_up(driver->scatterer, arena, simulator_event_count(driver->simulator));
    return error_is_internal(error) ? error : NULL;
}

/* Replies. */

static void note_internal_error(Turn *turn, Message reply)
{
    const char *fields[UINT8_MAX + 1] = {['C'] = "", ['M'] = ""};
    for (uint8_t code; (code = message_take_byte(&reply));)
        fields[code] = message_take_text(&reply);
    if (!turn->internal_error && strncmp(fields['C'], "XX", strlen("XX")) == 0)
        turn->internal_error = error_new(turn->output.arena, fields['C'], "%s", fields['M']);
}

static void take_replies(Turn *turn, Line *line)
{
    for (Message reply; wire_client_take(line->client, &reply);) {
        if (turn->listener)
            turn->listener->hear_reply(turn->listener->context, line->number, reply);
        if (reply.kind == BACKEND_ERROR)
            note_internal_error(turn, reply);
        line->is_greeted |= reply.kind == BACKEND_READY_FOR_QUERY || reply.kind == BACKEND_ERROR;
        if (!line->is_greeted)
            continue;
        buffer_format(&turn->output, "c%" PRIu64 ": ", line->number);
        notation_write_reply(&turn->output, reply);
        buffer_append_byte(&turn->output, '\n');
    }
}

static void announce_end(Turn *turn, const Line *line, const Error *reason)
{
    buffer_format(&turn->output, "c%" PRIu64 ": Closed\n", line->number);
    if (turn->listener)
        turn->listener->hear_end(turn->listener->context, line->number, reason);
}

static void conclude_search(Turn *turn, const Line *line)
{
    Error *error =
        simulator_await(turn->traffic->driver->simulator, turn->output.arena, line->search);
    if (error) {
        announce_end(turn, line, error);
        return;
    }
    buffer_format(&turn->output, "c%" PRIu64 ": Identified\n", line->number);
    if (turn->listener)
        turn->listener->hear_identity(turn->listener->context, line->number, &line->verifier);
}

/* False once the line is over. */
static bool attend(Turn *turn, Line *line)
{
    if (!line->client && job_has_ended(line->search)) {
        conclude_search(turn, line);
        return false;
    }
    if (line->client && !line->is_canceller)
        take_replies(turn, line);
    if (!line->client || !simulated_socket_has_ended(line->client->socket))
        return true;
    if (line->is_canceller)
        buffer_format(&turn->output, "c%" PRIu64 ": CancelDelivered\n", line->number);
    else
        announce_end(turn, line, NULL);
    simulated_socket_close(line->client->socket);
    return false;
}

static void attend_to_all(Turn *turn)
{
    Traffic *traffic = turn->traffic;
    size_t kept = 0;
    EACH(line, traffic->lines) {
        if (attend(turn, *line))
            traffic->lines.items[kept++] = *line;
        else
            arena_destroy((*line)->arena);
    }
    traffic->lines.count = kept;
}

/* Running. */

static bool is_turn_over(void *context)
{
    Turn *turn = context;
    bool has_answer = false;
    bool is_cancelling = false;
    EACH(entry, turn->traffic->lines) {
        Line *line = *entry;
        if (!line->is_awaited)
            continue;
        if (line->is_canceller) /* which must not strike the statement after the one it is for */
            is_cancelling |= !simulated_socket_has_ended(line->client->socket);
        else if (line->client)
            take_replies(turn, line);
        has_answer |= is_answered(line);
    }
    return is_quiet(turn->traffic->driver->simulator) ||
           (!is_cancelling && (has_answer || turn->output.size >= AMPLE_OUTPUT_BYTES));
}

/* DEMO-21 */
static Error *run_turn(Turn *turn, Arena *arena)
{
    Simulator *simulator = turn->traffic->driver->simulator;
    bool is_any_awaited = false;
    EACH(line, turn->traffic->lines)
        is_any_awaited |= (*line)->is_awaited = !is_answered(*line);
    if (!is_any_awaited)
        return NULL;
    return simulator_run_until(simulator, arena, is_turn_over, turn,
                               simulator_now(simulator) + LONGEST_TURN);
}

static Error *run_up_to(Simulator *simulator, Arena *arena, Nanoseconds time)
{
    do {
        Nanoseconds left = MAX(time - simulator_now(simulator), 0);
        TRY(simulator_run_for(simulator, arena, MIN(left, LONGEST_RUN)));
    } while (simulator_now(simulator) < time);
    return NULL;
}

static Error *play(Turn *turn, Arena *arena, const TrafficPlan *plan)
{
    TRY(run_up_to(turn->traffic->driver->simulator, arena, plan->time));
    TRY(scatter_if_free(turn->traffic, arena, plan));
    EACH(step, plan->steps)
        TRY(take_step(turn->traffic, arena, *step));
    return run_turn(turn, arena);
}

Error *traffic_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    if (!driver->traffic) {
        driver->traffic = NEW(driver->arena, Traffic);
        driver->traffic->driver = driver;
    }
    Turn turn = {driver->traffic, driver->options.listener, .output = {.arena = arena}};
    Error *error = play(&turn, arena, record->details);
    if (!simulator_has_stalled(driver->simulator))
        attend_to_all(&turn);
    outcome->output = buffer_bytes(&turn.output);
    outcome->clients = driver->traffic->counts;
    driver->traffic->counts = (ClientCounts){0};
    return error ? error : turn.internal_error;
}

bool traffic_has_connections(const Traffic *traffic)
{
    return traffic && traffic->lines.count > 0;
}

bool traffic_is_busy(const Traffic *traffic)
{
    if (!traffic || is_quiet(traffic->driver->simulator))
        return false;
    EACH(line, traffic->lines) {
        if (!is_answered(*line))
            return true;
    }
    return false;
}

bool traffic_has_unread_input(const Traffic *traffic, uint64_t connection)
{
    const Line *line = traffic ? find_connection(traffic, connection) : NULL;
    return line && simulated_socket_has_unread_input(line->client->socket);
}

/* A search goes on by itself, in memory that lasts for the run. */
void traffic_stop(Traffic *traffic)
{
    if (!traffic)
        return;
    EACH(line, traffic->lines) {
        if (!(*line)->client)
            continue;
        simulated_socket_reset((*line)->client->socket);
        simulated_socket_close((*line)->client->socket);
    }
    traffic->lines.count = 0;
}

void traffic_count_statement(Traffic *traffic, const StatementResult *result)
{
    traffic->counts.queries += result->column_names.count > 0 || result->was_distributed;
    traffic->counts.distributed += result->was_distributed;
}
