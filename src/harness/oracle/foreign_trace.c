#include "harness/oracle/foreign_trace.h"

#include <errno.h>
#include <stdlib.h>

#include "base/sort.h"
#include "dist/flow/key_sample.h"
#include "harness/oracle/invariants.h"
#include "harness/trace/display.h"
#include "harness/trace/json_stream.h"

#define MALFORMED(trace, ...) error_new((trace)->arena, SQLSTATE_SYNTAX_ERROR, __VA_ARGS__)

enum {
    SHOWN_CHARACTERS = 40
};

typedef struct ForeignFlow {
    int64_t stream_count;
    int64_t processor_count;
    bool has_started;
} ForeignFlow;

typedef struct ForeignRange {
    int64_t last_index;
} ForeignRange;

/* One event, while it is read. */
typedef struct Reading {
    ForeignTrace *trace;
    Arena *scratch;
    int64_t flow_number;
    ForeignFlow *flow; /* these two are NULL until their fields are read */
    ForeignRange *range;
} Reading;

ForeignTrace *foreign_trace_create(Arena *arena)
{
    ForeignTrace *trace = NEW(arena, ForeignTrace);
    *trace = (ForeignTrace){arena,
                            .census.arena = arena,
                            .nodes.arena = arena,
                            .flows.arena = arena,
                            .ranges.arena = arena,
                            .members.arena = arena};
    for (size_t i = 0; i < event_schema_count; i++) {
        KindCensus *census = NEW(arena, KindCensus);
        census->schema = &event_schemas[i];
        map_put(&trace->census, bytes_of_text(census->schema->kind), census);
    }
    return trace;
}

/* Each of these is false if the value is not of its type. */

static bool read_integer(const json_t *value, int64_t least, int64_t *number)
{
    *number = json_integer_value(value);
    const char *digits = json_string_value(value);
    if (!digits)
        return json_is_integer(value) && *number >= least;
    char *end = NULL;
    errno = 0;
    *number = strtoll(digits, &end, 10);
    return errno == 0 && end > digits && end == digits + json_string_length(value) &&
           *number >= least;
}

static bool read_name(Arena *arena, const json_t *value, Bytes *name)
{
    *name = json_is_integer(value)
                ? bytes_of_text(arena_format(arena, "%lld", json_integer_value(value)))
                : json_bytes(value);
    return name->size > 0;
}

static bool read_bytes(Arena *arena, const json_t *value, size_t unit, Bytes *bytes)
{
    const char *hex = json_string_value(json_object_get(value, "hex"));
    return hex && json_hex_read(arena, hex, bytes) && bytes->size % unit == 0;
}

/* From 1, in the order in which names first appear. */
static int64_t number_of_entry(const Map *names, const MapEntry *entry)
{
    return entry - names->entries.items + 1;
}

static int64_t number_of_node(ForeignTrace *trace, Bytes name)
{
    const MapEntry *entry = map_entry(&trace->nodes, name);
    return number_of_entry(&trace->nodes, entry);
}

static int64_t enter_subject(Reading *reading, FieldType type, Bytes name)
{
    ForeignTrace *trace = reading->trace;
    Map *names = type == FIELD_FLOW ? &trace->flows : &trace->ranges;
    MapEntry *entry = map_entry(names, name);
    if (type == FIELD_FLOW) {
        reading->flow = entry->value = entry->value ? entry->value : NEW(trace->arena, ForeignFlow);
        reading->flow_number = number_of_entry(names, entry);
    } else {
        reading->range = entry->value =
            entry->value ? entry->value : NEW(trace->arena, ForeignRange);
    }
    return number_of_entry(names, entry);
}

static int64_t number_within_flow(const Reading *reading, FieldType type, Bytes name)
{
    if (!reading->flow)
        return 0;
    int64_t owner[] = {reading->flow_number, type};
    Bytes key = bytes_join(reading->scratch, (Bytes){(const uint8_t *)owner, sizeof owner}, name);
    MapEntry *entry = map_entry(&reading->trace->members, key);
    if (!entry->value) {
        int64_t *count =
            type == FIELD_STREAM ? &reading->flow->stream_count : &reading->flow->processor_count;
        ++*count;
        entry->value = arena_copy(reading->trace->arena, count, sizeof *count);
    }
    return *(const int64_t *)entry->value;
}

