#include "harness/trace/difference.h"

#include <string.h>

#include "base/map.h"
#include "base/sort.h"
#include "harness/trace/display.h"
#include "harness/trace/event_class.h"
#include "harness/trace/event_text.h"

enum {
    EVENTS_BEFORE = 4,
    EVENTS_AFTER = 3,
    MOST_SEQUENCES_SHOWN = 3,
    SIDES = 2,
};

typedef struct Item {
    const Event *event;
    size_t flow_number; /* by order of appearance, from 1; or 0 */
    size_t position;    /* in its trace */
} Item;

typedef LIST(Item) ItemList;

/* What one node or flow did in each trace. */
typedef struct Sequence {
    const char *name;
    ItemList sides[SIDES];
    size_t shared; /* events before they part */
} Sequence;

static bool is_ignored(const TraceComparison *comparison, const char *field)
{
    EACH(name, comparison->ignored_fields) {
        if (strcmp(*name, field) == 0)
            return true;
    }
    return comparison->sequencing != SEQUENCE_OF_RUN && strcmp(field, "flow") == 0;
}

static bool has_fields_of(const TraceComparison *comparison, const Event *event, const Event *model)
{
    for (const EventField *field = model->fields; field < model->fields + model->field_count;
         field++) {
        const EventField *own = event_field(event, field->name);
        if (!is_ignored(comparison, field->name) &&
            (!own || field->number != own->number || !bytes_equal(field->bytes, own->bytes)))
            return false;
    }
    return true;
}

static bool items_equal(const TraceComparison *comparison, Item left_item, Item right_item)
{
    const Event *left = left_item.event;
    const Event *right = right_item.event;
    bool is_timed_alike =
        left->id == right->id && left->cause == right->cause && left->time == right->time;
    return (is_timed_alike || comparison->sequencing != SEQUENCE_OF_RUN) &&
           left_item.flow_number == right_item.flow_number && left->node == right->node &&
           event_is(left, right->kind) && has_fields_of(comparison, left, right) &&
           has_fields_of(comparison, right, left);
}

static bool is_compared(Sequencing sequencing, const Event *event)
{
    if (sequencing == SEQUENCES_OF_FLOWS)
        return event_field(event, "flow");
    return sequencing == SEQUENCE_OF_RUN || !event_is_heartbeat(event);
}

bool trace_is_compared(NamedTrace trace, TraceComparison comparison)
{
    EACH(event, trace.events) {
        if (is_compared(comparison.sequencing, event))
            return true;
    }
    return false;
}

static const char *part_name(Arena *arena, const Event *event, const char *part)
{
    const EventField *field = event_field(event, part);
    return field ? arena_format(arena, ", %s %s", part, display_field(arena, field)) : NULL;
}

static const char *sequence_name(Arena *arena, Sequencing sequencing, Item item)
{
    const Event *event = item.event;
    if (sequencing == SEQUENCE_OF_RUN)
        return "";
    if (sequencing == SEQUENCES_OF_NODES)
        return arena_format(arena, "n%u", event->node);
    const char *part = part_name(arena, event, "stream");
    part = part ? part : part_name(arena, event, "processor");
    return arena_format(arena, "flow %zu on n%u%s", item.flow_number, event->node,
                        part ? part : "");
}

static size_t number_flow(Map *numbers, const Event *event)
{
    const EventField *flow = event_field(event, "flow");
    if (!flow)
        return 0;
    MapEntry *entry = map_entry(numbers, bytes_of_text(display_field(numbers->arena, flow)));
    return (size_t)(entry - numbers->entries.items) + 1;
}

