#include "harness/conform/remote_answer.h"

#include <stdlib.h>
#include <string.h>

#include "harness/conform/interrupt.h"
#include "harness/script/clock.h"
#include "harness/script/words.h"
#include "sql/types/catalog_types.h"

/* ENGINE-7: input is lenient, so only writing the value back shows that the text was right. */
static const char *read_value(Buffer *scratch, TypeId type, const char *text, Value *value)
{
    Arena *arena = scratch->arena;
    if (value_parse(arena, type_of(type), bytes_of_text(text), value))
        return arena_format(arena, "\"%s\" is no value of type %s", text,
                            type_traits[type].catalog_name);
    scratch->size = 0;
    value_format(scratch, type, value);
    if (bytes_are_text(buffer_bytes(scratch), text))
        return NULL;
    return arena_format(arena, "the %s \"%s\" should be written \"%s\"",
                        type_traits[type].catalog_name, text, buffer_text(scratch));
}

static const char *read_rows(Arena *arena, const Venue *venue, const PGresult *result,
                             StatementResult *out)
{
    TypeIdList types = {0};
    for (int column = 0; column < PQnfields(result); column++) {
        APPEND(arena, &types, type_with_oid(PQftype(result, column)));
        if (LAST(types) == TYPE_UNKNOWN)
            return arena_format(arena, "column %d has the unknown type %u", column + 1,
                                PQftype(result, column));
    }
    Batch *rows = batch_create(arena, types, (size_t)PQntuples(result));
    Buffer scratch = {.arena = arena};
    for (int row = 0; row < PQntuples(result); row++) {
        for (int column = 0; column < (int)types.count; column++) {
            const char *text = venue_reveal(venue, arena, PQgetvalue(result, row, column));
            Value value = NULL_VALUE;
            const char *flaw = PQgetisnull(result, row, column)
                                   ? NULL
                                   : read_value(&scratch, types.items[column], text, &value);
            if (flaw)
                return flaw;
            vector_set(&rows->columns[column], (size_t)row, value);
        }
    }
    out->rows = rows;
    return NULL;
}

RemoteAnswer remote_answer_read(Arena *arena, const Venue *venue, const RemoteSession *session)
{
    RemoteEnding ending = remote_session_ending(session);
    RemoteAnswer answer = {error_copy(arena, ending.error), .result.command = "",
                           .status = ending.status == PQTRANS_INTRANS   ? TRANSACTION_OPEN
                                     : ending.status == PQTRANS_INERROR ? TRANSACTION_FAILED
                                                                        : TRANSACTION_IDLE};
    if (answer.error) {
        answer.error->message = venue_reveal(venue, arena, answer.error->message);
        answer.incident = remote_session_is_lost(session) ? CONNECTION_LOST : NULL;
        return answer;
    }
    if (!ending.result)
        return answer;
    const char *tag = PQcmdStatus(ending.result);
    answer.result.command = arena_format(arena, "%.*s", (int)strspn(tag, CAPITALS), tag);
    if (strcmp(answer.result.command, "SELECT") != 0)
        answer.result.rows_written = strtoull(PQcmdTuples(ending.result), NULL, 10);
    if (PQresultStatus(ending.result) == PGRES_TUPLES_OK)
        answer.flaw = read_rows(arena, venue, ending.result, &answer.result);
    return answer;
}

bool remote_answer_comes_within(RemoteSession *session, uint64_t milliseconds)
{
    uint64_t deadline_ms = clock_real_milliseconds() + milliseconds;
    while (remote_session_is_busy(session) && clock_real_milliseconds() <= deadline_ms &&
           !interrupt_is_pending())
        remote_session_poll(session);
    return !remote_session_is_busy(session);
}

RemoteAnswer remote_answer_await(Arena *arena, const Venue *venue, RemoteSession *session)
{
    if (remote_answer_comes_within(session, venue->target->timeout_seconds * UINT64_C(1000)))
        return remote_answer_read(arena, venue, session);
    remote_session_close(session);
    return (RemoteAnswer){target_silence_error(arena, venue->target), .incident = TARGET_HUNG};
}

RemoteAnswer remote_answer_ask(Arena *arena, const Venue *venue, RemoteSession *session,
                               const char *sql)
{
    remote_session_start(session, sql);
    return remote_answer_await(arena, venue, session);
}
