#include "harness/script/dialogue.h"

#include "harness/script/arguments.h"
#include "harness/script/driver.h"
#include "harness/script/words.h"
#include "harness/wire/transcript.h"

typedef enum Cueing {
    CUEING_SAME,
    CUEING_ASIDE,
    CUEING_WAIT,
    CUEING_ECHO,
    CUEING_SLEEP,
    CUEING_NONE, /* the line is one that `wire` has too */
} Cueing;

static const char *const cueing_names[CUEING_NONE] = {"Same", "Aside", "Wait", "Echo", "Sleep"};

typedef struct DialogueLine {
    Cueing cueing;
    Nanoseconds duration;
    WireStep step;
} DialogueLine;

typedef struct Dialogue {
    BytesList errors; /* the starts of SQLSTATEs that it may meet, and perhaps "any" */
    LIST(DialogueLine) lines;
} Dialogue;

typedef struct Talk {
    Driver *driver;
    Arena *arena;
    NodeId gateway;
    Nanoseconds began;
    uint64_t downfalls; /* of the gateway, by then */
    WireClient *client;
    Transcript transcript;
    size_t part;
    bool may_be_cancelled;
    bool may_be_cut_off; /* by the client's own doing */
} Talk;

/* DIALOGUE-1 */
Error *dialogue_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "gateway errors", &arguments));
    TRY(arguments_expect_words(&arguments, 0, "dialogue [gateway=N] [errors=(SQLSTATE, ...)]"));
    Dialogue *dialogue = record->details = NEW(arena, Dialogue);
    dialogue->errors = argument_values(&arguments, "errors");
    return argument_node(&arguments, "gateway", &record->gateway);
}

Error *dialogue_read_lines(Arena *arena, Script *script, Record *record)
{
    if (record->source.divider.size > 0)
        return MALFORMED(arena, "a dialogue has no results; to compare replies, use \"wire\"");
    Dialogue *dialogue = record->details;
    for (Bytes text = bytes_of_text(record->sql); text.size > 0;) {
        Bytes whole = without_leading_blanks(take_line(&text));
        Bytes rest = whole;
        Bytes name = take_word(&rest);
        DialogueLine line = {.cueing = (Cueing)word_position(name, NAMES_OF(cueing_names))};
        if (line.cueing == CUEING_NONE)
            TRY(wire_step_read(arena, script, whole, &line.step));
        else if (line.cueing == CUEING_SLEEP)
            TRY(word_read_duration(&(Arguments){arena, .script = script}, rest, &line.duration));
        else if (rest.size > 0)
            return MALFORMED(arena, "%.*s stands alone on its line", BYTES_ARGUMENTS(name));
        bool is_late_start = bytes_are_text(name, "Startup") && dialogue->lines.count > 0;
        if (is_late_start || bytes_are_text(name, "Bytes") || bytes_are_text(name, "SSLRequest") ||
            bytes_are_text(name, "GSSENCRequest") || bytes_are_text(name, "CancelRequest"))
            return MALFORMED(arena, "a dialogue cannot judge this %.*s; use \"wire\"",
                             BYTES_ARGUMENTS(name));
        APPEND(arena, &dialogue->lines, line);
    }
    return NULL;
}

static void note_request(Talk *talk, Bytes bytes)
{
    Message message = {bytes.data[0], .rest = bytes_after(bytes, HEADER_BYTES)};
    APPEND(talk->arena, &talk->transcript.requests, {message, talk->part});
    talk->may_be_cancelled |= message.kind == FRONTEND_COPY_FAIL;
    talk->may_be_cut_off |= message.kind == FRONTEND_TERMINATE;
}

static void send_message(Talk *talk, FrontendKind kind, Bytes body)
{
    Buffer message = {.arena = talk->arena};
    size_t start = message_begin(&message, kind);
    buffer_append(&message, body);
    message_end(&message, start);
    note_request(talk, buffer_bytes(&message));
    wire_client_send(talk->client, buffer_bytes(&message));
}

static Error *await_replies(Talk *talk)
{
    simulated_socket_set_reading(talk->client->socket, true);
    TRY(wire_client_await(talk->client, talk->arena, NO_DEADLINE));
    for (Message reply; wire_client_take(talk->client, &reply);) {
        reply.rest = bytes_copy(talk->arena, reply.rest);
        APPEND(talk->arena, &talk->transcript.replies, reply);
    }
    talk->transcript.has_ended = simulated_socket_has_ended(talk->client->socket);
    return NULL;
}

/* Sends back what the last COPY TO gave, in pieces that take no notice of its rows. */
static Error *echo(Talk *talk, const Record *record)
{
    TRY(await_replies(talk));
    Buffer data = {.arena = talk->arena};
    EACH(reply, talk->transcript.replies) {
        if (reply->kind == BACKEND_COPY_OUT)
            data.size = 0;
        if (reply->kind == BACKEND_COPY_DATA)
            buffer_append(&data, reply->rest);
    }
    size_t most = 1 + data.size / 16 +
                  simulator_choose(talk->driver->simulator, "echo", record->label, data.size + 1);
    for (Bytes rest = buffer_bytes(&data); rest.size > 0;) {
        Bytes piece = {rest.data, MIN(rest.size, most)};
        send_message(talk, FRONTEND_COPY_DATA, piece);
        rest = bytes_after(rest, piece.size);
    }
    return NULL;
}