static void sort_into_sequences(Map *sequences, Sequencing sequencing, EventList events,
                                size_t side)
{
    Arena *arena = sequences->arena;
    Map flow_numbers = {.arena = arena};
    EACH(event, events) {
        if (!is_compared(sequencing, event))
            continue;
        Item item = {event, sequencing == SEQUENCE_OF_RUN ? 0 : number_flow(&flow_numbers, event),
                     (size_t)(event - events.items)};
        const char *name = sequence_name(arena, sequencing, item);
        MapEntry *entry = map_entry(sequences, bytes_of_text(name));
        if (!entry->value)
            entry->value = arena_copy(arena, &(Sequence){.name = name}, sizeof(Sequence));
        APPEND(arena, &((Sequence *)entry->value)->sides[side], item);
    }
}

static bool find_parting(const TraceComparison *comparison, Sequence *sequence)
{
    const ItemList *sides = sequence->sides;
    size_t shared = 0;
    while (shared < sides[0].count && shared < sides[1].count &&
           items_equal(comparison, sides[0].items[shared], sides[1].items[shared]))
        shared++;
    sequence->shared = shared;
    return shared < sides[0].count || shared < sides[1].count;
}

static size_t position_of_parting(const Sequence *sequence)
{
    const ItemList *side = &sequence->sides[sequence->shared == sequence->sides[0].count];
    return side->items[sequence->shared].position;
}

static int compare_partings(const void *left, const void *right, void *context)
{
    (void)context;
    return THREE_WAY(position_of_parting(left), position_of_parting(right));
}

static void append_items(Buffer *text, char mark, ItemList items, size_t from, size_t to)
{
    for (size_t i = from; i < to && i < items.count; i++) {
        buffer_format(text, "%c ", mark);
        event_format(text, items.items[i].event);
        buffer_append_byte(text, '\n');
    }
    if (to > items.count)
        buffer_format(text, "%c (no more events)\n", mark);
}

static void append_parting(Buffer *text, const Sequence *sequence, const char *left_name,
                           const char *right_name)
{
    size_t shared = sequence->shared;
    if (*sequence->name)
        buffer_format(text, "%s: they part at its event %zu\n", sequence->name, shared + 1);
    else
        buffer_format(text, "the traces part at event %zu\n", shared + 1);
    buffer_format(text, "--- %s\n+++ %s\n", left_name, right_name);
    append_items(text, ' ', sequence->sides[0], shared - MIN(shared, EVENTS_BEFORE), shared);
    append_items(text, '-', sequence->sides[0], shared, shared + EVENTS_AFTER);
    append_items(text, '+', sequence->sides[1], shared, shared + EVENTS_AFTER);
}

const char *trace_difference_by(Arena *arena, NamedTrace left, NamedTrace right,
                                TraceComparison comparison)
{
    Arena *scratch = arena_create_child(arena);
    Map sequences = {.arena = scratch};
    sort_into_sequences(&sequences, comparison.sequencing, left.events, 0);
    sort_into_sequences(&sequences, comparison.sequencing, right.events, 1);
    LIST(Sequence) parted = {0};
    EACH(entry, sequences.entries) {
        if (find_parting(&comparison, entry->value))
            APPEND(scratch, &parted, *(Sequence *)entry->value);
    }
    SORT(scratch, parted, compare_partings, NULL);

    Buffer text = {.arena = arena};
    for (size_t i = 0; i < MIN(parted.count, MOST_SEQUENCES_SHOWN); i++) {
        append_parting(&text, &parted.items[i], left.name, right.name);
        buffer_append_text(&text, comparison.sequencing == SEQUENCE_OF_RUN ? "" : "\n");
    }
    if (comparison.sequencing != SEQUENCE_OF_RUN)
        buffer_format(&text, "%zu of %zu sequences differ\n", parted.count,
                      sequences.entries.count);
    arena_destroy(scratch);
    return parted.count > 0 ? buffer_text(&text) : NULL;
}

const char *trace_difference(Arena *arena, NamedTrace left, NamedTrace right)
{
    return trace_difference_by(arena, left, right,
                               (TraceComparison){.sequencing = SEQUENCE_OF_RUN});
}
