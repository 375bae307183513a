/* DROP of everything but a role, and TRUNCATE. */
#include "sql/bind/ddl.h"

Error *report_dependents(const Draft *draft, const char *description)
{
    return REFUSE(draft, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                  "cannot drop %s because other objects depend on it", description);
}

static void mark_dropped(Draft *draft, ObjectList objects, ObjectList *newly_dropped)
{
    EACH(object, objects) {
        if (!draft_has_dropped(draft, *object))
            APPEND(draft->arena, newly_dropped, *object);
        draft_change(draft, *object)->after = NULL;
    }
}

/* `*spread` tells whether it went beyond the objects; without `cascades` it then stops. */
static Error *drop_closure(Draft *draft, ObjectList objects, bool cascades, bool *spread)
{
    ObjectList dropped = {0};
    mark_dropped(draft, objects, &dropped);
    size_t named_count = dropped.count;
    for (size_t i = 0; i < (cascades ? dropped.count : named_count); i++) {
        ObjectList dependents = {0};
        TRY(lookup_dependents(draft->lookup, dropped.items[i]->id, &dependents));
        mark_dropped(draft, dependents, &dropped);
    }
    *spread = dropped.count > named_count;
    return NULL;
}

Error *drop_with_dependents(Draft *draft, ObjectList objects)
{
    bool spread = false;
    return drop_closure(draft, objects, true, &spread);
}

/* DDL-4 */
static Error *drop_objects(Draft *draft, ObjectList objects, bool cascades)
{
    bool spread = false;
    TRY(drop_closure(draft, objects, cascades, &spread));
    if (cascades || !spread)
        return NULL;
    if (objects.count != 1)
        return REFUSE(draft, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                      "cannot drop desired object(s) because other objects depend on them");
    const Object *object = objects.items[0];
    const char *name = object->name;
    if (object_kind_is_relation(object->kind))
        TRY(describe_relation(draft->lookup, object, object->name, &name));
    return report_dependents(
        draft, arena_format(draft->arena, "%s %s", object_kind_name(object->kind), name));
}

/* The owner of a schema may drop what is in it. */
static Error *find_dropped_relation(const Draft *draft, const Ddl *ddl, TableName name,
                                    FoundRelation *found)
{
    TRY(find_relation(draft->lookup, name, found));
    if (!found->object && ddl->is_conditional)
        return NULL;
    if (found->lacks_schema)
        return require_relation(draft->lookup, name, found);
    if (!found->object)
        return REFUSE(draft,
                      ddl->object == OBJECT_INDEX ? SQLSTATE_UNDEFINED_OBJECT
                                                  : SQLSTATE_UNDEFINED_TABLE,
                      "%s \"%s\" does not exist", object_kind_name(ddl->object), name.name);
    if (found->kind != ddl->object)
        return report_other_kind(draft->arena, name.name, ddl->object);

    const Object *schema = NULL;
    bool owns_schema = false;
    TRY(lookup_reference(draft->lookup, found->object->parent, &schema));
    TRY(current_role_owns(draft->lookup, schema, &owns_schema));
    return owns_schema ? NULL : check_relation_ownership(draft, found);
}

static Error *drop_index(Draft *draft, const FoundRelation *found)
{
    const Object *object = found->object;
    if (found->index->is_constraint) {
        const char *index = NULL;
        const char *table = NULL;
        TRY(describe_relation(draft->lookup, object, found->index->name, &index));
        TRY(describe_relation(draft->lookup, object, object->name, &table));
        return REFUSE(draft, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                      "cannot drop index %s because constraint %s on table %s requires it", index,
                      found->index->name, table);
    }
    IndexDescriptorList *indexes = &draft_edit(draft, object)->table->indexes;
    const IndexDescriptor *index = index_with_id(*indexes, found->index->id);
    if (index) /* unless it was named twice */
        REMOVE_AT(*indexes, (size_t)(index - indexes->items));
    return NULL;
}

/* BIND-27 */
static Error *drop_relations(Draft *draft, const Ddl *ddl)
{
    LIST(FoundRelation) indexes = {0};
    ObjectList objects = {0};
    EACH(name, ddl->names) {
        FoundRelation found = {0};
        TRY(find_dropped_relation(draft, ddl, *name, &found));
        if (found.index)
            APPEND(draft->arena, &indexes, found);
        else if (found.object)
            APPEND(draft->arena, &objects, found.object);
    }
    EACH(found, indexes)
        TRY(drop_index(draft, found));
    return drop_objects(draft, objects, ddl->cascades);
}

Error *bind_drop(Draft *draft, const Ddl *ddl)
{
    if (object_kind_is_relation(ddl->object))
        return drop_relations(draft, ddl);
    ObjectList objects = {0};
    EACH(name, ddl->names) {
        const Object *object = NULL;
        TRY(find_named(draft, ddl->object, name->name, ddl->is_conditional, &object));
        if (!object)
            continue;
        TRY(check_ownership(draft->lookup, object));
        if (object->id == draft->lookup->identity->database)
            return REFUSE(draft, SQLSTATE_OBJECT_IN_USE, "cannot drop the currently open database");
        APPEND(draft->arena, &objects, object);
    }
    return drop_objects(draft, objects, ddl->cascades || ddl->object == OBJECT_DATABASE);
}

/* DDL-13. No table refers to another or owns a sequence, so its options add nothing. */
Error *bind_truncate(Draft *draft, const Ddl *ddl)
{
    EACH(name, ddl->names) {
        FoundRelation found = {0};
        TRY(require_relation(draft->lookup, *name, &found));
        if (found.kind != OBJECT_TABLE)
            return report_other_kind(draft->arena, name->name, OBJECT_TABLE);
        TRY(check_privileges(draft->lookup, draft->role, found.object, PRIVILEGE_TRUNCATE));
        draft_change(draft, found.object)->truncates = true;
    }
    return NULL;
}
