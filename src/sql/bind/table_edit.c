/* A table's columns, its hidden key, and which of its indexes a change leaves standing. */
#include "sql/bind/table_edit.h"

#include <string.h>

#include "sql/bind/expression.h"

static const char hidden_key_name[] = "rowid";

TableEdit table_edit_start(Draft *draft, const Object *object)
{
    TableEdit edit = {draft, draft_edit(draft, object), .old = object->table};
    if (!edit.old) {
        edit.object->table = NEW(draft->arena, TableDescriptor);
        *edit.object->table = (TableDescriptor){.id = object->id, .name = object->name};
    }
    TableDescriptor *table = edit.table = edit.object->table;
    edit.has_primary_key = edit.old && !table_has_hidden_key(edit.old);
    if (edit.old && !edit.has_primary_key) {
        table->columns.count--;
        REMOVE_AT(table->indexes, 0);
    }
    for (uint32_t i = 0; i < table->columns.count; i++)
        APPEND(draft->arena, &edit.values,
               expr_column(draft->arena, table->columns.items[i].type, i));
    return edit;
}

Error *report_missing_column(const TableEdit *edit, const char *name)
{
    return REFUSE(edit->draft, SQLSTATE_UNDEFINED_COLUMN,
                  "column \"%s\" of relation \"%s\" does not exist", name, edit->table->name);
}

Error *report_taken_column(const Draft *draft, const char *name, const char *relation)
{
    return REFUSE(draft, SQLSTATE_DUPLICATE_COLUMN,
                  "column \"%s\" of relation \"%s\" already exists", name, relation);
}

Error *report_repeated_column(const Draft *draft, const char *name)
{
    return REFUSE(draft, SQLSTATE_DUPLICATE_COLUMN, "column \"%s\" specified more than once", name);
}

Error *check_column_name(const Draft *draft, const char *name)
{
    if (!is_system_column(name))
        return NULL;
    return REFUSE(draft, SQLSTATE_DUPLICATE_COLUMN,
                  "column name \"%s\" conflicts with a system column name", name);
}

Error *check_column_count(const Draft *draft, size_t count)
{
    if (count <= MAX_TABLE_COLUMNS)
        return NULL;
    return REFUSE(draft, SQLSTATE_TOO_MANY_COLUMNS, "tables can have at most %d columns",
                  MAX_TABLE_COLUMNS);
}

NamedValueList columns_of_row(Arena *arena, const TableDescriptor *table)
{
    NamedValueList columns = {0};
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const ColumnDescriptor *column = &table->columns.items[i];
        if (!column->is_hidden)
            APPEND(arena, &columns,
                   {.name = column->name, .value = expr_column(arena, column->type, i)});
    }
    return columns;
}

Scope scope_of_row(Binder *binder, const char *table, NamedValueList columns)
{
    NamedTable named = {.name = table, .columns = columns};
    Scope scope = {.binder = binder, .visible.columns = columns};
    APPEND(binder->arena, &scope.visible.tables, arena_copy(binder->arena, &named, sizeof named));
    return scope;
}

typedef struct Shift {
    Arena *arena;
    uint32_t first;
    int amount;
} Shift;

static const Expr *shift_column(void *context, const Expr *expr)
{
    const Shift *shift = context;
    if (expr->kind != EXPR_COLUMN || expr->index < shift->first)
        return expr;
    return expr_column(shift->arena, expr->type, (uint32_t)((int)expr->index + shift->amount));
}

const Expr *shift_columns(Arena *arena, const Expr *expr, uint32_t first, int shift)
{
    return expr ? expr_rewrite(arena, expr, shift_column, &(Shift){arena, first, shift}) : NULL;
}

static Error *check_assignable(const Draft *draft, const ColumnDescriptor *column, Term term)
{
    if (can_coerce(term_type(term), column->type.id, CAST_ASSIGNMENT))
        return NULL;
    return REFUSE(draft, SQLSTATE_DATATYPE_MISMATCH,
                  "column \"%s\" is of type %s but default expression is of type %s", column->name,
                  type_name(column->type.id), type_name(term_type(term)));
}

