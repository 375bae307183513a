/* INSERT (BIND-22, BIND-23). */
#include "sql/bind/set_call.h"
#include "sql/bind/tables.h"
#include "sql/bind/write.h"

typedef struct Insert {
    Binder *binder;
    const Statement *statement;
    const TableDescriptor *table;
    IndexList destinations;             /* for each value of a row, a position in the table */
    const ColumnDescriptor *overridden; /* the first that is given a value, and may not be */
} Insert;

static const ColumnDescriptor *destination(const Insert *insert, size_t index)
{
    return &insert->table->columns.items[insert->destinations.items[index]];
}

static Error *find_destinations(Insert *insert)
{
    const Binder *binder = insert->binder;
    const TableDescriptor *table = insert->table;
    bool *is_named = NEW_ARRAY(binder->arena, bool, table->columns.count);
    EACH(name, insert->statement->insert_columns) {
        uint32_t position = 0;
        TRY(find_assigned_column(binder, table, *name, &position));
        if (is_named[position])
            return FAIL_AT(binder, name->position, SQLSTATE_DUPLICATE_COLUMN,
                           "column \"%s\" specified more than once", name->text);
        is_named[position] = true;
        APPEND(binder->arena, &insert->destinations, position);
    }
    if (insert->destinations.count == 0)
        for (uint32_t i = 0; i < table_visible_column_count(table); i++)
            APPEND(binder->arena, &insert->destinations, i);
    return NULL;
}

static Error *check_width(const Insert *insert, TermList row)
{
    NameList named = insert->statement->insert_columns;
    if (row.count > insert->destinations.count)
        return FAIL_AT(insert->binder, row.items[insert->destinations.count].position,
                       SQLSTATE_SYNTAX_ERROR, "INSERT has more expressions than target columns");
    if (row.count < named.count)
        return FAIL_AT(insert->binder, named.items[row.count].position, SQLSTATE_SYNTAX_ERROR,
                       "INSERT has more target columns than expressions");
    return NULL;
}

/* SEQUENCE-9 */
static bool ignores_value(const Insert *insert, const ColumnDescriptor *column)
{
    return generation_is_identity(column->generation) &&
           insert->statement->overriding == OVERRIDING_USER_VALUE;
}

static bool refuses_value(const Insert *insert, const ColumnDescriptor *column)
{
    return column->generation == GENERATED_STORED ||
           (column->generation == GENERATED_ALWAYS &&
            insert->statement->overriding == OVERRIDING_NOTHING);
}

/* Gives each value the exact type of its column. */
static Error *assign_row(Insert *insert, TermList row)
{
    TRY(check_width(insert, row));
    for (size_t i = 0; i < row.count; i++) {
        const ColumnDescriptor *column = destination(insert, i);
        if (row.items[i].expr && !insert->overridden && refuses_value(insert, column))
            insert->overridden = column;
        TRY(assign_term(insert->binder, column, &row.items[i]));
        if (ignores_value(insert, column))
            row.items[i].expr = expr_constant(insert->binder->arena, column->type, NULL_VALUE);
    }
    return NULL;
}

/* The rows of a plain VALUES list need not agree in type: each is assigned by itself. */
static Error *bind_listed_rows(Insert *insert, BoundSelect *source)
{
    Binder *binder = insert->binder;
    const Select *select = insert->statement->select;
    Scope scope = {
        .binder = binder, .takes_defaults = true, .allows_sets = select->rows.count == 1};
    Relation values = {.kind = RELATION_VALUES};
    TermList row = {0};
    for (size_t i = 0; i < select->rows.count; i++) {
        TRY(bind_row(&scope, select, i, &row));
        TRY(assign_row(insert, row));
        APPEND(binder->arena, &values.rows, term_expressions(binder, row));
    }
    if (scope.sets.calls.count > 0) {
        *source = (BoundSelect){.relation = set_calls_place(&scope, one_empty_row(binder)),
                                .output = row};
        return NULL;
    }
    for (size_t i = 0; i < row.count; i++) {
        const ColumnDescriptor *column = destination(insert, i);
        ColumnId id = binder_add_column(binder, NULL, column->name, column->type);
        APPEND(binder->arena, &values.columns, id);
        APPEND(binder->arena, &source->output, {.expr = binder_column(binder, id)});
    }
    source->relation = relation_new(binder, values);
    return NULL;
}

static Error *bind_selected_rows(Insert *insert, BoundSelect *source)
{
    TypeIdList wanted = {0};
    for (size_t i = 0; i < insert->destinations.count; i++)
        APPEND(insert->binder->arena, &wanted, destination(insert, i)->type.id);
    Scope scope = {.binder = insert->binder};
    TRY(bind_select(&scope, insert->statement->select, wanted, source));
    source->relation = bound_select_rows(insert->binder, source); /* QUERY-27 */
    return assign_row(insert, source->output);
}

/* Puts the values in the table's order, with its default for each column that has none. */
static const Relation *complete_rows(const Insert *insert, const BoundSelect *source)
{
    Binder *binder = insert->binder;
    ExprList values = {0};
    TextList names = {0};
    for (size_t i = 0; i < table_visible_column_count(insert->table); i++) {
        const ColumnDescriptor *column = &insert->table->columns.items[i];
        APPEND(binder->arena, &values, mention_default(binder, column));
        APPEND(binder->arena, &names, column->name);
    }
    ASSERT(source->output.count <= values.count);
    for (size_t i = 0; i < source->output.count; i++)
        if (!ignores_value(insert, destination(insert, i)))
            values.items[insert->destinations.items[i]] = source->output.items[i].expr;
    return relation_project(binder, source->relation, values, names);
}

static bool is_plain_values(const Select *select)
{
    return select->rows.count > 0 && select->order_by.count == 0 && !select->limit &&
           !select->offset && select->locks.count == 0 && select->with.items.count == 0;
}

Error *bind_insert(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    Insert insert = {.binder = binder, .statement = statement};
    TRY(require_target(binder, statement->table, PRIVILEGE_INSERT, &insert.table));
    TRY(find_destinations(&insert));
    BoundSelect source = {0};
    if (!statement->select)
        source.relation = one_empty_row(binder);
    else if (is_plain_values(statement->select))
        TRY(bind_listed_rows(&insert, &source));
    else
        TRY(bind_selected_rows(&insert, &source));

    const Relation *rows = complete_rows(&insert, &source);
    Write write = {WRITE_INSERT, insert.table, .new_row = rows->columns};
    write.new_row = project_generated(binder, insert.table, write.new_row, &rows);
    Scope scope = {.binder = binder};
    const Relation *scan = NULL;
    TargetList returning = {0};
    if (statement->returning.count > 0 || statement->on_conflict)
        TRY(bind_target_rows(&scope, statement, &scan, &(const Relation *){0}));
    if (statement->on_conflict)
        TRY(bind_on_conflict(&scope, statement->on_conflict, scan, &write, &rows));
    TRY(bind_returning(&scope, statement, &returning));
    if (insert.overridden)
        return error_new(binder->arena, SQLSTATE_GENERATED_ALWAYS,
                         "cannot insert a non-DEFAULT value into column \"%s\"",
                         insert.overridden->name);
    return finish_write(binder, write, scan, rows, &returning, bound);
}
