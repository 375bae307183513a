#include "harness/wire/transcript.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"
#include "harness/wire/notation.h"

enum {
    REPLIES_SHOWN = 12,
    NO_REPLY = 0,
};

typedef struct Part {
    BytesList rows;
    uint64_t result_count;
    bool is_spoiled; /* some request of it has failed, or was not carried out */
} Part;

typedef struct Reading {
    Arena *arena;
    const Transcript *transcript;
    size_t next_request;
    size_t next_reply;
    Part *parts;
    Part *part; /* of the request that is being answered */
    uint8_t status;
    bool has_failed; /* since the last ReadyForQuery */
    bool is_over;    /* no more can be told */
    const Anomaly *anomaly;
} Reading;

Error reply_error(Message reply, bool *is_fatal)
{
    Error error = {.message = ""};
    *is_fatal = false;
    for (uint8_t field; (field = message_take_byte(&reply));) {
        const char *text = message_take_text(&reply);
        if (field == 'C')
            snprintf(error.sqlstate, sizeof error.sqlstate, "%s", text);
        if (field == 'M')
            error.message = text;
        *is_fatal |= field == 'S' && strcmp(text, "FATAL") == 0;
    }
    return error;
}

static void object(Reading *reading, const char *objection)
{
    if (reading->is_over)
        return;
    const Transcript *transcript = reading->transcript;
    Buffer shown = {.arena = reading->arena};
    size_t end = MIN(reading->next_reply + 1, transcript->replies.count);
    for (size_t i = end - MIN(end, REPLIES_SHOWN); i < end; i++) {
        buffer_append_text(&shown, "\n  ");
        notation_write_reply(&shown, transcript->replies.items[i]);
    }
    Anomaly *anomaly = anomaly_new(reading->arena, "protocol violation",
                                   "In answer to message %zu, %s. The replies around it:%s",
                                   reading->next_request - 1, objection, buffer_text(&shown));
    anomaly->symptom = "protocol-violation";
    reading->anomaly = anomaly;
    reading->is_over = true;
}

/* The kind of the next reply, past those that may come at any time. */
static uint8_t peek(Reading *reading)
{
    for (; reading->next_reply < reading->transcript->replies.count; reading->next_reply++) {
        uint8_t kind = reading->transcript->replies.items[reading->next_reply].kind;
        if (kind != BACKEND_NOTICE && kind != BACKEND_PARAMETER_STATUS)
            return kind;
    }
    return NO_REPLY;
}

/* `reply` may be NULL. */
static bool take(Reading *reading, BackendKind kind, Message *reply)
{
    if (reading->is_over || peek(reading) != kind)
        return false;
    if (reply)
        *reply = reading->transcript->replies.items[reading->next_reply];
    reading->next_reply++;
    return true;
}

static void miss_reply(Reading *reading)
{
    if (peek(reading) != NO_REPLY)
        object(reading, "a reply is out of place");
    else if (!reading->transcript->has_ended)
        object(reading, "a reply is missing");
    reading->is_over = true;
}

static bool take_error(Reading *reading)
{
    Message reply;
    if (!take(reading, BACKEND_ERROR, &reply))
        return false;
    bool is_fatal = false;
    reply_error(reply, &is_fatal);
    if (is_fatal && (peek(reading) != NO_REPLY || !reading->transcript->has_ended))
        object(reading, "the connection outlives a fatal error");
    reading->is_over |= is_fatal;
    reading->has_failed = reading->part->is_spoiled = true;
    return true;
}

/* An error may stand in the place of any reply. Returns whether that reply came. */
static bool expect(Reading *reading, BackendKind kind, Message *reply)
{
    if (take(reading, kind, reply))
        return true;
    if (!take_error(reading))
        miss_reply(reading);
    return false;
}

static void expect_readiness(Reading *reading)
{
    Message reply;
    if (!take(reading, BACKEND_READY_FOR_QUERY, &reply)) {
        /* Only the end of the connection may follow an error. */
        if (!take_error(reading) || !reading->is_over)
            miss_reply(reading);
        return;
    }
    uint8_t status = message_take_byte(&reply);
    bool may_be_failed = reading->has_failed || reading->status == 'E';
    if (!(status == 'I' || (status == 'T' && !reading->has_failed) ||
          (status == 'E' && may_be_failed)))
        object(reading, "the status of the transaction is wrong");
    reading->status = status;
    reading->has_failed = false;
}

