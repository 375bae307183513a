#include "harness/script/event_directives.h"

#include "harness/script/driver.h"
#include "harness/script/words.h"

typedef struct EventsDirective {
    EventForm form;
    Nanoseconds grain;
} EventsDirective;

/* Adds the event's fields to `known`. Of the conditions, it gets those on fields that it has. */
static Error *read_watched(const Arguments *arguments, Bytes word, EventChoice *choice,
                           TextList *known)
{
    Arena *arena = arguments->arena;
    EventPattern pattern = {0};
    const Term *event = NULL;
    TRY(word_read_event(arguments, word, &pattern, &event));
    TextList names = event_field_names(arena, event);
    EACH(name, names)
        APPEND(arena, known, *name);

    LIST(FieldPattern) fields = {0};
    BytesList conditions = argument_values(arguments, "where");
    EACH(condition, conditions) {
        Bytes value = *condition;
        size_t position = word_position(take_until(&value, '='), names);
        if (value.size == 0)
            return MALFORMED(arena, "where= takes FIELD=VALUE");
        if (position < names.count)
            APPEND(arena, &fields, {names.items[position], bytes_to_text(arena, value)});
    }
    pattern.fields = fields.items;
    pattern.field_count = fields.count;
    APPEND(arena, &choice->patterns, pattern);
    return NULL;
}

static Error *check_known(Arena *arena, Bytes field, TextList known)
{
    if (word_position(field, known) < known.count)
        return NULL;
    return MALFORMED(arena, "no watched event has the field \"%.*s\"%s", BYTES_ARGUMENTS(field),
                     word_suggestion(arena, field, known));
}

/* TEST-60 */
Error *watch_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    EventChoice *choice = NEW(arena, EventChoice);
    record->details = choice;
    TRY(arguments_read(arena, script, rest, "show where", &arguments));
    if (arguments.words.count == 0)
        return MALFORMED(arena, "expected \"watch EVENT... [show=(FIELD, ...)]\"");

    TextList known = {0};
    EACH(word, arguments.words)
        TRY(read_watched(&arguments, *word, choice, &known));
    BytesList conditions = argument_values(&arguments, "where");
    EACH(condition, conditions) {
        Bytes value = *condition;
        TRY(check_known(arena, take_until(&value, '='), known));
    }
    BytesList shown = argument_values(&arguments, "show");
    EACH(field, shown) {
        TRY(check_known(arena, *field, known));
        APPEND(arena, &choice->shown, bytes_to_text(arena, *field));
    }
    return NULL;
}

static void stop_watching(Driver *driver)
{
    if (driver->event_log)
        event_log_destroy(driver->event_log);
    driver->event_log = NULL;
}

Error *watch_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    stop_watching(driver);
    Error *error = driver_set_stage(driver, arena, record);
    driver->event_log = event_log_create(driver->arena, record->details);
    return error;
}

static bool is_watching(const Script *script)
{
    for (size_t i = script->records.count; i-- > 0;) {
        const Record *record = &script->records.items[i];
        Performer *perform = record->type->perform;
        if (!record->is_skipped && (perform == watch_perform || perform == events_perform))
            return perform == watch_perform;
    }
    return false;
}

Error *events_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    static const char *const form_names[] = {
        [EVENTS_BY_TIME] = "time",
        [EVENTS_BY_NODE] = "node",
        [EVENTS_BY_COUNT] = "count",
        [EVENTS_BY_KIND] = "kind",
    };
    Arguments arguments;
    EventsDirective *directive = NEW(arena, EventsDirective);
    record->details = directive;
    record->expectation.kind = EXPECT_OUTPUT;
    TRY(arguments_read(arena, script, rest, "by gaps", &arguments));
    TRY(arguments_expect_words(&arguments, 0, "events [by=FORM] [gaps=DURATION]"));
    if (!is_watching(script))
        return MALFORMED(arena, "\"events\" needs a \"watch\" before it");

    size_t form = EVENTS_BY_NODE;
    TRY(argument_choice(&arguments, "by", NAMES_OF(form_names), &form));
    directive->form = (EventForm)form;
    if (form >= EVENTS_BY_COUNT && argument_is_given(&arguments, "gaps"))
        return MALFORMED(arena, "gaps= needs by=node or by=time");
    return argument_duration(&arguments, "gaps", &directive->grain);
}

/* A statement returns before the last of its remote flows has heard of that, or even begun. */
static Error *await_last_events(Driver *driver, Arena *arena)
{
    TRY(driver_let_news_spread(driver, arena));
    TRY(cluster_await_flows(driver->cluster, arena));
    return driver_let_news_spread(driver, arena);
}

Error *events_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    const EventsDirective *directive = record->details;
    if (!driver_has_busy_session(driver))
        TRY(await_last_events(driver, arena));
    Buffer output = {.arena = arena};
    if (driver->event_log)
        event_log_format(&output, driver->event_log, directive->form, directive->grain);
    outcome->output = buffer_bytes(&output);
    stop_watching(driver);
    return NULL;
}
