#include "sql/catalog/statistics.h"

#include "base/buffer.h"
#include "proto/catalog.pb-c.h"
#include "runtime/message.h"

const ColumnStatistics *statistics_of_column(const TableStatistics *statistics, uint32_t id)
{
    size_t low = 0;
    size_t high = statistics ? statistics->columns.count : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const ColumnStatistics *column = &statistics->columns.items[middle];
        if (column->id == id)
            return column;
        if (column->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

Bytes statistics_encode(Arena *arena, const TableStatistics *statistics)
{
    StatisticsSpec *spec = NEW_MESSAGE(arena, statistics_spec);
    spec->row_count = statistics->row_count;
    EACH(column, statistics->columns) {
        Buffer histogram = {.arena = arena};
        EACH(key, column->histogram) {
            ASSERT(key->size <= MAX_HISTOGRAM_KEY_BYTES);
            buffer_append_byte(&histogram, (uint8_t)key->size);
            buffer_append(&histogram, *key);
        }
        ColumnStatisticsSpec *column_spec = NEW_MESSAGE(arena, column_statistics_spec);
        column_spec->id = column->id;
        column_spec->distinct_count = column->distinct_count;
        column_spec->null_count = column->null_count;
        column_spec->histogram = bytes_to_field(buffer_bytes(&histogram));
        MESSAGE_APPEND(arena, spec, columns, column_spec);
    }
    return message_pack(arena, &spec->base);
}

static bool decode_histogram(Arena *arena, Bytes bytes, BytesList *histogram)
{
    size_t count = 0;
    size_t end = 0;
    for (; end < bytes.size && bytes.data[end] <= MAX_HISTOGRAM_KEY_BYTES; count++)
        end += 1U + bytes.data[end];
    if (end != bytes.size)
        return false;
    *histogram = (BytesList){.items = NEW_ARRAY(arena, Bytes, count), .count = count};
    const uint8_t *at = bytes.data;
    EACH(key, *histogram) {
        *key = (Bytes){at + 1, *at};
        at += 1 + key->size;
    }
    return true;
}

/* STATS-5 */
Error *statistics_decode(Arena *arena, Bytes bytes, const TableStatistics **statistics)
{
    const StatisticsSpec *spec = message_unpack(arena, &statistics_spec__descriptor, bytes);
    TableStatistics *decoded = NEW(arena, TableStatistics);
    bool is_well_formed = spec != NULL;
    for (size_t i = 0; is_well_formed && i < spec->n_columns; i++) {
        const ColumnStatisticsSpec *stored = spec->columns[i];
        ColumnStatistics column = {.id = stored->id,
                                   .distinct_count = stored->distinct_count,
                                   .null_count = stored->null_count};
        is_well_formed =
            decode_histogram(arena, bytes_of_field(stored->histogram), &column.histogram) &&
            column.null_count <= spec->row_count &&
            (i == 0 || column.id > spec->columns[i - 1]->id);
        APPEND(arena, &decoded->columns, column);
    }
    if (!is_well_formed)
        return error_new(arena, SQLSTATE_DATA_CORRUPTED, "stored statistics are malformed");
    decoded->row_count = spec->row_count;
    decoded->version = bytes_hash(bytes, 0) | 1U;
    *statistics = decoded;
    return NULL;
}
