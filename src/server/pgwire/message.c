#include "server/pgwire/message.h"

#include <string.h>

#include "server/pgwire/hint.h"
#include "server/session/portal.h"

Bytes message_take_bytes(Message *message, size_t size)
{
    if (size > message->rest.size) {
        message->is_overrun = true;
        message->rest.size = 0;
        size = 0;
    }
    Bytes taken = {message->rest.data, size};
    message->rest = (Bytes){message->rest.data + size, message->rest.size - size};
    return taken;
}

static uint64_t take_number(Message *message, size_t size)
{
    Bytes bytes = message_take_bytes(message, size);
    return big_endian_read(bytes.data, bytes.size);
}

uint8_t message_take_byte(Message *message)
{
    return (uint8_t)take_number(message, 1);
}

uint16_t message_take_16(Message *message)
{
    return (uint16_t)take_number(message, 2);
}

int32_t message_take_32(Message *message)
{
    return (int32_t)take_number(message, 4);
}

const char *message_take_text(Message *message)
{
    size_t length = strnlen((const char *)message->rest.data, message->rest.size);
    Bytes text = message_take_bytes(message, length + 1);
    return text.size > 0 ? (const char *)text.data : "";
}

Bytes message_take_value(Message *message)
{
    int32_t length = message_take_32(message);
    return length == NULL_LENGTH ? (Bytes){0} : message_take_bytes(message, (uint32_t)length);
}

Error *message_finish(const Message *message, Arena *arena)
{
    if (message->is_overrun)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "insufficient data left in message");
    if (message->rest.size > 0)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "invalid message format");
    return NULL;
}

size_t message_begin(Buffer *out, uint8_t kind)
{
    if (kind != FRONTEND_START_UP)
        buffer_append_byte(out, kind);
    buffer_extend(out, LENGTH_BYTES);
    return out->size - LENGTH_BYTES;
}

void message_end(Buffer *out, size_t start)
{
    size_t length = out->size - start;
    for (size_t i = LENGTH_BYTES; i-- > 0; length >>= 8)
        out->data[start + i] = (uint8_t)length;
}

void message_put_empty(Buffer *out, uint8_t kind)
{
    message_end(out, message_begin(out, kind));
}

void message_put_16(Buffer *out, int32_t number)
{
    buffer_append_big_endian(out, (uint64_t)number, 2);
}

void message_put_32(Buffer *out, int64_t number)
{
    buffer_append_big_endian(out, (uint64_t)number, 4);
}

void message_put_text(Buffer *out, const char *text)
{
    buffer_append(out, (Bytes){(const uint8_t *)text, strlen(text) + 1});
}

void message_put_value(Buffer *out, Bytes value)
{
    message_put_32(out, value.data ? (int64_t)value.size : NULL_LENGTH);
    buffer_append(out, value);
}

static void put_field(Buffer *out, char code, const char *text)
{
    buffer_append_byte(out, (uint8_t)code);
    message_put_text(out, text);
}

/* VIOLATION-1 */
static void put_violation(Buffer *out, const Violation *violation)
{
    const struct {
        uint8_t code;
        const char *text;
    } fields[] = {{'D', violation->may_show_values ? violation->values : NULL},
                  {'s', violation->schema},
                  {'t', violation->table},
                  {'c', violation->column},
                  {'n', violation->constraint}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (fields[i].text)
            put_field(out, fields[i].code, fields[i].text);
    }
}

void message_put_report(Buffer *out, BackendKind kind, const char *severity, const Error *error)
{
    size_t start = message_begin(out, kind);
    put_field(out, 'S', severity);
    put_field(out, 'V', severity);
    put_field(out, 'C', error->sqlstate);
    put_field(out, 'M', error->message);
    if (error->violation)
        put_violation(out, error->violation);
    const char *hint = hint_for(error);
    if (hint)
        put_field(out, 'H', hint);
    if (error->context)
        put_field(out, 'W', error->context);
    if (error->position > 0)
        put_field(out, 'P', arena_format(out->arena, "%u", error->position));
    /* DRIVER-6 */
    if (strcmp(error->message, CHANGED_RESULT_MESSAGE) == 0)
        put_field(out, 'R', "RevalidateCachedQuery");
    buffer_append_byte(out, 0);
    message_end(out, start);
}
