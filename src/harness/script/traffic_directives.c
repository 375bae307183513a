#include "harness/script/traffic_directives.h"

#include <inttypes.h>

#include "harness/script/arguments.h"
#include "harness/script/words.h"
#include "harness/wire/notation.h"
#include "sql/types/scan.h"

enum {
    FRACTION_DIGITS = 6,
    LATEST_SECONDS = INT32_MAX,
};

static const char *const action_names[TRAFFIC_SEND] = {"Identify",     "Connect",  "Cancel",
                                                       "HangUp",       "Reset",    "StopReading",
                                                       "StartReading", "ReadByte", "Heal"};

static bool names_gateway(TrafficAction action)
{
    return action == TRAFFIC_IDENTIFY || action == TRAFFIC_CONNECT;
}

static bool word_to_time(Bytes word, Nanoseconds *time)
{
    uint64_t seconds = 0;
    if (!word_to_number(scan_digits(&word), &seconds) || seconds > LATEST_SECONDS)
        return false;
    Bytes fraction = scan_byte(&word, '.') ? scan_digits(&word) : (Bytes){0};
    *time = (Nanoseconds)seconds * SECONDS;
    Nanoseconds unit = SECONDS;
    for (size_t i = 0; i < fraction.size; i++)
        *time += (fraction.data[i] - '0') * (unit /= 10);
    return fraction.size <= FRACTION_DIGITS && bytes_are_text(word, "s");
}

/* DEMO-20 */
Error *traffic_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    const char *time = "0s";
    TrafficPlan *plan = record->details = NEW(arena, TrafficPlan);
    TRY(arguments_read(arena, script, rest, "time", &arguments));
    TRY(arguments_expect_words(&arguments, 0,
                               arena_format(arena, "%s [time=T]", record->type->name)));
    TRY(argument_text(&arguments, "time", &time));
    if (!word_to_time(bytes_of_text(time), &plan->time))
        return MALFORMED(arena, "time= takes seconds, such as 1.250000s, not \"%s\"", time);
    return NULL;
}

static Error *read_gateway(Arena *arena, Bytes *line, NodeId *gateway)
{
    Bytes word = take_word(line);
    uint64_t number = 0;
    if (!scan_byte(&word, 'n') || !word_to_number(word, &number) || number < 1 ||
        number > MOST_NODES)
        return MALFORMED(arena, "Identify and Connect need a node, such as n1");
    *gateway = (NodeId)number;
    return NULL;
}

static Error *read_action(Arena *arena, Bytes line, TrafficStep *step)
{
    Bytes rest = line;
    step->action = (TrafficAction)word_position(take_word(&rest), NAMES_OF(action_names));
    if (step->action == TRAFFIC_SEND || step->action == TRAFFIC_HEAL) {
        Buffer message = {.arena = arena};
        TRY(notation_read_request(arena, line, &message));
        step->bytes = buffer_bytes(&message);
        return NULL;
    }
    if (names_gateway(step->action))
        TRY(read_gateway(arena, &rest, &step->gateway));
    if (step->action == TRAFFIC_IDENTIFY)
        TRY(notation_take_word(arena, &rest, &step->bytes));
    return rest.size == 0 ? NULL : MALFORMED(arena, "unexpected \"%.*s\"", BYTES_ARGUMENTS(rest));
}

static Error *read_step(Arena *arena, Bytes line, TrafficStep *step)
{
    if (bytes_are_text(line, action_names[TRAFFIC_HEAL])) {
        step->action = TRAFFIC_HEAL;
        return NULL;
    }
    if (!scan_byte(&line, 'c') || !word_to_number(scan_digits(&line), &step->connection) ||
        !scan_byte(&line, ':'))
        return MALFORMED(arena, "each line must start with its connection, as in \"c1: Sync\"");
    return read_action(arena, without_leading_blanks(line), step);
}

Error *traffic_read_steps(Arena *arena, Script *script, Record *record)
{
    (void)script;
    TrafficPlan *plan = record->details;
    for (Bytes text = bytes_of_text(record->sql); text.size > 0;) {
        TrafficStep step = {0};
        TRY(read_step(arena, without_leading_blanks(take_line(&text)), &step));
        APPEND(arena, &plan->steps, step);
    }
    return NULL;
}

/* DEMO-17: the notation quotes whatever could end a line. */
void traffic_write_step(Buffer *out, TrafficStep step)
{
    if (step.action != TRAFFIC_HEAL)
        buffer_format(out, "c%" PRIu64 ": ", step.connection);
    if (step.action == TRAFFIC_SEND)
        notation_write_request(out, step.bytes, step.is_start_up);
    else
        buffer_append_text(out, action_names[step.action]);
    if (names_gateway(step.action))
        buffer_format(out, " n%u", step.gateway);
    if (step.action == TRAFFIC_IDENTIFY) {
        buffer_append_byte(out, ' ');
        notation_write_word(out, step.bytes);
    }
    buffer_append_byte(out, '\n');
}

void traffic_write_record(Buffer *out, Nanoseconds time, Bytes lines)
{
    time += MICROSECONDS - 1;
    buffer_format(out, "\n%s time=%" PRId64 ".%06" PRId64 "s\n",
                  lines.size > 0 ? "send" : "receive", time / SECONDS,
                  time % SECONDS / MICROSECONDS);
    buffer_append(out, lines);
}
