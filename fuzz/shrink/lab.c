#include "fuzz/shrink/lab.h"

#include <ctype.h>
#include <string.h>

#include "harness/script/clock.h"
#include "harness/script/reader.h"
#include "harness/script/test_run.h"
#include "harness/script/words.h"

/* Fresh seeds are far from those that people type, and that the last count uses. */
#define FIRST_FRESH_SEED UINT64_C(1000000)
#define FRESH_SEEDS UINT64_C(1000000000)

#define SHORTEST_RUN_LIMIT (2 * SECONDS)

enum {
    RUN_LIMIT_FACTOR = 10, /* of the cost of the first run */
    GUESS_WEIGHT = 2,      /* in seeds */
};

Lab lab_create(Arena *arena, const ShrinkOptions *options)
{
    return (Lab){.arena = arena,
                 .options = options,
                 .evidence = {.arena = arena},
                 .accepts_literal_failures = true,
                 .run_limit = options->run_limit,
                 .started_at = clock_real_time(),
                 .cpu_time_at_start = clock_cpu_time(),
                 .allowance = 1};
}

static double share_of(Nanoseconds spent, Nanoseconds limit)
{
    return limit > 0 ? (double)spent / (double)limit : 0;
}

double lab_time_spent(const Lab *lab)
{
    double by_clock = share_of(clock_real_time() - lab->started_at, lab->options->time_limit);
    double by_cpu = share_of(clock_cpu_time() - lab->cpu_time_at_start, lab->options->cpu_limit);
    return MAX(by_clock, by_cpu);
}

static bool is_stopped(const Lab *lab)
{
    const ShrinkOptions *options = lab->options;
    return lab->error || (options->should_stop && options->should_stop(options->context));
}

bool lab_is_closed(const Lab *lab)
{
    return is_stopped(lab) || (lab->run_count > 0 && lab_time_spent(lab) >= lab->allowance);
}

Candidate *lab_admit(Lab *lab, Arena *arena, const Sketch *sketch)
{
    Candidate *candidate = NEW(arena, Candidate);
    *candidate = (Candidate){sketch, .text = sketch_text(arena, sketch)};
    if (script_parse(arena, lab->options->path, candidate->text, DEFAULT_NODE_COUNT,
                     &candidate->script) ||
        candidate->script.records.count != sketch->blocks.count)
        return NULL;

    uint64_t hash = bytes_hash(candidate->text, 0);
    MapEntry *entry = map_entry(&lab->evidence, (Bytes){(const uint8_t *)&hash, sizeof hash});
    if (!entry->value)
        entry->value = arena_copy(lab->arena, &(Evidence){.text_hash = hash}, sizeof(Evidence));
    candidate->evidence = entry->value;
    return candidate;
}

static bool seeds_include(const SeedList *seeds, uint64_t seed)
{
    for (size_t i = 0; i < seeds->count; i++) {
        if (seeds->items[i] == seed)
            return true;
    }
    return false;
}

/* The last place is taken over, so that the latest seed is always known. */
static void keep_seed(SeedList *seeds, uint64_t seed)
{
    if (seeds_include(seeds, seed))
        return;
    seeds->count = MIN(seeds->count + 1, MOST_KEPT_SEEDS);
    seeds->items[seeds->count - 1] = seed;
}

static bool mentions(Bytes text, const char *part)
{
    return text.size > 0 && memmem(text.data, text.size, part, strlen(part));
}

static bool is_missed_cue(const Finding *finding)
{
    return mentions(finding->judgement.summary, "the directive never fired");
}

/* A fault point that has yet to fire holds nothing up. */
static bool is_stall_under_fault(const Finding *finding)
{
    for (Bytes rest = finding->judgement.details; rest.size > 0;) {
        Bytes line = take_line(&rest);
        if (mentions(line, " is in force on ") && !mentions(line, " point is in force"))
            return true;
    }
    return false;
}

