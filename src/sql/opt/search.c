#include "sql/opt/search.h"

#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/operator.h"
#include "sql/opt/rule.h"

/* OPT-4: a tie keeps what came first. */
static void consider(Memo *memo, Winner *best, const Operator *member)
{
    const OperatorClass *class = operator_class(member->kind);
    size_t input_count = INPUT_COUNT(member);
    Requirement *of_inputs = NEW_ARRAY(memo->arena, Requirement, input_count);
    if (class->provide ? !class->provide(memo, member, best->required, of_inputs)
                       : best->required.ordering.count > 0)
        return;
    const Winner **inputs = NEW_ARRAY(memo->arena, const Winner *, input_count);
    double cost = class->cost ? class->cost(memo, best->group, member) : best->group->rows;
    for (size_t i = 0; i < input_count; i++) {
        inputs[i] = search(memo, INPUT_AT(member, i), of_inputs[i].ordering);
        cost += inputs[i]->cost;
    }
    bool is_first = !best->member && !best->inputs;
    if (is_first || cost < best->cost)
        *best = (Winner){best->group, best->required, member, inputs, cost};
}

const Winner *search(Memo *memo, Group *group, Ordering ordering)
{
    EACH(known, group->winners) {
        Ordering given = (*known)->required.ordering;
        if (given.count == ordering.count && ordering_starts_with(given, ordering))
            return *known;
    }
    explore(memo, group);

    Winner *best = NEW(memo->arena, Winner);
    *best = (Winner){.group = group, .required.ordering = ordering};
    if (ordering.count > 0) { /* OPT-37 */
        best->inputs = NEW(memo->arena, const Winner *);
        best->inputs[0] = search(memo, group, (Ordering){0});
        best->cost = best->inputs[0]->cost + cost_of_sorting(group->rows, group->rows);
    }
    EACH(member, group->members)
        consider(memo, best, *member);
    APPEND(memo->arena, &group->winners, best);
    return best;
}
