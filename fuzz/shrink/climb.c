#include "fuzz/shrink/climb.h"

#include <math.h>
#include <string.h>

#include "base/sort.h"
#include "fuzz/shrink/pinnings.h"
#include "fuzz/shrink/seeded_faults.h"

/* In standard errors: by so much the winner of a race must beat the file that it would replace. */
#define LEAST_LEAD 1.4

/* The share of the time until which a race may go on, once it has begun. */
#define END_OF_RACING 0.8

enum {
    MOST_RUNNERS = 80,
    STORIES_TO_COPY = 3,
    MOST_SEEDS_FOR_WITNESSES = 200,
    FINAL_SEEDS = 20,
    MOST_CURRENT_SEEDS = 60,
    FEWEST_SURVIVORS = 6, /* of the start */
    FIRST_HEAT_SEEDS = 3,
    SURVIVORS_IN = 3,
    MOST_GAINS_IN_A_ROW = 3,
    SEEDS_FOR_A_NEW_WITNESS = 4,
    MOST_SEEDS_FOR_A_LIST = 12,
    FEWEST_RUNS_OF_A_HEAT = 32,
};

typedef struct Pass {
    const char *name;
    Pinning *propose;
    unsigned reach;
    bool compares; /* failing runs with passing ones */
    bool edits_sql;
} Pass;

static const Pass statements[] = {
    {"stating knobs", .propose = state_knobs},
    {"stating the gateway", .propose = state_routing},
    {"stating layouts", .propose = state_layouts},
};

static const Pass leaps[] = {
    {"directing faults", .propose = direct_faults},
    {"directing ranges", .propose = direct_range_changes},
    {"directing points", .propose = direct_points},
    {"taking turns", .propose = order_clients},
};

static const Pass climbs[] = {
    {"directing points", direct_points, .reach = CLIMB_BY_POINTS | CLIMB_BY_DIRECTIVES},
    {"directing ranges", direct_range_changes, .reach = CLIMB_BY_DIRECTIVES},
    {"striking", strike_at_landmarks, .reach = CLIMB_BY_DIRECTIVES},
    {"varying layouts", vary_layouts, .reach = CLIMB_BY_SETTINGS},
    {"varying knobs", vary_knobs, .reach = CLIMB_BY_SETTINGS},
    {"varying plans", vary_plans, .reach = CLIMB_BY_SETTINGS},
    {"varying rows", vary_rows, CLIMB_BY_SETTINGS, .edits_sql = true},
    {"varying faults", vary_fault_list, .reach = CLIMB_BY_SETTINGS},
    {"taking turns", order_clients, .reach = CLIMB_BY_DIRECTIVES},
    {"preempting", preempt_clients, .reach = CLIMB_BY_DIRECTIVES},
    {"loosening", loosen_directives, .reach = CLIMB_BY_DIRECTIVES},
    {"directing faults", direct_faults, .reach = CLIMB_BY_DIRECTIVES},
    {"stalling", stall_at_landmarks, .reach = CLIMB_BY_DIRECTIVES},
    {"ordering events", order_events, CLIMB_BY_DIRECTIVES, .compares = true},
    {"varying cues", vary_cues, .reach = CLIMB_BY_DIRECTIVES},
    {"varying gateways", vary_routing, .reach = CLIMB_BY_DIRECTIVES},
    {"adding points", add_points, .reach = CLIMB_BY_DIRECTIVES},
    {"repeating", repeat_race, .reach = CLIMB_BY_REPEATING},
};

_Static_assert(COUNT_OF(climbs) <= MOST_CLIMBS, "each needs a place in the search");

typedef LIST(const Candidate *) CandidateList;

static bool is_among(CandidateList candidates, const Candidate *candidate)
{
    EACH(other, candidates) {
        if ((*other)->evidence == candidate->evidence)
            return true;
    }
    return false;
}

static CandidateList gather(Search *search, Arena *arena, const Pass *pass, size_t story_count)
{
    const Candidate *current = search->current;
    SeedList witnesses = current->evidence->witnesses;
    witnesses.count = MIN(witnesses.count, story_count);
    Testimony testimony = {.failing = stories_record(&search->lab, arena, current, &witnesses)};
    if (pass->compares)
        testimony.passing =
            stories_record(&search->lab, arena, current, &current->evidence->misses);
    Proposals proposals = search_proposals(search, arena);
    proposals.most = 2 * MOST_RUNNERS;
    if (testimony.failing.count > 0)
        pass->propose(&proposals, &testimony);

    CandidateList candidates = {0};
    EACH(sketch, proposals.made) {
        const Candidate *candidate = search_admit(search, arena, *sketch);
        if (candidate && candidate->evidence != current->evidence &&
            !is_among(candidates, candidate) && candidates.count < MOST_RUNNERS)
            APPEND(arena, &candidates, candidate);
    }
    return candidates;
}

