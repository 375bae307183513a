/*
 * The store as of a timestamp: of each key, the newest version that is no newer, unless that is
 * a tombstone. Nothing here yields, and results go to the arena given.
 */
#pragma once

#include "kv/store/store.h"

typedef struct KeyValue {
    Bytes key;
    Bytes value;
} KeyValue;

typedef LIST(KeyValue) KeyValueList;

/* An absent value has NULL data. */
Error *mvcc_get(Store *store, Arena *arena, Bytes key, Timestamp timestamp, Bytes *value);

/* Rows gathered by one or more scans. Set the limits, which are positive, and zero the rest. */
typedef struct Page {
    size_t max_rows;
    size_t max_bytes; /* the last row may go past this */
    KeyValueList rows;
    size_t bytes;
    Bytes resume_key; /* the first row that did not fit; NULL data if all did */
} Page;

/* Adds the rows of `span` to a page that has no resume key yet. */
Error *mvcc_scan(Store *store, Arena *arena, Span span, Timestamp timestamp, Page *page);
