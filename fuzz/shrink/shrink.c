#include "fuzz/shrink/shrink.h"

#include <inttypes.h>
#include <string.h>

#include "fuzz/shrink/climb.h"
#include "fuzz/shrink/reduce.h"
#include "fuzz/shrink/reductions.h"
#include "fuzz/shrink/seeded_faults.h"
#include "harness/script/reader.h"
#include "harness/script/words.h"

/* The shares of the time by which each stage must end. */
#define END_OF_FIRST_REDUCTION 0.6
#define END_OF_PINNING 0.75
#define END_OF_SECURING 0.85
#define END_OF_SECOND_REDUCTION 0.88
#define END_OF_TIDYING 0.92
#define END_OF_CHOOSING 0.94
#define END_OF_POLISHING 0.96

/* A share of seeds at which failures are not hard to come by. */
#define FAIR_BAR 0.15
#define PROMISING_BAR 0.4
#define SLIGHTEST_BAR 0.01

enum {
    FIRST_QUICK_SEEDS = 3,
    MOST_FINISHES = 3,
    MOST_ROUNDS = 8,
    OTHER_SEEDS = 30,
    OTHER_SEEDS_OF_A_HANG = 10,
    SEEDS_TO_REGAIN_A_FAILURE = 12,
};

/* SHRINK-3: so that the file needs no option but --bug. */
static void state_options(Arena *arena, Sketch *sketch, const Script *script,
                          const DriverOptions *driver)
{
    if (script->tolerance == BEARS_EVERYTHING && !script->states_faults && driver->faults)
        sketch_set(arena, sketch, "faults", fault_level_names().items[driver->faults]);
    if (!script->states_schedule && driver->schedule != SCHEDULE_UNIFORM)
        sketch_set(arena, sketch, "schedule", schedule_names().items[driver->schedule]);
    if (driver->oracles & ~script->oracles)
        sketch_set(
            arena, sketch, "oracles",
            arena_format(arena, "(%s)", oracles_text(arena, driver->oracles | script->oracles)));
    TextList knobs = phrase_items(arena, sketch->cluster, "knobs");
    for (Knob knob = 0; knob < KNOB_COUNT; knob++) {
        if (driver->knobs[knob] > 0 && script->pins.knobs[knob] == 0)
            APPEND(arena, &knobs,
                   arena_format(arena, "%s=%zu", knob_definition(knob)->name, driver->knobs[knob]));
    }
    sketch->cluster = phrase_with_items(arena, sketch->cluster, "knobs", knobs);
}

static Error *begin(Search *search, Arena *arena)
{
    Lab *lab = &search->lab;
    const ShrinkOptions *options = lab->options;
    Script script;
    TRY(script_parse(arena, options->path, options->text,
                     options->node_count ? options->node_count : DEFAULT_NODE_COUNT, &script));
    Sketch sketch = sketch_of_script(lab->arena, &script);
    state_options(lab->arena, &sketch, &script, &options->driver);
    search->original = sketch_copy(lab->arena, &sketch);

    const Candidate *first = lab_admit(lab, lab->arena, search->original);
    if (first && lab_fails_under(lab, first, options->driver.seed) && search_adopt(search, first))
        return NULL;
    if (lab->error)
        return error_copy(arena, lab->error);
    const char *cause =
        !first ? "the file cannot do without its skipped records"
        : lab->run_count == 0
            ? "stopped before the file had run"
            : arena_format(arena, "the file passes under seed %" PRIu64, options->driver.seed);
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "%s: %s, so there is nothing to shrink", options->path, cause);
}

static bool try_edit(Search *search, Arena *arena, const Sketch *sketch, size_t fresh_seeds)
{
    Lab *lab = &search->lab;
    const Candidate *candidate = lab_admit(lab, arena, sketch);
    if (!candidate)
        return false;
    if (!lab_fails_under(lab, candidate, search->current->evidence->witnesses.items[0]))
        lab_measure(lab, candidate, fresh_seeds, SIZE_MAX);
    return search_adopt(search, candidate);
}

