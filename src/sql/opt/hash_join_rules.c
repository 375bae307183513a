/* Exploration of how two groups are joined. A join starts with no keys, trying every pair. */
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"

/* More would reject few further pairs, and each computed key deepens the plan by a render. */
enum {
    MAX_HASH_KEYS = 8
};

/* OPT-33 */
static void commute_join(Memo *memo, Group *group, const Operator *join)
{
    Operator commuted = *join;
    commuted.join = join_traits[join->join].mirrored;
    commuted.input = join->right;
    commuted.right = join->input;
    if (join->keys.count == 0 && commuted.join != JOIN_KIND_COUNT)
        memo_add_member(memo, group, &commuted);
}

/* OPT-60: this lets the right side, if it is small, look up the left. */
static void join_distinct_keys(Memo *memo, Group *group, const Operator *join)
{
    if (join->join != JOIN_SEMI || join->keys.count > 0 || join->conjuncts.count == 0)
        return;
    Bitset keys = {0};
    EACH(conjunct, join->conjuncts) {
        ColumnId columns[SIDE_COUNT];
        if (!conjunct_equates_columns(*conjunct, join->input, join->right, columns))
            return;
        keys = bitset_with(memo->arena, keys, columns[RIGHT_SIDE]);
    }
    Operator distinct = {
        .kind = PLAN_GROUP, .input = join->right, .keys = columns_listed(memo->arena, keys)};
    Operator inner = *join;
    inner.join = JOIN_INNER;
    inner.right = normalize(memo, &distinct);
    memo_add_member(memo, group, &inner);
}

/* Makes a pair of keys of the conjunct, if it equates something of each side. */
static bool add_keys(Memo *memo, Operator *join, const Conjunct *conjunct)
{
    Equality equality;
    if (!conjunct_equates(conjunct, join->input, join->right, &equality))
        return false;
    APPEND(memo->arena, &join->keys,
           normalize_computed_column(memo, &join->input, "key", equality.sides[LEFT_SIDE]));
    APPEND(memo->arena, &join->right_keys,
           normalize_computed_column(memo, &join->right, "key", equality.sides[RIGHT_SIDE]));
    return true;
}

/* OPT-34 */
static void hash_on_equalities(Memo *memo, Group *group, const Operator *join)
{
    if (join->keys.count > 0)
        return;
    Operator keyed = *join;
    keyed.conjuncts = (ConjunctList){0};
    EACH(conjunct, join->conjuncts) {
        if (keyed.keys.count == MAX_HASH_KEYS || !add_keys(memo, &keyed, *conjunct))
            APPEND(memo->arena, &keyed.conjuncts, *conjunct);
    }
    if (keyed.keys.count > 0)
        memo_add_member(memo, group, &keyed);
}

const ExplorationRule hash_join_rules[] = {
    {"commute-join", ON(PLAN_HASH_JOIN), commute_join},
    {"join-distinct-keys", ON(PLAN_HASH_JOIN), join_distinct_keys},
    {"hash-on-equalities", ON(PLAN_HASH_JOIN), hash_on_equalities},
    {0},
};
