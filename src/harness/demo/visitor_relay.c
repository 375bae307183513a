/* A visitor's messages on their way into the simulation, less their passwords. */
#include "harness/demo/concealment.h"
#include "harness/demo/visitor.h"

/* Of a Query or a Parse. Its text need not end as it should, and what follows it is kept. */
static void conceal_sql(Visitor *visitor, Message message, Buffer *out)
{
    const char *name = message.kind == FRONTEND_PARSE ? message_take_text(&message) : NULL;
    Bytes sql = message.rest;
    sql.size = sql.size > 0 ? strnlen((const char *)sql.data, sql.size) : 0;
    Concealed concealed = conceal_passwords(visitor->reception->vault, out->arena, sql);
    if (name && concealed.has_secret_parameter)
        visitor->secret_statement = arena_copy_text(visitor->arena, name);
    else if (name && visitor->secret_statement && strcmp(name, visitor->secret_statement) == 0)
        visitor->secret_statement = NULL;

    if (name && !message.is_overrun)
        message_put_text(out, name);
    buffer_append(out, concealed.sql);
    message_take_bytes(&message, sql.size);
    buffer_append(out, message.rest);
}

/* A driver sends the values before it hears that its Parse has failed. */
static void conceal_values(const Visitor *visitor, Message message, Buffer *out)
{
    Bytes whole = message.rest;
    const char *portal = message_take_text(&message);
    const char *statement = message_take_text(&message);
    if (strcmp(statement, visitor->secret_statement) != 0) {
        buffer_append(out, whole);
        return;
    }
    message_put_text(out, portal);
    message_put_text(out, statement);
    for (int empty_lists = 0; empty_lists < 3; empty_lists++)
        message_put_16(out, 0);
}

/* DEMO-16 */
void visitor_relay(Visitor *visitor, Bytes bytes, Buffer *lines)
{
    Message message = client_message_of(PHASE_QUERIES, bytes);
    bool has_sql = message.kind == FRONTEND_QUERY || message.kind == FRONTEND_PARSE;
    if (has_sql || (message.kind == FRONTEND_BIND && visitor->secret_statement)) {
        Buffer concealed = {.arena = lines->arena};
        size_t start = message_begin(&concealed, message.kind);
        if (has_sql)
            conceal_sql(visitor, message, &concealed);
        else
            conceal_values(visitor, message, &concealed);
        message_end(&concealed, start);
        bytes = buffer_bytes(&concealed);
    }
    traffic_write_step(lines, (TrafficStep){TRAFFIC_SEND, visitor->number, .bytes = bytes});
}
