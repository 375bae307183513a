#include "kv/range/operations.h"

#include "base/buffer.h"
#include "base/sort.h"

static RangeRequest *request_new(Arena *arena, RangeOperation operation)
{
    RangeRequest *request = NEW_MESSAGE(arena, range_request);
    request->operation = operation;
    return request;
}

static void add_key(Arena *arena, RangeRequest *request, Bytes key)
{
    MESSAGE_APPEND(arena, request, rows, kv_row_new(arena, (Version){.key = key}));
}

static int compare_positions(const void *left, const void *right, void *context)
{
    const Bytes *keys = context;
    return bytes_compare(keys[*(const size_t *)left], keys[*(const size_t *)right]);
}

Error *range_get(Router *router, Arena *arena, Timestamp timestamp, const Bytes *keys, size_t count,
                 Bytes *values)
{
    size_t *positions = NEW_ARRAY(arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        positions[i] = i;
    sort_stable(arena, positions, count, sizeof *positions, compare_positions, (void *)keys);

    RangeRequest *request = request_new(arena, RANGE_OPERATION__RANGE_GET);
    request->timestamp = timestamp;
    for (size_t i = 0; i < count; i++)
        add_key(arena, request, keys[positions[i]]);
    KvRow **answers = NEW_ARRAY(arena, KvRow *, count);
    TRY(router_send(router, arena, request, answers));

    for (size_t i = 0; i < count; i++)
        values[positions[i]] = kv_row_value(answers[i]);
    return NULL;
}

static int compare_rows(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(bytes_of_field((*(KvRow *const *)left)->key),
                         bytes_of_field((*(KvRow *const *)right)->key));
}

Error *range_write(Router *router, Arena *arena, KvRowList rows)
{
    sort_stable(arena, rows.items, rows.count, sizeof(KvRow *), compare_rows, NULL);
    RangeRequest *request = request_new(arena, RANGE_OPERATION__RANGE_WRITE);
    request->rows = rows.items;
    request->n_rows = rows.count;
    return router_send(router, arena, request, NULL);
}

Error *range_take_numbers(Router *router, Arena *arena, Bytes key, uint64_t count, uint64_t *first)
{
    RangeRequest *request = request_new(arena, RANGE_OPERATION__RANGE_INCREMENT);
    request->amount = count;
    add_key(arena, request, key);
    KvRow *sum = NULL;
    TRY(router_send(router, arena, request, &sum));
    *first = big_endian_read(sum->value.data, sum->value.len) - count + 1;
    return NULL;
}

/* The last address overwrites that of the range which split, so no key is ever without one. */
Error *range_publish(Router *router, Arena *arena, RangeDescriptor *const *ranges, size_t count)
{
    RangeRequest *request = request_new(arena, RANGE_OPERATION__RANGE_PUBLISH);
    for (size_t i = 0; i < count; i++)
        MESSAGE_APPEND(arena, request, rows, range_address(arena, ranges[i]));
    return router_send(router, arena, request, NULL);
}

Error *range_split(Router *router, Arena *arena, Bytes key)
{
    RangeRequest *request = request_new(arena, RANGE_OPERATION__RANGE_SPLIT);
    add_key(arena, request, key);
    return router_send(router, arena, request, NULL);
}

Error *range_move(Router *router, Arena *arena, Bytes key, NodeId to)
{
    RangeRequest *request = request_new(arena, RANGE_OPERATION__RANGE_MOVE);
    request->node = to;
    add_key(arena, request, key);
    return router_send(router, arena, request, NULL);
}
