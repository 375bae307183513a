#include "harness/replay/focus.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/script/client_plans.h"
#include "harness/script/session_directives.h"
#include "harness/script/words.h"
#include "kv/range/descriptor.h"

/* REPLAY-4: those after `word` in any case, as in "line 3", "Lines 3 and 4" or "lines 3, 4". */
static NumberList numbers_after(Arena *arena, const char *text, const char *word)
{
    NumberList numbers = {0};
    for (const char *at = text; (at = strcasestr(at, word));) {
        bool is_whole = at == text || !isalpha((unsigned char)at[-1]);
        at += strlen(word);
        bool is_plural = *at == 's';
        at += is_plural;
        for (bool goes_on = is_whole && *at == ' '; goes_on && isdigit((unsigned char)at[1]);) {
            char *end = NULL;
            APPEND(arena, &numbers, strtoull(at, &end, 10));
            at = end + (strncmp(end, " and ", strlen(" and ")) ? *end == ',' : strlen(" and"));
            goes_on = is_plural && at != end && *at == ' ';
        }
    }
    return numbers;
}

static bool has_number(NumberList numbers, uint64_t number)
{
    EACH(item, numbers) {
        if (*item == number)
            return true;
    }
    return false;
}

static void add_transactions(Arena *arena, const ClientPlan *client, NumberList named,
                             NumberList *lines)
{
    EACH(transaction, client->transactions) {
        bool is_named = false;
        EACH(statement, *transaction)
            is_named |= has_number(named, statement->line);
        for (size_t i = 0; is_named && i < transaction->count; i++)
            APPEND(arena, lines, transaction->items[i].line);
    }
}

/* The lines of every transaction that has a line among those named. */
static NumberList lines_of_transactions(Arena *arena, const Record *check, NumberList named)
{
    NumberList lines = {0};
    const CheckPlan *plan = check->details;
    EACH(client, plan->clients)
        add_transactions(arena, *client, named, &lines);
    if (lines.count == 0 || has_number(named, check->line))
        APPEND(arena, &lines, check->line);
    return lines;
}

/* An awaited record's SQL was sent by the `start` before it. */
static size_t line_of_sql(const Script *script, const Record *record)
{
    const Record *sender = record;
    while (record->is_awaited && sender > script->records.items &&
           (sender->type->perform != start_perform || sender->session != record->session))
        sender--;
    return sender->line;
}

static TaskList tasks_at(Arena *arena, const Chronicle *chronicle, NumberList lines)
{
    TaskList tasks = {0};
    EACH(task, chronicle->tasks) {
        if (has_number(lines, (*task)->line) && ((*task)->is_statement || (*task)->sql.size > 0))
            APPEND(arena, &tasks, *task);
    }
    return tasks;
}

typedef bool EntryTest(const Entry *entry, const void *subject);

static const Entry *last_entry(const Chronicle *chronicle, EntryTest *test, const void *subject)
{
    for (size_t i = chronicle->entries.count; i-- > 0;) {
        if (test(&chronicle->entries.items[i], subject))
            return &chronicle->entries.items[i];
    }
    return NULL;
}

static bool is_of_fiber(const Entry *entry, const void *subject)
{
    const Site *site = subject;
    return entry->site->node == site->node && entry->site->fiber == site->fiber;
}

static bool is_within_record(const Entry *entry, const void *line)
{
    return entry->site->record_line == *(const size_t *)line &&
           event_weight(entry->event) > WEIGHT_NOISE;
}

static bool is_of_task(const Entry *entry, const void *task)
{
    return entry->task == task;
}

static bool is_of_flow(const Entry *entry, const void *start)
{
    return event_number(entry->event, "flow") == ((const Entry *)start)->flow &&
           entry->event->node == ((const Entry *)start)->event->node;
}

/* The last event of a statement that never ended although its node stayed up, or of a leaked flow.
 */
static const Entry *end_of_what_is_stuck(const Chronicle *chronicle)
{
    EACH(task, chronicle->tasks) {
        if ((*task)->is_statement && !task_finish(*task) &&
            !chronicle_downfall_after(chronicle, (*task)->last))
            return last_entry(chronicle, is_of_task, *task);
    }
    EACH(entry, chronicle->entries) {
        if (flow_outlives_statement(chronicle, entry))
            return last_entry(chronicle, is_of_flow, entry);
    }
    return NULL;
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strcasestr(at, word)); at++) {
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            !isalnum((unsigned char)at[strlen(word)]))
            return true;
    }
    return false;
}

/* For an audit: the last statement to name what it found fault with, and those that ran beside it.
 */
static TaskList tasks_about(Arena *arena, const Chronicle *chronicle, const char *name,
                            const Entry *until)
{
    const Task *naming = NULL;
    EACH(task, chronicle->tasks) {
        if ((*task)->is_statement && (*task)->first < until &&
            has_word(bytes_to_text(arena, (*task)->sql), name))
            naming = *task;
    }
    TaskList tasks = {0};
    EACH(task, chronicle->tasks) {
        if (naming && (*task)->is_statement && (*task)->first <= naming->last &&
            (*task)->last >= naming->first)
            APPEND(arena, &tasks, *task);
    }
    return tasks;
}

static const char *first_quoted(Arena *arena, const char *text)
{
    Bytes rest = bytes_of_text(text);
    (void)take_until(&rest, '"');
    return rest.size > 0 && rest.data[0] != '"' ? bytes_to_text(arena, take_until(&rest, '"'))
                                                : NULL;
}

