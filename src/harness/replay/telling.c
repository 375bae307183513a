#include "harness/replay/telling.h"

#include <inttypes.h>
#include <string.h>

#include "harness/script/words.h"
#include "harness/trace/display.h"

enum {
    LONGEST_TEXT = 125,
    MOST_PLACES = 3,
    FEWEST_ROUNDS = 4, /* to fold, since fewer may differ in ways that matter */
    LONGEST_PERIOD = 6,
};

static bool is_worth_telling(const Event *event, const EventField *field)
{
    static const char *const dull[] = {"flow", "digest", "keys", "types", "bytes", "reports"};
    if (word_position(bytes_of_text(field->name), NAMES_OF(dull)) < COUNT_OF(dull))
        return false;
    if (strcmp(field->name, "sqlstate") == 0)
        return !event_says(event, "sqlstate", "00000");
    return strcmp(field->name, "limit") != 0 || field->number >= 0;
}

static const char *ends_of_stream(Arena *arena, const Chronicle *chronicle, const Entry *entry)
{
    const PlanRun *plan = chronicle_plan(chronicle, entry->flow);
    for (size_t i = 0; plan && i < plan->streams.count; i++) {
        const PlannedStream *stream = &plan->streams.items[i];
        if (stream->id == event_number(entry->event, "stream"))
            return arena_format(arena, " (p%u to p%u@n%u)", stream->from, stream->to,
                                plan_run_processor(plan, stream->to)->node);
    }
    return "";
}

static const char *text_of_event(Arena *arena, const Chronicle *chronicle, const Entry *entry)
{
    const Event *event = entry->event;
    if (event_is(event, "fault-struck"))
        return arena_format(arena, "fault: %s", fault_title(arena, event));
    if (event_is(event, "record-started") && entry->task)
        return arena_format(arena, "line %zu: %s", entry->task->line,
                            display_line(arena, entry->task->sql, LONGEST_TEXT));
    Buffer text = {.arena = arena};
    buffer_append_text(&text, event->kind);
    for (const EventField *field = event->fields; field < event->fields + event->field_count;
         field++) {
        if (is_worth_telling(event, field))
            buffer_format(&text, " %s=%s", field->name, display_field(arena, field));
    }
    buffer_append_text(&text, ends_of_stream(arena, chronicle, entry));
    return buffer_text(&text);
}

static Line line_of_message(Arena *arena, const Entry *entry, bool is_sent)
{
    const Event *event = entry->event;
    int64_t from = is_sent ? event->node : event_number(event, "from");
    int64_t to = is_sent ? event_number(event, "to") : event->node;
    const char *place = arena_format(arena, "n%" PRId64 "->n%" PRId64, from, to);
    const char *method = display_text(arena, event_bytes(event, "method"));
    const char *says = entry->says && *entry->says ? entry->says : "";
    bool is_closing = event_says(event, "frame", "end") || event_says(event, "frame", "reply");
    const char *frame =
        is_closing ? arena_format(arena, " %s", display_text(arena, event_bytes(event, "frame")))
                   : "";
    return (Line){
        entry, place,
        arena_format(arena, "%s%s%s%s%s", method, frame, *says ? ": " : "", says,
                     is_sent && !entry->receipt ? " (never received)" : ""),
        arena_format(arena, "%s %s%s %.*s", place, method, frame, (int)strcspn(says, " "), says),
        event_weight(event)};
}

Line line_of_entry(Arena *arena, const Chronicle *chronicle, const Entry *entry)
{
    const Event *event = entry->event;
    bool is_sent = event_is(event, "message-sent");
    if (is_sent || event_is(event, "message-received"))
        return line_of_message(arena, entry, is_sent);
    const char *place = arena_format(arena, "n%u", event->node);
    const char *shape =
        arena_format(arena, "%s %s %" PRId64, place, event->kind, event_number(event, "processor"));
    return (Line){entry, place, text_of_event(arena, chronicle, entry), shape, event_weight(event)};
}

/* How often the `period` lines at `start` come in a row. */
static size_t count_rounds(LineList lines, size_t start, size_t period)
{
    size_t end = start + period;
    while (end < lines.count &&
           strcmp(lines.items[end].shape, lines.items[end - period].shape) == 0)
        end++;
    return (end - start) / period;
}