/* The number that ends a tag, or -1. */
static int64_t count_in_tag(Message completion)
{
    const char *last = strrchr(message_take_text(&completion), ' ');
    return last && last[1] >= '0' && last[1] <= '9' ? strtoll(last, NULL, 10) : -1;
}

/* `width` is that of the RowDescription, or -1 if there was none. */
static int64_t take_rows(Reading *reading, int width)
{
    int64_t count = 0;
    for (Message row; take(reading, BACKEND_DATA_ROW, &row); count++) {
        APPEND(reading->arena, &reading->part->rows, row.rest);
        int values = message_take_16(&row);
        for (int i = 0; i < values; i++)
            message_take_value(&row);
        if (message_finish(&row, reading->arena) || (width >= 0 && values != width))
            object(reading, "a row does not have the columns that it should");
        width = values;
    }
    return count;
}

/* A header, or the trailer of the binary format, is one piece more than the rows. */
static void read_copy_out(Reading *reading)
{
    int64_t pieces = 0;
    while (take(reading, BACKEND_COPY_DATA, NULL))
        pieces++;
    Message completion;
    if (!expect(reading, BACKEND_COPY_DONE, NULL) ||
        !expect(reading, BACKEND_COMMAND_COMPLETE, &completion))
        return;
    if (pieces != count_in_tag(completion) && pieces != count_in_tag(completion) + 1)
        object(reading, "the tag does not count the rows");
}

/* WIRE-17 */
static void read_copy_in(Reading *reading)
{
    const Transcript *transcript = reading->transcript;
    size_t end = reading->next_request;
    bool has_sync = false;
    uint8_t closer = 0;
    for (; end < transcript->requests.count && !closer; end++) {
        uint8_t kind = transcript->requests.items[end].message.kind;
        has_sync |= kind == FRONTEND_SYNC;
        if (kind != FRONTEND_SYNC && kind != FRONTEND_FLUSH && kind != FRONTEND_COPY_DATA)
            closer = kind;
    }
    if (take_error(reading)) {
        reading->is_over |= has_sync; /* which the COPY may or may not have lived to swallow */
    } else if (closer == FRONTEND_COPY_DONE) {
        reading->next_request = end;
        expect(reading, BACKEND_COMMAND_COMPLETE, NULL);
    } else if (closer || peek(reading) != NO_REPLY) {
        miss_reply(reading);
    } else {
        reading->is_over = true; /* it rightly waits for more */
    }
}

/* What one statement gives, in answer to a Query or to an Execute with that limit. */
static void read_result(Reading *reading, bool is_simple, int64_t limit)
{
    Message reply;
    reading->part->result_count++;
    if (take(reading, BACKEND_EMPTY_QUERY, NULL))
        return;
    if (take(reading, BACKEND_COPY_OUT, NULL)) {
        read_copy_out(reading);
        return;
    }
    if (take(reading, BACKEND_COPY_IN, NULL)) {
        read_copy_in(reading);
        return;
    }
    bool is_described = is_simple && take(reading, BACKEND_ROW_DESCRIPTION, &reply);
    int width = is_described ? message_take_16(&reply) : -1;
    int64_t rows = is_described || !is_simple ? take_rows(reading, width) : 0;
    if (limit > 0 && rows > limit)
        object(reading, "there are more rows than were asked for");
    if (limit > 0 && rows == limit && take(reading, BACKEND_PORTAL_SUSPENDED, NULL))
        return;
    if (expect(reading, BACKEND_COMMAND_COMPLETE, &reply) && (is_described || rows > 0) &&
        count_in_tag(reply) >= 0 && count_in_tag(reply) != rows)
        object(reading, "the tag does not count the rows");
}

static void read_query(Reading *reading)
{
    do
        read_result(reading, true, 0);
    while (!reading->is_over && !reading->has_failed && peek(reading) != BACKEND_READY_FOR_QUERY);
    expect_readiness(reading);
}

static void read_description(Reading *reading, Message request)
{
    if (message_take_byte(&request) == SUBJECT_STATEMENT &&
        !expect(reading, BACKEND_PARAMETER_DESCRIPTION, NULL))
        return;
    if (!take(reading, BACKEND_NO_DATA, NULL))
        expect(reading, BACKEND_ROW_DESCRIPTION, NULL);
}

