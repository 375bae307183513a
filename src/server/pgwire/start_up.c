#include "server/pgwire/start_up.h"

#include "runtime/event.h"
#include "server/pgwire/authentication.h"
#include "server/session/activity.h"
#include "server/session/log_in.h"
#include "server/session/portal.h"
#include "sql/types/catalog_types.h"
#include "sql/types/scan.h"

typedef LIST(ReportedSetting) SettingList;

typedef struct StartUp {
    Connection *connection;
    Arena *arena;
    bool has_asked_for_tls;
    bool has_asked_for_gssapi;
    const char *options;
    SettingList settings;
    TextList unknown_extensions;
} StartUp;

/* WIRE-1: what follows a request in the clear could be another's, and must not pass for secured. */
static Error *answer_encryption_request(StartUp *start_up, bool *has_asked, bool is_granted)
{
    Connection *connection = start_up->connection;
    if (*has_asked || connection->is_encrypted)
        return error_new(start_up->arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "encryption was already negotiated");
    *has_asked = true;
    if (client_input_has_more(&connection->input))
        return error_new(start_up->arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "received unencrypted data after encryption request");

    buffer_append_byte(connection_output(connection), is_granted ? 'S' : 'N');
    TRY(connection_flush(connection, start_up->arena));
    if (is_granted)
        connection->socket->operations->start_tls(connection->socket);
    connection->is_encrypted = is_granted;
    return NULL;
}

/* Gives the first packet that is no request for encryption. */
static Error *negotiate(StartUp *start_up, Message *packet, int32_t *code)
{
    Connection *connection = start_up->connection;
    for (;;) {
        TRY(connection_receive(connection, start_up->arena, PHASE_START_UP, packet));
        *code = message_take_32(packet);
        if (*code != SSL_REQUEST && *code != GSSENC_REQUEST)
            return NULL;
        TRY(message_finish(packet, start_up->arena));
        if (*code == SSL_REQUEST)
            TRY(answer_encryption_request(start_up, &start_up->has_asked_for_tls,
                                          connection->socket->operations->start_tls != NULL));
        else
            TRY(answer_encryption_request(start_up, &start_up->has_asked_for_gssapi, false));
    }
}

static Error *pass_on_cancel_request(StartUp *start_up, Message *packet)
{
    uint32_t process = (uint32_t)message_take_32(packet);
    uint32_t secret = (uint32_t)message_take_32(packet);
    TRY(message_finish(packet, start_up->arena));
    client_service_cancel(start_up->connection->service, start_up->arena, process, secret);
    return NULL;
}

/* WIRE-2: SQL has cut the name likewise, when it made the role or the database. */
static const char *as_name(const StartUp *start_up, const char *text)
{
    return bytes_to_text(start_up->arena, text_clip(bytes_of_text(text), NAME_MAX_SIZE));
}

static Error *note_parameter(StartUp *start_up, const char *name, const char *value)
{
    if (strcmp(name, "user") == 0)
        start_up->connection->user = as_name(start_up, value);
    else if (strcmp(name, "database") == 0)
        start_up->connection->database = as_name(start_up, value);
    else if (strcmp(name, "options") == 0)
        start_up->options = value;
    else if (bytes_start_with(bytes_of_text(name), bytes_of_text("_pq_.")))
        APPEND(start_up->arena, &start_up->unknown_extensions, name);
    else if (strcmp(name, "replication") != 0)
        APPEND(start_up->arena, &start_up->settings, {name, value});
    else if (!word_is_among(bytes_of_text(value), "false off no 0"))
        return error_unsupported(start_up->arena, "a replication connection");
    return NULL;
}

static Error *read_parameters(StartUp *start_up, Message *packet)
{
    Arena *arena = start_up->arena;
    packet->rest = bytes_copy(arena, packet->rest);
    for (const char *name; *(name = message_take_text(packet));) {
        const char *value = message_take_text(packet);
        TRY(text_validate(arena, bytes_of_text(name)));
        TRY(text_validate(arena, bytes_of_text(value)));
        TRY(note_parameter(start_up, name, value));
    }
    TRY(message_finish(packet, arena));

    Connection *connection = start_up->connection;
    if (!*connection->user)
        return error_new(arena, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION,
                         "no user name specified in startup packet");
    if (!connection->database || !*connection->database)
        connection->database = connection->user;
    return NULL;
}

