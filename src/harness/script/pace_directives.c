#include "harness/script/pace_directives.h"

#include "harness/script/driver.h"
#include "harness/script/pins.h"
#include "harness/script/words.h"

typedef struct KnobDirective {
    Knob knob;
    uint64_t value;
    const EventPattern *at;
} KnobDirective;

/* TEST-55 */
Error *knob_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    KnobDirective *directive = NEW(arena, KnobDirective);
    record->details = directive;
    TRY(arguments_read(arena, script, rest, "at", &arguments));
    TRY(arguments_expect_words(&arguments, 2, "knob NAME VALUE"));
    TRY(words_read_knob(arena, arguments.words.items[0], arguments.words.items[1], &directive->knob,
                        &directive->value));
    TRY(argument_event(&arguments, "at", &directive->at));
    if (directive->at && !record->is_optional)
        script->tolerance = BEARS_NO_FAULT; /* under which the event might never come */
    return NULL;
}

static void set_knob(Driver *driver, const void *details)
{
    const KnobDirective *directive = details;
    simulator_set_knob(driver->simulator, directive->knob, directive->value);
}

Error *knob_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    const KnobDirective *directive = record->details;
    if (directive->at)
        TRY(driver_set_stage(driver, arena, record));
    TRY(driver_act_at(driver, arena, record, directive->at, set_knob, directive));
    return NULL;
}

Error *sleep_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    Nanoseconds *duration = NEW(arena, Nanoseconds);
    record->details = duration;
    TRY(arguments_read(arena, script, rest, "", &arguments));
    TRY(arguments_expect_words(&arguments, 1, "sleep DURATION"));
    return word_read_duration(&arguments, arguments.words.items[0], duration);
}

/* TEST-56 */
Error *sleep_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    return simulator_run_for(driver->simulator, arena, *(const Nanoseconds *)record->details);
}

Error *settle_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    (void)record;
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "", &arguments));
    return arguments_expect_words(&arguments, 0, record->type->name);
}

/* TEST-56 */
Error *settle_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)record;
    (void)outcome;
    cluster_suspend_faults(driver->cluster);
    Error *error = cluster_settle(driver->cluster, arena);
    cluster_resume_faults(driver->cluster);
    return error;
}

/* TEST-81 */
Error *calm_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    TRY(cluster_heal(driver->cluster, arena));
    return settle_perform(driver, arena, record, outcome);
}
