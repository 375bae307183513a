/* The actions of ALTER TABLE (DDL-10, DDL-11). */
#include "sql/bind/expression.h"
#include "sql/bind/table_edit.h"
#include "sql/expr/evaluate.h"

typedef struct Alter {
    Draft *draft;
    TableEdit edit;
    ObjectList views; /* that read the table */
    bool *is_added;   /* for each action: ADD COLUMN found its name free */
    const Alteration *first_action;
} Alter;

typedef Error *Action(Alter *alter, const Alteration *action);

/* `verb` is for a system column, which can be neither altered nor dropped. */
static Error *find_column(const Alter *alter, const Alteration *action, const char *verb,
                          ColumnDescriptor **column)
{
    const char *name = action->column.name;
    *column = (ColumnDescriptor *)table_find_column(alter->edit.table, bytes_of_text(name));
    if (!*column && is_system_column(name))
        return REFUSE(alter->draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                      "cannot %s system column \"%s\"", verb, name);
    return *column || action->is_conditional ? NULL : report_missing_column(&alter->edit, name);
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

/* VIEW-4. `column` may be NULL. */
static ObjectList views_using(const Alter *alter, const ColumnDescriptor *column,
                              bool or_primary_key)
{
    ObjectList users = {0};
    EACH(view, alter->views) {
        bool uses = false;
        EACH(source, (*view)->view.sources) {
            if (source->id != alter->edit.table->id)
                continue;
            uses |= or_primary_key && source->relies_on_primary_key;
            EACH(seen, source->columns)
                uses |= column && seen->id == column->id && seen->is_used;
        }
        if (uses && !draft_has_dropped(alter->draft, *view))
            APPEND(alter->draft->arena, &users, *view);
    }
    return users;
}

/* `part` is as in "column a of". */
static Error *drop_views(const Alter *alter, const Alteration *action, ObjectList views,
                         const char *part)
{
    Draft *draft = alter->draft;
    if (action->cascades || views.count == 0)
        return drop_with_dependents(draft, views);
    const char *table = NULL;
    TRY(describe_relation(draft->lookup, alter->edit.object, alter->edit.object->name, &table));
    return report_dependents(draft, arena_format(draft->arena, "%s table %s", part, table));
}

static Error *drop_column(Alter *alter, const Alteration *action)
{
    ColumnDescriptor *column = NULL;
    TRY(find_column(alter, action, "drop", &column));
    if (!column)
        return NULL;
    TRY(drop_views(alter, action, views_using(alter, column, is_in_primary_key(alter, column)),
                   arena_format(alter->draft->arena, "column %s of", column->name)));
    table_edit_drop_column(&alter->edit, position_of_column(alter, column));
    return NULL;
}

static Error *drop_constraint(Alter *alter, const Alteration *action)
{
    const TableDescriptor *table = alter->edit.table;
    const IndexDescriptor *index = table_find_index(table, action->constraint);
    if (!index || !index->is_constraint)
        return action->is_conditional
                   ? NULL
                   : REFUSE(alter->draft, SQLSTATE_UNDEFINED_OBJECT,
                            "constraint \"%s\" of relation \"%s\" does not exist",
                            action->constraint, table->name);
    bool is_primary = alter->edit.has_primary_key && index == table_primary_index(table);
    TRY(drop_views(alter, action, views_using(alter, NULL, is_primary),
                   arena_format(alter->draft->arena, "constraint %s on", index->name)));
    table_edit_drop_index(&alter->edit, index);
    return NULL;
}

static Error *change_nullability(Alter *alter, const Alteration *action)
{
    ColumnDescriptor *column = NULL;
    TRY(find_column(alter, action, "alter", &column));
    ASSERT(column);
    column->not_null = action->kind == ALTER_SET_NOT_NULL;
    if (column->not_null || !is_in_primary_key(alter, column))
        return NULL;
    return REFUSE(alter->draft, SQLSTATE_INVALID_TABLE_DEFINITION,
                  "column \"%s\" is in a primary key", column->name);
}

static Error *change_default(Alter *alter, const Alteration *action)
{
    ColumnDescriptor *column = NULL;
    TRY(find_column(alter, action, "alter", &column));
    return set_default(alter->draft, column, action->column.default_value);
}

/* USING sees the row as it was before the statement. */
static Error *bind_conversion(const Alter *alter, const Alteration *action, Term *term)
{
    Arena *arena = alter->draft->arena;
    const TableDescriptor *old = alter->edit.old;
    NamedTable named = {.name = old->name};
    for (uint32_t i = 0; i < table_visible_column_count(old); i++) {
        const ColumnDescriptor *column = &old->columns.items[i];
        APPEND(arena, &named.columns, {column->name, expr_column(arena, column->type, i), NULL});
    }
    Scope scope = {.binder = alter->draft->binder, .lone_expression = "transform expression"};
    scope.visible.columns = named.columns;
    APPEND(arena, &scope.visible.tables, &named);
    Syntax itself = {.kind = SYNTAX_COLUMN, .text = action->column.name};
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

static Error *change_type(Alter *alter, const Alteration *action)
{
    Draft *draft = alter->draft;
    Type type = action->column.type;
    ColumnDescriptor *column = NULL;
    Term term = {0};
    TRY(find_column(alter, action, "alter", &column));
    ASSERT(column);
    TRY(bind_conversion(alter, action, &term));
    TRY(check_conversion(alter, action->conversion ? "result of USING clause for " : "", column,
                         term_type(term), type.id));
    TRY(coerce_exactly(draft->binder, &term, type, false));

    const Expr **value = &alter->edit.values.items[position_of_column(alter, column)];
    const ColumnDescriptor *old = table_find_column(alter->edit.old, bytes_of_text(column->name));
    if (!type_equal(old->type, column->type))
        return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                      "cannot alter type of column \"%s\" twice", column->name);
    if (column->default_value)
        TRY(check_conversion(alter, "default for ", column, column->default_value->type.id,
                             type.id));
    if (views_using(alter, column, false).count > 0)
        return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                      "cannot alter type of a column used by a view or rule");
    column->type = type;
    *value = term.expr;
    return NULL;
}

