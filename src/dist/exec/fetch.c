#include "dist/exec/fetch.h"

#include "dist/exec/columns.h"
#include "dist/exec/processors.h"
#include "runtime/message.h"
#include "sql/catalog/row_format.h"
#include "sql/types/encoding.h"

enum {
    STRIP_ROWS = 64 /* few enough to stay in the nearest cache while their columns are taken */
};

FetchSpec *fetch_spec_for(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index,
                          IndexList columns)
{
    FetchSpec *spec = NEW_MESSAGE(arena, fetch_spec);
    uint32_t *positions = NEW_ARRAY(arena, uint32_t, table->columns.count);
    IndexList stored = index_stored_columns(arena, table, index);
    EACH(column, stored) {
        positions[*column] = (uint32_t)spec->n_stored_types;
        MESSAGE_APPEND(arena, spec, stored_types, table->columns.items[*column].type.id);
    }
    EACH(column, columns) {
        ASSERT(index_holds_column(table, index, *column));
        MESSAGE_APPEND(arena, spec, fetched, positions[*column]);
    }
    return spec;
}

Error *fetch_from_spec(Arena *arena, const FetchSpec *spec, Fetch *fetch)
{
    if (!spec)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "a reader has nothing to fetch");
    TRY(type_ids_from_spec(arena, spec->stored_types, spec->n_stored_types, &fetch->stored_types));
    fetch->fetched = (IndexList){.items = spec->fetched, .count = spec->n_fetched};
    fetch->is_fetched = NEW_ARRAY(arena, bool, spec->n_stored_types);

    size_t needed = 0;
    EACH(position, fetch->fetched) {
        if (*position >= spec->n_stored_types)
            return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                             "a reader fetches column %u of %zu", *position, spec->n_stored_types);
        fetch->is_fetched[*position] = true;
        needed = MAX(needed, (size_t)*position + 1);
    }
    fetch->stored_types.count = needed;
    fetch->types = types_project(arena, fetch->stored_types, fetch->fetched);
    return NULL;
}

/*
 * Decodes the rows from `first` column by column, so that no step waits for the one before it.
 * `columns` has a vector at each stored position that is fetched.
 */
static bool decode_strip(const Fetch *fetch, KeyValueList rows, size_t first, Vector *columns)
{
    Bytes unread[STRIP_ROWS];
    size_t count = MIN(rows.count - first, STRIP_ROWS);
    for (size_t i = 0; i < count; i++)
        unread[i] = rows.items[first + i].value;
    for (size_t i = 0; i < fetch->stored_types.count; i++) {
        bool is_well_formed = fetch->is_fetched[i]
                                  ? vector_decode_rows(unread, count, &columns[i], first)
                                  : values_skip(unread, count);
        if (!is_well_formed)
            return false;
    }
    return true;
}

Error *fetch_rows(Arena *arena, const Fetch *fetch, KeyValueList rows, const Batch **batch)
{
    Vector *columns = NEW_ARRAY(arena, Vector, fetch->stored_types.count);
    for (size_t i = 0; i < fetch->stored_types.count; i++) {
        if (fetch->is_fetched[i])
            columns[i] = vector_create(arena, fetch->stored_types.items[i], rows.count);
    }
    for (size_t first = 0; first < rows.count; first += STRIP_ROWS) {
        if (!decode_strip(fetch, rows, first, columns))
            return error_new(arena, SQLSTATE_DATA_CORRUPTED, "a stored row is malformed");
    }
    Batch stored = {rows.count, fetch->stored_types.count, columns};
    *batch = batch_project(arena, &stored, fetch->fetched);
    return NULL;
}
