#include "sql/bind/bind_fixture.h"

#include "base/map.h"

struct TestCatalog {
    Arena *arena;
    Runtime *runtime;
    Map tables; /* by their own names and by those of their indexes */
    uint32_t last_table_id;
};

static Error *find_table(void *context, Arena *arena, const char *name,
                         const TableDescriptor **table)
{
    (void)arena;
    const TestCatalog *catalog = context;
    *table = map_get(&catalog->tables, bytes_of_text(name));
    return NULL;
}

static void point_names_at(TestCatalog *catalog, const TableDescriptor *named,
                           TableDescriptor *table)
{
    map_put(&catalog->tables, bytes_of_text(named->name), table);
    EACH(index, named->indexes)
        map_put(&catalog->tables, bytes_of_text(index->name), table);
}

static void apply(TestCatalog *catalog, const BoundStatement *bound)
{
    if (bound->kind == BOUND_CREATE_TABLE || bound->kind == BOUND_CREATE_INDEX) {
        TableDescriptor *table = table_copy(catalog->arena, bound->tables.items[0]);
        if (bound->kind == BOUND_CREATE_TABLE)
            table->id = ++catalog->last_table_id;
        point_names_at(catalog, table, table);
    } else if (bound->kind == BOUND_DROP_TABLE) {
        EACH(table, bound->tables)
            point_names_at(catalog, *table, NULL);
    }
}

Error *test_catalog_bind(TestCatalog *catalog, const char *sql, BoundStatement *bound)
{
    Resolver resolver = {.find = find_table, .context = catalog};
    StatementList statements = {0};
    TRY(parse_sql(catalog->runtime, catalog->arena, sql, &statements));
    EACH(statement, statements) {
        TRY(bind_statement(catalog->arena, &resolver, *statement, bound));
        apply(catalog, bound);
    }
    return NULL;
}

TestCatalog *test_catalog_create(Arena *arena, const char *schema)
{
    TestCatalog *catalog = NEW(arena, TestCatalog);
    *catalog = (TestCatalog){.arena = arena, .tables = {.arena = arena}};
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
    TableDescriptor *table = map_get(&catalog->tables, bytes_of_text(name));
    assert_non_null(table);
    return table;
}
