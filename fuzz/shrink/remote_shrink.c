#include "fuzz/shrink/remote_shrink.h"

#include <string.h>

#include "fuzz/shrink/client_lines.h"
#include "fuzz/shrink/orphans.h"
#include "fuzz/shrink/reductions.h"
#include "harness/conform/interrupt.h"
#include "harness/script/clock.h"
#include "harness/script/reader.h"

#define END_OF_REDUCING 0.9 /* as a share of the time */

enum {
    HEADINGS = 2,
    EDITS_AT_A_TIME = 16,
    TRIES_TO_REGAIN_A_RACE = 12,
    TRIES_FOR_A_RACE = 3, /* of an edit, where the clients have no turns */
    PROOF_OF_TURNS = 2,
    LAST_RUNS_OF_CLIENTS = 5,
};

typedef struct Workshop {
    Comparer *comparer;
    const char *symptom;
    const ShrinkOptions *options;
    uint64_t deadline_ms;
    Map failures; /* the hashes of edits that were no use */

    Arena *arena;
    Arena *current_arena;
    Sketch current; /* whose `cluster` is the two headings */
    size_t size;
    size_t failing_block;
    bool is_racing; /* its clients have no turns */
    bool has_gained;
    Shrunk shrunk;
} Workshop;

/* A text that is fit to run. */
typedef struct Attempt {
    Script script;
    Difference difference;
} Attempt;

static bool is_closed(const Workshop *workshop)
{
    return clock_real_milliseconds() >= workshop->deadline_ms || interrupt_is_pending() ||
           comparer_is_stuck(workshop->comparer);
}

static Attempt *admit(Arena *arena, Bytes text)
{
    Attempt *attempt = NEW(arena, Attempt);
    return script_parse(arena, "the case", text, 1, &attempt->script) ? NULL : attempt;
}

static bool fails(Workshop *workshop, Arena *arena, Attempt *attempt, int tries)
{
    const Section *section = record_section(&attempt->script.records.items[HEADINGS - 1]);
    const Finding *finding = &attempt->difference.finding;
    for (; tries > 0 && !is_closed(workshop); tries--) {
        attempt->difference = comparer_run(workshop->comparer, arena, section, &(Tally){0});
        workshop->shrunk.run_count++;
        if (finding->record && strcmp(signature_of(arena, finding).symptom, workshop->symptom) == 0)
            return true;
    }
    return false;
}

static Sketch sketch_of_case(Arena *arena, const Script *script)
{
    const Record *records = script->records.items;
    Sketch sketch = sketch_of_script(arena, script);
    sketch_remove(&sketch, 0, HEADINGS);
    sketch.cluster = arena_format(arena, "%.*s\n%.*s", BYTES_ARGUMENTS(records[0].source.header),
                                  BYTES_ARGUMENTS(records[1].source.header));
    return sketch;
}

static size_t failing_block_of(const Attempt *attempt)
{
    return (size_t)(attempt->difference.finding.record - attempt->script.records.items) - HEADINGS;
}

static void adopt(Workshop *workshop, const Attempt *attempt)
{
    Arena *arena = arena_create_child(workshop->arena);
    workshop->current = sketch_of_case(arena, &attempt->script);
    workshop->failing_block = failing_block_of(attempt);
    workshop->shrunk.text = bytes_copy(arena, attempt->script.text);
    workshop->size = workshop->shrunk.text.size;
    workshop->has_gained = true;
    if (workshop->current_arena)
        arena_destroy(workshop->current_arena);
    workshop->current_arena = arena;
    workshop->options->take_improvement(workshop->options->context, &workshop->shrunk);
}

/* With turns, an edit must fail twice, so that none is kept by the luck of a wait. */
static bool try_edit(Workshop *workshop, Arena *arena, const Sketch *sketch, bool must_be_smaller)
{
    Bytes text = sketch_text(arena, sketch);
    uint64_t hash = bytes_hash(text, 0);
    MapEntry *entry = map_entry(&workshop->failures, (Bytes){(const uint8_t *)&hash, sizeof hash});
    if (entry->value || (must_be_smaller && text.size >= workshop->size) ||
        edit_orphans_statement(arena, &workshop->current, sketch))
        return false;
    Attempt *attempt = admit(arena, text);
    bool has_turns = sketch_has(sketch, "check") && !workshop->is_racing;
    bool is_kept = attempt != NULL;
    for (int left = has_turns ? PROOF_OF_TURNS : 1; left > 0 && is_kept; left--)
        is_kept = fails(workshop, arena, attempt, workshop->is_racing ? TRIES_FOR_A_RACE : 1);
    if (is_kept)
        adopt(workshop, attempt);
    else
        entry->value = workshop;
    return is_kept;
}

static Proposals proposals_for(const Workshop *workshop, Arena *arena)
{
    return (Proposals){arena, &workshop->current, .failing_block = workshop->failing_block};
}

/* After a gain it goes on from the same place, where the next edit now stands. */
static void apply_at_grain(Workshop *workshop, Arena *scratch, Reduction *reduction, size_t grain)
{
    for (size_t first = 0; !is_closed(workshop); arena_reset(scratch)) {
        Proposals proposals = proposals_for(workshop, scratch);
        proposals.grain = grain;
        proposals.first = first;
        proposals.most = EDITS_AT_A_TIME;
        reduction(&proposals);

        size_t place = 0;
        while (place < proposals.made.count &&
               !try_edit(workshop, scratch, proposals.made.items[place], true))
            place++;
        if (place < proposals.made.count)
            first = proposals.numbers.items[place];
        else if (place == proposals.most)
            first = LAST(proposals.numbers) + 1;
        else
            return;
    }
}

