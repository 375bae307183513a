/* Comparing and hashing the rows of batches. */
#include "base/random.h"
#include "sql/types/batch.h"
#include "sql/types/text.h"

/* value_compare, without first copying the two values out. */
static int compare_values(const Vector *left, size_t left_row, const Vector *right,
                          size_t right_row)
{
    switch (type_representation(left->type)) {
    case AS_INTEGER:
        return THREE_WAY(left->integers[left_row], right->integers[right_row]);
    case AS_FLOAT:
        return floating_compare(left->floats[left_row], right->floats[right_row]);
    case AS_NUMERIC:
        return numeric_compare(left->numerics[left_row], right->numerics[right_row]);
    case AS_BYTES:
        return value_compare_bytes(left->type, left->strings[left_row], right->strings[right_row]);
    case AS_INTERVAL:
        return interval_compare(left->intervals[left_row], right->intervals[right_row]);
    }
    UNREACHABLE();
}

int batch_compare_rows(Ordering ordering, const Batch *left, size_t left_row, const Batch *right,
                       size_t right_row)
{
    EACH(key, ordering) {
        const Vector *left_column = &left->columns[key->column];
        const Vector *right_column = &right->columns[key->column];
        bool left_is_null = left_column->nulls[left_row];
        if (left_is_null != right_column->nulls[right_row])
            return left_is_null == key->nulls_first ? -1 : 1;
        if (left_is_null)
            continue;
        int order = compare_values(left_column, left_row, right_column, right_row);
        if (order != 0)
            return key->descending ? -order : order;
    }
    return 0;
}

/* Mixes in value_hash, which for the commonest types needs no copy of the value. */
__attribute__((always_inline)) static inline void hash_column(Vector column, size_t row_count,
                                                              bool is_first, uint64_t *hashes)
{
    Representation representation = type_representation(column.type);
    bool is_string = representation == AS_BYTES && !type_is_array(column.type);
    for (size_t row = 0; row < row_count; row++) {
        uint64_t hash = 0;
        if (representation == AS_INTEGER && !column.nulls[row]) {
            hash = (uint64_t)column.integers[row];
        } else if (is_string && !column.nulls[row]) {
            hash = bytes_hash(text_significant(column.type, column.strings[row]), 0);
        } else {
            Value value = vector_get(&column, row);
            hash = value_hash(column.type, &value);
        }
        hashes[row] = random_mix(is_first ? 0 : hashes[row], hash);
    }
}

uint64_t *batch_hash_rows(Arena *arena, const Batch *batch, IndexList columns)
{
    uint64_t *hashes = NEW_ARRAY(arena, uint64_t, batch->row_count);
    EACH(column, columns) {
        ASSERT(*column < batch->column_count);
        if (column == columns.items) /* half of the mixing is then a constant */
            hash_column(batch->columns[*column], batch->row_count, true, hashes);
        else
            hash_column(batch->columns[*column], batch->row_count, false, hashes);
    }
    return hashes;
}
