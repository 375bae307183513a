/* Descriptors for tests. */
#pragma once

#include "base/base_fixture.h"
#include "sql/catalog/descriptor.h"

/* Positions among the sample table's indexes. */
enum {
    PRIMARY_INDEX,
    UNIQUE_INDEX,
    PLAIN_INDEX,
};

/*
 * t (k integer NOT NULL, u text UNIQUE, n numeric), with an index on (n DESC, k). Its primary key
 * is k, or else hidden.
 */
TableDescriptor *sample_table(Arena *arena, bool has_hidden_key);
