#include "fuzz/shrink/search.h"

#include <inttypes.h>
#include <math.h>

#include "fuzz/shrink/orphans.h"
#include "fuzz/shrink/seeded_faults.h"
#include "harness/script/reader.h"
#include "harness/script/words.h"

#define CHEAP_RUN (25 * MILLISECONDS)
#define DEAR_RUN (150 * MILLISECONDS)

/* In the score of a file, against 3 for failing under every seed. */
#define PRICE_OF_DOUBLING 0.35
#define PRICE_OF_SEEDED_FAULTS 0.1

/* An edit to a file that is not robust mostly loses some of its share. */
#define GUESS_DISCOUNT 0.5

enum {
    LONG_PROOF = 64,
    SEEDS_FOR_A_MISS = 100,
    USUAL_PROOF = 32,
    SHORT_PROOF = 10,
    STOCK_SEEDS = 20,
    BYTES_FOR_A_LINE = 30,
    SEEDS_THAT_USERS_TRY = 10,
};

Proposals search_proposals(const Search *search, Arena *arena)
{
    return (Proposals){arena, search->current->sketch,
                       .failing_block = search->current->evidence->failing_block,
                       .cited = search->current->evidence->cited, .fewest_nodes = 1};
}

Candidate *search_admit(Search *search, Arena *arena, const Sketch *sketch)
{
    bool is_allowed = search->freedom == FREE_TO_NARROW
                          ? sketch_only_narrows(arena, search->original, sketch)
                          : !edit_may_block(arena, search->current->sketch, sketch) &&
                                !edit_orphans_statement(arena, search->current->sketch, sketch);
    Candidate *candidate = is_allowed ? lab_admit(&search->lab, arena, sketch) : NULL;
    return candidate && !candidate->evidence->is_unsound ? candidate : NULL;
}

void search_return_to(Search *search, size_t milestone)
{
    Arena *arena = arena_create_child(search->lab.arena);
    Script *script = NEW(arena, Script);
    Error *error = script_parse(arena, search->lab.options->path,
                                search->milestones.items[milestone].text, 1, script);
    if (error) { /* a file that it loads has gone */
        search->lab.error = error;
        return;
    }
    Sketch sketch = sketch_of_script(arena, script);
    Candidate *current = NEW(arena, Candidate);
    *current = (Candidate){sketch_copy(arena, &sketch), script->text, *script,
                           search->milestones.items[milestone].evidence};
    if (search->current_arena)
        arena_destroy(search->current_arena);
    search->current_arena = arena;
    search->current = current;
    search->current_milestone = milestone;
    if (search->freedom != FREE_TO_NARROW)
        search->freedom = sketch_freedom(arena, &sketch);
}

static bool passes_control(Search *search, Arena *arena, const Candidate *candidate)
{
    Lab *lab = &search->lab;
    const Candidate *calm = lab_admit(lab, arena, sketch_becalmed(arena, candidate->sketch));
    if (!calm)
        return false;
    (void)lab_fails_under(lab, calm, 1);
    return calm->evidence->has_passed;
}

/* A run that dies at a record has checked neither its expectation nor any later one. */
static const Candidate *loosened(Search *search, Arena *arena, const Candidate *candidate)
{
    const Evidence *evidence = candidate->evidence;
    Sketch *sketch = sketch_copy(arena, candidate->sketch);
    sketch_loosen(sketch, evidence->failing_block, false);
    const Candidate *loose = lab_admit(&search->lab, arena, sketch);
    return loose && lab_fails_under(&search->lab, loose, evidence->witnesses.items[0]) ? loose
                                                                                       : NULL;
}

bool search_adopt(Search *search, const Candidate *candidate)
{
    if (candidate->evidence->witnesses.count == 0 || candidate->evidence->is_unsound)
        return false;
    Arena *arena = search->lab.arena;
    Arena *scratch = arena_create_child(arena);
    if (search->freedom != FREE_TO_NARROW)
        candidate = loosened(search, scratch, candidate);
    bool is_sound = candidate && (!search->has_control ||
                                  sketch_freedom(scratch, candidate->sketch) == FREE_TO_EDIT ||
                                  passes_control(search, scratch, candidate));
    if (is_sound) {
        APPEND(arena, &search->milestones,
               {bytes_copy(arena, candidate->text), candidate->evidence,
                search_is_at_top(search) ? 1 : search->bar * GUESS_DISCOUNT,
                faults_are_seeded(scratch, candidate->sketch)});
        search_return_to(search, search->milestones.count - 1);
        search_announce(search);
    }
    arena_destroy(scratch);
    return is_sound;
}

