#include "fuzz/shrink/reduce.h"

#include <math.h>

#include "fuzz/shrink/reductions.h"

/* Below this share it is cheaper to look for one seed that fails than to compare shares. */
#define LOWEST_BAR_TO_HOLD 0.2

/* And below this, only the seed that is known to fail is worth a run. */
#define FAINTEST_BAR 0.03

#define HIGH_BAR 0.6

/* Of the share, to be told from no loss. */
#define PLAIN_LOSS 0.3
#define SLIGHT_LOSS 0.15

/* Logarithms of the odds that an edit has lost nothing. */
#define ODDS_TO_ACCEPT 1.2
#define ODDS_TO_REJECT (-0.9)

enum {
    NODES_FOR_PINNING = 3, /* with fewer, there is little for a directive to take hold of */
    LARGE_GAINS_IN_A_FILE = 10,
    EDITS_AT_A_TIME = 16,
    FRESH_SEEDS_FOR_A_WITNESS = 3,
    MOST_SEEDS_FOR_AN_EDIT = 24,
};

/* How an edit is judged. */
typedef enum Care {
    CARE_USUAL,
    CARE_LITTLE, /* it takes away chances to fail, which repeating can give back */
    CARE_NONE,   /* it should not change the trace, and then changes nothing */
    CARE_GREAT,  /* it may cost just a few seeds in a hundred */
} Care;

typedef struct Pass {
    const char *name;
    Reduction *propose;
    Depth depth;
    Freedom needs;
    Care care;
} Pass;

/* Those that gain the most for a run come first. */
static const Pass passes[] = {
    {"faults", drop_faults, REDUCE_FAULTS, FREE_TO_NARROW, CARE_USUAL},
    {"aftermath", drop_aftermath, REDUCE_RECORDS, FREE_TO_DROP_WHOLE, CARE_USUAL},
    {"records", drop_records, REDUCE_RECORDS, FREE_TO_NARROW, CARE_USUAL},
    {"checks", simplify_checks, REDUCE_CONTENTS, FREE_TO_DROP_WHOLE, CARE_USUAL},
    {"sessions", drop_sessions, REDUCE_CONTENTS, FREE_TO_DROP_WHOLE, CARE_USUAL},
    {"transactions", drop_transactions, REDUCE_CONTENTS, FREE_TO_DROP_WHOLE, CARE_LITTLE},
    {"growth", drop_growth, REDUCE_CONTENTS, FREE_TO_DROP_WHOLE, CARE_USUAL},
    {"nodes", drop_nodes, REDUCE_CONTENTS, FREE_TO_DROP_WHOLE, CARE_USUAL},
    {"statements", drop_statements, REDUCE_CONTENTS, FREE_TO_DROP_PARTS, CARE_USUAL},
    {"messages", drop_messages, REDUCE_CONTENTS, FREE_TO_DROP_WHOLE, CARE_USUAL},
    {"inserts", merge_inserts, REDUCE_CONTENTS, FREE_TO_DROP_WHOLE, CARE_USUAL},
    {"syntax", drop_syntax, REDUCE_CONTENTS, FREE_TO_EDIT, CARE_USUAL},
    {"rows", drop_rows, REDUCE_CONTENTS, FREE_TO_DROP_WHOLE, CARE_USUAL},
    {"columns", drop_columns, REDUCE_CONTENTS, FREE_TO_EDIT, CARE_USUAL},
    {"values", simplify_values, REDUCE_PINS, FREE_TO_EDIT, CARE_USUAL},
    {"settings", drop_settings, REDUCE_PINS, FREE_TO_NARROW, CARE_GREAT},
    {"arguments", drop_arguments, REDUCE_PINS, FREE_TO_DROP_WHOLE, CARE_GREAT},
    {"tidying", tidy_text, REDUCE_TEXT, FREE_TO_DROP_WHOLE, CARE_NONE},
};

static bool seeks_witness(const Search *search)
{
    return search->bar < LOWEST_BAR_TO_HOLD && !search->is_careful;
}

static uint64_t current_witness(const Search *search)
{
    return search->current->evidence->witnesses.items[0];
}

/* One run shows whether an edit has broken some SQL, and no other seed will mend that. */
static bool is_hopeless(const Search *search, const Evidence *evidence)
{
    return evidence->is_unsound || lab_is_closed(&search->lab) ||
           (evidence->witnesses.count == 0 &&
            evidence->unbound > search->current->evidence->unbound);
}

