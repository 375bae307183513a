#include "harness/script/nearby_events.h"

#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "base/sort.h"
#include "harness/script/words.h"

enum {
    MOST_SHOWN = 8,
    MOST_COUNTED = 4096, /* a field such as a timestamp makes every event differ */

    /* Each of these makes an event less like the awaited one than all that come before it. */
    DISTANCE_OF_NODE = 1,
    DISTANCE_OF_FIELD = 2,
    DISTANCE_OF_UNLIKE_FIELD = 4,
    DISTANCE_OF_KIND = 1 << 10,
    DISTANCE_OF_FAMILY = 1 << 11,
};

typedef struct Sighting {
    Bytes text;
    uint64_t count;
    size_t distance;
} Sighting;

struct NearbyEvents {
    Arena *arena;
    const EventPattern *awaited;
    Map sightings; /* by their text */
    Buffer text;
};

NearbyEvents *nearby_events_create(Arena *arena, const EventPattern *awaited)
{
    NearbyEvents *nearby = NEW(arena, NearbyEvents);
    *nearby = (NearbyEvents){arena, awaited, {.arena = arena}, {.arena = arena}};
    return nearby;
}

/* Appends the event's value for the field, and says how far that is from the one wanted. */
static size_t describe_field(Buffer *text, const Event *event, const FieldPattern *wanted)
{
    buffer_format(text, ",%s=", wanted->name);
    size_t start = text->size;
    for (const EventField *field = event->fields; field < event->fields + event->field_count;
         field++) {
        if (strcmp(field->name, wanted->name) != 0)
            continue;
        if (field->kind == EVENT_FIELD_NUMBER)
            buffer_format(text, "%" PRId64, field->number);
        else if (field->kind == EVENT_FIELD_TEXT)
            buffer_append(text, take_line(&(Bytes){field->bytes.data, field->bytes.size}));
    }
    Bytes value = bytes_after(buffer_bytes(text), start);
    if (bytes_are_text(value, wanted->value))
        return 0;
    return word_is_near(value, wanted->value) ? DISTANCE_OF_FIELD : DISTANCE_OF_UNLIKE_FIELD;
}

static size_t describe(Buffer *text, const Event *event, const EventPattern *awaited)
{
    buffer_format(text, "%s@n%u", event->kind, event->node);
    size_t distance = awaited->node && awaited->node != event->node ? DISTANCE_OF_NODE : 0;
    if (strncmp(event->kind, awaited->kind, strcspn(awaited->kind, "-") + 1) != 0)
        return distance + DISTANCE_OF_FAMILY;
    if (strcmp(event->kind, awaited->kind) != 0)
        return distance + DISTANCE_OF_KIND;
    for (size_t i = 0; i < awaited->field_count; i++)
        distance += describe_field(text, event, &awaited->fields[i]);
    return distance;
}

void nearby_events_observe(NearbyEvents *nearby, const Event *event)
{
    nearby->text.size = 0;
    size_t distance = describe(&nearby->text, event, nearby->awaited);
    Bytes text = buffer_bytes(&nearby->text);
    Sighting *sighting = map_get(&nearby->sightings, text);
    if (!sighting && nearby->sightings.entries.count < MOST_COUNTED) {
        MapEntry *entry = map_entry(&nearby->sightings, text);
        entry->value = sighting = NEW(nearby->arena, Sighting);
        *sighting = (Sighting){entry->key, .distance = distance};
    }
    if (sighting)
        sighting->count++;
}

static int compare_distances(const void *left, const void *right, void *context)
{
    (void)context;
    return THREE_WAY(((const Sighting *)left)->distance, ((const Sighting *)right)->distance);
}

void nearby_events_format(Buffer *out, NearbyEvents *nearby)
{
    LIST(Sighting) sightings = {0};
    EACH(entry, nearby->sightings.entries)
        APPEND(out->arena, &sightings, *(const Sighting *)entry->value);
    SORT(out->arena, sightings, compare_distances, NULL);
    sightings.count = MIN(sightings.count, MOST_SHOWN);

    buffer_append_text(out, sightings.count > 0 ? "; the nearest events were\n"
                                                : "; no event followed it\n");
    EACH(sighting, sightings)
        buffer_format(out, "  %.*s (%" PRIu64 " time%s)\n", BYTES_ARGUMENTS(sighting->text),
                      sighting->count, plural(sighting->count));
}