static bool read_named(Reading *reading, FieldType type, const json_t *value, int64_t *number)
{
    Bytes name = {0};
    if (!read_name(reading->scratch, value, &name))
        return false;
    if (type == FIELD_FLOW || type == FIELD_RANGE)
        *number = enter_subject(reading, type, name);
    else if (type == FIELD_STREAM || type == FIELD_PROCESSOR)
        *number = number_within_flow(reading, type, name);
    else if (type == FIELD_DIGEST)
        *number = (int64_t)bytes_hash(name, 0);
    else if (type == FIELD_NODE || !bytes_equal(name, bytes_of_text("0")))
        *number = number_of_node(reading->trace, name);
    return true;
}

static bool read_index(const Reading *reading, const json_t *value, int64_t *index)
{
    if (!read_integer(value, 0, index))
        return false;
    ForeignRange *range = reading->range;
    if (range && *index > range->last_index) {
        int64_t *total = &reading->trace->entry_count;
        *total += MIN(*index - range->last_index, INT64_MAX - *total);
        range->last_index = *index;
    }
    return true;
}

static bool read_voters(const Reading *reading, const json_t *value, Bytes *voters)
{
    Bytes text = {0};
    if (!read_name(reading->scratch, value, &text))
        return false;
    Buffer numbers = {.arena = reading->trace->arena};
    char *rest = bytes_to_text(reading->scratch, text);
    for (size_t count = 0; rest; count++) {
        const char *name = strsep(&rest, ",");
        name += strspn(name, " ");
        if (count == MOST_VOTERS || !*name)
            return false;
        buffer_format(&numbers, "%s%lld", count > 0 ? "," : "",
                      (long long)number_of_node(reading->trace, bytes_of_text(name)));
    }
    *voters = buffer_bytes(&numbers);
    return true;
}

static bool read_field(Reading *reading, FieldType type, const json_t *value, EventField *field)
{
    Arena *arena = reading->trace->arena;
    switch (type) {
    case FIELD_COUNT:
        return read_integer(value, 0, &field->number);
    case FIELD_LIMIT:
        return read_integer(value, -1, &field->number);
    case FIELD_INDEX:
        return read_index(reading, value, &field->number);
    case FIELD_FLAG:
        field->number = json_is_true(value);
        return json_is_boolean(value) ||
               (read_integer(value, 0, &field->number) && field->number <= 1);
    case FIELD_TEXT:
        field->bytes = bytes_copy(arena, json_bytes(value));
        return json_is_string(value);
    case FIELD_KEY:
        return read_bytes(arena, value, 1, &field->bytes);
    case FIELD_SAMPLED_KEYS:
        return read_bytes(arena, value, SAMPLED_KEY_BYTES, &field->bytes);
    case FIELD_SAMPLED_DIGESTS:
        return read_bytes(arena, value, SAMPLED_DIGEST_BYTES, &field->bytes);
    case FIELD_VOTERS:
        return read_voters(reading, value, &field->bytes);
    default:
        return read_named(reading, type, value, &field->number);
    }
}

static Error *refuse_value(const Reading *reading, FieldSchema field, const json_t *value)
{
    static const char *const descriptions[] = {
        [FIELD_COUNT] = "an integer from 0 to 2^63 - 1",
        [FIELD_LIMIT] = "an integer from -1 to 2^63 - 1",
        [FIELD_INDEX] = "an integer from 0 to 2^63 - 1",
        [FIELD_FLAG] = "0 or 1",
        [FIELD_TEXT] = "a string",
        [FIELD_KEY] = "{\"hex\": ...}",
        [FIELD_SAMPLED_KEYS] = "{\"hex\": ...} of 24 bytes for each key",
        [FIELD_SAMPLED_DIGESTS] = "{\"hex\": ...} of 8 bytes for each key",
        [FIELD_VOTERS] = "a string of one to eight nodes, with commas between them",
    };
    const char *description = descriptions[field.type];
    Bytes shown = bytes_of_text(json_text(reading->scratch, value));
    return MALFORMED(reading->trace, "\"%s\" must be %s, not %s", field.name,
                     description ? description : "an integer or a string",
                     display_line(reading->scratch, shown, SHOWN_CHARACTERS));
}

static const json_t *member_of(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return json_is_null(value) ? NULL : value;
}

