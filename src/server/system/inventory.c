#include "server/system/inventory.h"

#include "sql/bind/relation_name.h"

#define DATABASE_OWNER_NAME "pg_database_owner"

/* SYSTEM-5: each table has a block of oids, in which each kind of part has a quarter. */
typedef enum PartKind {
    PART_INDEX,
    PART_KEY,
    PART_EXPRESSION,
    PART_CONSTRAINT,
    PART_KIND_COUNT,
} PartKind;

enum {
    PARTS_OF_A_KIND = 256
};

Oid oid_of(ObjectId id)
{
    if (id == PUBLIC_ROLE)
        return 0;
    return is_system_id(id) ? id - FIRST_SYSTEM_ID : id + FIRST_OBJECT_OID;
}

ObjectId id_of(Oid oid)
{
    if (oid == 0 || oid >= FIRST_PART_OID)
        return NO_OBJECT;
    return oid < FIRST_OBJECT_OID ? FIRST_SYSTEM_ID + oid : oid - FIRST_OBJECT_OID;
}

/* Where two parts want one oid, the later takes a free one, by steps that grow. */
static Oid take_part_oid(Inventory *inventory, ObjectId table, PartKind kind, uint64_t number)
{
    uint32_t place = (table * PART_KIND_COUNT + kind) * PARTS_OF_A_KIND + number % PARTS_OF_A_KIND;
    for (uint32_t step = 1;; place += step++) {
        Oid oid = FIRST_PART_OID + place % FIRST_PART_OID;
        MapEntry *entry = map_entry(&inventory->part_oids, object_id_bytes(&oid));
        if (!entry->value) {
            entry->value = inventory;
            return oid;
        }
    }
}

static Bytes name_key(Arena *arena, ObjectId parent, const char *name)
{
    return bytes_join(arena, object_id_bytes(&parent), bytes_of_text(name));
}

static const Object *object_with_id(const Inventory *inventory, ObjectId id)
{
    return map_get(&inventory->by_id, object_id_bytes(&id));
}

static Error *find(void *context, Arena *arena, ObjectId parent, const char *name, ObjectId *id)
{
    const Inventory *inventory = context;
    const Object *object = map_get(&inventory->by_name, name_key(arena, parent, name));
    *id = object ? object->id : NO_OBJECT;
    return NULL;
}

static Error *get(void *context, Arena *arena, ObjectId id, const Object **object)
{
    (void)arena;
    *object = object_with_id(context, id);
    return NULL;
}

static void file_objects(Inventory *inventory, ObjectList objects)
{
    EACH(object, objects) {
        map_put(&inventory->by_id, object_id_bytes(&(*object)->id), (void *)*object);
        TextList names = object_names(inventory->arena, *object);
        EACH(name, names)
            map_put(&inventory->by_name, name_key(inventory->arena, (*object)->parent, *name),
                    (void *)*object);
    }
}

static const Class *add_class(Inventory *inventory, Class shape)
{
    Class *class = arena_copy(inventory->arena, &shape, sizeof shape);
    APPEND(inventory->arena, &inventory->classes, class);
    map_put(&inventory->classes_by_oid, object_id_bytes(&class->oid), class);
    map_put(&inventory->classes_by_name, name_key(inventory->arena, class->schema->id, class->name),
            class);
    return class;
}

static void add_constraint(Inventory *inventory, TableConstraint shape)
{
    TableConstraint *constraint = arena_copy(inventory->arena, &shape, sizeof shape);
    APPEND(inventory->arena, &inventory->constraints, constraint);
    map_put(&inventory->constraints_by_oid, object_id_bytes(&constraint->oid), constraint);
}

static void add_index(Inventory *inventory, const Class *table, const IndexDescriptor *index)
{
    ObjectId id = table->object->id;
    const Class *class = add_class(
        inventory, (Class){take_part_oid(inventory, id, PART_INDEX, index->id), OBJECT_INDEX,
                           index->name, table->object, table->schema, index});
    if (!index->is_constraint)
        return;
    TableConstraint key = {take_part_oid(inventory, id, PART_KEY, index->id), index->name, table,
                           .index = class};
    EACH(part, index->keys)
        APPEND(inventory->arena, &key.columns, part->column);
    add_constraint(inventory, key);
}

