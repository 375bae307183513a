#include "harness/replay/causes.h"

#include <inttypes.h>
#include <string.h>

#define LONGEST_WORK (60 * MILLISECONDS)

enum {
    MOST_CAUSES_WITHOUT_TASK = 200,
    MOST_PARTS_OF_A_ROUND = 5,
};

/* What a daemon did before its last sleep is no cause worth telling. */
static bool is_by_the_clock(const Entry *entry)
{
    return entry->site->is_daemon && entry->cause && entry->cause == entry->previous &&
           entry->event->time - entry->cause->event->time > LONGEST_WORK;
}

/* When another's work wakes a task, that is followed back to where the task began to wait. */
EntryList causes_of(Arena *arena, const Entry *end)
{
    const Task *task = end->task;
    EntryList chain = {0};
    const Entry *rejoining = NULL;
    for (const Entry *entry = end; entry;) {
        APPEND(arena, &chain, entry);
        if (task ? entry == task->first
                 : chain.count == MOST_CAUSES_WITHOUT_TASK || is_by_the_clock(entry))
            break;
        if (task && entry->task == task)
            rejoining = entry_rejoining(entry);
        entry =
            rejoining && (!entry->cause || entry->cause <= rejoining) ? rejoining : entry->cause;
    }
    for (size_t i = 0; i < chain.count / 2; i++) {
        const Entry *earlier = chain.items[chain.count - 1 - i];
        chain.items[chain.count - 1 - i] = chain.items[i];
        chain.items[i] = earlier;
    }
    return chain;
}

typedef struct Teller {
    Arena *arena;
    const Chronicle *chronicle;
    LineList lines;
    size_t round_parts; /* of the last line, if that is a round of Raft; else 0 */
} Teller;

static bool says(const Entry *entry, const char *words)
{
    return entry->says && strstr(entry->says, words);
}

/* What every statement asks on its way: names, descriptors, statistics and addresses. */
static bool is_look_up(const Entry *entry)
{
    return event_says(entry->event, "method", "range-batch") && !says(entry, " table") &&
           !says(entry, " record") && (says(entry, "get ") || says(entry, "scan "));
}

/* Its answers are told by `flow-accepted` and `report-received`. */
static Line line_of_set_up(Line line)
{
    bool is_request =
        line.entry->opening && line.entry->opening->event->node == line.entry->event->node;
    return (Line){line.entry, line.place, "setup-flow", line.shape,
                  is_request ? WEIGHT_STEP : WEIGHT_NOISE};
}

static Line line_of_hop(const Teller *teller, const Entry *sent)
{
    Line line = line_of_entry(teller->arena, teller->chronicle, sent);
    bool is_error = event_says(sent->event, "frame", "end") && says(sent, ": ");
    if (is_error)
        line.weight = WEIGHT_NOTABLE;
    else if (event_says(sent->event, "method", "flow-stream") || is_look_up(sent))
        line.weight = WEIGHT_NOISE; /* a stream has events of its own */
    else if (event_says(sent->event, "method", "setup-flow"))
        line = line_of_set_up(line);
    else if (sent->says && strcmp(sent->says, "timestamp") == 0)
        line.weight = WEIGHT_ROUTINE;
    return line;
}

/* False if the call is not among the lines. */
static bool add_reply_to_call(Teller *teller, const Entry *reply)
{
    if (!reply->opening || !event_says(reply->opening->event, "frame", "call"))
        return false;
    for (size_t i = teller->lines.count;
         i-- > 0 && teller->lines.items[i].entry >= reply->opening;) {
        Line *call = &teller->lines.items[i];
        if (call->entry != reply->opening)
            continue;
        if (*reply->says)
            call->text = arena_format(teller->arena, "%s => %s", call->text, reply->says);
        if (says(reply, "refused") || says(reply, "conflicts") || says(reply, ": ")) {
            call->weight = WEIGHT_STEP;
            call->shape = arena_format(teller->arena, "%s in vain", call->shape);
        }
        for (Line *within = call; call->weight == WEIGHT_NOISE && within <= &LAST(teller->lines);
             within++)
            within->weight = within->weight == WEIGHT_ROUTINE ? WEIGHT_NOISE : within->weight;
        return true;
    }
    return false;
}

/* NULL if the round's line can do without it. */
static const char *part_of_round(const Teller *teller, const Entry *entry)
{
    Arena *arena = teller->arena;
    const Event *event = entry->event;
    bool is_first = teller->round_parts == 0;
    if (event_is(event, "disk-sync"))
        return is_first ? "disk-sync" : arena_format(arena, "n%u disk-sync", event->node);
    if (event_is(event, "entries-committed"))
        return arena_format(arena, "n%u commits %" PRId64, event->node,
                            event_number(event, "index"));
    if (!event_is(event, "message-sent"))
        return NULL;
    if (is_first)
        return arena_format(arena, "raft: %s", entry->says);
    const char *kind = strchr(entry->says, ' ');
    kind = kind ? kind + 1 : entry->says;
    return arena_format(arena, "n%u->n%" PRId64 " %.*s", event->node, event_number(event, "to"),
                        (int)strcspn(kind, " ,"), kind);
}

static void add_to_round(Teller *teller, const Entry *entry)
{
    if (teller->round_parts == MOST_PARTS_OF_A_ROUND)
        teller->round_parts = 0;
    const char *part = part_of_round(teller, entry);
    if (!part)
        return;
    if (teller->round_parts++ == 0) {
        Line line = line_of_entry(teller->arena, teller->chronicle, entry);
        APPEND(teller->arena, &teller->lines, {entry, line.place, part, "raft", WEIGHT_ROUTINE});
    } else {
        LAST(teller->lines).text =
            arena_format(teller->arena, "%s; %s", LAST(teller->lines).text, part);
    }
    if (event_is(entry->event, "disk-sync")) {
        LAST(teller->lines).weight = WEIGHT_STEP;
        LAST(teller->lines).shape = "raft and disk";
    }
}

static bool belongs_to_round(const Event *event)
{
    Layer layer = event_layer(event);
    return event_weight(event) < WEIGHT_NOTABLE &&
           (layer == LAYER_RAFT || layer == LAYER_DISK || event_says(event, "method", "raft"));
}

/* A message counts only if the chain goes on with its arrival. */
static void add_entry(Teller *teller, const Entry *entry, const Entry *next)
{
    const Event *event = entry->event;
    bool is_sent = event_is(event, "message-sent");
    if (event_weight(event) == WEIGHT_NOISE || event_is(event, "message-received") ||
        event_says(event, "fault", "point") || (is_sent && next != entry->receipt))
        return;
    if (belongs_to_round(event)) {
        add_to_round(teller, entry);
        return;
    }
    teller->round_parts = 0;
    if (is_sent && add_reply_to_call(teller, entry))
        return;
    APPEND(teller->arena, &teller->lines,
           is_sent ? line_of_hop(teller, entry)
                   : line_of_entry(teller->arena, teller->chronicle, entry));
}

LineList causes_as_lines(Arena *arena, const Chronicle *chronicle, EntryList chain)
{
    Teller teller = {.arena = arena, .chronicle = chronicle};
    for (size_t i = 0; i + 1 < chain.count; i++)
        add_entry(&teller, chain.items[i], chain.items[i + 1]);
    APPEND(arena, &teller.lines, line_of_entry(arena, chronicle, LAST(chain)));
    return teller.lines;
}
