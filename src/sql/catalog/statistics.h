/* What is known of a table's rows, as of the last time that they were looked at. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

/* A longer key is cut to this in a histogram. */
enum {
    MAX_HISTOGRAM_KEY_BYTES = 48
};

typedef struct ColumnStatistics {
    uint32_t id;             /* of the column */
    uint64_t distinct_count; /* of the values that are not null */
    uint64_t null_count;
    BytesList histogram; /* values at equal steps through the sorted column, as ascending keys */
} ColumnStatistics;

typedef struct TableStatistics {
    uint64_t version; /* a hash of the rest, never 0 */
    uint64_t row_count;
    LIST(ColumnStatistics) columns; /* by ascending id; lacks those that were added since */
} TableStatistics;

/* NULL if there are none. So may `statistics` be. */
const ColumnStatistics *statistics_of_column(const TableStatistics *statistics, uint32_t id);

/* The stored form leaves out the version. Decoding shares nothing; XX001 if it is malformed. */
Bytes statistics_encode(Arena *arena, const TableStatistics *statistics);
Error *statistics_decode(Arena *arena, Bytes bytes, const TableStatistics **statistics);

typedef struct StatisticsUse {
    uint32_t table;
    uint64_t version; /* 0 if the table had none */
    uint64_t row_count;
} StatisticsUse;

typedef LIST(StatisticsUse) StatisticsUseList;

/* How the optimizer finds statistics. */
typedef struct StatisticsSource {
    /* Gives NULL if the table has none. May yield. */
    Error *(*find)(void *context, Arena *arena, uint32_t table, const TableStatistics **statistics);
    void *context;
} StatisticsSource;
