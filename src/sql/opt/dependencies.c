#include "sql/opt/dependencies.h"

#include "sql/opt/conjunct.h"
#include "sql/opt/operator.h"

/* Forgetting is always safe, and it keeps a closure cheap in a join of many tables. */
enum {
    MAX_DEPENDENCIES = 48
};

/* OPT-6 */
const Dependencies *group_dependencies(const Memo *memo, Group *group)
{
    if (group->dependencies)
        return group->dependencies;
    Dependencies *dependencies = NEW(memo->arena, Dependencies);
    const Operator *form = group_normal_form(group);
    const OperatorClass *class = operator_class(form->kind);
    if (group->max_rows <= 1) {
        dependencies->has_key = true;
        dependencies_append(memo->arena, dependencies, (Dependency){.to = group->columns});
    } else if (class->depend) {
        *dependencies = class->depend(memo, form);
    }
    group->dependencies = dependencies;
    return dependencies;
}

Dependencies dependencies_of_input(const Memo *memo, Group *input)
{
    Dependencies copy = *group_dependencies(memo, input);
    copy.list.capacity = 0;
    return copy;
}

void dependencies_append(Arena *arena, Dependencies *dependencies, Dependency dependency)
{
    if (dependencies->list.count < MAX_DEPENDENCIES)
        APPEND(arena, &dependencies->list, dependency);
}

/* `f(a) = b` does not make `a` determine `b`, since `f` may tell equal values apart. */
void dependencies_add_equalities(Arena *arena, Dependencies *dependencies, ConjunctList conjuncts)
{
    EACH(each, conjuncts) {
        const Conjunct *conjunct = *each;
        ExprList operands = conjunct->expr->arguments;
        for (size_t i = 0; conjunct->is_equality && i < operands.count; i++) {
            Bitset from = conjunct->operand_columns[!i];
            if (operands.items[i]->kind == EXPR_COLUMN &&
                (operands.items[!i]->kind == EXPR_COLUMN || bitset_is_empty(from)))
                dependencies_append(arena, dependencies,
                                    (Dependency){.from = from, .to = conjunct->operand_columns[i]});
        }
    }
}

/* All that `columns` determine, among rows that have no null in `not_null`. */
static Bitset dependencies_closure(Arena *arena, const Dependencies *dependencies, Bitset columns,
                                   Bitset not_null)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        EACH(dependency, dependencies->list) {
            if (!bitset_is_subset(dependency->from, columns) ||
                bitset_is_subset(dependency->to, columns) ||
                (dependency->is_lax && !bitset_is_subset(dependency->from, not_null)))
                continue;
            columns = bitset_union(arena, columns, dependency->to);
            has_grown = true;
        }
    }
    return columns;
}

bool dependencies_make_key(Arena *arena, const Dependencies *dependencies, Bitset columns,
                           Bitset not_null)
{
    return dependencies->has_key &&
           bitset_is_subset(dependencies->key,
                            dependencies_closure(arena, dependencies, columns, not_null));
}

bool group_is_unique_on(const Memo *memo, Group *group, Bitset columns)
{
    return dependencies_make_key(memo->arena, group_dependencies(memo, group), columns,
                                 group->not_null);
}

bool join_matches_one(const Memo *memo, const Operator *join, JoinSide side)
{
    Group *group = INPUT_AT(join, side);
    Bitset fixed = {0};
    EACH(each, join->conjuncts) {
        const Conjunct *conjunct = *each;
        for (size_t i = 0; conjunct->is_equality && i < SIDE_COUNT; i++) {
            if (conjunct->expr->arguments.items[i]->kind == EXPR_COLUMN &&
                !bitset_intersects(conjunct->operand_columns[!i], group->columns))
                fixed = bitset_union(memo->arena, fixed, conjunct->operand_columns[i]);
        }
    }
    fixed = bitset_intersection(memo->arena, fixed, group->columns);
    return dependencies_make_key(memo->arena, group_dependencies(memo, group), fixed,
                                 bitset_union(memo->arena, group->not_null, fixed));
}

/* OPT-8 */
Ordering ordering_reduced(const Memo *memo, Group *group, Ordering ordering)
{
    Arena *arena = memo->arena;
    Ordering reduced = {0};
    Bitset known = {0};
    EACH(key, ordering) {
        const Dependencies *dependencies = group_dependencies(memo, group);
        known = dependencies_closure(arena, dependencies, known, group->not_null);
        if (dependencies->has_key && bitset_is_subset(dependencies->key, known))
            break;
        if (!bitset_contains(known, key->column))
            APPEND(arena, &reduced, *key);
        known = bitset_with(arena, known, key->column);
    }
    return reduced;
}