static void apply(Workshop *workshop, Reduction *reduction)
{
    Arena *scratch = arena_create_child(workshop->arena);
    Proposals survey = proposals_for(workshop, scratch);
    reduction(&survey);
    for (size_t grain = chunk_largest(survey.largest_size); grain > 0; grain /= 2)
        apply_at_grain(workshop, scratch, reduction, grain);
    arena_destroy(scratch);
}

/* One edit that nearly always holds, and without which every run would be dear. */
static void drop_other_queries(Proposals *proposals)
{
    Sketch *sketch = propose(proposals, 1);
    if (!sketch)
        return;
    sketch->blocks.count = proposals->failing_block + 1;
    for (size_t i = proposals->failing_block; i-- > 0;) {
        if (phrase_is(sketch->blocks.items[i].header, "query"))
            sketch_remove(sketch, i, 1);
    }
}

/* The failing round alone, with a turn for each statement in the order in which they were sent. */
static Sketch *with_turns(Arena *arena, const Attempt *attempt)
{
    Sketch whole = sketch_of_case(arena, &attempt->script);
    Sketch *sketch = sketch_copy(arena, &whole);
    size_t check = failing_block_of(attempt);
    size_t first = sketch_round_start(sketch, check);
    UtteranceList order = attempt->difference.order;
    sketch->blocks.count = check + 1;
    for (size_t block = first; block < check; block++) {
        ClientLineList lines = client_lines_read(arena, &sketch->blocks.items[block]);
        for (size_t i = 0; i < order.count; i++) {
            if (order.items[i].client == block - first)
                lines.items[order.items[i].statement].timing.turn = i + 1;
        }
        client_lines_write(arena, &sketch->blocks.items[block], lines);
    }
    return sketch;
}

/* ENGINE-16 */
static void pin_turns(Workshop *workshop)
{
    Arena *scratch = arena_create_child(workshop->arena);
    for (int i = 0; i < TRIES_TO_REGAIN_A_RACE && workshop->is_racing; i++, arena_reset(scratch)) {
        Attempt *attempt = admit(scratch, bytes_copy(scratch, workshop->shrunk.text));
        if (!fails(workshop, scratch, attempt, 1))
            continue;
        workshop->is_racing = false;
        workshop->is_racing = !try_edit(workshop, scratch, with_turns(scratch, attempt), false);
    }
    arena_destroy(scratch);
}

static void reduce(Workshop *workshop)
{
    static Reduction *const for_clients[] = {drop_aftermath, drop_records, drop_transactions,
                                             drop_statements, drop_rows};
    static Reduction *const for_statements[] = {drop_other_queries, drop_records, drop_syntax,
                                                merge_inserts,      drop_rows,    drop_columns,
                                                simplify_values};
    bool has_clients = sketch_has(&workshop->current, "check");
    Reduction *const *passes = has_clients ? for_clients : for_statements;
    size_t count = has_clients ? COUNT_OF(for_clients) : COUNT_OF(for_statements);
    while (workshop->has_gained && !is_closed(workshop)) {
        workshop->has_gained = false;
        if (workshop->is_racing) {
            apply(workshop, drop_aftermath);
            apply(workshop, drop_records);
            pin_turns(workshop);
        }
        for (size_t i = 0; i < count; i++)
            apply(workshop, passes[i]);
    }
    apply(workshop, tidy_text);
}

static void count_other_runs(Workshop *workshop, Arena *arena)
{
    Shrunk *shrunk = &workshop->shrunk;
    Attempt *attempt = admit(arena, shrunk->text);
    size_t most = sketch_has(&workshop->current, "check") ? LAST_RUNS_OF_CLIENTS : 1;
    while (shrunk->other_seeds_tried < most && !is_closed(workshop)) {
        bool has_failed = fails(workshop, arena, attempt, 1);
        shrunk->other_seeds_tried += has_failed || !interrupt_is_pending();
        shrunk->other_seeds_failing += has_failed;
        workshop->options->take_improvement(workshop->options->context, shrunk);
    }
}

/* ENGINE-15 */
void shrink_on_target(Arena *arena, Comparer *comparer, const char *symptom,
                      const ShrinkOptions *options)
{
    uint64_t start_ms = clock_real_milliseconds();
    uint64_t time_ms = (uint64_t)(options->time_limit / MILLISECONDS);
    Workshop workshop = {comparer,
                         symptom,
                         options,
                         start_ms + (uint64_t)(END_OF_REDUCING * (double)time_ms),
                         .failures = {.arena = arena},
                         .arena = arena};
    Attempt *first = admit(arena, options->text);
    ASSERT(first);
    workshop.is_racing = strcmp(LAST(first->script.records).type->name, "check") == 0;
    if (!fails(&workshop, arena, first, workshop.is_racing ? TRIES_TO_REGAIN_A_RACE : 1))
        return;
    adopt(&workshop, first);
    reduce(&workshop);
    workshop.shrunk.is_complete = !is_closed(&workshop);
    workshop.deadline_ms = start_ms + time_ms;
    count_other_runs(&workshop, arena);
}
