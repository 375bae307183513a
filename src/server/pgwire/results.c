#include "server/pgwire/results.h"

#include "runtime/sharing.h"
#include "server/system/inventory.h"
#include "sql/types/catalog_types.h"
#include "sql/types/value_binary.h"

enum {
    ROW_MAX_BYTES = 512 * 1024 * 1024
};

static ResultWriter *writer_of(Recipient *recipient)
{
    return (ResultWriter *)recipient;
}

static Buffer *output_of(Recipient *recipient)
{
    return connection_output(writer_of(recipient)->connection);
}

Error *formats_check_columns(Arena *arena, Formats formats, size_t column_count)
{
    if (formats.size <= 1 || formats.size == column_count)
        return NULL;
    return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                     "bind message has %zu result formats but query has %zu columns", formats.size,
                     column_count);
}

/* WIRE-15 */
void put_row_description(Buffer *out, ColumnInfoList columns, Formats formats)
{
    size_t start = message_begin(out, BACKEND_ROW_DESCRIPTION);
    message_put_16(out, (int32_t)columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        Type type = columns.items[i].type;
        if (type.id == TYPE_UNKNOWN)
            type = type_of(TYPE_TEXT);
        message_put_text(out, columns.items[i].name);
        ColumnOrigin origin = columns.items[i].origin;
        message_put_32(out, origin.number > 0 ? oid_of(origin.relation) : 0);
        message_put_16(out, origin.number);
        message_put_32(out, type_traits[type.id].oid);
        message_put_16(out, type_traits[type.id].size);
        message_put_32(out, type_modifier(type));
        message_put_16(out, is_binary_at(formats, i));
    }
    message_end(out, start);
}

static Error *start_rows(Recipient *recipient, Arena *arena, ColumnInfoList columns,
                         const Conventions *conventions)
{
    ResultWriter *writer = writer_of(recipient);
    TRY(formats_check_columns(arena, writer->formats, columns.count));
    writer->conventions = *conventions;
    if (writer->describes_rows)
        put_row_description(output_of(recipient), columns, writer->formats);
    return NULL;
}

static void put_value(const ResultWriter *writer, Buffer *out, size_t column, TypeId type,
                      const Value *value)
{
    if (value->is_null) {
        message_put_32(out, NULL_LENGTH);
        return;
    }
    size_t start = sized_field_begin(out);
    if (is_binary_at(writer->formats, column))
        value_send(out, type, value);
    else
        value_output(out, &writer->conventions, type, value);
    sized_field_end(out, start);
}

static Error *refuse_long_row(Arena *arena)
{
    return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                     "row is too long to send: the maximum is %d bytes", ROW_MAX_BYTES);
}

/* The buffer may double for the next value. */
static Error *check_row_size(Arena *arena, size_t size)
{
    if (size > ROW_MAX_BYTES)
        return refuse_long_row(arena);
    return size > OUTPUT_HELD_BYTES ? fiber_check_memory(arena, size) : NULL;
}

static Error *put_row(const ResultWriter *writer, Arena *arena, const Batch *rows, size_t row)
{
    Buffer *out = connection_output(writer->connection);
    size_t size_before = out->size;
    size_t start = message_begin(out, BACKEND_DATA_ROW);
    message_put_16(out, (int32_t)rows->column_count);
    for (size_t column = 0; column < rows->column_count; column++) {
        Value value = vector_get(&rows->columns[column], row);
        put_value(writer, out, column, rows->columns[column].type, &value);
        Error *error = check_row_size(arena, out->size - start);
        if (error) {
            out->size = size_before;
            return error;
        }
    }
    message_end(out, start);
    return NULL;
}

static Error *take_rows(Recipient *recipient, Arena *arena, const Batch *rows)
{
    const ResultWriter *writer = writer_of(recipient);
    for (size_t row = 0; row < rows->row_count; row++) {
        TRY(connection_relieve(writer->connection, arena));
        TRY(put_row(writer, arena, rows, row));
    }
    return NULL;
}