static int compare_shares(const void *left, const void *right, void *guess)
{
    double shares[2];
    for (size_t i = 0; i < 2; i++) {
        const Evidence *evidence = (*(const Candidate *const *)(i == 0 ? left : right))->evidence;
        shares[i] = evidence->is_unsound ? -1 : evidence_share(evidence, *(const double *)guess);
    }
    return (shares[0] < shares[1]) - (shares[0] > shares[1]);
}

static void run_heat(Search *search, Arena *arena, CandidateList runners, size_t seeds)
{
    for (size_t lap = 0; lap < seeds; lap++) {
        LIST(Experiment) experiments = {0};
        EACH(runner, runners) {
            APPEND(arena, &experiments, {*runner, .is_fresh = true});
            if (experiments.count < search->lab.options->job_count && runner != &LAST(runners))
                continue;
            lab_perform(&search->lab, experiments.items, experiments.count);
            experiments.count = 0;
        }
    }
}

static size_t count_with_witness(CandidateList runners)
{
    size_t count = 0;
    EACH(runner, runners)
        count += (*runner)->evidence->failing > 0;
    return count;
}

/*
 * SHRINK-14. Each first runs until it misses, and one that never does has won. Otherwise the best
 * third go on to each next heat. Returns NULL if none has failed at all.
 */
static const Candidate *race(Search *search, Arena *arena, CandidateList runners)
{
    EACH(runner, runners) {
        lab_measure(&search->lab, *runner, search_proof_size(search), 0);
        if ((*runner)->evidence->failing > FINAL_SEEDS / 2 && search_prove(search, *runner))
            return *runner;
    }
    if (search_is_at_top(search) || runners.count == 0)
        return NULL;
    double guess = MIN(search->bar, 0.5);
    if (search->bar < 0.3)
        run_heat(search, arena, runners, MAX(FEWEST_RUNS_OF_A_HEAT / runners.count, 1));
    size_t most = FEWEST_SURVIVORS << 2 * search->persistence;
    for (size_t seeds = FIRST_HEAT_SEEDS;; seeds *= 2) {
        SORT(arena, runners, compare_shares, &guess);
        runners.count = MIN(MIN(runners.count, most), count_with_witness(runners));
        if (runners.count <= 1 || lab_is_closed(&search->lab))
            return runners.count > 0 ? runners.items[0] : NULL;
        run_heat(search, arena, runners, seeds);
        most = (runners.count + SURVIVORS_IN - 1) / SURVIVORS_IN;
    }
}

/* By new seeds alone, since those of the race flatter its winner. */
static bool leads(Search *search, const Candidate *winner)
{
    Evidence before = *winner->evidence;
    if (search_prove(search, winner))
        return true;
    const Evidence *current = search->current->evidence;
    if (evidence_share(winner->evidence, search->bar) <= search->bar)
        return false;
    for (size_t seeds = FINAL_SEEDS / 2; seeds <= 2 * FINAL_SEEDS; seeds *= 2) {
        lab_measure(&search->lab, winner, before.tried + seeds, SIZE_MAX);
        if (lab_is_closed(&search->lab))
            return false;
        double tried = (double)(winner->evidence->tried - before.tried);
        double failing = (double)(winner->evidence->failing - before.failing);
        double pooled =
            (failing + (double)current->failing + 1) / (tried + (double)current->tried + 2);
        double error =
            sqrt(pooled * (1 - pooled) * (1 / tried + 1 / (double)MAX(current->tried, 1)));
        double lead = (failing / tried - evidence_share(current, search->bar)) / error;
        if (lead >= LEAST_LEAD || lead <= 0)
            return lead > 0;
        lab_measure(&search->lab, search->current, MIN(3 * seeds, MOST_CURRENT_SEEDS), SIZE_MAX);
    }
    return false;
}

static bool apply(Search *search, const Pass *pass, bool must_lead)
{
    if (lab_is_closed(&search->lab) || (pass->edits_sql && search->freedom != FREE_TO_EDIT))
        return false;
    double allowance = search->lab.allowance; /* a race that is cut short has been run in vain */
    search->lab.allowance = MAX(allowance, END_OF_RACING);
    Arena *scratch = arena_create_child(search->lab.arena);
    const Candidate *winner =
        race(search, scratch,
             gather(search, scratch, pass, pass->compares ? MOST_KEPT_SEEDS : STORIES_TO_COPY));
    bool has_gained =
        winner && (!must_lead || leads(search, winner)) && search_adopt(search, winner);
    arena_destroy(scratch);
    if (has_gained) {
        (void)search_take_stock(search);
        search_report(search, pass->name);
    }
    search->lab.allowance = allowance;
    return has_gained;
}

