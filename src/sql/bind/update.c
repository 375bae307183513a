/* UPDATE and DELETE. The clauses are bound in PostgreSQL's order, so the same error comes first. */
#include "sql/bind/expression.h"
#include "sql/bind/tables.h"
#include "sql/bind/write.h"
#include "sql/catalog/row_format.h"

/* The rows that a statement changes. */
typedef struct Change {
    Scope scope;
    const Relation *scan;
    const Relation *rows;
    TargetList returning;
} Change;

/* WRITE-1, WRITE-5 */
static Error *bind_change(const Statement *statement, Change *change)
{
    Scope *scope = &change->scope;
    const Expr *where = NULL;
    TRY(require_target(scope->binder, statement->table,
                       statement->kind == STATEMENT_UPDATE ? PRIVILEGE_UPDATE : PRIVILEGE_DELETE,
                       &(const TableDescriptor *){0}));
    TRY(bind_target_rows(scope, statement, &change->scan, &change->rows));
    TRY(bind_condition(scope, "WHERE", "WHERE", statement->where, &where));
    change->rows = relation_filter(scope->binder, change->rows, where);
    return bind_returning(scope, statement, &change->returning);
}

Error *bind_delete(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    Change change = {.scope.binder = binder};
    TRY(bind_change(statement, &change));
    Write write = {WRITE_DELETE, change.scan->table, .may_repeat_rows = statement->from.count > 0};
    write.old_row = table_key_columns(binder->arena, write.table);
    EACH(column, write.old_row)
        *column = change.scan->columns.items[*column];
    return finish_write(binder, write, change.scan, change.rows, &change.returning, bound);
}

static Error *check_width(const Binder *binder, const Assignment *assignment, size_t width)
{
    if (width == assignment->columns.count)
        return NULL;
    return FAIL_AT(binder, assignment->row_position, SQLSTATE_SYNTAX_ERROR,
                   "number of columns does not match number of values");
}

/* WRITE-3 */
static Error *add_subquery_values(Scope *scope, const Assignment *assignment, TermList *values)
{
    scope->clause = "UPDATE";
    for (size_t i = 0; i < assignment->columns.count; i++) {
        Term value = {.position = assignment->row_position};
        size_t width = 0;
        TRY(bind_subquery_column(scope, assignment->values.items[0], i, &width, &value.expr));
        TRY(check_width(scope->binder, assignment, width));
        APPEND(scope->binder->arena, values, value);
    }
    return NULL;
}

/* Adds a term for each column, with no expression for DEFAULT. */
static Error *add_values(Scope *scope, const Assignment *assignment, TermList *values)
{
    if (assignment->form == ASSIGN_SUBQUERY)
        return add_subquery_values(scope, assignment, values);
    EACH(syntax, assignment->values) {
        Term value = {0};
        if ((*syntax)->kind != SYNTAX_DEFAULT)
            TRY(bind_clause(scope, "UPDATE", *syntax, &value));
        APPEND(scope->binder->arena, values, value);
    }
    return check_width(scope->binder, assignment, assignment->values.count);
}

/* One column that SET names. */
typedef struct Assigned {
    Name name;
    SyntaxList subscripts;
    Term value;
} Assigned;

static Error *find_column(const Binder *binder, const TableDescriptor *table, Name name,
                          uint32_t *position)
{
    if (!table_find_column(table, bytes_of_text(name.text)) && is_system_column(name.text))
        return FAIL_AT(binder, name.position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "cannot assign to system column \"%s\"", name.text);
    return find_assigned_column(binder, table, name, position);
}

/* Assignments to subscripts build on each other, and the first on the column's old value. */
static Error *assign_column(Scope *scope, const Relation *scan, uint32_t position, Assigned item,
                            const Expr **assigned)
{
    const Binder *binder = scope->binder;
    if (item.subscripts.count > 0) {
        const Expr *array =
            *assigned ? *assigned : binder_column(binder, scan->columns.items[position]);
        return bind_array_store(scope, item.name, array, item.subscripts, item.value, assigned);
    }
    TRY(assign_term(scope->binder, &scan->table->columns.items[position], &item.value));
    *assigned = item.value.expr;
    return NULL;
}

static bool takes_only_default(const ColumnDescriptor *column)
{
    return column->generation == GENERATED_ALWAYS || column->generation == GENERATED_STORED;
}

/* WRITE-2, GENERATED-2, SEQUENCE-9 */
Error *bind_assignments(Scope *scope, const Relation *scan, AssignmentList assignments,
                        const Expr ***assigned)
{
    const Binder *binder = scope->binder;
    const TableDescriptor *table = scan->table;
    TermList values = {0};
    EACH(assignment, assignments)
        TRY(add_values(scope, assignment, &values));

    ASSERT(values.items);
    Term *value = values.items;
    const char *repeated = NULL;
    const char *overridden = NULL;
    *assigned = NEW_ARRAY(binder->arena, const Expr *, table->columns.count);
    bool *is_replaced = NEW_ARRAY(binder->arena, bool, table->columns.count);
    EACH(assignment, assignments) {
        for (size_t i = 0; i < assignment->columns.count; i++) {
            Assigned item = {assignment->columns.items[i], assignment->subscripts.items[i],
                             *value++};
            uint32_t position = 0;
            TRY(find_column(binder, table, item.name, &position));
            is_replaced[position] |= item.subscripts.count == 0;
            if ((*assigned)[position] && is_replaced[position] && !repeated)
                repeated = item.name.text;
            if (item.value.expr && !overridden &&
                takes_only_default(&table->columns.items[position]))
                overridden = item.name.text;
            TRY(assign_column(scope, scan, position, item, &(*assigned)[position]));
        }
    }
    if (repeated)
        return error_new(binder->arena, SQLSTATE_SYNTAX_ERROR,
                         "multiple assignments to same column \"%s\"", repeated);
    return overridden ? error_new(binder->arena, SQLSTATE_GENERATED_ALWAYS,
                                  "column \"%s\" can only be updated to DEFAULT", overridden)
                      : NULL;
}

Error *bind_update(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    Change change = {.scope.binder = binder};
    TRY(bind_change(statement, &change));
    const Expr **assigned = NULL;
    TRY(bind_assignments(&change.scope, change.scan, statement->assignments, &assigned));

    Write write = {WRITE_UPDATE, change.scan->table, .may_repeat_rows = statement->from.count > 0};
    write.old_row = change.scan->columns;
    write.new_row = project_values(binder, write.table, write.old_row, assigned, &change.rows);
    write.new_row = project_generated(binder, write.table, write.new_row, &change.rows);
    return finish_write(binder, write, change.scan, change.rows, &change.returning, bound);
}
