/* The stored catalog and one node's cache, with no session. */
#include "server/catalog/catalog.h"

#include <string.h>

#include "kv/txn/kv_fixture.h"
#include "sql/bind/bind.h"

typedef struct World {
    Catalog *catalogs[KV_RIG_MOST_NODES + 1];
    Identity identity;
} World;

static World *world_of(const KvSite *site)
{
    return site->rig->context;
}

static Catalog *catalog_of(const KvSite *site)
{
    return world_of(site)->catalogs[runtime_node(site->runtime)];
}

static void start_catalog(const KvSite *site)
{
    Arena *lifetime = arena_create_lasting(runtime_heap(site->runtime));
    world_of(site)->catalogs[runtime_node(site->runtime)] =
        catalog_start(site->runtime, lifetime, site->kv);
}

static KvRig *start(Arena *arena)
{
    KvRig *rig = kv_rig_start(arena, 1, 2, FAULTS_NONE, 0);
    World *world = rig->context = NEW(arena, World);
    world->identity = identity_of(FIRST_SUPERUSER, FIRST_DATABASE);
    kv_rig_run(rig, 1, start_catalog);
    kv_rig_run(rig, 2, start_catalog);
    return rig;
}

static Lookup *lookup_in(const KvSite *site, Transaction *transaction)
{
    return lookup_create(site->arena, catalog_resolver(catalog_of(site), transaction, site->arena),
                         &world_of(site)->identity);
}

/* Gives the last object that the statements change. */
static const Object *define(const KvSite *site, const char *sql)
{
    StatementList statements = {0};
    BoundStatement bound = {0};
    assert_ok(parse_sql(site->runtime, site->arena, sql, &statements));
    EACH(statement, statements) {
        Transaction *transaction = site_begin(site);
        assert_ok(bind_statement(&(EvaluationContext){.runtime = site->runtime},
                                 lookup_in(site, transaction), (BindInputs){0}, *statement,
                                 &bound));
        assert_ok(catalog_store(catalog_of(site), transaction, site->arena, bound.changes));
        assert_ok(transaction_commit(transaction, site->arena));
        catalog_announce(catalog_of(site), transaction_catalog_version(transaction));
    }
    return bound.changes.count > 0 ? LAST(bound.changes).after : NULL;
}

static const Object *find(const KvSite *site, const char *name)
{
    Transaction *transaction = site_begin(site);
    const Object *object = NULL;
    assert_ok(lookup_name(lookup_in(site, transaction), FIRST_SCHEMA, name, &object));
    transaction_roll_back(transaction);
    return object;
}

/* CATALOG-2, CATALOG-3, CATALOG-4 */
static void store_and_read_back(const KvSite *site)
{
    const Object *table = define(site, "CREATE TABLE t (k int UNIQUE, v text DEFAULT 'a' || 1)");
    const Object *view = define(site, "CREATE ROLE r; CREATE VIEW v AS SELECT k FROM t;"
                                      "GRANT SELECT ON v TO r WITH GRANT OPTION");
    Arena *arena = site->arena;
    assert_true(
        bytes_equal(object_encode(arena, find(site, "t_k_key")), object_encode(arena, table)));
    assert_true(bytes_equal(object_encode(arena, find(site, "v")), object_encode(arena, view)));
    assert_int_equal(table->version, 1);
    assert_int_equal(find(site, "v")->version, 2);
    assert_true(define(site, "DROP TABLE t CASCADE; CREATE TABLE t ()")->id > view->id);
    assert_null(find(site, "t_k_key"));

    Bytes stored = object_encode(arena, table);
    const Object *damaged = NULL;
    assert_sqlstate(object_decode(arena, (Bytes){stored.data, stored.size - 1}, &damaged),
                    SQLSTATE_DATA_CORRUPTED);
    assert_sqlstate(object_decode(arena, (Bytes){stored.data, 0}, &damaged),
                    SQLSTATE_DATA_CORRUPTED);
}

static void descriptors_read_back_with_their_versions(void **state)
{
    KvRig *rig = start(*state);
    kv_rig_run(rig, 1, store_and_read_back);
    kv_rig_stop(rig);
}

static void create_table(const KvSite *site)
{
    define(site, "CREATE TABLE t (k int)");
}

static void alter_table(const KvSite *site)
{
    define(site, "ALTER TABLE t RENAME k TO j");
}

static void find_table_and_absent_name(const KvSite *site)
{
    assert_non_null(find(site, "t"));
    assert_null(find(site, "absent"));
}

static size_t reads_of_finding(KvRig *rig)
{
    size_t before = kv_rig_events(rig, "catalog-read");
    kv_rig_run(rig, 2, find_table_and_absent_name);
    return kv_rig_events(rig, "catalog-read") - before;
}

/* CATALOG-5, CATALOG-8 */
static void a_change_empties_every_cache_and_use_refills_it(void **state)
{
    KvRig *rig = start(*state);
    const Catalog *remote = ((World *)rig->context)->catalogs[2];
    kv_rig_run(rig, 1, create_table);
    kv_rig_settle(rig);
    assert_int_equal(reads_of_finding(rig), 3);
    assert_int_equal(reads_of_finding(rig), 0);
    assert_true(catalog_cached_bytes(remote) > 0);

    kv_rig_run(rig, 1, alter_table);
    kv_rig_wait(rig, 1 * SECONDS);
    assert_int_equal(catalog_cached_bytes(remote), 0);
    assert_int_equal(reads_of_finding(rig), 3);
    kv_rig_stop(rig);
}

static void overfill_cache(const KvSite *site)
{
    const Object *table = find(site, "t");
    char *name = arena_allocate(site->arena, KV_MAX_KEY_BYTES);
    size_t largest = 0;
    for (size_t length = 30000; length < 30200; length++) {
        assert_null(find(site, memset(name, 'x', length)));
        largest = MAX(largest, catalog_cached_bytes(catalog_of(site)));
    }
    assert_in_range(largest, CATALOG_CACHE_BYTES / 2, CATALOG_CACHE_BYTES);
    assert_string_equal(table->table->columns.items[0].name, "k");
}

/* CATALOG-7 */
static void the_cache_is_bounded_and_shares_no_memory(void **state)
{
    KvRig *rig = start(*state);
    kv_rig_run(rig, 1, create_table);
    kv_rig_run(rig, 1, find_table_and_absent_name);
    kv_rig_run(rig, 1, overfill_cache);
    kv_rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(descriptors_read_back_with_their_versions),
        ARENA_TEST(a_change_empties_every_cache_and_use_refills_it),
        ARENA_TEST(the_cache_is_bounded_and_shares_no_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
