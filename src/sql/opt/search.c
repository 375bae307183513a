#include "sql/opt/search.h"

#include <math.h>

#include "base/random.h"
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/operator.h"
#include "sql/opt/rule.h"

/* A whim multiplies or divides a cost by a power of two, up to this one. */
enum {
    MAX_PERTURBATION = 5
};

static const Winner *search_within(Memo *memo, Group *group, Requirement required, double bound);

/* OPT-81. `way` tells the group's members, and its sort, apart. */
static double perturbed(const Memo *memo, const Group *group, size_t way, double cost)
{
    if (memo->whim == 0)
        return cost;
    uint64_t bits = random_mix(random_mix(memo->whim, group->id), way);
    return cost * (double)(1U << (bits % (2 * MAX_PERTURBATION + 1))) / (1U << MAX_PERTURBATION);
}

/* Adds the input's cheapest plan, unless that would bring the candidate up to `bound`. */
static bool add_input(Memo *memo, Winner *candidate, size_t position, Group *input,
                      Requirement required, double bound)
{
    const Winner *winner = candidate->cost < bound
                               ? search_within(memo, input, required, bound - candidate->cost)
                               : NULL;
    if (!winner)
        return false;
    candidate->inputs[position] = winner;
    candidate->cost += winner->cost;
    candidate->true_cost += winner->true_cost;
    return true;
}

static Winner candidate_for(Memo *memo, const Winner *best, size_t way, size_t input_count,
                            double cost)
{
    return (Winner){
        .group = best->group,
        .required = best->required,
        .inputs = NEW_ARRAY(memo->arena, const Winner *, input_count),
        .is_found = true,
        .cost = perturbed(memo, best->group, way, cost),
        .true_cost = cost,
    };
}

/* OPT-37 */
static void consider_sort(Memo *memo, Group *group, Winner *best)
{
    Winner sort = candidate_for(memo, best, SIZE_MAX, 1, cost_of_sorting(group->rows, group->rows));
    if (add_input(memo, &sort, 0, group, (Requirement){0}, best->cost) && sort.cost < best->cost)
        *best = sort;
}

/* How many of the first wanted keys a cheap ordering gives, when read in either direction. */
static size_t presorted_count(Memo *memo, Group *group, Ordering cheap, Ordering wanted)
{
    cheap = ordering_reduced(memo, group, cheap);
    size_t count = 0;
    while (count < MIN(cheap.count, wanted.count) &&
           cheap.items[count].column == wanted.items[count].column &&
           (cheap.items[count].descending == wanted.items[count].descending) ==
               (cheap.items[0].descending == wanted.items[0].descending))
        count++;
    return count;
}

/* OPT-83: under a limit, it reads on to the end of the chunk in which the last row lies. */
static void consider_sort_of_chunks(Memo *memo, Group *group, Ordering cheap, Winner *best)
{
    Requirement wanted = best->required;
    Requirement of_input = {.ordering = wanted.ordering};
    of_input.ordering.count = presorted_count(memo, group, cheap, wanted.ordering);
    if (of_input.ordering.count == 0 || of_input.ordering.count == wanted.ordering.count)
        return;
    double chunk_rows = estimate_chunk_rows(memo, group, of_input.ordering);
    of_input.row_goal = wanted.row_goal > 0 ? wanted.row_goal + chunk_rows : 0;
    double rows = wanted.row_goal > 0 ? MIN(of_input.row_goal, group->rows) : group->rows;
    Winner sort = candidate_for(memo, best, SIZE_MAX - of_input.ordering.count, 1,
                                cost_of_sorting(rows, chunk_rows));
    if (add_input(memo, &sort, 0, group, of_input, best->cost) && sort.cost < best->cost)
        *best = sort;
}

/* OPT-4: a tie keeps what came first. */
static void consider_member(Memo *memo, const Group *group, size_t way, Winner *best)
{
    const Operator *member = group->members.items[way];
    const OperatorClass *class = operator_class(member->kind);
    Requirement wanted = best->required;
    if (!class->provide && wanted.ordering.count > 0)
        return;

    size_t input_count = INPUT_COUNT(member);
    double share = class->is_pipelined && wanted.row_goal > 0 ? wanted.row_goal / group->rows : 1;
    Requirement *of_inputs = NEW_ARRAY(memo->arena, Requirement, input_count);
    for (size_t i = 0; share < 1 && i < input_count; i++)
        of_inputs[i].row_goal = estimate_whole(share * INPUT_AT(member, i)->rows);
    if (class->provide && !class->provide(memo, member, wanted, of_inputs))
        return;

    double cost = class->cost ? class->cost(memo, group, member) : group->rows;
    Winner candidate = candidate_for(memo, best, way, input_count, share * cost);
    candidate.member = member;
    for (size_t i = 0; i < input_count; i++) {
        if (!add_input(memo, &candidate, i, INPUT_AT(member, i), of_inputs[i], best->cost))
            return;
    }
    if (candidate.cost < best->cost)
        *best = candidate;
}

static Winner *known_winner(const Group *group, Requirement required)
{
    EACH(known, group->winners) {
        Requirement met = (*known)->required;
        if (met.row_goal == required.row_goal && met.ordering.count == required.ordering.count &&
            ordering_starts_with(met.ordering, required.ordering))
            return *known;
    }
    return NULL;
}

/*
 * OPT-4: the winner, or NULL if it is sure to cost `bound` or more. A second search for the same
 * thing has no bound, so that a series of rising bounds cannot have it repeated again and again.
 */
static const Winner *search_within(Memo *memo, Group *group, Requirement required, double bound)
{
    required.ordering = ordering_reduced(memo, group, required.ordering);
    if (required.row_goal >= group->rows)
        required.row_goal = 0;
    Winner *best = known_winner(group, required);
    if (best && (best->is_found || bound <= best->cost))
        return best->is_found ? best : NULL;
    if (best) {
        bound = INFINITY;
    } else {
        best = NEW(memo->arena, Winner);
        APPEND(memo->arena, &group->winners, best);
    }

    explore(memo, group);
    *best = (Winner){.group = group, .required = required, .cost = bound};
    if (required.ordering.count > 0)
        consider_sort(memo, group, best);
    for (size_t way = 0; way < group->members.count; way++)
        consider_member(memo, group, way, best);
    if (required.ordering.count > 1) {
        OrderingList cheap = group_cheap_orderings(memo, group);
        EACH(ordering, cheap)
            consider_sort_of_chunks(memo, group, *ordering, best);
    }
    return best->is_found ? best : NULL;
}

const Winner *search(Memo *memo, Group *group, Ordering ordering)
{
    const Winner *winner =
        search_within(memo, group, (Requirement){.ordering = ordering}, INFINITY);
    ASSERT(winner);
    return winner;
}
