#include "sql/bind/ddl.h"

#include <string.h>

#include "sql/bind/tables.h"
#include "sql/catalog/system.h"

static const struct {
    const char *noun;
    const char *duplicate;
    const char *missing;
} name_errors[] = {
    [OBJECT_DATABASE] = {"database", SQLSTATE_DUPLICATE_DATABASE, SQLSTATE_INVALID_CATALOG_NAME},
    [OBJECT_SCHEMA] = {"schema", SQLSTATE_DUPLICATE_SCHEMA, SQLSTATE_INVALID_SCHEMA_NAME},
    [OBJECT_TABLE] = {"relation", SQLSTATE_DUPLICATE_TABLE, SQLSTATE_UNDEFINED_TABLE},
    [OBJECT_ROLE] = {"role", SQLSTATE_DUPLICATE_OBJECT, SQLSTATE_UNDEFINED_OBJECT},
};

CatalogChange *draft_change(Draft *draft, const Object *object)
{
    MapEntry *entry = map_entry(&draft->changes, object_id_bytes(&object->id));
    if (!entry->value)
        entry->value = arena_copy(draft->arena, &(CatalogChange){.before = object, .after = object},
                                  sizeof(CatalogChange));
    return entry->value;
}

bool draft_has_dropped(const Draft *draft, const Object *object)
{
    const CatalogChange *change = map_get(&draft->changes, object_id_bytes(&object->id));
    return change && !change->after;
}

void draft_add(Draft *draft, const Object *created)
{
    draft_change(draft, created)->before = NULL;
    map_put(&draft->lookup->objects, object_id_bytes(&created->id), (void *)created);
}

Error *draft_take_id(const Draft *draft, ObjectId *id)
{
    const Resolver *resolver = &draft->lookup->resolver;
    return resolver->take_id(resolver->context, draft->arena, id);
}

Error *draft_create(Draft *draft, ObjectKind kind, ObjectId parent, const char *name,
                    ObjectId owner, Object **object)
{
    ObjectId id = NO_OBJECT;
    TRY(draft_take_id(draft, &id));
    *object = object_new(draft->arena, kind, id, parent, name, owner);
    draft_add(draft, *object);
    return NULL;
}

Object *draft_edit(Draft *draft, const Object *object)
{
    CatalogChange *change = draft_change(draft, object);
    if (change->after == change->before) {
        Object *next = object_next_version(draft->arena, change->before);
        change->after = next;
        map_put(&draft->lookup->objects, object_id_bytes(&next->id), next);
    }
    ASSERT(change->after);
    return (Object *)change->after;
}

void draft_notify(const Draft *draft, const char *message)
{
    APPEND(draft->arena, &draft->bound->notices,
           REFUSE(draft, SQLSTATE_SUCCESSFUL_COMPLETION, "%s", message));
}

/* PORTAL-18: as in PostgreSQL, only the notice of a name that is taken keeps its SQLSTATE. */
Error *draft_excuse(const Draft *draft, bool is_conditional, Error *error)
{
    if (!error || !is_conditional)
        return error;
    bool is_taken = error_is(error, SQLSTATE_DUPLICATE_TABLE) ||
                    error_is(error, SQLSTATE_DUPLICATE_SCHEMA) ||
                    error_is(error, SQLSTATE_DUPLICATE_COLUMN);
    APPEND(draft->arena, &draft->bound->notices,
           REFUSE(draft, is_taken ? error->sqlstate : SQLSTATE_SUCCESSFUL_COMPLETION,
                  "%s, skipping", error->message));
    return NULL;
}

static bool is_reserved(const char *name)
{
    return strncmp(name, "pg_", strlen("pg_")) == 0;
}

/* DDL-1 */
Error *check_name_is_free(const Draft *draft, ObjectKind kind, ObjectId parent, const char *name)
{
    if (kind == OBJECT_SCHEMA && is_reserved(name))
        return REFUSE(draft, SQLSTATE_RESERVED_NAME, "unacceptable schema name \"%s\"", name);
    if (kind == OBJECT_ROLE && is_reserved(name))
        return REFUSE(draft, SQLSTATE_RESERVED_NAME, "role name \"%s\" is reserved", name);
    const Object *holder = NULL;
    TRY(lookup_name(draft->lookup, parent, name, &holder));
    if (!holder)
        return NULL;
    return REFUSE(draft, name_errors[kind].duplicate, "%s \"%s\" already exists",
                  name_errors[kind].noun, name);
}

Error *find_named(const Draft *draft, ObjectKind kind, const char *name, bool may_be_missing,
                  const Object **object)
{
    if (kind == OBJECT_ROLE && is_reserved(name))
        return error_unsupported(draft->arena, "a predefined role such as \"%s\"", name);
    if (kind == OBJECT_SCHEMA)
        TRY(find_schema(draft->lookup, name, object));
    else
        TRY(lookup_name(draft->lookup, kind == OBJECT_ROLE ? ALL_ROLES : ALL_DATABASES, name,
                        object));
    if (*object)
        return NULL;
    return draft_excuse(draft, may_be_missing,
                        REFUSE(draft, name_errors[kind].missing, "%s \"%s\" does not exist",
                               name_errors[kind].noun, name));
}

