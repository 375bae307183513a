#include "kv/txn/keyed_rows.h"

#include "base/sort.h"

void keyed_rows_add(RangeRequest *request, Arena *arena, Bytes key, Bytes value)
{
    KeyedRow *keyed = NEW(arena, KeyedRow);
    *keyed = (KeyedRow){KV_ROW__INIT, request->n_rows};
    keyed->row.key = bytes_to_field(key);
    keyed->row.value = bytes_to_field(value);
    keyed->row.is_absent = !value.data;
    MESSAGE_APPEND(arena, request, rows, &keyed->row);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(bytes_of_field((*(KvRow *const *)left)->key),
                         bytes_of_field((*(KvRow *const *)right)->key));
}

void keyed_rows_sort(RangeRequest *request, Arena *arena)
{
    sort_stable(arena, request->rows, request->n_rows, sizeof(KvRow *), compare_rows, NULL);
}
