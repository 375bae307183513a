#include "sql/bind/scope.h"

#include <string.h>

size_t count_named(NamedValueList columns, const char *name, const NamedValue **first)
{
    size_t count = 0;
    EACH(column, columns)
        if (*column->name == *name && strcmp(column->name, name) == 0 && count++ == 0)
            *first = column;
    return count;
}

bool is_system_column(const char *name)
{
    return is_among_words(name, "cmax cmin ctid tableoid xmax xmin");
}

/* A node of its own for each reference that grouping will check, so that an error can find it. */
static const Expr *note_reference(Scope *owner, const Expr *value, Position position)
{
    Arena *arena = owner->binder->arena;
    if (owner->clause || value->kind != EXPR_COLUMN)
        return value;
    Term reference = {expr_column(arena, value->type, value->index), position};
    APPEND(arena, &owner->grouping.column_references, reference);
    return reference.expr;
}

Scope *scope_query(Scope *scope)
{
    while (scope->role != SCOPE_QUERY)
        scope = scope->parent;
    return scope;
}

static void note_read(Scope *probe, Scope *owner)
{
    Scope *nearer = probe->parent;
    while (nearer != owner && nearer != probe->nearest_read)
        nearer = nearer->parent;
    probe->nearest_read = nearer;
}

const Expr *scope_carry_inward(Scope *scope, Scope *owner, const Expr *value, Position position)
{
    if (scope == owner)
        return note_reference(owner, value, position);
    Arena *arena = scope->binder->arena;
    Expr outer = {.kind = EXPR_OUTER, .type = value->type};
    if (scope->role == SCOPE_PROBE) {
        if (position) /* what a WITH query needs is no column that the expression names */
            note_read(scope, owner);
        return expr_new(arena, outer);
    }
    value = scope_carry_inward(scope->parent, owner, value, position);
    if (!scope->outer_values)
        return value;
    outer.index = expr_set_add(arena, scope->outer_values, value);
    return expr_new(arena, outer);
}

/* QUERY-16: the next scope whose names count. `*is_lateral` starts false, and is kept up. */
static Scope *next_outward(const Scope *scope, bool *is_lateral)
{
    if (scope->role == SCOPE_QUERY)
        *is_lateral = scope->is_lateral;
    Scope *next = scope->parent;
    return next && next->role == SCOPE_LEFT_SIDE && !*is_lateral ? next->parent : next;
}

/* QUERY-16 */
static Error *check_lateral_reference(const Scope *owner, const NamedValue *column,
                                      Position position)
{
    if (owner->role != SCOPE_LEFT_SIDE)
        return NULL;
    const char *name = owner->is_out_of_bounds ? "unnamed_join" : NULL;
    EACH(table, owner->visible.tables)
        EACH(own, (*table)->columns)
            if (own->value == column->value && (owner->is_out_of_bounds || (*table)->is_target))
                name = (*table)->name;
    if (!name)
        return NULL;
    return FAIL_AT(owner->binder, position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                   "invalid reference to FROM-clause entry for table \"%s\"", name);
}

static bool is_in_schema(const NamedTable *table, const char *schema)
{
    return !schema || (table->source && strcmp(schema, table->source->schema) == 0);
}

static bool is_named(const NamedTable *table, const char *schema, const char *name)
{
    if (schema && (table->is_aliased || !is_in_schema(table, schema)))
        return false;
    return strcmp(table->name, name) == 0;
}

/* The nearest visible table of the name, and its scope. NULL if there is none. */
static const NamedTable *find_table(Scope *scope, const char *schema, const char *name,
                                    Scope **owner)
{
    bool is_lateral = false;
    for (*owner = scope; *owner; *owner = next_outward(*owner, &is_lateral))
        EACH(table, (*owner)->visible.tables)
            if (is_named(*table, schema, name))
                return *table;
    return NULL;
}

/* Whether the query has such a table, although an alias or the order of joins hides it. */
static bool is_out_of_reach(const Scope *scope, const Syntax *reference)
{
    for (; scope; scope = scope->parent) {
        EACH(table, scope->all_tables) {
            const ViewSource *source = (*table)->source;
            if (strcmp((*table)->name, reference->qualifier) == 0 ||
                (source && is_in_schema(*table, reference->schema) &&
                 strcmp(source->name, reference->qualifier) == 0))
                return true;
        }
    }
    return false;
}