/* Whether it may be no more than an expectation that an edit has made false. */
static bool is_literal_failure(const Finding *failure, const char *symptom)
{
    const Record *record = failure->record;
    if (!record || record->expectation.kind == EXPECT_MODEL ||
        phrase_is(record->type->name, "check dialogue"))
        return false;
    return phrase_is(symptom, "wrong-result wrong-output missing-error") ||
           bytes_start_with(bytes_of_text(symptom), bytes_of_text("unexpected-error"));
}

static void learn_symptom(Lab *lab, const Finding *failure)
{
    lab->symptom = signature_of(lab->arena, failure).symptom;
    lab->began_with_missed_cue = is_missed_cue(failure);
    lab->began_with_fault_in_force = is_stall_under_fault(failure);

    lab->is_impatient = strcmp(lab->symptom, "hang") == 0;

    /* An edit can make a run endless. But a shorter limit would pass a slow run off as a hang. */
    Nanoseconds limit = MAX(RUN_LIMIT_FACTOR * lab->run_cost, SHORTEST_RUN_LIMIT);
    if (!lab->is_impatient && (lab->run_limit == 0 || limit < lab->run_limit))
        lab->run_limit = limit;
}

/* SHRINK-8 */
static void inspect_findings(const Lab *lab, const TestRun *run, Evidence *evidence)
{
    const Finding *failure = test_run_failure(run);
    evidence->unbound = 0;
    evidence->has_passed |= !failure;
    EACH(finding, run->findings) {
        evidence->unbound += bytes_start_with(finding->actual, bytes_of_text("error 42"));
        evidence->is_unsound |=
            is_missed_cue(finding) && !lab->began_with_missed_cue && !lab->accepts_literal_failures;
    }
    if (failure && is_stall_under_fault(failure) && !lab->began_with_fault_in_force)
        evidence->is_unsound = true;
}

static bool shows_symptom(const Lab *lab, Arena *arena, const Finding *failure)
{
    return failure && strcmp(signature_of(arena, failure).symptom, lab->symptom) == 0 &&
           (lab->accepts_literal_failures || !is_literal_failure(failure, lab->symptom));
}

/* SHRINK-16 */
static bool is_like_witnesses(Arena *arena, const Evidence *evidence, const Finding *failure)
{
    return evidence->witnesses.count == 0 ||
           strcmp(signature_text(arena, signature_of(arena, failure)),
                  signature_text(arena, evidence->signature)) == 0;
}

static CitationList find_citations(Arena *arena, const Script *script, Bytes details)
{
    CitationList cited = {0};
    for (Bytes word = take_word(&details); word.size > 0; word = take_word(&details)) {
        if (details.size == 0 || word.size != strlen("line") || !mentions(word, "ine"))
            continue;
        size_t line = 0;
        for (size_t i = 0; i < details.size && isdigit(details.data[i]); i++)
            line = 10 * line + (size_t)(details.data[i] - '0');
        size_t block = script->records.count;
        while (block > 0 && script->records.items[block - 1].line > line)
            block--;
        const Record *record = block > 0 ? &script->records.items[block - 1] : NULL;
        if (record && line > record->line && phrase_is(record->type->name, "client"))
            APPEND(arena, &cited, {block - 1, line - record->line - 1});
    }
    return cited;
}

static void note_first_failure(const Lab *lab, const TestRun *run, Evidence *evidence)
{
    const Finding *failure = test_run_failure(run);
    const Script *script = run->script;
    const Record *record = failure->record;
    evidence->failing_block =
        record ? (size_t)(record - script->records.items) : script->records.count;
    evidence->is_failure_of_directive = record && record_is_directive(record) &&
                                        (is_literal_failure(failure, lab->symptom) ||
                                         phrase_is(record->type->name, "waiting settle"));
    evidence->cited = find_citations(lab->arena, script, failure->judgement.details);
    evidence->signature = signature_of(lab->arena, failure);
    evidence->trace_hash = run->tally.trace_hash;
}

