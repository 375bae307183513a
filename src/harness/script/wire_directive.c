#include "harness/script/wire_directive.h"

#include "harness/script/arguments.h"
#include "harness/script/driver.h"
#include "harness/script/words.h"

static const char *const action_names[WIRE_SEND] = {"Receive", "Cancel",      "HangUp",
                                                    "Reset",   "StopReading", "StartReading"};

static Error *declare(Arena *arena, Script *script, const Arguments *arguments,
                      const NamedConnection **declared)
{
    static const char *const start_names[] = {"auto", "manual"};
    NamedConnection *connection = NEW(arena, NamedConnection);
    *connection = (NamedConnection){.number = script->connections.entries.count, .gateway = 1};
    *declared = connection;
    map_put(&script->connections, arguments->words.items[0], connection);

    size_t start = 0;
    TRY(argument_choice(arguments, "start", NAMES_OF(start_names), &start));
    connection->starts_itself = start == 1;
    TRY(argument_node(arguments, "gateway", &connection->gateway));
    TRY(argument_text(arguments, "user", &connection->user));
    TRY(argument_text(arguments, "database", &connection->database));
    if (connection->starts_itself && (connection->user || connection->database))
        return MALFORMED(arena, "with start=manual, Startup gives the user and the database");
    return NULL;
}

/* WIRE-28 */
Error *wire_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "gateway user database start wait", &arguments));
    TRY(arguments_expect_words(&arguments, 1, "wire NAME"));
    WireExchange *exchange = record->details = NEW(arena, WireExchange);
    record->expectation.kind = EXPECT_OUTPUT;
    TRY(argument_duration(&arguments, "wait", &exchange->wait));

    Bytes name = arguments.words.items[0];
    exchange->connection = map_get(&script->connections, name);
    if (!exchange->connection)
        return declare(arena, script, &arguments, &exchange->connection);
    if (argument_is_given(&arguments, "gateway") || argument_is_given(&arguments, "user") ||
        argument_is_given(&arguments, "database") || argument_is_given(&arguments, "start"))
        return MALFORMED(arena, "connection \"%.*s\" is already open", BYTES_ARGUMENTS(name));
    return NULL;
}

Error *wire_step_read(Arena *arena, Script *script, Bytes line, WireStep *step)
{
    *step = (WireStep){.action = (WireAction)word_position(line, NAMES_OF(action_names))};
    Buffer message = {.arena = arena};
    if (step->action == WIRE_SEND)
        TRY(notation_read_request(arena, line, &message));
    step->bytes = buffer_bytes(&message);
    script->data_bytes += step->bytes.size;
    return NULL;
}

Error *wire_read_steps(Arena *arena, Script *script, Record *record)
{
    WireExchange *exchange = record->details;
    Buffer sent = {.arena = arena};
    for (Bytes text = bytes_of_text(record->sql); text.size > 0;) {
        WireStep step;
        TRY(wire_step_read(arena, script, without_leading_blanks(take_line(&text)), &step));
        APPEND(arena, &exchange->steps, step);
        for (size_t i = HEADER_BYTES; i <= step.bytes.size; i++)
            buffer_append_byte(&sent, i < step.bytes.size && step.bytes.data[i] ? step.bytes.data[i]
                                                                                : ' ');
    }
    exchange->sent_text = buffer_text(&sent);
    return NULL;
}

static WireClient *connect_to(Driver *driver, Arena *arena, NodeId node, uint64_t label)
{
    return wire_client_open(arena, driver->simulator, cluster_node(driver->cluster, node),
                            (SocketOptions){node, label, .is_trusted = true});
}

/* Drops the greeting, and leaves a refusal to be shown. */
static Error *start_up(WireClient *client, Arena *arena, const NamedConnection *connection)
{
    wire_client_introduce(client, connection->user, connection->database);
    TRY(wire_client_await(client, arena, NO_DEADLINE));
    for (Message reply; !simulated_socket_has_ended(client->socket);) {
        if (!wire_client_take(client, &reply))
            break;
    }
    return NULL;
}

static Error *open_connection(Driver *driver, Arena *arena, const Record *record)
{
    const NamedConnection *connection = ((const WireExchange *)record->details)->connection;
    Error *error = driver_scatter(driver, arena, record);
    WireClient *client = connect_to(driver, driver->arena, connection->gateway, record->label);
    APPEND(driver->arena, &driver->wires, client);
    TRY(error);
    return connection->starts_itself ? NULL : start_up(client, arena, connection);
}

/* Through the next node, as a client behind a load balancer might. */
static Error *cancel(Driver *driver, Arena *arena, const Record *record, const WireClient *client,
                     NodeId gateway)
{
    NodeId node = cluster_gateway_from(driver->cluster, gateway, 1);
    WireClient *canceller = connect_to(driver, arena, node, ~record->label);
    Error *error = wire_client_say(
        canceller, arena,
        arena_format(arena, "CancelRequest %u %u", client->process, client->secret));
    if (!error)
        error = wire_client_await(canceller, arena, NO_DEADLINE);
    simulated_socket_close(canceller->socket);
    return error;
}

Error *wire_step_take(Driver *driver, Arena *arena, const Record *record, WireClient *client,
                      NodeId gateway, WireStep step)
{
    if (step.action == WIRE_CANCEL)
        return cancel(driver, arena, record, client, gateway);
    if (step.action == WIRE_SEND)
        wire_client_send(client, step.bytes);
    if (step.action == WIRE_HANG_UP)
        simulated_socket_shut(client->socket);
    if (step.action == WIRE_RESET)
        simulated_socket_reset(client->socket);
    if (step.action == WIRE_STOP_READING || step.action == WIRE_START_READING)
        simulated_socket_set_reading(client->socket, step.action == WIRE_START_READING);
    return NULL;
}

Error *wire_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    const WireExchange *exchange = record->details;
    if (exchange->connection->number == driver->wires.count)
        TRY(open_connection(driver, arena, record));
    WireClient *client = driver->wires.items[exchange->connection->number];
    scatterer_note_schema_change(driver->scatterer);
    EACH(step, exchange->steps)
        TRY(wire_step_take(driver, arena, record, client, exchange->connection->gateway, *step));
    if (exchange->wait > 0)
        return simulator_run_for(driver->simulator, arena, exchange->wait);

    TRY(wire_client_await(client, arena, NO_DEADLINE));
    Buffer output = {.arena = arena};
    wire_client_transcribe(client, &output);
    outcome->output = buffer_bytes(&output);
    return NULL;
}

bool wire_clients_are_connected(WireClientList clients)
{
    EACH(client, clients) {
        if (!simulated_socket_has_ended((*client)->socket))
            return true;
    }
    return false;
}

void wire_clients_close(WireClientList *clients)
{
    EACH(client, *clients)
        simulated_socket_close((*client)->socket);
    clients->count = 0;
}
