#include "harness/replay/account.h"

#include <inttypes.h>

#include "harness/replay/causes.h"
#include "harness/replay/circumstances.h"
#include "harness/replay/loose_ends.h"
#include "harness/replay/plan_table.h"
#include "harness/trace/display.h"

enum {
    MOST_CAUSES = 14,
    MOST_CAUSES_BESIDE_A_RANGE = 7,
    MOST_ATTEMPTS = 5,
    FEW_RECENT = 3,
    FEW_EARLIER = 2,
    MOST_STATEMENTS = 20,
    MOST_LOOSE_ENDS = 8,
    MOST_EVENTS_OF_A_FIBER = 6,
    LONGEST_SQL = 46,
};

static void append_ending(Buffer *text, const Chronicle *chronicle, const Task *task)
{
    const Entry *finish = task_finish(task);
    if (finish && !event_says(finish->event, "sqlstate", "00000"))
        buffer_format(text, " => %.*s", BYTES_ARGUMENTS(event_bytes(finish->event, "sqlstate")));
    else if (finish && event_number(finish->event, "rows") > 0)
        buffer_format(text, " => rows=%" PRId64, event_number(finish->event, "rows"));
    else if (!finish && task->is_statement)
        buffer_append_text(text, chronicle_downfall_after(chronicle, task->last)
                                     ? " => lost with its node"
                                     : " => no end");
}

/* What its own fiber tells of it, of which the timestamps are those of its last try. */
typedef struct Career {
    int64_t snapshot;
    int64_t commit;
    const Event *retry; /* the last */
} Career;

static Career career_of(const Task *task)
{
    Career career = {0};
    for (const Entry *entry = task->last; entry; entry = entry->previous) {
        const Event *event = entry->event;
        if (event_is(event, "transaction-began") && !career.snapshot)
            career.snapshot = event_number(event, "timestamp");
        else if (event_is(event, "transaction-validated") && !career.snapshot)
            career.commit = event_number(event, "timestamp");
        else if (event_is(event, "statement-retried") && !career.retry)
            career.retry = event;
    }
    return career;
}

static Line line_of_task(Arena *arena, const Chronicle *chronicle, const Task *task)
{
    Nanoseconds duration = task->last->event->time - task->first->event->time;
    Career career = career_of(task);
    Buffer text = {.arena = arena};
    buffer_format(&text, "%s %zu: %s", task->is_statement ? "line" : "checking line", task->line,
                  display_line(arena, task->sql, LONGEST_SQL));
    append_ending(&text, chronicle, task);
    if (career.snapshot)
        buffer_format(&text, " read@%" PRId64, career.snapshot);
    if (career.commit)
        buffer_format(&text, " commit@%" PRId64, career.commit);
    if (career.retry)
        buffer_format(&text, ", retried after %.*s,",
                      BYTES_ARGUMENTS(event_bytes(career.retry, "sqlstate")));
    buffer_format(&text, " in %s", display_duration(arena, duration));
    return (Line){task->first, arena_format(arena, "n%u", task->first->event->node),
                  buffer_text(&text), arena_format(arena, "%zu", task->number), WEIGHT_NOTABLE};
}

static void tell_tasks(Buffer *out, const char *heading, const Chronicle *chronicle, TaskList tasks,
                       size_t most)
{
    LineList lines = {0};
    EACH(task, tasks)
        APPEND(out->arena, &lines, line_of_task(out->arena, chronicle, *task));
    lines_tally(out, heading, lines, most);
}

/* An error in SQL or in data is an answer like any other. */
static bool is_troubled(const Task *task)
{
    static const char *const classes[] = {"08", "40", "53", "57", "58", "XX"};
    const Entry *finish = task_finish(task);
    bool has_trouble = !finish || career_of(task).retry;
    for (size_t i = 0; i < COUNT_OF(classes) && !has_trouble; i++)
        has_trouble =
            bytes_start_with(event_bytes(finish->event, "sqlstate"), bytes_of_text(classes[i]));
    return has_trouble;
}

/* The last few, then a few commits, then a few in trouble: a failure often comes of what they left.
 */
static void tell_other_statements(Buffer *out, const Chronicle *chronicle, const Focus *focus,
                                  const Entry *until)
{
    const Task *tasks[FEW_RECENT + 2 * FEW_EARLIER];
    size_t first = COUNT_OF(tasks);
    size_t commits = 0;
    size_t troubled = 0;
    for (size_t i = chronicle->tasks.count; i-- > 0 && first > 0;) {
        const Task *task = chronicle->tasks.items[i];
        if (!task->is_statement || task->first >= until || focus_has_task(focus, task))
            continue;
        if (COUNT_OF(tasks) - first < FEW_RECENT ||
            (is_troubled(task) && troubled++ < FEW_EARLIER) ||
            (career_of(task).commit && commits++ < FEW_EARLIER))
            tasks[--first] = task;
    }
    tell_tasks(out, "some other statements", chronicle,
               (TaskList){.items = tasks + first, .count = COUNT_OF(tasks) - first}, SIZE_MAX);
}