static void take_result(Lab *lab, Arena *arena, Experiment *experiment, const TestRun *run)
{
    Evidence *evidence = experiment->candidate->evidence;
    const Finding *failure = test_run_failure(run);
    if (failure && !lab->symptom) {
        learn_symptom(lab, failure);
        lab->began_with_crash = run->has_crashed;
    }
    inspect_findings(lab, run, evidence);

    experiment->has_run = true;
    experiment->has_failed =
        shows_symptom(lab, arena, failure) && is_like_witnesses(arena, evidence, failure);
    evidence->tried += experiment->is_fresh;
    evidence->failing += experiment->is_fresh && experiment->has_failed;
    if (experiment->has_failed && evidence->witnesses.count == 0)
        note_first_failure(lab, run, evidence);
    keep_seed(experiment->has_failed ? &evidence->witnesses : &evidence->misses, experiment->seed);
}

/* Each text has seeds of its own, so that no search can fit a file to the seeds that judge it. */
static uint64_t fresh_seed(const Experiment *experiments, size_t position)
{
    const Evidence *evidence = experiments[position].candidate->evidence;
    return FIRST_FRESH_SEED +
           (evidence->text_hash + evidence->tried * MOST_WORKERS + position) % FRESH_SEEDS;
}

void lab_perform(Lab *lab, Experiment *experiments, size_t count)
{
    if (count == 0 || lab_is_closed(lab))
        return;
    Arena *scratch = arena_create_child(lab->arena);
    TestRun *runs = NEW_ARRAY(scratch, TestRun, count);
    for (size_t i = 0; i < count; i++) {
        if (experiments[i].is_fresh)
            experiments[i].seed = fresh_seed(experiments, i);
        runs[i] = (TestRun){.script = &experiments[i].candidate->script,
                            .options = {experiments[i].seed, .bugs = lab->options->driver.bugs,
                                        .is_impatient = lab->is_impatient},
                            .reports_every_record = true,
                            .recording = experiments[i].recording,
                            .cpu_limit = lab->run_limit};
    }
    Nanoseconds before = clock_cpu_time();
    lab->error =
        error_copy(lab->arena, test_runs_perform(scratch, runs, count, lab->options->job_count));
    Nanoseconds cost = (clock_cpu_time() - before) / (Nanoseconds)count;
    lab->run_cost = lab->run_count > 0 ? (7 * lab->run_cost + cost) / 8 : cost;

    /* A signal ends the workers, whose runs would then seem to have passed. */
    for (size_t i = 0; i < count && !is_stopped(lab); i++, lab->run_count++)
        take_result(lab, scratch, &experiments[i], &runs[i]);
    arena_destroy(scratch);
}

bool evidence_has_tried(const Evidence *evidence, uint64_t seed)
{
    return seeds_include(&evidence->witnesses, seed) || seeds_include(&evidence->misses, seed);
}

bool lab_fails_under(Lab *lab, const Candidate *candidate, uint64_t seed)
{
    if (!evidence_has_tried(candidate->evidence, seed))
        lab_perform(lab, &(Experiment){candidate, .seed = seed}, 1);
    return seeds_include(&candidate->evidence->witnesses, seed);
}

void lab_sample(Lab *lab, const Candidate *candidate, size_t most)
{
    Experiment experiments[MOST_WORKERS];
    size_t count = 0;
    while (count < lab->options->job_count && candidate->evidence->tried + count < most)
        experiments[count++] = (Experiment){candidate, .is_fresh = true};
    lab_perform(lab, experiments, count);
}

void lab_measure(Lab *lab, const Candidate *candidate, size_t count, size_t most_misses)
{
    const Evidence *evidence = candidate->evidence;
    while (evidence->tried < count && evidence_misses(evidence) <= most_misses &&
           !lab_is_closed(lab))
        lab_sample(lab, candidate, count);
}

size_t evidence_misses(const Evidence *evidence)
{
    return evidence->tried - evidence->failing;
}

double evidence_share(const Evidence *evidence, double guess)
{
    return ((double)evidence->failing + GUESS_WEIGHT * guess) /
           (double)(evidence->tried + GUESS_WEIGHT);
}
