#include "harness/replay/circumstances.h"

#include <inttypes.h>
#include <string.h>

#include "base/sort.h"
#include "harness/replay/telling.h"
#include "harness/trace/display.h"

enum {
    MOST_FAULTS = 6,
    MOST_MEANWHILE = 7,
    FEW_OF_A_RANGE = 4,
    WIDEST_COUNTS = 110,
};

void tell_knobs(Buffer *out, const Chronicle *chronicle, const Entry *until)
{
    size_t values[KNOB_COUNT] = {0};
    for (const Entry *entry = chronicle->entries.items; entry <= until; entry++) {
        Knob knob = KNOB_COUNT;
        if (event_is(entry->event, "knob-set") &&
            knob_find(bytes_to_text(out->arena, event_bytes(entry->event, "knob")), &knob))
            values[knob] = (size_t)event_number(entry->event, "value");
    }
    size_t start = out->size;
    for (Knob knob = 0; knob < KNOB_COUNT; knob++) {
        const KnobDefinition *definition = knob_definition(knob);
        if (values[knob] > 0 && values[knob] != definition->default_value)
            buffer_format(out, "%s %s=%zu", out->size == start ? "knobs:" : "", definition->name,
                          values[knob]);
    }
    buffer_append_text(out, out->size > start ? "\n" : "");
}

static int compare_counts(const void *left, const void *right, void *context)
{
    (void)context;
    return THREE_WAY(*(const size_t *)((const MapEntry *)left)->value,
                     *(const size_t *)((const MapEntry *)right)->value);
}

/* The rarest first, since those tell the most. The map is of no use afterwards. */
static void tell_counts(Buffer *out, const char *heading, Map *counts)
{
    if (counts->entries.count == 0)
        return;
    SORT(out->arena, counts->entries, compare_counts, NULL);
    size_t start = out->size;
    buffer_format(out, "%s:", heading);
    EACH(entry, counts->entries) {
        if (out->size - start > WIDEST_COUNTS) {
            buffer_format(out, " and %td more", &LAST(counts->entries) - entry + 1);
            break;
        }
        buffer_format(out, " %.*s=%zu", BYTES_ARGUMENTS(entry->key), *(size_t *)entry->value);
    }
    buffer_append_byte(out, '\n');
}

static bool is_one_fault(const Entry *left, const Entry *right)
{
    return left->event->time == right->event->time && left->cause == right->cause &&
           left->event->node < right->event->node &&
           bytes_equal(event_bytes(left->event, "fault"), event_bytes(right->event, "fault")) &&
           bytes_equal(event_bytes(left->event, "peers"), event_bytes(right->event, "peers"));
}

/* What a crash did to unsynced writes. */
static bool is_damage_of(const Event *crash, const Event *fault)
{
    return crash->time == fault->time && event_says(crash, "fault", "crash") &&
           (event_says(fault, "fault", "lost-write") || event_says(fault, "fault", "torn-write") ||
            event_says(fault, "fault", "torn-page"));
}

static Line line_of_fault(Arena *arena, const Entry *fault)
{
    const Event *event = fault->event;
    Buffer text = {.arena = arena};
    buffer_append_text(&text, fault_title(arena, event));
    if (fault->end && fault->end->event->time > event->time)
        buffer_format(&text, " for %s",
                      display_duration(arena, fault->end->event->time - event->time));
    else if (!fault->end && fault_lasts(event))
        buffer_append_text(&text, " to the end");
    if (fault->cause)
        buffer_format(&text, ", at %s@n%u", fault->cause->event->kind, fault->cause->event->node);
    size_t line = fault->task ? fault->task->line : fault->site->record_line;
    if (line > 0)
        buffer_format(&text, ", during line %zu", line);
    return (Line){fault, arena_format(arena, "n%u", event->node), buffer_text(&text),
                  arena_format(arena, "%" PRIu64, event->id), WEIGHT_NOTABLE};
}

/* A fault that strikes several nodes has an event on each, and here one line. */
static LineList lines_of_faults(Arena *arena, const Chronicle *chronicle, const Entry *until)
{
    LineList lines = {0};
    for (size_t i = 0; i < chronicle->faults.count && chronicle->faults.items[i] <= until; i++) {
        const Entry *fault = chronicle->faults.items[i];
        if (lines.count > 0 && is_one_fault(LAST(lines).entry, fault))
            LAST(lines).place =
                arena_format(arena, "%s,n%u", LAST(lines).place, fault->event->node);
        else if (lines.count > 0 && is_damage_of(LAST(lines).entry->event, fault->event))
            LAST(lines).text =
                arena_format(arena, "%s; %s", LAST(lines).text, fault_title(arena, fault->event));
        else
            APPEND(arena, &lines, line_of_fault(arena, fault));
    }
    return lines;
}