static const Entry *end_of_last_task(const Focus *focus)
{
    const Entry *end = NULL;
    bool is_statement = false;
    EACH(task, focus->tasks) {
        bool counts = focus->kind == FOCUS_TRANSACTIONS || (*task)->is_statement || !is_statement;
        is_statement |= (*task)->is_statement;
        if (counts && (!end || (*task)->last > end))
            end = (*task)->last;
    }
    return end;
}

static const Entry *failing_entry(const Chronicle *chronicle, const Focus *focus, size_t line)
{
    if (focus->kind == FOCUS_CRASH && chronicle->death.node) {
        const Entry *last = last_entry(chronicle, is_of_fiber, &chronicle->death);
        return last ? last : &LAST(chronicle->entries);
    }
    const Entry *entry =
        focus->is_stall ? end_of_what_is_stuck(chronicle) : end_of_last_task(focus);
    entry = entry ? entry : last_entry(chronicle, is_within_record, &line);
    return entry ? entry : &LAST(chronicle->entries);
}

static const PlanRun *plan_of(const Chronicle *chronicle, const Entry *entry)
{
    const PlanRun *found = chronicle_plan(chronicle, entry->flow);
    for (size_t i = chronicle->plans.count; !found && entry->task && i-- > 0;) {
        const PlanRun *plan = chronicle->plans.items[i];
        if (plan->start->task == entry->task && plan->start <= entry)
            found = plan;
    }
    return found;
}

static const Entry *start_of(const Chronicle *chronicle, const Focus *focus)
{
    if (focus->kind == FOCUS_AUDIT && !focus->task)
        return focus->tasks.count > 0 ? focus->tasks.items[0]->first : chronicle->entries.items;
    const Entry *start = focus->task ? focus->task->first : focus->entry;
    if (focus->tasks.count > 0)
        start = MIN(start, focus->tasks.items[0]->first);
    while (!focus->task && start > chronicle->entries.items &&
           start[-1].site->record_line == focus->entry->site->record_line)
        start--;
    return start;
}

/* Rows and SQL can say anything, so such a text is not searched for events, ranges or waits. */
static bool may_show_rows(const Judgement *judgement, const char *details)
{
    static const char *const of_outcomes[] = {WRONG_RESULT,     MISSING_ERROR, STALE_PLAN,
                                              NOT_SERIALIZABLE, APPLIED_TWICE, COMMIT_MISREPORTED};
    return texts_include(NAMES_OF(of_outcomes), judgement->symptom.name) ||
           strstr(details, "--- expected") || strstr(details, "model: rows");
}

Focus focus_find(Arena *arena, const Rerun *replay, const Finding *failure)
{
    const Chronicle *chronicle = &replay->chronicle;
    const Record *record = failure->record;
    const char *text = bytes_to_text(arena, failure->judgement.details);
    bool is_verdict = !may_show_rows(&failure->judgement, text);
    NumberList events = numbers_after(arena, is_verdict ? text : "", "broken at event");
    NumberList ranges = numbers_after(arena, is_verdict ? text : "", "range");
    Focus focus = {.kind = record ? FOCUS_RECORD : FOCUS_AUDIT,
                   .is_stall = is_verdict && strstr(text, " waits for "),
                   .entry = events.count ? chronicle_entry(chronicle, events.items[0]) : NULL,
                   .range = ranges.count ? (int64_t)ranges.items[0] : 0};
    if (chronicle->entries.count == 0)
        return focus;

    NumberList lines = {0};
    if (focus.entry) {
        focus.kind = FOCUS_EVENT;
        focus.range = event_is(focus.entry->event, "timestamp-given")
                          ? ROOT_RANGE_ID
                          : event_number(focus.entry->event, "range");
    } else if (replay->run.has_crashed && failure == &LAST(replay->run.findings)) {
        focus.kind = FOCUS_CRASH;
    } else if (record && record->type->read_header == check_read && !focus.is_stall) {
        focus.kind = FOCUS_TRANSACTIONS;
        lines = lines_of_transactions(arena, record, numbers_after(arena, text, "line"));
    } else if (record) {
        APPEND(arena, &lines, line_of_sql(replay->run.script, record));
    }
    focus.tasks = tasks_at(arena, chronicle, lines);
    if (!focus.entry)
        focus.entry = failing_entry(chronicle, &focus, record ? record->line : 0);
    if (focus.kind == FOCUS_RECORD && record->type->kind != RECORD_DIRECTIVE &&
        focus.tasks.count == 0 && !focus.is_stall)
        focus.kind = FOCUS_AUDIT; /* which comes before some records */
    if (focus.kind != FOCUS_AUDIT || focus.is_stall) {
        focus.task = focus.entry->task;
        focus.plan = plan_of(chronicle, focus.entry);
    } else if ((focus.name = first_quoted(arena, text))) {
        focus.tasks = tasks_about(arena, chronicle, focus.name, focus.entry);
        focus.name = focus.tasks.count > 0 ? focus.name : NULL;
    }
    focus.start = start_of(chronicle, &focus);
    return focus;
}

bool focus_has_task(const Focus *focus, const Task *task)
{
    EACH(item, focus->tasks) {
        if (*item == task)
            return true;
    }
    return task && task == focus->task;
}
