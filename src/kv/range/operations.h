/* What can be asked of the key space, whichever ranges hold it. Every call may yield. */
#pragma once

#include "kv/range/router.h"

typedef LIST(KvRow *) KvRowList;

/* The keys may come in any order, and repeat. An absent value has NULL data. */
Error *range_get(Router *router, Arena *arena, Timestamp timestamp, const Bytes *keys, size_t count,
                 Bytes *values);

/* Sorts the rows and stores them. Each range takes its share by itself, so an error leaves any. */
Error *range_write(Router *router, Arena *arena, KvRowList rows);

/* Takes `count` numbers from the unversioned counter at `key`, which starts at 1. */
Error *range_take_numbers(Router *router, Arena *arena, Bytes key, uint64_t count, uint64_t *first);

/* Tells the root range of ranges, which are in key order. */
Error *range_publish(Router *router, Arena *arena, RangeDescriptor *const *ranges, size_t count);

Error *range_split(Router *router, Arena *arena, Bytes key);
Error *range_move(Router *router, Arena *arena, Bytes key, NodeId to);
