#include "fuzz/explore/explore.h"

#include <string.h>

#include "fuzz/explore/variant.h"
#include "harness/script/reader.h"
#include "harness/script/signature.h"
#include "harness/script/words.h"

enum {
    RUNS_FOR_EACH_JOB = 16, /* between two questions of whether to stop */
};

typedef LIST(const Variant *) VariantList;

typedef struct Explorer {
    Arena *arena;
    const ExploreOptions *options;
    const Script *original;
    Coverage *coverage;
    LIST(size_t) records; /* to explore */
    VariantList held;     /* at this depth, for the next to build on */
    bool has_stopped;
} Explorer;

/* A variant's run of one record, from which the next deviations are listed. */
typedef struct Survey {
    const Variant *variant;
    size_t record;
    EventList events;
    uint64_t trace_hash;
} Survey;

static Error *prepare_run(const Explorer *explorer, Arena *arena, const Variant *variant,
                          TestRun *run)
{
    const Script *original = explorer->original;
    Script *script = NEW(arena, Script);
    *run = explorer->options->run;
    run->script = script;
    run->stops_at_failure = true;
    return script_parse(arena, original->path, variant_text(arena, original, variant),
                        original->node_count, script);
}

static bool starts_with_any(const char *symptom, TextList starts)
{
    EACH(start, starts) {
        if (strncmp(symptom, *start, strlen(*start)) == 0)
            return true;
    }
    return false;
}

/* EXPLORE-4 */
static bool has_gone_astray(Arena *arena, const Variant *variant, const Finding *failure)
{
    static const char *const of_the_script[] = {"wrong-output", "the-directive-never-fired",
                                                "the-statement-", "unexpected-error-55000"};
    static const char *const of_a_fault[] = {"unexpected-error-08", "unexpected-error-40",
                                             "unexpected-error-58"};
    const char *symptom = signature_of(arena, failure).symptom;
    bool sees_faults = failure->record && failure->record->session && variant_has_fault(variant);
    return starts_with_any(symptom, NAMES_OF(of_the_script)) ||
           (sees_faults && starts_with_any(symptom, NAMES_OF(of_a_fault)));
}

static void judge_run(Explorer *explorer, Arena *arena, const Survey *survey,
                      const Variant *variant, const TestRun *run)
{
    const ExploreOptions *options = explorer->options;
    DeviationCounts *counts = &explorer->coverage->by_kind[variant->deviation.kind];
    const Finding *failure = test_run_failure(run);
    counts->tried++;
    if (!failure && run->tally.trace_hash == survey->trace_hash) {
        counts->idle++;
    } else if (failure && has_gone_astray(arena, variant, failure)) {
        counts->astray++;
    } else if (failure) {
        counts->failed++;
        options->take_failure(options->context, run, failure);
    } else if (variant_depth(variant) < options->bound) {
        Variant *kept = arena_copy(explorer->arena, variant, sizeof *variant);
        kept->deviation.directive = arena_copy_text(explorer->arena, variant->deviation.directive);
        APPEND(explorer->arena, &explorer->held, kept);
    }
}

static Error *try_batch(Explorer *explorer, Arena *arena, const Survey *survey, DeviationList batch)
{
    Variant *variants = NEW_ARRAY(arena, Variant, batch.count);
    TestRun *runs = NEW_ARRAY(arena, TestRun, batch.count);
    for (size_t i = 0; i < batch.count; i++) {
        variants[i] = (Variant){survey->variant, survey->record, batch.items[i]};
        TRY(prepare_run(explorer, arena, &variants[i], &runs[i]));
    }
    TRY(test_runs_perform(arena, runs, batch.count, explorer->options->job_count));
    for (size_t i = 0; i < batch.count; i++) {
        if (runs[i].tally.passed + runs[i].tally.failed > 0)
            judge_run(explorer, arena, survey, &variants[i], &runs[i]);
        else
            explorer->has_stopped = true; /* a signal has kept it from running */
    }
    return NULL;
}

/* Each set of deviations is tried once: with its members in the order of their events. */
static DeviationList list_next(const Explorer *explorer, Arena *arena, const Survey *survey)
{
    const Variant *variant = survey->variant;
    bool may_fault = explorer->options->has_faults && !variant_has_fault(variant);
    DeviationList next = {0};
    for (DeviationKind kind = 0; kind < DEVIATION_KIND_COUNT; kind++) {
        if (deviation_is_fault(kind) && !may_fault)
            continue;
        DeviationList all =
            deviations_list(arena, kind, survey->events, explorer->original->node_count);
        EACH(deviation, all) {
            if (!variant || variant->record < survey->record ||
                variant->deviation.moment < deviation->moment)
                APPEND(arena, &next, *deviation);
        }
    }
    EACH(deviation, next)
        explorer->coverage->by_kind[deviation->kind].listed++;
    return next;
}

static Error *try_deviations(Explorer *explorer, Arena *arena, const Survey *survey)
{
    const ExploreOptions *options = explorer->options;
    DeviationList rest = list_next(explorer, arena, survey);
    Arena *batch_arena = arena_create_child(arena);
    while (rest.count > 0 && !explorer->has_stopped) {
        explorer->has_stopped = options->should_stop(options->context, explorer->coverage);
        if (explorer->has_stopped)
            break;
        size_t count = MIN(rest.count, RUNS_FOR_EACH_JOB * options->job_count);
        TRY(try_batch(explorer, batch_arena, survey,
                      (DeviationList){.items = rest.items, .count = count}));
        rest.items += count;
        rest.count -= count;
        arena_reset(batch_arena);
    }
    return NULL;
}

