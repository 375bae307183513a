/* ALTER TABLE: the order of its actions, and those that are not on a column (DDL-10, DDL-11). */
#include "sql/bind/ddl_alter.h"

ObjectList views_using(const Alter *alter, const ColumnDescriptor *column, bool or_primary_key)
{
    ObjectList users = {0};
    EACH(view, alter->dependents) {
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

Error *describe_part(const Alter *alter, const char *part, const char **description)
{
    const Draft *draft = alter->draft;
    const char *table = NULL;
    TRY(describe_relation(draft->lookup, alter->edit.object, alter->edit.object->name, &table));
    *description = arena_format(draft->arena, "%s table %s", part, table);
    return NULL;
}

Error *drop_views(const Alter *alter, const Alteration *action, ObjectList views,
                  const char *description)
{
    if (views.count > 0 && !action->cascades)
        return report_dependents(alter->draft, description);
    EACH(view, views)
        TRY(note_cascade(alter->draft, "", *view));
    return drop_with_dependents(alter->draft, views);
}

static Error *report_missing_constraint(const Alter *alter, const Alteration *action)
{
    return REFUSE(alter->draft, SQLSTATE_UNDEFINED_OBJECT,
                  "constraint \"%s\" of relation \"%s\" does not exist", action->constraint,
                  alter->edit.table->name);
}

static Error *drop_constraint(Alter *alter, const Alteration *action)
{
    TableDescriptor *table = alter->edit.table;
    if (!has_constraint_named(table, action->constraint))
        return draft_excuse(alter->draft, action->is_conditional,
                            report_missing_constraint(alter, action));
    const Constraint *constraint = table_find_constraint(table, action->constraint);
    if (constraint) {
        REMOVE_AT(table->constraints, (size_t)(constraint - table->constraints.items));
        return NULL;
    }
    const IndexDescriptor *index = table_find_index(table, action->constraint);
    bool is_primary = alter->edit.has_primary_key && index == table_primary_index(table);
    const char *description = NULL;
    TRY(describe_part(alter, arena_format(alter->draft->arena, "constraint %s on", index->name),
                      &description));
    TRY(drop_views(alter, action, views_using(alter, NULL, is_primary), description));
    TRY(drop_keys_on_index(alter->draft, alter->edit.object, index, action->cascades, description));
    table_edit_drop_index(&alter->edit, index);
    return NULL;
}

static Error *renew_constraints(Alter *alter, const Alteration *action)
{
    const ColumnDescriptor *column =
        table_find_column(alter->edit.table, bytes_of_text(action->column.name));
    return table_edit_renew_constraints(&alter->edit, column->id);
}

static bool adds_anything(const Alter *alter, const Alteration *action)
{
    return action->kind != ALTER_ADD_COLUMN || alter->is_added[action - alter->first_action];
}

static Error *add_keys(Alter *alter, const Alteration *action)
{
    return adds_anything(alter, action)
               ? table_edit_add_keys(&alter->edit, action->additions.indexes)
               : NULL;
}

static Error *add_constraints(Alter *alter, const Alteration *action)
{
    if (!adds_anything(alter, action))
        return NULL;
    TRY(table_edit_add_constraints(&alter->edit, &action->additions, CONSTRAINT_CHECK));
    return table_edit_add_constraints(&alter->edit, &action->additions, CONSTRAINT_FOREIGN_KEY);
}

static Error *validate_constraint(Alter *alter, const Alteration *action)
{
    const TableDescriptor *table = alter->edit.table;
    Constraint *constraint = (Constraint *)table_find_constraint(table, action->constraint);
    if (!has_constraint_named(table, action->constraint))
        return report_missing_constraint(alter, action);
    if (!constraint)
        return REFUSE(
            alter->draft, SQLSTATE_WRONG_OBJECT_TYPE,
            "constraint \"%s\" of relation \"%s\" is not a foreign key or check constraint",
            action->constraint, table->name);
    if (constraint->is_valid)
        return NULL;
    constraint->is_valid = true;
    return draft_prove(alter->draft, alter->edit.object, constraint);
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
    if (object->sequence.table != NO_OBJECT)
        return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                      "cannot change owner of sequence \"%s\"", object->name);
    TRY(current_role_has(draft->lookup, ROLE_SUPERUSER, &is_superuser));
    TRY(check_membership(draft->lookup, owner));
    TRY(lookup_reference(draft->lookup, object->parent, &schema));
    if (!is_superuser)
        TRY(check_privileges(draft->lookup, owner->id, schema, PRIVILEGE_CREATE));
    transfer_ownership(draft, object, owner->id);
    for (size_t i = 0; i < draft->changes.entries.count; i++) {
        const CatalogChange *change = draft->changes.entries.items[i].value;
        if (!change->before && change->after && change->after->sequence.table == object->id)
            transfer_ownership(draft, change->after, owner->id);
    }
    ObjectList sequences = {0};
    TRY(find_owned_sequences(draft->lookup, object->id, &sequences));
    EACH(sequence, sequences)
        if (!draft_has_dropped(draft, *sequence))
            transfer_ownership(draft, *sequence, owner->id);
    return NULL;
}

typedef enum Pass {
    PASS_DROP,
    PASS_CHANGE_TYPE,
    PASS_RENEW_CONSTRAINT,
    PASS_ADD_COLUMN,
    PASS_ADD_KEY,
    PASS_ADD_CONSTRAINT,
    PASS_FINISH,
    PASS_COUNT,
} Pass;

/* PostgreSQL's order, which is not that of the statement. */
static Action *const actions[PASS_COUNT][ALTER_SET_OWNER + 1] = {
    [PASS_DROP] = {[ALTER_DROP_COLUMN] = alter_drop_column,
                   [ALTER_DROP_CONSTRAINT] = drop_constraint,
                   [ALTER_DROP_NOT_NULL] = alter_nullability,
                   [ALTER_DROP_DEFAULT] = alter_default,
                   [ALTER_DROP_IDENTITY] = alter_drop_identity,
                   [ALTER_DROP_EXPRESSION] = alter_drop_expression},
    [PASS_CHANGE_TYPE] = {[ALTER_SET_TYPE] = alter_type},
    [PASS_RENEW_CONSTRAINT] = {[ALTER_SET_TYPE] = renew_constraints},
    [PASS_ADD_COLUMN] = {[ALTER_ADD_COLUMN] = alter_add_column},
    [PASS_ADD_KEY] = {[ALTER_ADD_COLUMN] = add_keys,
                      [ALTER_ADD_CONSTRAINT] = add_keys,
                      [ALTER_SET_NOT_NULL] = alter_nullability},
    [PASS_ADD_CONSTRAINT] = {[ALTER_ADD_COLUMN] = add_constraints,
                             [ALTER_ADD_CONSTRAINT] = add_constraints,
                             [ALTER_SET_DEFAULT] = alter_default,
                             [ALTER_ADD_IDENTITY] = alter_add_identity},
    [PASS_FINISH] = {[ALTER_SET_IDENTITY] = alter_set_identity,
                     [ALTER_VALIDATE_CONSTRAINT] = validate_constraint},
};

static Error *alter_table(Draft *draft, const Ddl *ddl, const Object *object)
{
    Alter alter = {.draft = draft,
                   .is_added = NEW_ARRAY(draft->arena, bool, ddl->alterations.count),
                   .first_action = ddl->alterations.items};
    TRY(lookup_dependents(draft->lookup, object->id, &alter.dependents));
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