/* The end of a file can bear on its start, so even this is tried before it is trusted. */
static void cut_aftermath(Search *search, Arena *arena)
{
    Proposals proposals = search_proposals(search, arena);
    proposals.most = 1;
    if (!search->lab.began_with_missed_cue)
        drop_aftermath(&proposals);
    if (proposals.made.count > 0)
        (void)try_edit(search, arena, proposals.made.items[0], 0);
}

/*
 * SHRINK-8: a run that dies does not say which directives never fired, so none may have to. The
 * file then states what they implied.
 */
static void make_directives_optional(Arena *arena, Sketch *sketch, const Script *script)
{
    if (script->tolerance != BEARS_NO_FAULT)
        return;
    EACH(block, sketch->blocks) {
        const Record *record = &script->records.items[block - sketch->blocks.items];
        if (record->type->may_be_optional && !record->is_optional &&
            !phrase_is(block->header, "layout") &&
            (phrase_value(arena, block->header, "at") ||
             !phrase_is(block->header, "knob heal restart")))
            block->header = arena_format(arena, "%s optional", block->header);
    }
    static const char *const implied[][2] = {
        {"gateway", "1"}, {"distsql", "always"}, {"scatter", "even"}};
    for (size_t i = 0; i < COUNT_OF(implied); i++) {
        if (!phrase_value(arena, sketch->cluster, implied[i][0]))
            sketch_set(arena, sketch, implied[i][0], implied[i][1]);
    }
}

/* SHRINK-6: if the failure stays when the oracles alone judge, the file may be edited. */
static void seek_freedom(Search *search, Arena *arena)
{
    Lab *lab = &search->lab;
    if (lab->began_with_missed_cue || lab->began_with_fault_in_force ||
        search->current->evidence->is_failure_of_directive)
        return;
    Sketch *loose = sketch_copy(arena, search->current->sketch);
    sketch_loosen(loose, 0, true);
    sketch_loosen(loose, search->current->evidence->failing_block, false);
    if (lab->began_with_crash)
        make_directives_optional(arena, loose, &search->current->script);

    lab->accepts_literal_failures = false;
    search->freedom = sketch_freedom(arena, loose);
    if (!try_edit(search, arena, loose, SEEDS_TO_REGAIN_A_FAILURE)) {
        lab->accepts_literal_failures = true;
        search->freedom = FREE_TO_NARROW;
        return;
    }
    search->first_milestone = search->current_milestone;
    if (search->freedom < FREE_TO_EDIT)
        search_set_control(search);
}

static void prepare(Search *search)
{
    Arena *arena = search->lab.arena;
    cut_aftermath(search, arena);
    seek_freedom(search, arena);
    Script *script = NEW(arena, Script);
    if (!script_parse(arena, search->lab.options->path,
                      search->milestones.items[search->current_milestone].text, 1, script)) {
        Sketch original = sketch_of_script(arena, script);
        search->original = sketch_copy(arena, &original);
    }
    search_report(search, "preparing");
}

