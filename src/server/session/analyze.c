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
                  (Aggregate){.kind = AGGREGATE_COUNT, .argument = *column, .is_distinct = true});
    add_count(arena, &query, group, (Aggregate){.kind = AGGREGATE_COUNT_ROWS});
    query.relation = group;
    query.output = group->columns;
    return query;
}

/* SESSION-5 */
static Error *analyze_table(const Execution *execution, const TableDescriptor *table)
{
    BoundQuery query = statistics_query(execution->arena, table);
    const Batch *rows = NULL;
    TRY(execution_run_query(execution, &query, &rows));

    const Vector *counts = rows->columns;
    TableDescriptor *analyzed = table_copy(execution->arena, table);
    for (size_t i = 0; i < table->columns.count; i++)
        analyzed->columns.items[i].distinct_count = (uint64_t)counts[i].integers[0];
    analyzed->row_count = (uint64_t)counts[table->columns.count].integers[0];
    analyzed->has_statistics = true;
    return catalog_put(execution->transaction, execution->arena, analyzed);
}

Error *analyze_tables(const Execution *execution, TableList tables)
{
    if (tables.count == 0)
        TRY(catalog_list(execution->transaction, execution->arena, &tables));
    EACH(table, tables)
        TRY(analyze_table(execution, *table));
    return NULL;
}
