/*
 * The catalog as ordinary keys; private to this folder. The entries of a new cluster are not
 * stored: each holds for as long as nothing has been written under its key.
 */
#pragma once

#include "base/map.h"
#include "kv/txn/transaction.h"
#include "sql/bind/catalog_change.h"

Bytes name_key(Arena *arena, ObjectId parent, const char *name);

/* The value of a name or of a reference. XX001 if malformed. */
Error *decode_id(Arena *arena, Bytes bytes, ObjectId *id);

/* Of KeyValue, by key. */
Map initial_entries(Arena *arena);

/* An absent value has NULL data. */
Error *stored_get(const Map *initial, Transaction *transaction, Arena *arena, Bytes key,
                  Bytes *value);

/* The initial entries come first. */
Error *stored_scan(const Map *initial, Transaction *transaction, Arena *arena, Span span,
                   KeyValueList *entries);

/* Writes the descriptors, and the names and references that follow from them. */
Error *stored_write(const Map *initial, Transaction *transaction, Arena *arena,
                    CatalogChangeList changes);
