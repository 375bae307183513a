/* Exploration of how two groups are joined. A join starts with no keys, trying every pair. */
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"

/* More would reject few further pairs, and each computed key deepens the plan by a render. */
enum {
    MAX_HASH_KEYS = 8
};

/* OPT-33 */
static void commute_join(Memo *memo, Group *group, const Operator *join)
{
    static const JoinKind mirrored[] = {
        [JOIN_INNER] = JOIN_INNER,
        [JOIN_LEFT] = JOIN_RIGHT,
        [JOIN_RIGHT] = JOIN_LEFT,
        [JOIN_FULL] = JOIN_FULL,
    };
    if (join->keys.count > 0)
        return;
    Operator commuted = *join;
    commuted.join = mirrored[join->join];
    commuted.input = join->right;
    commuted.right = join->input;
    memo_add_member(memo, group, &commuted);
}

static bool reads_only(Arena *arena, const Expr *expr, const Group *side)
{
    Bitset columns = expr_columns(arena, expr);
    return !bitset_is_empty(columns) && bitset_is_subset(columns, side->columns);
}

/* Makes a pair of keys of the conjunct, if it equates something of each side. */
static bool add_keys(Memo *memo, Operator *join, const Conjunct *conjunct)
{
    Arena *arena = memo->arena;
    const Expr *expr = conjunct->expr;
    if (expr->kind != EXPR_COMPARE || expr->comparison != COMPARE_EQUAL ||
        !conjunct_is_plain(conjunct))
        return false;
    bool is_reversed = reads_only(arena, expr->arguments.items[0], join->right);
    const Expr *left = expr->arguments.items[is_reversed];
    const Expr *right = expr->arguments.items[!is_reversed];
    if (!reads_only(arena, left, join->input) || !reads_only(arena, right, join->right))
        return false;
    APPEND(arena, &join->keys, normalize_computed_column(memo, &join->input, "key", left));
    APPEND(arena, &join->right_keys, normalize_computed_column(memo, &join->right, "key", right));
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
    {"hash-on-equalities", ON(PLAN_HASH_JOIN), hash_on_equalities},
    {0},
};
