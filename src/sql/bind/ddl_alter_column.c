/* The actions of ALTER TABLE on one column (DDL-10). */
#include "sql/bind/ddl_alter.h"
#include "sql/bind/expression.h"
#include "sql/expr/evaluate.h"

/* `verb` is for a system column, which can be neither altered nor dropped. */
static Error *find_column(const Alter *alter, const Alteration *action, const char *verb,
                          ColumnDescriptor **column)
{
    const char *name = action->column.name;
    *column = (ColumnDescriptor *)table_find_column(alter->edit.table, bytes_of_text(name));
    if (!*column && is_system_column(name))
        return REFUSE(alter->draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                      "cannot %s system column \"%s\"", verb, name);
    bool may_be_missing = action->kind == ALTER_DROP_COLUMN && action->is_conditional;
    return *column ? NULL
                   : draft_excuse(alter->draft, may_be_missing,
                                  report_missing_column(&alter->edit, name));
}

static uint32_t position_of_column(const Alter *alter, const ColumnDescriptor *column)
{
    return (uint32_t)(column - alter->edit.table->columns.items);
}

static bool is_in_primary_key(const Alter *alter, const ColumnDescriptor *column)
{
    return alter->edit.has_primary_key &&
           index_has_key_column(table_primary_index(alter->edit.table),
                                position_of_column(alter, column));
}

/* `problem` is as in "is an identity column". */
static Error *report_column(const Alter *alter, const char *sqlstate,
                            const ColumnDescriptor *column, const char *problem)
{
    return REFUSE(alter->draft, sqlstate, "column \"%s\" of relation \"%s\" %s", column->name,
                  alter->edit.table->name, problem);
}

/* The first stored column that reads this one, or NULL. */
static const ColumnDescriptor *generated_from(const Alter *alter, const ColumnDescriptor *column)
{
    EACH(other, alter->edit.table->columns)
        if (other->generator && bitset_contains(expr_columns(alter->draft->arena, other->generator),
                                                position_of_column(alter, column)))
            return other;
    return NULL;
}

/* Its own constraints go first, so that they do not count as depending on it. */
static Error *drop_keys_on_column(Alter *alter, const Alteration *action,
                                  const ColumnDescriptor *column, const char *description)
{
    TableDescriptor *table = alter->edit.table;
    table_edit_drop_constraints_on(&alter->edit, column->id);
    EACH(index, table->indexes)
        if (index_has_key_column(index, position_of_column(alter, column)))
            TRY(drop_keys_on_index(alter->draft, alter->edit.object, index, action->cascades,
                                   description));
    return NULL;
}

static Error *drop_column(Alter *alter, const Alteration *action, const ColumnDescriptor *column,
                          const char *description)
{
    Draft *draft = alter->draft;
    ObjectList sequences = {0};
    EACH(dependent, alter->dependents) {
        const SequenceDefinition *sequence = &(*dependent)->sequence;
        if (sequence->table == alter->edit.table->id && sequence->column == column->id)
            APPEND(draft->arena, &sequences, *dependent);
    }
    TRY(drop_views(alter, action, views_using(alter, column, is_in_primary_key(alter, column)),
                   description));
    TRY(drop_keys_on_column(alter, action, column, description));
    table_edit_drop_column(&alter->edit, position_of_column(alter, column));
    return drop_objects(draft, sequences, action->cascades, description);
}

Error *alter_drop_column(Alter *alter, const Alteration *action)
{
    for (;;) {
        ColumnDescriptor *column = NULL;
        const char *description = NULL;
        TRY(find_column(alter, action, "drop", &column));
        if (!column)
            return NULL;
        TRY(describe_part(alter, arena_format(alter->draft->arena, "column %s of", column->name),
                          &description));
        const ColumnDescriptor *generated = generated_from(alter, column);
        if (!generated)
            return drop_column(alter, action, column, description);
        if (!action->cascades)
            return report_dependents(alter->draft, description);
        TRY(note_cascade(alter->draft,
                         arena_format(alter->draft->arena, "column %s of ", generated->name),
                         alter->edit.object));
        TRY(drop_column(alter, action, generated, description));
    }
}

