/* Comparing and hashing the rows of batches. */
#include "base/random.h"
#include "sql/types/batch.h"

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
        return bytes_compare(text_significant(left->type, left->strings[left_row]),
                             text_significant(left->type, right->strings[right_row]));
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

/* A word on which equal values agree. */
static uint64_t fingerprint(const Vector *vector, size_t row)
{
    if (vector->nulls[row])
        return UINT64_C(0x6e756c6c6e756c6c);
    switch (type_representation(vector->type)) {
    case AS_INTEGER:
        return (uint64_t)vector->integers[row];
    case AS_FLOAT:
        return floating_to_rank(vector->floats[row]);
    case AS_NUMERIC:
        return numeric_hash(vector->numerics[row]);
    case AS_BYTES:
        return bytes_hash(text_significant(vector->type, vector->strings[row]), 0);
    case AS_INTERVAL:
        return (uint64_t)interval_span(vector->intervals[row]);
    }
    UNREACHABLE();
}

uint64_t *batch_hash_rows(Arena *arena, const Batch *batch, IndexList columns)
{
    uint64_t *hashes = NEW_ARRAY(arena, uint64_t, batch->row_count);
    EACH(column, columns) {
        ASSERT(*column < batch->column_count);
        for (size_t row = 0; row < batch->row_count; row++)
            hashes[row] = random_mix(hashes[row], fingerprint(&batch->columns[*column], row));
    }
    return hashes;
}
