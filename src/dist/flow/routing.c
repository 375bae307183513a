#include "dist/flow/routing.h"

#include "base/random.h"
#include "dist/flow/key_sample.h"
#include "dist/flow/protocol.h"
#include "runtime/message.h"
#include "runtime/reach.h"
#include "sql/catalog/row_format.h"
#include "sql/types/encoding.h"

static Error *check_range_table(Arena *arena, const RangeTable *table, size_t output_count)
{
    if (!table || table->default_slot > output_count)
        return error_of_malformed_flow(arena, "a range router has no table, or a bad default");
    Bytes previous_end = {0};
    for (size_t i = 0; i < table->n_routes; i++) {
        const RangeRoute *route = table->routes[i];
        Span span = {bytes_of_field(route->start), bytes_of_field(route->end)};
        if (bytes_compare(span.start, previous_end) < 0 || span_is_empty(span) || route->slot < 1 ||
            route->slot > output_count)
            return error_of_malformed_flow(arena, "a route is out of order or has no stream");
        previous_end = span.end;
    }
    return NULL;
}

static bool has_hot_keys(RouterSpec__Kind kind)
{
    return kind == ROUTER_SPEC__KIND__HASH_SPREADING || kind == ROUTER_SPEC__KIND__HASH_MIRRORING;
}

Error *routing_from_spec(Arena *arena, const RouterSpec *spec, size_t column_count,
                         Routing *routing)
{
    if (!spec || (unsigned)spec->kind > ROUTER_SPEC__KIND__HASH_MIRRORING || spec->n_streams == 0 ||
        (spec->n_streams == 1) != (spec->kind == ROUTER_SPEC__KIND__PASS_THROUGH))
        return error_of_malformed_flow(arena, "a router has the wrong number of streams");

    *routing = (Routing){spec->kind, spec->n_streams, .range_table = spec->range_table};
    if (spec->kind == ROUTER_SPEC__KIND__HASH || has_hot_keys(spec->kind)) {
        routing->spread_count = NEW(arena, size_t);
        routing->hot_keys.arena = arena;
        for (size_t i = 0; i < spec->n_hot_keys; i++)
            map_put(&routing->hot_keys, bytes_of_field(spec->hot_keys[i]), &spec->hot_keys[i]);
        routing->hash_columns =
            (IndexList){.items = spec->hash_columns, .count = spec->n_hash_columns};
        EACH(column, routing->hash_columns)
            APPEND(arena, &routing->key_columns, {.column = *column});
    } else if (spec->kind == ROUTER_SPEC__KIND__RANGE) {
        const RangeTable *table = spec->range_table;
        TRY(check_range_table(arena, table, spec->n_streams));
        routing->key_columns = ordering_from_spec(arena, table->columns, table->n_columns);
    }
    EACH(key, routing->key_columns) {
        if (key->column >= column_count)
            return error_of_malformed_flow(arena, "a router uses a column that it lacks");
    }
    return NULL;
}

/* From 1, or 0 if there is none. */
static uint32_t slot_of_key(const RangeTable *table, Bytes key)
{
    size_t low = 0;
    for (size_t high = table->n_routes; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (bytes_compare(key, bytes_of_field(table->routes[middle]->end)) < 0)
            high = middle;
        else
            low = middle + 1;
    }
    bool is_within =
        low < table->n_routes && bytes_compare(bytes_of_field(table->routes[low]->start), key) <= 0;
    return is_within ? table->routes[low]->slot : table->default_slot;
}

/* FLOW-28 */
static Error *share_by_range(const Routing *routing, Arena *arena, const Batch *batch,
                             IndexList *shares)
{
    PROBE("flow/routed-by-range");
    Bytes prefix = bytes_of_field(routing->range_table->prefix);
    Buffer key = {.arena = arena};
    buffer_append(&key, prefix);
    for (uint32_t row = 0; row < batch->row_count; row++) {
        key.size = prefix.size;
        row_encode_key_columns(&key, routing->key_columns, batch, row);
        uint32_t slot = slot_of_key(routing->range_table, buffer_bytes(&key));
        if (slot == 0)
            return error_of_malformed_flow(arena, "a range router has no route for a row");
        APPEND(arena, &shares[slot - 1], row);
    }
    return NULL;
}

static bool is_hot(const Routing *routing, Buffer *key, const Batch *batch, uint32_t row)
{
    if (!has_hot_keys(routing->kind))
        return false;
    key->size = 0;
    row_encode_key_columns(key, routing->key_columns, batch, row);
    return map_get(&routing->hot_keys, buffer_bytes(key)) != NULL;
}

const Batch *routing_hashed_rows(const Routing *routing, Arena *arena, const Batch *batch)
{
    if (!has_hot_keys(routing->kind))
        return routing->kind == ROUTER_SPEC__KIND__HASH ? batch : NULL;
    IndexList rows = {0};
    Buffer key = {.arena = arena};
    for (uint32_t row = 0; row < batch->row_count; row++) {
        if (!is_hot(routing, &key, batch, row))
            APPEND(arena, &rows, row);
    }
    return rows.count > 0 ? batch_gather(arena, batch, (Selection){rows.items, rows.count}) : NULL;
}

/* FLOW-10, PLAN-45 */
static void share_by_hash(const Routing *routing, Arena *arena, const Batch *batch,
                          IndexList *shares)
{
    ASSERT(routing->output_count > 0);
    const uint64_t *hashes = batch_hash_rows(arena, batch, routing->hash_columns);
    Buffer key = {.arena = arena};
    for (uint32_t row = 0; row < batch->row_count; row++) {
        uint64_t hash = routing->salt ? random_mix(routing->salt, hashes[row]) : hashes[row];
        if (!is_hot(routing, &key, batch, row)) {
            APPEND(arena, &shares[hash % routing->output_count], row);
        } else if (routing->kind == ROUTER_SPEC__KIND__HASH_SPREADING) {
            PROBE("flow/hot-key-spread");
            size_t turn = (*routing->spread_count)++;
            APPEND(arena, &shares[turn % routing->output_count], row);
        } else {
            PROBE("flow/hot-key-mirrored");
            for (size_t i = 0; i < routing->output_count; i++)
                APPEND(arena, &shares[i], row);
        }
    }
}

Error *routing_share_out(const Routing *routing, Arena *arena, const Batch *batch,
                         IndexList **shares)
{
    *shares = NEW_ARRAY(arena, IndexList, routing->output_count);
    if (routing->kind == ROUTER_SPEC__KIND__RANGE)
        return share_by_range(routing, arena, batch, *shares);
    share_by_hash(routing, arena, batch, *shares);
    return NULL;
}