const Expr *column_expression(const ColumnDescriptor *column)
{
    if (generation_is_identity(column->generation))
        return NULL;
    return column->generator ? column->generator : column->default_value;
}

static void add_table_parts(Inventory *inventory, const Class *class)
{
    const TableDescriptor *table = class->object->table;
    for (size_t i = table_has_hidden_key(table) ? 1 : 0; i < table->indexes.count; i++)
        add_index(inventory, class, &table->indexes.items[i]);
    for (uint32_t i = 0; i < table_visible_column_count(table); i++) {
        const ColumnDescriptor *column = &table->columns.items[i];
        if (!column_expression(column))
            continue;
        ColumnExpression *expression = NEW(inventory->arena, ColumnExpression);
        *expression = (ColumnExpression){
            take_part_oid(inventory, table->id, PART_EXPRESSION, column->id), class, i};
        APPEND(inventory->arena, &inventory->expressions, expression);
        map_put(&inventory->expressions_by_oid, object_id_bytes(&expression->oid), expression);
    }
}

static void add_objects(Inventory *inventory, ObjectList objects)
{
    ObjectId database = inventory->database->id;
    EACH(each, objects) {
        const Object *object = *each;
        if (object->kind == OBJECT_SCHEMA && object->parent == database)
            APPEND(inventory->arena, &inventory->schemas, object);
        const Object *schema = object_with_id(inventory, object->parent);
        if (!schema || schema->parent != database)
            continue;
        const Class *class = add_class(inventory, (Class){oid_of(object->id), object->kind,
                                                          object->name, object, .schema = schema});
        if (object->table)
            add_table_parts(inventory, class);
    }
}

static void add_defined_constraint(Inventory *inventory, const Class *class,
                                   const Constraint *definition)
{
    Arena *arena = inventory->arena;
    const TableDescriptor *table = class->object->table;
    uint64_t number = bytes_hash(bytes_of_text(definition->name), 0);
    TableConstraint constraint = {take_part_oid(inventory, table->id, PART_CONSTRAINT, number),
                                  definition->name, class, definition,
                                  .columns = table_positions(arena, table, definition->columns)};
    if (definition->kind == CONSTRAINT_FOREIGN_KEY) {
        constraint.referenced = inventory_class(inventory, oid_of(definition->referenced_table));
        const TableDescriptor *target = constraint.referenced->object->table;
        constraint.referenced_columns =
            table_positions(arena, target, definition->referenced_columns);
        constraint.index =
            inventory_class_named(inventory, constraint.referenced->schema->id,
                                  table_index_on(target, constraint.referenced_columns)->name);
    }
    add_constraint(inventory, constraint);
}

Error *inventory_create(Arena *arena, ObjectList stored, ObjectList system,
                        const Identity *identity, const Inventory **created)
{
    Map empty = {.arena = arena};
    Inventory *inventory = NEW(arena, Inventory);
    *inventory = (Inventory){
        .arena = arena,
        .lookup = lookup_create(arena, (Resolver){find, get, .context = inventory}, identity),
        .objects = stored,
        .by_id = empty,
        .by_name = empty,
        .classes_by_oid = empty,
        .classes_by_name = empty,
        .constraints_by_oid = empty,
        .expressions_by_oid = empty,
        .part_oids = empty,
    };
    file_objects(inventory, system);
    file_objects(inventory, stored);
    TRY(lookup_database(inventory->lookup, &inventory->database));
    TRY(lookup_authority(inventory->lookup, identity->role, &inventory->authority));
    TRY(find_schemas_to_search(inventory->lookup, (TableName){0}, &inventory->path));
    add_objects(inventory, system);
    add_objects(inventory, stored);
    EACH(class, inventory->classes) {
        if ((*class)->kind != OBJECT_TABLE)
            continue;
        EACH(definition, (*class)->object->table->constraints)
            add_defined_constraint(inventory, *class, definition);
    }
    *created = inventory;
    return NULL;
}