static Error *add_column(Alter *alter, const Alteration *action)
{
    TableEdit *edit = &alter->edit;
    if (table_find_column(edit->table, bytes_of_text(action->column.name)))
        return action->is_conditional
                   ? NULL
                   : report_taken_column(alter->draft, action->column.name, edit->table->name);
    alter->is_added[action - alter->first_action] = true;
    TRY(table_edit_add_column(edit, &action->column));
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

static Error *add_constraints(Alter *alter, const Alteration *action)
{
    if (action->kind == ALTER_ADD_COLUMN && !alter->is_added[action - alter->first_action])
        return NULL;
    return table_edit_add_constraints(&alter->edit, action->constraints);
}

/* DDL-6 */
static Error *change_owner(Draft *draft, const FoundRelation *found, RoleName name)
{
    const Object *owner = NULL;
    const Object *object = NULL;
    const Object *schema = NULL;
    bool is_superuser = false;
    TRY(find_role(draft, name, &owner));
    TRY(lookup_reference(draft->lookup, found->object->id, &object));
    if (object->owner == owner->id)
        return NULL;
    if (found->index) {
        draft->warning = REFUSE(draft, SQLSTATE_WRONG_OBJECT_TYPE,
                                "cannot change owner of index \"%s\"", found->index->name);
        return NULL;
    }
    TRY(current_role_has(draft->lookup, ROLE_SUPERUSER, &is_superuser));
    TRY(check_membership(draft->lookup, owner));
    TRY(lookup_reference(draft->lookup, object->parent, &schema));
    if (!is_superuser)
        TRY(check_privileges(draft->lookup, owner->id, schema, PRIVILEGE_CREATE));
    transfer_ownership(draft, object, owner->id);
    return NULL;
}

typedef enum Pass {
    PASS_DROP,
    PASS_CHANGE_TYPE,
    PASS_ADD_COLUMN,
    PASS_ADD_CONSTRAINT,
    PASS_COUNT,
} Pass;

/* PostgreSQL's order, which is not that of the statement. */
static Action *const actions[PASS_COUNT][ALTER_SET_OWNER + 1] = {
    [PASS_DROP] = {[ALTER_DROP_COLUMN] = drop_column,
                   [ALTER_DROP_CONSTRAINT] = drop_constraint,
                   [ALTER_DROP_NOT_NULL] = change_nullability,
                   [ALTER_DROP_DEFAULT] = change_default},
    [PASS_CHANGE_TYPE] = {[ALTER_SET_TYPE] = change_type},
    [PASS_ADD_COLUMN] = {[ALTER_ADD_COLUMN] = add_column},
    [PASS_ADD_CONSTRAINT] = {[ALTER_ADD_COLUMN] = add_constraints,
                             [ALTER_ADD_CONSTRAINT] = add_constraints,
                             [ALTER_SET_NOT_NULL] = change_nullability,
                             [ALTER_SET_DEFAULT] = change_default},
};

static Error *alter_table(Draft *draft, const Ddl *ddl, const Object *object)
{
    Alter alter = {.draft = draft,
                   .is_added = NEW_ARRAY(draft->arena, bool, ddl->alterations.count),
                   .first_action = ddl->alterations.items};
    TRY(lookup_dependents(draft->lookup, object->id, &alter.views));
    alter.edit = table_edit_start(draft, object);
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        EACH(action, ddl->alterations)
            if (actions[pass][action->kind])
                TRY(actions[pass][action->kind](&alter, action));
    return table_edit_finish(&alter.edit);
}

static Error *check_applies(const Draft *draft, const Ddl *ddl, const Alteration *action,
                            ObjectKind kind)
{
    if (kind == OBJECT_TABLE || action->kind == ALTER_SET_OWNER)
        return NULL;
    if (kind == OBJECT_VIEW &&
        (action->kind == ALTER_SET_DEFAULT || action->kind == ALTER_DROP_DEFAULT))
        return error_unsupported(draft->arena, "a default for a view's column");
    return REFUSE(draft, SQLSTATE_WRONG_OBJECT_TYPE,
                  "ALTER action %s cannot be performed on relation \"%s\"",
                  alteration_name(action->kind), ddl->names.items[0].name);
}

Error *bind_alter_relation(Draft *draft, const Ddl *ddl)
{
    FoundRelation found = {0};
    TRY(find_altered_relation(draft, ddl, &found));
    if (!found.object)
        return NULL;
    EACH(action, ddl->alterations)
        TRY(check_applies(draft, ddl, action, found.kind));
    if (found.kind == OBJECT_TABLE)
        TRY(alter_table(draft, ddl, found.object));
    EACH(action, ddl->alterations)
        if (action->kind == ALTER_SET_OWNER)
            TRY(change_owner(draft, &found, action->owner));
    return NULL;
}
