/*
 * The four sorts of rule, and the functions that apply them. A family of rules is one file, which
 * ends with its table; a table ends with a zeroed rule. Rules are tried in the order listed.
 */
#pragma once

#include "sql/opt/memo.h"
#include "sql/opt/options.h"

/* A set of the kinds that a rule is tried on. */
#define ON(kind) (1U << (kind))

/* Gives a simpler expression, or NULL. The arguments are already simplified, and must stay so. */
typedef struct ScalarRule {
    const char *name;
    unsigned kinds;
    const Expr *(*apply)(Memo *memo, const Expr *expr);
} ScalarRule;

/* Gives a group that is never worse than the operator, which then stays out of the memo; or NULL.
 */
typedef struct NormalizationRule {
    const char *name;
    unsigned kinds;
    Group *(*apply)(Memo *memo, const Operator *shape);
} NormalizationRule;

/* Gives a simpler group for a normal form of which only the `needed` columns are read, or NULL. */
typedef struct PruningRule {
    const char *name;
    unsigned kinds;
    Group *(*apply)(Memo *memo, const Operator *form, Bitset needed);
} PruningRule;

/* Adds alternatives for a member to its group, for cost to choose from. */
typedef struct ExplorationRule {
    const char *name;
    unsigned kinds;
    void (*apply)(Memo *memo, Group *group, const Operator *member);
} ExplorationRule;

extern const ScalarRule fold_rules[];
extern const ScalarRule boolean_rules[];

extern const NormalizationRule trivial_rules[];
extern const NormalizationRule key_rules[];
extern const NormalizationRule filter_rules[];
extern const NormalizationRule outer_join_rules[];
extern const NormalizationRule join_rules[];
extern const NormalizationRule inference_rules[];
extern const NormalizationRule limit_rules[];
extern const NormalizationRule correlation_rules[];
extern const NormalizationRule set_rules[];
extern const NormalizationRule unnesting_rules[];
extern const NormalizationRule placement_rules[];

extern const PruningRule pruning_rules[];

extern const ExplorationRule index_rules[];
extern const ExplorationRule join_order_rules[];
extern const ExplorationRule hash_join_rules[];
extern const ExplorationRule lookup_join_rules[];
extern const ExplorationRule grouping_rules[];
extern const ExplorationRule order_rules[];

/* Who may turn the rules of a family off. Each allows those before it. */
typedef enum Switch {
    SWITCHED_BY_NOBODY,  /* the plan could not be run without them */
    SWITCHED_BY_SETTING, /* they spare a query errors, which a test may rely on */
    SWITCHED_IF_SAFE, /* the seed too, if no expression of the query can fail on ordinary values */
    SWITCHED_BY_SEED,
} Switch;

typedef struct RuleInfo {
    const char *name;
    Switch switched;
} RuleInfo;

typedef LIST(RuleInfo) RuleInfoList;

/* Every rule, in the order in which they are tried. */
RuleInfoList rule_list(Arena *arena);

/* Applies the scalar rules from the leaves up. */
const Expr *simplify(Memo *memo, const Expr *expr);

/* Both are for an expression whose arguments are simplified; the second replaces them. */
const Expr *simplify_top(Memo *memo, const Expr *expr);
const Expr *simplify_with_arguments(Memo *memo, const Expr *expr, ExprList arguments);

/* The group for an operator whose expressions are simplified. It may have more columns. */
Group *normalize(Memo *memo, const Operator *shape);

/* Shorthands for `normalize`. */
Group *normalize_with_input(Memo *memo, const Operator *shape, Group *input);
Group *normalize_filter(Memo *memo, Group *input, ConjunctList conjuncts);
Group *normalize_join(Memo *memo, JoinKind join, Group *left, Group *right, ConjunctList conjuncts);

/* The group, or a simpler one that has at least those of its columns that are `needed`. */
Group *prune(Memo *memo, Group *group, Bitset needed);

/* A render that hands on all the columns of `input`, and has room for more. */
Operator render_of_all(Memo *memo, Group *input);

/* A column with the value of `expr` in `*group`, which gains a render if it needs one. */
ColumnId normalize_computed_column(Memo *memo, Group **group, const char *name, const Expr *expr);

/* Applies the exploration rules to every member, those that they add too, once. */
void explore(Memo *memo, Group *group);

static inline bool is_null_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && expr->value.is_null;
}

static inline bool is_boolean_constant(const Expr *expr, bool truth)
{
    return expr->kind == EXPR_CONSTANT && !expr->value.is_null && expr->value.integer == truth;
}