static Error *find_altered(const Alter *alter, const Alteration *action, ColumnDescriptor **column)
{
    TRY(find_column(alter, action, "alter", column));
    ASSERT(*column);
    return NULL;
}

Error *alter_nullability(Alter *alter, const Alteration *action)
{
    ColumnDescriptor *column = NULL;
    TRY(find_altered(alter, action, &column));
    column->not_null = action->kind == ALTER_SET_NOT_NULL;
    if (!column->not_null && generation_is_identity(column->generation))
        return report_column(alter, SQLSTATE_SYNTAX_ERROR, column, "is an identity column");
    if (column->not_null || !is_in_primary_key(alter, column))
        return NULL;
    return REFUSE(alter->draft, SQLSTATE_INVALID_TABLE_DEFINITION,
                  "column \"%s\" is in a primary key", column->name);
}

Error *alter_default(Alter *alter, const Alteration *action)
{
    ColumnDescriptor *column = NULL;
    TRY(find_altered(alter, action, &column));
    if (column->generation != GENERATED_NEVER)
        return report_column(alter, SQLSTATE_SYNTAX_ERROR, column,
                             column->generator ? "is a generated column" : "is an identity column");
    return set_default(alter->draft, column, action->column.default_value);
}

/* USING sees the row as it was before the statement. */
static Error *bind_conversion(const Alter *alter, const Alteration *action, Term *term)
{
    const TableDescriptor *old = alter->edit.old;
    Scope scope =
        scope_of_row(alter->draft->binder, old->name, columns_of_row(alter->draft->arena, old));
    Syntax itself = {.kind = SYNTAX_COLUMN, .text = action->column.name};
    scope.lone_expression = "transform expression";
    return bind_clause(&scope, "transform expressions",
                       action->conversion ? action->conversion : &itself, term);
}

static Error *check_conversion(const Alter *alter, const char *subject,
                               const ColumnDescriptor *column, TypeId from, TypeId to)
{
    if (can_coerce(from, to, CAST_ASSIGNMENT))
        return NULL;
    return REFUSE(alter->draft, SQLSTATE_DATATYPE_MISMATCH,
                  "%scolumn \"%s\" cannot be cast automatically to type %s", subject, column->name,
                  type_name(to));
}

/* Whatever gives the column its values must suit the new type. */
static Error *retype_source(Alter *alter, ColumnDescriptor *column, Type type)
{
    Draft *draft = alter->draft;
    if (generation_is_identity(column->generation)) {
        const Object *sequence = NULL;
        TRY(find_identity_sequence(draft, column, &sequence));
        return draft_set_sequence_options(
            draft, sequence, &(SequenceOptions){.has[SEQUENCE_AS] = true, .type = type});
    }
    if (column->default_value)
        return check_conversion(alter, "default for ", column, column->default_value->type.id,
                                type.id);
    if (!column->generator)
        return NULL;
    Term term = {.expr = column->generator};
    TRY(check_conversion(alter, "generation expression for ", column, term_type(term), type.id));
    TRY(coerce_exactly(draft->binder, &term, type, false));
    column->generator = term.expr;
    return NULL;
}

static Error *check_type_may_change(const Alter *alter, const ColumnDescriptor *column)
{
    const Draft *draft = alter->draft;
    const ColumnDescriptor *old = table_find_column(alter->edit.old, bytes_of_text(column->name));
    if (!type_equal(old->type, column->type))
        return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                      "cannot alter type of column \"%s\" twice", column->name);
    if (generated_from(alter, column))
        return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                      "cannot alter type of a column used by a generated column");
    if (views_using(alter, column, false).count > 0)
        return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                      "cannot alter type of a column used by a view or rule");
    return NULL;
}

