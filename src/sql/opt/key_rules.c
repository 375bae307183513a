/* Normalization that drops work which the keys and not-null columns of an input make needless. */
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/dependencies.h"
#include "sql/opt/rule.h"
#include "sql/opt/traits.h"

/* OPT-50 */
static Group *drop_grouping_on_key(Memo *memo, const Operator *grouping)
{
    if (grouping->keys.count == 0 || grouping->aggregates.count > 0)
        return NULL;
    Bitset keys = columns_of_list(memo->arena, grouping->keys);
    return group_is_unique_on(memo, grouping->input, keys) ? grouping->input : NULL;
}

/* OPT-51 */
static Group *relax_join_on_key(Memo *memo, const Operator *join)
{
    bool counts_matches =
        join->join == JOIN_SEMI || join->join == JOIN_SINGLE || join->join == JOIN_FIRST;
    if (!counts_matches || !join_matches_one(memo, join, RIGHT_SIDE))
        return NULL;
    JoinKind relaxed = join->join == JOIN_SEMI ? JOIN_INNER : JOIN_LEFT;
    return normalize_join(memo, relaxed, join->input, join->right, join->conjuncts);
}

static bool tests_never_null(const Expr *test, const Group *input)
{
    return test->kind == EXPR_IS_NULL && test->arguments.items[0]->kind == EXPR_COLUMN &&
           is_never_null(test->arguments.items[0], input->not_null);
}

/* OPT-52 */
static Group *resolve_null_test(Memo *memo, const Operator *filter)
{
    ConjunctList kept = {0};
    bool has_changed = false;
    EACH(conjunct, filter->conjuncts) {
        bool is_negated = (*conjunct)->expr->kind == EXPR_NOT;
        const Expr *test = is_negated ? (*conjunct)->expr->arguments.items[0] : (*conjunct)->expr;
        if (tests_never_null(test, filter->input)) {
            conjuncts_add(memo, &kept, expr_boolean(memo->arena, is_negated));
            has_changed = true;
        } else {
            APPEND(memo->arena, &kept, *conjunct);
        }
    }
    return has_changed ? normalize_filter(memo, filter->input, kept) : NULL;
}

const NormalizationRule key_rules[] = {
    {"drop-grouping-on-key", ON(PLAN_GROUP), drop_grouping_on_key},
    {"relax-join-on-key", ON(PLAN_HASH_JOIN), relax_join_on_key},
    {"resolve-null-test", ON(PLAN_FILTER), resolve_null_test},
    {0},
};