static Error *complete(Recipient *recipient, Arena *arena, const char *tag)
{
    ResultWriter *writer = writer_of(recipient);
    Buffer *out = output_of(recipient);
    /* The statement may have committed, so neither a cancellation nor the client can fail it. */
    (void)connection_relieve(writer->connection, arena);
    if (writer->is_copying_out)
        message_put_empty(out, BACKEND_COPY_DONE);
    writer->is_copying_out = false;
    size_t start = message_begin(out, tag ? BACKEND_COMMAND_COMPLETE : BACKEND_EMPTY_QUERY);
    if (tag)
        message_put_text(out, tag);
    message_end(out, start);
    return NULL;
}

static void notify(Recipient *recipient, const char *severity, const Error *notice)
{
    message_put_report(output_of(recipient), BACKEND_NOTICE, severity, notice);
}

static uint64_t mark(Recipient *recipient)
{
    return client_output_mark(&writer_of(recipient)->connection->output);
}

static bool retract(Recipient *recipient, uint64_t marked)
{
    ResultWriter *writer = writer_of(recipient);
    if (!client_output_retract(&writer->connection->output, marked))
        return false;
    writer->is_copying_out &= marked > writer->copy_start;
    return true;
}

static void put_copy_response(Buffer *out, BackendKind kind, size_t column_count, bool is_binary)
{
    size_t start = message_begin(out, kind);
    buffer_append_byte(out, is_binary);
    message_put_16(out, (int32_t)column_count);
    for (size_t i = 0; i < column_count; i++)
        message_put_16(out, is_binary);
    message_end(out, start);
}

static Error *start_copy_in(Recipient *recipient, Arena *arena, size_t column_count, bool is_binary)
{
    put_copy_response(output_of(recipient), BACKEND_COPY_IN, column_count, is_binary);
    return connection_flush(writer_of(recipient)->connection, arena);
}

static Error *accept_copy_failure(Arena *arena, Message *message)
{
    const char *cause = message_take_text(message);
    TRY(message_finish(message, arena));
    TRY(text_validate(arena, bytes_of_text(cause)));
    return error_new(arena, SQLSTATE_QUERY_CANCELED, "COPY from stdin failed: %s", cause);
}

/* WIRE-17: a client may have sent a Sync before it knew that the statement was a COPY. */
static Error *read_copy(Recipient *recipient, Arena *arena, Bytes *piece)
{
    Connection *connection = writer_of(recipient)->connection;
    for (;;) {
        Message message;
        TRY(connection_receive(connection, arena, PHASE_QUERIES, &message));
        TRY(fiber_check_interruption(connection->runtime, arena));
        *piece = message.kind == FRONTEND_COPY_DATA ? message.rest : (Bytes){0};
        if (piece->size > 0 || message.kind == FRONTEND_COPY_DONE)
            return NULL;
        if (message.kind == FRONTEND_COPY_FAIL)
            return accept_copy_failure(arena, &message);
        if (message.kind == FRONTEND_COPY_DATA || message.kind == FRONTEND_FLUSH ||
            message.kind == FRONTEND_SYNC)
            continue;
        Error *error =
            error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                      "unexpected message type 0x%02X during COPY from stdin", message.kind);
        connection_end(connection, error);
        return error;
    }
}

static Error *start_copy_out(Recipient *recipient, Arena *arena, size_t column_count,
                             bool is_binary)
{
    (void)arena;
    ResultWriter *writer = writer_of(recipient);
    writer->is_copying_out = true;
    writer->copy_start = mark(recipient);
    put_copy_response(output_of(recipient), BACKEND_COPY_OUT, column_count, is_binary);
    return NULL;
}

/* WIRE-18 */
static Error *write_copy(Recipient *recipient, Arena *arena, Bytes row)
{
    TRY(connection_relieve(writer_of(recipient)->connection, arena));
    TRY(check_row_size(arena, row.size));
    Buffer *out = output_of(recipient);
    size_t start = message_begin(out, BACKEND_COPY_DATA);
    buffer_append(out, row);
    message_end(out, start);
    return NULL;
}

ResultWriter result_writer_create(Connection *connection, bool describes_rows, Formats formats)
{
    static const RecipientOperations operations = {
        .start_rows = start_rows,
        .take_rows = take_rows,
        .complete = complete,
        .notify = notify,
        .mark = mark,
        .retract = retract,
        .start_copy_in = start_copy_in,
        .read_copy = read_copy,
        .start_copy_out = start_copy_out,
        .write_copy = write_copy,
    };
    return (ResultWriter){{&operations}, connection, describes_rows, .formats = formats};
}
