/* Normalization that turns subqueries into joins, so that they do not run once for each row. */
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"
#include "sql/opt/traits.h"
#include "sql/opt/unnest.h"

/* What is asked of an expression, in the place where it stands. */
typedef struct Place {
    bool is_guarded; /* some rows may not reach it */
    bool is_test;    /* null and false come to the same */
} Place;

typedef struct Replacement {
    const Expr *call;
    bool is_test;
    bool is_negated;
    const Expr *result;
} Replacement;

/* The rows that call the subqueries, which gain a join for each. */
typedef struct Caller {
    Memo *memo;
    Group *rows;
    LIST(Replacement) replacements;
} Caller;

static ExprList outer_values_of(const Expr *call)
{
    size_t first = expr_first_outer_value(call);
    return (ExprList){.items = call->arguments.items + first,
                      .count = call->arguments.count - first};
}

static const Expr *bound_value(Memo *memo, const Expr *call, const Unnesting *unnesting)
{
    return with_outer_values(memo, unnesting->values.items[0], outer_values_of(call));
}

static Operator join_with_source(const Caller *caller, JoinKind kind, const Expr *call,
                                 const Unnesting *unnesting)
{
    Operator join = {.kind = PLAN_HASH_JOIN,
                     .join = kind,
                     .input = caller->rows,
                     .right = unnesting->source.rows};
    EACH(conjunct, unnesting->source.conjuncts)
        conjuncts_add(caller->memo, &join.conjuncts,
                      with_outer_values(caller->memo, (*conjunct)->expr, outer_values_of(call)));
    return join;
}

/* OPT-69: from now on, what can fail on the subquery's columns stays above the join. */
static void note_unasked(Memo *memo, const Operator *join)
{
    memo->unasked = bitset_union(memo->arena, memo->unasked, join->right->columns);
}

/* `x op y` for ANY, and a test for each operand that can be null. */
static ExprList comparison_and_null_tests(Memo *memo, const Operator *join, const Expr *call,
                                          const Unnesting *unnesting)
{
    Arena *arena = memo->arena;
    const Expr *operands[] = {call->arguments.items[0], bound_value(memo, call, unnesting)};
    Bitset not_null = bitset_union(arena, join->input->not_null, join->right->not_null);
    not_null = conjuncts_not_null(arena, not_null, join->conjuncts);
    ExprList tests = {0};
    APPEND(arena, &tests, expr_compare(arena, call->comparison, operands[0], operands[1]));
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        if (!is_never_null(operands[i], not_null))
            APPEND(arena, &tests, expr_is_null(arena, operands[i]));
    }
    return tests;
}

/*
 * OPT-46: makes a row match exactly if EXISTS or ANY is true of it, or if negated, exactly if that
 * is not false. Fails if null would have to be told from false, or if the join would be worse than
 * a search among the sorted rows of a subquery that runs only once anyway.
 */
static bool add_comparison(Memo *memo, Operator *join, const Expr *call, const Unnesting *unnesting,
                           Replacement use)
{
    if (call->kind != EXPR_ANY)
        return true;
    ExprList tests = comparison_and_null_tests(memo, join, call, unnesting);
    if (tests.count > 1 && !use.is_test)
        return false;
    if (!use.is_negated)
        tests.count = 1;
    conjuncts_add(memo, &join->conjuncts, simplify(memo, expr_or(memo->arena, tests)));
    Equality equality;
    return expr_is_correlated_subquery(call) ||
           (join->conjuncts.count == 1 &&
            conjunct_equates(join->conjuncts.items[0], join->input, join->right, &equality));
}

static bool can_gain_a_join(const Group *rows)
{
    return !rows->keeps_order && !rows->traits.is_volatile;
}

/* The semi or anti join that does the conjunct's work, if there is one. */
static bool find_semi_join(const Caller *caller, const Conjunct *conjunct, Operator *join)
{
    bool is_negated = conjunct->expr->kind == EXPR_NOT;
    const Expr *call = is_negated ? conjunct->expr->arguments.items[0] : conjunct->expr;
    bool is_test =
        call->kind == EXPR_ANY || (call->kind == EXPR_EXISTS && expr_is_correlated_subquery(call));
    Unnesting *unnesting =
        is_test && !conjunct->traits.is_volatile ? unnesting_of(caller->memo, call) : NULL;
    if (!unnesting || unnesting->has_one_row)
        return false;
    *join = join_with_source(caller, is_negated ? JOIN_ANTI : JOIN_SEMI, call, unnesting);
    Replacement use = {.is_test = true, .is_negated = is_negated};
    unnesting->is_used = add_comparison(caller->memo, join, call, unnesting, use);
    return unnesting->is_used;
}