/* Leaves the event without a schema if it does not say what it is about. */
static Error *read_fields(Reading *reading, KindCensus *census, const json_t *members,
                          ForeignEvent *event)
{
    const FieldSchema *schemas = census->schema->fields;
    while (schemas[event->field_count].name)
        event->field_count++;
    EventField *fields = NEW_ARRAY(reading->trace->arena, EventField, event->field_count);
    event->fields = fields;
    for (size_t i = 0; i < event->field_count; i++) {
        fields[i].name = schemas[i].name;
        const json_t *value = member_of(members, schemas[i].name);
        if (value && !read_field(reading, schemas[i].type, value, &fields[i]))
            return refuse_value(reading, schemas[i], value);
        if (!value && !census->first_without[i].file)
            census->first_without[i] = event->place;
        if (!value && field_is_subject(&schemas[i]))
            event->schema = NULL;
    }
    return NULL;
}

static Error *read_ordinal(const Reading *reading, const json_t *object, const char *name,
                           bool *is_used, int64_t *number)
{
    const json_t *value = member_of(object, name);
    if (reading->trace->known_count == 1)
        *is_used = value;
    if (*is_used != (value != NULL))
        return MALFORMED(reading->trace, "either every event has \"%s\", or none", name);
    if (value && !read_integer(value, 0, number))
        return refuse_value(reading, (FieldSchema){name, FIELD_COUNT}, value);
    return NULL;
}

static Error *read_envelope(Reading *reading, const json_t *object, ForeignEvent *event)
{
    ForeignTrace *trace = reading->trace;
    const json_t *node = json_object_get(object, "node");
    int64_t number = 0;
    if (!read_named(reading, FIELD_NODE, node, &number))
        return refuse_value(reading, (FieldSchema){"node", FIELD_NODE}, node);
    event->node = (NodeId)number;
    TRY(read_ordinal(reading, object, "time_ns", &trace->has_times, &event->time));
    return read_ordinal(reading, object, "id", &trace->has_ids, &event->id);
}

/* TRACE-5, TRACE-8 */
static Error *read_event(ForeignTrace *trace, Arena *scratch, const json_t *object,
                         TracePlace place)
{
    const json_t *kind = json_object_get(object, "kind");
    if (!json_is_string(kind))
        return MALFORMED(trace, "an event is an object whose \"kind\" is a string");
    trace->read_count++;
    KindCensus *census = map_get(&trace->census, json_bytes(kind));
    if (!census)
        return NULL;
    trace->known_count++;
    census->event_count++;

    Reading reading = {trace, .scratch = scratch};
    ForeignEvent event = {census->schema, .place = place};
    const json_t *members = member_of(object, "fields");
    if (members && !json_is_object(members))
        return MALFORMED(trace, "\"fields\" must be an object");
    TRY(read_envelope(&reading, object, &event));
    TRY(read_fields(&reading, census, members, &event));
    if (trace->nodes.entries.count > MOST_FOREIGN_NODES)
        return MALFORMED(trace, "a trace may name at most %d nodes", MOST_FOREIGN_NODES);
    if (reading.flow && names_equal(census->schema->kind, "plan-started")) {
        if (reading.flow->has_started)
            return MALFORMED(trace, "an earlier plan has this \"flow\"; is this a second run?");
        reading.flow->has_started = true;
    }
    if (event.schema)
        APPEND(trace->arena, &trace->events, event);
    return NULL;
}

Error *foreign_trace_read(ForeignTrace *trace, const char *name, FILE *file)
{
    JsonStream stream = {.file = file, .line = {.arena = trace->arena}};
    Arena *scratch = arena_create_child(trace->arena);
    for (;; arena_reset(scratch)) {
        json_t *object = NULL;
        const Error *error = json_stream_next(&stream, scratch, &object);
        if (!error && !object)
            return NULL;
        if (!error)
            error = read_event(trace, scratch, object, (TracePlace){name, stream.line_number});
        json_decref(object);
        if (error)
            return MALFORMED(trace, "%s:%zu: %s", name, stream.line_number, error->message);
    }
}

static int compare_events(const void *left, const void *right, void *context)
{
    (void)context;
    const ForeignEvent *first = left;
    const ForeignEvent *second = right;
    return first->time != second->time ? THREE_WAY(first->time, second->time)
                                       : THREE_WAY(first->id, second->id);
}

/* TRACE-6 */
Error *foreign_trace_finish(ForeignTrace *trace)
{
    if (trace->entry_count - MOST_UNTOLD_ENTRIES > (int64_t)trace->read_count)
        return MALFORMED(trace, "the logs of the ranges have over a million more entries than the "
                                "trace has events; it must begin with the cluster");
    SORT(trace->arena, trace->events, compare_events, NULL);
    return NULL;
}
