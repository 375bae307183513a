/* Reads spans in key order, a page at a time, through whatever splits and moves happen meanwhile.
 */
#pragma once

#include "base/error.h"
#include "kv/store/mvcc.h"

typedef struct Router Router;
typedef struct Scan Scan;

/* The scan lives in `arena` and borrows the spans, which are sorted and disjoint. */
Scan *scan_create(Runtime *runtime, Router *router, Arena *arena, Timestamp timestamp,
                  SpanList spans);

/* The next rows, at most `max_rows`, in `arena`. None means that the scan is over. May yield. */
Error *scan_next_page(Scan *scan, Arena *arena, size_t max_rows, KeyValueList *page);