/* The first aim is runs that cost little and often fail, since every later verdict gains by it. */
static void reduce_and_state(Search *search)
{
    bool has_clients = sketch_has(search->current->sketch, "check");
    (void)search_reduce(search, REDUCE_RECORDS | REDUCE_COARSELY);
    if (!has_clients || search_runs_are_cheap(search))
        (void)search_reduce(search, REDUCE_RECORDS);
    bool is_stated = !search_take_stock(search) && (search->bar < FAIR_BAR || !has_clients);
    if (is_stated)
        search_state_decisions(search);
    if (search->bar < FAIR_BAR && search_state_times(search))
        search->bar = SLIGHTEST_BAR;
    search_keep_culprits(search);
    search_list_faults(search);
    (void)search_reduce(search, REDUCE_FAULTS);
    if (faults_are_seeded(search->current_arena, search->current->sketch))
        (void)search_climb(search, CLIMB_BY_POINTS);
    search->checkpoint = search->current_milestone;
    if (!has_clients && search->bar >= FAIR_BAR / 2 && search_runs_are_cheap(search))
        (void)search_climb(search, CLIMB_BY_SETTINGS); /* while there are rows to spare */
    (void)search_reduce(search, REDUCE_BODY | REDUCE_COARSELY);
    search_keep_culprits(search);
    if (!is_stated && !search_is_at_top(search))
        search_state_decisions(search);
    if (search->bar >= FAIR_BAR && search_runs_are_cheap(search))
        (void)search_climb(search, CLIMB_BY_SETTINGS);
    if (has_clients)
        search->checkpoint = search->current_milestone;
    if (search->bar >= FAIR_BAR && !search_is_at_top(search))
        return;
    (void)search_reduce(search, REDUCE_BODY);
    if (!search_is_at_top(search))
        search_state_decisions(search); /* the failing seed did not miss the pins that went */
}

/* Climbing comes before fine reduction, whose verdicts are dearest at a middling share. */
static void climb(Search *search)
{
    bool has_leapt = false;
    for (size_t round = 0; round < MOST_ROUNDS && !search_take_stock(search); round++) {
        bool has_gained = search_climb(search, CLIMB_BY_DIRECTIVES | CLIMB_BY_SETTINGS);
        if (search_is_at_top(search) || (has_gained && round == 0))
            continue;
        if (search_reduce(search, REDUCE_BODY) || has_gained)
            continue;
        if (search->persistence > 0)
            return;
        if (has_leapt || !search_leap(search))
            search_persist(search);
        has_leapt = true;
    }
}

/* A file that is still not robust goes back to the best so far, and gets more chances. */
static void secure(Search *search)
{
    if (search_is_at_top(search))
        return;
    search_return_to(search, search_best(search));
    if (!search_take_stock(search))
        (void)search_climb(search, CLIMB_BY_REPEATING);
}

static void reduce_robust(Search *search)
{
    if (!search_is_at_top(search))
        return;
    (void)search_reduce(search, REDUCE_BODY);
    if (faults_are_seeded(search->current_arena, search->current->sketch) && search_leap(search))
        (void)search_reduce(search, REDUCE_BODY);
}

static void tidy(Search *search)
{
    while (search_reduce(search, REDUCE_PINS) && search_is_at_top(search) &&
           search_reduce(search, REDUCE_BODY))
        continue;
}

static bool run_stage(Search *search, void (*stage)(Search *search), double end)
{
    search->lab.allowance = end;
    stage(search);
    return !lab_is_closed(&search->lab);
}

/* The best may owe its place to a few lucky seeds, so it gets as many again. */
static void choose_best(Search *search)
{
    for (size_t best = SIZE_MAX; best != search_best(search);) {
        search_return_to(search, best = search_best(search));
        if (search_take_stock(search) && search_runs_are_cheap(search)) {
            lab_measure(&search->lab, search->current, 2 * search_proof_size(search), 1);
            (void)search_take_stock(search);
        }
    }
}

static void polish(Search *search)
{
    (void)search_reduce(search, REDUCE_TEXT);
}

/* SHRINK-17: reduction may have led into a corner, where the failure needs luck that no pin gives.
 */
static void go_back(Search *search)
{
    if (search->bar < PROMISING_BAR)
        search_return_to(search, MAX(search->checkpoint, search->first_milestone));
    search->is_careful = true;
    search->persistence = 0;
    (void)search_take_stock(search);
    search_report(search, "going back");
}

/* Starts afresh from a file that tidying has changed, and so from other runs. */
static void restate(Search *search)
{
    search->is_careful = false;
    tidy(search);
    search_state_decisions(search);
    search_list_faults(search);
    (void)search_reduce(search, REDUCE_FAULTS);
    search->persistence = 0;
}

