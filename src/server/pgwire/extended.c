#include "server/pgwire/extended.h"

#include "server/pgwire/results.h"
#include "server/session/portal.h"
#include "sql/types/catalog_types.h"
#include "sql/types/value_binary.h"

/* A Sync that was sent along with an Execute may still come in a later packet. */
#define SYNC_PATIENCE (50 * MILLISECONDS)

enum {
    UNSPECIFIED_OID = 0
};

/* Errors quote it, so it must be text. */
static Error *take_name(Message *message, Arena *arena, const char **name)
{
    *name = message_take_text(message);
    return text_validate(arena, bytes_of_text(*name));
}

static Error *take_parameter_type(Message *message, Arena *arena, TypeIdList *types)
{
    uint32_t oid = (uint32_t)message_take_32(message);
    TypeId type = type_with_oid(oid);
    if (type == TYPE_UNKNOWN && oid != UNSPECIFIED_OID && oid != type_traits[TYPE_UNKNOWN].oid)
        return error_unsupported(arena, "a parameter of the type with OID %u", oid);
    APPEND(arena, types, type);
    return NULL;
}

/* WIRE-9 */
Error *handle_parse(Connection *connection, Arena *arena, Message *message)
{
    const char *name = NULL;
    TRY(take_name(message, arena, &name));
    const char *sql = message_take_text(message);
    TypeIdList types = {0};
    for (size_t left = message_take_16(message); left > 0 && !message->is_overrun; left--)
        TRY(take_parameter_type(message, arena, &types));
    TRY(message_finish(message, arena));

    TRY(session_parse(connection->session, arena, name, sql, types));
    message_put_empty(connection_output(connection), BACKEND_PARSE_COMPLETE);
    return NULL;
}

typedef struct Bind {
    const char *portal;
    const char *statement;
    Formats parameter_formats;
    BytesList parameters;
    Formats result_formats;
} Bind;

static Error *take_formats(Message *message, Arena *arena, Formats *formats)
{
    Buffer codes = {.arena = arena};
    for (size_t left = message_take_16(message); left > 0 && !message->is_overrun; left--) {
        int16_t code = (int16_t)message_take_16(message);
        if (code != 0 && code != 1)
            return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "unsupported format code: %d",
                             code);
        buffer_append_byte(&codes, (uint8_t)code);
    }
    *formats = buffer_bytes(&codes);
    return NULL;
}

static Error *read_bind(Message *message, Arena *arena, Bind *bind)
{
    TRY(take_name(message, arena, &bind->portal));
    TRY(take_name(message, arena, &bind->statement));
    TRY(take_formats(message, arena, &bind->parameter_formats));
    for (size_t left = message_take_16(message); left > 0 && !message->is_overrun; left--)
        APPEND(arena, &bind->parameters, message_take_value(message));
    TRY(take_formats(message, arena, &bind->result_formats));
    return message_finish(message, arena);
}

static Error *check_counts(const Bind *bind, Arena *arena, const Description *description)
{
    size_t count = bind->parameters.count;
    if (bind->parameter_formats.size > 1 && bind->parameter_formats.size != count)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "bind message has %zu parameter formats but %zu parameters",
                         bind->parameter_formats.size, count);
    if (count != description->parameter_types.count)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "bind message supplies %zu parameters, but prepared statement \"%s\" "
                         "requires %zu",
                         count, bind->statement, description->parameter_types.count);
    if (!description->gives_rows)
        return NULL;
    return formats_check_columns(arena, bind->result_formats, description->columns.count);
}

static Error *read_parameters(const Connection *connection, Arena *arena, const Bind *bind,
                              const Description *description, Value *values)
{
    int64_t now = timestamp_from_unix(runtime_calendar_us(connection->runtime));
    for (size_t i = 0; i < bind->parameters.count; i++) {
        Type type = type_of(description->parameter_types.items[i]);
        Bytes given = bind->parameters.items[i];
        if (!given.data)
            values[i] = NULL_VALUE;
        else if (is_binary_at(bind->parameter_formats, i))
            TRY(value_receive(arena, type, given, &values[i]));
        else
            TRY(value_input(arena, description->conventions, now, type, given, &values[i]));
    }
    return NULL;
}