static bool finds_witness(Search *search, const Candidate *candidate)
{
    const Evidence *evidence = candidate->evidence;
    size_t most = search->bar > FAINTEST_BAR ? FRESH_SEEDS_FOR_A_WITNESS : 0;
    while (evidence->witnesses.count == 0 && evidence->tried < most &&
           !is_hopeless(search, evidence))
        lab_sample(&search->lab, candidate, most);
    return evidence->witnesses.count > 0;
}

/* Wald's sequential test. */
static bool holds_share(Search *search, const Candidate *candidate, Care care)
{
    const Evidence *evidence = candidate->evidence;
    double kept = MAX(search->bar, LOWEST_BAR_TO_HOLD);
    double lost = MAX(kept / 2, kept - (care == CARE_GREAT ? SLIGHT_LOSS : PLAIN_LOSS));
    for (;;) {
        double odds = (double)evidence->failing * log(kept / lost) +
                      (double)evidence_misses(evidence) * log((1 - kept) / (1 - lost));
        if (odds >= ODDS_TO_ACCEPT || odds <= ODDS_TO_REJECT ||
            evidence->tried >= MOST_SEEDS_FOR_AN_EDIT)
            return odds > 0;
        if (is_hopeless(search, evidence))
            return false;
        lab_sample(&search->lab, candidate, MOST_SEEDS_FOR_AN_EDIT);
    }
}

static bool inherits_evidence(Search *search, const Candidate *candidate)
{
    const Evidence *current = search->current->evidence;
    Evidence *evidence = candidate->evidence;
    Evidence own = {.text_hash = evidence->text_hash};
    Candidate alone = *candidate;
    alone.evidence = &own;
    if (!lab_fails_under(&search->lab, &alone, current_witness(search)) ||
        own.trace_hash != current->trace_hash)
        return false;
    *evidence = *current;
    evidence->text_hash = own.text_hash;
    evidence->cited = own.cited;
    return true;
}

/* SHRINK-12 */
static bool keeps_failure(Search *search, const Candidate *candidate, Care care)
{
    if (care == CARE_NONE && inherits_evidence(search, candidate))
        return true;
    if (seeks_witness(search) ||
        (!search_is_at_top(search) && !search->is_careful &&
         (care == CARE_LITTLE || (search->least_gain > 0 && !search_runs_are_cheap(search)))))
        return finds_witness(search, candidate);
    if (!search_is_at_top(search))
        return holds_share(search, candidate, care);
    size_t seeds = MAX(search->quick_seeds, care == CARE_GREAT ? search_proof_size(search) / 2 : 0);
    lab_measure(&search->lab, candidate, seeds, 0);
    return candidate->evidence->failing >= seeds && evidence_misses(candidate->evidence) == 0;
}

/* Most edits fall at their first run, so those are the runs to make side by side. */
static void screen(Search *search, Arena *arena, Candidate *const *candidates, size_t count)
{
    LIST(Experiment) experiments = {0};
    for (size_t i = 0; i < MIN(count, search->lab.options->job_count); i++) {
        const Evidence *evidence = candidates[i] ? candidates[i]->evidence : NULL;
        uint64_t seed = current_witness(search);
        if (evidence &&
            (seeks_witness(search) ? !evidence_has_tried(evidence, seed) : evidence->tried == 0))
            APPEND(arena, &experiments,
                   {candidates[i], .is_fresh = !seeks_witness(search), .seed = seed});
        else if (i == 0)
            return;
    }
    lab_perform(&search->lab, experiments.items, experiments.count);
}

/* An edit that saves no byte is tried only once, or two of them might undo each other for ever. */
static bool is_smaller(const Search *search, Arena *arena, const Candidate *candidate)
{
    if (search->least_gain > 0)
        return candidate->text.size + search->least_gain <= search->current->text.size;
    if (sketch_freedom(arena, candidate->sketch) > search->freedom &&
        search->freedom != FREE_TO_NARROW)
        return true;
    if (candidate->text.size != search->current->text.size)
        return candidate->text.size < search->current->text.size;
    EACH(milestone, search->milestones) {
        if (milestone->evidence == candidate->evidence)
            return false;
    }
    return true;
}

