/* UNION, INTERSECT and EXCEPT (QUERY-1, QUERY-2). */
#include "sql/bind/coerce.h"
#include "sql/bind/with.h"

/* The operands so far, which become one relation unless a later one changes a column's type. */
typedef struct Chain {
    Binder *binder;
    const Select *select;
    RelationList branches;
    TermList samples; /* a term of each column's type */
    TextList names;
} Chain;

static BoundSelect finish_chain(Chain *chain)
{
    Binder *binder = chain->binder;
    Relation shape = {
        .kind = RELATION_SET_OPERATION,
        .branches = chain->branches,
        .set_operator = chain->select->set_operator,
        .is_all = chain->select->is_all,
    };
    BoundSelect bound = {.names = chain->names};
    for (size_t i = 0; i < chain->samples.count; i++) {
        Term sample = chain->samples.items[i];
        ColumnId column = binder_add_column(binder, NULL, chain->names.items[i], sample.expr->type);
        APPEND(binder->arena, &shape.columns, column);
        APPEND(binder->arena, &bound.output, {binder_column(binder, column), sample.position});
    }
    bound.relation = relation_new(binder, shape);
    chain->branches = (RelationList){0};
    return bound;
}

static bool changes_a_type(TermList samples, TermList next)
{
    for (size_t i = 0; i < samples.count; i++) {
        Term pair[] = {samples.items[i], next.items[i]};
        TypeId type = TYPE_UNKNOWN;
        find_common_type((TermList){.items = pair, .count = COUNT_OF(pair)}, &type);
        if (type != term_type(pair[0]))
            return true;
    }
    return false;
}

/* Coerces the terms of both sides in place, and leaves a sample of each common type. */
static Error *unify_columns(Chain *chain, TermList left, TermList right)
{
    const Binder *binder = chain->binder;
    TermList samples = {0};
    for (size_t i = 0; i < left.count; i++) {
        Term pair[] = {left.items[i], right.items[i]};
        Type type = {0};
        TRY(coerce_to_common_type(binder, (TermList){.items = pair, .count = COUNT_OF(pair)},
                                  set_operator_keyword(chain->select->set_operator), &type));
        bool right_decides =
            type.id != term_type(left.items[i]) && type.id == term_type(right.items[i]);
        APPEND(binder->arena, &samples,
               {expr_constant(binder->arena, type, NULL_VALUE), pair[right_decides].position});
        left.items[i] = pair[0];
        right.items[i] = pair[1];
    }
    chain->samples = samples;
    return NULL;
}

/* `left` is all that came before, unless the chain has branches already. */
static Error *extend_chain(Chain *chain, BoundSelect left, BoundSelect right)
{
    Binder *binder = chain->binder;
    if (right.output.count != chain->names.count)
        return FAIL_AT(binder, right.output.count > 0 ? right.output.items[0].position : 0,
                       SQLSTATE_SYNTAX_ERROR, "each %s query must have the same number of columns",
                       set_operator_keyword(chain->select->set_operator));
    if (chain->branches.count > 0 && changes_a_type(chain->samples, right.output))
        left = finish_chain(chain);
    bool is_new = chain->branches.count == 0;
    TRY(unify_columns(chain, is_new ? left.output : chain->samples, right.output));
    if (is_new)
        APPEND(binder->arena, &chain->branches, bound_select_relation(binder, &left));
    APPEND(binder->arena, &chain->branches, bound_select_relation(binder, &right));
    return binder_check_column_count(binder);
}

/* QUERY-14: an operand whose rows can take away from the result cannot be recursive. */
static const char *barrier_of(const Select *select, size_t operand)
{
    bool is_barrier = select->set_operator != SET_UNION &&
                      (select->is_all || (select->set_operator == SET_EXCEPT && operand > 0));
    return is_barrier ? set_operator_keyword(select->set_operator) : NULL;
}

static Error *bind_operand(Scope *scope, const Select *select, size_t operand, BoundSelect *bound)
{
    Scope inner = {.binder = scope->binder,
                   .parent = scope,
                   .keeps_unknown = true,
                   .barrier = barrier_of(select, operand)};
    return bind_select(&inner, select->operands.items[operand], (TypeIdList){0}, bound);
}

/* Combines the first `count` operands. */
static Error *bind_operands(Scope *scope, const Select *select, size_t count, BoundSelect *bound)
{
    TRY(bind_operand(scope, select, 0, bound));
    Chain chain = {.binder = scope->binder, .select = select, .names = bound->names};
    for (size_t i = 1; i < count; i++) {
        BoundSelect next = {0};
        TRY(bind_operand(scope, select, i, &next));
        TRY(extend_chain(&chain, *bound, next));
    }
    if (count > 1)
        *bound = finish_chain(&chain);
    return NULL;
}

Error *bind_set_operation(Scope *scope, const Select *select, BoundSelect *bound)
{
    if (!scope->recursion || select->set_operator != SET_UNION)
        return bind_operands(scope, select, select->operands.count, bound);

    BoundSelect first = {0};
    BoundSelect term = {0};
    ExprSet outer_values = {0};
    scope->recursion->progress = IN_FIRST_TERM;
    TRY(bind_operands(scope, select, select->operands.count - 1, &first));
    TRY(recursion_bind_term(scope, select, &first, &outer_values, &term));
    Chain chain = {.binder = scope->binder, .select = select, .names = first.names};
    TRY(extend_chain(&chain, first, term));
    *bound = finish_chain(&chain);
    return recursion_finish(scope, select, first.output, outer_values.members, bound);
}