/* GENERATED-1 */
Error *table_edit_set_generator(TableEdit *edit, const ColumnDefinition *definition)
{
    if (definition->generation != GENERATED_STORED)
        return NULL;
    Draft *draft = edit->draft;
    TableDescriptor *table = edit->table;
    Scope scope = scope_of_row(draft->binder, table->name, columns_of_row(draft->arena, table));
    Term term = {0};
    scope.lone_expression = "column generation expression";
    TRY(bind_clause(&scope, "column generation expressions", definition->default_value, &term));
    Bitset read = expr_columns(draft->arena, term.expr);
    EACH_BIT(position, read)
        if (table->columns.items[position].generation == GENERATED_STORED)
            return FAIL_AT(draft, term.position, SQLSTATE_INVALID_OBJECT_DEFINITION,
                           "cannot use generated column \"%s\" in column generation expression",
                           table->columns.items[position].name);
    if (term.expr->volatility != IMMUTABLE)
        return REFUSE(draft, SQLSTATE_INVALID_OBJECT_DEFINITION,
                      "generation expression is not immutable");
    ColumnDescriptor *column =
        (ColumnDescriptor *)table_find_column(table, bytes_of_text(definition->name));
    TRY(check_assignable(draft, column, term));
    TRY(coerce_exactly(draft->binder, &term, column->type, false));
    column->generator = term.expr;
    return NULL;
}

/* DDL-9. It is kept uncast, so that a change of the column's type starts from what was written. */
Error *set_default(Draft *draft, ColumnDescriptor *column, const Syntax *syntax)
{
    column->default_value = NULL;
    if (!syntax || syntax->kind == SYNTAX_NULL)
        return NULL;
    Scope scope = {
        .binder = draft->binder, .lone_expression = "DEFAULT expression", .is_default = true};
    Term term = {0};
    TRY(bind_clause(&scope, "DEFAULT expressions", syntax, &term));
    TRY(check_assignable(draft, column, term));
    Type type =
        column->type; /* of which only an interval's modifiers decide what a literal means */
    if (term_type(term) == TYPE_UNKNOWN)
        TRY(coerce_exactly(draft->binder, &term, type.id == TYPE_INTERVAL ? type : type_of(type.id),
                           false));
    column->default_value = term.expr;
    return NULL;
}

Error *table_edit_add_column(TableEdit *edit, const ColumnDefinition *definition)
{
    Draft *draft = edit->draft;
    ColumnDescriptor column = {
        .id = edit->table->next_column_id++,
        .name = definition->name,
        .type = definition->type,
        .generation = definition->generation,
        .not_null = definition->not_null,
    };
    TRY(check_column_name(draft, column.name));
    if (definition->is_serial || definition->sequence)
        TRY(table_edit_add_sequence(edit, &column, definition->sequence));
    else if (column.generation == GENERATED_NEVER)
        TRY(set_default(draft, &column, definition->default_value));
    APPEND(draft->arena, &edit->table->columns, column);
    APPEND(draft->arena, &edit->values, column_default(draft->arena, &column));
    return check_column_count(draft, edit->table->columns.count);
}

void table_edit_set_primary(TableEdit *edit, IndexDescriptor index)
{
    IndexDescriptorList indexes = {0};
    APPEND(edit->draft->arena, &indexes, index);
    EACH(secondary, edit->table->indexes)
        APPEND(edit->draft->arena, &indexes, *secondary);
    edit->table->indexes = indexes;
    edit->has_primary_key = true;
}

void table_edit_drop_index(TableEdit *edit, const IndexDescriptor *index)
{
    size_t position = (size_t)(index - edit->table->indexes.items);
    edit->has_primary_key &= position > 0;
    REMOVE_AT(edit->table->indexes, position);
}

void table_edit_drop_constraints_on(TableEdit *edit, uint32_t column_id)
{
    ConstraintList *constraints = &edit->table->constraints;
    for (size_t i = constraints->count; i-- > 0;)
        if (list_has_index(constraints->items[i].columns, column_id))
            REMOVE_AT(*constraints, i);
}

