#include "dist/exec/lookup.h"

#include "base/sort.h"
#include "dist/exec/spec_check.h"
#include "kv/txn/locality.h"
#include "runtime/fiber.h"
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

/* A call of lookup_spans, shared by the fibers that each read one node's spans. */
typedef struct Search {
    const FlowContext *flow;
    Arena *arena;
    MemoryAccount *account;
    NodeSpansList unclaimed;
    KeyValueList found;
    Error *error; /* the first */
} Search;

static Error *read_spans(Search *search, SpanList spans)
{
    Scan *scan = transaction_scan(search->flow->transaction, search->arena, spans);
    KeyValueList page = {0};
    do {
        TRY(search->error);
        TRY(search->flow->cancellation);
        TRY(scan_next_page(scan, search->arena, SIZE_MAX, &page));
        uint64_t bytes = search->account->bytes;
        EACH(row, page) {
            APPEND(search->arena, &search->found, *row);
            bytes += row->key.size + row->value.size;
        }
        TRY(account_require(search->account, bytes, "what a lookup join finds for one batch"));
    } while (page.count > 0);
    return NULL;
}

static void search_one_node(void *argument)
{
    Search *search = argument;
    Error *error = read_spans(search, search->unclaimed.items[--search->unclaimed.count].spans);
    if (!search->error)
        search->error = error;
}

static int compare_keys(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(((const KeyValue *)left)->key, ((const KeyValue *)right)->key);
}

/* EXEC-92 */
Error *lookup_spans(const Processor *processor, Arena *arena, SpanList spans, KeyValueList *found)
{
    const FlowContext *flow = processor->scope.flow;
    Search search = {flow, arena, .account = processor_open_account(processor, arena)};
    TRY(transaction_group_by_node(flow->transaction, arena, spans, &search.unclaimed));
    size_t node_count = search.unclaimed.count;
    FiberGroup others = {0};
    for (size_t i = 1; i < node_count; i++)
        fiber_group_spawn(flow->runtime, &others, "look-up", search_one_node, &search);
    if (node_count > 0)
        search_one_node(&search);
    fiber_group_wait(flow->runtime, &others, "the other nodes of a look-up");
    TRY(search.error);
    if (node_count > 1)
        SORT(arena, search.found, compare_keys, NULL);
    *found = search.found;
    return NULL;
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
