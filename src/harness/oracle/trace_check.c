#include "harness/oracle/trace_check.h"

#include "harness/oracle/invariants.h"
#include "harness/trace/display.h"

enum {
    LONGEST_NODE_NAME = 40
};

static void add_lack(Arena *arena, TextList *lacks, const char *lack)
{
    EACH(known, *lacks) {
        if (strcmp(*known, lack) == 0)
            return;
    }
    APPEND(arena, lacks, lack);
}

/* `need` is one of a PartDefinition's. Whether the trace has what it names. */
static bool meets_need(const ForeignTrace *trace, char *need, TextList *lacks)
{
    Arena *arena = trace->arena;
    char *kind = strsep(&need, ":");
    const char *fields = arena_format(arena, ",%s,", need ? need : "");
    bool must_occur = !strchr(kind, '?');
    const KindCensus *census = map_get(&trace->census, bytes_of_text(strsep(&kind, "?")));
    ASSERT(census);
    const EventSchema *schema = census->schema;

    bool is_met = census->event_count > 0 || !must_occur;
    if (!is_met)
        add_lack(arena, lacks, arena_format(arena, "no %s event", schema->kind));
    for (size_t i = 0; schema->fields[i].name; i++) {
        const FieldSchema *field = &schema->fields[i];
        TracePlace place = census->first_without[i];
        if (!place.file ||
            !(field_is_subject(field) || strstr(fields, arena_format(arena, ",%s,", field->name))))
            continue;
        is_met = false;
        add_lack(arena, lacks,
                 arena_format(arena, "%s has no \"%s\" at %s:%zu", schema->kind, field->name,
                              place.file, place.line));
    }
    return is_met;
}

/* TRACE-7 */
static bool has_data_for(const ForeignTrace *trace, Part part, TextList *lacks)
{
    bool has_data = true;
    for (char *needs = arena_copy_text(trace->arena, part_definitions[part].needs); needs;)
        has_data &= meets_need(trace, strsep(&needs, " "), lacks);
    return has_data;
}

static const char *describe_violation(const ForeignTrace *trace, const InvariantTally *tally)
{
    Arena *arena = trace->arena;
    Bytes name = trace->nodes.entries.items[tally->violating_node - 1].key;
    const char *node = display_line(arena, name, LONGEST_NODE_NAME);
    if (tally->violating_event == 0)
        return arena_format(arena, "the end, on node %s: %s", node, tally->violation);
    const ForeignEvent *event = &trace->events.items[tally->violating_event - 1];
    return arena_format(arena, "%s:%zu, %s on node %s: %s", event->place.file, event->place.line,
                        event->schema->kind, node, tally->violation);
}

static void take_tally(const ForeignTrace *trace, const InvariantTally *tally,
                       InvariantVerdict *verdict)
{
    verdict->event_count = tally->event_count;
    if (tally->event_count == 0 && verdict->lacks.count == 0)
        APPEND(trace->arena, &verdict->lacks, "no event puts it to the test");
    if (!tally->violation)
        return;
    verdict->violation = describe_violation(trace, tally);
    verdict->is_violated_at_rest = tally->violating_event == 0;
    verdict->violation_order = verdict->is_violated_at_rest ? UINT64_MAX : tally->violating_event;
}

InvariantVerdictList trace_check(const ForeignTrace *trace, bool ends_at_rest)
{
    InvariantVerdictList verdicts = {0};
    bool is_excused[PART_COUNT];
    for (Part part = 0; part < PART_COUNT; part++) {
        int invariant = part_definitions[part].invariant;
        if (verdicts.count == 0 || LAST(verdicts).invariant != invariant)
            APPEND(trace->arena, &verdicts, {.invariant = invariant});
        is_excused[part] = !has_data_for(trace, part, &LAST(verdicts).lacks);
    }

    Invariants *invariants = invariants_create(trace->arena, (uint32_t)trace->nodes.entries.count);
    const InvariantTally *tallies = invariants_survey(invariants, is_excused);
    uint64_t id = 0;
    EACH(event, trace->events) {
        id++;
        invariants_observe(invariants, &(Event){.id = id,
                                                .node = event->node,
                                                .kind = event->schema->kind,
                                                .fields = event->fields,
                                                .field_count = event->field_count});
    }
    if (ends_at_rest)
        (void)invariants_finish(invariants);
    EACH(verdict, verdicts)
        take_tally(trace, &tallies[verdict->invariant], verdict);
    return verdicts;
}
