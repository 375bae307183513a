/* COMMENT ON (COMMENT-1, COMMENT-2). A comment is kept in the descriptor of what it is about. */
#include "sql/bind/ddl.h"

static IndexDescriptor *edit_index(Draft *draft, const Object *object, const IndexDescriptor *index)
{
    return &draft_edit(draft, object)->table->indexes.items[index - object->table->indexes.items];
}

static Error *comment_on_relation(Draft *draft, const Ddl *ddl)
{
    FoundRelation found = {0};
    TRY(require_relation(draft->lookup, ddl->names.items[0], &found));
    if (found.kind != ddl->object)
        return report_other_kind(draft->arena, ddl->names.items[0].name, ddl->object);
    TRY(check_relation_ownership(draft, &found));
    if (found.index)
        edit_index(draft, found.object, found.index)->comment = ddl->comment;
    else
        draft_edit(draft, found.object)->comment = ddl->comment;
    return NULL;
}

Error *bind_comment(Draft *draft, const Ddl *ddl)
{
    if (object_kind_is_relation(ddl->object))
        return comment_on_relation(draft, ddl);
    const Object *object = NULL;
    TRY(find_named(draft, ddl->object, ddl->names.items[0].name, false, &object));
    if (object->kind != OBJECT_ROLE)
        TRY(check_ownership(draft->lookup, object));
    else if (object->attributes & ROLE_SUPERUSER)
        TRY(check_attribute(draft->lookup, ROLE_SUPERUSER, "must be superuser"));
    else
        TRY(check_attribute(draft->lookup, ROLE_CREATEROLE, "must have CREATEROLE privilege"));
    draft_edit(draft, object)->comment = ddl->comment;
    return NULL;
}

Error *bind_column_comment(Draft *draft, const Ddl *ddl)
{
    TableName name = ddl->names.items[0];
    FoundRelation found = {0};
    TRY(require_relation(draft->lookup, name, &found));
    if (found.kind != OBJECT_TABLE && found.kind != OBJECT_VIEW)
        return REFUSE(draft, SQLSTATE_WRONG_OBJECT_TYPE, "cannot set comment on relation \"%s\"",
                      name.name);
    if (!object_find_column(found.object, ddl->part))
        return REFUSE(draft, SQLSTATE_UNDEFINED_COLUMN,
                      "column \"%s\" of relation \"%s\" does not exist", ddl->part, name.name);
    TRY(check_relation_ownership(draft, &found));
    Object *edited = draft_edit(draft, found.object);
    ((ColumnDescriptor *)object_find_column(edited, ddl->part))->comment = ddl->comment;
    return NULL;
}

Error *bind_constraint_comment(Draft *draft, const Ddl *ddl)
{
    TableName name = ddl->names.items[0];
    FoundRelation found = {0};
    TRY(require_relation(draft->lookup, name, &found));
    const TableDescriptor *table = found.kind == OBJECT_TABLE ? found.object->table : NULL;
    const IndexDescriptor *index = table ? table_find_index(table, ddl->part) : NULL;
    const Constraint *constraint = table ? table_find_constraint(table, ddl->part) : NULL;
    if (!constraint && !(index && index->is_constraint))
        return REFUSE(draft, SQLSTATE_UNDEFINED_OBJECT,
                      "constraint \"%s\" for table \"%s\" does not exist", ddl->part, name.name);
    TRY(check_relation_ownership(draft, &found));
    if (!constraint) {
        edit_index(draft, found.object, index)->constraint_comment = ddl->comment;
        return NULL;
    }
    ConstraintList edited = draft_edit(draft, found.object)->table->constraints;
    edited.items[constraint - table->constraints.items].comment = ddl->comment;
    return NULL;
}