/* WIRE-10 */
Error *handle_bind(Connection *connection, Arena *arena, Message *message)
{
    Bind bind = {0};
    Description description;
    TRY(read_bind(message, arena, &bind));
    TRY(session_describe_statement(connection->session, arena, bind.statement, &description));
    TRY(check_counts(&bind, arena, &description));

    Value *values = NEW_ARRAY(arena, Value, bind.parameters.count);
    TRY(read_parameters(connection, arena, &bind, &description, values));
    TRY(session_bind(connection->session, arena, bind.portal, bind.statement, values,
                     bind.result_formats));
    message_put_empty(connection_output(connection), BACKEND_BIND_COMPLETE);
    return NULL;
}

static Error *read_subject(Message *message, Arena *arena, bool *is_portal, const char **name)
{
    uint8_t subject = message_take_byte(message);
    TRY(take_name(message, arena, name));
    TRY(message_finish(message, arena));
    *is_portal = subject == SUBJECT_PORTAL;
    if (*is_portal || subject == SUBJECT_STATEMENT)
        return NULL;
    return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "invalid %s message subtype %d",
                     message->kind == FRONTEND_CLOSE ? "CLOSE" : "DESCRIBE", subject);
}

static void put_parameter_description(Buffer *out, TypeIdList types)
{
    size_t start = message_begin(out, BACKEND_PARAMETER_DESCRIPTION);
    message_put_16(out, (int32_t)types.count);
    EACH(type, types)
        message_put_32(out, type_traits[*type].oid);
    message_end(out, start);
}

/* WIRE-11 */
Error *handle_describe(Connection *connection, Arena *arena, Message *message)
{
    bool is_portal = false;
    const char *name = NULL;
    TRY(read_subject(message, arena, &is_portal, &name));

    Buffer *out = connection_output(connection);
    Description description;
    Formats formats = {0};
    if (is_portal) {
        TRY(session_describe_portal(connection->session, arena, name, &description, &formats));
    } else {
        TRY(session_describe_statement(connection->session, arena, name, &description));
        put_parameter_description(out, description.parameter_types);
    }
    if (!description.gives_rows) {
        message_put_empty(out, BACKEND_NO_DATA);
        return NULL;
    }
    TRY(formats_check_columns(arena, formats, description.columns.count));
    put_row_description(out, description.columns, formats);
    return NULL;
}

/* WIRE-12 */
Error *handle_execute(Connection *connection, Arena *arena, Message *message)
{
    const char *name = NULL;
    TRY(take_name(message, arena, &name));
    int32_t most_rows = message_take_32(message);
    TRY(message_finish(message, arena));

    Fetch fetch = {.portal = arena_copy_text(arena, name),
                   .most_rows = (uint64_t)MAX(most_rows, 0)};
    fetch.is_before_sync = client_input_awaits_sync(
        &connection->input, arena, runtime_now(connection->runtime) + SYNC_PATIENCE);
    TRY(error_copy(arena, connection->ending.reason));

    Description description;
    Formats formats = {0};
    TRY(session_describe_portal(connection->session, arena, fetch.portal, &description, &formats));
    ResultWriter writer = result_writer_create(connection, false, bytes_copy(arena, formats));
    bool is_suspended = false;
    TRY(session_fetch(connection->session, arena, fetch, &writer.recipient, &is_suspended));
    if (is_suspended)
        message_put_empty(connection_output(connection), BACKEND_PORTAL_SUSPENDED);
    return NULL;
}

Error *handle_close(Connection *connection, Arena *arena, Message *message)
{
    bool is_portal = false;
    const char *name = NULL;
    TRY(read_subject(message, arena, &is_portal, &name));
    if (is_portal)
        session_close_portal(connection->session, name);
    else
        session_close_statement(connection->session, name);
    message_put_empty(connection_output(connection), BACKEND_CLOSE_COMPLETE);
    return NULL;
}