void search_set_control(Search *search)
{
    Arena *scratch = arena_create_child(search->lab.arena);
    search->has_control = passes_control(search, scratch, search->current);
    arena_destroy(scratch);
}

static size_t line_count(Bytes text)
{
    size_t count = 0;
    for (; text.size > 0; count++)
        (void)take_line(&text);
    return count;
}

/* SHRINK-15: what counts most is the chance that the next few seeds will all fail. */
static double score_of(const Milestone *milestone)
{
    double share = evidence_share(milestone->evidence, milestone->guess);
    size_t size = milestone->text.size + BYTES_FOR_A_LINE * line_count(milestone->text);
    return 2 * share + pow(share, SEEDS_THAT_USERS_TRY) - PRICE_OF_DOUBLING * log2((double)size) -
           PRICE_OF_SEEDED_FAULTS * milestone->has_seeded_faults;
}

size_t search_best(const Search *search)
{
    size_t best = 0;
    double best_score = -INFINITY;
    for (size_t i = search->first_milestone; i < search->milestones.count; i++) {
        const Milestone *milestone = &search->milestones.items[i];
        double score = milestone->evidence->is_unsound ? -INFINITY : score_of(milestone);
        if (score >= best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

/* States the seed at the end of the first line. */
static Bytes text_with_seed(Arena *arena, Bytes text, uint64_t seed)
{
    Bytes cluster = take_line(&text);
    return bytes_of_text(arena_format(arena, "%.*s seed=%" PRIu64 "\n%.*s",
                                      BYTES_ARGUMENTS(cluster), seed, BYTES_ARGUMENTS(text)));
}

Shrunk search_result(const Search *search, Arena *arena, size_t milestone)
{
    const Evidence *evidence = search->milestones.items[milestone].evidence;
    uint64_t seed = evidence->witnesses.items[0];
    return (Shrunk){
        .text = text_with_seed(arena, search->milestones.items[milestone].text, seed),
        .seed = seed,
        .signature = {.symptom = arena_copy_text(arena, evidence->signature.symptom),
                      .construct = arena_copy_text(arena, evidence->signature.construct)},
        .trace_hash = evidence->trace_hash,
        .run_count = search->lab.run_count,
    };
}

void search_announce(Search *search)
{
    const ShrinkOptions *options = search->lab.options;
    size_t best = search_best(search);
    if (!options->take_improvement || search->milestones.items[best].evidence == search->announced)
        return;
    search->announced = search->milestones.items[best].evidence;
    Arena *scratch = arena_create_child(search->lab.arena);
    Shrunk shrunk = search_result(search, scratch, best);
    options->take_improvement(options->context, &shrunk);
    arena_destroy(scratch);
}

void search_report(const Search *search, const char *step)
{
    const ShrinkOptions *options = search->lab.options;
    const Candidate *current = search->current;
    ShrinkStep report = {.name = step,
                         .text = current->text,
                         .line_count = line_count(current->text),
                         .seeds_tried = current->evidence->tried,
                         .seeds_failing = current->evidence->failing,
                         .run_count = search->lab.run_count};
    if (options->take_step)
        options->take_step(options->context, &report);
}

bool search_runs_are_cheap(const Search *search)
{
    return search->lab.run_cost <= CHEAP_RUN;
}

size_t search_proof_size(const Search *search)
{
    Nanoseconds cost = search->lab.run_cost;
    return cost <= CHEAP_RUN ? LONG_PROOF : cost <= DEAR_RUN ? USUAL_PROOF : SHORT_PROOF;
}

bool search_prove(Search *search, const Candidate *candidate)
{
    const Evidence *evidence = candidate->evidence;
    size_t count = MAX(search_proof_size(search), evidence->tried);
    lab_measure(&search->lab, candidate, count, count / SEEDS_FOR_A_MISS);
    return evidence_misses(evidence) <= evidence->tried / SEEDS_FOR_A_MISS &&
           evidence->tried >= count && !evidence->is_unsound;
}

bool search_take_stock(Search *search)
{
    bool is_robust = search_prove(search, search->current);
    const Evidence *evidence = search->current->evidence;
    size_t most = search_runs_are_cheap(search) ? STOCK_SEEDS : SHORT_PROOF;
    while (evidence->tried < most && evidence->failing < most / 2 && !lab_is_closed(&search->lab))
        lab_sample(&search->lab, search->current, most);
    search->bar = is_robust ? 1 : evidence_share(search->current->evidence, MIN(search->bar, 0.5));
    search_announce(search);
    return is_robust;
}

bool search_is_at_top(const Search *search)
{
    return search->bar == 1;
}
