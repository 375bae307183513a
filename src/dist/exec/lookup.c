#include "dist/exec/lookup.h"

#include "dist/exec/spec_check.h"
#include "runtime/message.h"
#include "sql/catalog/keys.h"
#include "sql/catalog/row_format.h"

Error *lookup_prepare(Processor *processor, const IndexJoinerSpec *spec, TypeIdList types,
                      Lookup *lookup)
{
    if (!spec)
        return bad_spec(processor, "it has nothing to look up");
    TRY(fetch_from_spec(processor->plan_arena, spec->fetch, &lookup->fetch));
    lookup->key_prefix = bytes_of_field(spec->key_prefix);
    if (lookup->key_prefix.size == 0 || lookup->key_prefix.data[0] != KEY_SPACE_ROWS)
        return bad_spec(processor, "its key prefix is not that of an index");
    return check_ordering(processor, spec->key, spec->n_key, types, &lookup->key);
}

Bytes *lookup_keys(Arena *arena, const Lookup *lookup, const Batch *rows)
{
    Bytes *keys = NEW_ARRAY(arena, Bytes, rows->row_count);
    for (size_t row = 0; row < rows->row_count; row++) {
        Buffer key = {.arena = arena};
        buffer_append(&key, lookup->key_prefix);
        row_encode_key_columns(&key, lookup->key, rows, row);
        keys[row] = buffer_bytes(&key);
    }
    return keys;
}

Error *lookup_table_rows(Processor *processor, Arena *arena, const Lookup *lookup,
                         const Batch *rows, const Batch **found)
{
    Bytes *keys = lookup_keys(arena, lookup, rows);
    Bytes *values = NEW_ARRAY(arena, Bytes, rows->row_count);
    TRY(transaction_get(processor->scope.flow->transaction, arena, keys, rows->row_count, values));

    KeyValueList stored = {0};
    for (size_t row = 0; row < rows->row_count; row++) {
        if (!values[row].data)
            return error_new(arena, SQLSTATE_DATA_CORRUPTED,
                             "an index names a row that its table lacks");
        APPEND(arena, &stored, {keys[row], values[row]});
    }
    return fetch_rows(arena, &lookup->fetch, stored, found);
}
