#include "sql/bind/bind_fixture.h"

#include "sql/bind/relation_name.h"

struct TestCatalog {
    Arena *arena;
    Runtime *runtime;
    Identity identity;
    Map objects; /* by id; NULL once dropped */
    Map names;   /* to the object, by name_key */
    ObjectId last_id;
};

static Bytes name_key(Arena *arena, ObjectId parent, const char *name)
{
    return bytes_of_text(arena_format(arena, "%u %s", parent, name));
}

static Error *find(void *context, Arena *arena, ObjectId parent, const char *name, ObjectId *id)
{
    const TestCatalog *catalog = context;
    const Object *object = map_get(&catalog->names, name_key(arena, parent, name));
    *id = object ? object->id : NO_OBJECT;
    return NULL;
}

static Error *get(void *context, Arena *arena, ObjectId id, const Object **object)
{
    const TestCatalog *catalog = context;
    (void)arena;
    *object = map_get(&catalog->objects, object_id_bytes(&id));
    return NULL;
}

static bool refers_to(Arena *arena, const Object *object, ObjectId id)
{
    ObjectIdList references = object_references(arena, object);
    EACH(reference, references)
        if (*reference == id)
            return true;
    return false;
}

static Error *list_dependents(void *context, Arena *arena, ObjectId id, ObjectIdList *ids)
{
    const TestCatalog *catalog = context;
    EACH(entry, catalog->objects.entries) {
        const Object *object = entry->value;
        if (object && refers_to(arena, object, id))
            APPEND(arena, ids, object->id);
    }
    return NULL;
}

static Error *take_id(void *context, Arena *arena, ObjectId *id)
{
    TestCatalog *catalog = context;
    (void)arena;
    *id = ++catalog->last_id;
    return NULL;
}

static void point_at(TestCatalog *catalog, const Object *named, const Object *object)
{
    TextList names = object_names(catalog->arena, named);
    EACH(name, names)
        map_put(&catalog->names, name_key(catalog->arena, named->parent, *name), (void *)object);
    map_put(&catalog->objects, object_id_bytes(&named->id), (void *)object);
}

static Lookup *new_lookup(TestCatalog *catalog)
{
    Resolver resolver = {find, get, list_dependents, take_id, catalog};
    return lookup_create(catalog->arena, resolver, &catalog->identity);
}

Error *test_catalog_bind(TestCatalog *catalog, const char *sql, BoundStatement *bound)
{
    StatementList statements = {0};
    TRY(parse_sql(catalog->runtime, catalog->arena, sql, &statements));
    EACH(statement, statements) {
        TRY(bind_statement(&(EvaluationContext){.runtime = catalog->runtime}, new_lookup(catalog),
                           (BindInputs){0}, *statement, bound));
        EACH(change, bound->changes) {
            if (change->before)
                point_at(catalog, change->before, NULL);
            if (change->after)
                point_at(catalog, change->after, change->after);
        }
    }
    return NULL;
}

TestCatalog *test_catalog_create(Arena *arena, const char *schema)
{
    TestCatalog *catalog = NEW(arena, TestCatalog);
    *catalog = (TestCatalog){.arena = arena,
                             .identity = identity_of(FIRST_SUPERUSER, FIRST_DATABASE),
                             .objects = {.arena = arena},
                             .names = {.arena = arena},
                             .last_id = LAST_RESERVED_ID};
    ObjectList initial = initial_objects(arena);
    EACH(object, initial)
        point_at(catalog, *object, *object);
    BoundStatement bound = {0};
    assert_ok(test_catalog_bind(catalog, schema, &bound));
    return catalog;
}

void test_catalog_use_runtime(TestCatalog *catalog, Runtime *runtime)
{
    catalog->runtime = runtime;
}

TableDescriptor *test_catalog_table(TestCatalog *catalog, const char *name)
{
    FoundRelation found = {0};
    assert_ok(require_relation(new_lookup(catalog), (TableName){.name = name}, &found));
    return found.object->table;
}

const char *describe_binding(Arena *arena, const char *schema, const char *sql)
{
    BoundStatement bound = {0};
    const Error *error = test_catalog_bind(test_catalog_create(arena, schema), sql, &bound);
    if (error)
        return arena_format(arena, "%s at %u: %s", error->sqlstate, error->position,
                            error->message);
    const BoundQuery *query = &bound.query;
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < query->output.count; i++)
        buffer_format(&out, "%s%s %s", i > 0 ? ", " : "", query->output_names.items[i],
                      type_name(query->columns.items[query->output.items[i]].type.id));
    return buffer_text(&out);
}