/* None if the run ended before the record had. */
static EventList events_of_record(const TestRun *run, size_t position)
{
    EventList all = recording_events(run->recording);
    for (size_t i = 1; i < run->findings.count; i++) {
        const Finding *finding = &run->findings.items[i];
        if (finding->record != &run->script->records.items[position])
            continue;
        size_t first = MIN(finding[-1].last_event, all.count);
        return (EventList){.items = all.items + first,
                           .count = MIN(finding->last_event, all.count) - first};
    }
    return (EventList){0};
}

static Error *explore_record(Explorer *explorer, Arena *arena, const Variant *variant,
                             size_t record)
{
    Variant inert = {variant, record, {.directive = inert_directive}};
    TestRun run;
    TRY(prepare_run(explorer, arena, &inert, &run));
    run.reports_every_record = true;
    run.recording = recording_create();
    Error *error = test_runs_perform(arena, &run, 1, 1);

    Survey survey = {variant, record, events_of_record(&run, variant_position(&inert, record)),
                     run.tally.trace_hash};
    explorer->coverage->events += variant ? 0 : survey.events.count;
    explorer->has_stopped |=
        explorer->options->should_stop(explorer->options->context, explorer->coverage);
    if (!error)
        error = try_deviations(explorer, arena, &survey);
    recording_destroy(run.recording);
    return error;
}

/* The last record comes first, since those before it mostly set the scene. */
static Error *extend(Explorer *explorer, const Variant *variant)
{
    for (size_t i = explorer->records.count; i-- > 0 && !explorer->has_stopped;) {
        size_t record = explorer->records.items[i];
        if (variant && record < variant->record)
            break;
        Arena *arena = arena_create_child(explorer->arena);
        TRY(explore_record(explorer, arena, variant, record));
        arena_destroy(arena);
    }
    return NULL;
}

static bool is_explorable(const Record *record)
{
    const char *name = record->type->name;
    return !record->is_skipped && (!record_is_directive(record) || strcmp(name, "check") == 0 ||
                                   strcmp(name, "start") == 0);
}

/* By any line from its first up to the next record's. */
static bool is_asked_for(const ExploreOptions *options, const Record *record, size_t next_line)
{
    for (size_t i = 0; i < options->line_count; i++) {
        if (options->lines[i] >= record->line && options->lines[i] < next_line)
            return true;
    }
    return options->line_count == 0;
}

static Error *choose_records(Explorer *explorer)
{
    const Script *script = explorer->original;
    EACH(record, script->records) {
        size_t next_line = record == &LAST(script->records) ? SIZE_MAX : record[1].line;
        if (is_explorable(record) && is_asked_for(explorer->options, record, next_line))
            APPEND(explorer->arena, &explorer->records, (size_t)(record - script->records.items));
    }
    explorer->coverage->records = explorer->records.count;
    if (explorer->records.count > 0)
        return NULL;
    return error_new(explorer->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "%s has no statement, query, start or check%s", script->path,
                     explorer->options->line_count > 0 ? " on the lines given" : "");
}

/* EXPLORE-1 */
static Error *run_as_it_is(Explorer *explorer)
{
    TestRun run;
    TRY(prepare_run(explorer, explorer->arena, NULL, &run));
    TRY(test_runs_perform(explorer->arena, &run, 1, 1));
    const Finding *failure = test_run_failure(&run);
    if (!failure && tally_checked_count(&run.tally) == 0) /* CLI-7 */
        return error_new(explorer->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "%s: no record was checked, so there is nothing to explore",
                         explorer->original->path);
    explorer->coverage->fails_as_it_is = failure != NULL;
    if (failure)
        explorer->options->take_failure(explorer->options->context, &run, failure);
    return NULL;
}

/* EXPLORE-3 */
Error *explore_file(Arena *arena, const ExploreOptions *options, Coverage *coverage)
{
    *coverage = (Coverage){0};
    Explorer explorer = {arena, options, options->run.script, .coverage = coverage};
    TRY(choose_records(&explorer));
    TRY(run_as_it_is(&explorer));
    if (coverage->fails_as_it_is)
        return NULL;

    APPEND(arena, &explorer.held, NULL);
    while (coverage->exhausted_bound < options->bound && !explorer.has_stopped) {
        VariantList variants = explorer.held;
        explorer.held = (VariantList){0};
        EACH(variant, variants)
            TRY(extend(&explorer, *variant));
        coverage->exhausted_bound += !explorer.has_stopped;
    }
    return NULL;
}

DeviationCounts coverage_total(const Coverage *coverage)
{
    DeviationCounts total = {0};
    for (DeviationKind kind = 0; kind < DEVIATION_KIND_COUNT; kind++) {
        const DeviationCounts *counts = &coverage->by_kind[kind];
        total.listed += counts->listed;
        total.tried += counts->tried;
        total.idle += counts->idle;
        total.astray += counts->astray;
        total.failed += counts->failed;
    }
    return total;
}
