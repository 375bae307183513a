#include "fuzz/campaign/trial.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "fuzz/campaign/saved_file.h"
#include "harness/script/clock.h"
#include "harness/script/reader.h"
#include "harness/trace/difference.h"

#define LEAST_TIME_TO_GENERATE (5 * SECONDS)

enum {
    STIRRED_BLOCKS = 512,
    LARGEST_STIRRED_BYTES = 64 * 1024,
    FRESH_MEMORY_PATTERN = 0x5a,
};

/* What the worker shares. Pages that it does not touch cost nothing. */
typedef struct TrialNotes {
    Tally tally; /* first, where test_run.h looks for it */
    ReachCounts reach;
    Scenario scenario;     /* zeroed until it has been generated */
    const Record *records; /* in the worker; NULL until they have been parsed */
    uint8_t text[LARGEST_SCENARIO_BYTES];
} TrialNotes;

Trial *trial_create(Arena *parent, const CampaignPlan *plan, uint64_t seed)
{
    Arena *arena = arena_create_child(parent);
    Trial *trial = NEW(arena, Trial);
    *trial = (Trial){.arena = arena, .plan = plan, .seed = seed};
    return trial;
}

static void drop_recording(void *recording)
{
    recording_destroy(recording);
}

void trial_record(Trial *trial)
{
    trial->recording = recording_create();
    arena_add_cleanup(trial->arena, drop_recording, trial->recording);
}

/*
 * FUZZ-18: forks of one parent would agree on every address and every uninitialized byte, and so
 * hide a dependence on either.
 */
static void stir_memory(Arena *arena)
{
    heaps_stop_reusing();
    (void)mallopt(M_PERTURB, FRESH_MEMORY_PATTERN);
    RandomStream random = {0};
    Arena *holes = arena_create_child(arena);
    for (size_t i = 0; i < STIRRED_BLOCKS; i++) {
        size_t most = LARGEST_STIRRED_BYTES >> random_below(&random, 12);
        (void)arena_allocate_uninitialized(arena_create_child(i % 2 == 0 ? holes : arena),
                                           random_below(&random, most));
    }
    arena_destroy(holes);
}

static Error *parse(Trial *trial, Bytes text)
{
    Arena *arena = trial->arena;
    return script_parse(arena, arena_format(arena, "seed %" PRIu64, trial->seed),
                        saved_file_draft(arena, text), DEFAULT_NODE_COUNT, &trial->script);
}

static void compare_on_target(Trial *trial, const Worker *worker)
{
    Tally *tally = worker->shared;
    SectionList sections = script_sections(trial->arena, &trial->script);
    const Section *section = LAST(sections);
    Comparer *comparer = berth_enter(trial->arena, trial->berth, section);
    Difference difference = comparer_run(comparer, trial->arena, section, tally);
    tally->failed = difference.finding.record != NULL;
    if (difference.finding.record)
        test_run_send_finding(worker, &difference.finding);
    berth_leave(trial->berth, comparer);
}

static void perform(void *context, const Worker *worker)
{
    Trial *trial = context;
    const CampaignPlan *plan = trial->plan;
    TrialNotes *notes = worker->shared;
    if (trial->is_repeat)
        stir_memory(trial->arena);

    test_run_limit(MAX(plan->run_limit, LEAST_TIME_TO_GENERATE));
    Scenario scenario = {.workload = "", .text = trial->given_text};
    if (scenario.text.size == 0 && plan->remote)
        scenario = portable_scenario(trial->arena, &plan->remote->repertoire, &plan->scenario,
                                     trial->seed);
    else if (scenario.text.size == 0)
        scenario = plan->generate(trial->arena, &plan->scenario, trial->seed);
    ASSERT(scenario.text.size <= sizeof notes->text);
    memcpy(notes->text, scenario.text.data, scenario.text.size);
    notes->scenario = scenario;

    const Error *error = parse(trial, scenario.text);
    if (error) {
        (void)fprintf(stderr, "%s\n", error->message);
        _exit(EXIT_FAILURE);
    }
    notes->records = trial->script.records.items;
    if (plan->remote) {
        compare_on_target(trial, worker);
        return;
    }

    TestRun run = {.script = &trial->script,
                   .options = {.seed = trial->script.states_seed ? trial->script.seed : trial->seed,
                               .bugs = plan->bugs,
                               .reach = &notes->reach},
                   .stops_at_failure = trial->given_text.size == 0,
                   .recording = trial->recording,
                   .cpu_limit = plan->run_limit};
    test_run_perform(trial->arena, &run, worker);
}