Error *alter_type(Alter *alter, const Alteration *action)
{
    Draft *draft = alter->draft;
    Type type = action->column.type;
    ColumnDescriptor *column = NULL;
    Term term = {0};
    TRY(find_altered(alter, action, &column));
    TRY(bind_conversion(alter, action, &term));
    if (column->generator && action->conversion)
        return REFUSE(draft, SQLSTATE_INVALID_TABLE_DEFINITION,
                      "cannot specify USING when altering type of generated column");
    TRY(check_conversion(alter, action->conversion ? "result of USING clause for " : "", column,
                         term_type(term), type.id));
    TRY(coerce_exactly(draft->binder, &term, type, false));
    TRY(retype_source(alter, column, type));
    TRY(check_type_may_change(alter, column));
    column->type = type;
    alter->edit.values.items[position_of_column(alter, column)] = term.expr;
    return NULL;
}

Error *alter_add_column(Alter *alter, const Alteration *action)
{
    TableEdit *edit = &alter->edit;
    if (table_find_column(edit->table, bytes_of_text(action->column.name)))
        return draft_excuse(
            alter->draft, action->is_conditional,
            report_taken_column(alter->draft, action->column.name, edit->table->name));
    alter->is_added[action - alter->first_action] = true;
    TRY(table_edit_add_column(edit, &action->column));
    TRY(table_edit_set_generator(edit, &action->column));
    if (LAST(edit->values)->volatility == VOLATILE)
        return NULL;

    /* Evaluated once, and so at fault even if there is no row. */
    Value value = {0};
    Arena *arena = alter->draft->arena;
    TRY(evaluate_scalar(&(Evaluator){.arena = arena, .context = alter->draft->binder->evaluation},
                        LAST(edit->values), &value));
    LAST(edit->values) = expr_constant(arena, action->column.type, value);
    return NULL;
}

static Error *report_state(const Alter *alter, const ColumnDescriptor *column, const char *problem)
{
    return report_column(alter, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, column, problem);
}

Error *alter_add_identity(Alter *alter, const Alteration *action)
{
    ColumnDescriptor *column = NULL;
    TRY(find_altered(alter, action, &column));
    ColumnDescriptor was = *column;
    TRY(table_edit_add_sequence(&alter->edit, column, action->column.sequence));
    column->generation = action->column.generation;
    if (!was.not_null)
        return report_state(alter, column,
                            "must be declared NOT NULL before identity can be added");
    if (generation_is_identity(was.generation))
        return report_state(alter, column, "is already an identity column");
    return was.default_value || was.generator
               ? report_state(alter, column, "already has a default value")
               : NULL;
}

Error *alter_set_identity(Alter *alter, const Alteration *action)
{
    const SequenceOptions *options = action->column.sequence;
    ColumnDescriptor *column = NULL;
    const Object *sequence = NULL;
    TRY(find_altered(alter, action, &column));
    if (!generation_is_identity(column->generation))
        return report_state(alter, column, "is not an identity column");
    if (options->has[SEQUENCE_GENERATED])
        column->generation = options->generation;
    TRY(find_identity_sequence(alter->draft, column, &sequence));
    return draft_set_sequence_options(alter->draft, sequence, options);
}

Error *alter_drop_identity(Alter *alter, const Alteration *action)
{
    ColumnDescriptor *column = NULL;
    const Object *sequence = NULL;
    TRY(find_altered(alter, action, &column));
    if (!generation_is_identity(column->generation))
        return draft_excuse(alter->draft, action->is_conditional,
                            report_state(alter, column, "is not an identity column"));
    TRY(find_identity_sequence(alter->draft, column, &sequence));
    column->generation = GENERATED_NEVER;
    column->default_value = NULL;
    return drop_objects(alter->draft, (ObjectList){.items = &sequence, .count = 1}, false, NULL);
}

Error *alter_drop_expression(Alter *alter, const Alteration *action)
{
    ColumnDescriptor *column = NULL;
    TRY(find_altered(alter, action, &column));
    if (!column->generator)
        return draft_excuse(alter->draft, action->is_conditional,
                            report_state(alter, column, "is not a stored generated column"));
    column->generation = GENERATED_NEVER;
    column->generator = NULL;
    return NULL;
}