static bool was_in_force_since(const Entry *fault, const Entry *start)
{
    return fault >= start || (fault->end ? fault->end >= start : fault_lasts(fault->event));
}

void tell_faults(Buffer *out, const Chronicle *chronicle, const Entry *start, const Entry *until)
{
    Arena *arena = out->arena;
    LineList all = lines_of_faults(arena, chronicle, until);
    size_t earlier_count = 0;
    EACH(line, all)
        earlier_count += !was_in_force_since(line->entry, start);
    size_t to_skip = MIN(earlier_count, all.count - MIN(all.count, MOST_FAULTS));
    LineList told = {0};
    EACH(line, all) {
        if (to_skip > 0 && !was_in_force_since(line->entry, start))
            to_skip--;
        else
            APPEND(arena, &told, *line);
    }
    const char *heading = told.count == all.count
                              ? "faults"
                              : arena_format(arena, "faults, but for %zu that had ended before",
                                             all.count - told.count);
    lines_tally(out, heading, told, MOST_FAULTS);
}

static bool is_upheaval(const Event *event)
{
    return event_weight(event) == WEIGHT_NOTABLE && !event_is(event, "fault-struck") &&
           !event_is(event, "fault-ended");
}

/* What befalls another statement is its own affair, but not what befalls a range or a node. */
static bool concerns_all(const Entry *entry)
{
    const Event *event = entry->event;
    return event_field(event, "range") || event_layer(event) == LAYER_NETWORK ||
           event_layer(event) == LAYER_FAULT || event_is(event, "catalog-invalidated");
}

void tell_meanwhile(Buffer *out, const Chronicle *chronicle, const Focus *focus, EntryList chain)
{
    Arena *arena = out->arena;
    LineList all = {0};
    Map points = {.arena = arena};
    size_t link = 0;
    for (const Entry *entry = focus->start; entry <= focus->entry; entry++) {
        const Event *event = entry->event;
        while (link < chain.count && chain.items[link] < entry)
            link++;
        if (event_is(event, "fault-fired") && focus_has_task(focus, entry->task))
            count_in(&points, event_bytes(event, "point"));
        if (!is_upheaval(event) || (link < chain.count && chain.items[link] == entry) ||
            event_is(event, "record-finished") ||
            !(focus_has_task(focus, entry->task) || concerns_all(entry)))
            continue;
        Line line = line_of_entry(arena, chronicle, entry);
        line.shape = event->kind;
        APPEND(arena, &all, line);
    }
    lines_tally(out, "meanwhile", all, MOST_MEANWHILE);
    tell_counts(out, all.count > 0 ? "  fault points" : "\nfault points", &points);
}

void tell_upheavals(Buffer *out, const Chronicle *chronicle)
{
    const Entry *until = &LAST(chronicle->entries);
    const Entry *entry = chronicle->entries.items;
    while (entry < until && entry->site->record_line == 0) /* the founding of the cluster */
        entry++;
    Map counts = {.arena = out->arena};
    for (; entry < until; entry++) {
        if (is_upheaval(entry->event) && !event_field(entry->event, "flow") &&
            !event_is(entry->event, "record-finished"))
            count_in(&counts, bytes_of_text(entry->event->kind));
    }
    tell_counts(out, "on the way", &counts);
}

static bool is_of_range(const Event *event, int64_t range)
{
    return event_number(event, "range") == range || event_number(event, "new") == range;
}

/* The last few events, the last few on the node at fault, and the last few turning points. */
void tell_range(Buffer *out, const Chronicle *chronicle, int64_t range, const Entry *until)
{
    Line lines[3 * FEW_OF_A_RANGE];
    size_t first = COUNT_OF(lines);
    size_t on_node = 0;
    size_t notable = 0;
    for (size_t i = until->event->id; i-- > 0;) {
        const Entry *entry = &chronicle->entries.items[i];
        const Event *event = entry->event;
        if (!is_of_range(event, range))
            continue;
        if (COUNT_OF(lines) - first < FEW_OF_A_RANGE ||
            (event_weight(event) == WEIGHT_NOTABLE && notable++ < FEW_OF_A_RANGE) ||
            (event->node == until->event->node && on_node++ < FEW_OF_A_RANGE)) {
            lines[--first] = line_of_entry(out->arena, chronicle, entry);
            lines[first].shape = lines[first].text;
        }
    }
    lines_tally(out, arena_format(out->arena, "some of the last events of range %" PRId64, range),
                (LineList){.items = lines + first, .count = COUNT_OF(lines) - first}, SIZE_MAX);
}
