#include "sql/bind/join.h"

#include <string.h>

#include "sql/bind/expression.h"
#include "sql/bind/subquery.h"

/* Relations of one name in different schemas can be told apart. */
static bool names_clash(const NamedTable *left, const NamedTable *right)
{
    bool are_stored = left->source && !left->is_aliased && right->source && !right->is_aliased;
    return strcmp(left->name, right->name) == 0 &&
           !(are_stored && left->source->id != right->source->id);
}

static Error *merge_tables(const Binder *binder, NamedTableList *left, NamedTableList right)
{
    EACH(added, right) {
        EACH(table, *left)
            if (names_clash(*table, *added))
                return error_new(binder->arena, SQLSTATE_DUPLICATE_ALIAS,
                                 "table name \"%s\" specified more than once", (*added)->name);
        APPEND(binder->arena, left, *added);
    }
    return NULL;
}

static TextList common_names(const Binder *binder, NamedValueList left, NamedValueList right)
{
    Map on_right = {.arena = binder->arena};
    EACH(column, right)
        map_put(&on_right, bytes_of_text(column->name), column);
    TextList names = {0};
    EACH(column, left)
        if (map_get(&on_right, bytes_of_text(column->name)))
            APPEND(binder->arena, &names, column->name);
    return names;
}

static Error *find_using_column(const Binder *binder, NamedValueList columns, const char *name,
                                const char *side, Term *term)
{
    const NamedValue *column = NULL;
    size_t count = count_named(columns, name, &column);
    if (count == 0)
        return error_new(binder->arena, SQLSTATE_UNDEFINED_COLUMN,
                         "column \"%s\" specified in USING clause does not exist in %s table", name,
                         side);
    if (count > 1)
        return error_new(binder->arena, SQLSTATE_AMBIGUOUS_COLUMN,
                         "common column name \"%s\" appears more than once in %s table", name,
                         side);
    term->expr = named_value_use(column);
    return NULL;
}

/* The value of a USING column. An inner join takes a side that already has the common type. */
static Error *merge_values(const Binder *binder, JoinKind join, Term left, Term right,
                           const Expr **merged)
{
    ASSERT(left.expr && right.expr);
    Term sides[] = {left, right};
    Expr shape = {.kind = EXPR_COALESCE};
    TRY(coerce_to_common_type(binder, (TermList){.items = sides, .count = COUNT_OF(sides)},
                              "JOIN/USING", &shape.type));
    if (join == JOIN_FULL) {
        shape.arguments = binder_pair(binder, sides[0].expr, sides[1].expr);
        *merged = expr_new(binder->arena, shape);
        return NULL;
    }
    bool only_right_fits =
        !type_equal(left.expr->type, shape.type) && type_equal(right.expr->type, shape.type);
    bool takes_right = join == JOIN_RIGHT || (join == JOIN_INNER && only_right_fits);
    *merged = sides[takes_right ? 1 : 0].expr;
    return NULL;
}

/* The columns that USING or NATURAL has merged so far. */
typedef struct Merge {
    Binder *binder;
    JoinKind join;
    NamedValueList left;
    NamedValueList right;
    Map names;
    NamedValueList columns;
    ExprList equalities;
} Merge;

static Error *merge_column(Merge *merge, const char *name)
{
    Binder *binder = merge->binder;
    if (map_get(&merge->names, bytes_of_text(name)))
        return error_new(binder->arena, SQLSTATE_DUPLICATE_COLUMN,
                         "column name \"%s\" appears more than once in USING clause", name);
    map_put(&merge->names, bytes_of_text(name), (void *)name);

    Term left = {0};
    Term right = {0};
    NamedValue merged = {.name = name};
    const Expr *equality = NULL;
    TRY(find_using_column(binder, merge->left, name, "left", &left));
    TRY(find_using_column(binder, merge->right, name, "right", &right));
    TRY(merge_values(binder, merge->join, left, right, &merged.value));
    TRY(make_comparison(binder, COMPARE_EQUAL, 0, left, right, &equality));
    APPEND(binder->arena, &merge->columns, merged);
    APPEND(binder->arena, &merge->equalities, equality);
    return binder_charge_expansion(binder, equality);
}

