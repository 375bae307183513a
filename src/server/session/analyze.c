#include "server/session/analyze.h"

static ColumnId add_column(Arena *arena, BoundQuery *query, Relation *relation, const char *name,
                           Type type)
{
    ColumnId id = (ColumnId)query->columns.count;
    APPEND(arena, &query->columns, {.name = name, .type = type});
    APPEND(arena, &relation->columns, id);
    return id;
}

static void add_count(Arena *arena, BoundQuery *query, Relation *group, Aggregate count)
{
    count.result = add_column(arena, query, group, "count", type_of(TYPE_BIGINT));
    APPEND(arena, &group->aggregates, count);
}

/* SELECT count(DISTINCT first), ..., count(DISTINCT last), count(*) FROM table */
static BoundQuery statistics_query(Arena *arena, const TableDescriptor *table)
{
    BoundQuery query = {0};
    Relation *scan = NEW(arena, Relation);
    *scan = (Relation){.kind = RELATION_SCAN, .table = table};
    EACH(column, table->columns)
        add_column(arena, &query, scan, column->name, column->type);

    Relation *group = NEW(arena, Relation);
    *group = (Relation){.kind = RELATION_GROUP, .input = scan};
    EACH(column, scan->columns)
        add_count(arena, &query, group,
                  (Aggregate){.kind = AGGREGATE_COUNT,
                              .arguments = {.items = column, .count = 1},
                              .is_distinct = true});
    add_count(arena, &query, group, (Aggregate){.kind = AGGREGATE_COUNT_ROWS});
    query.relation = group;
    query.output = group->columns;
    return query;
}

/* Statistics need not be current at the commit. So a leaf reads, and no writer is a conflict. */
static Error *count_values(const Execution *execution, const TableDescriptor *table,
                           const Batch **counts)
{
    Arena *arena = execution->arena;
    BoundQuery query = statistics_query(arena, table);
    TransactionState *state = transaction_export(execution->transaction, arena);
    state->tracks_reads = false;
    Execution reading = *execution;
    reading.transaction = transaction_join(execution->services->kv, arena, state);
    return execution_run_query(&reading, &query, counts);
}

/* SESSION-5 */
Error *analyze_tables(const Execution *execution, ObjectList tables)
{
    CatalogChangeList changes = {0};
    EACH(table, tables) {
        const Batch *counts = NULL;
        TRY(count_values(execution, (*table)->table, &counts));
        Object *next = object_next_version(execution->arena, *table);
        TableDescriptor *analyzed = next->table;
        for (size_t i = 0; i < analyzed->columns.count; i++)
            analyzed->columns.items[i].distinct_count = (uint64_t)counts->columns[i].integers[0];
        analyzed->row_count = (uint64_t)counts->columns[analyzed->columns.count].integers[0];
        analyzed->has_statistics = true;
        APPEND(execution->arena, &changes, {.before = *table, .after = next});
    }
    return catalog_store(execution->services->catalog, execution->transaction, execution->arena,
                         changes);
}
