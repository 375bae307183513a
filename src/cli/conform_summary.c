#include "cli/conform_summary.h"

#include <string.h>

#include "base/sort.h"
#include "harness/script/words.h"
#include "harness/trace/display.h"

/* New failures come before known ones, and those before any other difference. */
static int gravity_of(const CaseResult *result)
{
    if (result->is_against)
        return (result->is_known ? 2 : 4) + (result->verdict == VERDICT_FAIL);
    return result->example != NULL;
}

static size_t size_of(const CaseResult *result)
{
    return result->example ? strlen(result->example) : SIZE_MAX;
}

/* KIT-8 */
void pile_add(Pile *pile, Arena *arena, const CaseResult *result)
{
    APPEND(arena, &pile->results, result);
    pile->counts[result->verdict]++;
    pile->known_count += result->is_against && result->is_known;
    pile->new_count += result->is_against && !result->is_known;
    int excess = gravity_of(result) - (pile->smallest ? gravity_of(pile->smallest) : 0);
    if (excess > 0 || (excess == 0 && pile->smallest && size_of(result) < size_of(pile->smallest)))
        pile->smallest = result;
}

static void add_under(PileList *piles, Arena *arena, const char *name, const CaseResult *result)
{
    size_t position = 0;
    while (position < piles->count && strcmp(piles->items[position].name, name) != 0)
        position++;
    if (position == piles->count)
        APPEND(arena, piles, {.name = name});
    pile_add(&piles->items[position], arena, result);
}

static int compare_clauses(const void *left, const void *right, void *context)
{
    (void)context;
    return strverscmp(((const Pile *)left)->name, ((const Pile *)right)->name);
}

static size_t level_of(const Pile *pile)
{
    return word_position(bytes_of_text(pile->name), level_names());
}

static int compare_levels(const void *left, const void *right, void *context)
{
    (void)context;
    return THREE_WAY(level_of(left), level_of(right));
}

void summary_count(ConformSummary *summary, Arena *arena, CaseResultList results)
{
    TextList seen = {0};
    EACH(result, results) {
        pile_add(&summary->all, arena, result);
        add_under(&summary->levels, arena, result->level, result);
        EACH(clause, result->clauses)
            add_under(&summary->clauses, arena, *clause, result);
        if (result->clauses.count == 0)
            add_under(&summary->clauses, arena, result->level, result);
        if (result->anomaly)
            APPEND(arena, &seen, result->anomaly);
        if (result->is_known && result->verdict == VERDICT_PASS)
            APPEND(arena, &summary->mended, result->id);
    }
    SORT(arena, summary->levels, compare_levels, NULL);
    SORT(arena, summary->clauses, compare_clauses, NULL);
    TextList names = anomaly_names();
    EACH(name, names) {
        if (texts_include(seen, *name))
            APPEND(arena, &summary->anomalies, *name);
    }
}

/* KIT-7 */
const char *summary_claim(const ConformSummary *summary, const Pile *level)
{
    if (level_of(level) == LEVEL_COUNT || !summary->options->kit.claims[level_of(level)])
        return NULL;
    if (level->new_count > 0)
        return "not met";
    if (level->counts[VERDICT_PASS] == 0)
        return "not shown";
    return level->known_count > 0 ? "met but for known differences" : "met";
}

const char *pile_mark(const Pile *pile)
{
    if (pile->results.items[0]->clauses.count == 0)
        return NULL;
    return clause_named(pile->name).is_required ? "required" : "Orrery's own choice";
}

const char *result_heading(Arena *arena, const CaseResult *result)
{
    return arena_format(arena, "%s:%zu: %s%s%s", result->path, result->line,
                        result->reason ? result->reason : "passed",
                        result->layout ? ", under the layout " : "",
                        result->layout ? result->layout : "");
}

const char *result_repeat(Arena *arena, const ConformSummary *summary, const CaseResult *result)
{
    return text_for_report(arena,
                           conform_options_repeat(arena, summary->options, result->path, result));
}

bool level_saw_transactions(const Pile *level)
{
    return level_of(level) == LEVEL_ISOLATION &&
           level->counts[VERDICT_PASS] + level->counts[VERDICT_FAIL] > 0;
}