static void read_greeting(Reading *reading)
{
    take(reading, BACKEND_NEGOTIATE_VERSION, NULL);
    if (expect(reading, BACKEND_AUTHENTICATION, NULL) && expect(reading, BACKEND_KEY_DATA, NULL))
        expect_readiness(reading);
    else
        object(reading, "a refusal is not fatal");
}

static void read_answer(Reading *reading, Message request)
{
    switch (request.kind) {
    case FRONTEND_QUERY:
        read_query(reading);
        break;
    case FRONTEND_PARSE:
        expect(reading, BACKEND_PARSE_COMPLETE, NULL);
        break;
    case FRONTEND_BIND:
        expect(reading, BACKEND_BIND_COMPLETE, NULL);
        break;
    case FRONTEND_CLOSE:
        expect(reading, BACKEND_CLOSE_COMPLETE, NULL);
        break;
    case FRONTEND_DESCRIBE:
        read_description(reading, request);
        break;
    case FRONTEND_EXECUTE:
        message_take_text(&request);
        read_result(reading, false, message_take_32(&request));
        break;
    case FRONTEND_FUNCTION_CALL:
    case FRONTEND_SYNC:
        if (!reading->has_failed)
            take_error(reading);
        expect_readiness(reading);
        break;
    default:
        break;
    }
}

/* DIALOGUE-2 */
static void read_all(Reading *reading)
{
    const Transcript *transcript = reading->transcript;
    reading->part = reading->parts;
    reading->next_request = 1;
    read_greeting(reading);
    while (reading->next_request < transcript->requests.count) {
        const SentMessage *request = &transcript->requests.items[reading->next_request++];
        reading->part = &reading->parts[request->part];
        bool is_skipped = reading->has_failed && request->message.kind != FRONTEND_SYNC;
        if (!is_skipped && !reading->is_over)
            read_answer(reading, request->message);
        reading->part->is_spoiled |= is_skipped || reading->is_over;
    }
    if (peek(reading) != NO_REPLY && !(take_error(reading) && reading->is_over))
        object(reading, "nothing asked for a reply");
}

/* A row that `part` has more often than `other` does, or NULL. */
static const Bytes *find_surplus(Arena *arena, const Part *part, const Part *other)
{
    Map counts = {.arena = arena};
    EACH(row, other->rows) {
        MapEntry *entry = map_entry(&counts, *row);
        entry->value = entry->value ? entry->value : NEW(arena, size_t);
        ++*(size_t *)entry->value;
    }
    EACH(row, part->rows) {
        size_t *count = map_get(&counts, *row);
        if (!count || (*count)-- == 0)
            return row;
    }
    return NULL;
}

static const Anomaly *compare(const Reading *reading, size_t number, size_t other_number)
{
    const Part *part = &reading->parts[number];
    const Part *other = &reading->parts[other_number];
    const Bytes *row = find_surplus(reading->arena, part, other);
    if (!row)
        return NULL;
    Buffer shown = {.arena = reading->arena};
    notation_write_reply(&shown, (Message){BACKEND_DATA_ROW, .rest = *row});
    Anomaly *anomaly = anomaly_new(
        reading->arena, "the parts differ",
        "Part %zu, of %zu rows, has this one more often than part %zu, of %zu rows:\n  %s", number,
        part->rows.count, other_number, other->rows.count, buffer_text(&shown));
    anomaly->symptom = "wrong-result";
    return anomaly;
}

const Anomaly *transcript_judge(Arena *arena, const Transcript *transcript, uint64_t *compared)
{
    Reading reading = {arena, transcript,
                       .parts = NEW_ARRAY(arena, Part, transcript->part_count + 1)};
    read_all(&reading);
    RULE_OUT(reading.anomaly);

    /* DIALOGUE-4 */
    *compared = 0;
    for (size_t number = 1, first = 0; number <= transcript->part_count; number++) {
        if (reading.parts[number].is_spoiled)
            continue;
        if (first == 0) {
            first = number;
            continue;
        }
        RULE_OUT(compare(&reading, first, number));
        RULE_OUT(compare(&reading, number, first));
        *compared += reading.parts[number].result_count;
    }
    return NULL;
}
