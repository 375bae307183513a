#include "sql/opt/search.h"

#include "sql/catalog/keys.h"
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/rule.h"

static bool keys_equal(SortKey left, SortKey right)
{
    return left.column == right.column && left.descending == right.descending &&
           left.nulls_first == right.nulls_first;
}

static bool is_prefix(Ordering prefix, Ordering whole)
{
    for (size_t i = 0; i < prefix.count; i++) {
        if (i == whole.count || !keys_equal(prefix.items[i], whole.items[i]))
            return false;
    }
    return true;
}

static bool index_key_gives(const Operator *scan, SortKey key, bool is_fixed, SortKey wanted)
{
    if (scan->table_ids.items[key.column] != wanted.column)
        return false;
    if (is_fixed)
        return true;
    return key.descending == wanted.descending && (key.nulls_first == wanted.nulls_first ||
                                                   scan->table->columns.items[key.column].not_null);
}

/* OPT-38: no two rows agree on the whole key, so whatever is wanted after that holds too. */
static bool scan_gives(Arena *arena, const Operator *scan, Ordering wanted)
{
    Ordering keys = index_full_key(arena, scan->table, scan->index);
    size_t matched = 0;
    for (size_t i = 0; i < keys.count && matched < wanted.count; i++) {
        bool is_fixed = i < scan->fixed_key_count;
        if (index_key_gives(scan, keys.items[i], is_fixed, wanted.items[matched]))
            matched++;
        else if (!is_fixed)
            return false;
    }
    return true;
}

static bool render_gives(Arena *arena, const Operator *render, Ordering wanted, Ordering *of_input)
{
    *of_input = LIST_COPY(arena, wanted);
    EACH(key, *of_input) {
        const Expr *expr = expression_for(render->columns, render->expressions, key->column);
        if (expr->kind != EXPR_COLUMN)
            return false;
        key->column = expr->index;
    }
    return true;
}

/* Whether the member can give its rows in that order, and what it then asks of its input. */
static bool member_gives(Arena *arena, const Operator *member, Ordering wanted, Ordering *of_input)
{
    switch (member->kind) {
    case PLAN_SCAN:
        return scan_gives(arena, member, wanted);
    case PLAN_FILTER:
    case PLAN_INDEX_JOIN:
        *of_input = wanted;
        return bitset_is_subset(columns_with_ordering(arena, (Bitset){0}, wanted),
                                member->input->columns);
    case PLAN_RENDER:
        return render_gives(arena, member, wanted, of_input);
    case PLAN_LIMIT:
        *of_input = member->ordering;
        return is_prefix(wanted, member->ordering);
    default:
        return wanted.count == 0;
    }
}

/* OPT-4: a tie keeps what came first. */
static void consider(Memo *memo, Winner *best, const Operator *member)
{
    Ordering of_input = {0};
    if (!member_gives(memo->arena, member, best->ordering, &of_input))
        return;
    const Winner *input = member->input ? search(memo, member->input, of_input) : NULL;
    const Winner *right = member->right ? search(memo, member->right, (Ordering){0}) : NULL;
    double cost = member_cost(memo, best->group, member) + (input ? input->cost : 0) +
                  (right ? right->cost : 0);
    bool is_first = !best->member && !best->input;
    if (is_first || cost < best->cost)
        *best = (Winner){best->group, best->ordering, member, input, right, cost};
}

const Winner *search(Memo *memo, Group *group, Ordering ordering)
{
    EACH(known, group->winners) {
        if ((*known)->ordering.count == ordering.count && is_prefix(ordering, (*known)->ordering))
            return *known;
    }
    explore(memo, group);

    Winner *best = NEW(memo->arena, Winner);
    *best = (Winner){.group = group, .ordering = ordering};
    if (ordering.count > 0) { /* OPT-37 */
        best->input = search(memo, group, (Ordering){0});
        best->cost = best->input->cost + sort_cost(group);
    }
    EACH(member, group->members)
        consider(memo, best, *member);
    APPEND(memo->arena, &group->winners, best);
    return best;
}