static void tell_fiber(Buffer *out, const Chronicle *chronicle, const Entry *last)
{
    Arena *arena = out->arena;
    const Site *death = &chronicle->death;
    if (!death->node) {
        buffer_append_text(out, "\nthe run died outside any node, or was killed\n");
        return;
    }
    const char *heading =
        death->fiber ? arena_format(arena, "the run died in the fiber \"%s\" of n%u",
                                    death->fiber_name, death->node)
                     : arena_format(arena, "the run died as n%u took a message", death->node);
    if (last->site->node != death->node || last->site->fiber != death->fiber) {
        buffer_format(out, "\n%s, before its first event\n", heading);
        return;
    }
    Line lines[MOST_EVENTS_OF_A_FIBER];
    size_t first = COUNT_OF(lines);
    for (const Entry *entry = last; entry && first > 0; entry = entry->previous) {
        lines[--first] = line_of_entry(arena, chronicle, entry);
        lines[first].shape = arena_format(arena, "%zu", first);
    }
    lines_tally(out, arena_format(arena, "%s, after", heading),
                (LineList){.items = lines + first, .count = COUNT_OF(lines) - first}, SIZE_MAX);
}

static EntryList tell_causes(Buffer *out, const Chronicle *chronicle, const Focus *focus)
{
    EntryList chain = causes_of(out->arena, focus->entry);
    lines_tell(out, arena_format(out->arena, "what led to #%" PRIu64, focus->entry->event->id),
               causes_as_lines(out->arena, chronicle, chain),
               focus->range ? MOST_CAUSES_BESIDE_A_RANGE : MOST_CAUSES);
    return chain;
}

static void tell_statements(Buffer *out, const Chronicle *chronicle, const Focus *focus,
                            const Entry *end)
{
    if (focus->kind == FOCUS_TRANSACTIONS) {
        tell_tasks(out, "the transactions", chronicle, focus->tasks, MOST_STATEMENTS);
        return;
    }
    tell_other_statements(out, chronicle, focus, end);
    if (focus->name)
        tell_tasks(out,
                   arena_format(out->arena,
                                "the last statement to name \"%s\", and those beside it",
                                display_line(out->arena, bytes_of_text(focus->name), LONGEST_SQL)),
                   chronicle, focus->tasks, MOST_STATEMENTS);
    else if (focus->tasks.count > 1)
        tell_tasks(out, "what ran for the record", chronicle, focus->tasks, MOST_ATTEMPTS);
}

/* REPLAY-7 */
static void tell_stall(Buffer *out, const Chronicle *chronicle)
{
    lines_tally(out, "who waits for whom", loose_ends_find(out->arena, chronicle), MOST_LOOSE_ENDS);
    lines_tally(out, "again and again at the end", loose_ends_repeating(out->arena, chronicle),
                MOST_ATTEMPTS);
}

/* Whether one chain of causes can explain it. */
static bool has_one_thread(const Focus *focus)
{
    if (focus->kind == FOCUS_TRANSACTIONS)
        return focus->tasks.count <= MOST_ATTEMPTS;
    return focus->kind != FOCUS_AUDIT || focus->task;
}

/* REPLAY-2 */
void account_of_failure(Buffer *out, const Chronicle *chronicle, const Focus *focus)
{
    if (!focus->entry)
        return;
    bool is_audit = focus->kind == FOCUS_AUDIT;
    const Entry *end = focus->is_stall ? &LAST(chronicle->entries) : focus->entry;
    tell_knobs(out, chronicle, end);
    if (is_audit)
        tell_upheavals(out, chronicle);
    tell_faults(out, chronicle, focus->start, focus->name ? LAST(focus->tasks)->last : end);
    tell_statements(out, chronicle, focus, end);
    if (focus->is_stall)
        tell_stall(out, chronicle);
    if (focus->kind == FOCUS_CRASH)
        tell_fiber(out, chronicle, focus->entry);

    EntryList chain = {0};
    if (has_one_thread(focus) && focus->plan && !focus->range)
        plan_table_format(out, focus->plan);
    if (has_one_thread(focus))
        chain = tell_causes(out, chronicle, focus);
    if (focus->range)
        tell_range(out, chronicle, focus->range, end);
    else if (!is_audit || focus->task)
        tell_meanwhile(out, chronicle, focus, chain);
}

void account_of_success(Buffer *out, const Chronicle *chronicle)
{
    if (chronicle->entries.count == 0)
        return;
    Arena *arena = out->arena;
    const Entry *last = &LAST(chronicle->entries);
    size_t statement_count = 0;
    size_t message_count = 0;
    EACH(task, chronicle->tasks)
        statement_count += (*task)->is_statement;
    EACH(entry, chronicle->entries)
        message_count += event_is(entry->event, "message-sent");
    buffer_format(
        out, "in %s of virtual time: nodes=%u statements=%zu plans=%zu messages=%zu events=%zu\n",
        display_duration(arena, last->event->time), chronicle->node_count, statement_count,
        chronicle->plans.count, message_count, chronicle->entries.count);
    tell_knobs(out, chronicle, last);
    tell_upheavals(out, chronicle);
    tell_faults(out, chronicle, chronicle->entries.items, last);
}