/* The last line is the point of a sequence, so it is never folded away. */
static LineList fold(Arena *arena, LineList lines)
{
    ASSERT(lines.count > 0);
    LineList folded = {0};
    LineList foldable = {.items = lines.items, .count = lines.count - 1};
    for (size_t start = 0; start < foldable.count;) {
        size_t period = 1;
        size_t rounds = 1;
        for (size_t tried = 1; tried <= LONGEST_PERIOD && start + tried <= foldable.count;
             tried++) {
            size_t count = count_rounds(foldable, start, tried);
            if (count >= FEWEST_ROUNDS && count * tried > rounds * period) {
                period = tried;
                rounds = count;
            }
        }
        for (size_t i = 0; i < period; i++) {
            Line line = lines.items[start + i];
            if (rounds > 1)
                line.text = arena_format(arena, "[%zu alike] %s", rounds, line.text);
            APPEND(arena, &folded, line);
        }
        start += period * rounds;
    }
    APPEND(arena, &folded, LAST(lines));
    return folded;
}

static LineList without_noise(Arena *arena, LineList lines)
{
    LineList kept = {0};
    EACH(line, lines) {
        if (line->weight > WEIGHT_NOISE || line == &LAST(lines))
            APPEND(arena, &kept, *line);
    }
    return kept;
}

/* Leaves out lines of that weight, the earliest first, until only `most` are left or none can go.
 */
static LineList thin_out(Arena *arena, LineList lines, Weight weight, size_t most)
{
    LineList kept = {0};
    size_t excess = lines.count - MIN(lines.count, most);
    EACH(line, lines) {
        if (excess > 0 && line->weight == weight && line != lines.items && line != &LAST(lines))
            excess--;
        else
            APPEND(arena, &kept, *line);
    }
    return kept;
}

static void append_lines(Buffer *out, const char *heading, LineList lines, size_t most)
{
    size_t left_out = lines.count > most ? lines.count - most + 1 : 0;
    size_t gap = most / 3;
    buffer_format(out, "\n%s:\n", heading);
    for (size_t i = 0; i < lines.count; i++) {
        if (i == gap && left_out > 0) {
            buffer_format(out, "  ... %zu more\n", left_out);
            i += left_out;
        }
        const Line *line = &lines.items[i];
        const Event *event = line->entry->event;
        buffer_format(out, "  #%-6" PRIu64 "%4" PRId64 ".%06" PRId64 "s %-8s %s\n", event->id,
                      event->time / SECONDS, event->time % SECONDS / MICROSECONDS, line->place,
                      display_line(out->arena, bytes_of_text(line->text), LONGEST_TEXT));
    }
}

void lines_tell(Buffer *out, const char *heading, LineList lines, size_t most)
{
    if (lines.count == 0)
        return;
    Arena *arena = out->arena;
    LineList folded = fold(arena, without_noise(arena, lines));
    LineList told =
        thin_out(arena, thin_out(arena, folded, WEIGHT_ROUTINE, most), WEIGHT_STEP, most);
    if (told.count < folded.count)
        heading = arena_format(arena, "%s, in %zu of %zu steps", heading, told.count, folded.count);
    append_lines(out, heading, told, most);
}

/* A few nodes that each do the very same thing are named, and any other lines counted. */
static Line line_for_all(Arena *arena, LineList alike)
{
    Line line = alike.items[0];
    bool is_same = alike.count <= MOST_PLACES;
    const char *places = line.place;
    for (size_t i = 1; i < alike.count && is_same; i++) {
        is_same = !strcmp(alike.items[i].text, line.text) && !strstr(places, alike.items[i].place);
        places = arena_format(arena, "%s,%s", places, alike.items[i].place);
    }
    if (is_same)
        line.place = places;
    else
        line.text = arena_format(arena, "[%zu alike] %s", alike.count, line.text);
    return line;
}

void lines_tally(Buffer *out, const char *heading, LineList lines, size_t most)
{
    Arena *arena = out->arena;
    Map shapes = {.arena = arena};
    EACH(line, lines) {
        MapEntry *entry = map_entry(&shapes, bytes_of_text(line->shape));
        entry->value = entry->value ? entry->value : NEW(arena, LineList);
        APPEND(arena, (LineList *)entry->value, *line);
    }
    LineList told = {0};
    EACH(entry, shapes.entries)
        APPEND(arena, &told, line_for_all(arena, *(LineList *)entry->value));
    if (told.count > 0)
        append_lines(out, heading, told, most);
}

void count_in(Map *counts, Bytes name)
{
    MapEntry *entry = map_entry(counts, name);
    entry->value = entry->value ? entry->value : NEW(counts->arena, size_t);
    ++*(size_t *)entry->value;
}
