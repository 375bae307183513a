#include "server/catalog/schema_change.h"

#include "dist/exec/table_write.h"
#include "sql/catalog/keys.h"

Error *schema_create_table(Transaction *transaction, Arena *arena, const TableDescriptor *table)
{
    TableDescriptor *numbered = table_copy(arena, table);
    TRY(catalog_new_table_id(transaction, arena, &numbered->id));
    return catalog_put(transaction, arena, numbered);
}

/* CATALOG-2 */
Error *schema_create_index(Transaction *transaction, Arena *arena, const TableDescriptor *table)
{
    TRY(table_fill_index(transaction, arena, table, &LAST(table->indexes)));
    return catalog_put(transaction, arena, table);
}

/* CATALOG-3 */
Error *schema_drop_table(Transaction *transaction, Arena *arena, const TableDescriptor *table)
{
    TRY(transaction_delete_span(transaction, arena, table_span(arena, table)));
    return catalog_remove(transaction, arena, table);
}