Error *trial_start(Trial *trial, Worker *worker, const WorkerSignals *signals)
{
    trial->started = clock_real_time();
    *worker = (Worker){.shared_bytes = sizeof(TrialNotes)};
    return worker_fork(trial->arena, worker, signals, perform, trial);
}

/* For a failure that no single run of a file can show. */
static void fail_outside_file(Trial *trial, const char *symptom, Judgement judgement)
{
    Finding *failure = NEW(trial->arena, Finding);
    failure->judgement = judgement;
    trial->failure = failure;
    trial->signature = (Signature){symptom, .construct = ""};
}

static const Record *own_record(const Trial *trial, const TrialNotes *notes, const Record *record)
{
    return record ? &trial->script.records.items[record - notes->records] : NULL;
}

/* SIGNATURE-9: a wrong write shows only in a later query. */
static TextList traits_of_failure(const Trial *trial)
{
    const Record *failing = trial->failure->record;
    TextList texts = {0};
    for (const Record *record = trial->script.records.items; failing && record <= failing;
         record++) {
        if (*failing->sql && (record == failing || record->type->kind != RECORD_QUERY))
            APPEND(trial->arena, &texts, record->sql);
    }
    return trait_names_of(trial->arena, texts);
}

static TextList words_of_failure(const Trial *trial)
{
    Arena *arena = trial->arena;
    TextList words = traits_of_failure(trial);
    TextList covering = signatures_covering(arena, trial->failure);
    EACH(signature, covering) {
        TextList more = signature_words(arena, *signature);
        EACH(word, more)
            APPEND(arena, &words, *word);
    }
    return words;
}

void trial_sign_finely(Trial *trial)
{
    if (trial->plan->remote && trial->is_repeatable)
        trial->signature =
            signature_with_traits(trial->arena, trial->signature, traits_of_failure(trial));
}

/* The worker's records have gone with it, so the text is parsed again. */
static void collect_failure(Trial *trial, const Worker *worker, TrialNotes *notes)
{
    const Error *error = parse(trial, trial->scenario.text);
    ASSERT(!error);
    notes->tally.current = own_record(trial, notes, notes->tally.current);
    TestRun *run = &trial->run;
    run->script = &trial->script;
    test_run_collect(trial->arena, worker, run);
    for (size_t i = 0; i < run->findings.count - run->has_crashed; i++)
        run->findings.items[i].record = own_record(trial, notes, run->findings.items[i].record);

    trial->failure = test_run_failure(run);
    trial->signature = signature_of(trial->arena, trial->failure);
    trial->is_repeatable = true;
    if (trial->plan->remote)
        trial->words = words_of_failure(trial);
}

/* FUZZ-10 */
void trial_collect(Trial *trial, const Worker *worker, ReachCounts *reach)
{
    TrialNotes *notes = worker->shared;
    trial->duration = clock_real_time() - trial->started;
    trial->scenario = notes->scenario;
    trial->scenario.text =
        bytes_copy(trial->arena, (Bytes){notes->text, notes->scenario.text.size});
    trial->run.tally = notes->tally;
    if (reach)
        reach_add(reach, &notes->reach);

    if (worker->wait_status == 0 && notes->tally.failed == 0)
        return;
    if (notes->records) {
        collect_failure(trial, worker, notes);
        return;
    }
    Judgement crash = test_run_judge_crash(trial->arena, worker);
    crash.summary =
        bytes_of_text(arena_format(trial->arena, "the seed gave no file that can be run (%.*s)",
                                   BYTES_ARGUMENTS(crash.summary)));
    fail_outside_file(trial, "generator-failed", crash);
}

/* FUZZ-18 */
void trial_compare(Trial *first, const Trial *second)
{
    if (!second->failure && first->run.tally.trace_hash == second->run.tally.trace_hash)
        return;
    Arena *arena = first->arena;
    Buffer account = {.arena = arena};
    if (!bytes_equal(first->scenario.text, second->scenario.text))
        buffer_append_text(&account, "The seed gave two different files.\n");
    if (second->failure)
        buffer_format(&account, "Only the second run failed: %.*s\n",
                      BYTES_ARGUMENTS(second->failure->judgement.summary));
    const char *difference =
        trace_difference(arena, (NamedTrace){"first run", recording_events(first->recording)},
                         (NamedTrace){"second run", recording_events(second->recording)});
    buffer_append_text(&account, difference ? difference : "The events that were kept agree.\n");
    fail_outside_file(
        first, "nondeterminism",
        judge_beyond_remedy(arena, "two runs of one seed differ", buffer_bytes(&account)));
}