/* WIRE-2 */
static Error *agree_on_version(StartUp *start_up, uint32_t version, Message *packet)
{
    if (version >> 16 != PROTOCOL_3_0 >> 16)
        return error_new(start_up->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "unsupported frontend protocol %u.%u: server supports 3.0 to 3.0",
                         version >> 16, version & UINT16_MAX);
    TRY(read_parameters(start_up, packet));
    if (version == PROTOCOL_3_0 && start_up->unknown_extensions.count == 0)
        return NULL;

    Buffer *out = connection_output(start_up->connection);
    size_t start = message_begin(out, BACKEND_NEGOTIATE_VERSION);
    message_put_32(out, PROTOCOL_3_0);
    message_put_32(out, (int64_t)start_up->unknown_extensions.count);
    EACH(name, start_up->unknown_extensions)
        message_put_text(out, *name);
    message_end(out, start);
    return NULL;
}

/* Blanks separate them, unless a backslash comes first. Empty at the end. */
static const char *take_option_word(Arena *arena, const char **options)
{
    Buffer word = {.arena = arena};
    const char *next = *options;
    while (is_space((uint8_t)*next))
        next++;
    for (; *next && !is_space((uint8_t)*next); next++) {
        if (*next == '\\' && next[1])
            next++;
        buffer_append_byte(&word, (uint8_t)*next);
    }
    *options = next;
    return buffer_text(&word);
}

static Error *apply_option(StartUp *start_up, const char *assignment)
{
    char *name = arena_copy_text(start_up->arena, assignment);
    char *equals = strchr(name, '=');
    if (!equals)
        return error_new(start_up->arena, SQLSTATE_SYNTAX_ERROR, "-c %s requires a value", name);
    *equals = '\0';
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return session_configure(start_up->connection->session, start_up->arena, name, equals + 1);
}

/* WIRE-3 */
static Error *apply_settings(StartUp *start_up)
{
    Arena *arena = start_up->arena;
    for (const char *word; *(word = take_option_word(arena, &start_up->options));) {
        if (strcmp(word, "-c") == 0)
            TRY(apply_option(start_up, take_option_word(arena, &start_up->options)));
        else if (strncmp(word, "-c", 2) == 0 || strncmp(word, "--", 2) == 0)
            TRY(apply_option(start_up, word + 2));
        else
            return error_new(arena, SQLSTATE_SYNTAX_ERROR,
                             "invalid command-line argument for server process: %s", word);
    }
    EACH(setting, start_up->settings)
        TRY(session_configure(start_up->connection->session, arena, setting->name, setting->value));
    return NULL;
}

/* TEMP-6: it may take long, so no client waits for it. */
static void sweep(void *argument)
{
    ClientService *service = argument;
    Arena *arena = arena_create(runtime_heap(service->services->runtime));
    Session *session = session_open(service->services);
    service->has_swept = session_drop_leftovers(session, arena) == NULL;
    session_close(session);
    arena_destroy(arena);
}

static void end_connection(void *connection, const Error *reason)
{
    connection_end(connection, reason);
}

static Error *log_in(StartUp *start_up)
{
    Connection *connection = start_up->connection;
    Arena *arena = start_up->arena;
    if (connection->socket->requires_tls && !connection->is_encrypted)
        return error_new(arena, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION,
                         "connections from this address must use TLS");
    TRY(client_service_check_open(connection->service, arena));

    connection->session = session_open_for(
        connection->service->services,
        (SessionClient){connection->process, connection->socket->peer, end_connection, connection});
    TRY(authenticate(connection, arena));
    TRY(client_service_admit(connection->service, arena, connection));
    TRY(session_log_in(connection->session, arena, connection->user, connection->database));
    if (session_is_ordinary(connection->session))
        TRY(client_service_check_reserve(connection->service, arena));
    if (!connection->service->has_swept) {
        connection->service->has_swept = true;
        fiber_spawn(connection->runtime, "sweeper", sweep, connection->service);
    }
    return apply_settings(start_up);
}

Error *start_up(Connection *connection, bool *is_ready)
{
    StartUp state = {.connection = connection, .arena = connection->arena, .options = ""};
    Message packet;
    int32_t code = 0;
    TRY(negotiate(&state, &packet, &code));
    if (code == CANCEL_REQUEST)
        return pass_on_cancel_request(&state, &packet);
    TRY(agree_on_version(&state, (uint32_t)code, &packet));
    TRY(log_in(&state));

    connection_set_timeout(connection, 0, NULL);
    EVENT(connection->runtime, "connection-authenticated",
          NUMBER_FIELD("connection", connection->process),
          TEXT_FIELD("peer", connection->socket->peer), TEXT_FIELD("user", connection->user),
          TEXT_FIELD("database", connection->database),
          NUMBER_FIELD("encrypted", connection->is_encrypted));
    *is_ready = true;
    return NULL;
}