static Error *play(Talk *talk, const Record *record, const DialogueLine *line)
{
    WireAction action = line->step.action;
    switch (line->cueing) {
    case CUEING_SAME:
    case CUEING_ASIDE:
        talk->part = line->cueing == CUEING_SAME ? ++talk->transcript.part_count : 0;
        return NULL;
    case CUEING_WAIT:
        return await_replies(talk);
    case CUEING_ECHO:
        return echo(talk, record);
    case CUEING_SLEEP:
        return simulator_run_for(talk->driver->simulator, talk->arena, line->duration);
    case CUEING_NONE:
        break;
    }
    if (action == WIRE_SEND)
        note_request(talk, line->step.bytes);
    talk->may_be_cancelled |= action == WIRE_CANCEL;
    talk->may_be_cut_off |=
        action == WIRE_HANG_UP || action == WIRE_RESET || action == WIRE_STOP_READING;
    return wire_step_take(talk->driver, talk->arena, record, talk->client, talk->gateway,
                          line->step);
}

static Error *play_all(Talk *talk, const Record *record)
{
    const Dialogue *dialogue = record->details;
    const DialogueLine *line = dialogue->lines.items;
    const DialogueLine *end = line + dialogue->lines.count;
    if (line < end && line->step.bytes.size > 0 && line->step.bytes.data[0] == FRONTEND_START_UP) {
        TRY(play(talk, record, line++));
    } else {
        wire_client_introduce(talk->client, NULL, NULL);
        APPEND(talk->arena, &talk->transcript.requests, {.message.kind = FRONTEND_START_UP});
    }
    TRY(await_replies(talk));
    for (; line < end; line++)
        TRY(play(talk, record, line));
    talk->part = 0;
    send_message(talk, FRONTEND_FLUSH, (Bytes){0});
    return await_replies(talk);
}

/* A client of the protocol cannot tell which of its messages has tried to commit. */
static Circumstances circumstances_of(const Talk *talk)
{
    Cluster *cluster = talk->driver->cluster;
    Circumstances circumstances = cluster_circumstances_since(cluster, talk->began);
    circumstances.has_lost_gateway =
        !talk->client->service || !cluster_node(cluster, talk->gateway) ||
        cluster_downfall_count(cluster, talk->gateway) != talk->downfalls;
    circumstances.had_rival =
        cluster_journal(cluster)->active_clients > 0 || talk->driver->has_commit_in_doubt;
    circumstances.has_tried_commit = true;
    return circumstances;
}

/* DIALOGUE-3. `is_excused` holds for errors that are the doing of the messages themselves. */
static bool is_accounted_for(const Dialogue *dialogue, const Error *error,
                             Circumstances circumstances, bool is_excused)
{
    if (error_is_internal(error))
        return false;
    EACH(start, dialogue->errors) {
        if (bytes_start_with(bytes_of_text(error->sqlstate), *start))
            return true;
        is_excused |= bytes_are_text(*start, "any");
    }
    if (error_is_circumstantial(error) && !error_is(error, SQLSTATE_PROTOCOL_VIOLATION))
        return !error_is_unaccounted(error, circumstances);
    return is_excused;
}

static const Anomaly *judge_errors(const Talk *talk, const Dialogue *dialogue)
{
    Circumstances circumstances = circumstances_of(talk);
    bool has_started = false;
    bool has_failed = false;
    bool is_fatal = false;
    EACH(reply, talk->transcript.replies) {
        has_started |= reply->kind == BACKEND_READY_FOR_QUERY;
        if (reply->kind != BACKEND_ERROR)
            continue;
        Error *error = NEW(talk->arena, Error);
        *error = reply_error(*reply, &is_fatal);
        circumstances.was_cancelled =
            has_started ? talk->may_be_cancelled : circumstances.met_fault; /* WIRE-24 */
        if (!is_accounted_for(dialogue, error, circumstances, has_failed)) {
            Anomaly *anomaly = anomaly_new(talk->arena, "unexpected error", "error %s: %s",
                                           error->sqlstate, error->message);
            anomaly->error = error;
            return anomaly;
        }
        has_failed = true;
    }
    if (!talk->transcript.has_ended || is_fatal || talk->may_be_cut_off ||
        circumstances.has_lost_gateway)
        return NULL;
    Anomaly *anomaly = anomaly_new(talk->arena, "the connection was lost",
                                   "Its gateway stayed up, and gave no reason.");
    anomaly->symptom = "connection-lost";
    return anomaly;
}

Error *dialogue_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    TRY(driver_scatter(driver, arena, record));
    Cluster *cluster = driver->cluster;
    NodeId wanted = record->gateway ? record->gateway : driver_choose_gateway(driver, record);
    NodeId gateway = cluster_gateway_from(cluster, wanted, 0);
    Talk talk = {driver, arena, gateway, simulator_now(driver->simulator),
                 .downfalls = cluster_downfall_count(cluster, gateway)};
    talk.client = wire_client_open(arena, driver->simulator, cluster_node(cluster, gateway),
                                   (SocketOptions){gateway, record->label, .is_trusted = true});
    Error *error = play_all(&talk, record);
    simulated_socket_close(talk.client->socket);
    scatterer_note_schema_change(driver->scatterer);
    TRY(error);

    outcome->anomaly = judge_errors(&talk, record->details);
    if (!outcome->anomaly)
        outcome->anomaly = transcript_judge(arena, &talk.transcript, &outcome->compared_results);
    driver->has_commit_in_doubt |= talk.transcript.has_ended;
    return NULL;
}