/* Each attempt but the last leaves half of the time for pinning to those after it. */
static bool attempt_pinning(Search *search)
{
    static void (*const beginnings[])(Search * search) = {NULL, go_back, restate};
    bool is_complete = true;
    for (size_t i = 0; i < COUNT_OF(beginnings) && !search_is_at_top(search); i++) {
        double start = lab_time_spent(&search->lab);
        double time = (END_OF_PINNING - start) / (i + 1 < COUNT_OF(beginnings) ? 2 : 1);
        if (i > 0 && (search->freedom == FREE_TO_NARROW || time <= 0))
            break;
        if (beginnings[i])
            (void)run_stage(search, beginnings[i], start + time / 2);
        is_complete &= run_stage(search, climb, start + time);
        is_complete &= run_stage(search, secure, END_OF_SECURING);
    }
    search->is_careful = false;
    return is_complete || search_is_at_top(search);
}

/* The choice may fall on an earlier file, which has then yet to lose its needless pins. */
static bool finish(Search *search)
{
    bool is_complete = true;
    size_t tidied = SIZE_MAX;
    for (size_t i = 0; i < MOST_FINISHES && tidied != search->current_milestone; i++) {
        is_complete &= run_stage(search, reduce_robust, END_OF_SECOND_REDUCTION);
        is_complete &= run_stage(search, tidy, END_OF_TIDYING);
        tidied = search->current_milestone;
        (void)run_stage(search, choose_best, END_OF_CHOOSING);
        search->quick_seeds = MIN(3 * search->quick_seeds, search_proof_size(search));
    }
    return is_complete;
}

/* Returns whether time cut no stage short. */
static bool run_stages(Search *search)
{
    bool is_complete = run_stage(search, prepare, 1);
    is_complete &= run_stage(search, reduce_and_state, END_OF_FIRST_REDUCTION);
    is_complete &= attempt_pinning(search);
    is_complete &= finish(search);
    (void)run_stage(search, polish, END_OF_POLISHING);
    return is_complete;
}

/* SHRINK-4: by seeds that have had no say in the search. The first to fail becomes the file's. */
static void count_other_seeds(Search *search, Arena *arena, Shrunk *shrunk)
{
    Evidence evidence = {0};
    Candidate candidate = *search->current;
    candidate.evidence = &evidence;
    size_t most = search->lab.is_impatient ? OTHER_SEEDS_OF_A_HANG
                                           : MIN(search_proof_size(search), OTHER_SEEDS);
    search->lab.is_impatient = false;
    Experiment experiments[OTHER_SEEDS + 1];
    size_t tried = 0;
    size_t failing = 0;
    for (size_t first = 0, count = 0; first <= most; first += count) {
        count = MIN(search->lab.options->job_count, most + 1 - first);
        for (size_t i = 0; i < count; i++)
            experiments[i] = (Experiment){&candidate, .seed = first + i + 1};
        lab_perform(&search->lab, experiments, count);
        for (size_t i = 0; i < count; i++) {
            tried += experiments[i].has_run;
            failing += experiments[i].has_failed;
        }
    }
    if (failing > 0)
        search->milestones.items[search->current_milestone].evidence = &evidence;
    *shrunk = search_result(search, arena, search->current_milestone);
    shrunk->other_seeds_tried = tried - (failing > 0);
    shrunk->other_seeds_failing = failing - (failing > 0);
}

Error *shrink(Arena *arena, const ShrinkOptions *options, Shrunk *shrunk)
{
    ShrinkOptions settled = *options;
    settled.job_count = MAX(settled.job_count, 1);
    Arena *own = arena_create_child(arena);
    Search search = {.lab = lab_create(own, &settled), .quick_seeds = FIRST_QUICK_SEEDS};
    Error *error = begin(&search, arena);
    if (!error) {
        bool is_complete = run_stages(&search);
        search.lab.allowance = 1;
        count_other_seeds(&search, arena, shrunk);
        shrunk->is_complete = is_complete;
    }
    arena_destroy(own);
    return error;
}