static void add_unmerged(Merge *merge, NamedValueList columns)
{
    EACH(column, columns)
        if (!map_get(&merge->names, bytes_of_text(column->name)))
            APPEND(merge->binder->arena, &merge->columns, *column);
}

/* BIND-12: the merged columns come first, then the rest of each side. */
static Error *merge_columns(Binder *binder, const FromItem *join, NamedValueList *left,
                            NamedValueList right, const Expr **condition)
{
    TextList names = join->is_natural ? common_names(binder, *left, right) : join->using_columns;
    Merge merge = {binder, join->join, *left, right, .names = {.arena = binder->arena}};
    EACH(name, names)
        TRY(merge_column(&merge, *name));
    if (names.count > 0)
        add_unmerged(&merge, *left);
    else
        merge.columns = *left;
    add_unmerged(&merge, right);
    *left = merge.columns;
    *condition = expr_and(binder->arena, merge.equalities);
    return NULL;
}

/* ON sees the two sides, and nothing else of its FROM clause. */
static Error *bind_on(Scope *scope, Namespace sides, const Syntax *syntax, const Expr **condition)
{
    scope->visible = sides;
    Error *error = bind_condition(scope, "JOIN conditions", "JOIN/ON", syntax, condition);
    scope->visible = (Namespace){0};
    return error;
}

/* The alias of USING names only the merged columns, which come first. */
static Error *add_using_alias(Scope *scope, const FromItem *join, Namespace *visible)
{
    Arena *arena = scope->binder->arena;
    const NamedTable *table =
        arena_copy(arena,
                   &(NamedTable){.name = join->using_alias,
                                 .is_aliased = true,
                                 .columns = {.items = visible->columns.items,
                                             .count = join->using_columns.count},
                                 .unlockable = "a join"},
                   sizeof *table);
    APPEND(arena, &scope_query(scope)->all_tables, table);
    return merge_tables(scope->binder, &visible->tables,
                        (NamedTableList){.items = &table, .count = 1});
}

/* QUERY-17: a right side that reads nothing of the left is joined like any other. */
static Error *call_right_side(Binder *binder, ExprList outer_values, Relation *shape)
{
    bool reads_left = false;
    EACH(value, outer_values)
        reads_left |= expr_contains(*value, EXPR_COLUMN);
    if (!reads_left)
        return relation_open(binder, outer_values, &shape->right);

    const Expr *call = NULL;
    TRY(subquery_add_rows(binder, shape->right, outer_values, &call));
    APPEND(binder->arena, &shape->expressions, call);
    shape->kind = RELATION_LATERAL;
    shape->right = NULL;
    return NULL;
}

/* BIND-11 */
Error *join_bound_items(Scope *scope, const FromItem *join, BoundFrom *left, BoundFrom right)
{
    Binder *binder = scope->binder;
    Relation shape = {
        .kind = RELATION_JOIN,
        .columns = left->relation->columns,
        .input = left->relation,
        .right = right.relation,
        .join = join->join,
    };
    TRY(merge_tables(binder, &left->visible.tables, right.visible.tables));
    TRY(merge_columns(binder, join, &left->visible.columns, right.visible.columns,
                      &shape.condition));
    if (join->using_alias)
        TRY(add_using_alias(scope, join, &left->visible));
    TRY(call_right_side(binder, right.outer_values, &shape));
    if (join->condition)
        TRY(bind_on(scope, left->visible, join->condition, &shape.condition));

    /* Nothing else extends the left side's list, so a chain of joins can share one array. */
    EACH(column, right.relation->columns)
        APPEND(binder->arena, &shape.columns, *column);
    left->relation = relation_new(binder, shape);
    return NULL;
}
