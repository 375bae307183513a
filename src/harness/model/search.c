#include "harness/model/search.h"

#include <string.h>

enum {
    MOST_TRIALS_FOR_LEEWAY = 24,
};

/* What one trial came to. */
typedef struct Finding {
    bool fits;
    size_t agreement;
    uint64_t digest; /* of the tables that it changed, if it fits */
    Picks picks;
} Finding;

typedef struct Search {
    Trial start;
    Observed observed;
    uint64_t budget;
    const char *first_answer;
    Reason doubt; /* why some trial that did not fit might have */
    const Trial *witness;
    uint64_t digest;
    bool has_failed; /* a value, in some trial */
    bool has_rival;  /* another trial fits, and leaves other rows */
    size_t trial_count;
    Leeway leeway;
} Search;

static Ruling disagree(Arena *arena, const char *permitted, Observed observed)
{
    if (error_is_refusal(observed.error))
        return ruling_undecided(REASON_REFUSAL);
    Buffer out = {.arena = arena};
    buffer_format(&out, "model: %sengine: ", permitted);
    observed_format(&out, observed);
    Ruling ruling = ruling_wrong(buffer_text(&out));
    ruling.demands_error = strncmp(permitted, "error ", strlen("error ")) == 0;
    return ruling;
}

Ruling judge_sole_outcome(Arena *arena, const Error *expected, Observed observed)
{
    if (expected ? error_is(observed.error, expected->sqlstate) : !observed.error)
        return error_is_refusal(expected) ? ruling_undecided(REASON_REFUSAL) : PERMITTED;
    if (!expected)
        return disagree(arena, "success\n", observed);
    return disagree(arena,
                    arena_format(arena, "error %s: %s\n", expected->sqlstate, expected->message),
                    observed);
}

/* The same for two bags of the same rows. */
static uint64_t digest_of_changes(Trial *trial)
{
    uint64_t digest = 0;
    Buffer text = {.arena = trial->arena};
    EACH(entry, trial->after->entries) {
        const DatabaseEntry *old = database_entry(trial->before, entry->object->id);
        for (size_t i = 0; (!old || old->rows.items != entry->rows.items) && i < entry->rows.count;
             i++) {
            text.size = 0;
            row_format(&text, entry->rows.items[i],
                       table_visible_column_count(entry->object->table));
            trial_spend(trial, text.size);
            digest += bytes_hash(buffer_bytes(&text), entry->object->id);
        }
    }
    return digest;
}

static void conduct(Search *search, Trial *trial, Finding *finding)
{
    Excerpt answer = answer_compute(trial);
    bool fits = search->observed.error
                    ? trial_has_raised(trial, search->observed.error->sqlstate)
                    : answer_permits(trial, &answer, search->observed, &finding->agreement);
    if (fits && (trial->picks.count > 0 || trial->stand_in))
        finding->digest = digest_of_changes(trial);
    finding->fits = fits;
    if (trial->seeks_leeway && search->observed.rows && !trial->failure && !trial->stand_in) {
        Leeway leeway = fits ? answer_leeway(trial, &answer) : LEEWAY_ROWS; /* CASE-6 */
        search->leeway = MAX(search->leeway, leeway);
    }
    if (!fits && !search->first_answer) {
        Buffer out = {.arena = search->start.arena};
        answer_format(&out, trial, &answer);
        search->first_answer = buffer_text(&out);
    }
}

static void conduct_or_give_up(Search *search, Trial *trial, Finding *finding)
{
    jmp_buf escape;
    trial->escape = &escape;
    if (setjmp(escape) == 0)
        conduct(search, trial, finding);
    trial->escape = NULL;
}

static Finding try_script(Search *search, Picks script)
{
    Arena *arena = arena_create_child(search->start.arena);
    Trial *trial = arena_copy(arena, &search->start, sizeof *trial);
    trial->arena = arena;
    trial->script = script;
    trial->budget = &search->budget;
    trial->after = database_draft(arena, trial->before);
    trial->sequences = sequences_draft(arena, &search->start.sequences, trial->statement);
    search->trial_count++;
    Finding finding = {0};
    conduct_or_give_up(search, trial, &finding);
    finding.picks = LIST_COPY(search->start.arena, trial->picks);

    const Error *error = search->observed.error;
    finding.fits |= error && trial_has_raised(trial, error->sqlstate);
    Reason doubt = trial->surrender;
    if (error && !doubt)
        doubt = trial->unknown ? trial->unknown : trial->reservation;
    if (doubt == REASON_WORK && script.count > 0)
        doubt = REASON_CHOICES;
    if (!finding.fits && !search->doubt)
        search->doubt = doubt;

    if (trial->is_foreign && error_is_refusal(trial->failure) && !search->doubt) /* MODEL-32 */
        search->doubt = REASON_REFUSAL;
    search->has_failed |= trial->errors.count > 0;
    search->has_rival |= finding.fits && search->witness && finding.digest != search->digest;
    if (finding.fits && !search->witness) {
        search->witness = trial;
        search->digest = finding.digest;
    } else {
        arena_destroy(arena);
    }
    return finding;
}