void table_edit_drop_column(TableEdit *edit, uint32_t position)
{
    TableDescriptor *table = edit->table;
    for (size_t i = table->indexes.count; i-- > 0;)
        if (index_has_key_column(&table->indexes.items[i], position))
            table_edit_drop_index(edit, &table->indexes.items[i]);
    EACH(index, table->indexes)
        EACH(key, index->keys)
            key->column -= key->column > position ? 1 : 0;
    EACH(constraint, table->constraints)
        constraint->condition =
            shift_columns(edit->draft->arena, constraint->condition, position, -1);
    EACH(column, table->columns)
        column->generator = shift_columns(edit->draft->arena, column->generator, position, -1);
    REMOVE_AT(table->columns, position);
    REMOVE_AT(edit->values, position);
}

/* A table that had a hidden key keeps it, values and index and all. */
static void add_hidden_key(TableEdit *edit)
{
    Arena *arena = edit->draft->arena;
    TableDescriptor *table = edit->table;
    const TableDescriptor *old = edit->old && table_has_hidden_key(edit->old) ? edit->old : NULL;
    ColumnDescriptor column = {.id = UINT32_MAX,
                               .name = hidden_key_name,
                               .type = type_of(TYPE_BIGINT),
                               .not_null = true,
                               .is_hidden = true};
    IndexDescriptor index = {.id = old ? table_primary_index(old)->id : table->next_index_id++,
                             .name = arena_format(arena, "%s_%s", table->name, hidden_key_name),
                             .is_unique = true,
                             .is_constraint = true};
    APPEND(arena, &index.keys, {.column = (uint32_t)table->columns.count});
    APPEND(arena, &table->columns, column);
    APPEND(arena, &edit->values,
           old ? expr_column(arena, column.type, (uint32_t)old->columns.count - 1) : NULL);
    table_edit_set_primary(edit, index);
}

static bool keeps_its_values(const TableEdit *edit, uint32_t position)
{
    const Expr *value = edit->values.items[position];
    return value && value->kind == EXPR_COLUMN &&
           edit->old->columns.items[value->index].id == edit->table->columns.items[position].id;
}

static bool keeps_its_keys(const TableEdit *edit, const IndexDescriptor *index)
{
    EACH(key, index->keys)
        if (!keeps_its_values(edit, key->column))
            return false;
    return true;
}

/* DDL-12: an index whose keys change gets a new id, and so a new place. */
static void plan_rewrite(TableEdit *edit)
{
    TableDescriptor *table = edit->table;
    const IndexDescriptor *primary = table_primary_index(table);
    bool keeps_primary =
        primary->id == table_primary_index(edit->old)->id && keeps_its_keys(edit, primary);
    EACH(index, table->indexes)
        if (!keeps_primary || !keeps_its_keys(edit, index))
            index->id = table->next_index_id++;

    bool keeps_rows = keeps_primary && table->columns.count == edit->old->columns.count;
    for (uint32_t i = 0; keeps_rows && i < table->columns.count; i++)
        keeps_rows = keeps_its_values(edit, i);
    if (keeps_rows)
        return;
    table->write_only_indexes.count = 0;
    draft_change(edit->draft, edit->object)->values = edit->values;
}

/* TYPE-47: a stored reference would go on showing the name that its object once had. */
static Error *check_column_types(Arena *arena, const TableDescriptor *table)
{
    EACH(column, table->columns) {
        TypeId type = column->type.id;
        if (type_is_reference(type_scalar(column->type).id) || type == TYPE_ARRAY_ENTRY)
            return error_unsupported(arena, "a column of type %s", type_name(type));
    }
    return NULL;
}

Error *table_edit_finish(TableEdit *edit)
{
    TableDescriptor *table = edit->table;
    TRY(check_column_types(edit->draft->arena, table));
    if (!edit->has_primary_key)
        add_hidden_key(edit);
    if (edit->old) {
        plan_rewrite(edit);
    } else {
        table->next_index_id = 1;
        EACH(index, table->indexes)
            index->id = table->next_index_id++;
    }
    return check_index_count(edit->draft, table->indexes.count);
}