/* Returns the position of the proposal that it adopts, or else their count. */
static size_t adopt_first(Search *search, const Proposals *proposals, Care care)
{
    size_t count = proposals->made.count;
    Candidate **candidates = NEW_ARRAY(proposals->arena, Candidate *, count);
    for (size_t i = 0; i < count; i++) {
        Candidate *candidate = search_admit(search, proposals->arena, proposals->made.items[i]);
        candidates[i] =
            candidate && is_smaller(search, proposals->arena, candidate) ? candidate : NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (care != CARE_NONE)
            screen(search, proposals->arena, candidates + i, count - i);
        if (candidates[i] && keeps_failure(search, candidates[i], care) &&
            search_adopt(search, candidates[i]))
            return i;
    }
    return count;
}

/* After a gain it goes on from the same place, where the next edit now stands. */
static void apply_at_grain(Search *search, Arena *scratch, const Pass *pass, size_t grain)
{
    for (size_t first = 0; !lab_is_closed(&search->lab); arena_reset(scratch)) {
        Proposals proposals = search_proposals(search, scratch);
        proposals.fewest_nodes = search_is_at_top(search) ? 1 : NODES_FOR_PINNING;
        proposals.grain = grain;
        proposals.first = first;
        proposals.most = MAX(EDITS_AT_A_TIME, search->lab.options->job_count);
        pass->propose(&proposals);

        size_t adopted = adopt_first(search, &proposals, pass->care);
        if (adopted < proposals.made.count)
            first = proposals.numbers.items[adopted];
        else if (proposals.made.count == proposals.most)
            first = LAST(proposals.numbers) + 1;
        else
            return;
    }
}

static bool apply(Search *search, const Pass *pass)
{
    size_t before = search->current_milestone;
    Arena *scratch = arena_create_child(search->lab.arena);
    Proposals survey = search_proposals(search, scratch);
    pass->propose(&survey);
    for (size_t grain = chunk_largest(survey.largest_size); grain > 0; grain /= 2)
        apply_at_grain(search, scratch, pass, grain);
    arena_destroy(scratch);
    return search->current_milestone != before;
}

/* SHRINK-13: goes back to the last robust file of those since `proven`, and takes more care. */
static void step_back(Search *search, size_t proven, size_t first_unproven)
{
    size_t low = first_unproven;
    size_t high = search->current_milestone;
    while (low < high && !lab_is_closed(&search->lab)) {
        size_t middle = low + (high - low) / 2;
        search_return_to(search, middle);
        if (search_prove(search, search->current)) {
            proven = middle;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    search_return_to(search, proven);
    search->quick_seeds = MIN(3 * search->quick_seeds, search_proof_size(search));
    search_report(search, "stepping back");
}

/* What a long file has lost of a high share is easier to win back once it is short. */
static bool stays_high(Search *search)
{
    (void)search_take_stock(search);
    if (search->bar < HIGH_BAR)
        search->bar = 1; /* for the file that it will step back to */
    return !search_is_at_top(search);
}

/* The bar follows the share up at once, and down only slowly. */
static void adjust_bar(Search *search)
{
    double before = search->bar;
    if (before == 0 || search_is_at_top(search) ||
        (seeks_witness(search) && search->current->evidence->failing == 0))
        return;
    if (!search_take_stock(search))
        search->bar = MAX(search->bar, (before + search->bar) / 2);
}

static bool apply_all(Search *search, unsigned depths)
{
    bool has_gained = false;
    bool was_at_top = search_is_at_top(search);
    for (const Pass *pass = passes; pass < passes + COUNT_OF(passes); pass++) {
        search->least_gain =
            depths & REDUCE_COARSELY ? search->current->text.size / LARGE_GAINS_IN_A_FILE : 0;
        if (!(pass->depth & depths) || search->freedom < pass->needs || !apply(search, pass))
            continue;
        has_gained = true;
        adjust_bar(search);
        search_report(search, pass->name);
        if (search_is_at_top(search) != was_at_top)
            break;
    }
    return has_gained;
}

bool search_reduce(Search *search, unsigned depths)
{
    size_t before = search->current_milestone;
    for (bool has_gained = true; has_gained && !lab_is_closed(&search->lab);) {
        size_t start = search->current_milestone;
        size_t first_new = search->milestones.count;
        bool was_at_top = search_is_at_top(search);
        has_gained = apply_all(search, depths);
        if (has_gained && was_at_top && !search_prove(search, search->current) &&
            !lab_is_closed(&search->lab) && !(depths & REDUCE_COARSELY && stays_high(search)))
            step_back(search, start, first_new);
        if ((search->bar == 0 && !(depths & REDUCE_COARSELY)) ||
            (!search_is_at_top(search) && depths & REDUCE_PINS))
            break; /* with luck in play there is always one more gain, at the cost of the share */
    }
    return search->current_milestone != before;
}
