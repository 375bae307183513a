#include "server/system/relation.h"

#include <string.h>

typedef struct Overlay {
    SystemFamilies families;
    ObjectId database;
    Resolver stored;
} Overlay;

static const struct {
    const char *name;
    Oid oid;
} schemas[] = {
    {"pg_catalog", OID_OF_PG_CATALOG},
    {"information_schema", OID_OF_INFORMATION_SCHEMA},
};

/* Takes the text before the first of the `stops` from the front of `*rest`, which skips `after`. */
static const char *take_until(Arena *arena, const char **rest, const char *stops, const char *after)
{
    Bytes taken = {(const uint8_t *)*rest, strcspn(*rest, stops)};
    *rest += taken.size;
    *rest += strspn(*rest, after);
    return bytes_to_text(arena, taken);
}

/* Gives the text of each default too, or NULL. */
static ColumnDescriptorList parse_columns(Arena *arena, const char *rest, TextList *defaults)
{
    ColumnDescriptorList columns = {0};
    while (*rest) {
        const char *name = take_until(arena, &rest, " ", " ");
        TypeId type = type_named(take_until(arena, &rest, "[ ,", ""));
        type = *rest == '[' ? type_array(type) : type;
        ASSERT(type != TYPE_UNKNOWN);
        rest += strspn(rest, "[] ");
        bool has_default = *rest == '=';
        rest += strspn(rest, "= ");
        const char *text = take_until(arena, &rest, ",", ", ");
        APPEND(arena, defaults, has_default ? text : NULL);
        APPEND(arena, &columns, {(uint32_t)columns.count, name, .type = type_of(type)});
    }
    return columns;
}

static Object *new_object(Arena *arena, ObjectKind kind, Oid oid, ObjectId parent, const char *name)
{
    Object *object = object_new(arena, kind, FIRST_SYSTEM_ID + oid, parent, name, FIRST_SUPERUSER);
    APPEND(arena, &object->grants,
           {PUBLIC_ROLE, FIRST_SUPERUSER,
            kind == OBJECT_SCHEMA ? PRIVILEGE_USAGE : PRIVILEGE_SELECT, 0});
    return object;
}

static const Object *schema_object(Arena *arena, size_t position, ObjectId database)
{
    return new_object(arena, OBJECT_SCHEMA, schemas[position].oid, database,
                      schemas[position].name);
}

static const Object *relation_object(Arena *arena, const SystemFamily *family, size_t position)
{
    const SystemRelation *relation = &family->relations[position];
    Object *object = new_object(arena, OBJECT_VIEW, relation->oid, FIRST_SYSTEM_ID + family->schema,
                                relation->name);
    object->view.columns = parse_columns(arena, relation->columns, &(TextList){0});
    return object;
}

ObjectList system_objects(Arena *arena, SystemFamilies families, ObjectId database)
{
    ObjectList objects = {0};
    for (size_t i = 0; i < COUNT_OF(schemas); i++)
        APPEND(arena, &objects, schema_object(arena, i, database));
    for (; *families; families++) {
        for (size_t i = 0; i < (*families)->count; i++)
            APPEND(arena, &objects, relation_object(arena, *families, i));
    }
    return objects;
}

static const SystemRelation *find_in_family(const SystemFamily *family, const char *name)
{
    for (size_t i = 0; i < family->count; i++) {
        if (names_equal(family->relations[i].name, name))
            return &family->relations[i];
    }
    return NULL;
}

const SystemRelation *system_relation_find(SystemFamilies families, const char *name)
{
    const SystemRelation *found = NULL;
    for (; *families && !found; families++)
        found = find_in_family(*families, name);
    return found;
}

static Error *find(void *context, Arena *arena, ObjectId parent, const char *name, ObjectId *id)
{
    const Overlay *overlay = context;
    for (size_t i = 0; i < COUNT_OF(schemas); i++) {
        *id = FIRST_SYSTEM_ID + schemas[i].oid;
        if (parent == overlay->database && names_equal(schemas[i].name, name))
            return NULL;
    }
    *id = NO_OBJECT;
    if (!is_system_id(parent))
        return overlay->stored.find(overlay->stored.context, arena, parent, name, id);
    for (SystemFamilies family = overlay->families; *family; family++) {
        const SystemRelation *relation =
            FIRST_SYSTEM_ID + (*family)->schema == parent ? find_in_family(*family, name) : NULL;
        *id = relation ? FIRST_SYSTEM_ID + relation->oid : *id;
    }
    return NULL;
}

static const Object *object_with_oid(Arena *arena, const Overlay *overlay, Oid oid)
{
    for (size_t i = 0; i < COUNT_OF(schemas); i++) {
        if (schemas[i].oid == oid)
            return schema_object(arena, i, overlay->database);
    }
    for (SystemFamilies family = overlay->families; *family; family++) {
        for (size_t i = 0; i < (*family)->count; i++) {
            if ((*family)->relations[i].oid == oid)
                return relation_object(arena, *family, i);
        }
    }
    return NULL;
}

static Error *get(void *context, Arena *arena, ObjectId id, const Object **object)
{
    const Overlay *overlay = context;
    if (!is_system_id(id))
        return overlay->stored.get(overlay->stored.context, arena, id, object);
    *object = object_with_oid(arena, overlay, id - FIRST_SYSTEM_ID);
    return NULL;
}

static Error *list_dependents(void *context, Arena *arena, ObjectId id, ObjectIdList *ids)
{
    const Overlay *overlay = context;
    return overlay->stored.list_dependents(overlay->stored.context, arena, id, ids);
}

static Error *take_id(void *context, Arena *arena, ObjectId *id)
{
    const Overlay *overlay = context;
    return overlay->stored.take_id(overlay->stored.context, arena, id);
}

Resolver system_resolver(Arena *arena, SystemFamilies families, ObjectId database, Resolver stored)
{
    Overlay *overlay = arena_copy(arena, &(Overlay){families, database, stored}, sizeof *overlay);
    return (Resolver){find, get, list_dependents, take_id, overlay};
}

void system_scan_add(SystemScan *scan, const NamedCell *cells, size_t count)
{
    Value *row = arena_copy(scan->arena, scan->defaults, scan->columns.count * sizeof(Value));
    size_t placed = 0;
    for (size_t i = 0; i < scan->columns.count && placed < count; i++) {
        if (names_equal(scan->columns.items[i].name, cells[placed].column))
            row[i] = cells[placed++].value;
    }
    ASSERT(placed == count);
    APPEND(scan->arena, &scan->rows, row);
}

Error *system_relation_read(const SystemRelation *relation, Arena *arena, void *session,
                            const Inventory *inventory, SystemRows *rows)
{
    TextList texts = {0};
    ColumnDescriptorList columns = parse_columns(arena, relation->columns, &texts);
    Value *defaults = NEW_ARRAY(arena, Value, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        defaults[i] = NULL_VALUE;
        if (texts.items[i])
            TRY(value_parse(arena, columns.items[i].type, bytes_of_text(texts.items[i]),
                            &defaults[i]));
    }
    SystemScan scan = {arena, session, inventory, columns, .defaults = defaults};
    if (relation->make_rows)
        TRY(relation->make_rows(&scan));
    *rows = scan.rows;
    return NULL;
}
