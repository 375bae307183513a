/* LIMIT, OFFSET and FETCH FIRST (BIND-19). */
#include "sql/bind/expression.h"
#include "sql/bind/select.h"
#include "sql/expr/evaluate.h"
#include "sql/expr/row_count.h"

static Error *bind_row_count(Scope *scope, const char *clause, const Syntax *syntax,
                             const Expr **count)
{
    const Binder *binder = scope->binder;
    Term term = {.expr = expr_constant(binder->arena, type_of(TYPE_BIGINT), NULL_VALUE)};
    if (syntax)
        TRY(bind_clause(scope, clause, syntax, &term));
    TRY(coerce_argument(binder, &term, TYPE_BIGINT, clause));
    if (expr_contains(term.expr, EXPR_COLUMN))
        return FAIL_AT(binder, term.position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                       "argument of %s must not contain variables", clause);
    *count = term.expr;
    return NULL;
}

Error *bind_row_counts(Scope *scope, const Select *select, RowCounts *counts)
{
    counts->with_ties = select->with_ties;
    TRY(bind_row_count(scope, "OFFSET", select->offset, &counts->offset));
    TRY(bind_row_count(scope, "LIMIT", select->limit, &counts->limit));
    if (select->with_ties && select->limit->kind == SYNTAX_NULL)
        return error_new(scope->binder->arena, SQLSTATE_INVALID_ROW_COUNT_IN_LIMIT_CLAUSE,
                         "row count cannot be null in FETCH FIRST ... WITH TIES clause");
    return NULL;
}

static bool is_known_now(const Expr *expr)
{
    if (expr->kind == EXPR_OUTER || expr_is_subquery(expr) || expr->volatility != IMMUTABLE)
        return false;
    EACH(argument, expr->arguments)
        if (!is_known_now(*argument))
            return false;
    return true;
}

static bool are_constants(RowCounts counts)
{
    return !counts.with_ties && is_known_now(counts.offset) && is_known_now(counts.limit);
}

Error *add_limit(const Binder *binder, RowCounts counts, BoundSelect *bound)
{
    Relation shape = {.columns = bound->relation->columns, .input = bound->relation};
    if (are_constants(counts)) {
        shape.kind = RELATION_LIMIT;
        TRY(evaluate_row_counts(&(Evaluator){.arena = binder->arena}, counts.offset, counts.limit,
                                &shape.offset, &shape.limit));
        if (shape.offset == 0 && shape.limit == NO_LIMIT)
            return NULL;
    } else {
        shape.kind = RELATION_FETCH;
        shape.expressions = binder_pair(binder, counts.offset, counts.limit);
        for (size_t i = 0; counts.with_ties && i < bound->ordering.count; i++)
            APPEND(binder->arena, &shape.keys, bound->ordering.items[i].column);
    }
    shape.ordering = bound->ordering;
    bound->relation = relation_new(binder, shape);
    return NULL;
}

const Relation *first_rows(const Binder *binder, const Relation *rows, Ordering ordering,
                           int64_t limit)
{
    return relation_new(binder, (Relation){.kind = RELATION_LIMIT,
                                           .columns = rows->columns,
                                           .input = rows,
                                           .ordering = ordering,
                                           .limit = limit});
}

Error *add_early_limit(const Binder *binder, RowCounts *counts, BoundSelect *bound)
{
    if (!are_constants(*counts)) {
        TRY(add_limit(binder, *counts, bound));
        const Expr *absent = expr_constant(binder->arena, type_of(TYPE_BIGINT), NULL_VALUE);
        *counts = (RowCounts){.offset = absent, .limit = absent};
        return NULL;
    }
    int64_t offset = 0;
    int64_t limit = 0;
    TRY(evaluate_row_counts(&(Evaluator){.arena = binder->arena}, counts->offset, counts->limit,
                            &offset, &limit));
    bound->relation = first_rows(binder, bound->relation, bound->ordering,
                                 offset + MIN(limit, NO_LIMIT - offset));
    return NULL;
}