static ConjunctList slice(ConjunctList conjuncts, size_t first, size_t end)
{
    return (ConjunctList){.items = conjuncts.items + first, .count = end - first};
}

/* OPT-46: the conjuncts before it stay below it, and so still keep rows from it. */
static Group *unnest_to_semi_join(Memo *memo, const Operator *filter)
{
    ConjunctList conjuncts = filter->conjuncts;
    for (size_t i = 0; can_gain_a_join(filter->input) && i < conjuncts.count; i++) {
        Operator join;
        if (conjuncts.items[i]->traits.is_volatile)
            break;
        if (!find_semi_join(&(Caller){.memo = memo, .rows = filter->input}, conjuncts.items[i],
                            &join))
            continue;
        Group *left = normalize_filter(memo, filter->input, slice(conjuncts, 0, i));
        return normalize_filter(memo, normalize_with_input(memo, &join, left),
                                slice(conjuncts, i + 1, conjuncts.count));
    }
    return NULL;
}

/* `CASE WHEN condition THEN value ELSE otherwise END` */
static const Expr *choice(Memo *memo, const Expr *condition, const Expr *value, Value otherwise)
{
    Expr shape = {.kind = EXPR_CASE, .type = value->type};
    APPEND(memo->arena, &shape.arguments, condition);
    APPEND(memo->arena, &shape.arguments, value);
    APPEND(memo->arena, &shape.arguments, expr_constant(memo->arena, value->type, otherwise));
    return simplify(memo, expr_new(memo->arena, shape));
}

/* OPT-47: what the call gives, of a subquery that has one row or, if that is rejected, none. */
static const Expr *result_of_one_row(Memo *memo, const Expr *call, const Unnesting *unnesting)
{
    const Expr *has_row = with_outer_values(memo, unnesting->condition, outer_values_of(call));
    Value falsehood = {.integer = 0};
    if (call->kind == EXPR_EXISTS)
        return choice(memo, has_row, expr_boolean(memo->arena, true), falsehood);
    const Expr *value = bound_value(memo, call, unnesting);
    if (call->kind == EXPR_SCALAR_SUBQUERY)
        return choice(memo, has_row, value, NULL_VALUE);
    return choice(memo, has_row,
                  expr_compare(memo->arena, call->comparison, call->arguments.items[0], value),
                  falsehood);
}

/* A test of whether the left row was matched, for which the right side may gain a column. */
static const Expr *was_matched(Memo *memo, Operator *join)
{
    Arena *arena = memo->arena;
    Bitset never_null = conjuncts_not_null(arena, join->right->not_null, join->conjuncts);
    ColumnId marker = bitset_next(bitset_intersection(arena, never_null, join->right->columns), 0);
    if (marker == BITSET_END)
        marker =
            normalize_computed_column(memo, &join->right, "matched", expr_boolean(arena, true));
    return expr_not(arena, expr_is_null(arena, memo_column_expr(memo, marker)));
}

/* OPT-48: what the call gives after the join, which this completes; or NULL. */
static const Expr *result_of_join(Memo *memo, Operator *join, const Unnesting *unnesting,
                                  Replacement use)
{
    const Expr *call = use.call;
    if (unnesting->has_one_row) {
        join->join = JOIN_LEFT;
        return result_of_one_row(memo, call, unnesting);
    }
    if (call->kind != EXPR_SCALAR_SUBQUERY) {
        join->join = JOIN_FIRST;
        return add_comparison(memo, join, call, unnesting, use) ? was_matched(memo, join) : NULL;
    }
    join->join = JOIN_SINGLE;
    const Expr *value = bound_value(memo, call, unnesting);
    bool is_padded_anyway =
        value->kind == EXPR_COLUMN && bitset_contains(join->right->columns, value->index);
    return is_padded_anyway ? value : choice(memo, was_matched(memo, join), value, NULL_VALUE);
}

/* OPT-49: a join works on every row, so it must be unable to fail for those that a guard turns
 * away. */
static bool cannot_fail(const Memo *memo, const Operator *join)
{
    return join->right->traits.risk == RISK_NONE && operator_traits(memo, join).risk == RISK_NONE;
}