/*
 * A short cut to a trial that fits, where there are too many to try in turn. It changes one choice
 * after another, and keeps each change that puts more rows in their places.
 */
static void climb(Search *search, Finding best)
{
    for (size_t i = 0; i < best.picks.count; i++) {
        Picks script = LIST_COPY(search->start.arena, best.picks);
        Pick *pick = &script.items[i];
        for (pick->taken = 1; pick->taken < pick->alternatives; pick->taken++) {
            if (search->witness || search->budget < MODEL_BUDGET / 2)
                return;
            Finding finding = try_script(search, script);
            if (finding.agreement > best.agreement) {
                best = finding;
                break;
            }
        }
    }
}

/* Turns the choices of one trial into the script of the next, like an odometer. */
static bool advance(Picks *picks)
{
    while (picks->count > 0 && ++LAST(*picks).taken == LAST(*picks).alternatives)
        picks->count--;
    return picks->count > 0;
}

/* A write must go on past the first trial that fits, to learn whether its effect is settled. */
static bool wants_more(const Search *search)
{
    if (!search->witness)
        return true;
    if (search->start.seeks_leeway && search->observed.rows && search->leeway != LEEWAY_ROWS &&
        search->trial_count < MOST_TRIALS_FOR_LEEWAY)
        return true;
    return !search->observed.error && statement_changes_database(search->start.statement) &&
           !search->has_rival;
}

/* MODEL-6 */
static void try_all(Search *search)
{
    Finding finding = try_script(search, (Picks){0});
    if (!search->witness && search->observed.rows &&
        !statement_changes_database(search->start.statement)) {
        search->start.may_choose_again = true;
        climb(search, finding);
        search->start.may_choose_again = false;
    }
    while (wants_more(search) && advance(&finding.picks)) {
        if (search->budget == 0) {
            search->doubt = search->doubt ? search->doubt : REASON_CHOICES;
            return;
        }
        finding = try_script(search, finding.picks);
    }
}

/* MODEL-14 */
static void try_all_plans(Search *search)
{
    try_all(search);
    const Error *error = search->observed.error;
    if (search->witness || !error || !error_is_about_data(error))
        return;
    search->start.keeps_ghosts = true;
    search->budget = MODEL_BUDGET;
    try_all(search);
}

/* MODEL-30 */
static bool fits_whatever_fails(const Trial *start, Observed observed)
{
    Search settled = {0}; /* an earlier one that left no doubt about the rows written */
    for (StandIn stand_in = STAND_IN_NULL; stand_in < STAND_IN_COUNT; stand_in++) {
        Search search = {.start = *start, .observed = observed, .budget = MODEL_BUDGET};
        search.start.stand_in = stand_in;
        try_all_plans(&search);
        if (!search.witness && !search.doubt)
            return false;
        if (observed.error || search.doubt || search.has_rival)
            continue;
        if (settled.witness && settled.digest != search.digest)
            return false;
        settled = search;
    }
    return true;
}

Ruling search_trials(const Trial *start, Observed observed, const Trial **witness)
{
    Search search = {.start = *start, .observed = observed, .budget = MODEL_BUDGET};
    try_all_plans(&search);
    const Trial *found = search.witness;
    *witness = search.has_rival || search.doubt ? NULL : found;
    if (found)
        return found->reservation && !observed.error
                   ? ruling_undecided(found->reservation)
                   : (Ruling){RULING_PERMITTED, .leeway = search.leeway};
    if (search.doubt)
        return ruling_undecided(search.doubt);
    if (search.has_failed && fits_whatever_fails(start, observed))
        return ruling_undecided(REASON_ERROR);
    ASSERT(search.first_answer);
    Ruling ruling = disagree(start->arena, search.first_answer, observed);
    ruling.steps = MODEL_BUDGET - search.budget + 1;
    return ruling;
}
