#include "sql/catalog/catalog_fixture.h"

static IndexDescriptor *add_index(Arena *arena, TableDescriptor *table, const char *name,
                                  bool is_unique, SortKey key)
{
    IndexDescriptor index = {table->next_index_id++, name, is_unique, .is_constraint = is_unique};
    APPEND(arena, &index.keys, key);
    APPEND(arena, &table->indexes, index);
    return &LAST(table->indexes);
}

TableDescriptor *sample_table(Arena *arena, bool has_hidden_key)
{
    TableDescriptor *table = NEW(arena, TableDescriptor);
    *table = (TableDescriptor){.id = 7, .name = "t", .next_index_id = 1};
    APPEND(arena, &table->columns, {.name = "k", .type = {.id = TYPE_INTEGER}, .not_null = true});
    APPEND(arena, &table->columns, {.name = "u", .type = {.id = TYPE_TEXT}});
    APPEND(arena, &table->columns, {.name = "n", .type = {.id = TYPE_NUMERIC}});
    if (has_hidden_key)
        APPEND(arena, &table->columns,
               {.name = "rowid", .type = {.id = TYPE_BIGINT}, .not_null = true, .is_hidden = true});
    EACH(column, table->columns)
        column->id = table->next_column_id++;

    add_index(arena, table, "t_pkey", true, (SortKey){.column = has_hidden_key ? 3 : 0});
    add_index(arena, table, "t_u_key", true, (SortKey){.column = 1});
    SortKey descending = {.column = 2, .descending = true, .nulls_first = true};
    IndexDescriptor *plain = add_index(arena, table, "t_n", false, descending);
    APPEND(arena, &plain->keys, {.column = 0});
    return table;
}