/* What stands for a correlated subquery once the caller's rows are joined with it, or NULL. */
static const Expr *join_subquery(Caller *caller, Replacement use, bool is_guarded)
{
    Memo *memo = caller->memo;
    EACH(known, caller->replacements) {
        if (known->is_test == use.is_test && known->is_negated == use.is_negated &&
            expr_equal(known->call, use.call))
            return known->result;
    }
    Unnesting *unnesting =
        traits_of(memo, use.call).is_volatile ? NULL : unnesting_of(memo, use.call);
    if (!unnesting)
        return NULL;
    if (!unnesting->source.rows)
        return result_of_one_row(memo, use.call, unnesting);

    Operator join = join_with_source(caller, JOIN_LEFT, use.call, unnesting);
    use.result = result_of_join(memo, &join, unnesting, use);
    if (!use.result || !can_gain_a_join(caller->rows) || (is_guarded && !cannot_fail(memo, &join)))
        return NULL;
    unnesting->is_used = true;
    caller->rows = normalize(memo, &join);
    note_unasked(memo, &join);
    APPEND(memo->arena, &caller->replacements, use);
    return use.result;
}

static Place place_of_argument(const Expr *expr, size_t position, Place place)
{
    bool is_connective = expr->kind == EXPR_AND || expr->kind == EXPR_OR;
    bool is_lazy = is_connective || expr->kind == EXPR_CASE || expr->kind == EXPR_COALESCE ||
                   expr->kind == EXPR_IN;
    bool is_when =
        expr->kind == EXPR_CASE && position % 2 == 0 && position + 1 < expr->arguments.count;
    return (Place){place.is_guarded || (is_lazy && position > 0),
                   is_when || (is_connective && place.is_test)};
}

/* The expression with as many of its correlated subqueries joined as can be; or else itself. */
static const Expr *join_subqueries(Caller *caller, const Expr *expr, Place place)
{
    bool is_negated = expr->kind == EXPR_NOT && expr->arguments.items[0]->kind == EXPR_ANY;
    const Expr *call = is_negated ? expr->arguments.items[0] : expr;
    ExprList arguments = call->arguments;
    for (size_t i = 0; i < arguments.count; i++) {
        const Expr *joined =
            join_subqueries(caller, arguments.items[i], place_of_argument(call, i, place));
        if (joined == arguments.items[i])
            continue;
        if (arguments.items == call->arguments.items)
            arguments = LIST_COPY(caller->memo->arena, arguments);
        arguments.items[i] = joined;
    }

    const Expr *result = arguments.items == call->arguments.items
                             ? call
                             : simplify_with_arguments(caller->memo, call, arguments);
    if (expr_is_correlated_subquery(result)) {
        Replacement use = {result, place.is_test && call->kind == EXPR_ANY, is_negated, NULL};
        const Expr *joined = join_subquery(caller, use, place.is_guarded);
        result = joined ? joined : result;
    }
    if (result == call)
        return expr;
    return is_negated ? simplify_top(caller->memo, expr_not(caller->memo->arena, result)) : result;
}

/* OPT-47 to OPT-49. A conjunct is guarded by those before it. */
static Group *unnest_in_filter(Memo *memo, const Operator *filter)
{
    ConjunctList conjuncts = filter->conjuncts;
    Caller caller = {.memo = memo, .rows = filter->input};
    for (size_t i = 0; i < conjuncts.count && !conjuncts.items[i]->traits.is_volatile; i++) {
        const Conjunct *conjunct = conjuncts.items[i];
        if (!conjunct->traits.has_correlated_subquery)
            continue;
        const Expr *expr = join_subqueries(&caller, conjunct->expr, (Place){i > 0, true});
        if (expr == conjunct->expr)
            continue;
        ConjunctList rewritten = LIST_COPY(memo->arena, slice(conjuncts, 0, i));
        conjuncts_add(memo, &rewritten, expr);
        return normalize_filter(
            memo, caller.rows,
            conjuncts_joined(memo->arena, rewritten, slice(conjuncts, i + 1, conjuncts.count)));
    }
    return NULL;
}

/* OPT-47 to OPT-49 */
static Group *unnest_in_render(Memo *memo, const Operator *render)
{
    Caller caller = {.memo = memo, .rows = render->input};
    Operator rewritten = *render;
    rewritten.expressions = (ExprList){0};
    bool has_changed = false;
    EACH(expr, render->expressions) {
        APPEND(memo->arena, &rewritten.expressions, join_subqueries(&caller, *expr, (Place){0}));
        has_changed |= LAST(rewritten.expressions) != *expr;
    }
    return has_changed ? normalize_with_input(memo, &rewritten, caller.rows) : NULL;
}

