/* Rules that drop an operator because nothing reads the columns that it adds. */
#include "sql/opt/dependencies.h"
#include "sql/opt/rule.h"

/* OPT-53 */
static Group *drop_unread_join(Memo *memo, const Operator *join, Bitset needed)
{
    if (join->join != JOIN_LEFT && join->join != JOIN_RIGHT)
        return NULL;
    JoinSide padded = join->join == JOIN_LEFT ? RIGHT_SIDE : LEFT_SIDE;
    const Group *side = INPUT_AT(join, padded);
    if (bitset_intersects(needed, side->columns) || side->traits.is_volatile ||
        operator_traits(memo, join).is_volatile || !join_matches_one(memo, join, padded))
        return NULL;
    return INPUT_AT(join, !padded);
}

const PruningRule pruning_rules[] = {
    {"drop-unread-join", ON(PLAN_HASH_JOIN), drop_unread_join},
    {0},
};