Inventory inventory_borrow(const Inventory *inventory, Arena *arena)
{
    Inventory copy = *inventory;
    copy.arena = arena;
    copy.lookup = lookup_create(arena, inventory->lookup->resolver, inventory->lookup->identity);
    return copy;
}

const Object *inventory_object(const Inventory *inventory, ObjectKind kind, Oid oid)
{
    const Object *object = object_with_id(inventory, id_of(oid));
    if (!object || object->kind != kind)
        return NULL;
    return kind != OBJECT_SCHEMA || object->parent == inventory->database->id ? object : NULL;
}

const Class *inventory_class(const Inventory *inventory, Oid oid)
{
    return map_get(&inventory->classes_by_oid, object_id_bytes(&oid));
}

const Class *inventory_class_named(const Inventory *inventory, ObjectId schema, const char *name)
{
    return map_get(&inventory->classes_by_name, name_key(inventory->arena, schema, name));
}

const TableConstraint *inventory_constraint(const Inventory *inventory, Oid oid)
{
    return map_get(&inventory->constraints_by_oid, object_id_bytes(&oid));
}

const ColumnExpression *inventory_expression(const Inventory *inventory, Oid oid)
{
    return map_get(&inventory->expressions_by_oid, object_id_bytes(&oid));
}

const char *inventory_role_name(const Inventory *inventory, ObjectId role)
{
    if (role == DATABASE_OWNER_ROLE)
        return DATABASE_OWNER_NAME;
    const Object *object = object_with_id(inventory, role);
    return object && object->kind == OBJECT_ROLE ? object->name : NULL;
}

Error *inventory_find_role(const Inventory *inventory, const char *name, ObjectId *role)
{
    const Object *object = NULL;
    TRY(lookup_name(inventory->lookup, ALL_ROLES, name, &object));
    *role = object ? object->id : DATABASE_OWNER_ROLE;
    if (object || names_equal(name, DATABASE_OWNER_NAME))
        return NULL;
    return error_new(inventory->arena, SQLSTATE_UNDEFINED_OBJECT, "role \"%s\" does not exist",
                     name);
}

Error *inventory_authority(const Inventory *inventory, ObjectId role, const Authority **authority)
{
    if (role != PUBLIC_ROLE && role != DATABASE_OWNER_ROLE)
        return lookup_authority(inventory->lookup, role, authority);
    Arena *arena = inventory->arena;
    Object *stand_in = object_new(arena, OBJECT_ROLE, role, ALL_ROLES,
                                  role == PUBLIC_ROLE ? "PUBLIC" : DATABASE_OWNER_NAME, NO_OBJECT);
    Authority *alone = arena_copy(arena, &(Authority){stand_in, {.arena = arena}}, sizeof *alone);
    map_put(&alone->roles, object_id_bytes(&role), stand_in);
    *authority = alone;
    return NULL;
}

bool inventory_is_others_temporary(const Inventory *inventory, const Object *schema)
{
    return schema->persistence == PERSISTENCE_TEMPORARY &&
           schema->id != inventory->lookup->identity->temporary_schema;
}

IndexList constraint_cleared_columns(Arena *arena, const TableConstraint *constraint)
{
    const Constraint *key = constraint->definition;
    if (!key || key->cleared_columns.count == key->columns.count)
        return (IndexList){0};
    return table_positions(arena, constraint->table->object->table, key->cleared_columns);
}

ColumnDescriptorList class_columns(Arena *arena, const Class *class)
{
    ColumnDescriptorList columns = object_columns(class->object);
    if (class->kind == OBJECT_TABLE)
        columns.count = table_visible_column_count(class->object->table);
    if (!class->index)
        return columns;
    ColumnDescriptorList keys = {0};
    EACH(key, class->index->keys) {
        const ColumnDescriptor *column = &columns.items[key->column];
        APPEND(arena, &keys, {column->id, column->name, .type = column->type});
    }
    return keys;
}

bool class_is_primary_index(const Class *class)
{
    return class->index && class->index == table_primary_index(class->object->table);
}
