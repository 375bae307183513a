#include "harness/trace/page.h"

#include <inttypes.h>
#include <resolv.h>
#include <sha2.h>
#include <string.h>

#include "harness/trace/display.h"
#include "harness/trace/json_lines.h"
#include "harness/trace/stretch.h"

static const char skeleton[] = {
#include <page.html.inc>
};
static const char style[] = {
#include <page.css.inc>
};
static const char script[] = {
#include <page.js.inc>
};

typedef struct Writer {
    Arena *arena;
    FILE *file;
    const PageContents *contents;
    Map texts; /* each is written once, and named by its position */
    Map kinds; /* likewise; the value is an event of the kind */
} Writer;

/* REPLAY-15: in JSON a `<` can only be inside a string, and without one no markup can begin. */
static int write_json_part(const char *part, size_t size, void *file)
{
    for (size_t i = 0; i < size; i++)
        (void)(part[i] == '<' ? fputs("\\u003c", file) : putc_unlocked(part[i], file));
    return 0;
}

static void write_json(const Writer *writer, const char *before, json_t *value)
{
    ASSERT(value);
    (void)fputs(before, writer->file);
    (void)json_dump_callback(value, write_json_part, writer->file,
                             JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    json_decref(value);
}

static size_t position_in(Map *map, const char *key, const void *value)
{
    MapEntry *entry = map_entry(map, bytes_of_text(key ? key : ""));
    entry->value = (void *)value;
    return (size_t)(entry - map->entries.items);
}

static json_int_t id_of(const Entry *entry)
{
    return entry ? (json_int_t)entry->event->id : 0;
}

/* As the EventRow of page/trace.js. */
static void write_event(Writer *writer, Arena *scratch, const Entry *entry)
{
    const Event *event = entry->event;
    Map *texts = &writer->texts;
    size_t kind = position_in(&writer->kinds, event->kind, event);
    size_t flow =
        position_in(texts, entry->flow ? arena_format(scratch, "%" PRId64, entry->flow) : "", NULL);
    size_t fiber = position_in(texts, entry->site->fiber_name, NULL);
    size_t says = position_in(texts, entry->says, NULL);
    (void)fprintf(
        writer->file, "[%" PRIu64 ",%" PRId64 ",%u,%zu,%d,%" PRIu64 ",%lld,%zu,%zu,%zu,%zu",
        event->id, event->time, event->node, kind, event_weight(event), event->cause,
        id_of(entry_rejoining(entry)), entry->task ? entry->task->number : 0, flow, fiber, says);
    for (size_t i = 0; i < event->field_count; i++)
        (void)fprintf(writer->file, ",%zu",
                      position_in(texts, display_field(scratch, &event->fields[i]), NULL));
    (void)fputc(']', writer->file);
}

static json_t *json_of_kinds(const Map *kinds)
{
    json_t *list = json_array();
    EACH(entry, kinds->entries) {
        const Event *event = entry->value;
        json_t *fields = json_array();
        for (size_t i = 0; i < event->field_count; i++)
            json_array_append_new(fields, json_string(event->fields[i].name));
        json_array_append_new(list, json_pack("{ss ss so}", "name", event->kind, "layer",
                                              layer_name(event_layer(event)), "fields", fields));
    }
    return list;
}

static json_t *json_of_tasks(Arena *arena, const Chronicle *chronicle)
{
    json_t *list = json_array();
    EACH(task, chronicle->tasks)
        json_array_append_new(list, json_pack("{sI ss sb sI sI}", "line", (json_int_t)(*task)->line,
                                              "sql", display_text(arena, (*task)->sql),
                                              "isStatement", (*task)->is_statement, "first",
                                              id_of((*task)->first), "last", id_of((*task)->last)));
    return list;
}

/* Whatever the filter, since they say where the events that it admits belong. */
static json_t *json_of_bars(Arena *arena, const Chronicle *chronicle)
{
    EntryList starts = {0};
    EACH(entry, chronicle->entries) {
        if (!event_is(entry->event, "processor-started"))
            APPEND(arena, &starts, entry);
    }
    json_t *list = json_array();
    StretchList stretches = stretches_find(arena, chronicle, starts);
    EACH(bar, stretches) {
        const Event *start = bar->start->event;
        const Event *end = bar->end->event;
        json_array_append_new(list,
                              json_pack("{ss ss si sI sI sI sI sI}", "kind",
                                        stretch_kind_name(bar->kind), "title", bar->title, "node",
                                        (int)start->node, "row", (json_int_t)bar->row, "first",
                                        id_of(bar->start), "last", id_of(bar->end), "from",
                                        (json_int_t)start->time, "to", (json_int_t)end->time));
    }
    return list;
}

static json_t *json_of_plan(Arena *arena, const PlanRun *plan)
{
    json_t *processors = json_array();
    EACH(processor, plan->processors)
        json_array_append_new(
            processors,
            json_pack("{si si ss ss sI}", "id", (int)processor->id, "node", (int)processor->node,
                      "text", processor->text, "fate", processor_fate(arena, processor), "event",
                      id_of(processor->finish ? processor->finish : processor->start)));
    json_t *streams = json_array();
    EACH(stream, plan->streams)
        json_array_append_new(streams,
                              json_pack("{si si si ss ss* sI}", "id", (int)stream->id, "from",
                                        (int)stream->from, "to", (int)stream->to, "rows",
                                        arena_format(arena, "%" PRId64, stream->rows_sent),
                                        "trouble", stream_trouble(arena, plan, stream), "event",
                                        id_of(stream->latest)));
    const Entry *start = plan->start;
    return json_pack("{ss si sI sI so so}", "flow", arena_format(arena, "%" PRId64, start->flow),
                     "gateway", (int)start->event->node, "event", id_of(start), "task",
                     (json_int_t)(start->task ? start->task->number : 0), "processors", processors,
                     "streams", streams);
}

/* REPLAY-16: of too many, those up to a little after the selected one. */
static EntryList entries_that_fit(const PageContents *contents)
{
    EntryList entries = contents->entries;
    size_t end = 0;
    while (end < entries.count && (!contents->selected || entries.items[end] <= contents->selected))
        end++;
    end = MIN(entries.count, MAX(end + MOST_EVENTS_ON_A_PAGE / 10, MOST_EVENTS_ON_A_PAGE));
    size_t count = MIN(end, MOST_EVENTS_ON_A_PAGE);
    return (EntryList){.items = count ? entries.items + end - count : NULL, .count = count};
}

/* As the PageData of page/trace.js. */
static void write_data(Writer *writer)
{
    const PageContents *contents = writer->contents;
    const Chronicle *chronicle = contents->chronicle;
    Arena *arena = writer->arena;
    Arena *scratch = arena_create_child(arena);
    write_json(writer, "{\"run\":",
               json_pack("{ss ss sb si sI sI sI}", "title",
                         display_text(arena, bytes_of_text(contents->title)), "account",
                         display_text(arena, contents->account), "hasFailed", contents->has_failed,
                         "nodeCount", (int)chronicle->node_count, "eventCount",
                         (json_int_t)chronicle->entries.count, "selected",
                         id_of(contents->selected), "plan",
                         id_of(contents->plan ? contents->plan->start : NULL)));
    write_json(writer, ",\n\"tasks\":", json_of_tasks(scratch, chronicle));
    write_json(writer, ",\n\"bars\":", json_of_bars(scratch, chronicle));

    (void)fputs(",\n\"plans\":[", writer->file);
    EACH(plan, chronicle->plans)
        write_json(writer, plan == chronicle->plans.items ? "" : ",\n",
                   json_of_plan(scratch, *plan));
    (void)fputs("],\n\"events\":[", writer->file);
    EntryList entries = entries_that_fit(contents);
    EACH(entry, entries) {
        arena_reset(scratch);
        (void)fputs(entry == entries.items ? "" : ",\n", writer->file);
        write_event(writer, scratch, *entry);
    }
    write_json(writer, "],\n\"kinds\":", json_of_kinds(&writer->kinds));
    (void)fputs(",\n\"texts\":[", writer->file);
    EACH(text, writer->texts.entries)
        write_json(writer, text == writer->texts.entries.items ? "" : ",",
                   json_string(bytes_to_text(scratch, text->key)));
    (void)fputs("]}", writer->file);
    arena_destroy(scratch);
}

/* By which the page's policy lets its own style and script run, and no other. */
static void write_digest(FILE *file, const char *source)
{
    SHA2_CTX context;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *)source, strlen(source));
    SHA256Final(digest, &context);
    char base64[2 * sizeof digest];
    (void)b64_ntop(digest, sizeof digest, base64, sizeof base64);
    (void)fputs(base64, file);
}

static void fill_gap(Writer *writer, Bytes name)
{
    if (bytes_equal(name, bytes_of_text("style")))
        (void)fputs(style, writer->file);
    else if (bytes_equal(name, bytes_of_text("script")))
        (void)fputs(script, writer->file);
    else if (bytes_equal(name, bytes_of_text("style digest")))
        write_digest(writer->file, style);
    else if (bytes_equal(name, bytes_of_text("script digest")))
        write_digest(writer->file, script);
    else
        write_data(writer);
}

/* REPLAY-14: the skeleton's gaps are names in double braces. */
void page_write(Arena *arena, FILE *file, const PageContents *contents)
{
    Writer writer = {arena, file, contents, .texts = {.arena = arena}, .kinds = {.arena = arena}};
    const char *rest = skeleton;
    for (const char *gap; (gap = strstr(rest, "{{"));) {
        (void)fwrite(rest, 1, (size_t)(gap - rest), file);
        const char *name = gap + strlen("{{");
        rest = strstr(name, "}}");
        ASSERT(rest);
        fill_gap(&writer, (Bytes){(const uint8_t *)name, (size_t)(rest - name)});
        rest += strlen("}}");
    }
    (void)fputs(rest, file);
}
