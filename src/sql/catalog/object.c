#include "sql/catalog/object.h"

#include "sql/catalog/system.h"
#include "sql/expr/function_session.h"

Privileges privileges_of_kind(ObjectKind kind)
{
    switch (kind) {
    case OBJECT_DATABASE:
        return PRIVILEGE_CREATE | PRIVILEGE_TEMPORARY | PRIVILEGE_CONNECT;
    case OBJECT_SCHEMA:
        return PRIVILEGE_USAGE | PRIVILEGE_CREATE;
    case OBJECT_TABLE:
    case OBJECT_VIEW:
        return PRIVILEGE_SELECT | PRIVILEGE_INSERT | PRIVILEGE_UPDATE | PRIVILEGE_DELETE |
               PRIVILEGE_TRUNCATE | PRIVILEGE_REFERENCES | PRIVILEGE_TRIGGER;
    case OBJECT_SEQUENCE:
        return PRIVILEGE_SELECT | PRIVILEGE_UPDATE | PRIVILEGE_USAGE;
    default:
        return 0;
    }
}

/* GRANT-1 */
Object *object_new(Arena *arena, ObjectKind kind, ObjectId id, ObjectId parent, const char *name,
                   ObjectId owner)
{
    Object *object = NEW(arena, Object);
    *object = (Object){kind, id, .version = 1, .parent = parent, .name = name, .owner = owner};
    if (kind != OBJECT_ROLE)
        APPEND(arena, &object->grants, {owner, owner, privileges_of_kind(kind), 0});
    if (kind == OBJECT_DATABASE)
        APPEND(arena, &object->grants,
               {PUBLIC_ROLE, owner, PRIVILEGE_CONNECT | PRIVILEGE_TEMPORARY, 0});
    return object;
}

Object *object_new_public_schema(Arena *arena, ObjectId id, ObjectId database)
{
    Object *schema = object_new(arena, OBJECT_SCHEMA, id, database, "public", DATABASE_OWNER_ROLE);
    APPEND(arena, &schema->grants, {PUBLIC_ROLE, schema->owner, PRIVILEGE_USAGE, 0});
    return schema;
}

ObjectList initial_objects(Arena *arena)
{
    Object *superuser =
        object_new(arena, OBJECT_ROLE, FIRST_SUPERUSER, ALL_ROLES, FIRST_NAME, NO_OBJECT);
    superuser->attributes = ROLE_EVERY_ATTRIBUTE;
    ObjectList objects = {0};
    APPEND(arena, &objects, superuser);
    APPEND(arena, &objects,
           object_new(arena, OBJECT_DATABASE, FIRST_DATABASE, ALL_DATABASES, FIRST_NAME,
                      FIRST_SUPERUSER));
    APPEND(arena, &objects, object_new_public_schema(arena, FIRST_SCHEMA, FIRST_DATABASE));
    return objects;
}

Object *object_copy(Arena *arena, const Object *object)
{
    Object *copy = arena_copy(arena, object, sizeof *object);
    copy->grants = LIST_COPY(arena, object->grants);
    copy->table = object->table ? table_copy(arena, object->table) : NULL;
    copy->view.columns = LIST_COPY(arena, object->view.columns);
    copy->memberships = LIST_COPY(arena, object->memberships);
    return copy;
}

Object *object_next_version(Arena *arena, const Object *object)
{
    Object *next = object_copy(arena, object);
    next->version++;
    return next;
}

ColumnDescriptorList object_columns(const Object *object)
{
    static const ColumnDescriptor of_sequence[] = {
        {.id = 0, .name = "last_value", .type.id = TYPE_BIGINT, .not_null = true},
        {.id = 1, .name = "log_cnt", .type.id = TYPE_BIGINT, .not_null = true},
        {.id = 2, .name = "is_called", .type.id = TYPE_BOOLEAN, .not_null = true},
    };
    if (object->kind == OBJECT_SEQUENCE)
        return (ColumnDescriptorList){.items = (ColumnDescriptor *)of_sequence,
                                      .count = COUNT_OF(of_sequence)};
    return object->table ? object->table->columns : object->view.columns;
}

const ColumnDescriptor *object_find_column(const Object *object, const char *name)
{
    return table_find_column(&(TableDescriptor){.columns = object_columns(object)},
                             bytes_of_text(name));
}

TextList object_names(Arena *arena, const Object *object)
{
    TextList names = {0};
    APPEND(arena, &names, object->name);
    const TableDescriptor *table = object->table;
    if (table)
        for (size_t i = table_has_hidden_key(table) ? 1 : 0; i < table->indexes.count; i++)
            APPEND(arena, &names, table->indexes.items[i].name);
    return names;
}

static void add_reference(Arena *arena, ObjectIdList *ids, ObjectId id)
{
    if (id >= FIRST_DATABASE && !is_system_id(id))
        APPEND(arena, ids, id);
}

static void add_table_references(Arena *arena, ObjectIdList *ids, const TableDescriptor *table)
{
    EACH(column, table->columns)
        expr_add_sequences(arena, column->default_value, ids);
    EACH(constraint, table->constraints) {
        expr_add_sequences(arena, constraint->condition, ids);
        if (constraint->referenced_table != table->id)
            add_reference(arena, ids, constraint->referenced_table);
    }
}

ObjectIdList object_references(Arena *arena, const Object *object)
{
    ObjectIdList ids = {0};
    add_reference(arena, &ids, object->parent);
    add_reference(arena, &ids, object->owner);
    EACH(grant, object->grants) {
        add_reference(arena, &ids, grant->grantee);
        add_reference(arena, &ids, grant->grantor);
    }
    add_reference(arena, &ids, object->sequence.table);
    if (object->table)
        add_table_references(arena, &ids, object->table);
    EACH(source, object->view.sources)
        add_reference(arena, &ids, source->id);
    EACH(membership, object->memberships)
        add_reference(arena, &ids, membership->group);
    return ids;
}