Error *find_role(const Draft *draft, RoleName name, const Object **role)
{
    if (name.kind == ROLE_NAME_WRITTEN || name.kind == ROLE_NAME_PUBLIC)
        return find_named(draft, OBJECT_ROLE, name.text ? name.text : "public", false, role);
    bool is_session_user = name.kind == ROLE_NAME_SESSION_USER;
    return lookup_role(draft->lookup,
                       is_session_user ? draft->lookup->identity->session_user : draft->role, role);
}

Error *check_relation_ownership(const Draft *draft, const FoundRelation *found)
{
    Object subject = *found->object;
    subject.kind = found->kind;
    subject.name = found->index ? found->index->name : subject.name;
    return check_ownership(draft->lookup, &subject);
}

Error *find_altered_relation(const Draft *draft, const Ddl *ddl, FoundRelation *found)
{
    TableName name = ddl->names.items[0];
    TRY(ddl->is_conditional ? find_relation(draft->lookup, name, found)
                            : require_relation(draft->lookup, name, found));
    if (!found->object)
        return draft_excuse(
            draft, true,
            REFUSE(draft, SQLSTATE_UNDEFINED_TABLE, "relation \"%s\" does not exist", name.name));
    TRY(check_relation_ownership(draft, found));

    /* As in PostgreSQL, ALTER TABLE serves for any relation, and so do the others to rename. */
    bool takes_any = ddl->object == OBJECT_TABLE || ddl->kind == DDL_RENAME_COLUMN ||
                     (ddl->object == OBJECT_INDEX && ddl->kind == DDL_RENAME);
    return takes_any || found->kind == ddl->object
               ? NULL
               : report_other_kind(draft->arena, name.name, ddl->object);
}

Error *check_current_database(const Draft *draft, Privileges needed)
{
    const Object *database = NULL;
    TRY(lookup_database(draft->lookup, &database));
    return check_privileges(draft->lookup, draft->role, database, needed);
}

/* DDL-18 */
static Error *bind_reindex(Draft *draft, const Ddl *ddl)
{
    TableName name = ddl->names.items[0];
    FoundRelation found = {0};
    TRY(require_relation(draft->lookup, name, &found));
    if (found.kind == ddl->object)
        return check_relation_ownership(draft, &found);
    if (ddl->object == OBJECT_INDEX)
        return report_other_kind(draft->arena, name.name, OBJECT_INDEX);
    return REFUSE(draft, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a table or materialized view",
                  name.name);
}

static DdlBinder *const ddl_binders[] = {
    [DDL_CREATE_DATABASE] = bind_create_database,
    [DDL_CREATE_SCHEMA] = bind_create_schema,
    [DDL_CREATE_TABLE] = bind_create_table,
    [DDL_CREATE_TABLE_AS] = bind_create_table_as,
    [DDL_CREATE_SEQUENCE] = bind_create_sequence,
    [DDL_ALTER_SEQUENCE] = bind_alter_sequence,
    [DDL_CREATE_INDEX] = bind_create_index,
    [DDL_CREATE_VIEW] = bind_create_view,
    [DDL_CREATE_ROLE] = bind_create_role,
    [DDL_ALTER_ROLE] = bind_alter_role,
    [DDL_ALTER_RELATION] = bind_alter_relation,
    [DDL_RENAME] = bind_rename,
    [DDL_RENAME_COLUMN] = bind_rename_part,
    [DDL_RENAME_CONSTRAINT] = bind_rename_part,
    [DDL_SET_SCHEMA] = bind_set_schema,
    [DDL_SET_OWNER] = bind_set_owner,
    [DDL_DROP] = bind_drop,
    [DDL_DROP_ROLE] = bind_drop_role,
    [DDL_TRUNCATE] = bind_truncate,
    [DDL_REINDEX] = bind_reindex,
    [DDL_GRANT] = bind_grant,
    [DDL_GRANT_ROLE] = bind_grant_role,
    [DDL_COMMENT] = bind_comment,
    [DDL_COMMENT_COLUMN] = bind_column_comment,
    [DDL_COMMENT_CONSTRAINT] = bind_constraint_comment,
};

static Error *draft_finish(Draft *draft, CatalogChangeList *changes)
{
    TRY(draft_update_referrers(draft));
    EACH(entry, draft->changes.entries) {
        const CatalogChange *change = entry->value;
        if (change->before)
            TRY(check_is_not_system(draft->arena, change->before));
        if (change->after != change->before || change->truncates || change->is_consulted ||
            change->unproven.count > 0)
            APPEND(draft->arena, changes, *change);
    }
    return NULL;
}

Error *bind_ddl(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    Draft draft = {binder->arena,
                   binder,
                   binder->lookup,
                   binder->lookup->identity->role,
                   .changes = {.arena = binder->arena},
                   .bound = bound};
    TRY(ddl_binders[statement->ddl->kind](&draft, statement->ddl));
    bound->kind = BOUND_DDL;
    bound->warning = draft.warning;
    if (draft.cascaded.count == 1)
        draft_notify(&draft,
                     arena_format(draft.arena, "drop cascades to %s", draft.cascaded.items[0]));
    else if (draft.cascaded.count > 1)
        draft_notify(&draft, arena_format(draft.arena, "drop cascades to %zu other objects",
                                          draft.cascaded.count));
    return draft_finish(&draft, &bound->changes);
}

Error *bind_forced_drop(Lookup *lookup, ObjectList objects, CatalogChangeList *changes)
{
    Draft draft = {.arena = lookup->arena, .lookup = lookup, .changes.arena = lookup->arena};
    TRY(drop_with_dependents(&draft, objects));
    return draft_finish(&draft, changes);
}
