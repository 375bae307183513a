/* CATALOG-10: each kind of damage is planted, and must be found. */
#include "server/catalog/index_check.h"

#include <string.h>

#include "dist/exec/exec_fixture.h"
#include "kv/txn/kv.h"
#include "server/catalog/row_reader.h"
#include "sql/catalog/catalog_fixture.h"

typedef struct Stored {
    Arena *arena;
    Kv *kv;
    const TableDescriptor *table;
} Stored;

static KeyValueList entries(const Stored *stored, size_t index, const char *rows)
{
    KeyValueList list;
    assert_ok(entries_of_rows(stored->arena, stored->table, &stored->table->indexes.items[index],
                              batch_from_text(stored->arena, "itn", rows), &list));
    return list;
}

static void put(const Stored *stored, KeyValueList rows)
{
    Transaction *transaction = NULL;
    assert_ok(transaction_begin(stored->kv, stored->arena, &transaction));
    assert_ok(transaction_put(transaction, stored->arena, rows));
    assert_ok(transaction_commit(transaction, stored->arena));
}

static const char *verdict(const Stored *stored, size_t table_count)
{
    Transaction *transaction = NULL;
    const TableDescriptor *table = stored->table;
    assert_ok(transaction_begin(stored->kv, stored->arena, &transaction));
    const Error *error =
        check_stored_indexes(transaction, stored->arena, (TableList){&table, .count = table_count});
    transaction_roll_back(transaction);
    if (error)
        assert_sqlstate(error, SQLSTATE_INDEX_CORRUPTED);
    return error ? error->message : "sound";
}

#define EXPECT(stored, words) assert_non_null(strstr(verdict(stored, 1), words))

static Stored store_two_rows(Bench *bench)
{
    Stored stored = {bench->arena,
                     kv_start(bench->flow.runtime, bench->arena,
                              &(NodeOrigin){.node_count = 1, .is_founding = true}),
                     sample_table(bench->arena, false)};
    for (size_t index = 0; index < stored.table->indexes.count; index++)
        put(&stored, entries(&stored, index, "1,a,1.0;2,null,2;"));
    EXPECT(&stored, "sound");
    return stored;
}

static void missing_wrong_and_extra_entries_are_found(Bench *bench)
{
    Stored stored = store_two_rows(bench);
    put(&stored, entries(&stored, PRIMARY_INDEX, "3,c,3;"));
    EXPECT(&stored, "index \"t_u_key\" of table \"t\" has no entry for the row at [/'c'");
    put(&stored, entries(&stored, UNIQUE_INDEX, "4,c,3;"));
    EXPECT(&stored, "has a wrong entry at [/'c'");
    put(&stored, entries(&stored, UNIQUE_INDEX, "3,c,3;"));
    put(&stored, entries(&stored, PLAIN_INDEX, "3,c,3;4,d,4;"));
    EXPECT(&stored, "index \"t_n\" has 4 entries, but table \"t\" has 3 rows");
}

static void misplaced_entries_are_found(Bench *bench)
{
    Stored stored = store_two_rows(bench);
    assert_string_equal(verdict(&stored, 0), "6 stored entries belong to no index");
    KeyValueList row = entries(&stored, PRIMARY_INDEX, "1,a,1.0;");
    row.items[0].key = entries(&stored, PRIMARY_INDEX, "9,a,1.0;").items[0].key;
    put(&stored, row);
    EXPECT(&stored, "a row under another's key at [/9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(missing_wrong_and_extra_entries_are_found),
        BENCH_TEST(misplaced_entries_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