static Error *find_qualifier(Scope *scope, const Syntax *reference, NamedValueList *columns,
                             Scope **owner)
{
    const NamedTable *table = find_table(scope, reference->schema, reference->qualifier, owner);
    if (!table)
        return FAIL_AT(scope->binder, reference->position, SQLSTATE_UNDEFINED_TABLE,
                       "%s FROM-clause entry for table \"%s\"",
                       is_out_of_reach(scope, reference) ? "invalid reference to" : "missing",
                       reference->qualifier);
    EACH(other, (*owner)->visible.tables)
        if (*other != table && is_named(*other, reference->schema, reference->qualifier))
            return FAIL_AT(scope->binder, reference->position, SQLSTATE_AMBIGUOUS_ALIAS,
                           "table reference \"%s\" is ambiguous", reference->qualifier);
    *columns = table->columns;
    return NULL;
}

static Error *report_missing_column(Scope *scope, const Syntax *reference)
{
    const Binder *binder = scope->binder;
    const char *name = reference->text;
    Scope *owner = NULL;
    if (is_system_column(name))
        return error_unsupported(binder->arena, "system column \"%s\"", name);
    if (reference->qualifier)
        return error_new(binder->arena, SQLSTATE_UNDEFINED_COLUMN, "column %s.%s does not exist",
                         reference->qualifier, name);
    if (find_table(scope, NULL, name, &owner))
        return error_unsupported(binder->arena, "a whole row as a value");
    return error_new(binder->arena, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist",
                     name);
}

/* BIND-10 */
Error *scope_find_column(Scope *scope, const Syntax *reference, const Expr **value)
{
    if (scope->is_default)
        return FAIL_AT(scope->binder, reference->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "cannot use column reference in DEFAULT expression");
    Scope *owner = scope;
    NamedValueList columns = scope->visible.columns;
    if (reference->qualifier)
        TRY(find_qualifier(scope, reference, &columns, &owner));

    const NamedValue *column = NULL;
    size_t count = count_named(columns, reference->text, &column);
    bool is_lateral = false;
    while (count == 0 && !reference->qualifier && owner->parent) {
        owner = next_outward(owner, &is_lateral);
        count = count_named(owner->visible.columns, reference->text, &column);
    }
    if (count == 0)
        return error_at(reference->position, report_missing_column(scope, reference));
    if (count > 1)
        return FAIL_AT(scope->binder, reference->position, SQLSTATE_AMBIGUOUS_COLUMN,
                       "column reference \"%s\" is ambiguous", reference->text);
    TRY(check_lateral_reference(owner, column, reference->position));
    *value = scope_carry_inward(scope, owner, named_value_use(column), reference->position);
    return NULL;
}

Error *scope_expand_star(Scope *scope, const Syntax *star, NamedValueList *columns)
{
    Scope *owner = scope;
    NamedValueList expanded = scope->visible.columns;
    if (star->qualifier)
        TRY(find_qualifier(scope, star, &expanded, &owner));
    else if (scope->visible.tables.count == 0)
        return FAIL_AT(scope->binder, star->position, SQLSTATE_SYNTAX_ERROR,
                       "SELECT * with no tables specified is not valid");

    *columns = LIST_COPY(scope->binder->arena, expanded);
    EACH(column, *columns) {
        TRY(check_lateral_reference(owner, column, star->position));
        column->value = scope_carry_inward(scope, owner, named_value_use(column), star->position);
    }
    return NULL;
}

/* QUERY-28 */
const Syntax *scope_whole_row(Scope *scope, const Syntax *syntax)
{
    if (syntax->qualifier)
        return syntax->kind == SYNTAX_STAR ? syntax : NULL;
    Scope *owner = NULL;
    if (syntax->kind != SYNTAX_COLUMN || !find_table(scope, NULL, syntax->text, &owner))
        return NULL;
    Arena *arena = scope->binder->arena;
    const NamedValue *column = NULL;
    bool is_lateral = false;
    for (owner = scope; owner; owner = next_outward(owner, &is_lateral))
        if (count_named(owner->visible.columns, syntax->text, &column) > 0)
            return NULL;
    Syntax *star = arena_copy(arena, syntax, sizeof *syntax);
    star->kind = SYNTAX_STAR;
    star->qualifier = syntax->text;
    return star;
}

Error *scope_row_witness(Scope *scope, const Syntax *star, const Expr **value)
{
    NamedValueList columns = {0};
    TRY(scope_expand_star(scope, star, &columns));
    Scope *owner = NULL;
    const NamedTable *table = find_table(scope, star->schema, star->qualifier, &owner);
    ASSERT(table);
    if (!table->scan || table->is_target || columns.count == 0)
        return error_at(star->position,
                        error_unsupported(scope->binder->arena, "a whole row as a value"));
    const IndexDescriptor *primary = table_primary_index(table->scan->table);
    ColumnId key = table->scan->columns.items[primary->keys.items[0].column];
    *value = scope_carry_inward(scope, owner, binder_column(scope->binder, key), star->position);
    return NULL;
}
