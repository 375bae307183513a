/* An aggregate belongs to the innermost query whose columns it reads (QUERY-22). */
#include "sql/bind/expression.h"

static Error *probe_list(Scope *probe, SyntaxList list);

/* Binds only the parts that can read a column, and stops once the answer cannot change. */
static Error *probe_syntax(Scope *probe, const Syntax *syntax)
{
    if (!syntax || probe->nearest_read == probe->parent)
        return NULL;
    const Syntax *row = scope_whole_row(probe, syntax);
    if (row)
        return scope_expand_star(probe, row, &(NamedValueList){0});
    if (syntax->kind == SYNTAX_COLUMN || syntax->select)
        return bind_term(probe, syntax, &(Term){0});
    TRY(probe_list(probe, syntax->operands));
    EACH(item, syntax->order_by)
        TRY(probe_syntax(probe, item->value));
    return probe_syntax(probe, syntax->filter);
}

static Error *probe_list(Scope *probe, SyntaxList list)
{
    EACH(syntax, list)
        TRY(probe_syntax(probe, *syntax));
    return NULL;
}

static bool sees_outer_columns(const Scope *scope)
{
    while ((scope = scope->parent))
        if (scope->visible.columns.count > 0)
            return true;
    return false;
}

Error *bind_at_own_level(Scope *scope, const Syntax *call, SyntaxBinder *bind, const Expr **result)
{
    Scope probe = {
        .binder = scope->binder, .parent = scope, .role = SCOPE_PROBE, .allows_sets = true};
    if (sees_outer_columns(scope))
        TRY(probe_syntax(&probe, call));
    Scope *owner = probe.nearest_read ? probe.nearest_read : scope;

    Position earlier_set = owner->sets.latest;
    TRY(bind(owner, call, result));
    if (owner->sets.latest != earlier_set)
        return FAIL_AT(scope->binder, owner->sets.latest, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "aggregate function calls cannot contain set-returning function calls");
    if (owner != scope)
        *result = scope_carry_inward(scope, owner, *result, call->position);
    return NULL;
}