static void restate(Search *search, const Pass *pass)
{
    Arena *scratch = arena_create_child(search->lab.arena);
    uint64_t seed = search->current->evidence->witnesses.items[0];
    CandidateList candidates = gather(search, scratch, pass, 1);
    bool is_stated = false;
    EACH(candidate, candidates) {
        is_stated = is_stated || (lab_fails_under(&search->lab, *candidate, seed) &&
                                  search_adopt(search, *candidate));
    }
    for (size_t i = 0; !is_stated && i < MIN(candidates.count, 2); i++) {
        lab_measure(&search->lab, candidates.items[i], SEEDS_FOR_A_NEW_WITNESS, SIZE_MAX);
        is_stated = search_adopt(search, candidates.items[i]);
    }
    arena_destroy(scratch);
    if (is_stated)
        search_report(search, pass->name);
}

/* SHRINK-11 */
void search_state_decisions(Search *search)
{
    for (size_t i = 0; i < COUNT_OF(statements) && !search_is_at_top(search); i++)
        restate(search, &statements[i]);
    (void)search_take_stock(search);
    search_report(search, "measuring");
}

bool search_state_times(Search *search)
{
    static const Pass pass = {"stating times", .propose = state_times};
    size_t before = search->current_milestone;
    if (sketch_has(search->current->sketch, "check"))
        restate(search, &pass);
    return search->current_milestone != before;
}

/* The shortest list that soon fails will do. */
void search_list_faults(Search *search)
{
    static const Pass pass = {"listing faults", .propose = state_fault_list};
    if (!faults_are_seeded(search->current_arena, search->current->sketch))
        return;
    Arena *scratch = arena_create_child(search->lab.arena);
    uint64_t seed = search->current->evidence->witnesses.items[0];
    CandidateList candidates = gather(search, scratch, &pass, 1);
    size_t seeds = (size_t)MIN(1 + 2 / MAX(search->bar, 0.01), MOST_SEEDS_FOR_A_LIST);
    bool is_listed = candidates.count > 0 &&
                     lab_fails_under(&search->lab, candidates.items[0], seed) &&
                     search_adopt(search, candidates.items[0]);
    for (size_t i = 0; i < seeds * candidates.count && !is_listed; i++) {
        const Candidate *candidate = candidates.items[i % candidates.count];
        lab_sample(&search->lab, candidate, seeds);
        is_listed = search_adopt(search, candidate);
    }
    arena_destroy(scratch);
    if (is_listed) {
        (void)search_take_stock(search);
        search_report(search, pass.name);
    }
}

/* The smallest circle that still fails is worth more than the likeliest. */
void search_keep_culprits(Search *search)
{
    static const Pass pass = {"keeping culprits", .propose = keep_culprits};
    if (!sketch_has(search->current->sketch, "check") || search->freedom == FREE_TO_NARROW)
        return;
    Arena *scratch = arena_create_child(search->lab.arena);
    uint64_t seed = search->current->evidence->witnesses.items[0];
    CandidateList candidates = gather(search, scratch, &pass, 1);
    EACH(candidate, candidates) {
        if ((*candidate)->text.size > search->current->text.size)
            continue;
        if (!lab_fails_under(&search->lab, *candidate, seed))
            lab_measure(&search->lab, *candidate, SEEDS_FOR_A_NEW_WITNESS / 2, SIZE_MAX);
        if (search_adopt(search, *candidate)) {
            (void)search_take_stock(search);
            search_report(search, pass.name);
            break;
        }
    }
    arena_destroy(scratch);
}

/* One failing run cannot tell what the failure needs from what merely happened. */
static void seek_witnesses(Search *search)
{
    const Evidence *evidence = search->current->evidence;
    while (evidence->witnesses.count < STORIES_TO_COPY && search_runs_are_cheap(search) &&
           evidence->tried < MOST_SEEDS_FOR_WITNESSES && !lab_is_closed(&search->lab))
        lab_sample(&search->lab, search->current, MOST_SEEDS_FOR_WITNESSES);
}

bool search_climb(Search *search, unsigned reaches)
{
    if (reaches != CLIMB_BY_POINTS)
        seek_witnesses(search);
    bool has_gained = false;
    for (const Pass *pass = climbs; pass < climbs + COUNT_OF(climbs); pass++) {
        for (size_t gains = 0; pass->reach & reaches && gains < MOST_GAINS_IN_A_ROW; gains++) {
            const Evidence **vain = &search->tried_in_vain[pass - climbs];
            if (search_is_at_top(search) || *vain == search->current->evidence ||
                lab_is_closed(&search->lab))
                break;
            if (!apply(search, pass, true)) {
                *vain = search->current->evidence;
                break;
            }
            has_gained = true;
        }
    }
    return has_gained;
}

void search_persist(Search *search)
{
    search->persistence++;
    memset(search->tried_in_vain, 0, sizeof search->tried_in_vain);
}

bool search_leap(Search *search)
{
    bool has_leapt = false;
    for (size_t i = 0; i < COUNT_OF(leaps); i++) {
        if (!search_is_at_top(search) || leaps[i].propose != order_clients)
            has_leapt |= apply(search, &leaps[i], false);
    }
    return has_leapt;
}
