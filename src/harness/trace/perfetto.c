#include "harness/trace/perfetto.h"

#include "harness/trace/display.h"
#include "harness/trace/json_lines.h"
#include "harness/trace/stretch.h"

enum {
    TRACKS_OF_A_KIND = 1000 * 1000, /* bars take the first tracks, and the layers the last */
    TRACKS_OF_A_NODE = (STRETCH_KIND_COUNT + 1) * TRACKS_OF_A_KIND,
    DIGITS_OF_A_TIME = 15,
};

typedef struct Writer {
    Arena *arena;
    Arena *scratch;
    FILE *file;
    size_t count;
    Map named_tracks;
    bool *is_shown; /* by event id */
} Writer;

static void emit(Writer *writer, json_t *item)
{
    ASSERT(item);
    (void)fputs(writer->count++ > 0 ? ",\n" : "\n", writer->file);
    (void)json_dumpf(item, writer->file, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS_OF_A_TIME));
    json_decref(item);
    arena_reset(writer->scratch);
}

static double in_microseconds(Nanoseconds time)
{
    return (double)time / MICROSECONDS;
}

/* Names the track when it is first used. Perfetto wants its number unique across processes. */
static int track_of(Writer *writer, NodeId node, size_t kind, size_t row, const char *name)
{
    int track = (int)(node * TRACKS_OF_A_NODE + kind * TRACKS_OF_A_KIND + row);
    MapEntry *entry =
        map_entry(&writer->named_tracks, (Bytes){(const uint8_t *)&track, sizeof track});
    if (!entry->value)
        emit(writer, json_pack("{ss ss si si s{ss}}", "ph", "M", "name", "thread_name", "pid",
                               (int)node, "tid", track, "args", "name", name));
    entry->value = writer;
    return track;
}

static json_t *item_at(const char *phase, const char *name, const char *category,
                       const Event *event, int track)
{
    return json_pack("{ss ss ss sf si si}", "ph", phase, "name", name, "cat", category, "ts",
                     in_microseconds(event->time), "pid", (int)event->node, "tid", track);
}

static json_t *arguments_of(Arena *arena, const Entry *entry)
{
    const Event *event = entry->event;
    json_t *arguments =
        json_pack("{sI sI}", "event", (json_int_t)event->id, "caused_by", (json_int_t)event->cause);
    for (const EventField *field = event->fields; field < event->fields + event->field_count;
         field++)
        json_object_set_new(arguments, field->name,
                            field->kind == EVENT_FIELD_NUMBER
                                ? json_exact_integer(field->number)
                                : json_string(display_field(arena, field)));
    if (entry->task && entry->task->line > 0)
        json_object_set_new(arguments, "line", json_integer((json_int_t)entry->task->line));
    if (entry->says && *entry->says)
        json_object_set_new(arguments, "says", json_string(entry->says));
    return arguments;
}

static void write_stretch(Writer *writer, const Stretch *stretch)
{
    const Event *start = stretch->start->event;
    const char *kind = stretch_kind_name(stretch->kind);
    int track = track_of(writer, start->node, stretch->kind, stretch->row,
                         arena_format(writer->scratch, "%ss", kind));
    json_t *item = item_at("X", stretch->title, kind, start, track);
    json_object_set_new(item, "dur",
                        json_real(in_microseconds(stretch->end->event->time - start->time)));
    json_object_set_new(item, "args", arguments_of(writer->scratch, stretch->start));
    emit(writer, item);
}

static void write_arrow_end(Writer *writer, const Entry *entry, const Entry *sent, int track)
{
    if (!sent || !sent->receipt || !writer->is_shown[sent->event->id] ||
        !writer->is_shown[sent->receipt->event->id])
        return;
    json_t *item = item_at(entry == sent ? "s" : "f", "message", "message", entry->event, track);
    json_object_set_new(item, "id", json_integer((json_int_t)sent->event->id));
    if (entry != sent)
        json_object_set_new(item, "bp", json_string("e"));
    emit(writer, item);
}

/* An arrow needs a slice at each end, so a message gets one of a nanosecond. */
static void write_event(Writer *writer, const Entry *entry)
{
    const Event *event = entry->event;
    Layer layer = event_layer(event);
    int track = track_of(writer, event->node, STRETCH_KIND_COUNT, layer,
                         arena_format(writer->scratch, "%s events", layer_name(layer)));
    bool is_sent = event_is(event, "message-sent");
    bool is_message = is_sent || event_is(event, "message-received");
    const char *name = is_message ? arena_format(writer->scratch, "%s %.*s", event->kind,
                                                 BYTES_ARGUMENTS(event_bytes(event, "method")))
                                  : event->kind;
    json_t *item = item_at(is_message ? "X" : "i", name, layer_name(layer), event, track);
    if (is_message)
        json_object_set_new(item, "dur", json_real(in_microseconds(1)));
    else
        json_object_set_new(item, "s", json_string("t"));
    json_object_set_new(item, "args", arguments_of(writer->scratch, entry));
    emit(writer, item);
    if (is_message)
        write_arrow_end(writer, entry, is_sent ? entry : entry->cause, track);
}

/* REPLAY-13 */
void perfetto_write(Arena *arena, FILE *file, const Chronicle *chronicle, EntryList entries)
{
    Writer writer = {arena, arena_create_child(arena), file, .named_tracks = {.arena = arena},
                     .is_shown = NEW_ARRAY(arena, bool, chronicle->entries.count + 1)};
    (void)fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", file);
    for (NodeId node = 1; node <= chronicle->node_count; node++)
        emit(&writer, json_pack("{ss ss si s{ss}}", "ph", "M", "name", "process_name", "pid",
                                (int)node, "args", "name", arena_format(arena, "n%u", node)));
    StretchList stretches = stretches_find(arena, chronicle, entries);
    EACH(stretch, stretches)
        write_stretch(&writer, stretch);
    EACH(entry, entries)
        writer.is_shown[(*entry)->event->id] = true;
    EACH(entry, entries)
        write_event(&writer, *entry);
    (void)fputs("\n]}\n", file);
    arena_destroy(writer.scratch);
}