/* The lateral join's own condition, with `values` in place of the columns that it adds. */
static const Expr *lateral_condition(Memo *memo, const Operator *lateral, ExprList values)
{
    Arena *arena = memo->arena;
    if (lateral->conjuncts.count == 0)
        return expr_boolean(arena, true);
    Operator render = render_of_all(memo, lateral->input);
    for (size_t i = 0; i < values.count; i++) {
        APPEND(arena, &render.columns, lateral->columns.items[i]);
        APPEND(arena, &render.expressions, values.items[i]);
    }
    return simplify(memo, expr_over_input(arena, conjuncts_condition(arena, lateral->conjuncts),
                                          render.columns, render.expressions));
}

/* Rows that have all that a lateral subquery's values read. */
typedef struct Extended {
    Group *rows;
    const Expr *has_values; /* where this is not true, the values are to be null */
    Bitset padded;          /* columns that are null there anyway */
} Extended;

static Extended extend_by_one_row(Memo *memo, const Operator *lateral, const Unnesting *unnesting,
                                  const Expr *condition)
{
    const Expr *call = lateral->expressions.items[0];
    Extended extended = {.rows = lateral->input, .has_values = expr_boolean(memo->arena, true)};
    if (unnesting->source.rows) {
        Operator join = join_with_source(&(Caller){.memo = memo, .rows = lateral->input}, JOIN_LEFT,
                                         call, unnesting);
        extended.rows = normalize(memo, &join);
        note_unasked(memo, &join);
    }
    ConjunctList tests = {0};
    conjuncts_add(memo, &tests,
                  with_outer_values(memo, unnesting->condition, outer_values_of(call)));
    conjuncts_add(memo, &tests, condition);
    if (lateral->join == JOIN_INNER)
        extended.rows = normalize_filter(memo, extended.rows, tests);
    else if (tests.count > 0)
        extended.has_values = memo_column_expr(
            memo, normalize_computed_column(memo, &extended.rows, "matched",
                                            conjuncts_condition(memo->arena, tests)));
    return extended;
}

static Extended extend_by_join(Memo *memo, const Operator *lateral, const Unnesting *unnesting,
                               const Expr *condition)
{
    ASSERT(unnesting->source.rows);
    Operator join = join_with_source(&(Caller){.memo = memo, .rows = lateral->input}, lateral->join,
                                     lateral->expressions.items[0], unnesting);
    note_unasked(memo, &join);
    conjuncts_add(memo, &join.conjuncts, condition);
    const Expr *has_values =
        join.join == JOIN_LEFT ? was_matched(memo, &join) : expr_boolean(memo->arena, true);
    return (Extended){normalize(memo, &join), has_values, join.right->columns};
}

/* OPT-67: beside a single row, a subquery runs once anyway, and its order stays in force. */
static Group *unnest_lateral(Memo *memo, const Operator *lateral)
{
    const Expr *call = lateral->expressions.items[0];
    if (!expr_is_correlated_subquery(call) || operator_traits(memo, lateral).is_volatile ||
        (lateral->input->max_rows <= 1 && memo->subqueries.items[call->index].group->keeps_order))
        return NULL;
    Unnesting *unnesting = unnesting_of(memo, call);
    if (!unnesting || (unnesting->source.rows && !can_gain_a_join(lateral->input)))
        return NULL;
    unnesting->is_used = true;

    ExprList values = LIST_COPY(memo->arena, unnesting->values);
    EACH(value, values)
        *value = with_outer_values(memo, *value, outer_values_of(call));
    Extended extended = (unnesting->has_one_row ? extend_by_one_row : extend_by_join)(
        memo, lateral, unnesting, lateral_condition(memo, lateral, values));
    Operator render = render_of_all(memo, lateral->input);
    for (size_t i = 0; i < values.count; i++) {
        const Expr *value = values.items[i];
        if (value->kind != EXPR_COLUMN || !bitset_contains(extended.padded, value->index))
            value = choice(memo, extended.has_values, value, NULL_VALUE);
        APPEND(memo->arena, &render.columns, lateral->columns.items[i]);
        APPEND(memo->arena, &render.expressions, value);
    }
    return normalize_with_input(memo, &render, extended.rows);
}

const NormalizationRule unnesting_rules[] = {
    {"unnest-to-semi-join", ON(PLAN_FILTER), unnest_to_semi_join},
    {"unnest-in-filter", ON(PLAN_FILTER), unnest_in_filter},
    {"unnest-in-render", ON(PLAN_RENDER), unnest_in_render},
    {"unnest-lateral", ON(PLAN_LATERAL), unnest_lateral},
    {0},
};
